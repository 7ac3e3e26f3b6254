"""`madloom watch`, under the built-in SM and OpenSM."""

import json
import signal
import subprocess
from datetime import datetime, timedelta, timezone

import pytest

from harness import MADLOOM, host, madloom, until
from tools import tool

EITHER_SM = pytest.mark.parametrize("sm", ["builtin", "opensm"])


def start_watch(fabric, node):
    child = fabric.start(MADLOOM, "watch", "--format", "json", "--for", "20", host=node,
                         stdout=subprocess.PIPE, stderr=subprocess.PIPE)
    assert "subscribed" in child.stderr.readline()
    return child


def next_event(watch, kind, words=""):
    return next(each for each in map(json.loads, watch.stdout)
                if each["kind"] == kind and words in each["message"])


def start_opensm(fabric):
    opensm = fabric.start("opensm")
    until(lambda: tool(fabric, "sa", "SMInfoRecord", "-t", "100", status=None).returncode == 0)
    return opensm


def test_watch_prints_its_backlog_with_the_times_of_arrival(tmp_path):
    lines = ["Wait 1", "sa busy 100", "Unlink leaf03-01", "ReLink leaf03-01"]
    path = tmp_path / "slow.topo"
    path.write_text(madloom("discover", "--sim", "fat-tree:4").stdout
                    + "".join(f"do {line}\n" for line in lines))
    # The busy SA cannot confirm the subscription either.
    done = madloom("watch", "--sim", path, "--for", "5", "--format", "json", status=3)
    ended = datetime.now(timezone.utc)
    returns = [each for each in map(json.loads, done.stdout.splitlines())
               if each["kind"] == "port-up"]
    assert len(returns) == 3
    for event in returns:
        assert ended - datetime.fromisoformat(event["time"][:-1] + "+00:00") > timedelta(seconds=3)


@EITHER_SM
def test_watch_names_a_port_that_leaves_and_returns(serve, sm):
    fabric = serve("fat-tree:4", "--sm", sm)
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    lines = fabric.start(MADLOOM, "watch", "--format", "json", host=host(1), **pipes)
    text = fabric.start(MADLOOM, "watch", host=host(2), **pipes)
    assert all("subscribed" in child.stderr.readline() for child in (lines, text))
    for command, kind, trap in (("unlink", "port-down", 65), ("relink", "port-up", 64)):
        fabric.ctl(command, host(9))
        event = next(each for each in map(json.loads, lines.stdout) if each["kind"] == kind)
        assert (event["description"], event["notice"]["TrapNumber"]) == (host(9), trap)
        assert f'"{host(9)}"[1]' in next(line for line in text.stdout if kind in line)
    lines.send_signal(signal.SIGINT)
    assert lines.wait(30) == 0


@pytest.mark.parametrize("ends_at_once", [False, True])
def test_an_sm_that_restarts_in_place_makes_a_gap(serve, ends_at_once):
    fabric = serve("fat-tree:4", "--sm", "none")
    opensm = start_opensm(fabric)
    watch = start_watch(fabric, host(9))
    opensm.kill()
    opensm.wait()
    start_opensm(fabric)
    if not ends_at_once:
        next_event(watch, "gap", "subscribed again")
        fabric.ctl("unlink", host(5))
        assert next_event(watch, "port-down")["description"] == host(5)
    watch.send_signal(signal.SIGINT)
    assert watch.wait(30) == 3


@EITHER_SM
def test_being_cut_off_from_the_sm_makes_a_gap(serve, sm):
    fabric = serve("fat-tree:2", "--sm", sm)
    watch, witness = start_watch(fabric, host(1)), start_watch(fabric, host(0))
    fabric.ctl("unlink", "core0000[1]")
    next_event(witness, "port-down")
    fabric.ctl("relink", "core0000[1]")
    next_event(watch, "gap")
    watch.send_signal(signal.SIGINT)
    assert watch.wait(30) == 3


@EITHER_SM
def test_a_trap_names_its_switch_after_lids_have_moved(serve, sm):
    fabric = serve("fat-tree:4", "--sm", sm)
    watch = start_watch(fabric, host(0))
    lid = fabric.lid("leaf02-00" if sm == "builtin" else "leaf01-00")
    if sm == "builtin":  # OpenSM would put the LIDs back.
        fabric.ctl(input=f"Baselid leaf02-00 500\nBaselid leaf01-00 {lid}\n")
    fabric.ctl("unlink", host(5))
    event = next_event(watch, "link-change", f"(LID {lid})")
    assert event["description"] == "leaf01-00" and event["notice"]["IssuerGID"] != "::"
