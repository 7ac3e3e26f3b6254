#!/usr/bin/python3
"""Times a fat tree from start to configured, against ibsim merely loading the same file.

Usage: bench/builtin_ready.py [K]   K is 56 unless given.
"""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
MADLOOM = Path(os.environ.get("MADLOOM_BUILD", ROOT / "build")) / "bin/madloom"
FAT_TREE = ROOT.parent / "shared/tools/fat-tree"
GOAL_RATIO = 10
GOAL_MEGABYTES = 400


@dataclass
class Start:
    seconds: float
    cpu_seconds: float
    peak_megabytes: float


def time_until_ready(command: list[str], folder: Path) -> Start:
    """Runs a server until a line of its output says "ready", and then ends it."""
    environment = dict(os.environ, IBSIM_SOCKNAME=f"madloom{os.getpid()}")
    begin = time.perf_counter()
    with subprocess.Popen(command, cwd=folder, env=environment, stdin=subprocess.DEVNULL,
                          stdout=subprocess.PIPE, text=True) as server:
        assert server.stdout is not None
        if not any("ready" in line for line in server.stdout):
            sys.exit(f"{' '.join(command)} ended before it was ready")
        seconds = time.perf_counter() - begin
        server.terminate()
        usage = os.wait4(server.pid, 0)[2]
    return Start(seconds, usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024 / 1e6)


def show(name: str, start: Start) -> None:
    print(f"{name:<20} {start.seconds:6.2f} s {start.cpu_seconds:6.2f} s of CPU "
          f"{start.peak_megabytes:5.0f} MB")


def main() -> None:
    k = int(sys.argv[1]) if len(sys.argv) > 1 else 56
    if not FAT_TREE.exists():
        sys.exit("needs ../shared/tools/fat-tree")
    switches, hosts = 5 * k * k // 4, k ** 3 // 4
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        with (folder / "tree").open("w") as file:
            subprocess.run([FAT_TREE, str(k)], stdout=file, check=True)
        serve = [str(MADLOOM), "sim", "serve", "tree", "--socket", str(folder / "fabric.sock")]
        runs = [time_until_ready(serve, folder) for _ in range(3)]
        caps = {"-N": switches + hosts, "-S": switches, "-P": switches * (k + 1) + 2 * hosts}
        ibsim = time_until_ready(
            ["stdbuf", "-oL", "ibsim", "-s", "-n",
             *(f"{flag}{count + 1}" for flag, count in caps.items()), "tree"], folder)
    ours = Start(statistics.median(run.seconds for run in runs),
                 statistics.median(run.cpu_seconds for run in runs),
                 max(run.peak_megabytes for run in runs))
    print(f"fat tree of K={k}, {switches + hosts} nodes")
    show("madloom, configured", ours)
    show("ibsim, loaded", ibsim)
    print(f"{ibsim.seconds / ours.seconds:.1f} times as fast "
          f"(goals at K=56: {GOAL_RATIO} times, under {GOAL_MEGABYTES} MB)")


if __name__ == "__main__":
    main()
