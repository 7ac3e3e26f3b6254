"""The replacement for libibumad, and what clients cannot do to a served fabric."""

import ctypes
import os
import random
import re
import signal
import socket
import subprocess
import time
from pathlib import Path

import pytest

from harness import (BUILD, SANITIZED, client, cpu_seconds, host, megabytes, newest, open_files,
                     run, until)

DROP_IN = BUILD / "lib/madloom/libibumad.so.3"


def start(fabric, code, **options):
    """Starts a client and waits for its first line."""
    child = fabric.start(*client(code), stdout=subprocess.PIPE, stdin=subprocess.PIPE, **options)
    assert child.stdout.readline()
    return child


@pytest.fixture
def fabric(serve):
    return serve("fat-tree:4", "--sm", "none")


def assert_serves(fabric):
    assert len(fabric.output("ibswitches").splitlines()) == 20


def test_exports_the_symbols_and_versions_of_the_newest_library():
    def symbols(path):
        return set(run("nm", "-D", "--defined-only", "--just-symbols", path).stdout.split())

    assert symbols(DROP_IN) == symbols(newest("ibstat").parents[1] / "lib/libibumad.so.3")


@pytest.mark.skipif(SANITIZED, reason="compares the library of the ordinary build")
def test_names_are_those_of_the_original():
    def names(path):
        library = ctypes.CDLL(path, os.RTLD_DEEPBIND)
        swapped = [socket.htons(number) for number in (*range(256), *range(256, 4096, 256))]
        classes = [0, 1, 3, 4, 7, 9, 0x30, 0x81]
        for name, arguments in [("class", [(number,) for number in range(256)]),
                                ("method", [(one, two) for one in classes for two in range(256)]),
                                ("attribute", [(one, two) for one in classes for two in swapped]),
                                ("common_mad_status", [(number,) for number in swapped]),
                                ("sa_mad_status", [(number,) for number in swapped])]:
            function = getattr(library, f"umad_{name}_str")
            function.restype = ctypes.c_char_p
            yield [function(*each) for each in arguments]

    original = newest("ibstat").parents[1] / "lib/libibumad.so.3"
    assert list(names(str(original))) == list(names(str(DROP_IN)))


def test_message_larger_than_the_ring_and_the_buffer_stays_queued(serve):
    fabric = serve("fat-tree:2", "--sm", "opensm")
    fabric.run(*client(f"""
        server, asker = Port(VENDOR, methods=1 << 2), Port(VENDOR)
        data = os.urandom(3_000_000)
        assert asker.send(vendor_mad(2, 1, data), lid={fabric.lid(host(0))}, timeout=0) == 0
        assert server.receive(room=255)[0] == -errno.EINVAL
        assert server.receive()[:3] == (-errno.ENOSPC, 0, len(data) + 40)
        assert ctypes.get_errno() == errno.ENOSPC
        assert server.receive(timeout=0, room=len(data) + 40)[3][40:] == data
        assert server.receive(timeout=0)[0] == -errno.EAGAIN
        assert server.receive(timeout=1)[0] == -errno.ETIMEDOUT
    """))


def test_descriptor_is_readable_while_a_record_is_queued(fabric):
    fabric.run(*client("""
        for asks_for_it in (False, True):
            port = Port()
            fd = library.umad_get_fd(port.id) if asks_for_it else port.id
            for tid in range(0, 400, 2):
                port.send(node_info_request(tid))
                port.send(node_info_request(tid + 1))
                for _ in range(2):
                    result = -errno.EAGAIN
                    while result == -errno.EAGAIN and select.select([fd], [], [], 20)[0]:
                        result = port.receive(timeout=0)[0]
                    assert result == port.agent
            while select.select([fd], [], [], 0.05)[0]:
                assert port.receive(timeout=0)[0] == -errno.EAGAIN
    """))


