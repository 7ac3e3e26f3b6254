"""Stock OpenSM, osmtest and ibdiagnet while the fabric changes under them."""

import re
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from harness import SANITIZED, host, madloom, run, until

LEAF = "leaf00-00"
M_KEY = "0x1234"


def under_opensm(serve, tmp_path, *arguments, topology="fat-tree:4", config=""):
    (tmp_path / "opensm.conf").write_text(config)
    return serve(topology, "--sm", "opensm", "--opensm-args",
                 " ".join(map(str, ("-F", tmp_path / "opensm.conf", *arguments))))


def log_of(fabric):
    return Path(re.search(r"log is (\S+)", fabric.log.read_text())[1]).read_text()


def state(fabric, number):
    """A port of the leaf, as its rate and its states."""
    return re.search(rf"\[{number}\]\t.*\t(\S+ \S+)$", fabric.ctl("dump", LEAF).stdout,
                     re.MULTILINE)[1]


def test_osmtest_flows(serve):
    def passes(fabric, flows):
        for flow in flows:
            text = fabric.output("osmtest", "-f", flow, "-i", f"{flows}.dat", "-w", 4,
                                 "-l", "stdout", host=host(3))
            assert re.search(r'OSMTEST: TEST ".*" PASS', text), text[-3000:]

    # Most of osmtest's time is sleep, so the flows run side by side, each on its own fabric.
    groups = ["cv", "ca", "s", "m"]
    fabrics = [serve("fat-tree:4", "--sm", "opensm") for _ in groups]
    with ThreadPoolExecutor(len(groups)) as pool:
        list(pool.map(passes, fabrics, groups))


@pytest.mark.skipif(SANITIZED, reason="the sanitizer stops ibdiagnet at faults of its own")
def test_ibdiagnet_finds_a_healthy_fabric_and_then_a_bad_port(serve, tmp_path):
    fabric = serve("fat-tree:4", "--sm", "opensm")
    report = fabric.output("ibdiagnet", "-o", tmp_path)
    assert "36 nodes (20 Switches & 16 CA-s) discovered" in report
    assert re.findall(r"(?:Check|Report) +(\d+) +\d+", report) == 6 * ["0"]
    fabric.ctl("PerformanceSet", f"{LEAF}[2]", "SymbolErrorCounter=65535")
    assert "symbol_error_counter" in fabric.output("ibdiagnet", "-o", tmp_path, status=None)


@pytest.mark.parametrize("engine", ["minhop", "updn", "ftree", "dfsssp"])
def test_routing_engine_connects_the_hosts(serve, tmp_path, engine):
    cores = tmp_path / "cores"
    cores.write_text("".join(f"{0x2c90300f00020 + 2 * number:#x}\n" for number in range(4)))
    fabric = under_opensm(serve, tmp_path, "-R", f"{engine},no_fallback", "-Q",
                          *(["-a", cores] if engine == "updn" else []))
    assert f"{engine} tables configured on all switches" in log_of(fabric)
    for number in range(1, 16):
        assert fabric.fields("perfquery", fabric.lid(host(number)))["LinkDownedCounter"] == "0"


def test_standby_takes_over_when_the_master_is_killed(serve, tmp_path):
    (tmp_path / "quick.conf").write_text("sminfo_polling_timeout 200\npolling_retry_number 2\n")
    fabric = serve("fat-tree:4", "--sm", "none")

    def master():
        text = fabric.output("sminfo", "-t", 200, host=host(9), status=None)
        return "SMINFO_MASTER" in text and re.search(r"sm guid (\w+)", text)[1]

    first = fabric.start("opensm", "-F", "quick.conf", "-p", 9)
    assert until(master) == "0x2c90300100001"
    fabric.start("opensm", "-F", "quick.conf", "-p", 1, host=host(15))
    until(lambda: "STANDBY" in fabric.output("sminfo", "-D", "0", host=host(15), status=None))
    assert "IsSM" in fabric.output("smpquery", "-D", "portinfo", "0")

    first.kill()
    first.wait()
    assert "IsSM" not in fabric.output("smpquery", "-D", "portinfo", "0")
    until(lambda: master() == "0x2c9030010001f")
    until(lambda: fabric.output("saquery", "NR", status=None).count("NodeRecord dump") == 36)


