"""`export` and `counters --format prometheus`, judged by Prometheus itself."""

import json
import socket
import subprocess
import urllib.parse

from harness import TOOLS, host, run, until
from tools import AWKWARD, awkward_fabric, fetch, start_exporter, tool

PROGRAMS = TOOLS / "prometheus/usr/bin"


def test_promtool_has_no_complaint(serve, tmp_path):
    fabric = serve(awkward_fabric(tmp_path), "--fast-timeouts")
    url = start_exporter(fabric)
    fabric.ctl("silence", host(15))
    fabric.ctl("PerformanceSet", "leaf01-00[1]", f"PortXmitData={2**64 - 1}")
    scraped = fetch(url)
    assert "madloom_port_saturated{" in scraped and "madloom_unreachable_info{" in scraped
    for metrics in (scraped, tool(fabric, "counters", "--format=prometheus", status=3).stdout):
        done = run(PROGRAMS / "promtool", "check", "metrics", input=metrics)
        assert done.stdout + done.stderr == ""


def test_prometheus_scrapes_the_endpoint(serve, tmp_path):
    fabric = serve(awkward_fabric(tmp_path), "--fast-timeouts")
    fabric.ctl("PerformanceSet", "leaf03-00[1]", "SymbolErrorCounter=41")
    target = urllib.parse.urlparse(start_exporter(fabric)).netloc
    (tmp_path / "prometheus.yml").write_text(json.dumps({"scrape_configs": [{
        "job_name": "fabric", "scrape_interval": "1s",
        "static_configs": [{"targets": [target]}]}]}))
    with socket.create_server(("127.0.0.1", 0)) as free:
        address = f"127.0.0.1:{free.getsockname()[1]}"
    log = tmp_path / "prometheus.log"

    def query(expression):
        url = f"http://{address}/api/v1/query?{urllib.parse.urlencode({'query': expression})}"
        return json.loads(fetch(url))["data"]["result"]

    with log.open("w") as output, subprocess.Popen(
            [PROGRAMS / "prometheus", "--config.file=prometheus.yml", "--storage.tsdb.path=data",
             f"--web.listen-address={address}"], cwd=tmp_path, stderr=output) as prometheus:
        try:
            until(lambda: "ready to receive web requests" in log.read_text(), 60)
            until(lambda: query("up == 1"), 60)
            [faulty] = query("(madloom_port_symbol_errors_total > 0) * on (node, port) "
                             "group_left (description, peer_description) madloom_port_info")
            assert (faulty["metric"]["description"], faulty["metric"]["peer_description"],
                    faulty["value"][1]) == ("leaf03-00", host(12), "41")
            names = {each["metric"]["description"] for each in query("madloom_port_info")}
            assert names >= {name for name in AWKWARD if name.isprintable()}
            assert query("madloom_fake") == []
            fabric.ctl("silence", host(15))
            until(lambda: len(query("madloom_port_receive_bytes_total")) == 95)
            assert len(query("madloom_port_up == 0")) == 1 and query("up == 1")
        finally:
            prometheus.kill()
