"""Recommend items to a person, from the items' content and from other people's ratings."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import polars as pl

from likewise.arrays import Array, Sparse, reciprocal, row_sums, scale_rows
from likewise.engine.rows import Hits, Rows, with_dense_products
from likewise.notices import counted, log, progress
from likewise.ranking.ranker import Ranker, Steering
from likewise.recommend.rating_matrix import RatingMatrix
from likewise.results.explain import as_lists, part_frame, parts_of
from likewise.results.tables import Wanted, ranked_list

# The weights of ratings and content, each scaled to a best of 1. An item that nobody liked has only content.
_TASTE_SHARE, _CONTENT_SHARE, _CONTENT_ALONE = 0.7, 0.3, 0.6
_USERS_AT_ONCE = 32
_PAIRS_AT_ONCE = 1_000_000  # of a rated item and a result, in the reasons
_NAMED_ITEMS = 3


class Blend(NamedTuple):
    """For one person, the factors of the content score and of the score from shared ratings."""

    content: Array
    taste: float


class Recommender:
    """Ranks items by a person's profile: the sum of the vectors of the rated items, each times its liking."""

    def __init__(self, audience: RatingMatrix, ranker: Ranker, by_content_alone: bool = False) -> None:
        self._corpus, self._ranker = audience.corpus, ranker
        self._seeds = ranker.as_seeds(audience.corpus.vectors)
        self._likings, self._taste = audience.likings, None if by_content_alone else audience.taste

    def lists(self, users: Sequence[int], why: bool = False) -> Iterator[tuple[Array, Array, pl.Series | None]]:
        """For each user: positions, scores and reasons."""
        rows = self._seeds.rows.on_left
        with progress("Recommending", len(users)) as report:
            for start in range(0, len(users), _USERS_AT_ONCE):
                likings = self._likings[np.asarray(users[start : start + _USERS_AT_ONCE])]
                shares = scale_rows(likings, reciprocal(row_sums(likings, np.maximum(likings.data, 0))))
                masses = shares.maximum(0) @ rows.mass
                profiles = Rows((shares @ rows.sparse).sorted_indices(), shares @ rows.dense, masses)
                content = Rows.normalized(self._corpus.queries.products(profiles), masses[:, None], self._ranker.mass)
                taste = self._taste.values(shares) if self._taste else np.zeros_like(content)
                for row in range(len(masses)):
                    own = shares[[row]]
                    blend = self._blend(content[row], taste[row], own.indices)
                    values = np.round(blend.content * content[row] + blend.taste * taste[row], 9)
                    chosen, scores = self._ranker.choose(values, own.indices)
                    yield chosen, scores, self._reasons(own, masses[row], blend, chosen, scores) if why else None
                report(start)

    def _blend(self, content: Array, taste: Array, seen: Array) -> Blend:
        best_content, best_taste = (np.delete(values, seen).max(initial=0) for values in (content, taste))
        if self._taste is None or best_taste < 1e-12:
            return Blend(np.ones(len(content)), 0.0)
        shares = np.where(self._taste.known, _CONTENT_SHARE, _CONTENT_ALONE)
        return Blend(shares / (best_content or 1), _TASTE_SHARE / best_taste)

    def _reasons(self, own: Sparse, mass: float, blend: Blend, chosen: Array, scores: Array) -> pl.Series:
        """The parts of each score: in full for the rated items that count most, and summed for the others."""
        seeds, step = self._seeds.rows.take(own.indices).on_left, _PAIRS_AT_ONCE // (own.nnz + 1) + 1
        batches = (slice(start, start + step) for start in range(0, max(len(chosen), 1), step))
        return pl.concat(self._some_reasons(own, seeds, mass, blend, chosen[some], scores[some]) for some in batches)

    def _some_reasons(
        self, own: Sparse, seeds: Rows, mass: float, blend: Blend, chosen: Array, scores: Array
    ) -> pl.Series:
        vectors, rated = self._corpus.vectors, own.indices
        items = vectors.rows.take(chosen)
        per_product = Rows.normalized(own.data[:, None] * blend.content[chosen], mass, self._ranker.mass[chosen])
        content = per_product * with_dense_products((seeds.sparse @ items.sparse.T).toarray(), seeds, items)
        taste = own.data[:, None] * blend.taste * (self._taste.between(rated, chosen) if self._taste else 0 * content)
        named = np.argsort(-np.abs(content + taste), axis=0, kind="stable")[:_NAMED_ITEMS].ravel()
        results = np.arange(len(named)) % max(len(chosen), 1)
        names = pl.Series([self._corpus.records.name(item) for item in rated[named].tolist()], dtype=pl.String)
        found = parts_of(self._seeds, vectors, Hits(rated[named], chosen[results], scores), self._ranker.mass)
        pairs = found["pair"].to_numpy()
        totals = np.bincount(pairs, found["share"].to_numpy(), len(named))
        factors = content[named, results] * reciprocal(totals)
        parts = [
            found.with_columns(
                pair=results[pairs], share=pl.col("share") * factors[pairs], because=names.gather(pairs)
            ),
            part_frame(results, "ratings", "(same fans)", "(same fans)", taste[named, results]).with_columns(
                because=names
            ),
        ]
        for field, matrix in (("content", content), ("ratings", taste)):
            matrix[named, results] = 0
            parts.append(
                part_frame(np.arange(len(chosen)), field, "(other items)", "(other items)", matrix.sum(axis=0))
            )
        every = pl.concat(parts + self._ranker.prior_parts(chosen, scores), how="diagonal")
        return as_lists(every, len(chosen))


def recommend(audience: RatingMatrix, users: Sequence[int], steering: Steering, wanted: Wanted) -> pl.DataFrame:
    """user, rank, id, score."""
    corpus, ratings = audience.corpus, audience.ratings
    recommender = Recommender(audience, Ranker(corpus, steering, wanted))
    positions, scores, reasons = zip(*recommender.lists(users, wanted.why), strict=True)
    sizes = [len(chosen) for chosen in positions]
    if unserved := len(np.setdiff1d(users, ratings.user_of[ratings.liking > 0])):
        log.warning("No list for %s who liked none of these items.", counted(unserved, "user"))
    hits = Hits(np.repeat(users, sizes), np.concatenate(positions), np.concatenate(scores))
    table = ranked_list(corpus, hits.others, hits.scores, wanted.show).with_columns(rank=hits.ranks())
    table = table.insert_column(0, ratings.users.gather(hits.rows))
    return table.with_columns(pl.concat([why for why in reasons if why is not None])) if wanted.why else table
