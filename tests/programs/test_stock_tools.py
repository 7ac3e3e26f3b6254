"""Unmodified OpenSM and infiniband-diags on the virtual fabric."""

import re
import socket

import pytest

from harness import Fabric, host, madloom, newest, run, shared, until

LEAF = "leaf00-00"


def cabling(text):
    """What a topology file says, apart from its order and its LIDs."""
    lines = (re.sub(r"lid \d+", "lid", " ".join(line.split())) for line in text.splitlines())
    return sorted(line.replace(") ", ")") for line in lines if line and not line.startswith("#"))


def ibnetdiscover(version):
    return "ibnetdiscover" if version == 44 else newest("ibnetdiscover")


def test_saquery_gets_every_node_record_over_rmpp(tree):
    assert tree.output("saquery", "NR", host=host(9)).count("NodeRecord dump") == 208


def test_saquery_gets_a_whole_table_of_paths(tree):
    assert tree.output("saquery", "PR", "--slid", tree.lid(host(1))).count("PathRecord dump") == 208


@pytest.mark.parametrize("version", [44, 65])
def test_ibnetdiscover_gives_back_a_fat_tree(tree, version):
    expected = run(shared("tools/fat-tree"), 8).stdout
    assert cabling(tree.output(ibnetdiscover(version))) == cabling(expected)


@pytest.mark.parametrize("version", [44, 65])
@pytest.mark.parametrize("name", ["selene-compute", "topograph-example", "loginoff-2014",
                                  "ufm-lab-small"])
def test_ibnetdiscover_gives_back_a_real_file(name, version):
    path = shared(f"topologies/{name}.topo")
    found = madloom("sim", "run", path, "--sm", "none", "--", ibnetdiscover(version)).stdout
    assert cabling(found) == cabling(path.read_text())


@pytest.mark.parametrize("rate", ["1xSDR", "4xDDR", "8xQDR", "4xFDR10", "12xFDR", "4xEDR", "2xHDR",
                                  "4xNDR", "4xXDR"])
def test_every_width_and_speed_is_kept(rate):
    tool = ibnetdiscover(65 if rate.endswith("XDR") else 44)
    found = madloom("sim", "run", f"fat-tree:2,rate={rate}", "--sm", "none", "--", tool).stdout
    assert set(re.findall(r" (\d+x\w+)$", found, re.MULTILINE)) == {rate}


def test_netfile_with_include_and_do_runs_opensm_on_a_switch(tmp_path):
    (tmp_path / "hosts.net").write_text('Hca 1 "one"\n[1] "sw"[1]\n\nHca 2 "two"\n[2] "sw"[2]\n')
    (tmp_path / "all.net").write_text(
        'Switch 4 "sw"\n[1] "one"[1]\n[2] "two"[2]\n\ninclude "hosts.net"\ndo Unlink "one"\n')
    records = madloom("sim", "run", tmp_path / "all.net", "--sm", "opensm", "--host", "two",
                      "--", "saquery", "NR").stdout
    assert sorted(re.findall(r"NodeDescription\.+(\w+)", records)) == ["sw", "two"]


@pytest.mark.parametrize("version", [44, 65])
def test_ibstat_shows_the_hosts_port(tree, version):
    text = tree.output("ibstat" if version == 44 else newest("ibstat"), host=host(5))
    for line in ["CA 'mlx5_0'", "State: Active", "Rate: 200", "Port GUID: 0x0002c9030010000b",
                 f"Base lid: {tree.lid(host(5))}\n", f"SM lid: {tree.lid(host(0))}\n"]:
        assert line in text


def test_iblinkinfo_shows_every_link(tree):
    assert tree.output("iblinkinfo").count("53.125 Gbps Active/  LinkUp") == 2 * 384


def test_tools_that_start_from_a_guid_use_combined_routes(tree):
    guid = tree.fields("smpquery", "nodeinfo", tree.lid("core0003"))["Guid"]
    assert tree.output("iblinkinfo", "-S", guid).count("Active/  LinkUp") == 8
    assert "1 nodes checked, 0 bad" in tree.output("ibqueryerrors", "-G", guid)


