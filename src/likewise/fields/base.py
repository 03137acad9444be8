"""What every kind of field does, and the values that it exchanges with the layers above."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Generic, NamedTuple, TypeVar

import polars as pl

from likewise.arrays import Array, Sparse
from likewise.fields.features import Features
from likewise.schema.roles import FieldSpec
from likewise.settings import Settings
from likewise.values.caching import cached_on_owner
from likewise.values.frames import as_text

Tool = TypeVar("Tool")


@dataclass
class SharedTools:
    """The settings, term counters and models that the fields of one collection share."""

    settings: Settings
    field_count: int

    @cached_on_owner
    def tool(self, make: Callable[[Settings], Tool]) -> Tool:
        """A counter or a model, which is made once, on first use."""
        return make(self.settings)

    def __reduce__(self) -> tuple[Any, ...]:
        return SharedTools, (self.settings, self.field_count)  # tools cannot be pickled


class Richness(NamedTuple):
    """How informative a field's average filled cell is. This decides the field's default weight."""

    terms: float
    information: float  # the summed idf of those terms, over the largest possible idf
    variety: float = 1.0  # from 0 if all cells are the same to 1 if all differ


@dataclass(frozen=True)
class Statistics:
    """What a field knows of the whole collection. Each kind adds what it needs to encode."""

    richness: Richness
    width: int  # of the sparse part of its vectors
    dense_width: int
    entries: int  # about how many values all its vectors hold


@dataclass(frozen=True)
class Encoded:
    """One field of some items. A row has length 1, or is empty. `notes` go to the field's `explain`."""

    sparse: Sparse
    filled: Array
    notes: Any
    dense: Array | None = None
    left: Sparse | None = None  # see `Rows.left_sparse`


class Overlap(NamedTuple):
    """What some pairs of items share in one field. `rows` and `others` are their positions in each side's notes."""

    rows: Array
    others: Array
    # For each sparse column that both items of a pair fill: the pair's number, the column and the product.
    pairs: Array
    columns: Array
    products: Array
    dense: Array  # each pair's product of the dense parts
    scales: tuple[float, float]  # what each side's vectors were multiplied by, to give the field its weight


class Parts(NamedTuple):
    """Named parts of the products of some pairs. A string stands for the same term in every part."""

    pairs: Array
    terms: pl.Series | str
    other_terms: pl.Series | str
    shares: Array


Known = TypeVar("Known", bound=Statistics)


class Field(ABC, Generic[Known]):
    """One thing that is compared. Its cells become features, then statistics, and then vectors."""

    stores: tuple[type, ...]  # the types of its features, for a saved index
    is_text = False
    splits = True  # whether `combine` takes several summaries, as on a cluster
    runs_model = False  # a model stays on the main thread, where Ctrl-C reaches it

    def __init__(self, spec: FieldSpec, shared: SharedTools) -> None:
        self.spec, self.shared, self.settings = spec, shared, shared.settings

    def cells(self, frame: pl.DataFrame) -> pl.Series:
        """The field's columns, joined into one."""
        columns = [frame[name] for name in self.spec.columns]
        texts = [each.list.join("\n") if each.dtype == pl.List(pl.String) else as_text(each) for each in columns]
        if len(texts) == 1:
            return texts[0]
        return pl.select(pl.concat_str(map(pl.lit, texts), separator="\n", ignore_nulls=True)).to_series()

    @abstractmethod
    def extract(self, cells: pl.Series, known: Features | None) -> Features:
        """The features of a batch of items, each from its own cell. `known` has those of the collection so far."""

    def complete(self, features: Features, known: Features | None) -> Features:
        """Add the features that are quicker to compute for all batches at once."""
        return features

    def recount(self, cells: pl.Series, features: Features) -> Features:
        """Saved features, with all that depends on the word rules worked out again."""
        return features

    def check(self, features: Features) -> None:
        """Refuse items that could be saved but never compared."""

    def check_source(self, known: Features) -> None:
        """Refuse a model or a file of vectors that did not make these features."""

    @abstractmethod
    def gather(self, features: Features) -> tuple[Any, Features]:
        """A summary of some items for `combine`; and their features, with any work that `encode` can reuse."""

    @abstractmethod
    def combine(self, summaries: Sequence[Any]) -> Known:
        """The statistics of a collection, from the summaries of its parts."""

    @abstractmethod
    def encode(self, statistics: Known, features: Features) -> Encoded:
        """The vectors of items. Columns past the collection's own stand for terms that it lacks."""

    def encode_queries(self, statistics: Known, texts: pl.Series, known: Features) -> Encoded | None:
        """The vectors of free texts, or None if a text says nothing about this field."""
        return None

    def weigh_query(self, statistics: Known, text: str) -> tuple[Array, Array, float] | None:
        """As `encode_queries` for one text, far sooner: columns, values and how filled it is. None if it cannot."""
        return None

    @abstractmethod
    def explain(self, own: Any, other: Any, overlap: Overlap) -> Iterator[Parts]:
        """Split each pair's product into named parts, given the notes of both sides."""
