"""Stock programs on a fabric that the built-in subnet manager runs."""

import json
import random
import re

import pytest

from harness import MADLOOM, ROOT, host, madloom, newest, run, shared, until

# PathRecord's codes.
GIGABITS = {2: 2.5, 3: 10, 4: 30, 5: 5, 6: 20, 7: 40, 8: 60, 9: 80, 10: 120, 11: 14, 12: 56,
            13: 112, 14: 168, 15: 25, 16: 100, 17: 200, 18: 300, 19: 28, 20: 50, 21: 400, 22: 600,
            23: 800, 24: 1200}
LANE_GIGABITS = {"SDR": 2.5, "DDR": 5, "QDR": 10, "FDR10": 10, "FDR": 14, "EDR": 25, "HDR": 50,
                 "NDR": 100}


class Cabling:
    """What stock ibnetdiscover finds. A vertex is a switch, or a port of an adapter, by its LID."""

    def __init__(self, fabric):
        self.cables = {}
        self.switches = set()
        self.gigabits = {}
        for kind, lid, port, width, speed, far in re.findall(
                r"(?m)^(SW|CA) +(\d+) +(\d+) \w+ (\d+)x (\w+) - \w+ +(\d+)",
                fabric.output("ibnetdiscover", "-p")):
            self.cables.setdefault(int(lid), {})[int(port)] = int(far)
            self.gigabits[int(lid), int(port)] = int(width) * LANE_GIGABITS[speed]
            if kind == "SW":
                self.switches.add(int(lid))

    def hops(self, source, target):
        hops, seen, frontier = 0, {source}, {source}
        while target not in seen:
            frontier = {far for lid in frontier if lid == source or lid in self.switches
                        for far in self.cables[lid].values()} - seen
            assert frontier
            seen |= frontier
            hops += 1
        return hops


def traced(fabric, source, target):
    """The LID and port that each hop of stock ibtracert leaves by."""
    shown = fabric.output("ibtracert", source, target)
    hops = re.findall(r"(?m)^\[(\d+)\] -> .*? lid (\d+)-", shown)
    lids = [source] + [int(lid) for _, lid in hops]
    assert lids[-1] == target
    return [(lid, int(port)) for lid, (port, _) in zip(lids, hops)]


@pytest.mark.parametrize("name", [
    "fat-tree:8", "torus:4x3x3", "dragonfly+:5,radix=8",
    "random:30,seed=5", "loginoff-2014.topo", "topograph-example.topo"])
def test_ibtracert_takes_shortest_paths_before_and_after_cuts(serve, name):
    fabric = serve(name if ":" in name else shared(f"topologies/{name}"))
    chance = random.Random(name)
    guids = {node["LID"]: node["NodeGUID"] for node in json.loads(
        fabric.output(MADLOOM, "sa", "NR", "NodeType=Switch", "--format=json"))}
    lids = sorted(Cabling(fabric).cables)
    pairs = [chance.sample(lids, 2) for _ in range(15)]
    for _ in range(3):
        cabling = Cabling(fabric)
        # The same pairs each time, as far as they are left, since it is their paths that are cut.
        pairs = [pair for pair in pairs if set(pair) <= set(cabling.cables)]
        assert pairs
        used = set()
        for source, target in pairs:
            path = traced(fabric, source, target)
            assert len(path) == cabling.hops(source, target)
            used |= {(lid, port) for lid, port in path
                     if lid in guids and guids.get(cabling.cables[lid][port], "") > guids[lid]}
        for lid, port in chance.sample(sorted(used), 2):
            fabric.ctl("Unlink", f"{guids[lid]}[{port}]")


def test_rate_of_a_path_is_that_of_its_slowest_link(serve):
    fabric = serve("random:9,seed=1")
    cabling = Cabling(fabric)
    paths = [path for path in json.loads(fabric.output(MADLOOM, "sa", "PR", "--format=json"))
             if len({path["SLID"], path["DLID"]} - cabling.switches) == 2]
    sample = random.Random(1).sample(paths, 40)
    assert len({path["Rate"] for path in sample}) > 2
    for path in sample:
        slowest = min(cabling.gigabits[hop] for hop in traced(fabric, path["SLID"], path["DLID"]))
        assert GIGABITS[path["Rate"]] == max(rate for rate in GIGABITS.values() if rate <= slowest)