def test_smpquery_by_lid_by_path_and_by_both(tree):
    def name(*route):
        return tree.fields("smpquery", "nodedesc", *route)["Node Description"]

    assert name(tree.lid(host(100))) == host(100)
    assert name("-D", "0") == host(0)
    assert name("-D", "0,1,3") == host(2)
    assert name("-c", tree.lid("leaf07-03"), "0,4") == host(127)


@pytest.mark.parametrize("query", ["nodeinfo", "portinfo", "portinfoextended", "switchinfo",
                                   "pkeytable", "sl2vltable", "vlarbitration", "mlnxextportinfo"])
def test_smpquery_gets_each_attribute(tree, query):
    done = tree.run("smpquery", query, tree.lid(LEAF), 1)
    assert done.stdout and not done.stderr


def test_smpquery_makes_three_attempts_at_a_dead_lid(serve):
    fabric = serve("fat-tree:2", "--sm", "opensm")
    failed = fabric.run("smpquery", "-t", 300, "nodedesc", 4000, status=255)
    assert "recv failed" not in failed.stderr, "the wait ended before the timeout record came"
    assert fabric.stats()["timeouts"] == fabric.stats()["drops"]["no_route"] == 3


def test_sminfo_finds_the_master(tree):
    assert re.search(r"guid 0x2c90300100001, .* SMINFO_MASTER", tree.output("sminfo", host=host(7)))


def test_ibtracert_and_ibroute_agree_with_the_fabric(tree):
    first, last = tree.lid(host(0)), tree.lid(host(127))
    exits = re.findall(r"^\[(\d+)\]", tree.output("ibtracert", first, last), re.MULTILINE)
    assert len(exits) == 6
    assert exits == re.findall(r"^\[(\d+)\]", tree.ctl("route", first, last).stdout, re.MULTILINE)
    table = tree.output("ibroute", tree.lid(LEAF))
    assert f"0x{last:04x} {int(exits[1]):03}" in table and "208 valid lids" in table


def test_healthy_fabric_shows_no_errors(serve):
    fabric = serve("fat-tree:4", "--sm", "opensm")
    assert "36 nodes checked, 0 bad" in fabric.output("ibqueryerrors")


def test_ibping_and_ibsysstat_answer_from_another_node(tree):
    servers = [tree.start(tool, "-S", host=host(64)) for tool in ("ibping", "ibsysstat")]
    lid = tree.lid(host(64))
    until(lambda: " 5 received" in tree.output("ibping", "-f", "-c", 5, lid, host=host(3)))
    name = until(lambda: tree.output("ibsysstat", lid, "host", status=None).strip())
    assert name.startswith(socket.gethostname())
    assert "cpu 0:" in tree.output("ibsysstat", lid, "cpu")
    for server in servers:
        server.kill()


def test_pinging_the_sms_node_harms_nothing(tree):
    assert " 0 received" in tree.output("ibping", "-f", "-c", 3, tree.lid(host(0)), host=host(3))
    assert "SMINFO_MASTER" in tree.output("sminfo", host=host(3))


@pytest.fixture(scope="module")
def scratch(tmp_path_factory):
    """A small fabric whose counters and settings the tests may change."""
    fabric = Fabric(tmp_path_factory.mktemp("scratch") / "f.sock", "fat-tree:4", "--sm", "opensm")
    yield fabric
    fabric.stop()


