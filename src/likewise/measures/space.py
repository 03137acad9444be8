"""A measure fitted to one collection: it gives the vectors of the items, and of queries against them."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np
import polars as pl
from scipy import sparse

from likewise.arrays import unit_rows
from likewise.measures.balance import field_weights
from likewise.measures.features import Features
from likewise.measures.lexicon import Lexicon
from likewise.measures.number_field import NumberLine
from likewise.measures.vectors import Block, Vectors
from likewise.settings import Settings
from likewise.tables.frames import as_text
from likewise.tables.records import Records
from likewise.tables.roles import Field
from likewise.text.counts import Counts
from likewise.text.languages import language_of


@dataclass(frozen=True)
class Space:
    """By field name. `widths` counts each field's columns."""

    lexicons: dict[str, Lexicon]
    widths: dict[str, int]
    weights: dict[str, float]

    @classmethod
    def fit(cls, records: Records, features: Features, settings: Settings) -> tuple[Space, Vectors]:
        """The space of a collection, and its items' vectors."""
        lexicons, blocks, information = {}, {}, {}
        for field in records.roles.fields:
            name = field.name
            if field.kind == "number":
                values = records.numbers(name).values
                line = NumberLine.fit(values, field.scale, name)
                blocks[name] = Block(line.encode(values), np.isfinite(values), cells=as_text(records.column(name)))
                information[name] = line.information
            else:
                lexicons[name], aligned = fit_lexicon(field, features.counts[name], settings)
                blocks[name] = term_block(lexicons[name], aligned)
                information[name] = lexicons[name].information
        weights = field_weights(records.roles.fields, information)
        space = cls(lexicons, {name: blocks[name].sparse.shape[1] for name in weights}, weights)
        return space, Vectors.of({name: blocks[name] for name in weights}, weights)

    def encode(self, features: Features, size: int, against_items: bool = True) -> Vectors:
        """The vectors of `size` outside items. Fields that the features lack are empty.

        Terms that the collection lacks add to a vector's length. They keep their columns only if the outside
        items are to meet each other, rather than the collection's items.
        """
        blocks = {}
        for name, width in self.widths.items():
            if name in features.counts:
                lexicon = self.lexicons[name]
                block = term_block(lexicon, lexicon.align(features.counts[name]))
                blocks[name] = replace(block, sparse=block.sparse[:, :width]) if against_items else block
            else:
                no_cells = pl.Series([], dtype=pl.String).clear(size)
                blocks[name] = Block(sparse.csr_array((size, width)), np.zeros(size, bool), cells=no_cells)
        return Vectors.of(blocks, self.weights)


def fit_lexicon(field: Field, counts: Counts, settings: Settings) -> tuple[Lexicon, Counts]:
    """Tags are not stemmed, and an item has a tag or has it not."""
    if field.kind == "tags":
        return Lexicon.fit(counts, "none", replace(settings, tf="binary"))
    return Lexicon.fit(counts, language_of(settings), settings)


def term_block(lexicon: Lexicon, aligned: Counts) -> Block:
    """Weighted counts at unit length."""
    weights = lexicon.weigh(aligned)
    if not weights.data.all():
        weights = weights.copy()
        weights.eliminate_zeros()
    return Block(unit_rows(weights), np.diff(weights.indptr) > 0, labels=aligned.terms)
