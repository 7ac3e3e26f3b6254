"""Builds programs with the library in each way that docs/installing.md shows."""

import os
import re
import shutil

import pytest

from harness import ROOT, madloom, run
from pages import blocks

JOBS = len(os.sched_getaffinity(0))


def recipe(language, word):
    [text] = [block.text for block in blocks(ROOT / "docs/installing.md", language)
              if word in block.text]
    return text


@pytest.fixture
def project(tmp_path):
    """A folder with the source of a program that queries the SA."""
    shutil.copy(ROOT / "examples/list_nodes.cpp", tmp_path)
    return tmp_path


def write_cmake_lists(project, text):
    (project / "CMakeLists.txt").write_text(
        f"cmake_minimum_required(VERSION 3.25)\nproject(user CXX)\n{text}")


def build(source, folder, *options):
    run("cmake", "-S", source, "-B", folder, *options)
    run("cmake", "--build", folder, "--parallel", JOBS, timeout=1200)


def assert_lists_every_node(program):
    assert len(madloom("sim", "run", "fat-tree:4", "--", program).stdout.splitlines()) == 36


def test_the_headers_are_complete_and_hold_nothing_internal(prefix):
    include = prefix / "include"
    assert {path.name for path in (include / "madloom").iterdir()} <= {
        "madloom.hpp", "async", "base", "client", "host", "port", "survey", "topology", "wire"}
    reached = run("g++", "-std=c++20", "-fsyntax-only", "-H", "-Wall", "-Wextra", "-Werror",
                  f"-I{include}", "-xc++", "-", input="#include <madloom/madloom.hpp>").stderr
    assert not re.findall(r"/(tsl|nlohmann|asio|CLI|infiniband)/", reached)


def test_find_package(prefix, project):
    write_cmake_lists(project, recipe("cmake", "find_package"))
    build(project, project / "build", f"-DCMAKE_PREFIX_PATH={prefix}")
    assert_lists_every_node(project / "build/list_nodes")


def test_pkg_config(prefix, project):
    run("sh", "-c", recipe("sh", "pkg-config"), cwd=project,
        env=dict(os.environ, PKG_CONFIG_PATH=prefix / "lib/pkgconfig"))
    assert_lists_every_node(project / "list_nodes")


def test_the_examples_are_a_project_of_their_own(prefix, tmp_path):
    build(prefix / "share/doc/madloom/examples", tmp_path, f"-DCMAKE_PREFIX_PATH={prefix}")
    run("ctest", "--test-dir", tmp_path, "--no-tests=error")


def without(*packages):
    return [f"-DCMAKE_DISABLE_FIND_PACKAGE_{name}=ON" for name in packages]


def test_a_build_without_tests_needs_no_test_package(tmp_path):
    run("cmake", "-S", ROOT, "-B", tmp_path, "-DBUILD_TESTING=OFF", *without("GTest", "benchmark"))
    assert "IBMAD" not in (tmp_path / "CMakeCache.txt").read_text()


def test_fetch_content_builds_the_library_alone_with_clang(project):
    # A repository of the working tree, so that changes count before they are committed.
    repository = project / "madloom.git"
    run("git", "init", "--bare", "--initial-branch=main", repository)
    git = ["git", f"--git-dir={repository}", f"--work-tree={ROOT}", "-c", "user.name=test",
           "-c", "user.email=test@example.org", "-c", "commit.gpgsign=false"]
    run(*git, "add", "--all")
    run(*git, "commit", "--message=Everything")

    # CTest turns BUILD_TESTING on, for the user's own tests.
    write_cmake_lists(project, "include(CTest)\n" + recipe("cmake", "FetchContent"))
    folder = project / "build"
    build(project, folder, f"-DMADLOOM_URL={repository.as_uri()}", "-DCMAKE_CXX_COMPILER=clang++",
          "-DCMAKE_COMPILE_WARNING_AS_ERROR=ON",
          *without("GTest", "benchmark", "CLI11", "PkgConfig"))
    assert not re.findall("ASIO|IBMAD", (folder / "CMakeCache.txt").read_text())
    assert_lists_every_node(folder / "list_nodes")
    run("cmake", "--install", folder, "--prefix", project / "installed")
    assert not (project / "installed").exists()
