"""A measure fitted to one collection: it gives the vectors of the items, and of queries against them."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np
import polars as pl
from scipy import sparse

from likewise.arrays import Array, scale_rows, unit_dense
from likewise.corpus.balance import Richness, field_weights, variety
from likewise.corpus.survey import Survey, survey
from likewise.corpus.vectors import Block, Vectors
from likewise.fields.features import Features
from likewise.fields.gensim import GensimTerms
from likewise.fields.lexicon import Lexicon
from likewise.fields.number import NumberLine
from likewise.fields.soft import SoftWords
from likewise.records.records import Records
from likewise.settings import Settings
from likewise.text.counts import Counts
from likewise.values.frames import as_text

# The share of a `semantic` score that comes from the embeddings. The words keep names and codes apart.
_MEANING_SHARE = 0.6


@dataclass(frozen=True)
class Space:
    """By field name. `shapes` counts each field's sparse and dense columns."""

    lexicons: dict[str, Lexicon]
    soft: dict[str, SoftWords | GensimTerms]
    lines: dict[str, NumberLine]
    shapes: dict[str, tuple[int, int]]
    weights: dict[str, float]

    @classmethod
    def of(cls, records: Records, surveys: Mapping[str, Survey], settings: Settings) -> Space:
        """From the surveys of the text and tags fields. Of the records, only the number fields are read."""
        space, richness, shapes = cls({}, {}, {}, {}, {}), {}, {}
        for field in records.roles.fields:
            name = field.name
            if field.kind == "number":
                line = space.lines[name] = NumberLine.fit(records.numbers(name).values, field.scale, name)
                richness[name], shapes[name] = Richness(1, line.information), (len(line.points), 0)
                continue
            found = surveys[name]
            lexicon = space.lexicons[name] = found.lexicon.without_rare()
            richness[name] = lexicon.richness._replace(
                variety=variety(found.signatures) if len(records.roles.fields) > 1 else 1
            )
            shapes[name] = len(lexicon), found.dense_width
            if found.anchors is not None and settings.preset != "gensim":
                soft = space.soft[name] = SoftWords.fit(lexicon, found.anchors)
                shapes[name] = len(soft.keys), 0
        space.weights.update(field_weights(records.roles.fields, richness))
        space.shapes.update({name: shapes[name] for name in space.weights})
        return space

    @classmethod
    def fit(cls, records: Records, features: Features, settings: Settings) -> tuple[Space, Vectors]:
        """The space of a collection that is all here, and its items' vectors."""
        fields, surveys, aligned = records.roles.fields, {}, {}
        for field in fields:
            if field.kind != "number":
                surveys[field.name], aligned[field.name] = survey(field, features, settings, len(fields) > 1)
        space = cls.of(records, surveys, settings)
        for name, lexicon in space.lexicons.items():
            if len(lexicon) < len(surveys[name].lexicon):
                aligned[name] = lexicon.align(features.counts[name])
            if surveys[name].anchors is not None and features.near is not None and settings.preset == "gensim":
                space.soft[name] = GensimTerms.fit(lexicon, aligned[name], features.near)
        return space, space.encode(features, len(records), numbers=number_columns(records), aligned=aligned)

    def encode(
        self,
        features: Features,
        size: int,
        against_items: bool = True,
        numbers: Mapping[str, tuple[Array, pl.Series]] | None = None,
        aligned: Mapping[str, Counts] | None = None,
    ) -> Vectors:
        """The vectors of `size` items. Fields that they lack are empty. `aligned` has counts that need no aligning.

        Terms that the collection lacks add to a vector's length. They keep their columns only if the items are
        to meet each other, rather than the collection's items.
        """
        blocks = {}
        for name, (width, dense_width) in self.shapes.items():
            if name in features.counts:
                block = self._block(name, features, (aligned or {}).get(name))
                blocks[name] = block.cropped(width) if against_items else block
            elif numbers and name in numbers:
                values, cells = numbers[name]
                blocks[name] = Block(self.lines[name].encode(values), np.isfinite(values), cells=cells)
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


def number_columns(records: Records) -> dict[str, tuple[Array, pl.Series]]:
    """For each number field, its values and its cells as they were written."""
    names = [field.name for field in records.roles.fields if field.kind == "number"]
    return {name: (records.numbers(name).values, as_text(records.column(name))) for name in names}
