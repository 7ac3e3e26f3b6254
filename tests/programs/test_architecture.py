"""Holds the sources to the table of folders in docs/architecture.md."""

import re

from harness import ROOT

SOURCES = ROOT / "src/madloom"
FLOORS = {folder: int(floor) for floor, folder in re.findall(
    r"^\| (\d+) \| `(\w+)` \|", (ROOT / "docs/architecture.md").read_text(), re.MULTILINE)}


def test_the_table_lists_every_folder():
    assert set(FLOORS) == {path.name for path in SOURCES.iterdir() if path.is_dir()}


def test_includes_run_only_downward():
    wrong = []
    for folder, floor in FLOORS.items():
        allowed = tuple(f"madloom/{other}/" for other in FLOORS
                        if other == folder or FLOORS[other] < floor)
        for path in (SOURCES / folder).rglob("*.[ch]pp"):
            headers = re.findall(r'^#include ["<](madloom/.*|.*\.\./.*)[">]', path.read_text(),
                                 re.MULTILINE)
            wrong += [f"{path.relative_to(SOURCES)} includes {header}" for header in headers
                      if not header.startswith(allowed) or ".." in header]
    assert not wrong
