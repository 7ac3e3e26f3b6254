"""Starts madloom and ibsim, and times programs on them."""

import os
import re
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
BUILD = ROOT / "build"
MADLOOM = str(BUILD / "bin/madloom")
DROP_IN = BUILD / "lib/madloom/libibumad.so.3"
os.environ["PATH"] += f":/usr/sbin:{BUILD}/lib/madloom"
os.environ.pop("SIM_HOST", None)


@dataclass(frozen=True)
class Cost:
    """Seconds. The CPU time is that of the program and its simulator together."""

    wall: float
    cpu: float
    lines: int = 0


def median(costs: Sequence[Cost]) -> Cost:
    return Cost(statistics.median(cost.wall for cost in costs),
                statistics.median(cost.cpu for cost in costs), costs[0].lines)


def side_by_side(runs: int, *contenders: Callable[[], Cost]) -> list[Cost]:
    """The contenders take turns, so that a change in the machine's load hits all alike."""
    rounds = [[contender() for contender in contenders] for _ in range(runs)]
    return [median(costs) for costs in zip(*rounds)]


def timed(command: Sequence[str], folder: Path, environment: dict[str, str] | None = None) -> Cost:
    with tempfile.TemporaryFile() as output, tempfile.TemporaryFile() as errors:
        start = time.perf_counter()
        process = subprocess.Popen(command, cwd=folder, env=environment, stdin=subprocess.DEVNULL,
                                   stdout=output, stderr=errors)
        _, status, usage = os.wait4(process.pid, 0)
        wall = time.perf_counter() - start
        if status != 0:
            errors.seek(0)
            raise RuntimeError(f"{command} failed:\n{errors.read()[-2000:].decode()}")
        output.seek(0)
        return Cost(wall, usage.ru_utime + usage.ru_stime, output.read().count(b"\n"))


class Simulator:
    """A running simulator. `start` is what it took to become ready."""

    def __init__(self, command: Sequence[str], ready: str, folder: Path,
                 environment: dict[str, str], prefix: Sequence[str]) -> None:
        self.folder, self.environment, self.prefix = folder, environment, prefix
        began = time.perf_counter()
        self.process = subprocess.Popen(command, cwd=folder, env=environment, text=True,
                                        stdin=subprocess.DEVNULL, stdout=subprocess.PIPE,
                                        stderr=subprocess.DEVNULL)
        assert self.process.stdout is not None
        if not any(ready in line for line in self.process.stdout):
            raise RuntimeError(f"{command} did not start")
        self.start = Cost(time.perf_counter() - began, self.cpu())

    def cpu(self) -> float:
        return int(Path(f"/proc/{self.process.pid}/schedstat").read_text().split()[0]) / 1e9

    def peak_megabytes(self) -> float:
        status = Path(f"/proc/{self.process.pid}/status").read_text()
        return int(re.findall(r"VmHWM:\s+(\d+)", status)[0]) / 1024

    def run(self, *command: str) -> Cost:
        """Times a stock program. madloom's own commands find the fabric without a wrapper."""
        before = self.cpu()
        prefix = [] if command[0] == MADLOOM else self.prefix
        cost = timed([*prefix, *command], self.folder, self.environment)
        return Cost(cost.wall, cost.cpu + self.cpu() - before, cost.lines)

    def run_directly(self, *command: str, preload: str = "", **variables: str) -> Cost:
        """Times a stock program on madloom's fabric without the start of `sim exec`."""
        before = self.cpu()
        cost = timed(command, self.folder,
                     dict(self.environment, LD_PRELOAD=f"{preload} {DROP_IN}", **variables))
        return Cost(cost.wall, cost.cpu + self.cpu() - before, cost.lines)

    def replay_of(self, *command: str) -> Callable[[], Cost]:
        """Records madloom's replies to a stock program, and gives a run that needs no transport."""
        run = partial(self.run_directly, *command, preload=str(BUILD / "bench/replay.so"))
        run(RECORD_TO="replies")
        return partial(run, REPLAY_FROM="replies")

    def sweep(self) -> Cost:
        """One sweep of OpenSM, kept away from the host's files on either simulator."""
        return self.run("env", "OSM_CACHE_DIR=.", "OSM_TMP_DIR=.", "opensm", "-o", "-F", os.devnull,
                        "-P", "partitions.conf", "-f", "opensm.log")


@contextmanager
def running(start: Callable[[Path], Simulator]) -> Iterator[Simulator]:
    with tempfile.TemporaryDirectory() as folder:
        simulator = start(Path(folder))
        try:
            yield simulator
        finally:
            simulator.process.terminate()
            simulator.process.wait()


@contextmanager
def madloom(topology: Path | str, *options: str) -> Iterator[Simulator]:
    def start(folder: Path) -> Simulator:
        return Simulator([MADLOOM, "sim", "serve", str(topology), *options], "ready", folder,
                         dict(os.environ, MADLOOM_SOCKET=f"{folder}/fabric.sock"),
                         [MADLOOM, "sim", "exec", "--"])

    with running(start) as simulator:
        yield simulator


@contextmanager
def ibsim(topology: Path) -> Iterator[Simulator]:
    nodes = re.findall(r"^(Switch|Ca|Hca|Rt)\s+(\d+)", topology.read_text(), re.MULTILINE)
    caps = ["-N", len(nodes) + 1, "-S", sum(kind == "Switch" for kind, _ in nodes) + 1,
            "-P", sum(int(ports) + 1 for _, ports in nodes) + 1]

    def start(folder: Path) -> Simulator:
        return Simulator(["stdbuf", "-oL", "ibsim", "-s", "-n", *map(str, caps), str(topology)],
                         "Network simulator ready", folder,
                         dict(os.environ, IBSIM_SOCKNAME=folder.name), ["ibsim-run"])

    with running(start) as simulator:
        # If ibsim's library were not preloaded, OpenSM would manage the real fabric.
        seen = subprocess.check_output(["ibsim-run", "ibstat", "-l"], cwd=simulator.folder,
                                       env=simulator.environment, stderr=subprocess.DEVNULL)
        if seen.split() != [b"ibsim0"]:
            raise RuntimeError(f"ibsim-run sees the adapters {seen!r}, not ibsim's")
        yield simulator


def as_file(topology: str, folder: Path) -> Path:
    """A file as it is, or what a generator makes, saved for both simulators."""
    if Path(topology).exists():
        return Path(topology).resolve()
    path = folder / f"{topology}.topo"
    if not path.exists():
        # Without an SM no port has a LID, so OpenSM has all of its work to do.
        path.write_bytes(subprocess.check_output(
            [MADLOOM, "sim", "run", topology, "--sm", "none", "--", "ibnetdiscover"]))
    return path
