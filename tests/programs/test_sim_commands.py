"""`madloom sim run`, `serve`, `exec` and `ctl` as their users meet them."""

import grp
import os
import pty
import re
import select
import shutil
import signal
import subprocess
import tempfile
from pathlib import Path

import pytest

from harness import BUILD, MADLOOM, SANITIZED, Fabric, host, madloom, run, until

BARE = ("fat-tree:4", "--sm", "none")
NOBODY = 65534


def is_alive(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rsplit(")", 1)[1].split()[0] != "Z"
    except OSError:
        return False


@pytest.mark.parametrize("script, status", [("exit 0", 0), ("exit 42", 42), ("kill -9 $$", 137)])
def test_run_exits_as_its_command_did(script, status):
    madloom("sim", "run", *BARE, "--", "sh", "-c", script, status=status)


def test_command_gets_its_words_and_its_input_untouched():
    words = ["--help", "--", "", "[1,2]", "a b", "--sm"]
    done = madloom("sim", "run", *BARE, "--", "sh", "-c", 'printf "%s|" "$@"; cat', "sh", *words,
                   input="typed")
    assert done.stdout == "|".join(words) + "|typed"


@pytest.mark.parametrize("arguments, status, cause", [
    (["run", "absent.topo", "--", "true"], 2, "absent.topo: No such file"),
    (["run", *BARE, "--host", "nobody", "--", "true"], 2, 'unknown host: .*"nobody"'),
    (["run", *BARE, "--host", host(1), "--host", host(1), "--", "true"], 2, "named twice"),
    (["run", *BARE], 2, "COMMAND"),
    (["run", *BARE, "--", "no-such-program"], 127, "cannot run no-such-program"),
    (["run", "fat-tree:4", "--sm", "other", "--", "true"], 2, "builtin|opensm|none"),
    (["run", *BARE, "--pcap", "absent/x.pcap", "--", "true"], 1, "cannot write absent/x.pcap"),
    (["run", *BARE, "--pcap", "/dev/full", "--", "ibswitches"], 1, "cannot write /dev/full"),
    (["run", "fat-tree:4", "--sm", "opensm", "--opensm-args=--guid 0x99", "--", "true"], 1,
     "OpenSM ended before the subnet was up"),
    (["exec", "--socket", "absent.sock", "--", "ibstat"], 1, "no virtual fabric .*absent.sock"),
    (["ctl", "--socket", "absent.sock", "dump"], 1, "no virtual fabric .*absent.sock"),
    (["serve", *BARE, "--socket", "absent/f.sock"], 1, "cannot listen at .*absent/f.sock"),
    (["serve", *BARE, "--group", "no-such-group"], 2, "no group")])
def test_mistake_is_named_at_once(tmp_path, arguments, status, cause):
    assert re.search(cause, madloom("sim", *arguments, status=status, cwd=tmp_path).stderr)


def test_stock_tool_names_the_cause_when_its_host_or_its_fabric_is_missing():
    done = madloom("sim", "run", *BARE, "--", "sh", "-c",
                   "SIM_HOST=nobody ibaddr; MADLOOM_SOCKET=/absent ibaddr; ibaddr -C other",
                   status=None)
    for cause in ["unknown host", "no virtual fabric to attach to at /absent", "only mlx5_0"]:
        assert cause in done.stderr


def test_bad_do_line_stops_the_start(tmp_path):
    (tmp_path / "net").write_text('Switch 2 "sw"\n\ndo Unlink "nobody"\n')
    done = madloom("sim", "run", tmp_path / "net", "--sm", "none", "--", "echo", "ran", status=2)
    assert "net:3: Unlink" in done.stderr and not done.stdout


def test_host_is_named_by_id_description_guid_or_variable(serve):
    fabric = serve(*BARE)
    query = ("smpquery", "-D", "nodedesc", "0")
    for name in ["H-0002c90300100006", host(3), "0x2c90300100006"]:
        assert host(3) in fabric.output(*query, host=name)
    assert host(4) in fabric.output(*query, env=dict(os.environ, SIM_HOST=host(4)))
    assert "core0001" in fabric.output(*query, host="core0001")


def test_host_may_have_several_adapters_and_name_a_port(serve, tmp_path):
    (tmp_path / "net").write_text(
        'Switch 4 "sw"\n[1] "a"[1]\n[2] "b"[1]\n[3] "b"[2]\n\n'
        'Ca 1 "a" # "gpu1 mlx5_3"\n[1] "sw"[1]\n\n'
        'Ca 2 "b" # "gpu1 mlx5_7"\n[1] "sw"[2]\n[2] "sw"[3]\n')
    fabric = serve(tmp_path / "net", "--sm", "none")

    def switch_port(*options, hosts=("a", "b")):
        return fabric.fields("smpquery", *options, host=hosts)["LocalPort"]

    assert fabric.output("ibstat", "-l", host=["a", "b"]).split() == ["mlx5_3", "mlx5_7"]
    assert switch_port("-D", "nodeinfo", "0,1") == "1"
    assert switch_port("-C", "mlx5_7", "-D", "nodeinfo", "0,1") == "2"
    assert switch_port("-C", "mlx5_7", "-P", 2, "-D", "nodeinfo", "0,2") == "3"
    assert switch_port("-D", "nodeinfo", "0,2", hosts="b[2]") == "3"
    fabric.ctl("unlink", "b[1]")
    assert switch_port("-D", "nodeinfo", "0", hosts="b") == "2"
    assert switch_port("-D", "nodeinfo", "0", hosts="b[1]") == "1"


def test_exec_and_ctl_work_inside_run():
    script = (f"{MADLOOM} sim ctl unlink '{host(1)}' && "
              f"{MADLOOM} sim exec --host '{host(2)}' -- ibhosts")
    assert len(madloom("sim", "run", *BARE, "--", "sh", "-c", script).stdout.splitlines()) == 15


@pytest.mark.parametrize("script", [
    "unlink leaf00-00[2]\n", '\ufeffUNLINK "leaf00-00" [2]  # a comment\r\n\r\n',
    f"# a comment\r\tUnlink {host(1)}\r", "wait 1ms\n!inner.txt",
    'sim> Unlink"leaf00-00"[2]# a comment\nD "core0000"', f"u {host(1)}\nu {host(1)}",
    "\x1b[32m# a comment\x1b[0m\n\x1b[1munlink\x1b[m leaf00-00[2]",
    f'unlink "{host(1)}"'.replace(" ", "\u00a0"),
    "SIM> DELAY LEAF00-00 1MS\nTRAFFIC CORE0000 CORE0001 0g\nloss 0# none\nUNLINK LEAF00-00[2]",
    'degrade"leaf00-00"[3]1xHDR\nError"leaf00-00"[3]0\ndelay"leaf00-00"1ms\nunlink"leaf00-00"[2]',
    'unlink"leaf00-00"[2]\nunlink"leaf00-00"[1]\nLink"leaf00-00"[1]"host00000 mlx5_0"[1]',
    "sim> !inner.txt # faults", "!'inner.txt'", "!folder/outer.txt",
    "Script started\nme@h:~# cat s\n$ madloom sim ctl\nunlink leaf00-00[2]\n[me@h ~]$ exit\n"])
def test_ctl_reads_scripts_as_people_save_them(serve, tmp_path, script):
    (tmp_path / "inner.txt").write_text(f'\ufeffunlink "{host(1)}"\r\n')
    (tmp_path / "folder").mkdir()
    (tmp_path / "folder/outer.txt").write_text("!beside.txt\n")
    (tmp_path / "folder/beside.txt").write_text("!inner.txt\n")
    fabric = serve(*BARE)
    fabric.ctl(input=script, cwd=tmp_path)
    assert "Down/Polling" in fabric.ctl("dump", host(1)).stdout


def test_ctl_stops_at_a_bad_line_and_says_where_it_is(serve, tmp_path):
    fabric = serve(*BARE)
    before = fabric.ctl("dump").stdout
    script = "stats\nunlink nobody\nclear core0000\n"
    assert "stdin:2: Unlink" in fabric.ctl(input=script, status=2).stderr
    assert "stdin:3: Unlink" in fabric.ctl(input="stats\r#\runlink nobody\r", status=2).stderr
    assert "stdin:1: the file is UTF-16" in fabric.ctl(input="s\0t\0", status=2).stderr
    for typed in ["madloom sim ctl loss 2", "madloom sim ctl --socket s 'loss 2'", "loss 2"]:
        assert "shell's prompt" in fabric.ctl(input=f"me@h:~$ {typed}", status=2).stderr
    for rate in ["1GBps", "1kb/s"]:
        assert "100Gb/s" in fabric.ctl("traffic", "core0000", "core0001", rate, status=2).stderr
    assert "curly" in fabric.ctl(input="unlink “core0000”", status=2).stderr
    (tmp_path / "loop").write_text("!loop\n")
    assert "run itself" in fabric.ctl("!loop", status=2, cwd=tmp_path).stderr
    (tmp_path / "wide").write_text("clear core0000\n", encoding="utf-16")
    assert "UTF-16" in fabric.ctl("!wide", status=2, cwd=tmp_path).stderr
    assert fabric.ctl("dump").stdout == before


def test_attached_lists_clients_and_x_and_quit_end_them(serve):
    fabric = serve(*BARE)
    server = fabric.start("ibping", "-S", stderr=subprocess.DEVNULL)
    listed = until(lambda: re.search(rf"client (\d+): pid {server.pid} ",
                                     fabric.ctl("attached").stdout))
    fabric.ctl("x", listed[1])
    server.wait(30)
    fabric.ctl("quit")
    assert fabric.process.wait(30) == 0 and not fabric.socket.exists()


def test_serve_is_a_console_on_a_terminal(tmp_path):
    pid, terminal = pty.fork()
    if pid == 0:
        os.execv(MADLOOM, [MADLOOM, "sim", "serve", *BARE, "--socket", tmp_path / "f.sock"])

    def expect(text):
        seen = b""
        while text not in seen:
            assert select.select([terminal], [], [], 30)[0], seen
            seen += os.read(terminal, 4096)

    expect(b"sim> ")
    os.write(terminal, b"nonsense\n")
    expect(b"unknown command")
    os.write(terminal, b"unlink core0000\ndump core0000\nquit\n")
    expect(b"Down/Polling")
    assert os.waitpid(pid, 0)[1] == 0


def test_ctrl_z_is_ignored_where_no_shell_could_resume_the_job():
    pid, terminal = pty.fork()
    if pid == 0:
        os.execv(MADLOOM, [MADLOOM, "sim", "run", *BARE, "--", "sh", "-c", "echo; read line"])
    try:
        os.read(terminal, 100)
        guard = int(Path(f"/proc/{pid}/task/{pid}/children").read_text())
        until(lambda: os.getpgid(guard) != pid)
        os.write(terminal, b"\x1a\n")
        until(lambda: not is_alive(pid))
    finally:
        os.killpg(pid, signal.SIGKILL)
    assert os.waitpid(pid, 0)[1] == 0


def test_sysfs_tree_follows_the_fabric(serve, tmp_path):
    fabric = serve("fat-tree:4", "--sm", "opensm")
    reader = subprocess.Popen([MADLOOM, "sim", "exec", "--socket", fabric.socket, "--host", host(2),
                               "--sysfs", tmp_path / "sys", "--", "sh", "-c", "echo; cat"],
                              stdin=subprocess.PIPE, stdout=subprocess.PIPE)
    reader.stdout.readline()

    def read(name):
        return (tmp_path / "sys/class/infiniband/mlx5_0" / name).read_text()

    assert read("node_guid") == "0002:c903:0010:0004\n"
    assert read("ports/1/rate") == "200 Gb/sec (4X HDR)\n"
    assert read("ports/1/lid") == f"{fabric.lid(host(2)):#x}\n"
    assert read("ports/1/gids/0") == "fe80:0000:0000:0000:0002:c903:0010:0005\n"
    fabric.ctl("traffic", host(2), host(9), "100G")
    until(lambda: int(read("ports/1/counters/port_xmit_data")) > 10**9)
    fabric.ctl("unlink", host(2))
    until(lambda: read("ports/1/state") + read("ports/1/counters/link_downed") == "1: DOWN\n1\n")
    reader.communicate()
    assert reader.returncode == 0


@pytest.mark.parametrize("ending", ["exit", "interrupt", "terminate", "crash", "kill the job"])
def test_nothing_is_left_behind(tmp_path, ending):
    script = (f"setsid sleep 600 >/dev/null & echo $$ $! $({MADLOOM} sim ctl attached | "
              "grep -o 'pid [0-9]*' | cut -c5-); read line")
    process = subprocess.Popen([MADLOOM, "sim", "run", "fat-tree:2", "--sm", "opensm", "--",
                                "sh", "-c", script], stdin=subprocess.PIPE, stdout=subprocess.PIPE,
                               env=dict(os.environ, TMPDIR=tmp_path), start_new_session=True,
                               preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL))
    descendants = process.stdout.readline().split()
    assert len(descendants) == 3
    {"exit": process.stdin.close, "interrupt": lambda: os.killpg(process.pid, signal.SIGINT),
     "terminate": process.terminate, "crash": process.kill,
     "kill the job": lambda: os.killpg(process.pid, signal.SIGKILL)}[ending]()
    assert process.wait(30) == {"exit": 1, "interrupt": 130, "terminate": 143}.get(ending, -9)
    until(lambda: not any(is_alive(int(pid)) for pid in descendants) and not os.listdir(tmp_path))


