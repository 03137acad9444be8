"""In a text that also has real HTML, comparisons and tags that a sentence names are kept."""

import polars as pl
import pytest

from likewise.values.markup import without_html

KEPT = [
    'The picker <input type="date"> fails if a<b and c>d.',
    'Clicking <a href="/help"> does nothing',
    "Use <select name='size' multiple> here, unless x<p or q>y",
    "Loop while i<a && j>2 or n<u - 1 and m>0",
    'It stops if a<b and s == "x" or c>d',
    "Link it with <a> first",
]


def seen(text):
    return " ".join(without_html(pl.Series([text])).item().split())


@pytest.mark.parametrize("text", KEPT)
@pytest.mark.parametrize("html", ["{}", "<p>{}</p>", "{}<br>", "<b>{}</b>", "<b></b><a href=x></a>{}", "{}<b></b>"])
def test_prose_is_whole_whatever_html_is_around_it(html, text):
    assert seen(html.format(text)) == text


@pytest.mark.parametrize(
    ("html", "text"),
    [
        ("<p>See <video controls muted>this</video> now</p>", "See this now"),
        ('<form>Your name <input type="text"> is needed</form>', "Your name is needed"),
        ('<p>Tick<input checked disabled type="checkbox">it</p>', "Tick it"),
        ("<p>one<hr noshade />two</p>", "one two"),
    ],
)
def test_real_elements_are_taken_out(html, text):
    assert seen(html) == text
