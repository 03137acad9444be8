"""Records with their features and vectors: what every job works on."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, TypeVar

import numpy as np
import polars as pl

from likewise.arrays import Array
from likewise.corpus.query_scorer import QueryScorer
from likewise.corpus.space import Space
from likewise.corpus.vectors import Vectors
from likewise.errors import LikewiseError
from likewise.fields import fields_of
from likewise.fields.base import Field
from likewise.fields.features import Features
from likewise.fields.terms import TermField
from likewise.io.read.outlines import Outline
from likewise.notices import counted, log
from likewise.records.records import Records
from likewise.settings import Settings
from likewise.values.frames import column_of

Kind = TypeVar("Kind")
_SUMMED_IN_ORDER = 8  # NumPy adds fewer numbers one by one, so `query_row` gets the very same mass


@dataclass(frozen=True)
class Corpus:
    """Items with their features. A corpus is immutable, and its vectors are computed on first use."""

    records: Records
    features: Mapping[str, Features]
    settings: Settings
    whole: Corpus | None = None  # for a view that compares hidden columns: the corpus that its scores come from
    fingerprints: Mapping[str, str] | None = None  # of the documents that were read: see `ParsedDocuments`
    outlines: Mapping[str, Outline] | None = None  # of the same documents, by `text_key`

    def __reduce__(self) -> tuple[Any, ...]:
        # No derived state.
        return Corpus, (self.records, self.features, self.settings, self.whole, self.fingerprints, self.outlines)

    def __len__(self) -> int:
        return len(self.records)

    @cached_property
    def fields(self) -> dict[str, Field[Any]]:
        """The fields, by name."""
        return fields_of(self.records.roles.fields, self.settings)

    def fields_like(self, kind: Callable[..., Kind]) -> dict[str, Kind]:
        """The fields of this class."""
        return {name: field for name, field in self.fields.items() if isinstance(field, kind)}  # type: ignore[arg-type, misc]

    @cached_property
    def _fitted(self) -> tuple[Space, Vectors]:
        if self.whole is not None:
            return self.whole.space, self.whole.vectors.showing(self.fields)
        space, vectors = Space.fit(self.fields, self.features)
        notice_empty(self.records, np.flatnonzero(~vectors.masses.any(axis=1)))
        return space, vectors

    @property
    def space(self) -> Space:
        """The fields' statistics and weights."""
        return self._fitted[0]

    @property
    def vectors(self) -> Vectors:
        """The items' vectors."""
        return self._fitted[1]

    @cached_property
    def queries(self) -> QueryScorer:
        """The object that scores queries against the items."""
        return QueryScorer(self.vectors.rows)

    def encode_queries(self, texts: Sequence[str], against_items: bool = True) -> Vectors:
        """See `Space.encode_queries`."""
        if self.whole is not None and not self.fields_like(TermField):
            raise LikewiseError("None of the texts or tags that are compared is shown, so words cannot be looked up.")
        if self.records.roles.has_embedding and not self.fields_like(TermField):
            raise LikewiseError("Words cannot be compared with vectors. Name a column with `--text` too.")
        column = column_of("text", texts).cast(pl.String)
        return self.space.encode_queries(column, self.features, self.fields, against_items)

    def query_row(self, text: str) -> tuple[Array, Array, float]:
        """The sparse columns, values and mass of one query."""
        spans, fields = self.vectors.spans, self.fields_like(TermField)
        own = [
            (span, fields[span.name].weigh_query(self.space.statistics[span.name], text))
            for span in spans
            if span.name in fields
        ]
        found = [(span, *row) for span, row in own if row]
        if not own or len(found) < len(own) or len(spans) >= _SUMMED_IN_ORDER:
            return self.encode_queries([text]).rows.row(0)
        if len(spans) == 1:
            return found[0][1], found[0][2], found[0][3] or 1.0
        total, mass = sum(self.space.weights.values()), 0.0
        for span, _, _, filled in found:
            mass += span.weight / total * filled
        columns = np.concatenate([columns + span.columns.start for span, columns, _, _ in found])
        return columns, np.concatenate([values * span.scale for span, _, values, _ in found]), mass or 1.0

    def check(self) -> None:
        """Refuse items that could be saved but never compared."""
        for name, field in self.fields.items():
            field.check(self.features[name])

    def take(self, positions: Array) -> Corpus:
        """The items at these positions."""
        features = {name: own.take(positions) for name, own in self.features.items()}
        return Corpus(self.records.take(positions), features, self.settings)

    def updated(self, more: Corpus) -> Corpus:
        """With further items. One with a known id takes the place of that item, and the rest come last."""
        records = self.records.followed_by(more.records)
        last = records.spelled_ids.to_frame("id").with_row_index().group_by("id", maintain_order=True).last()
        both = Corpus(records, stacked_features([self.features, more.features]), self.settings)
        return both if len(last) == len(both) else both.take(last["index"].to_numpy())

    def recounted(self) -> Corpus:
        """With the records counted again, by today's word rules."""
        frame = self.records.frame
        return replace(self, features={n: f.recount(f.cells(frame), self.features[n]) for n, f in self.fields.items()})


def stacked_features(parts: Sequence[Mapping[str, Features]]) -> dict[str, Features]:
    """Each field's features for the items of all the parts."""
    return {name: Features.stacked([part[name] for part in parts]) for name in parts[0]}


def notice_empty(records: Records, empty: Array) -> None:
    """Say how many items have nothing to compare."""
    if len(empty):
        names = records.spelled_ids if records.origins is None else records.origins
        ids = ", ".join(names.gather(empty[:3])) + (", ..." if len(empty) > 3 else "")
        log.warning("Nothing to compare in %s (id %s): the score is 0 with all.", counted(len(empty), "item"), ids)
