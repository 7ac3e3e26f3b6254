"""The operator tools as they are run: statuses, formats, messages and injected faults."""

import csv
import io
import json
import os
import pty
import re
from concurrent.futures import ThreadPoolExecutor

import pytest

from harness import MADLOOM, host, madloom, until
from tools import AWKWARD, as_json, awkward_fabric, fetch, start_exporter, tool

QUICK = ("-t", "20")


def kinds(fabric, *words):
    done = tool(fabric, *words, "--format", "json", status=None)
    findings = json.loads(done.stdout)["findings"]
    assert done.returncode == (3 if findings else 0)
    return {(each["kind"], each["description"]) for each in findings}


def on_terminal(fabric, *words):
    primary, secondary = pty.openpty()
    child = fabric.start("env", "-u", "NO_COLOR", "TERM=xterm", MADLOOM, *words, stdout=secondary,
                         stderr=secondary)
    os.close(secondary)
    shown = b""
    with pytest.raises(OSError), open(primary, "rb", buffering=0) as terminal:
        while True:
            shown += terminal.read(65536)
    child.wait()
    return shown.decode()


@pytest.mark.parametrize("command", "discover counters check diff trace watch export".split())
def test_help_has_examples(command):
    assert f"Examples:\n  madloom {command}" in madloom(command, "--help").stdout


@pytest.mark.parametrize("words", [
    *(("discover", "--format", name) for name in ("text", "json", "dot", "slurm", "html")),
    *(("counters", "--format", name) for name in ("table", "json", "csv", "prometheus")),
    ("counters", "--errors")], ids=" ".join)
def test_a_silent_node_is_named_with_status_3(serve, words):
    fabric = serve("fat-tree:4", "--fast-timeouts")
    fabric.ctl("silence", host(5))
    done = tool(fabric, *words, status=3)
    assert re.fullmatch(r'madloom: unreachable: "leaf01-00"\[2\] .* via 0,1,\S+ no reply after 10 '
                        r'tries\n', done.stderr)
    assert "unreachable" in done.stdout


@pytest.mark.parametrize("kind", ["text", "json"])
def test_a_saved_topology_is_the_same_fabric(tree, tmp_path, kind):
    saved = tmp_path / "saved"
    saved.write_text(tool(tree, "discover", "--format", kind).stdout)
    assert kinds(tree, "diff", saved) == set()
    assert madloom("diff", saved, "fat-tree:8").stdout == ""
    assert len(as_json(tree, "counters", "--topology", saved)["ports"]) == 768


def test_diff_names_a_pulled_cable_live_and_between_files(serve, tmp_path):
    fabric = serve("fat-tree:4")
    fabric.ctl("unlink", "core0000[2]")
    live = tool(fabric, "diff", "fat-tree:4", status=3).stdout
    assert re.search(r'missing-cable +"core0000"\[2\] \(0x\w+\) to "spine01-00"\[3\]', live)
    after = tool(fabric, "discover").stdout
    assert madloom("diff", "fat-tree:4", "-", input=after, status=3).stdout == live
    assert "nowhere" in madloom("diff", tmp_path / "nowhere", "fat-tree:4", status=2).stderr


@pytest.mark.parametrize("kind", ["text", "json"])
def test_a_partial_topology_says_so_when_it_is_read(serve, kind):
    fabric = serve("fat-tree:4", "--fast-timeouts")
    fabric.ctl("silence", "leaf01-00")
    saved = tool(fabric, "discover", "--format", kind, status=3).stdout
    done = madloom("diff", "fat-tree:4", "-", input=saved, status=3)
    assert done.stderr.count("may be incomplete") == 1


@pytest.mark.parametrize("kind", ["text", "json"])
def test_the_gaps_of_a_saved_topology_are_neither_missing_nor_new_nor_forgotten(serve, kind):
    fabric = serve("fat-tree:4", "--fast-timeouts")
    fabric.ctl("silence", "leaf01-00")
    saved = fabric.folder / "partial"
    saved.write_text(tool(fabric, "discover", "--format", kind, status=3).stdout)
    fabric.ctl("wake", "leaf01-00")
    for pair in (["fat-tree:4", saved], [saved, "fat-tree:4"], [saved]):
        found = kinds(fabric, "diff", *pair)
        assert {each for each, _ in found} == {"unreachable"}
        assert ("unreachable", host(4)) in found
    done = tool(fabric, "counters", "--topology", saved, status=3)
    assert done.stderr.count("was not reached when") == 2