def test_tid_is_refused_only_while_its_request_is_pending(fabric):
    fabric.ctl("silence", "leaf00-00")
    fabric.run(*client("""
        port = Port()
        assert port.send(node_info_request(1, [1]), timeout=60_000) == 0
        assert port.send(node_info_request(1)) == -errno.EIO and ctypes.get_errno() == errno.EINVAL
        assert port.send(node_info_request(2, [1]), timeout=1) == 0
        assert library.umad_poll(port.id, -1) == 0
        assert port.send(node_info_request(2)) == 0
        assert [port.receive()[1:3] for _ in range(2)] == [(errno.ETIMEDOUT, 24), (0, 256)]
    """))


def test_a_thousand_clients_at_once_cost_nothing_while_idle(fabric):
    code = """
        ports = [Port() for _ in range(250)]
        for port in ports:
            port.ask(7)
        print("attached")
        sys.stdin.readline()
        for port in ports:
            port.ask(8)
    """
    before = open_files(fabric.process)
    children = [start(fabric, code, host=host(number)) for number in range(4)]
    assert fabric.stats()["clients"] == 1000
    time.sleep(0.3)
    used = cpu_seconds(fabric.process)
    time.sleep(0.5)
    assert cpu_seconds(fabric.process) - used < 0.01
    for child in children:
        child.communicate("\n")
        assert child.returncode == 0
    until(lambda: open_files(fabric.process) == before)


def test_clients_killed_at_any_moment_leak_nothing(fabric):
    before = open_files(fabric.process)
    fabric.ctl("silence", "core0000")
    for _ in range(40):
        child = fabric.start("ibnetdiscover", "-o", 16, "-t", 60_000)
        time.sleep(random.uniform(0, 0.012))
        child.kill()
        child.wait()
    until(lambda: open_files(fabric.process) == before)
    stats = fabric.stats()
    assert (stats["clients"], stats["agents"], stats["unfinished_sends"]) == (0, 0, 0)
    assert "madloom-port" not in Path(f"/proc/{fabric.process.pid}/maps").read_text()


def test_late_reply_never_reaches_a_newcomer(fabric):
    fabric.ctl("delay", "leaf00-00", "300ms")
    fabric.run(*client("""
        first = Port()
        first.send(node_info_request(1, [1]))
        library.umad_close_port(first.id)
        second = Port()
        second.send(node_info_request(1, [1, 9]), timeout=600)
        assert second.receive()[1] == errno.ETIMEDOUT
    """))
    assert fabric.stats()["drops"]["unmatched_response"] == 1


def test_client_that_sends_and_never_reads_costs_bounded_memory(fabric):
    flooder = start(fabric, """
        port = Port()
        buffer = ctypes.create_string_buffer(bytes(HEADER) + node_info_request(0))
        for tid in range(300_000):
            struct.pack_into(">I", buffer, HEADER + 12, tid)
            assert library.umad_send(port.id, port.agent, buffer, 256, 60_000, 0) == 0
        print("sent")
        sys.stdin.readline()
        for tid in range(100_000):
            assert tid_of(port.receive()[3]) & 0xFFFFFFFF == tid
    """)
    flooder.send_signal(signal.SIGSTOP)
    assert_serves(fabric)
    until(lambda: 99_000 < fabric.stats()["drops"]["client_not_reading"] < 100_000)
    assert SANITIZED or megabytes(fabric.process) < 100
    flooder.send_signal(signal.SIGCONT)
    flooder.communicate("\n")
    assert flooder.returncode == 0


@pytest.mark.skipif(SANITIZED, reason="the sanitizer holds on to freed memory")
def test_what_a_flood_took_is_free_again_when_its_client_has_left(fabric):
    peaks = []
    for number in range(4):
        fabric.run(*client("""
            port = Port()
            buffer = ctypes.create_string_buffer(bytes(HEADER) + node_info_request(0, [1, 9]))
            for tid in range(50_000):
                struct.pack_into(">I", buffer, HEADER + 12, tid)
                assert library.umad_send(port.id, port.agent, buffer, 256, 60_000, 0) == 0
        """), host=host(number))
        until(lambda: fabric.stats()["clients"] == 0)
        peaks.append(megabytes(fabric.process))
    assert peaks[-1] < 1.5 * peaks[0]