def test_socket_of_a_dead_fabric_is_taken_over_but_no_other_file(serve, tmp_path):
    first = serve(*BARE)
    serve_at = ("sim", "serve", *BARE, "--socket")
    assert "already served" in madloom(*serve_at, first.socket, status=1).stderr
    assert first.stats()["packets"] == 0
    first.process.kill()
    first.process.wait()
    Fabric(first.socket, *BARE).stop()
    (tmp_path / "notes").write_text("mine")
    assert "not a socket" in madloom(*serve_at, tmp_path / "notes", status=1).stderr
    assert (tmp_path / "notes").read_text() == "mine"


def test_two_fabrics_run_side_by_side_even_at_a_long_path(serve, tmp_path):
    deep = tmp_path / (120 * "d")
    deep.mkdir()
    small = serve("fat-tree:2", "--sm", "opensm")
    large = Fabric(deep / "f.sock", "fat-tree:4", "--sm", "opensm")
    counts = [each.output("saquery", "NR").count("NodeRecord dump") for each in (small, large)]
    large.stop()
    assert counts == [7, 36]


@pytest.fixture
def public_copy():
    """The program in a folder that anyone can read, with a blank in its path."""
    with tempfile.TemporaryDirectory(prefix="madloom copy ") as folder:
        os.chmod(folder, 0o755)
        shutil.copytree(BUILD / "bin", f"{folder}/bin")
        shutil.copytree(BUILD / "lib/madloom", f"{folder}/lib/madloom")
        yield Path(folder)