def test_a_saved_topology_skips_discovery_and_names_a_dead_node(serve, tmp_path):
    fabric = serve("fat-tree:8", "--fast-timeouts")
    saved = tmp_path / "saved"
    saved.write_text(tool(fabric, "discover").stdout)
    counts = [fabric.stats()["packets"]]
    for words in ([], ["--topology", saved]):
        tool(fabric, "counters", *words)
        counts.append(fabric.stats()["packets"])
    assert counts[2] - counts[1] < (counts[1] - counts[0]) / 2
    fabric.ctl("silence", host(5))
    result = as_json(fabric, "counters", "--topology", saved, status=3)
    assert [each["description"] for each in result["unreachable"]] == [host(5)]
    unread = [row for row in result["ports"] if row["PortRcvData"] is None]
    assert [row["description"] for row in unread] == [host(5)]


def test_only_reset_clears_counters(serve):
    fabric = serve("fat-tree:4")
    fabric.ctl("PerformanceSet", "leaf01-00[2]", "SymbolErrorCounter=9")
    for words in ([], ["--reset"]):
        [row] = as_json(fabric, "counters", "--errors", *words)["ports"]
        assert (row["description"], row["port"], row["peer_description"], row["peer_port"],
                row["SymbolErrorCounter"]) == ("leaf01-00", 2, host(5), 1, 9)
    assert as_json(fabric, "counters", "--errors")["ports"] == []


def test_counters_that_cannot_be_printed_are_not_reset(serve):
    fabric = serve("fat-tree:4")
    fabric.ctl("PerformanceSet", "leaf01-00[2]", "SymbolErrorCounter=9")
    with open("/dev/full", "w") as full:
        assert fabric.start(MADLOOM, "counters", "--reset", stdout=full).wait() == 1
    assert "SymbolErrorCounter=9" in tool(fabric, "counters", "-e").stdout


def test_interval_gives_the_rate_of_the_traffic(tmp_path):
    path = tmp_path / "busy.topo"
    path.write_text(madloom("discover", "--sim", "fat-tree:4").stdout
                    + f'do traffic "{host(2)}" "{host(9)}" 80Gb/s\n')
    rows = json.loads(madloom("counters", "--sim", path, "-i", "5", "--format", "json").stdout)
    busy = [row for row in rows["ports"] if row["per_second"]["PortXmitData"] > 1e6]
    assert [row["per_second"]["PortXmitData"] for row in busy] == pytest.approx([2.5e9] * 6, 1e-3)
    assert madloom("counters", "--sim", path, "-i", "500ms").stdout.count("80.0 Gb/s") == 12


def test_a_healthy_fabric_under_opensm_has_no_finding(serve):
    assert kinds(serve("fat-tree:4", "--sm", "opensm"), "check", "--routes") == set()


def test_check_finds_no_master(serve):
    assert kinds(serve("fat-tree:4", "--sm", "none"), "check") == {
        ("no-master", None), ("not-active", None), ("not-checked", None)}


def test_check_finds_faults_that_no_sm_mends(serve):
    fabric = serve("fat-tree:4", "--sm", "none", "--fast-timeouts")
    fabric.run("opensm", "-o")
    assert kinds(fabric, "check") == {("no-master", None)}
    fabric.ctl(input=f'unlink core0003[4]\nrelink core0003[4]\nsilence "{host(9)}"\n'
                     f'Baselid "{host(5)}"[1] {fabric.lid(host(6))}\n'
                     'clear core0002\nrelink core0002\n')
    assert kinds(fabric, "check", "--routes") >= {
        ("not-active", "core0003"), ("unreachable", "leaf02-00"), ("duplicate-lid", host(6)),
        ("no-lid", "core0002"), ("dead-end", "core0003")}
    unread = as_json(fabric, "counters", status=3)["unreachable"]
    assert any(each["description"] == host(5) and "leads to" in each["message"] for each in unread)


def test_check_finds_two_masters(serve):
    fabric = serve("fat-tree:2", "--sm", "none")
    fabric.ctl("unlink", "core0000[1]")
    # With sweeps off and traps lost, neither learns of the other when the halves are joined.
    for number in (0, 1):
        fabric.start("opensm", "--sweep", "0", host=host(number))
    for number in (0, 1):
        until(lambda: "no-master" not in tool(fabric, "check", host=host(number),
                                              status=None).stdout)
    fabric.ctl(input=f'Error "{host(0)}" 100 0x2\nError "{host(1)}" 100 0x2\nrelink core0000[1]\n')
    assert kinds(fabric, "check", *QUICK) >= {("several-masters", host(0)),
                                              ("several-masters", host(1))}


