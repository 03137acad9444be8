"""One key for the ways to write the name of a company, a person or a work."""

import re

import polars as pl

from likewise.schema.legal_forms import without_legal_forms
from likewise.text.words import bare_runs, fold

# O'Brien is one word, and d'Islande is two.
_APOSTROPHE_IN_A_WORD = re.compile(r"(?<!\b[dl])'")


def plain_name(name: str) -> str:
    """A name's words in lower case, without accents and punctuation, and with `and` for `&`."""
    text = _APOSTROPHE_IN_A_WORD.sub("", fold(name)).replace("&", " and ")
    return " ".join(bare_runs(text, punctuation=" "))


def plain_names(cells: pl.Series) -> pl.Series:
    """The `plain_name` of each cell, without `and`. A cell that has no other word is only trimmed.

    Words of ASCII letters or digits need no call to Python, and any other word needs one.
    """
    # SpA is an abbreviation, and Spa is a word.
    spelled_out = cells.str.replace_all(r" ([A-Z])([a-z])([A-Z])\b", " $1 $2 $3")
    lists = spelled_out.str.to_lowercase().str.replace_all(r"[\s|]+", " ").str.split(" ")
    words = lists.explode().drop_nulls().unique()
    special = words.filter(~words.str.contains(r"^(?:[a-z]+|[0-9]+)$"))
    if len(special):
        lists = lists.list.eval(pl.element().replace(special, [plain_name(word) for word in special]))
    plain = (" " + lists.list.join(" ") + " ").str.replace_all(r" (?:(?:and|und)? )+", " ").str.strip_chars()
    return plain.zip_with(plain != "", cells.str.strip_chars()).alias(cells.name)


def name_keys(cells: pl.Series) -> pl.Series:
    """Each name's words in lower case, without accents, punctuation, `&`, `and` and legal form. Nulls stay."""
    return without_legal_forms(plain_names(cells))
