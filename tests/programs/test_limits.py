"""Past each limit of a served fabric, the refusal is clear and the fabric goes on."""

import os
import resource
import socket

import pytest

from harness import MADLOOM, SANITIZED, client, cpu_seconds, host, madloom, open_files, run, until

BARE = ("fat-tree:4", "--sm", "none")
needs_memory = pytest.mark.skipif(SANITIZED, reason="the sanitizer needs too much memory")


def test_a_script_of_too_many_lines_is_refused_before_any_runs(serve, tmp_path):
    fabric = serve(*BARE)
    (tmp_path / "part").write_text(1000 * "#\n")
    (tmp_path / "all").write_text("unlink core0000\n" + 1000 * "!part\n")
    assert "at most 1000000 lines" in fabric.ctl("!all", status=2, cwd=tmp_path).stderr
    assert "Down" not in fabric.ctl("dump", "core0000").stdout


def test_a_command_that_is_too_long_is_refused(serve):
    assert "16384" in serve(*BARE).ctl("unlink", 20_000 * "x", status=2).stderr


def test_a_host_of_too_many_adapters_is_refused(serve):
    fabric = serve("fat-tree:6", "--sm", "none")
    hosts = [host(number) for number in range(33)]
    assert len(fabric.output("ibstat", "-l", host=hosts[:32]).split()) == 32
    assert "32" in fabric.run("true", host=hosts, status=2).stderr


def test_a_low_soft_limit_of_files_does_not_limit_the_clients():
    code = """
        import resource
        assert resource.getrlimit(resource.RLIMIT_NOFILE)[0] == 64
        resource.setrlimit(resource.RLIMIT_NOFILE, (1024, 1024))
        for port in [Port() for _ in range(100)]:
            port.ask(1)
    """
    run("prlimit", "--nofile=64:1024", MADLOOM, "sim", "run", *BARE, "--", *client(code))


@pytest.mark.skipif(SANITIZED, reason="the sanitizer needs descriptors of its own")
def test_without_descriptors_the_fabric_turns_clients_away_and_does_not_spin(serve):
    fabric = serve(*BARE)
    before = open_files(fabric.process)
    resource.prlimit(fabric.process.pid, resource.RLIMIT_NOFILE, (before + 5, before + 5))
    sockets = [socket.socket(socket.AF_UNIX, socket.SOCK_SEQPACKET) for _ in range(20)]
    for each in sockets:
        each.connect(str(fabric.socket))
    used = cpu_seconds(fabric.process)
    fabric.ctl("stats", status=1, timeout=20)
    assert cpu_seconds(fabric.process) - used < 0.1
    for each in sockets:
        each.close()
    until(lambda: open_files(fabric.process) == before)
    assert fabric.stats()["clients"] == 0


def test_the_default_socket_is_never_in_a_folder_that_others_can_write(tmp_path):
    (tmp_path / "madloom").mkdir()
    (tmp_path / "madloom").chmod(0o777)
    done = madloom("sim", "serve", *BARE, env=dict(os.environ, XDG_RUNTIME_DIR=tmp_path), status=1,
                   timeout=20)
    assert "not a folder of this user's alone" in done.stderr


@needs_memory
def test_large_messages_that_a_client_does_not_read_are_dropped_and_counted(serve):
    fabric = serve("fat-tree:2")
    fabric.run(*client(f"""
        deaf, sender = Port(VENDOR, methods=1 << 2), Port(VENDOR)
        message = bytes(HEADER) + vendor_mad(2, 0, bytes(64 << 20))
        buffer = ctypes.create_string_buffer(message)
        library.umad_set_addr(buffer, {fabric.lid(host(0))}, 1, 0, 0)
        for tid in range(10):
            struct.pack_into(">I", buffer, HEADER + 12, tid)
            assert library.umad_send(sender.id, sender.agent, buffer, len(message) - HEADER, 0,
                                     0) == 0
        library.umad_unregister(sender.id, sender.agent)
    """))
    assert fabric.stats()["drops"]["client_not_reading"] == 2


@needs_memory
def test_a_table_that_is_too_large_is_refused_under_a_cap_on_memory(serve):
    fabric = serve("fat-tree:24")
    resource.prlimit(fabric.process.pid, resource.RLIMIT_AS, (200 << 20, 200 << 20))
    assert "resources" in fabric.run(MADLOOM, "sa", "PathRecord", status=1).stderr
    assert fabric.output(MADLOOM, "sa", "PathRecord", "SLID=1").count("DGID") == 4176


@needs_memory
def test_message_of_256_mebibytes_arrives_whole(serve):
    fabric = serve("fat-tree:2")
    fabric.run(*client(f"""
        server, asker = Port(VENDOR, methods=1 << 2), Port(VENDOR)
        data = os.urandom(1 << 20) * 256
        assert asker.send(vendor_mad(2, 1, data), lid={fabric.lid(host(0))}, timeout=0) == 0
        assert server.receive(room=len(data) + 40)[3][40:] == data
    """))


@needs_memory
def test_what_is_too_large_is_refused_under_a_cap_on_memory(serve):
    fabric = serve("fat-tree:2")
    resource.prlimit(fabric.process.pid, resource.RLIMIT_AS, (200 << 20, 200 << 20))
    fabric.run(*client(f"""
        import mmap
        server, liar = Port(VENDOR, methods=1 << 2), Port(VENDOR, rmpp=False)

        def answer_to_announcing(tid, size):
            first = bytearray(vendor_mad(2, tid).ljust(256, b"\\0"))
            struct.pack_into(">BBBBII", first, 24, 1, 1, 3, 0, 1, size)
            liar.send(bytes(first), lid={fabric.lid(host(0))})
            while tid_of(mad := liar.receive()[3]) & 0xFFFFFFFF != tid:
                pass
            return {{2: "ACK", 3: "STOP"}}[mad[25]]

        assert answer_to_announcing(0, 600 << 20) == "STOP"
        answers = [answer_to_announcing(tid, 400 << 20) for tid in range(1, 301)]
        assert answers == 256 * ["ACK"] + 44 * ["STOP"]

        size = (512 << 20) + 1
        huge = (ctypes.c_char * (HEADER + size)).from_buffer(mmap.mmap(-1, HEADER + size))
        huge[HEADER:HEADER + 340] = vendor_mad(2, 1, bytes(300))
        assert library.umad_send(server.id, server.agent, huge, size, 0, 0) == -errno.EIO
        assert ctypes.get_errno() == errno.EINVAL
    """))
