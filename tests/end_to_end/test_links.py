"""Every relative link in the Markdown files leads to a file, and to a heading that it has."""

import re

import pytest

from scripts.programs import ROOT

PAGES = sorted([*ROOT.glob("*.md"), *(ROOT / "docs").rglob("*.md")])


def prose_of(page):
    return re.sub(r"```.*?```", "", page.read_text(), flags=re.S)


def anchors_of(page):
    """As GitHub makes them from the headings."""
    headings = re.findall(r"^#+ (.*)", prose_of(page), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def links_of(page):
    """Each relative link's file and anchor."""
    for link in re.findall(r"\]\(([^)]+)\)", re.sub(r"`[^`]*`", "", prose_of(page))):
        if "://" not in link:
            path, _, anchor = link.partition("#")
            yield (page.parent / path).resolve() if path else page, anchor


def broken_links(page):
    return [
        f"{file.name}#{anchor}"
        for file, anchor in links_of(page)
        if not file.exists() or (anchor and anchor not in anchors_of(file))
    ]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_a_pages_links_resolve(page):
    assert broken_links(page) == []


def test_a_missing_file_or_heading_is_found(tmp_path):
    page = tmp_path / "page.md"
    page.write_text("# It's `here`\n[a](#its-here) [b](page.md#gone) [`c`](gone.md) `[d](code)`")
    assert broken_links(page) == ["page.md#gone", "gone.md#"]


def test_the_readme_leads_to_every_page():
    linked = {file for file, _ in links_of(ROOT / "README.md")}
    assert set((ROOT / "docs").rglob("*.md")) <= linked
