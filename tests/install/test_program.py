"""The installed program, with its manual page, completion and unit."""

import re
import shutil
import subprocess

import pytest

from harness import madloom, run


def helps(*command):
    """The help text of every command that has no commands under it."""
    text = madloom(*command, "--help").stdout
    below = re.findall(r"^  (\S+)", text.partition("Subcommands:")[2].split("\n\n")[0], re.M)
    return {k: v for name in below for k, v in helps(*command, name).items()} or {command: text}


def long_options(text):
    return set(re.findall(r"^  (?:-\w,)?(--[\w-]+)", text, re.MULTILINE))


def test_a_stock_tool_gets_the_installed_drop_in(prefix):
    done = run(prefix / "bin/madloom", "sim", "run", "fat-tree:4", "--",
               "sh", "-c", "printenv LD_PRELOAD; ibhosts")
    preloaded, *hosts = done.stdout.splitlines()
    assert preloaded == str(prefix / "lib/madloom/libibumad.so.3")
    assert len(hosts) == 16


def test_the_private_folder_holds_only_our_own_files(prefix):
    assert {path.name for path in (prefix / "lib/madloom").iterdir()} == {
        "http.so", "libibumad.so.3"}
    assert len(list(prefix.rglob("libibumad*"))) == 1


def test_the_exporter_finds_its_http_server(prefix):
    line = [prefix / "bin/madloom", "export", "--sim", "fat-tree:4", "--listen", "127.0.0.1:0"]
    with subprocess.Popen(line, stderr=subprocess.PIPE, text=True) as exporter:
        first_words = exporter.stderr.readline()
        exporter.terminate()
    assert "serving http://127.0.0.1:" in first_words


def test_the_manual_page_has_every_command_and_option(prefix):
    page = run("groff", "-man", "-ww", "-Tascii", "-P-cbou", "-rLL=500n",
               prefix / "share/man/man1/madloom.1")
    assert page.stderr == ""
    parts = re.split(r"^   madloom (.*)\n", page.stdout, flags=re.MULTILINE)
    sections = dict(zip(parts[1::2], parts[2::2]))
    commands = helps()
    assert ("sim", "run") in commands
    for command, text in commands.items():
        shown = set(re.findall(r"[\w-]+", sections[" ".join(command)]))
        lines = [line for line in text.splitlines() if line[:1] == " " and "--help" not in line]
        assert set(re.findall(r"[\w-]+", "\n".join(lines))) - {"REQUIRED"} <= shown


def completions(prefix, *words):
    script = """source "$1"; shift; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1))
                _madloom "$1" "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"; echo "${COMPREPLY[@]}" """
    return run("bash", "-c", script, "-", prefix / "share/bash-completion/completions/madloom",
               prefix / "bin/madloom", *words).stdout.split()


def test_completion_offers_every_command_and_option(prefix):
    for command, text in helps().items():
        assert command[-1] in completions(prefix, *command[:-1], "")
        assert set(completions(prefix, *command, "--")) == long_options(text)


@pytest.mark.parametrize("words, expected", [
    (["sim", "run", "fat-tree:4", "--sm", ""], ["builtin", "opensm", "none"]),
    (["sa", "--format", "=", "j"], ["json"]),
    (["sa", "--format", "="], ["text", "json"]),
    (["sim", "run", "--pcap", ""], []),
    (["sim", "run", "fat-tree:4", "--", "groff"], ["groff"]),
    (["sim", "run", "fat-tree:4", "--", "saquery", "--s"], []),
])
def test_completion_knows_values_and_other_programs(prefix, words, expected):
    assert set(completions(prefix, *words)) == set(expected)


def test_systemd_accepts_the_unit(prefix, tmp_path):
    if not shutil.which("systemd-analyze"):
        pytest.skip("needs systemd")
    text = (prefix / "lib/systemd/system/madloom-export.service").read_text()
    assert (re.search(r"^ExecStart=madloom (\w+)", text, re.MULTILINE)[1],) in helps()
    unit = tmp_path / "madloom-export.service"
    unit.write_text(text.replace("ExecStart=", f"ExecStart={prefix}/bin/"))
    assert unit.name not in run("systemd-analyze", "verify", "--man=no", unit).stderr
