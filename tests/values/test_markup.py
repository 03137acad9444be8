"""HTML is taken out once, in cells and in files alike. A tag that a text only names stays."""

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from likewise import Collection
from likewise.io.read.sources import read_table
from likewise.settings import Settings
from likewise.values.markup import protected, without_html

NAMED = [
    "Crash when <select> is empty",
    "use <b> or <i>",
    "<div>",
    "<div> is not rendered",
    "<p> is not closed",
    "Put <script> before </body>",
    "Missing </div> in the footer",
    "Adding <script> breaks the menu, and so does <style>.",
    'Crash when <input type="date"> is empty',
    "Replace <br> with <p>",
    "The <br> tag is ignored",
    "Wrap it in <b> and </b> first",
    "An empty <div></div> collapses",
    "Typing `<b>x</b>` or `<br>` fails",
    "Returns List<Option> or Box<A>, says <ann@example.org>",
    "if a <b and c> d",
]
HTML = {
    "H<sub>2</sub>O": "H2O",
    "10<sup>2</sup> m<sup>2</sup>": "10^2 m2",
    "good.<br /><br />Bad": "good. Bad",
    "line one <br> line two<BR/>three": "line one line two three",
    "<p>One</p><p>gr<b>eat</b></p>": "One great",
    "<p>One<p>Two": "One Two",
    "<ul>\n <li> one\n <li> two\n</ul>": "one two",
    "this is <b> very </b> good": "this is very good",
    'see <a href="x" title="a > b">this</a> <img src=y> now': "see this now",
    "<div hidden><my-card>x</my-card><script async>if (a<b) go()</script><!-- no --></div>": "x",
    '<div class="a"><p>Cut</p><b>sho': "Cut sho",
    "<p>Crash when <select> is empty</p>": "Crash when <select> is empty",
    "Crash when <table> is empty.<br />Fix it": "Crash when <table> is empty. Fix it",
    "<p>&lt;b&gt;x&lt;/b&gt; &amp;amp; caf&eacute;</p>": "<b>x</b> &amp; café",
}


def seen(text):
    return " ".join(without_html(pl.Series([text])).item().split())


@pytest.mark.parametrize(("text", "expected"), [*zip(NAMED, NAMED, strict=True), *HTML.items()])
def test_a_cell_and_a_file_read_alike(text, expected, write):
    assert seen(text) == expected
    for name in ("html/a.html", "txt/a.txt"):
        assert seen(read_table(write(name, text).parent, Settings())["text"].item()) == expected


def test_a_text_reads_the_same_in_any_company():
    texts = pl.Series([*NAMED, None, "plain", *HTML])
    before = texts.to_list()
    assert without_html(texts).to_list() == [without_html(texts[at : at + 1]).item() for at in range(len(texts))]
    assert texts.to_list() == before


@given(st.lists(st.sampled_from([*"<>&`/ a\n", "<b>", "</b>", "<br>", "&lt;", "&amp;", "<!--", "-->"])).map("".join))
@pytest.mark.slow
def test_protected_text_comes_back_as_it_was(text):
    assert without_html(protected(pl.Series([text]))).item() == text


def test_named_tags_tell_tickets_apart(run):
    assert float(run("compare", NAMED[0], "Crash when <table> is empty").out) < 0.9
    assert float(run("compare", "H<sub>2</sub>O", "H2O").out) == 1


@pytest.mark.parametrize(
    ("markdown", "expected"),
    [
        ("Crash when <select> is empty", "Crash when <select> is empty"),
        ("- <select>\n- <p> too", "<select> <p> too"),
        ("H<sub>2</sub>O and **bo**ld", "H2O and bold"),
        ("Type `<b>x</b>` or `&amp;`", "Type <b>x</b> or &amp;"),
        ("&lt;b&gt;x&lt;/b&gt;", "<b>x</b>"),
    ],
)
def test_markdown(markdown, expected, write):
    assert seen(read_table(write("d/a.md", markdown).parent, Settings())["text"].item()) == expected


@pytest.mark.slow
def test_marks_keep_a_named_tag():
    assert Collection(NAMED).mark("Crash when <table> is empty", ["table"]) == ["Crash when <", "table", "> is empty"]
