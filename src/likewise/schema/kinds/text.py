"""Sentences that describe a thing, or that are the item."""

from functools import cached_property

import numpy as np

from likewise.arrays import Array
from likewise.schema.kinds.base import Comparison, Kind
from likewise.schema.kinds.name import Terms
from likewise.schema.profile import Profile, mean_words
from likewise.values.columns import column_key

PROSE_WORDS = 5  # a cell with this many words may be a sentence
LONGEST_NAME = 15  # words


class Text(Kind):
    """Compared by its words."""

    name = "text"
    hints = frozenset({"text", "body", "content", "description", "plot", "overview", "synopsis", "summary", "abstract"})

    @classmethod
    def recognises(cls, profile: Profile) -> bool:
        if profile.words < PROSE_WORDS or (profile.is_listed and mean_words(profile.parts) < 2 * PROSE_WORDS):
            return False
        are_sentences = profile.share(r"\p{L}{3}[.!?]$|[。！？]$") > 0.5 and profile.share(r"\b\p{L}\.") < 0.3
        is_named = column_key(profile.name) in cls.hints and profile.words > 2 * PROSE_WORDS
        return are_sentences or is_named or (profile.words > LONGEST_NAME and mean_words(profile.parts) > 3)

    def compare(self, first: Array, second: Array) -> Comparison:
        close, partial = self.terms.compare(first, second)
        return Comparison(close, partial, np.zeros(len(first)))

    @cached_property
    def terms(self) -> Terms:
        """The distinct values' words."""
        return Terms(self.distinct, False, self.threads)
