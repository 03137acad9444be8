"""Compare many items with each other in this process."""

from collections.abc import Iterator
from functools import cached_property

import numpy as np
import polars as pl

from likewise.arrays import Array
from likewise.corpus.corpus import Corpus
from likewise.engine.exact import plain
from likewise.engine.exact.candidates import PairSearch, Prices, search_of
from likewise.engine.rows import Hits
from likewise.pairs.joiner import Joiner, surplus
from likewise.pairs.restrictions import Allowed, Restrictions
from likewise.parallel import in_order
from likewise.results.explain import explain
from likewise.values import limits

_FREQUENT = 256  # a column that this many items fill may be part of a template
_ROWS_AT_ONCE = 2048
_SMALLEST_WINDOW = 512


class LocalJoiner(Joiner):
    """With a `recall`, `nearest` is approximate. The kernels are imported only where they are needed."""

    def __init__(self, corpus: Corpus, restrictions: Restrictions, recall: float | None = None) -> None:
        self.records, self._corpus, self._recall = corpus.records, corpus, recall
        self.allowed, self._threads = Allowed(restrictions, corpus.records), corpus.settings.threads
        self._rows = self.allowed.apart(corpus.vectors.rows)

    def explain(self, hits: Hits) -> pl.Series:
        return explain(self._corpus.vectors, self._corpus.vectors, hits, self._threads)

    def _search(self, left: Array | None, right: Array | None, min_score: float | None) -> PairSearch:
        own, others = (self._rows if side is None else self._rows.take(side) for side in (left, right))
        return search_of(
            own, None if left is None and right is None else others, min_score, self.allowed.rule(left, right)
        )

    def pairs_above_prices(self, left: Array, right: Array, prices: Prices, min_score: float | None) -> Hits:
        """As in `Joiner`, but the engine itself skips the pairs that score too little."""
        from likewise.engine.exact.join import pairs_above_prices

        return pairs_above_prices(self._search(left, right, min_score), left, right, prices, self._threads)

    def both_ways(self, left: Array, right: Array, k: int, min_score: float | None) -> tuple[Hits, Hits]:
        """As in `Joiner`, but in one pass, unless the search is small, approximate, windowed or full of ties."""
        search = self._search(left, right, min_score)
        is_special = (
            self._recall or self.allowed.spans or self._rows.left_sparse is not None or k > limits.RESULTS_PER_ITEM
        )
        has_ties = any(
            surplus(kinds[side], k).any() for side in (left, right) for kinds in (self.twins, self._templates)
        )
        if is_special or has_ties or plain.is_quicker(search):
            return super().both_ways(left, right, k, min_score)
        from likewise.engine.exact.join import nearest_both_ways

        forward, backward = nearest_both_ways(
            search.left, search.right, k=k, min_score=min_score, rule=search.rule, threads=self._threads
        )
        return forward.renumbered(left, right), backward.renumbered(right, left)

    def _fingerprints(self) -> Array:
        return self._rows.fingerprints()

    def _nearest(
        self, left: Array | None, right: Array | None, k: int | None, min_score: float | None
    ) -> Iterator[Hits]:
        own, others = (np.arange(len(self._rows)) if side is None else side for side in (left, right))
        if k and (windows := self._windows(own, others)):
            parts = in_order(lambda sides: self._best(*sides, k, min_score, threads=1), windows, self._threads)
            hits = Hits.joined(list(parts))
            yield hits.where(np.argsort(hits.rows, kind="stable"))
        elif k and self._rows.left_sparse is None and (is_late := surplus(self._templates[others], k)).any():
            from likewise.engine.rescoring import best_of_each

            early = self._best(left, others[~is_late], k, min_score, self._threads)
            yield best_of_each(Hits.joined([early, *self._sharing_rare(own, others[is_late], k, min_score)]), k)
        else:
            yield self._best(left, right, k, min_score, self._threads, self._recall)

    def _best(
        self,
        left: Array | None,
        right: Array | None,
        k: int | None,
        min_score: float | None,
        threads: int | None,
        recall: float | None = None,
    ) -> Hits:
        search = self._search(left, right, min_score)
        if recall:
            from likewise.engine.approximate.search import approximately_best

            hits = approximately_best(search, k, recall, threads)
        elif plain.is_quicker(search):
            hits = plain.plain_hits(search, k)
        else:
            from likewise.engine.exact.join import k_best

            hits = k_best(search, k, threads)
        return hits.renumbered(left, right)

    def _windows(self, left: Array, right: Array) -> list[tuple[Array, Array]]:
        """Under a narrow `--within`, runs of left items with near values, each with the right items within reach."""
        for values, span in self.allowed.spans:
            own, others = (side[np.argsort(values[side])][: np.isfinite(values[side]).sum()] for side in (left, right))
            reach = span * (1 + 1e-6) + 1e-12 * np.abs(values[own])
            starts = np.searchsorted(values[others], values[own] - reach)
            stops = np.searchsorted(values[others], values[own] + reach, "right")
            share = (stops - starts).sum() / max(len(own) * len(others), 1)
            step = max(_SMALLEST_WINDOW, int(share * len(own)))
            if 8 * step <= len(own):
                runs = (slice(at, at + step) for at in range(0, len(own), step))
                return [(np.sort(own[run]), np.sort(others[starts[run].min() : stops[run].max()])) for run in runs]
        return []

    @cached_property
    def _templates(self) -> Array:
        """For each item, the first that is the same in the frequent columns, as form letters are.

        Such items tie for every item that shares no rare column with them, so all but the first few need no search.
        """
        prints = self._rows.fingerprints(self._rows.column_counts >= _FREQUENT)
        return self._first_alike(np.column_stack([prints, self._rows.mass]))

    def _sharing_rare(self, left: Array, right: Array, k: int, min_score: float | None) -> Iterator[Hits]:
        """Each left item's best among the right items that share a rare column with it."""
        from likewise.engine.exact.selection import rescored
        from likewise.engine.rescoring import best_of_each

        search, rare = search_of(self._rows, None, min_score, None), self._rows.column_counts < _FREQUENT
        held = self._rows.sparse[:, rare].astype(bool)
        postings = held[right].T.tocsr()

        def best(start: int) -> Hits:
            rows, others = (held[left[start : start + _ROWS_AT_ONCE]] @ postings).nonzero()
            rows, others = left[start + rows].astype(np.int32), right[others].astype(np.int32)
            counts = self.allowed(rows, others) & (rows != others)
            return best_of_each(rescored(search, rows[counts], others[counts]), k)

        return in_order(best, range(0, len(left), _ROWS_AT_ONCE), self._threads)

    def _pairs(self, min_score: float, among: Array | None) -> Iterator[Hits]:
        rows, rule = self._rows if among is None else self._rows.take(among), self.allowed.rule(among, among)
        if plain.is_quicker(search := search_of(rows, None, min_score, rule)):
            found = iter([plain.plain_hits(search, None, each_pair_once=True)])
        else:
            from likewise.engine.exact.join import pairs_above

            found = pairs_above(rows, min_score=min_score, rule=rule, threads=self._threads)
        return (hits.renumbered(among, among) for hits in found if len(hits.rows))
