"""Split a query into the words that score, the phrases that must be there, and what must not."""

import re
from collections.abc import Callable
from typing import NamedTuple

# A quote that follows a letter or a digit, as in 5" disk, opens no phrase. A minus before a digit is a sign.
_OPERATOR = re.compile(r"""(?:(?<!\S)(-)|(?<![a-zA-Z0-9]))["“„«]([^"“”„«»]*)["”“»]|(?<!\S)-([^\W\d_]\S*)""")
_MARK = re.compile('["“„«-]')  # far quicker to look for
_RUN, _CODE_MARK = re.compile(r"\S+"), re.compile(r"[\d_@]")
_WORD = re.compile(r"\w+(?:[-‐'’]\w+)*")
# A longer query is pasted prose, whose quotes and dashes are punctuation.
MOST_WORDS = 20


class Query(NamedTuple):
    """`words` holds the required phrases too."""

    words: str
    required: list[str]
    excluded: list[str]

    @property
    def has_operators(self) -> bool:
        """Whether anything is required or excluded."""
        return bool(self.required or self.excluded)


def has_ignored_operators(text: str) -> bool:
    """Whether a query seems to have operators, but is too long for that. One phrase alone may have any length."""
    return len(text.split()) > MOST_WORDS and bool(_OPERATOR.search(text)) and not _OPERATOR.fullmatch(text.strip())


def parse(text: str) -> Query:
    """Read "a phrase", -word and -"a phrase". Any other quote or minus is plain text."""
    if not _MARK.search(text):
        return Query(text.strip(), [], [])
    if has_ignored_operators(text):
        return Query(text, [], [])
    required, excluded = [], []

    def take(found: re.Match[str]) -> str:
        minus, phrase, word = found.groups()
        if minus or word:
            excluded.append(word or phrase)
            return " "
        required.append(phrase)
        return f" {phrase} "

    return Query(_OPERATOR.sub(take, text).strip(), required, excluded)


def with_free_words(text: str, replace: Callable[[str], str]) -> str:
    """The query with `replace` applied to each word that is not quoted, excluded or part of a code."""

    def free(run: re.Match[str]) -> str:
        return run[0] if _CODE_MARK.search(run[0]) else _WORD.sub(lambda word: replace(word[0]), run[0])

    pieces, start = [], 0
    for found in _OPERATOR.finditer(text):
        pieces += [_RUN.sub(free, text[start : found.start()]), found[0]]
        start = found.end()
    return "".join(pieces) + _RUN.sub(free, text[start:])
