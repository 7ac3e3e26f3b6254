"""The built-in SA and OpenSM's, on two copies of one fabric, as stock saquery reads them.

LIDs and routes are any SM's own choice. So that the rest can be compared exactly, OpenSM finds the
same LIDs on its ports, and takes the same routes from a file.
"""

import contextlib
import json
import random
import re

import pytest

from harness import MADLOOM, Fabric, shared, until

GENERATED = ["fat-tree:4", "leaf-spine:30,radix=12,oversubscription=2,rate=FDR", "torus:3x3",
             "rail:4,rails=2,radix=8,rate=EDR", "dragonfly+:3,radix=4,rate=12xQDR",
             "random:9,seed=1", "random:14,seed=2,rate=HDR", "random:5,seed=3,rate=1xDDR"]
FILES = ["exporter-p-1.ports", "hwloc-plafrim2-subnet1.txt", "ibsim-2sw2path4hca2port.net",
         "ibtopotool-1-manpage2007.topo", "ibtopotool-3-stderr2016.topo", "loginoff-2014.topo",
         "selene-compute.topo", "topograph-example.topo", "ufm-lab-small.topo"]

# The fields that are an SM's own choice. LocalPort is the port by which it entered a switch.
OWN_CHOICE = {
    "NR": set(),
    "PIR": {"LocalPort", "PartEnforceInb", "PartEnforceOutb"},
    "SWIR": set(),
    "LR": set(),
    "LFTR": set(),
    "SMIR": {"ActCount"},
}
# OpenSM chooses to keep only these of a port that is down.
KEPT_WHEN_DOWN = {"EndPortLid", "PortNum", "LinkState", "PhysLinkState"}
# OpenSM 3.3.23 takes NDR for QDR, and 60 Gb/s for less than 50. test_builtin_sm.py checks the rates
# of such paths against the links themselves.
RATES_BEYOND_OPENSM = {"random:9,seed=1", "topograph-example.topo"}


def records(fabric, *arguments, without=frozenset()):
    """What saquery prints, with the records in order and each as a list of lines."""
    found = []
    for text in re.split(r"(?m)^\S.*:\n", fabric.output("saquery", *arguments))[1:]:
        lines = re.findall(r"(?m)^\s*(([^.:\n]*).*)$", text)
        is_down = re.search(r"\tLinkState:\.+Down", text)
        found.append([line for line, name in lines
                      if name not in without and (not is_down or name in KEPT_WHEN_DOWN)])
    return sorted(found)


def sa(fabric, *arguments):
    done = fabric.run(MADLOOM, "sa", "--format=json", *arguments, status=None)
    return sorted(json.loads(done.stdout), key=str) if done.returncode == 0 else done.stderr


@pytest.fixture(scope="module")
def both(request, tmp_path_factory):
    """The fabric under the built-in SM, and under OpenSM."""
    name, folder = request.param, tmp_path_factory.mktemp("both")
    topology = shared(f"topologies/{name}") if name in FILES else name
    with contextlib.ExitStack() as stack:
        ours = Fabric(folder / "builtin.sock", topology)
        stack.callback(ours.stop)
        theirs = Fabric(folder / "opensm.sock", topology, "--sm", "none")
        stack.callback(theirs.stop)
        theirs.ctl(input="".join(f"Baselid {node['PortGUID']} {node['LID']}\n"
                                 for node in sa(ours, "NR")))
        lmc = max(port["LMC"] for port in sa(ours, "PIR", "PortNum=1"))
        (folder / "routes").write_text(ours.output("dump_fts", "-n"))
        log = folder / "opensm.log"
        log.touch()
        theirs.start("opensm", "-R", "file", "-U", "routes", "--lmc", lmc, "-d2", "-f", log)
        until(lambda: "SUBNET UP" in log.read_text(), 240)
        ours.name = name
        yield ours, theirs


every_fabric = pytest.mark.parametrize("both", GENERATED + FILES, indirect=True)


def sample_lids(fabric, *selection):
    lids = [node["LID"] for node in sa(fabric, "NR", *selection)]
    return random.Random(1).sample(lids, min(3, len(lids)))


