"""The docs' examples run and print what the docs say, and their links lead somewhere."""

import re
import runpy
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
refresh = runpy.run_path(str(ROOT / "docs" / "refresh.py"))
pages = pytest.mark.parametrize("page", refresh["PAGES"], ids=lambda page: page.name)


@pytest.mark.slow
@pages
def test_the_page_is_up_to_date(page, request):
    if "--measure s" in page.read_text() and page.name != "commands.md":
        request.getfixturevalue("model")
    text = refresh["refreshed"](page)
    assert page.read_text() == text, "run: python docs/refresh.py"
    assert "\nError:" not in text or "<!-- shows an error -->" in text


def anchors(page):
    """The anchors that GitHub makes of a page's headings."""
    headings = re.findall(r"^#+ (.*)", page.read_text("utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", sorted({*refresh["PAGES"], *ROOT.glob("*.md")}), ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    broken = []
    for link in re.findall(r"\]\((?!https?:)([^)]+)", page.read_text("utf-8")):
        path, _, anchor = link.partition("#")
        target = page.parent / path if path else page
        if not target.exists() or (anchor and anchor not in anchors(target)):
            broken.append(link)
    assert broken == []
