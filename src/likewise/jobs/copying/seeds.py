"""Find the pairs of sentences that are alike, in documents that may share a passage.

The engine first joins all blocks, of a few sentences each, by their rare word pairs. That takes time in step with the
text. Only around those anchors is each sentence then scored with each.
"""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import polars as pl

from likewise.arrays import Array, Sparse, ranges, runs_matrix, starts_of, with_values
from likewise.engine.exact.candidates import PairRule
from likewise.engine.exact.join import nearest, pairs_above
from likewise.engine.rescoring import score_pairs
from likewise.engine.rows import Hits, Rows
from likewise.jobs.copying.common import MOST_HOLDERS
from likewise.jobs.copying.wording import Wording
from likewise.notices import progress

_BLOCK_BYTES = 400
# The summed weight of the word pairs that two blocks share; and of all anchors of two documents, to look for a summary.
_ANCHOR, _ANCHORS_OF_SUMMARY = 1.4, 2.0
_NEAR, _FAR = 1, 12  # in blocks around an anchor
_ANCHORS_AT_ONCE, _TILES_AT_ONCE = 20_000, 100_000
_NEAREST_BY_MEANING = 5


def find_seeds(
    wording: Wording, chosen: Array | None, rule: PairRule | None, least: float, anchoring: float | None
) -> Iterator[pl.DataFrame]:
    """The columns pair, row, other and score, in batches of whole pairs of documents.

    `chosen` limits the first documents, and `rule` their pairs. Seeds score at least `least`. Sentences that score
    `anchoring` are anchors too, whatever their words.
    """
    sentences = wording.sentences
    blocks = _Blocks(wording)
    anchors = blocks.anchors(chosen, rule, anchoring)
    pair = Hits(blocks.owners[anchors.rows], blocks.owners[anchors.others], anchors.scores).keys()
    order = np.argsort(pair, kind="stable")
    anchors, pair = anchors.where(order), pair[order]
    cuts = np.unique(np.searchsorted(pair, pair[::_ANCHORS_AT_ONCE]))
    with progress("Aligning", len(pair)) as report:
        for start, stop in zip(cuts, [*cuts[1:], len(pair)], strict=False):
            tiles = blocks.around(anchors.where(np.arange(start, stop)), pair[start:stop])
            parts = np.array_split(tiles, len(tiles) // _TILES_AT_ONCE + 1)
            rows, others, scores = Hits.joined([blocks.alike(part, least) for part in parts])
            pairs = Hits(sentences.owners[rows], sentences.owners[others], scores).keys()
            yield pl.DataFrame({"pair": pairs, "row": rows, "other": others, "score": scores})
            report(stop)


class _Blocks:
    """Runs of sentences of one document. A tile is a pair of blocks, as `Hits.keys` numbers it."""

    def __init__(self, wording: Wording) -> None:
        self._wording, sentences = wording, wording.sentences
        offsets = starts_of(sentences.sizes)
        numbers = (offsets[:-1] - offsets[sentences.firsts[sentences.owners]]) // _BLOCK_BYTES
        begins = (np.diff(numbers, prepend=-1) != 0) | (np.diff(sentences.owners, prepend=-1) != 0)
        self._starts = np.append(np.flatnonzero(begins), len(begins))
        self._of_sentence, self.owners = np.cumsum(begins) - 1, sentences.owners[begins]

    def anchors(self, chosen: Array | None, rule: PairRule | None, anchoring: float | None) -> Hits:
        wording, threads = self._wording, self._wording.settings.threads
        found = Hits.joined(list(self._joined(self._rare_pairs(), chosen, rule)))
        if anchoring is None:
            return found
        left, right, allows = _sides(wording, wording.sentences.owners, chosen, rule)
        right = left if right is None else right
        rows, others, scores = nearest(
            wording.rows.take(left), wording.rows.take(right), k=_NEAREST_BY_MEANING, min_score=anchoring,
            rule=allows, threads=threads,
        ).renumbered(left, right)  # fmt: skip
        more = Hits(self._of_sentence[rows], self._of_sentence[others], scores + _ANCHOR)
        return Hits.joined([found, more.as_pairs() if chosen is None else more])

    def _joined(self, matrix: Sparse, chosen: Array | None, rule: PairRule | None) -> Iterator[Hits]:
        rows = replace(Rows.of(matrix), ceiling=np.inf)
        left, right, allows = _sides(self._wording, self.owners, chosen, rule)
        others, threads = None if right is None else rows.take(right), self._wording.settings.threads
        for hits in pairs_above(rows.take(left), others, min_score=_ANCHOR, rule=allows, threads=threads):
            yield hits.renumbered(left, left if right is None else right)

    def _rare_pairs(self) -> Sparse:
        """A row for each block, such that a product is the summed weight of the word pairs that two blocks share."""
        pairs, weights = self._wording.word_pairs, self._wording.weights
        blocks = runs_matrix(self._starts[:-1], self._starts[1:], pairs.shape[0]) @ pairs
        blocks = with_values(blocks, np.where(weights**-2 < 2 * MOST_HOLDERS, np.sqrt(weights), 0)[blocks.indices])
        blocks.eliminate_zeros()
        return blocks.sorted_indices()

    def around(self, anchors: Hits, pairs: Array) -> Array:
        """The tiles near the anchors. A summary draws on a long stretch of either side, so strong pairs get more."""
        numbers = np.unique(pairs, return_inverse=True)[1]
        strong = np.bincount(numbers, anchors.scores)[numbers] >= _ANCHORS_OF_SUMMARY
        firsts = np.searchsorted(self.owners, np.arange(self.owners[-1] + 2))
        tiles = []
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

    def alike(self, tiles: Array, least: float) -> Hits:
        """The pairs of sentences in these tiles that score at least `least`."""
        starts, left, right = self._starts, tiles >> 32, tiles & 0xFFFFFFFF
        rows, others = _grids(starts[left], starts[left + 1], starts[right], starts[right + 1])
        scores = score_pairs(self._wording.rows, self._wording.rows, rows, others, self._wording.settings.threads)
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
