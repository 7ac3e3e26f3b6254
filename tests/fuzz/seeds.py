"""seeds.py FOLDER: write a few well-formed inputs for each fuzz target, in a folder of its name."""

import json
import struct
import sys
from pathlib import Path


def chunk(data):
    return bytes([len(data)]) + data


def mad(mgmt_class, method, attribute=0, modifier=0, rest=b"", version=1, hops=0, agent=1):
    return struct.pack(">BBBBHBBIIH2xI", 1, mgmt_class, version, method, 0, 0, hops, agent, 7,
                       attribute, modifier) + rest


def rmpp(kind, flags, segment, length):
    return struct.pack(">BBBBII", 1, kind, flags, 0, segment, length)


def request(operation, text=""):
    header = struct.pack(">HBBBBBBIII20x", 1, operation, 4, 1, 0, 0, 1, 0, 0, 1)
    return chunk(header + text.encode())


DIRECTED = mad(0x81, 1, 0x11, rest=bytes(8) + 4 * b"\xff" + bytes(93) + b"\1\2", hops=2)
COMMANDS = ['Unlink "leaf00-00"[1]', "relink leaf00-00", "link core0000[1] core0000[2]", "dump",
            "degrade leaf00-00[2] 1xEDR", "loss 5%", "Error core0000 50 17", "route 1 2", "stats",
            "traffic host00000 mlx5_0 core0000 10Gb/s", "delay core0000 5ms", "guid core0000 0x5",
            "PerformanceSet core0000[1] PortCounters.PortXmitWait=5", "baselid core0000 9 1",
            "clear core0000", "silence core0000", "wait 1", "help"]
JSON_TOPOLOGY = {
    "format_version": 1,
    "nodes": [
        {"guid": "0x1", "type": "switch", "id": "S-1", "description": "sw", "port_count": 4,
         "system_image_guid": "0x1", "vendor_id": 713, "device_id": 1, "enhanced_port0": True,
         "ports": [{"number": 0, "guid": "0x1", "lid": 1, "lmc": 0}]},
        {"guid": "0x2", "type": "adapter", "port_count": 2, "origin_port": 1,
         "description_hex": "61ff", "id_hex": "62"}],
    "links": [{"from": {"node": "0x2", "port": 1}, "to": {"node": "0x1", "port": 1},
               "rate": "4xHDR"}],
    "unreachable": [{"node": "0x1", "port": 2, "route": "0,1,2", "request": "Get(NodeInfo)",
                     "reason": "no reply"}]}
SEEDS = {
    "receive": [
        b"\0\0" + b"\0" + chunk(DIRECTED),
        b"\x0b\5\0" + chunk(mad(3, 0x12, version=2))
        + b"\1\0\0" + chunk(mad(3, 0x92, rest=rmpp(1, 3, 1, 300), version=2))
        + b"\1\0\0" + chunk(mad(3, 0x92, rest=rmpp(1, 5, 2, 80), version=2)),
        b"\x1b\5\x50" + chunk(mad(0x31, 2, rest=rmpp(1, 1, 0, 0) + b"\0\0\0\1"))
        + b"\6\1\1\0\0" + chunk(mad(0x31, 0x82, rest=rmpp(2, 1, 1, 9), agent=3))],
    "rmpp": [b"\0\x08\5\5\x02\2\1\x41\x02\2\3\x41\x02\x42\1\0\x02\x83\2\x30",
             b"\1\x0a\x42\1\0\x0a\1\3\0\x0a\1\2\0\x0a\x83\4\x30\x0a\2\0\3\0\x40\0"],
    "firmware": [b"\0" + chunk(DIRECTED)] + [
        bytes([lid]) + chunk(mad(mgmt_class, method, attribute, 1, bytes(41) + b"\1", version))
        for mgmt_class, version, methods in [(1, 1, (1, 2)), (4, 1, (2,)), (0x21, 2, (2,)),
                                             (3, 2, (0x12,))]
        for attribute in (*range(0x11, 0x1E), 0x35, 3) for method in methods
        for lid in [1 if mgmt_class == 3 else 4]],
    "sa": [bytes([kind, 0]) + 2 * (b"\x60" + chunk(
        mad(3, 0x92, 0x11, rest=rmpp(1, 7, 1, 0) + bytes(8) + b"\0\x10" + 100 * b"a", version=2)))
        for kind in range(8)] + [b"\0\1\1" + chunk(b"\1\3\2\x81\0\2" + bytes(78) + b"\0\5")],
    "ring": [b"\5" + chunk(struct.pack(">II4xIQI", 256, 0, 1, 10**7, 0xFFFF))
             + b"\x85" + chunk(DIRECTED) + b"\3\x20"],
    "control": [b"".join(request(operation) for operation in range(1, 10)),
                request(1, "core0000\nhost00001 mlx5_0"),
                *(request(10, command) for command in COMMANDS)],
    "topology": [text.encode() for text in [
        '# Initiated from node 0000000000000002 port 0000000000000003\nvendid=0x2c9\n'
        'switchguid=0x1(1)\nSwitch\t4 "S-1"\t# "sw" enhanced port 0 lid 1 lmc 0\n'
        '[1]\t"H-2"[1](3) \t# "a" lid 2 4xHDR\n\ncaguid=0x2\nCa\t2 "H-2"\t# "a"\n'
        '[1](3) \t"S-1"[1]\t# lid 2 lmc 1 "sw" lid 1 4xHDR\n',
        'width=2\nSwitch 4 "s"\n[1] "h"[1] w=1\n[2] "s"[3]\n[3] "s"[2]\n\nHca 1 "h"\n[1] "s"[1]\n'
        'do Unlink "h"\n',
        "CA 2 1 0x3 4x EDR - SW 1 1 0x1 ( 'a' - 'sw' )\n"
        "SW 1 1 0x1 4x EDR - CA 2 1 0x3 ( 'sw' - 'a' )\n",
        'Switch\u00a04 "s" # "a\u00a0b"\r\n\x1b[1mHca 1 "h" # "it\'s\u00a0c"\x1b[m\r\n',
        '\x1b]0;t\aroot@h:~# cat f\nSwibwarn: [7] x\nitch 4 "s" # sw lid 3\nWelcome\n'
        '[1] "s"[2] # (4×HDR)\n[2] "s"[1] # lid 3\nlmc 0\nChassis 1\nScript done\n',
        json.dumps(JSON_TOPOLOGY)]],
}

for target, seeds in SEEDS.items():
    folder = Path(sys.argv[1], target)
    folder.mkdir(parents=True, exist_ok=True)
    for number, seed in enumerate(seeds):
        (folder / f"seed{number}").write_bytes(seed)