def test_overlapping_scrapes_share_one_sweep(serve):
    fabric = serve("fat-tree:4")
    url = start_exporter(fabric)
    fabric.ctl("silence", host(5))
    with ThreadPoolExecutor(12) as pool:
        answers = set(pool.map(fetch, [url] * 12))
    [metrics] = answers
    assert "\nmadloom_sweeps_total 1\n" in metrics and "\nmadloom_unreachable 1\n" in metrics
    assert metrics.count("\nmadloom_port_transmit_bytes_total{") == 95
    fabric.ctl("wake", host(5))
    assert "\nmadloom_sweeps_total 2\n" in fetch(url)


@pytest.mark.parametrize("span", ["999999999-", "0-999999999", "0-1,5-9"])
def test_export_ignores_a_range(tree, span):
    metrics = fetch(start_exporter(tree), Range=f"bytes={span}")
    assert metrics.startswith("# HELP") and metrics.endswith("\nmadloom_nodes 208\n")


def test_export_refuses_a_port_that_is_taken(tree):
    address = start_exporter(tree).split("/")[2]
    assert "Address already in use" in tool(tree, "export", "--listen", address, status=1).stderr


def test_descriptions_stay_text(serve, tmp_path):
    path = awkward_fabric(tmp_path)
    fabric = serve(path)
    fabric.ctl(input="".join(f"PerformanceSet {node['guid']}[1] SymbolErrorCounter=1\n"
                             for node in json.loads(path.read_text())["nodes"]))
    for words in (["discover"], ["discover", "--format=dot"], ["discover", "--format=slurm"],
                  ["counters"], ["counters", "--format=csv"], ["counters", "--format=prometheus"],
                  ["check"], ["diff", "fat-tree:2"], ["trace", 5, 6]):
        done = tool(fabric, *words, status=None)
        assert done.returncode in (0, 3) and done.stdout
        assert not re.search(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]", done.stdout + done.stderr), words
        assert not re.search(r"(?m)^(madloom_fake|Switch 8|SwitchName=evil)", done.stdout), words

    assert {row["description"] for row in as_json(fabric, "counters")["ports"]} >= set(AWKWARD)
    saved = tool(fabric, "discover").stdout
    again = json.loads(madloom("discover", "--sim", "-", "--format", "json", input=saved).stdout)
    assert {node["description"] for node in again["nodes"]} >= set(AWKWARD)

    text = tool(fabric, "counters", "--format", "csv").stdout
    rows = list(csv.reader(io.StringIO(text)))
    assert len(rows) == 97 and len({len(row) for row in rows}) == 1
    for row in rows + [line.split(";") for line in text.splitlines()]:
        assert not any(cell.lstrip(' "').startswith(tuple("=+-@")) for cell in row)


def test_a_description_that_is_not_utf8_is_exact_in_a_topology_and_in_text(tmp_path):
    topology = json.loads(madloom("discover", "--sim", "fat-tree:2", "--format", "json").stdout)
    topology["nodes"][0].update(description="a\ufffd", description_hex="61ff")
    path = tmp_path / "bytes.json"
    path.write_text(json.dumps(topology))
    assert '"description_hex": "61ff"' in madloom("discover", "--sim", path, "--format=json").stdout
    for words in (["sa", "NodeRecord"], ["counters"]):
        assert r"a\xff" in madloom(*words, "--sim", path).stdout
        assert r'"a\ufffd"' in madloom(*words, "--sim", path, "--format=json").stdout


def test_table_columns_line_up_with_wide_characters(tmp_path):
    lines = madloom("counters", "--sim", awkward_fabric(tmp_path)).stdout.splitlines()
    assert len({re.sub("[機架七]", "..", line).index("4xHDR") for line in lines[1:]}) == 1


def test_colour_and_progress_appear_only_on_a_terminal(serve):
    fabric = serve("fat-tree:4")
    fabric.ctl("silence", host(5))
    shown = on_terminal(fabric, "check", "-t", "50")
    assert re.search(r"\rdiscovering: \d+ replies", shown) and "\x1b[31munreachable" in shown
    done = tool(fabric, "check", "-t", "50", status=3)
    assert "\x1b" not in done.stdout and done.stderr == ""


def slurm_switches(text):
    return {name: (kind, members.split(",")) for name, kind, members
            in re.findall(r"(?m)^SwitchName=([\w-]+) (Nodes|Switches)=([\w.,-]+)$", text)}


