"""`madloom sa` against OpenSM, with saquery as the judge."""

import json
import re
import socket
import subprocess

import pytest

from harness import BUILD, MADLOOM, Fabric, host, madloom

BROADCAST = "ff12:401b:ffff::ffff:ffff"


def sa(fabric, *words, **options):
    return json.loads(fabric.output(MADLOOM, "sa", *words, "--format", "json", **options))


def gid(number):
    return f"fe80::2:c903:10:{2 * number + 1:x}"


@pytest.fixture(scope="module")
def busy(tmp_path_factory):
    """A fabric with a service, a multicast group and a subscriber, so that no table is empty."""
    fabric = Fabric(tmp_path_factory.mktemp("sa") / "fabric.sock", "fat-tree:4", "--sm", "opensm")
    sa(fabric, "ServiceRecord", "--method=set", "ServiceID=0x17", f"ServiceGID={gid(0)}",
       "ServiceP_Key=0xffff", "ServiceLease=0xffffffff", "ServiceName=scratch", "ServiceData8[2]=8",
       "ServiceData16[3]=16", "ServiceData32[1]=32", "ServiceData64[1]=64")
    for member in (1, 9):
        sa(fabric, "MCMemberRecord", "--method=set", f"MGID={BROADCAST}", f"PortGID={gid(member)}",
           "JoinState=1", host=host(member))
    subscriber = fabric.start(BUILD / "examples/subscription", host=host(2), stderr=subprocess.PIPE)
    assert subscriber.stderr.readline() == "subscribed\n"
    yield fabric
    fabric.stop()


def value(text):
    return int(str(text), 0) if re.fullmatch(r"0x[0-9a-fA-F]+|\d+", str(text)) else text


def numbers(pattern, text):
    """The numbers in whatever the pattern's group matches."""
    found = " ".join(re.findall(pattern, text))
    return [int(word, 0) for word in re.findall(r"0x[0-9a-fA-F]+|\d+", found)]


def selected(name):
    return lambda ours: ours[name + "Selector"] << 6 | ours[name]


def word(name, words):
    return lambda ours: words[ours[name]]


def element(name, index):
    return lambda ours: ours[name][index]


def same(names):
    return {name: name for name in names.split()}


def renamed(pairs):
    return dict(pair.split("=") for pair in pairs.split())


SELECTED = {"mtu": selected("MTU"), "rate": selected("Rate"),
            "pkt_life": selected("PacketLifeTime")}