def test_perfmgr_sees_injected_errors(serve, tmp_path):
    fabric = under_opensm(serve, tmp_path, "--perfmgr", "--perfmgr_sweep_time_s", 1)
    fabric.ctl("PerformanceSet", f"{LEAF}[2]", "PortCounters.SymbolErrorCounter=77")
    until(lambda: re.search(rf'SymbolErrorCounter : 77 : node "{LEAF}".* port 2', log_of(fabric)))


def test_ibportstate_changes_a_link_and_opensm_follows_each_trap(serve, tmp_path):
    # With no periodic sweep, only a trap can make OpenSM look. It leaves the rates alone.
    fabric = under_opensm(serve, tmp_path, "-s", 0, config="force_link_speed 0\n"
                          "force_link_speed_ext 0\nforce_link_width 0\n")
    leaf = fabric.lid(LEAF)

    def nodes():
        return fabric.output("saquery", "NR").count("NodeRecord dump")

    assert fabric.output("ibportstate", leaf, 2, "query").count("LinkUp") == 2
    fabric.run("ibportstate", leaf, 2, "disable")
    assert "Down/Polling" in fabric.ctl("dump", host(1)).stdout
    until(lambda: nodes() == 35)
    assert "num:128" in log_of(fabric)
    fabric.run("ibportstate", leaf, 2, "enable")
    until(lambda: state(fabric, 2) == "4xHDR Active/LinkUp" and nodes() == 36)

    for change, rate in [("width 1", "1xHDR"), ("espeed 30 speed 3", "1xDDR")]:
        fabric.run("ibportstate", leaf, 2, *change.split())
        fabric.run("ibportstate", leaf, 2, "reset")
        until(lambda: state(fabric, 2) == f"{rate} Active/LinkUp")
    assert fabric.fields("perfquery", leaf, 2)["LinkDownedCounter"] == "3"


def test_m_key_keeps_out_a_query_without_it(serve, tmp_path):
    fabric = under_opensm(serve, tmp_path, config=f"m_key {M_KEY}\nm_key_protection_level 2\n")
    lid = fabric.lid(host(5))
    fabric.run("smpquery", "-t", 50, "portinfo", lid, status=255)
    assert fabric.stats()["drops"]["m_key"] == 3
    assert fabric.fields("smpquery", "-y", M_KEY, "portinfo", lid)["MkeyViolations"] == "3"
    until(lambda: "num:256" in log_of(fabric))


def test_limited_members_reach_the_sm_but_not_each_other(serve, tmp_path):
    (tmp_path / "partitions").write_text("Default=0x7fff : ALL=limited, SELF=full ;\n")
    fabric = under_opensm(serve, tmp_path, "-P", tmp_path / "partitions")
    lid = fabric.lid(host(5))
    fabric.run("perfquery", lid)
    fabric.run("perfquery", fabric.lid(host(0)), host=host(4))
    fabric.run("perfquery", "-t", 50, lid, host=host(4), status=255)
    assert fabric.fields("smpquery", "portinfo", lid)["PkeyViolations"] == "3"
    until(lambda: "num:257" in log_of(fabric))


def test_lmc_gives_each_host_four_lids(serve, tmp_path):
    fabric = under_opensm(serve, tmp_path, "-l", 2)
    for offset in range(4):
        name = fabric.fields("smpquery", "nodedesc", fabric.lid(host(12)) + offset)
        assert name["Node Description"] == host(12)


def test_table_is_the_same_under_loss_duplication_and_reordering(serve, tmp_path):
    fabric = under_opensm(serve, tmp_path, "-s", 0, topology="fat-tree:8")
    clean = fabric.output("saquery", "NR", host=host(100))
    assert clean.count("NodeRecord dump") == 208
    for faults in ["loss 2", "loss 0\nduplicate 5", "duplicate 0\nreorder 5",
                   "loss 2\nduplicate 5"]:
        fabric.ctl(input=faults)
        # saquery never retries, so a run that loses its first packets fails, as on hardware.
        runs = [fabric.run("saquery", "NR", host=host(100), status=None) for _ in range(6)]
        tables = [done.stdout for done in runs if done.returncode == 0]
        assert len(tables) >= 3 and set(tables) == {clean}
    drops = fabric.stats()["drops"]
    assert drops["injected"] > 0 and drops["rmpp_repeated"] > 0


def test_realistic_timing_drops_smps_that_come_too_fast(serve):
    fabric = serve("fat-tree:16", "--sm", "none", "--timing", "realistic", "--service-us", 20)
    fabric.run("ibnetdiscover", "-o", 8, "-t", 5000)
    assert fabric.stats()["drops"]["queue_full"] == 0
    slow = serve("fat-tree:16", "--sm", "none", "--timing", "realistic", "--service-us", 50_000)
    slow.start("ibnetdiscover", "-o", 16, stderr=subprocess.DEVNULL)
    until(lambda: slow.stats()["drops"]["queue_full"] > 0)


