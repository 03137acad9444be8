"""What is worked out for each item before anything is known of the others. It is all that a saved index needs."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import polars as pl

from likewise.arrays import Array
from likewise.text.counts import Counts

# `near` is ordered by falling cosine, and is null for a word with no vector.
NEAR_WORDS = pl.Schema({"word": pl.String(), "near": pl.List(pl.String), "cosine": pl.List(pl.Float64)})


@dataclass(frozen=True)
class Features:
    """Counts and embeddings go by field name. Number fields have neither: they are read from the records.

    For the `soft` measure, `near` has a row of NEAR_WORDS for each word of the text fields.
    """

    counts: dict[str, Counts]
    embeddings: dict[str, Array] = field(default_factory=dict)
    near: pl.DataFrame | None = None
    # The identity of the model or word vectors. Features made by different ones must never meet.
    made_by: str | None = None
    # For queries: the share of each one's words that name tags. The tags count for just that much.
    coverage: dict[str, Array] = field(default_factory=dict)

    @classmethod
    def stacked(cls, parts: Sequence[Features]) -> Features:
        """The items of all the parts."""
        if len(parts) == 1:
            return parts[0]
        near = [part.near for part in parts if part.near is not None]
        return cls(
            {name: Counts.stacked([part.counts[name] for part in parts]) for name in parts[0].counts},
            {name: np.concatenate([part.embeddings[name] for part in parts]) for name in parts[0].embeddings},
            pl.concat(near).unique("word", keep="first", maintain_order=True) if near else None,
            next((part.made_by for part in parts if part.made_by), None),
        )

    def take(self, positions: Array) -> Features:
        """The given items."""
        counts = {name: counts.take(positions) for name, counts in self.counts.items()}
        return replace(
            self, counts=counts, embeddings={name: rows[positions] for name, rows in self.embeddings.items()}
        )