def is_small(fabric):
    return len(sa(fabric, "NR")) < 100


@every_fabric
@pytest.mark.parametrize("record", OWN_CHOICE)
def test_tables_are_the_same(both, record):
    selections = [[]]
    if record in ("LFTR", "PIR") and not is_small(both[0]):
        selections = [[lid] for kind in ("Switch", "CA")[:1 if record == "LFTR" else 2]
                      for lid in sample_lids(both[0], f"NodeType={kind}")]
    for selection in selections:
        ours, theirs = (records(fabric, record, *selection, without=OWN_CHOICE[record])
                        for fabric in both)
        assert ours == theirs != []


@every_fabric
def test_paths_are_the_same(both):
    samples = [[end, lid] for end in ("--slid", "--dlid") for lid in sample_lids(both[0])]
    # With LMC, the order of preference among the paths of a pair is an SM's own choice too.
    without = {"preference"} | ({"rate"} if both[0].name in RATES_BEYOND_OPENSM else set())
    for selection in [[]] if is_small(both[0]) else samples:
        ours, theirs = (records(fabric, "PR", *selection, without=without) for fabric in both)
        assert ours == theirs != []


ONE, TWO = "fe80::2:c903:10:1", "fe80::2:c903:10:3"
PATH = "PR SLID=1 DLID=2"
QUERIES = [
    "NR LID=3", "NR LID=999", "NR LID=0", "NR NodeType=Switch", "NR NodeGUID=0x2c90300100002",
    "NR PortGUID=0x2c90300100003", "NR PortGUID=0x2c90300100002", "NR NodeDescription=core0001",
    "NR LID=1 PortGUID=0x2c90300100003", "NR --method=get", "NR LID=999 --method=get",
    "NR LID=2 --method=get", "PIR EndportLID=2", "PIR EndportLID=999", "SWIR LID=1", "SWIR LID=20",
    "LR FromLID=20", "LR ToLID=20", "LR ToLID=23 FromPort=1", "LR FromLID=1 ToLID=23",
    "LR FromLID=1 ToLID=2", "LR FromLID=999", "LFTR LID=1", "LFTR LID=20 BlockNum=0",
    "LFTR LID=20 BlockNum=9", "SMIR LID=2", "PR SLID=1 DLID=999", "PR SLID=1 DLID=999 --method=get",
    "PR SLID=1 DGID=fe80::5", f"PR SGID={ONE} DGID={TWO} --method=get", f"PR DGID={TWO}",
    f"PR SGID={ONE} SLID=2 DLID=2", f"{PATH} NumbPath=0", f"{PATH} NumbPath=4",
    f"{PATH} P_Key=0x7fff", f"{PATH} P_Key=0x8001", f"{PATH} SL=3", f"{PATH} MTU=3",
    f"{PATH} MTU=9", f"{PATH} MTU=3 MTUSelector=LessThan", f"{PATH} MTU=5 MTUSelector=GreaterThan",
    f"{PATH} Rate=100Gb/s", f"{PATH} Rate=300Gb/s", f"{PATH} Rate=2.5Gb/s RateSelector=LessThan",
    f"{PATH} Rate=100Gb/s RateSelector=GreaterThan", f"{PATH} Rate=60", f"{PATH} PacketLifeTime=5",
    f"{PATH} PacketLifeTime=25", f"{PATH} PacketLifeTime=5 PacketLifeTimeSelector=LessThan",
    f"{PATH} HopLimit=7", f"{PATH} Preference=3",
    f"MPR SGID={ONE} DGID={TWO} NumbPath=1 SL=2", f"MPR SGID={ONE} DGID=fe80::9 NumbPath=1",
    f"MPR SGID={ONE} DGID={TWO} DGID=fe80::2:c903:10:1f NumbPath=9"]


@pytest.mark.parametrize("both", GENERATED[:1], indirect=True)
def test_components_select_the_same_records_and_errors(both):
    ours, theirs = ({query: sa(fabric, *query.split()) for query in QUERIES} for fabric in both)
    assert ours == theirs
