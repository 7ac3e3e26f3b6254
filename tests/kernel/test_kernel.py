"""madloom against the MAD layer of Linux, in a guest with two Soft-RoCE ports."""

import json
import re

from harness import BUILD, MADLOOM, ROOT, host, madloom, run

PORTS_TEST = BUILD / "tests/ports/ports_test"
UMAD_SCRIPT = BUILD / "tests/ports/umad_script"

# The step of the script, what the kernel gives, and what madloom's libibumad gives.
# docs/library.md gives the reasons.
INTENDED_DIFFERENCES = {
    "open an unknown adapter": ("-22 -", "-19 -"),
    "register without an OUI": ("-22 -", "-22 EINVAL"),
    "poll nothing": ("-110 -", "-110 ETIMEDOUT"),
    "register for SMPs": ("-93 EPROTONOSUPPORT", "2 -"),
    "that timeout, contents": tuple(
        f"length 24 umad length {length} status 110 method 0x81 MAD status 0x0 TID 3 QP 1 GRH 1"
        for length in (320, 0)),
    "after a STOP": ("-110 ETIMEDOUT", "1 -"),
    "after a STOP, contents": (
        None, "length 24 umad length 0 status 110 method 0x2 MAD status 0x0 TID 5 QP 1 GRH 1"),
}


def in_guest(*command):
    return run(ROOT / "scripts/run-in-guest", "-t", "240", "-e", "MADLOOM_TEST_PORTS=umad",
               *command, cwd=ROOT, timeout=None).stdout


def steps(output):
    return dict(line.split(": ", 1) for line in output.splitlines())


def test_umad_port_conforms_and_our_rmpp_talks_to_the_kernels():
    output = in_guest(PORTS_TEST)
    assert re.search(r"OK \] Conformance\.", output) and re.search(r"OK \] RmppPeer\.", output)


def test_our_libibumad_gives_the_kernels_results():
    kernel = steps(in_guest(UMAD_SCRIPT))
    ours = steps(madloom("sim", "run", "fat-tree:2", "--sm", "opensm", "--host", host(0), "--host",
                         host(1), "--", UMAD_SCRIPT).stdout)
    assert len(kernel) > 50
    assert {step: (kernel.get(step), ours.get(step)) for step in kernel | ours
            if kernel.get(step) != ours.get(step)} == INTENDED_DIFFERENCES


def test_commands_on_roce_ports():
    script = """
        "$0" ports --format json | tr -d '\\n'; echo
        mkfifo "$TMPDIR/started"
        "$0" ping --serve -C rxe1 2>"$TMPDIR/started" &
        read -r _ <"$TMPDIR/started"
        "$0" ping fe80::ff:fe00:2 -c 3 -i 0 -t 10000 --format json
        kill $!
        "$0" ping 2 -c 1 2>&1
        "$0" smp NodeInfo --route 0 2>&1
        "$0" sa NodeRecord 2>&1
        setpriv --reuid 1 "$0" ping fe80::ff:fe00:2 -c 1 2>&1
        rdma link delete rxe0; rdma link delete rxe1
        "$0" ports 2>&1 || true
    """
    ports, pings, *refusals = in_guest("sh", "-c", script, MADLOOM).splitlines()
    assert [(port["adapter"], port["link_layer"], port["gid"]) for port in json.loads(ports)] == [
        ("rxe0", "Ethernet", "fe80::ff:fe00:1"), ("rxe1", "Ethernet", "fe80::ff:fe00:2")]
    assert json.loads(pings)["answered"] == 3
    causes = ["has no LIDs: give a GID", "has no SMPs", "has no SA", "no permission",
              "no InfiniBand adapter"]
    assert len(refusals) == len(causes)
    for refusal, cause in zip(refusals, causes):
        assert cause in refusal