# For each record: saquery's name for a field, and ours or how to make its value from ours.
FIELDS = {
    "CPI": {"Class version": "ClassVersion", "Capability mask": "CapabilityMask",
            "Capability mask 2": "CapabilityMask2", "Response time value": "RespTimeValue",
            "Redirect QP": "RedirectQP", "Redirect QKey": "RedirectQ_Key",
            "Trap QKey": "TrapQ_Key"},
    "NR": renamed("lid=LID base_version=BaseVersion class_version=ClassVersion num_ports=NumPorts "
                  "sys_guid=SystemImageGUID node_guid=NodeGUID port_guid=PortGUID "
                  "partition_cap=PartitionCap device_id=DeviceID revision=Revision "
                  "port_num=LocalPortNum vendor_id=VendorID NodeDescription=NodeDescription")
    | {"node_type": word("NodeType", {1: "Channel Adapter", 2: "Switch"})},
    "PIR": renamed("EndPortLid=EndportLID GidPrefix=GIDPrefix Lid=LID SMLid=MasterSMLID "
                   "CapMask=CapabilityMask LocalPort=LocalPortNum HoqLife=HOQLife GuidCap=GUIDCap "
                   "VLArbHighCap=VLArbitrationHighCap SubnetTimeout=SubnetTimeOut "
                   "RespTimeVal=RespTimeValue OverrunErr=OverrunErrors")
    | same("PortNum Options LMC VLStallCount CapabilityMask2")
    | {"LinkState": word("PortState", {4: "Active"})},
    "SL2VL": renamed("LID=LID InPort=InputPortNum OutPort=OutputPortNum"),
    # OpenSM sends this block number in host byte order, and saquery reads it so.
    "PKTR": renamed("LID=LID Port=PortNum")
    | {"Block": lambda ours: socket.ntohs(ours["BlockNum"])},
    "VLAR": renamed("LID=LID Port=OutputPortNum Block=BlockNum"),
    "IIR": renamed("SubscriberGID=SubscriberGID SubscriberEnum=Enum gid=GID is_generic=IsGeneric "
                   "lid_range_begin=LIDRangeBegin lid_range_end=LIDRangeEnd subscribe=Subscribe "
                   "trap_type=Type trap_num=TrapNumber resp_time_val=RespTimeValue "
                   "node_type=ProducerType"),
    "LR": same("FromLID FromPort ToPort ToLID"),
    "SR": same("ServiceID ServiceGID ServiceP_Key ServiceLease ServiceName")
    | {f"ServiceData{bits}.{index + 1}": element(f"ServiceData{bits}", index)
       for bits in (8, 16, 32, 64) for index in range(128 // bits)},
    "PR": renamed("service_id=ServiceID dgid=DGID sgid=SGID dlid=DLID slid=SLID tclass=TClass "
                  "pkey=P_Key qos_class=QoSClass sl=SL preference=Preference") | SELECTED
    | {"num_path_revers": lambda ours: ours["Reversible"] << 7 | ours["NumbPath"]},
    "MCMR": renamed("PortGid=PortGID qkey=Q_Key mlid=MLID pkey=P_Key") | SELECTED
    | same("MGID TClass SL FlowLabel HopLimit Scope JoinState ProxyJoin"),
    "LFTR": renamed("LID=LID Block=BlockNum"),
    "MFTR": renamed("LID=LID Position=Position Block=BlockNum"),
    "GIR": renamed("LID=LID Block=BlockNum")
    | {f"GUID {index}": element("GUID", index) for index in range(8)},
    "SWIR": same("LID LinearFDBCap RandomFDBCap MulticastFDBCap LinearFDBTop DefaultPort "
                 "LIDsPerPort PartitionEnforcementCap MulticastFDBTop"),
    "SMIR": same("LID GUID SM_Key Priority SMState"),
}

# Records that hold a table: where saquery shows its entries, and ours in that order.
TABLES = {
    "SL2VL": (r"VL:(.*)", lambda ours: ours["VL"]),
    "PKTR": (r"(?s)PKey Table:(.*)", lambda ours: ours["P_Key"]),
    "VLAR": (r"Weight:(.*)", lambda ours: [entry & 0xFF for entry in ours["Entry"]]),
    "LFTR": (r"\t\t\d+\t(\d+)", lambda ours: ours["Port"]),
    "MFTR": (r"\t\t0x\w+\t(0x\w+)", lambda ours: ours["PortMask"]),
}


@pytest.mark.parametrize("record", FIELDS)
def test_every_record_equals_saquerys(busy, record):
    ours = sa(busy, record, "--sm-key=1")
    output = busy.output("saquery", "--smkey", "1", record)
    theirs = re.split(r"(?m)^\S.*:\n", output)[1:]
    assert len(ours) == len(theirs) > 0
    for mine, text in zip(ours, theirs):
        shown = dict(re.findall(r"(?m)^\t+(.+?):?\.{2,}(.*)$", text))
        for name, source in FIELDS[record].items():
            expected = source(mine) if callable(source) else mine[source]
            assert value(shown[name]) == value(expected), name
        if record in TABLES:
            pattern, entries = TABLES[record]
            assert numbers(pattern, text) == entries(mine)


@pytest.mark.parametrize("record, field", [
    ("NR", "LID"), ("NR", "NodeType"), ("NR", "PortGUID"), ("NR", "NodeDescription"),
    ("PIR", "EndportLID"), ("PIR", "PortNum"), ("PIR", "HOQLife"), ("PIR", "GUIDCap"),
    ("LR", "ToLID"), ("LR", "FromPort"), ("PR", "DLID"), ("SWIR", "LID"), ("GIR", "BlockNum"),
    ("SL2VL", "LID"), ("VLAR", "BlockNum"), ("LFTR", "LID")])
def test_opensm_selects_by_the_field_that_was_given(busy, record, field):
    everything = sa(busy, record)
    wanted = everything[-1][field]
    matching = [found for found in everything if found[field] == wanted]
    assert len(matching) < len(everything)
    selection = sa(busy, record.lower(), f"{field.lower()}={wanted}")
    assert sorted(selection, key=str) == sorted(matching, key=str)


def test_rate_without_a_selector_means_exactly(busy):
    path = ("PathRecord", "SLID=1", "DLID=2")
    assert len(sa(busy, *path, "Rate=200Gb/s")) == 1
    assert sa(busy, *path, "Rate=100Gb/s") == []
    assert len(sa(busy, *path, "Rate=100Gb/s", "RateSelector=GreaterThan")) == 1


def test_get_multi_gives_the_paths_of_single_queries(busy):
    ends = [f"SGID={gid(0)}", f"SGID={gid(1)}"] + [f"DGID={gid(n)}" for n in range(2, 11)]
    paths = sa(busy, "MultiPathRecord", *ends, "NumbPath=100")
    assert {(path["SGID"], path["DGID"]) for path in paths} == {
        (gid(source), gid(target)) for source in (0, 1) for target in range(2, 11)}


@pytest.mark.parametrize("sm", ["builtin", "opensm"])
@pytest.mark.parametrize("limit, count", [([], 256), (["NumbPath=120"], 120)])
def test_get_multi_is_whole_past_what_an_sa_takes_at_once(busy, sm, limit, count):
    words = ["MPR", *limit, *(f"{end}={gid(n)}" for end in ("SGID", "DGID") for n in range(16))]
    paths = sa(busy, *words) if sm == "opensm" else json.loads(
        madloom("sa", "--sim=fat-tree:4", "--format=json", *words).stdout)
    assert len({(path["SGID"], path["DGID"]) for path in paths}) == len(paths) == count


def test_set_and_delete_change_the_sa(busy):
    service = ("ServiceRecord", "ServiceID=0x18", f"ServiceGID={gid(0)}", "ServiceP_Key=0xffff")
    sa(busy, *service, "ServiceLease=600", "ServiceName=brief", "--method=set")
    assert sa(busy, *service, "--method=get")[0]["ServiceName"] == "brief"
    sa(busy, *service, "--method=delete")
    assert sa(busy, *service) == []
    assert "no record matches" in busy.run(MADLOOM, "sa", *service, "--method=get", status=1).stderr


def test_text_has_a_line_for_each_field(busy):
    text = busy.output(MADLOOM, "sa", "LinkRecord", "FromLID=1")
    assert re.fullmatch(r"FromLID   1\nFromPort  1\nToPort    1\nToLID     \d+\n", text)


def test_record_that_opensm_ignores_is_an_error(busy):
    assert busy.run(MADLOOM, "sa", "RFTR", "-t", "50", status=1).stderr == (
        "madloom: GetTable(RandomForwardingTableRecord) to LID 1: no reply after 4 tries\n")


def test_fabric_without_an_sm_says_so():
    done = madloom("sim", "run", "fat-tree:2", "--sm", "none", "--", MADLOOM, "sa", "NR", status=1)
    assert "is a subnet manager running?" in done.stderr


@pytest.mark.parametrize("words, cause", [
    (["Nodes"], "is none of ClassPortInfo, NodeRecord"),
    (["NR", "Color=3"], "no such field; it has LID,"),
    (["NR", "LID=70000"], "from 0 to 0xffff"),
    (["NR", "LID=1", "lid=2"], "given twice"),
    (["LFTR", "Port[3]=1"], "cannot select by this field"),
    (["MPR", "SGID=fe80::1"], "1 to 255 destinations"),
    (["MPR", "SGID=fe80::1", "DGID=fe80::2", "SGIDCount=2"], "follow from the GIDs"),
    (["MPR", "SGID=fe80::1", "DGID=fe80::2", "--method=get"], "has no --method get"),
    (["PR", "SLID=1", "RateSelector=LessThan"], "needs a value for Rate"),
    (["SR", "--method=delete"], "needs Field=value")])
def test_bad_query_is_refused_before_anything_is_sent(words, cause):
    assert cause in madloom("sa", "--sim", "fat-tree:2", *words, status=2).stderr