@pytest.mark.parametrize("option, counter", [
    ("-x", "PortMulticastRcvPkts"), ("-X", "PortXmitDataSL5"), ("-S", "PortRcvDataSL15"),
    ("-D", "PortNeighborMTUDiscards"), ("-E", "PortBufferOverrunErrors"),
    ("-T", "ErrorDetectionCounterLane11"), ("--oprcvcounters", "PortOpRcvData"),
    ("--flowctlcounters", "PortRcvFlowPkts"), ("--vloppackets", "PortVLOpPackets3"),
    ("--vlopdata", "PortVLOpData4"), ("--vlxmitflowctlerrors", "PortVLXmitFlowCtlUpdateErrors6"),
    ("--vlxmitcounters", "PortVLXmitWait7"), ("--swportvlcong", "SWPortVLCongestion8"),
    ("--rcvcc", "PortPktRcvBECN"), ("--slrcvfecn", "PortSLRcvFECN9"),
    ("--slrcvbecn", "PortSLRcvBECN10"), ("--xmitcc", "PortXmitTimeCong"),
    ("--vlxmittimecc", "PortVLXmitTimeCong14")])
def test_perfquery_reads_each_attribute(scratch, option, counter):
    scratch.ctl("PerformanceSet", f"{LEAF}[2]", f"{counter}=3")
    values = scratch.fields("perfquery", option, scratch.lid(LEAF), 2)
    assert values[counter.replace("PortXmitDataSL", "XmtDataSL").replace("PortRcvDataSL",
                                                                         "RcvDataSL")] == "3"


def test_perfquery_resets_what_its_mask_names(scratch):
    lid = scratch.lid("core0000")
    for counter in ("SymbolErrorCounter", "VL15Dropped", "PortXmitWait"):
        scratch.ctl("PerformanceSet", "core0000[1]", f"PortCounters.{counter}=9")
    scratch.run("perfquery", "-R", lid, 1, "0x0800")
    values = scratch.fields("perfquery", lid, 1)
    assert (values["SymbolErrorCounter"], values["VL15Dropped"]) == ("9", "0")
    scratch.run("perfquery", "-x", "-R", lid, 255)
    values = scratch.fields("perfquery", lid, 255)
    assert (values["SymbolErrorCounter"], values["PortXmitWait"]) == ("0", "0")
    assert "PortSamplesControl" in scratch.output("perfquery", "-c", lid, 1)


def test_ibqueryerrors_finds_injected_errors_and_clears_them(scratch):
    scratch.ctl("PerformanceSet", "core0001[3]", "PortCounters.PortRcvErrors=12")
    scratch.ctl("PerformanceSet", "core0001[3]", "PortRcvErrorDetails.PortLocalPhysicalErrors=7")
    found = scratch.output("ibqueryerrors", "--details", "-k", status=1)
    # ibqueryerrors prints the details under the names of another attribute's.
    assert re.search(r"port 3: \[PortRcvErrors == 12 .*\[\w+ == 7\]", found)
    assert "PortRcvErrors" not in scratch.output("ibqueryerrors", status=None)


def test_ibccconfig_writes_what_ibccquery_reads(scratch):
    switch, adapter = scratch.lid(LEAF), scratch.lid(host(1))
    scratch.run("ibccconfig", "SS", switch, "0x1F", "0x6", 0, 15, 8, 0, "0:0", 77)
    assert scratch.fields("ibccquery", "SS", switch)["Marking_Rate"] == "77"
    scratch.run("ibccconfig", "SP", switch, 3, 1, 0, 5, 6, 99)
    assert scratch.fields("ibccquery", "SP", switch, 3)["Cong_Parm_Marking_Rate"] == "99"
    scratch.run("ibccconfig", "CS", adapter, 1, "0x4", 150, 1, 0, 0)
    timers = re.findall(r"CCTI_Timer:\.+(\d+)", scratch.output("ibccquery", "CS", adapter))
    assert timers == ["0", "0", "150"] + 13 * ["0"]
    scratch.run("ibccconfig", "CT", adapter, 1, 0, "0:0", "1:42")
    assert re.search(r"CCT_Multiplier:\.+42", scratch.output("ibccquery", "CT", adapter))
    for query in ("CP", "CI", "CK", "CL", "TI"):
        assert not scratch.run("ibccquery", query, switch).stderr


def test_vendstat_reads_the_general_information(scratch):
    assert "hw_dev_id:   0xd2f0" in scratch.output("vendstat", "-N", scratch.lid(LEAF))
