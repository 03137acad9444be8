"""Whether two titles that differ may name one work. Each is given as its `title_key`."""

import re
from collections.abc import Collection

from likewise.records.title_words import DIGITS
from likewise.text.languages import function_words

_ARTICLE = re.compile(r"^(the|an?) ")
_LETTERS_FOR_A_SLIP = 4
_FEWEST_SHARED = 2  # words, not counting such as "of" and "the"


def is_misspelled(typed: str, title: str, most: int, known: Collection[str] = ()) -> bool:
    """Whether the titles differ only by spaces, an article and at `most` so many slips. A `known` word is no slip."""
    from rapidfuzz import distance

    ours, theirs = _words(typed), _words(title)
    one, other = "".join(ours), "".join(theirs)
    if one == other:
        return True
    if _numbers(ours) != _numbers(theirs) or all(word in known for word in set(ours) - set(theirs)):
        return False
    return bool(distance.OSA.distance(one, other) <= min(most, min(len(one), len(other)) // _LETTERS_FOR_A_SLIP))


def is_reworded(one: str, other: str) -> bool:
    """Whether one title has all the words of the other, or a long title has one word replaced."""
    ours, theirs = set(_words(one)), set(_words(other))
    fewer, more = sorted((ours - theirs, theirs - ours), key=len)
    shared = len((ours & theirs).difference(function_words("english")))
    if fewer:  # two numbers tell the parts of a series apart
        return len(more) == 1 and shared > _FEWEST_SHARED and not (_numbers(fewer) and _numbers(more))
    return shared >= _FEWEST_SHARED


def _words(key: str) -> list[str]:
    return [DIGITS.get(word, word) for word in _ARTICLE.sub("", key).split()]


def _numbers(words: Collection[str]) -> list[str]:
    return [word for word in words if word.isdigit()]
