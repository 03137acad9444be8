"""What a word is: likewise's own rules, and each preset's."""

import re
import unicodedata
from collections.abc import Callable

from icu4py.breakers import WordBreaker

# Invisible marks that only steer hyphens, direction or emoji style. NFKC would glue ™ to its word as "tm".
_UNMARKED = {**dict.fromkeys(map(ord, "\u00ad\u200e\u200f\u2060\ufe0f\ufeff")), ord("™"): " ", ord("´"): "'"}
# Words that ICU or the breaks below would split: c++, c#, u.s.a. The breaks are for what ICU would join: end.next.
_WHOLE = re.compile(r"(?<![a-z0-9])([a-z]+\+\+(?![a-z])|[a-z]#(?![a-z0-9])|(?:[a-z]\.)+[a-z](?![^\W_]))")
_BREAKS = re.compile(r"""[_:;"]|(?<!\d)\.|\.(?!\d)""")
_NOT_ASCII_LETTERS = re.compile("[^a-z0-9]")
_LETTER_DIGIT_OR_EMOJI = re.compile(r"[^\W_]|[\u2600-\u27bf\U0001f000-\U0001faff]")


def fold(text: str) -> str:
    """One spelling for texts that differ only in letter case or Unicode form."""
    if text.isascii():
        return text.lower()
    folded = unicodedata.normalize("NFKC", text.translate(_UNMARKED)).casefold()
    # Folding turns the Turkish İ into i with a second dot.
    return unicodedata.normalize("NFKC", folded.replace("i\u0307", "i").replace("’", "'"))


def words(text: str) -> list[str]:
    """The folded words of a text in any script."""
    if text.isascii() and text.isalnum():
        return [text.lower()]
    found = []
    for place, piece in enumerate(_WHOLE.split(fold(text))):
        if place % 2:
            found.append(piece)
        elif piece:
            segments = WordBreaker(_BREAKS.sub(" ", piece), "")
            found += [segment.strip().rstrip("'") for segment in segments if _LETTER_DIGIT_OR_EMOJI.search(segment)]
    return found


def _sklearn_words(text: str) -> list[str]:
    return re.findall(r"\w\w+", text.lower())


def _gensim_words(text: str) -> list[str]:
    """As `gensim.utils.simple_preprocess`."""
    return [word for word in re.findall(r"[^\W\d]+", text.lower()) if 2 <= len(word) <= 15 and word[0] != "_"]


PRESET_WORDS: dict[str, Callable[[str], list[str]]] = {
    "sklearn": _sklearn_words,
    "gensim": _gensim_words,
    "textbook": lambda text: text.lower().split(),
}


def character_grams(text: str, lengths: range, stop_words: frozenset[str]) -> list[str]:
    """The character n-grams of each run between spaces, without accents or punctuation, and with `_` at its ends.

    So PS-LX350H and pslx350h are the same.
    """
    grams = []
    for run in fold(text).split():
        bare = _NOT_ASCII_LETTERS.sub("", run) if run.isascii() else _letters(run)
        if bare and bare not in stop_words:
            padded = f"_{bare}_"
            grams += [padded[at : at + n] for n in lengths for at in range(len(padded) - n + 1)] or [padded]
    return grams


def _letters(run: str) -> str:
    unaccented = unicodedata.normalize("NFC", re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFD", run)))
    return "".join(letter for letter in unaccented if unicodedata.category(letter)[0] in "LMN")


def segments(text: str) -> list[str]:
    """A text as it is written, cut at the edges of its words."""
    return list(WordBreaker(text, ""))
