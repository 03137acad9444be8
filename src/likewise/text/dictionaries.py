"""Tell real words from typing errors, with the word lists of pyspellchecker."""

from functools import cache

import polars as pl
from spellchecker import SpellChecker

from likewise.text.languages import CODES

_LISTED = {CODES[code]: code for code in SpellChecker.languages() if code in CODES}


def real_words(words: pl.Series, language: str) -> frozenset[str]:
    """Those of the words that are in English or in the language. They must be in lower case, without accents."""
    lists = [_dictionary(_LISTED[name]) for name in {"english", language} & _LISTED.keys()]
    return frozenset(words.filter(words.is_in(pl.concat(lists).implode())))


@cache
def _dictionary(code: str) -> pl.Series:
    words = pl.Series(list(SpellChecker(language=code)), dtype=pl.String)
    bare = words.str.normalize("NFD").str.replace_all(r"([\p{Latin}\p{Cyrillic}])\p{Mn}+", "$1")
    return bare.str.replace_many({"ß": "ss", "œ": "oe", "æ": "ae"})
