"""Measures time and the server's memory at a usual size and at ten times that."""

import statistics
import subprocess
from collections.abc import Callable
from functools import partial
from pathlib import Path

from rig import BUILD, MADLOOM, madloom

Measure = Callable[[], tuple[float, float]]


def loading(size: int, form: str, folder: Path) -> Measure:
    path = folder / f"{size}.{form}"
    path.write_bytes(subprocess.check_output(
        [MADLOOM, "discover", "--sim", f"fat-tree:{size}", "--format", form]))

    def measure() -> tuple[float, float]:
        with madloom(path, "--sm", "none") as fabric:
            return fabric.start.wall, fabric.peak_megabytes()

    return measure


def serving(*command: str) -> tuple[float, float]:
    with madloom("fat-tree:4") as fabric:
        return fabric.run(*command).wall, fabric.peak_megabytes()


def load(kind: str, size: int) -> Measure:
    return partial(serving, str(BUILD / "bench/load"), kind, str(size))


def script(lines: int, folder: Path) -> Measure:
    path = folder / f"{lines}.script"
    path.write_text(lines // 2 * "unlink core0000[1]\nrelink core0000[1]\n")
    return partial(serving, MADLOOM, "sim", "ctl", f"!{path}")


def medians(measure: Measure, runs: int) -> tuple[float, float]:
    results = [measure() for _ in range(runs)]
    return (statistics.median(seconds for seconds, _ in results),
            statistics.median(megabytes for _, megabytes in results))


def print_rows(folder: Path, runs: int) -> None:
    rows = {
        **{f"A {name} topology of 4,176 and of 38,532 nodes":
           [loading(size, name.lower(), folder) for size in (24, 52)] for name in ("text", "JSON")},
        "A message of 48 and of 480 MiB": [load("message", size) for size in (48, 480)],
        "100 and 1,000 clients": [load("clients", size) for size in (100, 1000)],
        "10,000 and 100,000 requests before the first read":
            [load("requests", size) for size in (10_000, 100_000)],
        "A script of 2,000 and of 20,000 lines": [script(size, folder) for size in (2000, 20_000)]}
    for name, measures in rows.items():
        (seconds, memory), (more_seconds, more_memory) = (medians(each, runs) for each in measures)
        print(f"| {name} | {seconds:.3f} | {more_seconds:.3f} | {more_seconds / seconds:.1f}x "
              f"| {memory:.0f} | {more_memory:.0f} | {more_memory / memory:.1f}x |", flush=True)
