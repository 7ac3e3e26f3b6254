"""Forks, closed descriptors and stuck pipes, on either side of a served fabric."""

import fcntl
import os
import signal
import select
import socket
import subprocess
import termios

import pytest

from harness import MADLOOM, Fabric, client, host, madloom, run, until

BARE = ("fat-tree:4", "--sm", "none")


@pytest.fixture
def fabric(serve):
    return serve(*BARE)


@pytest.fixture
def serve_on_pipes(tmp_path):
    """Starts a server whose stderr nobody reads. Gives it, and the start of a client's command."""
    servers = []

    def start(*options):
        path = tmp_path / "f.sock"
        server = subprocess.Popen([MADLOOM, "sim", "serve", *BARE, "--socket", path, *options],
                                  stdout=subprocess.PIPE, stderr=subprocess.PIPE)
        servers.append(server)
        assert server.stdout.readline() == b"ready\n"
        madloom("sim", "ctl", "--socket", path, "verbose", 1)
        return server, (MADLOOM, "sim", "exec", "--socket", path, "--")

    yield start
    for server in servers:
        server.kill()
        server.wait()


@pytest.mark.parametrize("pipe", ["closed", "full"])
def test_server_outlasts_its_stderr(serve_on_pipes, pipe):
    server, on_fabric = serve_on_pipes()
    fcntl.fcntl(server.stderr, fcntl.F_SETPIPE_SZ, 4096)
    if pipe == "closed":
        server.stderr.close()
    visits = client("for _ in range(300): library.umad_close_port(Port().id)")
    run(*on_fabric, *visits, timeout=30)
    if pipe == "full":
        os.read(server.stderr.fileno(), 4096)
        run(*on_fabric, "ibswitches")
    server.terminate()
    assert server.wait(30) == 0
    assert pipe == "closed" or b"messages were dropped" in server.stderr.read()


@pytest.mark.parametrize("reader", ["gone", "idle"])
def test_capture_that_nobody_reads_ends_with_an_error(serve_on_pipes, tmp_path, reader):
    os.mkfifo(tmp_path / "live")
    with open(os.open(tmp_path / "live", os.O_RDONLY | os.O_NONBLOCK), "rb") as live:
        server, on_fabric = serve_on_pipes("--pcap", tmp_path / "live")
        if reader == "gone":
            live.close()
        sweep = subprocess.Popen([*on_fabric, "ibnetdiscover"], stdout=subprocess.DEVNULL)
        if reader == "idle":
            size = bytearray(4)
            until(lambda: fcntl.ioctl(live, termios.FIONREAD, size) == 0
                  and int.from_bytes(size, "little") > 30_000)
            server.terminate()
        assert server.wait(30) == 1 and b"cannot write" in server.stderr.read()
        sweep.kill()
        sweep.wait()
    assert not (tmp_path / "f.sock").exists()


def test_capture_is_whole_when_the_fabric_fails_to_start(tmp_path):
    (tmp_path / "net").write_text('Switch 2 "s"\ndo nonsense\n')
    madloom("sim", "run", "net", "--pcap", "all.pcap", "--", "true", cwd=tmp_path, status=2)
    assert (tmp_path / "all.pcap").stat().st_size >= 24


def test_a_port_belongs_to_the_side_of_a_fork_that_uses_it_first(fabric):
    fabric.run(*client("""
        port = Port()
        if os.fork() == 0:
            port.ask(100)
            os._exit(0)
        assert os.wait()[1] == 0
        assert port.receive(timeout=0)[0] == -errno.EIO
        assert port.send(node_info_request(1)) == -errno.EIO
        Port().ask(2)
    """))


def test_a_port_takes_no_closed_standard_descriptor(fabric):
    fabric.run(*client("""
        os.close(0)
        os.close(1)
        port = Port()
        assert os.open(os.devnull, os.O_RDONLY) == 0 and os.open(os.devnull, os.O_WRONLY) == 1
        port.ask(1)
    """))


def test_a_command_takes_no_closed_standard_descriptor(fabric, tmp_path):
    def shell(line, **options):
        return run("sh", "-c", line, MADLOOM, fabric.socket, cwd=tmp_path, timeout=30, **options)

    shell('"$0" sim ctl --socket "$1" <&-')
    parents_stderr = "sh -c 'readlink /proc/$PPID/fd/2'"
    assert shell(f'"$0" sim run fat-tree:2 -- {parents_stderr} 2>&-').stdout == "/dev/null\n"
    assert "cannot write the output" in shell('"$0" sim ctl --socket "$1" stats >&-',
                                              status=1).stderr


def test_a_client_that_asks_again_before_it_has_read_is_dropped(fabric):
    with socket.socket(socket.AF_UNIX, socket.SOCK_SEQPACKET) as deaf:
        deaf.connect(str(fabric.socket))
        deaf.settimeout(30)
        for _ in range(2):
            deaf.send(b"\0\1\1" + bytes(37))
        watch = select.poll()
        watch.register(deaf, select.POLLHUP)
        assert watch.poll(30_000) and deaf.recv(100) and not deaf.recv(100)


def test_a_readable_port_gives_a_whole_message_however_large(serve):
    fabric = serve("fat-tree:2")
    fabric.run(*client(f"""
        server, asker = Port(VENDOR, methods=1 << 2), Port(VENDOR)
        data = os.urandom(1_000_000)
        for tid in range(20):
            assert asker.send(vendor_mad(2, tid, data), lid={fabric.lid(host(0))}, timeout=0) == 0
            assert select.select([library.umad_get_fd(server.id)], [], [], 20)[0]
            assert server.receive(timeout=0, room=len(data) + 40)[3][40:] == data
    """))


def test_a_port_is_readable_while_a_record_that_was_polled_for_is_queued(fabric):
    fabric.run(*client("""
        port = Port()
        for tid in range(50):
            port.send(node_info_request(tid))
            assert library.umad_poll(port.id, -1) == 0
            assert select.select([port.id], [], [], 10)[0]
            assert port.receive(timeout=0)[0] == port.agent
    """))


def test_a_client_that_only_sends_learns_that_the_fabric_has_died(fabric):
    fabric.run(*client(f"""
        import time
        port = Port()
        line = next(line for line in open("/proc/self/maps") if "madloom-port" in line)
        os.kill({fabric.process.pid}, {int(signal.SIGKILL)})
        assert select.select([port.id], [], [], 20)[0]
        # As if the server had died while it was looking at the ring.
        ctypes.c_uint32.from_address(int(line.split("-")[0], 16)).value = 1
        time.sleep(0.05)
        assert port.send(node_info_request(1), timeout=0) == -errno.EIO
    """))


def test_a_server_removes_no_socket_but_its_own(serve):
    first = serve(*BARE)
    first.socket.unlink()
    second = Fabric(first.socket, *BARE)
    try:
        first.stop()
        assert second.stats()["clients"] == 0
    finally:
        second.stop()