@pytest.mark.parametrize("find", [str, newest], ids=["debian", "newest"])
def test_stock_tools_work(serve, find):
    fabric = serve("fat-tree:4")

    def output(program, *arguments):
        done = fabric.run(find(program), *arguments, host=host(5))
        assert done.stderr == ""
        return done.stdout

    guid = "0x0002c90300100013"
    assert "36 nodes checked, 0 bad nodes found" in output("ibqueryerrors")
    assert re.search("sm lid 1 sm guid 0x2c90300100001,.* SMINFO_MASTER", output("sminfo"))
    assert "LID start 0xa end 0xa" in output("ibaddr", "-G", guid)
    assert "Port counters: Lid 10 port 1" in output("perfquery", "-G", guid, "1")
    assert f'lid 10-10 "{host(9)}"' in output("ibtracert", "-G", "0x2c90300100001", guid)
    assert output("saquery").count("NodeRecord dump") == 36
    assert re.findall(r"EndPortLid\.+(\d+)", output("saquery", "-s")) == ["1"]
    assert output("saquery", "-l", host(9)) == "10\n"
    assert output("saquery", "--src-to-dst", "3:9").count("PathRecord dump") == 1
    assert output("iblinkinfo").count("Active/") == 96


def test_sminfo_answers_a_directed_route(serve):
    assert "SMINFO_MASTER" in serve("fat-tree:4").output("sminfo", "-D", "0,1,1", host=host(1))


def test_sa_follows_a_lid_or_lmc_that_ibportstate_sets(serve):
    fabric = serve("fat-tree:4")
    fabric.run("ibportstate", "-D", "0,1,2", "1", "lid", "100")
    assert host(1) in fabric.output("saquery", "NR", "100")
    assert host(1) in fabric.output("smpquery", "nodedesc", "100")
    fabric.run("ibportstate", "-D", "0,1,2", "1", "lmc", "2")
    assert host(1) in fabric.output("smpquery", "nodedesc", "103")


def test_port_that_ibportstate_disables_comes_back_active(serve):
    fabric = serve("fat-tree:4")
    for operation, count in (("disable", 35), ("enable", 36)):
        fabric.run("ibportstate", "-D", "0,1", "2", operation)
        assert fabric.output("saquery", "NR").count("NodeRecord dump") == count
    assert fabric.fields("smpquery", "portinfo", "2")["LinkState"] == "Active"


@pytest.mark.parametrize("number", [0, 9], ids=["same port", "another port"])
def test_steps_aside_for_opensm(serve, number):
    fabric = serve("fat-tree:4")
    log = fabric.folder / "opensm.log"
    log.touch()
    fabric.start("opensm", "-d2", "-f", log, host=host(number))
    until(lambda: "SUBNET UP" in log.read_text())
    # The built-in SA has no multicast groups.
    assert "MCMember Record" in fabric.output("saquery", "MCMR")
    assert re.findall(r"EndPortLid\.+(\d+)", fabric.output("saquery", "-s")) == [str(number + 1)]
    assert "is not running" in fabric.ctl("sa", "busy", "5", status=None).stderr


def test_sim_run_of_opensm_brings_the_subnet_up():
    done = madloom("sim", "run", "fat-tree:4", "--", "opensm", "-o", "-f", "stdout")
    assert "SUBNET UP" in done.stdout


def test_saquery_sees_busy(serve):
    fabric = serve("fat-tree:4")
    fabric.ctl("sa", "busy", "100%")
    assert "0x0001" in fabric.run("saquery", "NR", status=None).stderr
    fabric.ctl("sa", "busy", "0")
    assert fabric.output("saquery", "NR").count("NodeRecord dump") == 36


@pytest.mark.parametrize("command", [("sim", "run", "{}", "--", MADLOOM, "sa", "NR"),
                                     ("sa", "NR", "--sim", "{}")], ids=["served", "private"])
def test_do_lines_run_and_what_is_out_of_reach_is_named(tmp_path, command):
    netfile = tmp_path / "net"
    netfile.write_text('Hca 1 "a"\n\nHca 1 "b"\n\nHca 1 "c"\n\ndo Link a b\ndo sa redirect b\n')
    done = madloom(*(str(word).format(netfile) for word in command))
    assert re.findall(r"NodeDescription +(\w)", done.stdout) == ["a", "b"]
    assert 'warning: the subnet manager on "a"[1] cannot reach "c"[1]' in done.stderr


def test_fabric_past_the_last_lid_is_refused():
    assert "49,151" in madloom("sim", "run", "fat-tree:58", "--", "true", status=2).stderr


def test_demo_shows_each_step():
    shown = run(ROOT / "scripts/demo", MADLOOM).stdout
    assert "SMINFO_MASTER" in shown
    assert "208 of 208 NodeRecords" in shown
    assert re.search(r"\b[1-9]\d* packets were lost", shown)
    assert "3 sent, 3 answered" in shown
    assert re.search(r"degraded-link .*leaf03-01", shown)
    assert re.search(r"missing-cable .*leaf00-00", shown)
