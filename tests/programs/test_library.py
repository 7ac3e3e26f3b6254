"""The library's ports, the commands built on it, and its examples, with stock programs as peers."""

import json
import os
import re
import signal
import socket
import subprocess

import pytest

from harness import BUILD, MADLOOM, SANITIZED, host, madloom, run, until

EXAMPLES = BUILD / "examples"


def as_json(fabric, *words, **options):
    return json.loads(fabric.output(MADLOOM, *words, "--format", "json", **options))


def start_and_await(fabric, *command, saying, **options):
    child = fabric.start(*command, stderr=subprocess.PIPE, **options)
    assert saying in child.stderr.readline()
    return child


@pytest.fixture
def small(serve):
    return serve("fat-tree:4", "--sm", "opensm")


@pytest.mark.parametrize("kind", ["remote", "umad"])
def test_port_conforms_on_a_served_fabric(small, kind):
    done = small.run("env", f"MADLOOM_TEST_PORTS={kind}", BUILD / "tests/ports/ports_test",
                     "--gtest_filter=Conformance.*", host=[host(3), host(12)])
    assert re.search(r"PASSED  \] [1-9]", done.stdout)


def test_ports_agrees_with_ibstat(tree):
    (port,) = as_json(tree, "ports", host=host(5))
    stock = dict(re.findall(r"\t+(.+?): (.*)", tree.output("ibstat", host=host(5))))
    for ours, theirs in {"lid": "Base lid", "sm_lid": "SM lid", "state": "State",
                         "physical_state": "Physical state", "port_guid": "Port GUID",
                         "node_guid": "Node GUID", "gigabits_per_second": "Rate",
                         "link_layer": "Link layer", "firmware": "Firmware version"}.items():
        assert str(port[ours]) == stock[theirs]
    assert re.search(r"\n\* mlx5_0 +1  InfiniBand  Active", tree.output(MADLOOM, "ports"))
    assert "it has mlx5_0 port 1" in tree.run(MADLOOM, "ports", "-C", "mlx5_9", status=1).stderr


def test_smp_agrees_with_smpquery_on_each_kind_of_route(tree):
    leaf = tree.fields("smpquery", "-D", "portinfo", "0,1", "0")["Lid"]
    for ours, theirs in [(["--route", "0,1,2"], ["-D", "nodeinfo", "0,1,2"]),
                         (["--lid", leaf], ["nodeinfo", leaf]),
                         (["--lid", leaf, "--route", "0,6"], ["-c", "nodeinfo", leaf, "0,6"])]:
        info = as_json(tree, "smp", "nodeinfo", *ours)
        stock = tree.fields("smpquery", *theirs)
        assert (info["NodeGUID"], str(info["LocalPortNum"])) == (stock["Guid"], stock["LocalPort"])
    assert as_json(tree, "smp", "PortInfo", "--lid", leaf, "-m", "7")["PortState"] == 4


def test_smp_on_a_private_fabric():
    smp = ("smp", "NodeDescription", "--sim", "fat-tree:4")
    assert madloom(*smp, "--route", "0,1,2").stdout == f"NodeString  {host(1)}\n"
    assert madloom(*smp, "--route", "0,1,9", "--retries", "4", status=1).stderr == (
        "madloom: Get(NodeDescription) via 0,1,9: no reply after 5 tries\n")
    assert "must start with 0" in madloom(*smp, "--route", "1,2", status=2).stderr
    assert "say which node" in madloom(*smp, status=2).stderr


@pytest.mark.skipif(SANITIZED, reason="ibsim's preload and the sanitizer both replace libc's calls")
def test_smp_under_ibsim(tmp_path):
    netfile = tmp_path / "net"
    netfile.write_text('Hca 1 "left"\n[1] "middle"[1]\n\nSwitch 8 "middle"\n[1] "left"[1]\n')
    options = {"cwd": tmp_path, "env": dict(os.environ, IBSIM_SOCKNAME=f"madloom{os.getpid()}")}
    log = tmp_path / "log"
    with log.open("w") as output, subprocess.Popen(
            ["stdbuf", "-oL", "ibsim", "-s", "-n", netfile], stdin=subprocess.DEVNULL,
            stdout=output, stderr=output, **options) as ibsim:
        try:
            until(lambda: "ready" in log.read_text())
            smp = ("ibsim-run", MADLOOM, "smp", "NodeDescription", "--route")
            assert run(*smp, "0,1", **options).stdout == "NodeString  middle\n"
            assert "via 0,1,5: no reply" in run(*smp, "0,1,5", status=1, **options).stderr
        finally:
            ibsim.kill()


