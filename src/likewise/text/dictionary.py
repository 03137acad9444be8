"""Tell real words and names from typing errors, by wordfreq's word lists."""

from collections.abc import Iterable


def known_words(words: Iterable[str]) -> set[str]:
    """Those of these words, in lower case, that are in use in any of about 40 languages.

    The long English list is included, because it has names from everywhere. A call takes a third of a second.
    """
    wanted, known = set(words), set[str]()
    if wanted:
        from wordfreq import available_languages, read_cBpack

        for path in (available_languages("small") | {"en": available_languages("large")["en"]}).values():
            for band in read_cBpack(path):
                known |= wanted.intersection(band)
    return known
