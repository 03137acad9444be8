"""Take out of a text what is not its words: HTML, and what the user asks to ignore."""

import html
import re

import polars as pl

from likewise.errors import LikewiseError

# Only HTML's own names, so that List<String> and <ann@example.org> stay.
_TAG_NAMES = """
    a abbr address article aside audio b big blockquote body br button caption center cite code col colgroup dd del
    details div dl dt em embed figcaption figure font footer form h[1-6] head header hr html i iframe img input ins kbd
    label li link main mark meta nav noscript o:p ol option p picture pre q s section select small source span strike
    strong sub summary sup table tbody td tfoot th thead time title tr tt u ul video wbr
"""
# "a <b and c> d" is no tag: a tag's first attribute has a value.
_ATTRIBUTES = r"(?:\s+[\w:-]+\s*=[^<>]*)?"
_MARKUP = (
    rf"(?is)</?(?:{'|'.join(_TAG_NAMES.split())}){_ATTRIBUTES}\s*/?>"
    r"|<!--.*?-->|<!doctype[^<>]*>|<script[\s>].*?</script>|<style[\s>].*?</style>"
)
_ENTITY = r"&(?:[A-Za-z][A-Za-z0-9]{1,30}|#[0-9]{1,7}|#[xX][0-9A-Fa-f]{1,6});"


def without_html(texts: pl.Series) -> pl.Series:
    """Tags become spaces, and entities their characters."""
    texts = texts.str.replace_all(_MARKUP, " ")
    rows = texts.str.contains(_ENTITY).arg_true()
    if len(rows):
        entity = re.compile(_ENTITY)
        texts = texts.scatter(rows, [entity.sub(lambda m: html.unescape(m[0]), text) for text in texts.gather(rows)])
    return texts


def without_matches(texts: pl.Series, patterns: tuple[str, ...]) -> pl.Series:
    """Matches of Python regular expressions become spaces."""
    for pattern in patterns:
        try:
            compiled = re.compile(pattern)
        except re.error as error:
            raise LikewiseError(f"--ignore {pattern!r} is not a regular expression: {error}.") from None
        texts = pl.Series([compiled.sub(" ", text) for text in texts], dtype=pl.String)
    return texts
