"""Compare many items with each other, in this process (`local_joiner`) or on a cluster."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from functools import cached_property

import numpy as np
import polars as pl

from likewise.arrays import Array
from likewise.engine.exact.candidates import Prices
from likewise.engine.rows import Hits
from likewise.errors import LikewiseError
from likewise.pairs.restrictions import Allowed
from likewise.records.records import Records
from likewise.values import limits

_SAMPLED_PAIRS, _FEWEST_SAMPLED = 5_000_000, 400
_PAIRS_AT_ONCE = 50_000_000
_TIES_PER_ITEM = 500  # with fewer, leaving them out costs more than it saves


def surplus(kinds: Array, k: int) -> Array:
    """Which items come after the first k + 1 of their kind. All False unless such ties are many."""
    if np.square(np.bincount(kinds), dtype=np.float64).sum() <= _TIES_PER_ITEM * len(kinds):
        return np.zeros(len(kinds), bool)
    return pl.DataFrame({"kind": kinds}).select(pl.int_range(pl.len()).over("kind") > k).to_series().to_numpy()


class Joiner(ABC):
    """Joins sets of items, each given as sorted positions in `records`, or as None for all.

    Hits have those positions too, and come in batches by row. An item never pairs with itself.
    """

    records: Records
    allowed: Allowed
    streams = False  # whether `nearest` gives its batches without holding them all

    def nearest(
        self, left: Array | None, right: Array | None, k: int | None, min_score: float | None
    ) -> Iterator[Hits]:
        """Each left item's k best right items, in order."""
        self.check_size(left, right, k, min_score)
        return self._nearest(left, self._without_surplus(right, k) if k else right, k, min_score)

    def both_ways(self, left: Array, right: Array, k: int, min_score: float | None) -> tuple[Hits, Hits]:
        """Each left item's k best right items, and the reverse. The sides share no item, and neither is empty."""
        forward, backward = (self.nearest(*sides, k, min_score) for sides in ((left, right), (right, left)))
        return Hits.joined(list(forward)), Hits.joined(list(backward))

    def pairs(self, min_score: float) -> Iterator[Hits]:
        """Each pair that reaches `min_score`, once, in source order."""
        self._check_pairs(np.arange(len(self.records)), min_score)
        return self._pairs(min_score, None)

    def pairs_among(self, items: Array, min_score: float) -> Iterator[Hits]:
        """As `pairs`, for these items and in their order."""
        self._check_pairs(items, min_score)
        return self._pairs(min_score, items)

    def has_more_pairs(self, items: Array, min_score: float, most: float) -> bool:
        """Whether these items have more than so many pairs, judging by those of a small sample."""
        if len(items) ** 2 <= 2 * most:
            return False
        size = min(len(items), max(_FEWEST_SAMPLED, int(10 * len(items) / max(most, 1) ** 0.5)))
        sample = np.sort(np.random.default_rng(0).choice(items, size, replace=False))
        return sum(len(hits.rows) for hits in self._pairs(min_score, sample)) * (len(items) / size) ** 2 > most

    def _check_pairs(self, items: Array, min_score: float) -> None:
        if self.has_more_pairs(items, min_score, limits.RESULT_ROWS / 10):
            self.check_size(items, np.sort(items), None, min_score, each_pair_once=True)

    def pairs_above_prices(self, left: Array, right: Array, prices: Prices, min_score: float | None) -> Hits:
        """The pairs that `prices` keeps, by row. Neither side may be empty."""
        kept: list[Hits] = []
        runs = min(len(left), 1 + len(left) * len(right) // _PAIRS_AT_ONCE)
        for some in np.array_split(left[np.argsort(prices.asked[left])], runs):
            least = max(min_score or 0, prices.asked[some].min() + prices.asked[right].min() - 1e-9)
            kept += map(prices.sift, self._nearest(np.sort(some), right, None, least))
        hits = Hits.joined(kept)
        return hits.where(np.argsort(hits.rows, kind="stable"))

    @cached_property
    def twins(self) -> Array:
        """For each item, the first with the same vector and restrictions. An empty item has no twin but itself."""
        return self._first_alike(self._fingerprints())

    def _first_alike(self, prints: Array) -> Array:
        keys = pl.DataFrame({f"key{n}": key for n, key in enumerate([*prints.T, *self.allowed.values])})
        first = keys.with_row_index().select(pl.col("index").first().over(keys.columns)).to_series().to_numpy()
        return np.where(np.isnan(prints[:, 0]), np.arange(len(first)), first)

    def _without_surplus(self, right: Array | None, k: int) -> Array | None:
        """Leave out all but the first k + 1 copies of a vector. The rest would be rescored, and never chosen."""
        items = np.arange(len(self.records)) if right is None else right
        is_surplus = surplus(self.twins[items], k)
        return np.asarray(items[~is_surplus]) if is_surplus.any() else right

    @abstractmethod
    def _fingerprints(self) -> Array: ...

    @abstractmethod
    def explain(self, hits: Hits) -> pl.Series:
        """The parts of each pair's score."""

    @abstractmethod
    def _nearest(
        self, left: Array | None, right: Array | None, k: int | None, min_score: float | None
    ) -> Iterator[Hits]: ...

    @abstractmethod
    def _pairs(self, min_score: float, among: Array | None) -> Iterator[Hits]: ...

    def check_size(
        self,
        left: Array | None,
        right: Array | None,
        k: int | None,
        min_score: float | None,
        each_pair_once: bool = False,
    ) -> None:
        """Refuse a join whose result would pass the limit, judging by a sample of its left items."""
        size, other_size = (len(self.records if side is None else side) for side in (left, right))
        most = min(k or other_size, other_size)
        if most <= limits.RESULTS_PER_ITEM or size * most <= limits.RESULT_ROWS:
            return
        sample = np.unique(np.random.default_rng(0).integers(size, size=max(16, min(256, _SAMPLED_PAIRS // most))))
        found = sum(
            len(hits.rows)
            for hits in self._nearest(sample if left is None else np.sort(left[sample]), right, k, min_score)
        )
        estimate = found * size / len(sample) / (1 + each_pair_once)
        if estimate > limits.RESULT_ROWS:
            cure = "Raise `--min-score`" + (
                ", or lower `-k`." if k else "; for many copies of one row, use `--groups=True`."
            )
            rounded = float(f"{estimate:.2g}")
            raise LikewiseError(
                f"There would be about {rounded:,.0f} pairs; the limit is {limits.RESULT_ROWS:,}. {cure}"
            )
