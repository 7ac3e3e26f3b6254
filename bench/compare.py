"""Runs madloom and its peers side by side, and prints the ratios as Markdown tables."""

import argparse
import json
import os
import random
import subprocess
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import features
import limits
from rig import BUILD, MADLOOM, ROOT, Cost, as_file, ibsim, madloom, median, side_by_side

REAL_FABRICS = ["loginoff-2014.topo", "topograph-example.topo", "selene-compute.topo"]
STOCK_TOOLS = ["ibnetdiscover", "iblinkinfo", "ibqueryerrors --skip-sl", "dump_fts -n"]


def heading(title: str, *columns: str) -> None:
    print(f"\n### {title}\n\n| {' | '.join(columns)} |\n{'|---' * len(columns)}|", flush=True)


def row(work: str, ours: Cost, theirs: Cost, *, limit: float | None = None) -> None:
    times = (f"{cost.wall:.3f} ({cost.cpu:.3f})" if cost.wall >= 0.01 else
             f"{cost.wall:.4f} ({cost.cpu:.4f})" for cost in (ours, theirs))
    ratios = (f"{ratio:.1f}x" for ratio in (theirs.wall / ours.wall, limit) if ratio is not None)
    print("|", " | ".join([work, *times, *ratios]), "|", flush=True)


def compared(title: str, peer: str, *more: str) -> None:
    heading(title, "Work", "madloom: s (CPU s)", f"{peer}: s (CPU s)", "Ratio", *more)


