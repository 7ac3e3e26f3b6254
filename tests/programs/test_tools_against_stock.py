"""`discover` against ibnetdiscover and `counters` against perfquery, on both simulators."""

import json
import os
import re
import subprocess
from contextlib import contextmanager

import pytest

from harness import MADLOOM, SANITIZED, fields, host, madloom, newest, run, shared, until
from tools import as_json, awkward_fabric, tool

FILES = ["exporter-p-1.ports", "hwloc-plafrim2-subnet1.txt", "ibsim-2sw2path4hca2port.net",
         "ibtopotool-1-manpage2007.topo", "ibtopotool-3-stderr2016.topo", "loginoff-2014.topo",
         "selene-compute.topo", "topograph-example.topo", "ufm-lab-small.topo"]
RANDOM = [f"random:{5 * seed},seed={seed}" for seed in range(1, 7)]

needs_ibsim = pytest.mark.skipif(
    SANITIZED, reason="ibsim's preload and the sanitizer both replace libc's calls")


def source(name):
    return name if ":" in name else shared(f"topologies/{name}")


def records(text):
    """Every line of every node's record, with the records in no particular order."""
    lines = [line for line in text.splitlines() if not line.startswith("#")]
    return sorted(filter(None, map(str.strip, "\n".join(lines).split("\n\n"))))


@contextmanager
def ibsim(path):
    """Gives a function that runs a program on ibsim's fabric."""
    options = {"cwd": path.parent, "env": dict(os.environ, IBSIM_SOCKNAME=f"tools{os.getpid()}")}
    log = path.with_suffix(".log")
    command = ["stdbuf", "-oL", "ibsim", "-s", "-n", "-N6000", "-S1000", "-P50000", path]
    with log.open("w") as output, subprocess.Popen(
            command, stdin=subprocess.DEVNULL, stdout=output, stderr=output, **options) as process:
        try:
            until(lambda: "simulator ready" in log.read_text(errors="replace")
                  or process.poll() is not None, 120)
            assert process.poll() is None, log.read_text(errors="replace")[-2000:]
            yield lambda *words: run("ibsim-run", *words, **options).stdout
        finally:
            process.kill()


@pytest.mark.parametrize("name", FILES + [f"{each},rate=4xFDR10" for each in RANDOM])
def test_discover_prints_the_records_of_ibnetdiscover(serve, name):
    fabric = serve(source(name))
    assert records(tool(fabric, "discover").stdout) == records(fabric.output("ibnetdiscover"))


@pytest.mark.parametrize("name", RANDOM)
def test_on_mixed_rates_up_to_xdr_discover_equals_the_newest_ibnetdiscover(serve, name):
    fabric = serve(name)
    assert records(tool(fabric, "discover").stdout) == records(
        fabric.output(newest("ibnetdiscover")))


@pytest.mark.parametrize("start", ["leaf01-00", host(7)])
def test_discover_needs_no_sm_and_starts_anywhere(serve, start):
    fabric = serve("fat-tree:4", "--sm", "none")
    assert records(tool(fabric, "discover", host=start).stdout) == records(
        fabric.output("ibnetdiscover"))


@needs_ibsim
@pytest.mark.parametrize("name", FILES + RANDOM)
def test_ibsim_loads_our_text_and_there_too_discover_equals_ibnetdiscover(tmp_path, name):
    path = tmp_path / "fabric.topo"
    path.write_text(madloom("discover", "--sim", source(name)).stdout)
    with ibsim(path) as on_ibsim:
        ours = records(on_ibsim(MADLOOM, "discover"))
        assert ours == records(on_ibsim("ibnetdiscover"))
    assert len(ours) == len(records(path.read_text()))


@needs_ibsim
def test_ibsim_loads_a_partial_topology_with_awkward_descriptions(serve, tmp_path):
    fabric = serve(awkward_fabric(tmp_path))
    fabric.ctl("silence", host(15))
    path = tmp_path / "fabric.topo"
    path.write_text(tool(fabric, "discover", "-t", "20", status=3).stdout)
    with ibsim(path) as on_ibsim:
        assert len(records(on_ibsim("ibnetdiscover"))) == 35