@pytest.mark.parametrize("topology, hosts", [("fat-tree:4", 16), ("random:12,hosts=40", 40)])
def test_slurm_has_a_switch_above_all_hosts(topology, hosts):
    text = madloom("discover", "--sim", topology, "--format", "slurm").stdout
    switches = slurm_switches(text)
    assert len(switches) == sum(not line.startswith("#") for line in text.splitlines())

    def below(name):
        kind, members = switches[name]
        return set(members) if kind == "Nodes" else set().union(*map(below, members))

    assert max(len(below(name)) for name in switches) == hosts


def test_slurm_names_an_adapter_without_a_host_name(tmp_path):
    names = tmp_path / "names"
    names.write_text('0x0002c90300100002 "MT4123 ConnectX6 Mellanox Technologies"\n')
    done = madloom("discover", "--sim=fat-tree:4", "--format=slurm", "--node-name-map", names)
    assert slurm_switches(done.stdout)["leaf00-00"] == ("Nodes", ["host00000"])
    assert "0x0002c90300100002" in done.stdout and "left-out" in done.stderr


@pytest.mark.parametrize("text", [
    '\ufeff0x0002c90300100002 "rack #1"\r\n', '\t0X2C90300100002"rack #1"# comment',
    "0002c90300100002\u00a0“rack #1”\u00a0\r", "0002:c903:0010:0002 'rack #1'\n",
    '"0x0002c90300100002";"rack #1"\n', 'H-0002c90300100002, "rack #1"\n',
    'Script started on 2026-01-02\n\x1b[1m$\x1b[0m cat map\n0x0002c90300100002 "rack #1"\n$ exit\n',
    '0x0002c90300100002 "rack #1"\n10 lines shown\n'])
def test_name_map_as_people_type_it(tmp_path, text):
    (tmp_path / "map").write_text(text, newline="")
    assert '# "rack #1"\n' in madloom("discover", "--sim", "fat-tree:2", "--node-name-map",
                                      tmp_path / "map").stdout


@pytest.mark.parametrize("data, cause", [
    (b'# a\n0x0002c9O300100002 "x"\n', "map:2: expected GUID"),
    (b'"leaf" 0x0002c90300100002\n', "map:1: expected GUID"),
    (b'0x0002c90300100002 "cut sho', "map:1: the name needs a closing quote"),
    (b"0x10002c90300100002f x\n", "map:1: expected GUID"),
    ('0x2 "x"\n'.encode("utf-16"), "UTF-16"), (b"hello\n", "no line has the form")])
def test_bad_name_map_is_refused_with_its_cause(tmp_path, data, cause):
    (tmp_path / "map").write_bytes(data)
    assert cause in madloom("discover", "--sim", "fat-tree:2", "--node-name-map", tmp_path / "map",
                            status=2).stderr


def test_a_name_too_long_for_a_topology_is_cut_with_a_warning(tmp_path):
    (tmp_path / "map").write_text(f'0x0002c90300100002 "x{"é" * 40}"\n')
    done = madloom("discover", "--sim", "fat-tree:2", "--node-name-map", tmp_path / "map")
    assert "is cut to" in done.stderr and f'"x{"é" * 31}"' in done.stdout
    madloom("diff", "-", "fat-tree:2", input=done.stdout)


@pytest.mark.parametrize("words", [["counters"], ["watch"], ["trace", host(0), host(1)],
                                   ["trace", 1, 2]])
def test_no_sm_is_said_clearly(serve, words):
    assert "is a subnet manager running?" in tool(serve("fat-tree:2", "--sm", "none"), *words,
                                                  status=1).stderr


def test_a_local_port_that_is_down_is_no_empty_fabric(serve):
    fabric = serve("fat-tree:2")
    fabric.ctl("unlink", host(0))
    done = tool(fabric, "discover", status=1)
    assert done.stdout == "" and "is down" in done.stderr


@pytest.mark.parametrize("words, cause", [
    (["counters", "-i", "soon"], "expected a time"), (["counters", "-i", "nan"], "expected a time"),
    (["counters", "-i", "1", "--format", "prometheus"], "leave out --interval"),
    (["check", "--threshold", "Symbols=3"], "is none of SymbolErrorCounter"),
    (["discover", "--window", "0"], "from 1 to"), (["export", "--listen", "::1"], "ADDRESS:PORT"),
    (["watch"], "--for")])
def test_bad_usage_is_refused(words, cause):
    assert cause in madloom(*words, "--sim", "fat-tree:2", status=2).stderr