def test_stopped_sm_delays_nobody_and_its_requests_time_out(serve):
    fabric = serve("fat-tree:4", "--sm", "opensm")
    pid = int(re.search(r"pid (\d+) .* SM", fabric.ctl("attached").stdout)[1])
    os.kill(pid, signal.SIGSTOP)
    queries = [fabric.start("sminfo", "-t", 100, stderr=subprocess.DEVNULL) for _ in range(20)]
    assert_serves(fabric)
    assert {query.wait(60) for query in queries} == {255}
    os.kill(pid, signal.SIGCONT)
    assert "SMINFO_MASTER" in fabric.output("sminfo")


def test_client_that_scribbles_on_its_ring_harms_only_itself(fabric):
    fabric.run(*client("""
        import random
        for seed in range(150):
            random.seed(seed)
            port = Port()
            port.ask(1)
            line = next(line for line in open("/proc/self/maps") if "madloom-port" in line)
            first, last = (int(address, 16) for address in line.split()[0].split("-"))
            size = random.choice([1, 8, 64, 5000])
            for _ in range(100):
                offset = random.randrange(random.choice([600, last - first - size]))
                ctypes.memmove(first + offset, random.randbytes(size), size)
            # The server's ring follows two lines of flags, and starts with its write position.
            if seed % 2:
                ctypes.c_uint64.from_address(first + 128).value = random.randrange(60_000)
            try:
                os.write(port.id, b"wake up")
            except OSError:
                pass
            library.umad_close_port(port.id)
    """))
    assert_serves(fabric)
    until(lambda: fabric.stats()["agents"] == 0)
    assert SANITIZED or megabytes(fabric.process) < 50


def test_nonsense_on_the_socket_harms_nobody(fabric):
    generator = random.Random(1)
    with socket.socket(socket.AF_UNIX, socket.SOCK_SEQPACKET) as deaf:
        deaf.connect(str(fabric.socket))
        with pytest.raises(OSError):
            for _ in range(100_000):
                deaf.send(b"\0\1\1" + bytes(37))
    for _ in range(300):
        with socket.socket(socket.AF_UNIX, socket.SOCK_SEQPACKET) as other:
            other.connect(str(fabric.socket))
            size = generator.choice([0, 5, 37, 100, 50_000])
            other.send(bytes([0, 1, generator.randrange(12)]) + generator.randbytes(size))
    assert_serves(fabric)


def test_clients_get_an_error_and_do_not_spin_when_the_fabric_dies(fabric):
    waiter = start(fabric, """
        import time
        port = Port()
        print("waiting")
        assert port.receive()[0] == -errno.EIO
        assert port.send(node_info_request(1)) == -errno.EIO
        began = time.monotonic()
        assert [port.receive()[0] for _ in range(3)] == 3 * [-errno.EIO]
        assert time.monotonic() - began > 0.25
    """)
    poller = start(fabric, """
        port = Port()
        print("polling")
        while (result := port.receive(timeout=0)[0]) == -errno.EAGAIN:
            pass
        assert result == -errno.EIO
    """)
    fabric.process.kill()
    assert (waiter.wait(30), poller.wait(30)) == (0, 0)


@pytest.mark.parametrize("options", [(), ("--fast-timeouts",)])
def test_endless_retries_delay_nobody(serve, options):
    fabric = serve("fat-tree:4", "--sm", "none", *options)
    start(fabric, """
        port = Port()
        buffer = ctypes.create_string_buffer(bytes(HEADER) + node_info_request(0, [1, 9]))
        for tid in range(5000):
            struct.pack_into(">I", buffer, HEADER + 12, tid)
            assert library.umad_send(port.id, port.agent, buffer, 256, 1, 2**31 - 1) == 0
        print("sent")
        sys.stdin.readline()
    """)
    until(lambda: fabric.stats()["retries"] > 1_000_000, seconds=100)
    assert "leaf00-00" in fabric.output("smpquery", "-D", "nodedesc", "0,1", timeout=30)
