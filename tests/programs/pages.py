"""Reads the code blocks of the manual."""

import re
from textwrap import dedent
from typing import NamedTuple

from harness import ROOT

PAGES = [*sorted(ROOT.glob("*.md")), *sorted(ROOT.glob("docs/*.md"))]
FENCED = re.compile(r"^(?: *<!-- ([^\n]*) -->\n)? *```(\w*)\n(.*?)^ *```$", re.M | re.DOTALL)


class Block(NamedTuple):
    place: str
    mark: str  # The text of a comment on the line before it.
    text: str


def blocks(page, language):
    text = page.read_text()
    for found in FENCED.finditer(text):
        if found[2] == language:
            line = text.count("\n", 0, found.start(3))
            yield Block(f"{page.name}:{line}", found[1] or "", dedent(found[3]))
