"""The docs' examples run and print what the docs say, and their links lead somewhere."""

import re
import runpy
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
refresh = runpy.run_path(str(ROOT / "docs" / "refresh.py"))
pages = pytest.mark.parametrize("page", refresh["PAGES"], ids=lambda page: page.name)


@pages
def test_the_page_is_up_to_date(page, request):
    if "--measure s" in page.read_text() and page.name != "commands.md":
        request.getfixturevalue("model")
    text = refresh["refreshed"](page)
    assert page.read_text() == text, "run: python docs/refresh.py"
    assert "\nError:" not in text or "<!-- shows an error -->" in text


@pages
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text())
    assert [target for target in targets if not (page.parent / target).exists()] == []
