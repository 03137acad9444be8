"""The docs' examples run and print what the docs say, and their links lead somewhere."""

import re
import runpy
from dataclasses import fields
from pathlib import Path

import pytest

import likewise
from likewise.settings import Settings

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


def test_the_python_page_names_the_whole_interface():
    methods = [name for name in vars(likewise.Collection) if not name.startswith("_")]
    text = (ROOT / "docs" / "python.md").read_text()
    names = [*likewise.__all__, *methods, *(field.name for field in fields(Settings))]
    assert [name for name in names if not re.search(rf"[`.]{name}\b", text)] == []
