"""A measure fitted to one collection: it gives the vectors of the items, and of queries against them."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np
from scipy import sparse

from likewise.arrays import scale_rows, unit_dense
from likewise.measures.balance import Richness, field_weights, variety
from likewise.measures.features import Features
from likewise.measures.lexicon import Lexicon
from likewise.measures.number_field import NumberLine
from likewise.measures.soft import SoftWords
from likewise.measures.term_matrix import GensimTerms
from likewise.measures.vectors import Block, Vectors
from likewise.settings import Settings
from likewise.tables.frames import as_text
from likewise.tables.records import Records
from likewise.tables.roles import Field
from likewise.text.counts import Counts
from likewise.text.languages import language_of

# The share of a `semantic` score that comes from the embeddings. The words keep names and codes apart.
_MEANING_SHARE = 0.6


@dataclass(frozen=True)
class Space:
    """By field name. `shapes` counts each field's sparse and dense columns."""

    lexicons: dict[str, Lexicon]
    soft: dict[str, SoftWords | GensimTerms]
    shapes: dict[str, tuple[int, int]]
    weights: dict[str, float]

    @classmethod
    def fit(cls, records: Records, features: Features, settings: Settings) -> tuple[Space, Vectors]:
        """The space of a collection, and its items' vectors."""
        space = cls({}, {}, {}, {})
        blocks, richness = {}, {}
        for field in records.roles.fields:
            name = field.name
            if field.kind == "number":
                values = records.numbers(name).values
                line = NumberLine.fit(values, field.scale, name)
                blocks[name] = Block(line.encode(values), np.isfinite(values), cells=as_text(records.column(name)))
                richness[name] = Richness(1, line.information)
                continue
            lexicon, aligned = fit_lexicon(field, features.counts[name], settings)
            space.lexicons[name], richness[name] = lexicon, lexicon.richness
            if field.kind == "text" and len(records.roles.fields) > 1:
                signatures = aligned.matrix @ np.random.default_rng(0).integers(1 << 32, size=len(lexicon))
                richness[name] = richness[name]._replace(variety=variety(signatures[signatures > 0]))
            if field.kind == "text" and features.near is not None:
                if settings.preset == "gensim":
                    space.soft[name] = GensimTerms.fit(lexicon, aligned, features.near)
                else:
                    space.soft[name] = SoftWords.fit(lexicon, features.counts[name], features.near)
            blocks[name] = space._block(name, features, aligned)
        space.weights.update(field_weights(records.roles.fields, richness))
        for name in space.weights:
            dense = blocks[name].dense
            space.shapes[name] = blocks[name].sparse.shape[1], 0 if dense is None else dense.shape[1]
        return space, Vectors.of({name: blocks[name] for name in space.weights}, space.weights)

    def encode(self, features: Features, size: int, against_items: bool = True) -> Vectors:
        """The vectors of `size` outside items. Fields that the features lack are empty.

        Terms that the collection lacks add to a vector's length. They keep their columns only if the outside
        items are to meet each other, rather than the collection's items.
        """
        blocks = {}
        for name, (width, dense_width) in self.shapes.items():
            if name in features.counts:
                block = self._block(name, features)
                blocks[name] = block.cropped(width) if against_items else block
            else:
                blocks[name] = Block(
                    sparse.csr_array((size, width)), np.zeros(size, bool), np.zeros((size, dense_width))
                )
        return Vectors.of(blocks, self.weights)

    def _block(self, name: str, features: Features, aligned: Counts | None = None) -> Block:
        lexicon = self.lexicons[name]
        if name in self.soft and features.near is not None:
            return replace(self.soft[name], lexicon=lexicon).block(features.counts[name], features.near)
        aligned = lexicon.align(features.counts[name]) if aligned is None else aligned
        weights = lexicon.weigh(aligned, unit=True)
        if not weights.data.all():
            weights = weights.copy()
            weights.eliminate_zeros()
        block = Block(weights, np.diff(weights.indptr) > 0, labels=aligned.terms)
        if (share := features.coverage.get(name)) is not None:
            return replace(block, sparse=scale_rows(block.sparse, np.sqrt(share)), filled=block.filled * share)
        if name not in features.embeddings:
            return block
        meaning = unit_dense(features.embeddings[name].astype(np.float64)) * block.filled[:, None]
        return replace(
            block, sparse=block.sparse * np.sqrt(1 - _MEANING_SHARE), dense=meaning * np.sqrt(_MEANING_SHARE)
        )


def fit_lexicon(field: Field, counts: Counts, settings: Settings) -> tuple[Lexicon, Counts]:
    """Only words are stemmed. An item has a tag or has it not."""
    if field.kind == "tags":
        return Lexicon.fit(counts, "none", replace(settings, tf="binary"))
    return Lexicon.fit(counts, "none" if settings.measure == "chars" else language_of(settings), settings)
