"""Find the pairs of sentences that are alike, in documents that may share a passage.

The engine first joins all blocks, of a few sentences each, by their rare word pairs. That takes time in step with the
text. Only around those anchors is each sentence then scored with each.
"""

from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import polars as pl

from likewise.alignment.boilerplate import MOST_HOLDERS
from likewise.alignment.tasks import Tasks, join, join_on
from likewise.alignment.wording import Documents, Wording
from likewise.arrays import Array, Sparse, ranges, runs_matrix, starts_of, with_values
from likewise.engine.exact.candidates import PairRule
from likewise.engine.rescoring import score_pairs
from likewise.engine.rows import Hits, Rows

_BLOCK_BYTES = 400
# The summed weight of the word pairs that two blocks share; and of all anchors of two documents, to look for a summary.
_ANCHOR, _ANCHORS_OF_SUMMARY = 1.4, 2.0
_NEAR, _FAR = 1, 12  # in blocks around an anchor
_ANCHORS_AT_ONCE, _TILES_AT_ONCE = 20_000, 100_000
_NEAREST_BY_MEANING = 5


def find_anchors(
    wording: Wording, chosen: Array | None, rule: PairRule | None, anchoring: float | None, tasks: Tasks | None
) -> list["Anchors"]:
    """The anchors, in batches of whole pairs of documents.

    `chosen` limits the first documents, and `rule` their pairs. Sentences that score `anchoring` are anchors too,
    whatever their words.
    """

    def joined(rows: Rows, owners: Array, k: int | None, min_score: float) -> Hits:
        left, right, allows = _sides(wording, owners, chosen, rule)
        right = left if k and right is None else right
        asked = rows.take(left), None if right is None else rows.take(right), k, min_score, allows
        hits = join_on(tasks, *asked) if tasks else join(*asked, wording.settings.threads)
        return hits.renumbered(left, left if right is None else right)

    blocks = Blocks(wording)
    hits = joined(
        replace(Rows.of(blocks.rare_pairs(), wording.settings.device), ceiling=np.inf), blocks.owners, None, _ANCHOR
    )
    if anchoring is not None:
        rows, others, scores = joined(wording.rows, wording.sentences.owners, _NEAREST_BY_MEANING, anchoring)
        more = Hits(blocks.of_sentence[rows], blocks.of_sentence[others], scores + _ANCHOR)
        hits = Hits.joined([hits, more.as_pairs() if chosen is None else more])
    pair = Hits(blocks.owners[hits.rows], blocks.owners[hits.others], hits.scores).keys()
    order = np.argsort(pair, kind="stable")
    hits, pair = hits.where(order), pair[order]
    step = min(_ANCHORS_AT_ONCE, len(pair) // tasks.blocks_for(0) + 1) if tasks else _ANCHORS_AT_ONCE
    cuts = np.unique(np.searchsorted(pair, pair[::step]))
    return [blocks.anchors_of(hits.where(np.arange(*run))) for run in pairwise([*cuts, len(pair)])]


class Anchors(NamedTuple):
    """Pairs of blocks that share wording. Each block is given by its document, and its number in that."""

    documents: Array
    other_documents: Array
    blocks: Hits

    def alone(self) -> tuple[Array, "Anchors"]:
        """The documents that these anchors lie in, and the anchors with those documents numbered from 0."""
        chosen, places = np.unique([self.documents, self.other_documents], return_inverse=True)
        own, other = places.reshape(2, -1)
        return chosen, Anchors(own, other, self.blocks)


class Blocks:
    """Runs of sentences of one document. A tile is a pair of blocks, as `Hits.keys` numbers it."""

    def __init__(self, wording: Documents) -> None:
        self._wording, sentences = wording, wording.sentences
        offsets = starts_of(sentences.sizes)
        numbers = (offsets[:-1] - offsets[sentences.firsts[sentences.owners]]) // _BLOCK_BYTES
        begins = (np.diff(numbers, prepend=-1) != 0) | (np.diff(sentences.owners, prepend=-1) != 0)
        self._starts = np.append(np.flatnonzero(begins), len(begins))
        self.of_sentence, self.owners = np.cumsum(begins) - 1, sentences.owners[begins]
        self._firsts = np.searchsorted(self.owners, np.arange(len(sentences.firsts)))

    def anchors_of(self, hits: Hits) -> Anchors:
        """Pairs of blocks as anchors."""
        own, other = self.owners[hits.rows], self.owners[hits.others]
        return Anchors(own, other, Hits(hits.rows - self._firsts[own], hits.others - self._firsts[other], hits.scores))

    def seeds(self, anchors: Anchors, least: float, threads: int | None) -> pl.DataFrame:
        """pair, row, other and score, of the sentences near the anchors that score at least `least`."""
        own, other, (rows, others, scores) = anchors
        hits = Hits(rows + self._firsts[own], others + self._firsts[other], scores)
        tiles = self._around(hits, Hits(own, other, scores).keys())
        parts = np.array_split(tiles, len(tiles) // _TILES_AT_ONCE + 1)
        rows, others, scores = Hits.joined([self._alike(part, least, threads) for part in parts])
        owners = self._wording.sentences.owners
        pairs = Hits(owners[rows], owners[others], scores).keys()
        return pl.DataFrame({"pair": pairs, "row": rows, "other": others, "score": scores})

    def rare_pairs(self) -> Sparse:
        """A row for each block, such that a product is the summed weight of the word pairs that two blocks share."""
        pairs, weights = self._wording.word_pairs, self._wording.weights
        blocks = runs_matrix(self._starts[:-1], self._starts[1:], pairs.shape[0]) @ pairs
        blocks = with_values(blocks, np.where(weights**-2 < 2 * MOST_HOLDERS, np.sqrt(weights), 0)[blocks.indices])
        blocks.eliminate_zeros()
        return blocks.sorted_indices()

    def _around(self, anchors: Hits, pairs: Array) -> Array:
        """The tiles near the anchors. A summary draws on a long stretch of either side, so strong pairs get more."""
        numbers = np.unique(pairs, return_inverse=True)[1]
        strong = np.bincount(numbers, anchors.scores)[numbers] >= _ANCHORS_OF_SUMMARY
        firsts, tiles = self._firsts, []
        for some, reaches in (
            (anchors, (_NEAR, _NEAR)),
            (anchors.where(strong), (_NEAR, _FAR)),
            (anchors.where(strong), (_FAR, _NEAR)),
        ):
            bounds = [
                (
                    np.maximum(at - reach, firsts[self.owners[at]]),
                    np.minimum(at + reach + 1, firsts[self.owners[at] + 1]),
                )
                for at, reach in zip(some, reaches, strict=False)
            ]
            rows, others = _grids(*bounds[0], *bounds[1])
            tiles.append(rows << 32 | others)
        return pl.Series(np.concatenate(tiles)).unique().sort().to_numpy()

    def _alike(self, tiles: Array, least: float, threads: int | None) -> Hits:
        """The pairs of sentences in these tiles that score at least `least`."""
        starts, left, right = self._starts, tiles >> 32, tiles & 0xFFFFFFFF
        rows, others = _grids(starts[left], starts[left + 1], starts[right], starts[right + 1])
        scores = score_pairs(self._wording.rows, self._wording.rows, rows, others, threads)
        return Hits(rows, others, scores).where(np.flatnonzero(scores >= least))


def _sides(
    wording: Wording, owners: Array, chosen: Array | None, rule: PairRule | None
) -> tuple[Array, Array | None, PairRule]:
    """The units to join, which belong to `owners`, and the rule between them. None for a join of a side with itself."""
    size, other_size = wording.sides
    left = np.flatnonzero(owners < size if chosen is None else np.isin(owners, chosen))
    right = np.flatnonzero((owners >= (0 if other_size is None else size)) & (owners < wording.sides.searched))

    def allows(rows: Array, others: Array) -> Array:
        own, other = owners[left[rows]], owners[right[others]]
        return np.asarray((own != other) & rule(own, other) if rule else own != other)

    return left, None if chosen is None and other_size is None else right, allows


def _grids(starts: Array, stops: Array, other_starts: Array, other_stops: Array) -> tuple[Array, Array]:
    """Each cell of each rectangle."""
    heights = stops - starts
    other_starts, other_stops = np.repeat(other_starts, heights), np.repeat(other_stops, heights)
    return np.repeat(ranges(starts, stops), other_stops - other_starts), ranges(other_starts, other_stops)
