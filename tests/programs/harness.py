"""Runs madloom, and stock programs on its fabrics."""

import json
import os
import re
import select
import subprocess
import sys
import textwrap
import time
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("MADLOOM_BUILD", ROOT / "build"))
TOOLS = ROOT / "build/tools"
MADLOOM = BUILD / "bin/madloom"
SANITIZED = "MADLOOM_SANITIZE:BOOL=ON" in (BUILD / "CMakeCache.txt").read_text()

for name in ("MADLOOM_SOCKET", "SIM_HOST"):
    os.environ.pop(name, None)
os.environ["PATH"] += ":/usr/sbin"
if SANITIZED:
    # The runtime must come first in a stock program. Its own leaks are not ours to report.
    os.environ["LD_PRELOAD"] = subprocess.check_output(
        ["g++", "-print-file-name=libasan.so"], text=True).strip()
    # A cancelled thread, as OpenSM has, leaves its frames poisoned unless they are off the stack.
    os.environ["ASAN_OPTIONS"] = "detect_leaks=0:detect_stack_use_after_return=1"


def shared(name):
    """A file of the folder beside the project. The test is skipped without it."""
    path = ROOT.parent / "shared" / name
    if not path.exists():
        pytest.skip(f"needs ../shared/{name}")
    if SANITIZED and path.stat().st_size > 100_000:
        pytest.skip("a large fabric is for the ordinary build")
    return path


def newest(program):
    """That program of rdma-core 65. The test is skipped without it."""
    path = TOOLS / "rdma-core/sbin" / program
    if not path.exists():
        pytest.skip("needs rdma-core 65 from conda-forge")
    return path


def run(*command, status=0, timeout=120, **options):
    """The finished process, which must have exited with `status` unless that is None."""
    if "input" not in options:
        options.setdefault("stdin", subprocess.DEVNULL)
    done = subprocess.run([str(word) for word in command], capture_output=True, text=True,
                          errors="replace", timeout=timeout, **options)
    assert status in (None, done.returncode), f"{done.args}\n{done.stdout[-2000:]}\n{done.stderr}"
    return done


def madloom(*arguments, **options):
    return run(MADLOOM, *arguments, **options)


def until(condition, seconds=30):
    """Waits for something that another process is doing, and returns the condition's value."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "it did not happen in time"
        time.sleep(0.02)
    return value


def fields(text):
    """The `Name:.....value` lines of a stock tool."""
    return dict(re.findall(r"^\s*([\w /]+?):?\.{2,}(.*)$", text, re.MULTILINE))


def host(number):
    """The name of a fat tree's host."""
    return f"host{number:05} mlx5_0"


def client(code):
    """The command of a small program that has umad_calls.py."""
    prelude = ("import errno, os, select, sys\n"
               f"sys.path.insert(0, {str(Path(__file__).parent)!r})\n"
               "from umad_calls import *\n")
    return sys.executable, "-Buc", prelude + textwrap.dedent(code)


def cpu_seconds(process):
    return int(Path(f"/proc/{process.pid}/schedstat").read_text().split()[0]) / 1e9


def megabytes(process):
    status = Path(f"/proc/{process.pid}/status").read_text()
    return int(re.search(r"VmHWM:\s+(\d+)", status)[1]) / 1024


def open_files(process):
    return len(os.listdir(f"/proc/{process.pid}/fd"))


class Fabric:
    """A running `madloom sim serve`."""

    def __init__(self, socket, topology, *options):
        self.socket = socket
        self.folder = socket.parent
        self.children = []
        self.log = socket.with_suffix(".log")
        environment = dict(os.environ, ASAN_OPTIONS="detect_stack_use_after_return=1")
        with self.log.open("w") as log:
            self.process = subprocess.Popen(
                [MADLOOM, "sim", "serve", topology, "--socket", socket, *map(str, options)],
                stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=log, env=environment)
        select.select([self.process.stdout], [], [], 120)
        os.set_blocking(self.process.stdout.fileno(), False)
        if self.process.stdout.readline() != b"ready\n":
            self.process.kill()
            self.process.wait()
            pytest.fail(f"the fabric did not start:\n{self.log.read_text()}")

    def command(self, *command, host=None):
        hosts = [host] if isinstance(host, str) else host or []
        return [MADLOOM, "sim", "exec", "--socket", self.socket,
                *(f"--host={name}" for name in hosts), "--", *map(str, command)]

    def run(self, *command, host=None, **options):
        return run(*self.command(*command, host=host), cwd=self.folder, **options)

    def output(self, *command, **options):
        return self.run(*command, **options).stdout

    def fields(self, *command, **options):
        return fields(self.output(*command, **options))

    def start(self, *command, host=None, **options):
        """A program in the background. It is killed when the fabric stops."""
        options = {"stdin": subprocess.DEVNULL, "stdout": subprocess.DEVNULL, **options}
        child = subprocess.Popen(self.command(*command, host=host), cwd=self.folder, text=True,
                                 **options)
        self.children.append(child)
        return child

    def ctl(self, *words, **options):
        return madloom("sim", "ctl", "--socket", self.socket, *words, **options)

    def stats(self):
        return json.loads(self.ctl("stats").stdout)

    def lid(self, node):
        return int(re.search(r"\tlid (\d+)", self.ctl("dump", node).stdout)[1])

    def stop(self):
        for child in self.children:
            child.kill()
            child.wait()
        if self.process.poll() is None:
            self.process.terminate()
            try:
                assert self.process.wait(30) == 0, self.log.read_text()
            finally:
                self.process.kill()
        else:
            assert self.process.returncode in (0, -9), self.log.read_text()
