"""Mark where two values differ."""

from collections.abc import Iterator
from itertools import groupby

import regex
from rapidfuzz.distance import Indel, Levenshtein, Opcodes

# A word or any one character, with the space after it. In scripts with no spaces, each character stands alone.
_WORD = regex.compile(r"(?:(?:(?![\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}])\w)+|\X)\s*")
_LETTER = regex.compile(r"\X")
_RESPELLED = 0.7  # words that are at least this alike are compared letter by letter

_Run = tuple[bool, str, str]  # whether the texts differ here, and what each has


def marked_differences(text: str, other: str) -> tuple[list[str], list[str]]:
    """Each text in pieces. Every second piece, from the second, is not in the other. Letter case is ignored."""
    words, runs = (_WORD.findall(text), _WORD.findall(other)), list[_Run]()
    for differs, a, b in _runs(Indel.opcodes(*map(_keys, words)), *words):
        if differs and Indel.normalized_similarity(a.strip().casefold(), b.strip().casefold()) >= _RESPELLED:
            letters = _LETTER.findall(a), _LETTER.findall(b)
            runs += _runs(Levenshtein.opcodes(*map(_keys, letters)), *letters)
        else:
            runs.append((differs, a, b))
    return _pieces([run[:2] for run in runs]), _pieces([run[::2] for run in runs])


def _keys(tokens: list[str]) -> list[str]:
    return [token.strip().casefold() for token in tokens]


def _runs(steps: Opcodes, tokens: list[str], others: list[str]) -> Iterator[_Run]:
    for differs, group in groupby(steps, lambda step: step.tag != "equal"):
        run = list(group)
        own, other = tokens[run[0].src_start : run[-1].src_end], others[run[0].dest_start : run[-1].dest_end]
        yield differs, "".join(own), "".join(other)


def _pieces(runs: list[tuple[bool, str]]) -> list[str]:
    """Join the runs into unmarked and marked pieces in turn. A space at the end is never marked."""
    pieces = [""]
    for differs, text in runs:
        body = text.rstrip()
        for is_marked, part in ((differs, body), (False, text[len(body) :])):
            if part and is_marked == len(pieces) % 2:
                pieces.append("")
            pieces[-1] += part
    return pieces
