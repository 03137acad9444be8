"""Tell real words from typing errors.

pyspellchecker's dictionaries have no misspellings, but few names. wordfreq's lists have names from everywhere, and
common misspellings too, so they suit a check that must rather keep a row than lose one.
"""

from collections.abc import Iterable
from functools import cache

import polars as pl
from spellchecker import SpellChecker

from likewise.text.languages import CODES

_LISTED = {CODES[code]: code for code in SpellChecker.languages() if code in CODES}


def real_words(words: pl.Series, language: str) -> frozenset[str]:
    """The words that are in the dictionary of English or of the language. Give them in lower case, unaccented."""
    return frozenset(words.filter(words.is_in(pl.concat(_dictionaries(language)).implode())))


def is_real_word(word: str, language: str) -> bool:
    """As `real_words`, but quicker for one word."""
    return any((listed == word).any() for listed in _dictionaries(language))


def words_in_use(words: Iterable[str]) -> set[str]:
    """Those of these words, in lower case, that are in use in any of about 40 languages.

    A call takes a third of a second.
    """
    wanted, known = set(words), set[str]()
    if wanted:
        from wordfreq import available_languages, read_cBpack

        for path in (available_languages("small") | {"en": available_languages("large")["en"]}).values():
            for band in read_cBpack(path):
                known |= wanted.intersection(band)
    return known


def _dictionaries(language: str) -> list[pl.Series]:
    return [_dictionary(_LISTED[name]) for name in {"english", language} & _LISTED.keys()]


@cache
def _dictionary(code: str) -> pl.Series:
    words = pl.Series(list(SpellChecker(language=code)), dtype=pl.String)
    bare = words.str.normalize("NFD").str.replace_all(r"([\p{Latin}\p{Cyrillic}])\p{Mn}+", "$1")
    return bare.str.replace_many({"ß": "ss", "œ": "oe", "æ": "ae"})
