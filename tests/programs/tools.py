"""What the tests of the operator tools share."""

import json
import re
import subprocess
import urllib.request

from harness import MADLOOM, madloom

# Descriptions that would be commands, markup or syntax somewhere.
AWKWARD = ['=cmd|" /C calc"!A0', "</script><img src=x onerror=document.title=1>",
           'a"] [color=blue] \\N &lt; \\', "\x1b[2J\x07 \x9b31m red", 'x"} 1\nmadloom_fake{a="',
           'y"\nSwitch 8 "S-1" # "', " @SUM(1);-2,+3", "機架七 ünï", "<!-- <script>"]


def awkward_fabric(folder):
    """A topology file whose first hosts, and one switch, have those descriptions."""
    topology = json.loads(madloom("discover", "--sim", "fat-tree:4", "--format", "json").stdout)
    hosts = [node for node in topology["nodes"] if node["type"] == "adapter"]
    for node, description in zip(hosts[1:], AWKWARD):
        node["description"] = description
    topology["nodes"][0]["description"] = "sw[1-9],x\nSwitchName=evil"
    path = folder / "awkward.json"
    path.write_text(json.dumps(topology))
    return path


def tool(fabric, *words, **options):
    return fabric.run(MADLOOM, *words, **options)


def as_json(fabric, *words, **options):
    return json.loads(tool(fabric, *words, "--format", "json", **options).stdout)


def start_exporter(fabric, *options):
    """The URL of a new exporter's metrics."""
    child = fabric.start(MADLOOM, "export", "--listen", "127.0.0.1:0", *options,
                         stderr=subprocess.PIPE)
    return re.search(r"http://\S+", child.stderr.readline())[0]


def fetch(url, **headers):
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    with direct.open(urllib.request.Request(url, headers=headers), timeout=60) as response:
        return response.read().decode()