def test_name_map_gives_the_names_that_ibnetdiscover_gives(tree, tmp_path):
    names = tmp_path / "names"
    names.write_text('# rack 1\n0x0002c90300100002 "first host"\n\n  0x2C90300100004\t"two" # new\n'
                     f'{0x0002c90300100006} three\n0x0002c90300100002 "again"\n')
    ours = tool(tree, "discover", "--node-name-map", names)
    theirs = tree.output("ibnetdiscover", "--node-name-map", names)
    # ibnetdiscover maps the names on port lines, and leaves those in the headings.
    assert sorted(re.findall(r"(?m)^\[.*", ours.stdout)) == sorted(
        re.findall(r"(?m)^\[.*", theirs))
    assert '"three"' in ours.stdout and "names:6: 0x0002c90300100002 is named twice" in ours.stderr


def perfquery(run_tool, row):
    where = (row["lid"], row["port"])
    shown = fields(run_tool("perfquery", *map(str, where)))
    shown |= fields(run_tool("perfquery", "-x", *map(str, where)))
    return {name: int(value) for name, value in shown.items() if value.isdigit()}


def test_counters_equal_perfquery(serve):
    fabric = serve("random:3,seed=2")
    rows = as_json(fabric, "counters")["ports"]
    names = [name for name in rows[0] if name[0].isupper()]
    assert len(rows) == len(re.findall(r"(?m)^\[", fabric.output("ibnetdiscover")))
    # Far above what the queries themselves add, and different for each counter of each port.
    fabric.ctl(input="".join(
        f"PerformanceSet {row['node']}[{row['port']}] {name}={(100 * i + j + 1) << 33}\n"
        for i, row in enumerate(rows) for j, name in enumerate(names)))
    before = as_json(fabric, "counters")["ports"]
    theirs = [perfquery(fabric.output, row) for row in rows]
    after = as_json(fabric, "counters")["ports"]
    assert len(names) == 22
    for low, stock, high in zip(before, theirs, after):
        for name in names:
            assert 0 < low[name] <= stock[name] <= high[name] < low[name] + 10**6, name
            assert "Pkts" in name or "Data" in name or low[name] == high[name]


@needs_ibsim
def test_counters_equal_perfquery_under_ibsim(tmp_path):
    path = tmp_path / "fabric.topo"
    path.write_text(madloom("discover", "--sim", "fat-tree:2").stdout + (
        '\ndo PerformanceSet "S-0002c90300f00004"[2] PortCounters.SymbolErrorCounter=77\n'))
    with ibsim(path) as on_ibsim:
        # If ibsim's library were not preloaded, OpenSM would manage the real fabric.
        assert on_ibsim("ibstat", "-l").split() == ["ibsim0"]
        on_ibsim("env", f"OSM_CACHE_DIR={tmp_path}", f"OSM_TMP_DIR={tmp_path}",
                 MADLOOM.parents[1] / "lib/madloom/opensm", "-o", "-F", "/dev/null", "-f", "log")
        rows = json.loads(on_ibsim(MADLOOM, "counters", "--format", "json"))["ports"]
        assert len(rows) == 12 and [row["SymbolErrorCounter"] for row in rows].count(77) == 1
        for row in rows:
            for name, value in perfquery(on_ibsim, row).items():
                if row.get(name) is not None:
                    is_traffic = "Pkts" in name or "Data" in name
                    assert row[name] <= value if is_traffic else row[name] == value, name


def test_trace_takes_the_hops_of_ibtracert(tree):
    for start, end in [(host(0), host(127)), (host(9), host(8)), (host(3), "core0002"),
                       ("leaf01-00", host(90))]:
        lids = tree.lid(start), tree.lid(end)
        theirs = re.findall(r'(?m)^\[(\d+)\] -> .*\[(\d+)\] lid \S+ "(.*)"',
                            tree.output("ibtracert", *lids))
        ours = as_json(tree, "trace", start, end)
        assert theirs == [(str(hop["port"]), str(hop["peer_port"]), hop["peer_description"])
                          for hop in ours["hops"]] != []
        assert as_json(tree, "trace", *lids)["hops"][-1]["peer_description"] == end