as_another_user = pytest.mark.skipif(
    os.geteuid() != 0 or SANITIZED, reason="needs root and the ordinary build")


@as_another_user
def test_all_works_without_root_in_a_read_only_folder(public_copy):
    done = run(public_copy / "bin/madloom", "sim", "run", "fat-tree:2", "--sm", "opensm", "--",
               "saquery", "NR", user=NOBODY, group=NOBODY, cwd=public_copy,
               env={"PATH": "/usr/bin"})
    assert done.stdout.count("NodeRecord dump") == 7


@as_another_user
def test_only_the_owner_attaches_unless_the_socket_is_given_to_a_group(public_copy):
    def attach(*options):
        fabric = Fabric(public_copy / "f.sock", *BARE, *options)
        done = run(public_copy / "bin/madloom", "sim", "exec", "--socket", fabric.socket, "--",
                   "opensm", "-o", "-f", "stdout", user=NOBODY, group=NOBODY, extra_groups=[],
                   cwd="/", env={"PATH": "/usr/bin"}, status=None)
        fabric.stop()
        return done.stdout + done.stderr

    assert "f.sock: Permission denied" in attach()
    assert "SUBNET UP" in attach("--group", grp.getgrgid(NOBODY).gr_name)


def test_processes_that_it_did_not_start_are_left_alone(tmp_path):
    run("bash", "-c", f"{MADLOOM} sim run fat-tree:4 -- ibhosts > >(sleep 0.3; wc -l >count)",
        cwd=tmp_path)
    assert (tmp_path / "count").read_text() == "16\n"


