"""`madloom trace`, on healthy fabrics and on those that a sweep cannot see whole."""

import itertools
import json
import re

import pytest

from harness import MADLOOM, host
from tools import as_json, tool


def test_trace_shows_rates_and_errors_and_where_a_path_ends(serve):
    fabric = serve("fat-tree:4", "--sm", "none", "--fast-timeouts")
    fabric.ctl("degrade", f"{host(15)}[1]", "1xHDR")
    fabric.run("opensm", "-o")
    fabric.ctl("PerformanceSet", f"{host(15)}[1]", "PortRcvErrors=4")
    assert re.search(r"1xHDR\n +to +host00015 mlx5_0 .* PortRcvErrors=4",
                     tool(fabric, "trace", "host00000", "HOST00015").stdout)
    hop = as_json(fabric, "trace", host(0), host(15))["hops"][3]
    lids = fabric.lid(host(0)), fabric.lid(host(15))
    fabric.ctl("unlink", f"{hop['node']}[{hop['port']}]")
    result = as_json(fabric, "trace", host(0), host(15), status=3)
    assert (result["arrives"], len(result["hops"])) == (False, 3)
    first = result["findings"][0]
    assert (first["kind"], first["node"]) == ("dead-end", hop["node"])
    assert as_json(fabric, "trace", *lids, status=3) == result
    assert "no port has LID 999" in tool(fabric, "trace", lids[0], 999, status=2).stderr
    assert "nobody" in tool(fabric, "trace", "nobody", host(1), status=2).stderr


@pytest.mark.parametrize("home", [host(0), "leaf01-00"])
def test_a_trace_between_lids_asks_only_its_nodes_and_finds_the_same(serve, home):
    fabric = serve("fat-tree:8")
    fabric.ctl("degrade", f"{host(127)}[1]", "1xHDR")
    fabric.ctl("PerformanceSet", f"{host(127)}[1]", "PortRcvErrors=4")

    def traced(*ends):
        before = fabric.stats()["packets"]
        done = fabric.run(MADLOOM, "trace", "--format=json", *ends, host=home)
        return json.loads(done.stdout), fabric.stats()["packets"] - before

    for ends in itertools.product([host(0), host(1), host(127), "leaf01-00", "core0002"], repeat=2):
        by_name, whole_cost = traced(*ends)
        by_lid, cost = traced(*map(fabric.lid, ends))
        assert by_lid == by_name and cost < whole_cost / 10, ends


@pytest.mark.parametrize("topology, twin, guid, ends", [
    ("leaf-spine:12,radix=8", "spine00", "0x0002c90300f00020", (6, 11)),
    ("leaf-spine:12,radix=8", "spine00", "0x0002c90300f00020", ("host00005", "host00010")),
    ("leaf-spine:12,radix=8", "leaf00", "0x0002c90300f0001e", ("host00000", "host00008")),
    ("leaf-spine:12,radix=8", "leaf00", "0x0002c90300f0001e", (host(0), host(8))),
    ("fat-tree:4", "core0000", "0x0002c90300f0002a", (9, 2))])
def test_a_duplicate_guid_on_the_path_is_named(serve, topology, twin, guid, ends):
    fabric = serve(topology)
    fabric.ctl("Guid", twin, guid)
    warnings = tool(fabric, "trace", *ends, status=3).stderr
    assert "duplicate-guid" in warnings and "silent" not in warnings


def test_a_host_name_is_in_doubt_while_an_adapter_is_silent(serve):
    fabric = serve("rail:2,rails=2,radix=8", "--fast-timeouts")
    fabric.ctl("silence", "gpu0001 mlx5_0")
    assert "no reply" in tool(fabric, "trace", "gpu0001", "gpu0000 mlx5_0", status=3).stderr
    assert tool(fabric, "trace", "gpu0001 mlx5_1", "gpu0000 mlx5_0").stderr == ""


def test_only_a_node_on_the_path_that_answers_in_part_is_named(serve):
    fabric = serve("fat-tree:4", "--fast-timeouts")
    fabric.ctl("Error", f"{host(5)}[1]", "100", "0x10")
    assert "Get(NodeDescription)" in tool(fabric, "trace", 1, 6, status=3).stderr
    assert tool(fabric, "trace", host(0), host(4)).stderr == ""


def test_an_unread_lid_is_not_blamed_on_the_sm(serve):
    fabric = serve("fat-tree:4", "--fast-timeouts")
    fabric.ctl("Error", f"{host(5)}[1]", "100", "0x15")
    for words in (["trace", host(0), host(5)], ["counters"]):
        warnings = tool(fabric, *words, status=3).stderr
        assert "Get(PortInfo" in warnings and "has no LID" not in warnings
