"""Move a passage's edges from the ends of sentences to the words where a verbatim copy begins and ends."""

import re
from typing import NamedTuple

from rapidfuzz.distance import LCSseq

_UNSPACED = "\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff"
# A word, or one character of a script that has no spaces.
_TOKEN = re.compile(rf"[{_UNSPACED}]|[^\s{_UNSPACED}\u3000-\u303f\uff00-\uff1f!-/:-@\[-`{{-~“”‘’]+")
_CLOSING = re.compile(r"""[.!?。！？)\]"'”’」]*""")
# An edge moves only to a run of this many equal words. From there it passes over this many changed ones at a time.
_RUN, _CHANGED = 6, 3


class Edge(NamedTuple):
    """Where a passage begins or ends in a text, and how far out and in that place may move."""

    text: str
    outermost: int
    place: int
    innermost: int

    @property
    def is_end(self) -> bool:
        """Whether the passage lies before it."""
        return self.place > self.innermost

    @property
    def trimmed(self) -> int:
        """The place, moved in past any space."""
        if self.is_end:
            return self.innermost + len(self.text[self.innermost : self.place].rstrip())
        return self.innermost - len(self.text[self.place : self.innermost].lstrip())

    def tokens(self) -> tuple[list[re.Match[str]], int]:
        """The words near the edge, from the outside inwards, and how many of them are outside the passage."""
        outside, inside = (
            list(_TOKEN.finditer(self.text, *sorted((self.place, bound))))[:: -1 if self.is_end else 1]
            for bound in (self.outermost, self.innermost)
        )
        return outside + inside, len(outside)

    def beside(self, token: re.Match[str]) -> int:
        """The place just outside a word. An end takes in the marks that close a sentence."""
        closing = _CLOSING.match(self.text, token.end())
        return closing.end() if closing and self.is_end else token.start()


def aligned(first: Edge, second: Edge) -> tuple[int, int]:
    """The place of one edge in both texts."""
    (tokens, outside), (other_tokens, other_outside) = first.tokens(), second.tokens()
    words = ([token[0].casefold() for token in side] for side in (tokens, other_tokens))
    runs = LCSseq.editops(*words).as_matching_blocks()[:-1]
    stops = [(run.a + run.size, run.b + run.size) for run in runs]
    goes_on = len(tokens), len(other_tokens)  # a run that stops here is part of a longer one
    long_inside = [
        run.size >= (_RUN // 2 if stop == goes_on else _RUN) and stop[0] > outside and stop[1] > other_outside
        for run, stop in zip(runs, stops, strict=True)
    ]
    if not any(long_inside):
        return first.trimmed, second.trimmed
    at = long_inside.index(True)
    run = runs[at]
    for earlier in reversed(runs[:at]):
        if earlier.size < 2 or max(run.a - earlier.a, run.b - earlier.b) - earlier.size > _CHANGED:
            break
        run = earlier
    # This close to the sentences' own edges, the words beyond are changed ones, or are equal by chance. That is not so
    # of a whole further sentence.
    if -1 <= run.a - outside == run.b - other_outside <= _CHANGED and not (run.a == run.b == 0 < outside):
        return first.trimmed, second.trimmed
    return first.beside(tokens[run.a]), second.beside(other_tokens[run.b])
