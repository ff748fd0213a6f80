"""Reads commands from the manual, so that tests run the words that users copy."""

import re

from scripts.programs import ROOT


def commands_in(page, heading=None):
    """The lines of the shell blocks on a page, or in one section of it."""
    text = (ROOT / page).read_text()
    if heading:
        text = text.split(f"\n## {heading}\n")[1].split("\n## ")[0]
    blocks = "".join(re.findall(r"```sh\n(.*?)```", text, re.DOTALL)).replace("\\\n", "")
    return [line.strip() for line in blocks.splitlines() if line.strip()]