def test_our_ping_with_ibpings_server(small):
    small.start("ibping", "-S", host=host(9))
    target = small.lid(host(9))
    until(lambda: small.run(MADLOOM, "ping", target, "-c", "1", status=None).returncode == 0)
    result = as_json(small, "ping", target, "-c", "3", "-i", "0")
    assert (result["sent"], result["answered"]) == (3, 3)
    assert result["host"].startswith(socket.gethostname())


@pytest.mark.parametrize("words, status, cause", [
    (["--serve"], 2, "serve inside `sim run`"),
    (["fe80::2:c903:10:3", "-c", "1", "--gid-index", "1"], 1, "from a RoCE port")])
def test_ping_says_why_it_cannot_start(words, status, cause):
    assert cause in madloom("ping", "--sim", "fat-tree:2", *words, status=status).stderr


def test_ibpings_client_with_our_server(small):
    server = start_and_await(small, MADLOOM, "ping", "--serve", host=host(9), saying="answering")
    target = small.lid(host(9))
    assert f"Pong from {socket.gethostname()} (Lid {target})" in small.output(
        "ibping", "-c", "1", target)
    gid = as_json(small, "ports", host=host(9))[0]["gid"]
    assert f"(LID {target})" in small.output(MADLOOM, "ping", gid, "-c", "1")

    small.ctl("loss", "30")
    lossy = as_json(small, "ping", target, "-c", "40", "-i", "0", "-t", "20", status=3)
    assert 0 < lossy["answered"] < lossy["sent"] == 40
    small.ctl("loss", "0")

    endless = small.start(MADLOOM, "ping", target, stdout=subprocess.PIPE)
    assert endless.stdout.readline().startswith("Pong from")
    endless.send_signal(signal.SIGINT)
    assert " answered; min " in endless.stdout.read()

    server.terminate()
    assert server.wait() == 0
    assert "no ping server" in small.run(MADLOOM, "ping", target, "-c", "1", status=1).stderr


def test_link_going_down_reaches_a_subscriber(small):
    gid = as_json(small, "ports", host=host(9))[0]["gid"]
    subscriber = start_and_await(small, EXAMPLES / "subscription", host=host(2),
                                 stdout=subprocess.PIPE, saying="subscribed")
    small.ctl("unlink", host(9))
    assert subscriber.stdout.read() == f"{gid} is out of service\n"
    assert subscriber.wait() == 0
    assert as_json(small, "sa", "InformInfoRecord", "--sm-key", "1") == []


def test_example_lists_every_node(tree):
    lines = tree.output(EXAMPLES / "list_nodes").splitlines()
    assert len(lines) == 128 + 80
    assert any(line.endswith(host(127)) for line in lines)


def test_example_reads_every_ports_counters(small):
    lid = small.lid(host(9))
    small.ctl("PerformanceSet", f'"{host(9)}"[1]', "PortCountersExtended.PortXmitPkts=5000000000")
    done = small.run(EXAMPLES / "counter_sweep")
    assert (len(done.stdout.splitlines()), done.stderr) == (96, "")
    sent = int(re.search(rf"LID {lid} port 1 sent (\d+)", done.stdout)[1])
    assert 5_000_000_000 <= sent <= int(small.fields("perfquery", "-x", lid, 1)["PortXmitPkts"])


def test_example_serves_a_vendor_class(tree):
    server = start_and_await(tree, EXAMPLES / "vendor_server", host=host(77), saying="serving")
    assert tree.output(EXAMPLES / "vendor_server", tree.lid(host(77))) == "1048576 bytes\n"
    server.kill()


def test_example_runs_in_asio(tree):
    neighbour = as_json(tree, "smp", "NodeDescription", "--route", "0,1")["NodeString"]
    assert tree.output(EXAMPLES / "asio_loop") == neighbour + "\n"