class Bench:
    def __init__(self, folder: Path, runs: int, topologies: list[str]) -> None:
        self.folder, self.runs, self.topologies = folder, runs, topologies

    def stock(self) -> None:
        """Stock programs on madloom and on ibsim."""
        for topology in self.topologies:
            compared(f"Stock programs on {Path(topology).name}", "ibsim", "Limit")
            self.stock_on(as_file(topology, self.folder))

    def stock_on(self, path: Path) -> None:
        starts, sweeps = [], []
        for run in range(self.runs):
            # A second sweep of one fabric has less to do, so each gets a new one.
            with madloom(path, "--sm", "none") as ours, ibsim(path) as theirs:
                starts.append((ours.start, theirs.start))
                sweeps.append((ours.sweep(), theirs.sweep()))
                if run + 1 < self.runs:
                    continue
                row("Start to ready", *map(median, zip(*starts)))
                row("`opensm -o`", *map(median, zip(*sweeps)))
                memory = ours.peak_megabytes(), theirs.peak_megabytes()
                print(f"| Peak memory after it, MB | {memory[0]:.0f} | {memory[1]:.0f} "
                      f"| {memory[1] / memory[0]:.1f}x |")
                for tool in STOCK_TOOLS:
                    our, their, free = side_by_side(
                        self.runs, partial(ours.run, *tool.split()),
                        partial(theirs.run, *tool.split()), ours.replay_of(*tool.split()))
                    note = "" if our.lines == their.lines == free.lines else (
                        f" (printing {our.lines}, {their.lines} and {free.lines} lines)")
                    row(f"`{tool}`{note}", our, their, limit=their.wall / free.wall)
                row("`madloom discover`, against `ibnetdiscover -o 16`", *side_by_side(
                    self.runs, partial(ours.run, MADLOOM, "discover"),
                    partial(theirs.run, "ibnetdiscover", "-o", "16")))

    def large(self) -> None:
        """47,824 nodes. ibsim starts only once, since that takes it half a minute."""
        path = as_file("fat-tree:56", self.folder)
        compared("fat-tree:56", "peer")
        with ibsim(path) as theirs:
            loading = theirs.start
        for sm in ("none", "builtin"):
            starts = []
            for _ in range(self.runs):
                with madloom(path, "--sm", sm) as ours:
                    starts.append(ours.start)
                    megabytes = ours.peak_megabytes()
            row(f"Start to ready with `--sm {sm}` in {megabytes:.0f} MB, against ibsim's loading",
                median(starts), loading)
        with madloom(path) as ours, madloom("fat-tree:24") as smaller:
            row("`madloom sa NodeRecord`, against `saquery NR`", *side_by_side(
                self.runs, partial(ours.run, MADLOOM, "sa", "NodeRecord"),
                partial(ours.run, "saquery", "-t", "10000", "NR")))
            costs = side_by_side(self.runs, partial(ours.run, MADLOOM, "discover"),
                                 partial(smaller.run, MADLOOM, "discover"))
        # A fat tree's ports grow with the cube of K.
        ratio = costs[0].wall / costs[1].wall / (56 / 24)**3
        print(f"\nA port costs `madloom discover` {ratio:.2f} times as much as at K=24.")

    def realistic(self) -> None:
        """The tools against the stock ones, on one fabric under the timing model."""
        compared("Under `--timing realistic`, a model, on 1,344 nodes", "stock tool")
        with madloom("fat-tree:16", "--timing", "realistic") as fabric:
            ours, *theirs = side_by_side(
                self.runs, partial(fabric.run, MADLOOM, "discover"),
                *(partial(fabric.run, "ibnetdiscover", "-o", count) for count in "248"))
            row("`discover`, against the best of `ibnetdiscover -o 2`, 4 and 8", ours,
                min(theirs, key=lambda cost: cost.wall))
            row("`counters`, against `ibqueryerrors --skip-sl`", *side_by_side(
                self.runs, partial(fabric.run, MADLOOM, "counters"),
                partial(fabric.run, "ibqueryerrors", "--skip-sl")))

    def single(self) -> None:
        """Single questions against the stock tools, on one fabric; and that fabric at rest."""
        compared("Single questions on fat-tree:24", "stock tool")
        with madloom("fat-tree:24") as fabric:
            for ours, theirs in [("ports", "ibstat"),
                                 ("smp PortInfo --lid 1000", "smpquery portinfo 1000"),
                                 ("sa PathRecord SLID=1 DLID=1000", "saquery --src-to-dst 1:1000"),
                                 ("trace 1 1000", "ibtracert 1 1000")]:
                row(f"`{ours}`, against `{theirs}`", *side_by_side(
                    10 * self.runs, partial(fabric.run, MADLOOM, *ours.split()),
                    partial(fabric.run_directly, *theirs.split())))
            with subprocess.Popen([MADLOOM, "watch", "--for", "3s"], env=fabric.environment,
                                  stderr=subprocess.PIPE) as client:
                assert client.stderr is not None
                client.stderr.readline()
                time.sleep(0.2)
                before = fabric.cpu()
                time.sleep(2)
                print(f"\nWith a client attached, the idle fabric uses "
                      f"{(fabric.cpu() - before) / 2:.3%} of a core.")

    def engine(self) -> None:
        """The engine against itself and against memcpy."""
        def measure(names: str, **variables: str) -> dict[str, dict[str, float]]:
            report = json.loads(subprocess.check_output([
                BUILD / "bench/engine", "--benchmark_format=json", f"--benchmark_filter={names}",
                "--benchmark_report_aggregates_only", "--benchmark_enable_random_interleaving",
                f"--benchmark_repetitions={max(self.runs, 2)}"], env=dict(os.environ, **variables)))
            return {each["run_name"]: each for each in report["benchmarks"]
                    if each["aggregate_name"] == "median"}

        # Left alone, malloc keeps 16 MiB or gives it back as the heap happens to lie.
        results = measure(".", MALLOC_MMAP_THRESHOLD_="33000000",
                          MALLOC_TRIM_THRESHOLD_="99000000")
        fresh = measure("rmpp_transfer/16", MALLOC_MMAP_THRESHOLD_="131072")
        few, many = (results[f"requests/{count}"] for count in (16, 65536))
        large, larger, copy = (results[name]["real_time"] / 1e6 for name in (
            "rmpp_transfer/48", "rmpp_transfer/480", "memcpy_in_pieces"))
        heading("The engine", "Work", "Cost", "Against", "Ratio")
        print(f"| A request with 65,536 outstanding ({many['allocations']:.0f} allocations) "
              f"| {many['real_time']:.0f} ns | {few['real_time']:.0f} ns with 16 "
              f"| {many['real_time'] / few['real_time']:.1f}x |")
        for memory, timings in ("used", results), ("new", fresh):
            transfer = timings["rmpp_transfer/16"]["real_time"] / 1e6
            print(f"| RMPP of 16 MiB, in {memory} memory | {transfer:.1f} ms | {copy:.1f} ms for "
                  f"`memcpy` in 200-byte pieces, in used memory | {transfer / copy:.1f}x |")
        print(f"| RMPP of 480 MiB | {larger:.0f} ms | {large:.0f} ms for a tenth of it "
              f"| {larger / large:.1f}x |")

    def library(self) -> None:
        """The library against libibmad."""
        for hop in "01":
            print(f"\n### The library against libibmad, with `--hop-us {hop}`\n\n```", flush=True)
            subprocess.run([MADLOOM, "sim", "run", "fat-tree:8", "--hop-us", hop, "--",
                            str(BUILD / "bench/queries")], check=True)
            print("```")

    def one_core(self) -> None:
        """Stock programs again, with everything on one core."""
        cores = os.sched_getaffinity(0)
        os.sched_setaffinity(0, [min(cores)])
        compared("Stock programs on fat-tree:16, all on one core", "ibsim", "Limit")
        self.stock_on(as_file("fat-tree:16", self.folder))
        os.sched_setaffinity(0, cores)

    def growth(self) -> None:
        """Every other feature, at two sizes."""
        heading("Other features", "Work", "1,344 nodes: s", "13,284 nodes: s",
                "Growth over that of the work")
        features.print_rows(self.folder, self.runs)

    def tenfold(self) -> None:
        """What the limits bound, at a usual size and at ten times that."""
        heading("Ten times the usual size", "Input", "Usual: s", "Tenfold: s", "Ratio",
                "Usual: MB", "Tenfold: MB", "Ratio")
        limits.print_rows(self.folder, self.runs)


def main() -> None:
    parts: dict[str, Callable[[Bench], None]] = {part.__name__: part for part in (
        Bench.stock, Bench.large, Bench.realistic, Bench.single, Bench.engine, Bench.library,
        Bench.one_core, Bench.growth, Bench.tenfold)}
    parser = argparse.ArgumentParser(
        prog="scripts/bench", description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("parts", nargs="*", metavar="PART", help="all of these by default:\n" +
                        "\n".join(f"{name}: {part.__doc__}" for name, part in parts.items()))
    parser.add_argument("--runs", type=int, default=3, help="each figure is the median of so many")
    parser.add_argument("--topology", action="append", help="a file or a generator, for `stock`")
    arguments = parser.parse_args()
    if unknown := set(arguments.parts) - set(parts):
        parser.error(f"there is no part {unknown.pop()}")
    real = (ROOT.parent / "shared/topologies" / name for name in REAL_FABRICS)
    topologies = arguments.topology or [
        "fat-tree:8", "fat-tree:24", f"random:1000,seed={random.randrange(10**6)}",
        *(str(path) for path in real if path.exists())]
    with tempfile.TemporaryDirectory() as folder:
        for name in arguments.parts or parts:
            parts[name](Bench(Path(folder), arguments.runs, topologies))


if __name__ == "__main__":
    main()