def test_opensm_that_cannot_bring_the_subnet_up_is_a_failure(tmp_path):
    (tmp_path / "net").write_text('Hca 1 "h"\n[1] "s"[1]\n\nSwitch 2 "s"\n[1] "h"[1]\n\n'
                                  'do Error "s" 100 0x19\n')
    done = madloom("sim", "run", tmp_path / "net", "--sm", "opensm", "--fast-timeouts",
                   "--opensm-args=-s 1", "--", "true", status=1)
    assert "could not bring the subnet up" in done.stderr


def test_opensms_log_and_configuration_outlast_a_run(tmp_path):
    madloom("sim", "run", *BARE, "--", "opensm", "-c", "saved.conf", cwd=tmp_path)
    madloom("sim", "run", "fat-tree:2", "--sm", "opensm", "--opensm-args=-f own.log", "--", "true",
            cwd=tmp_path)
    madloom("sim", "run", *BARE, "--", "opensm", "-o", "-F", "saved.conf", cwd=tmp_path)
    assert "SUBNET UP" in (tmp_path / "own.log").read_text()


def test_sysfs_tree_keeps_no_adapter_of_an_earlier_run(tmp_path):
    (tmp_path / "class/infiniband/users_own").mkdir(parents=True)
    for name in ("core0000", host(1)):
        madloom("sim", "run", *BARE, "--sysfs", tmp_path, "--host", name, "--", "true")
    assert sorted(os.listdir(tmp_path / "class/infiniband")) == ["mlx5_0", "users_own"]


def test_endless_line_is_refused(serve):
    with open("/dev/zero") as zeros:
        assert "stdin:1: a line" in serve(*BARE).ctl(stdin=zeros, status=2).stderr
