"""Times each feature at two sizes, to show any that grows faster than its work."""

import socket
import subprocess
import time
import urllib.request
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from rig import MADLOOM, Cost, Simulator, as_file, madloom, side_by_side

SMALL, LARGE = 16, 36
# In a fat tree, ports grow with the cube of K, and all switches' routes with its fifth power.
FIXED, PORTS, ROUTES = 0, 3, 5


def scrape(url: str) -> Cost:
    start = time.perf_counter()
    with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(url) as reply:
        reply.read()
    return Cost(time.perf_counter() - start, 0)


def scrapes(fabric: Simulator, runs: int) -> Cost:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    with subprocess.Popen([MADLOOM, "export", "--listen", f"127.0.0.1:{port}"],
                          env=fabric.environment, stderr=subprocess.PIPE) as exporter:
        try:
            assert exporter.stderr is not None
            exporter.stderr.readline()
            return side_by_side(runs, partial(scrape, f"http://127.0.0.1:{port}/metrics"))[0]
        finally:
            exporter.terminate()


def measure(size: int, folder: Path, runs: int) -> Iterator[tuple[str, int, float]]:
    """Each feature's name, the power of K that its work grows with, and its seconds."""
    def seconds(work: Callable[[], Cost]) -> float:
        return side_by_side(runs, work)[0].wall

    spec = f"fat-tree:{size}"
    saved = str(as_file(spec, folder))
    commands = [
        *((f"discover --format {name}", PORTS)
          for name in ("text", "json", "dot", "slurm", "html")),
        *((f"counters --format {name}", PORTS) for name in ("table", "json", "csv", "prometheus")),
        ("diff SAVED", PORTS), ("diff SAVED SAVED", PORTS), ("check", PORTS),
        ("check --routes", ROUTES), ("trace 1 1000", FIXED),
        ("trace host00000 host00999", PORTS), ("sa NodeRecord --format json", PORTS),
        ("sa PathRecord SLID=1", PORTS), ("sim exec -- true", FIXED),
        ("sim exec --sysfs sys -- true", FIXED), ("sim ctl dump", PORTS),
        ("sim run SAVED -- true", ROUTES), ("discover --sim SAVED", ROUTES),
        ("sim run SAVED --sm none --pcap all.pcap -- madloom discover", PORTS)]
    with madloom(spec) as fabric:
        for command, power in commands:
            words = [{"SAVED": saved, "madloom": MADLOOM}.get(word, word)
                     for word in command.split()]
            yield f"`{command}`", power, seconds(partial(fabric.run, MADLOOM, *words))
        yield "A scrape of `export`", PORTS, scrapes(fabric, runs).wall
        (fabric.folder / "flap").write_text("unlink core0000[1]\nrelink core0000[1]\n")
        yield ("Rerouting twice, as a core link goes and comes", ROUTES,
               seconds(partial(fabric.run, MADLOOM, "sim", "ctl", "!flap")))


def print_rows(folder: Path, runs: int) -> None:
    small, large = (list(measure(size, folder, runs)) for size in (SMALL, LARGE))
    for (name, power, before), (_, _, after) in zip(small, large):
        growth = after / before / (LARGE / SMALL)**power
        print(f"| {name} | {before:.3f} | {after:.3f} | {growth:.2f} |")
