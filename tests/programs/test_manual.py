"""Runs the commands that the manual shows. CONTRIBUTING.md says how to mark a block."""

import os
import re

import pytest

from harness import MADLOOM, SANITIZED, madloom
from pages import FENCED, PAGES, blocks


def is_runnable(block):
    # The project's own scripts build and test it, so CI is already running them.
    only_scripts = all(line.startswith("scripts/") for line in block.text.splitlines())
    return not only_scripts and not block.mark.startswith("not run: ")


@pytest.mark.skipif(SANITIZED, reason="the plain build runs the manual")
@pytest.mark.parametrize(
    "block", [block for page in PAGES for block in blocks(page, "sh") if is_runnable(block)],
    ids=lambda block: block.place)
def test_commands_work_as_shown(block, tmp_path):
    status = int(block.mark.removeprefix("exits with ") or 0)
    # A fabric around the whole block stands in for the reader's real one.
    madloom("sim", "run", "fat-tree:8", "--", "bash", "-eo", "pipefail", "-c", block.text,
            status=status, cwd=tmp_path, timeout=60,
            env=dict(os.environ, PATH=f"{MADLOOM.parent}:{os.environ['PATH']}"))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_commands_are_in_sh_blocks(page):
    others = [block for language in ("", "bash", "shell") for block in blocks(page, language)]
    assert not [block.place for block in others if block.text.startswith("madloom ")]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_a_page_and_heading(page):
    prose = FENCED.sub("", page.read_text())
    for name, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / name if name else page
        assert target.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text().lower(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", text).replace(" ", "-") for text in headings]