def test_fast_timeouts_do_not_wait(serve):
    fabric = serve("fat-tree:2", "--sm", "none", "--fast-timeouts")
    fabric.run("smpquery", "-t", 1_000_000, "nodedesc", 99, status=255)
    assert fabric.stats()["timeouts"] == 3


HOST_PLACES = ("/etc/opensm", "/var/cache/opensm", "/var/log", "/dev/infiniband")


@pytest.mark.parametrize("command", ["opensm -o", "$(command -v opensm) -o -Q",
                                     "echo 'sm_priority 3' >own.conf; opensm -o -F own.conf"])
def test_opensm_touches_none_of_the_hosts_files(tmp_path, command):
    madloom("sim", "run", "fat-tree:2", "--sm", "none", "--", "strace", "-f", "-o", "calls",
            "-e", "trace=file", "sh", "-c", command, cwd=tmp_path)
    calls = (tmp_path / "calls").read_text()
    assert "guid2lid" in calls and "opensm.log" in calls
    touched = {path for path in re.findall(r'"(/[^"]*)"', calls) if path.startswith(HOST_PLACES)}
    # With the user's own configuration, two optional files that only it can name are looked for.
    assert touched <= ({"/etc/opensm/ib-node-name-map", "/etc/opensm/per-module-logging.conf"}
                       if "own.conf" in command else set())


def test_opensm_keeps_the_files_that_the_user_names(tmp_path):
    (tmp_path / "own.conf").write_text(f"log_file {tmp_path}/from-config.log\n")
    madloom("sim", "run", "fat-tree:2", "--sm", "none", "--", "sh", "-c",
            "opensm -o -F own.conf && OSM_CACHE_DIR=. opensm -o -f from-option.log", cwd=tmp_path)
    assert "SUBNET UP" in (tmp_path / "from-config.log").read_text()
    assert "SUBNET UP" in (tmp_path / "from-option.log").read_text()
    assert (tmp_path / "guid2lid").exists()


def test_tshark_reads_a_capture_as_the_tools_read_the_packets(serve, tmp_path):
    fabric = serve("fat-tree:4", "--sm", "opensm", "--pcap", tmp_path / "all.pcap")
    leaf, asker = fabric.lid(LEAF), fabric.lid(host(9))
    port = fabric.fields("smpquery", "portinfo", leaf, 0, host=host(9))
    fabric.run("smpquery", "-D", "nodeinfo", "0,1,4,3", host=host(9))
    fabric.run("saquery", "NR", host=host(9))
    fabric.stop()

    def decoded(condition, *names):
        text = run("tshark", "-r", tmp_path / "all.pcap", "-Y", condition, "-T", "fields",
                   *(f"-einfiniband.{name}" for name in names), env={"PATH": "/usr/bin"}).stdout
        return [tuple(int(value, 0) for value in line.split()) for line in text.splitlines()]

    to_asker = f"infiniband.lrh.dlid == {asker}"
    assert decoded("_ws.malformed || !infiniband.mad", "lrh.slid") == []
    assert decoded(f"{to_asker} && infiniband.portinfo.lid", "lrh.slid", "lrh.vl", "portinfo.lid",
                   "portinfo.mastersmlid", "portinfo.capabilitymask") == [
        (leaf, 15, int(port["Lid"]), int(port["SMLid"]), int(port["CapMask"], 16))]
    assert decoded("infiniband.smpdirected.hopcount == 3 && infiniband.nodeinfo.nodeguid",
                   "mad.method", "nodeinfo.numports")[-1] == (0x81, 4)
    # 36 records of 112 bytes are 21 segments, each with 20 bytes of SA header.
    assert decoded(f"{to_asker} && infiniband.mad.method == 0x92", "rmpp.segmentnumber",
                   "rmpp.payloadlength") == [
        (1, 36 * 112 + 21 * 20), *((number, 0) for number in range(2, 21)), (21, 32 + 20)]


def test_builtin_sm_stays_for_programs_that_only_use_opensms_libraries(serve):
    fabric = serve("fat-tree:4")
    fabric.run("osmtest", "-f", "c", host=host(3), status=None)
    assert fabric.output("saquery", "NR").count("NodeRecord dump") == 36
