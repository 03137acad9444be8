"""Undo letters that stand for their look-alikes in another script, such as a Cyrillic о in an English word."""

import re
from functools import cache
from itertools import permutations

import icu
import polars as pl

# The scripts whose letters are confused with each other, and the letters that a text in them is restored to.
_ALPHABETS = {
    "Latin": "[A-Za-z]",
    "Cyrillic": "[А-яЅІЈѕіј]",
    "Greek": "[Α-Ωα-ω]",
    "Armenian": "[Ա-Ֆա-ֆ]",
}
_MIXED = "|".join(rf"\p{{{one}}}\p{{{other}}}" for one, other in permutations(_ALPHABETS, 2))
_SENTENCE, _WORD = re.compile(r"[^.!?]+|[.!?]+"), re.compile(r"[^\W\d_]+")


def without_look_alikes(texts: pl.Series) -> pl.Series:
    """Letters are replaced one for one, so offsets hold. Only sentences with a word of two scripts change."""
    mixed = (texts.str.len_bytes() > texts.str.len_chars()).arg_true()
    mixed = mixed.filter(texts.gather(mixed).str.contains(_MIXED))
    return texts.clone().scatter(mixed, [_restored(text) for text in texts.gather(mixed)]) if len(mixed) else texts


def _restored(text: str) -> str:
    sentences = _SENTENCE.findall(text)
    for place in pl.Series(sentences, dtype=pl.String).str.contains(_MIXED).arg_true():
        sentences[place] = _in_one_script(sentences[place])
    return "".join(sentences)


def _in_one_script(sentence: str) -> str:
    """The sentence in the script that most of its words can be written in."""
    words = set(_WORD.findall(sentence))
    spellings = max((_spellings(words, script) for script in _ALPHABETS), key=len)
    return _WORD.sub(lambda word: spellings.get(word[0], word[0]), sentence)


def _spellings(words: set[str], script: str) -> dict[str, str]:
    """The words that look the same in a script, each with its spelling there."""
    letters, look_alikes = _letters(script), _look_alikes(script)
    return {word: new for word in words if letters.issuperset(new := word.translate(look_alikes))}


@cache
def _letters(script: str) -> frozenset[str]:
    return frozenset(icu.UnicodeSet(f"[[:{script}:]&[:Letter:]]"))


@cache
def _look_alikes(script: str) -> dict[int, str]:
    """For letters of the other scripts, the letter of this one with the same case and confusable skeleton (UTS 39)."""
    checker = icu.SpoofChecker()

    def shape(letter: str) -> tuple[str, bool]:
        return checker.getSkeleton(0, letter), letter.isupper()

    own = {shape(letter): letter for letter in sorted(icu.UnicodeSet(_ALPHABETS[script]), reverse=True)}
    foreign = (letter for other in _ALPHABETS if other != script for letter in _letters(other))
    return {ord(letter): own[key] for letter in foreign if (key := shape(letter)) in own}
