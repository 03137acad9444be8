"""Turn similarities into a ranked list, with a filter, a prior and diversity."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from likewise.arrays import Array
from likewise.corpus.corpus import Corpus
from likewise.corpus.vectors import Vectors
from likewise.engine.rows import all_products, best_positions
from likewise.results.explain import part_frame
from likewise.results.tables import Wanted
from likewise.schema.roles import parse_field
from likewise.values.frames import as_text

# The item that is last by the prior keeps this share of its score.
_LEAST_PRIOR = 0.25
# Diversity chooses among this many of the best for each result, within bounds.
_POOL_PER_RESULT, _SMALLEST_POOL, _LARGEST_POOL = 5, 100, 2000


@dataclass(frozen=True)
class Steering:
    """The options that change a ranking."""

    where: str | None = None
    prior: str | None = None
    diversity: float = 0.0
    weights: Sequence[str] = ()


class Ranker:
    """Ranks any number of score lists under the same options."""

    def __init__(self, corpus: Corpus, steering: Steering, wanted: Wanted) -> None:
        self._corpus, self._wanted = corpus, wanted
        self._diversity = steering.diversity
        self._passing = corpus.records.passing(steering.where)
        self._factors = corpus.vectors.factors(steering.weights) if steering.weights else None
        self.mass = corpus.vectors.rows.mass if self._factors is None else corpus.vectors.mass(self._factors)
        self._prior: tuple[str, Array] | None = None
        if steering.prior:
            field = parse_field("tags", steering.prior, corpus.records.frame.columns)
            percentiles = corpus.records.percentiles(field.name)
            strength = 1.0 if field.weight is None else field.weight
            self._prior = field.name, (_LEAST_PRIOR + (1 - _LEAST_PRIOR) * percentiles**2) ** strength

    def as_seeds(self, vectors: Vectors) -> Vectors:
        """Vectors for the left side of a product, under this steering's field weights."""
        return vectors if self._factors is None else vectors.reweighted(self._factors)

    def scores(self, seeds: Vectors) -> Array:
        """The score of each seed with each item."""
        return seeds.rows.finish(self._corpus.queries.products(seeds.rows), seeds.rows.mass[:, None], self.mass)

    @property
    def can_skip(self) -> bool:
        """Whether `best` may take the place of `scores` and `choose`."""
        is_plain = self._factors is None and not self._prior and not self._diversity
        return is_plain and bool(self._wanted.k) and self._corpus.queries.can_skip

    def best(self, row: tuple[Array, Array, float], left_out: int | None = None) -> tuple[Array, Array]:
        """The positions to show for one seed, and their scores."""
        return self._corpus.queries.best(row, self._wanted.k or 1, self._wanted.min_score, self._passing, left_out)

    def choose(self, values: Array, left_out: Array) -> tuple[Array, Array]:
        """The positions to show, in order, and their scores. `values` is overwritten."""
        values[left_out] = 0
        if self._passing is not None:
            values *= self._passing
        if self._prior:
            values = np.round(values * self._prior[1], 9)
        k = self._wanted.k
        if not self._diversity:
            chosen = best_positions(values, k, self._wanted.min_score)
            return chosen, values[chosen]
        size = min(max(_POOL_PER_RESULT * (k or _LARGEST_POOL), _SMALLEST_POOL), _LARGEST_POOL)
        pool = best_positions(values, k and max(k, size), self._wanted.min_score)
        chosen = np.concatenate([self._diverse(pool[:size], values, k or size), pool[size:]])[:k]
        return chosen, values[chosen]

    def _diverse(self, pool: Array, values: Array, k: int) -> Array:
        """Maximal marginal relevance (Carbonell and Goldstein, 1998), with the best value counted as 1."""
        if not len(pool):
            return pool
        members = self._corpus.vectors.take(pool)
        seeds = self.as_seeds(members).rows
        gain = (1 - self._diversity) * values[pool] / values[pool[0]]
        overlap = np.zeros(len(pool))
        order = []
        for _ in range(min(k, len(pool))):
            order.append(int(np.argmax(gain - self._diversity * overlap)))
            gain[order[-1]] = -np.inf
            products = all_products(seeds.take(np.array(order[-1:])), members.rows)[0]
            overlap = np.maximum(overlap, seeds.finish(products, seeds.mass[order[-1]], seeds.mass))
        return pool[order]

    def prior_parts(self, chosen: Array, scores: Array) -> list[pl.DataFrame]:
        """The part of each score that is due to the prior, for `--why`."""
        if not self._prior:
            return []
        name, factors = self._prior
        cells = as_text(self._corpus.records.column(name).gather(chosen))
        return [part_frame(np.arange(len(chosen)), name, "(prior)", cells, scores - scores / factors[chosen])]
