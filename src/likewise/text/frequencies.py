"""How common words are in a language."""

from functools import cache

from likewise.text.languages import CODES

_BANDS = 500  # each is a hundredth of a power of ten, so these reach down to one word in 100,000


@cache
def word_frequencies(language: str) -> dict[str, float]:
    """Each common word's share of running text, by wordfreq. Empty if it has no list for the language."""
    from wordfreq import available_languages, read_cBpack

    for code, path in available_languages("small").items():
        if CODES.get(code) == language:
            return {word: 10 ** (-at / 100) for at, band in enumerate(read_cBpack(path)[:_BANDS]) for word in band}
    return {}
