"""Recommend items to a person, from the items' content and from other people's ratings."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
import polars as pl

from likewise.arrays import Array, Sparse, reciprocal, row_of_each_entry, row_sums, row_view, scale_rows
from likewise.engine.rows import Hits, Rows, with_dense_products
from likewise.notices import counted, log, progress
from likewise.parallel import in_order
from likewise.ranking.ranker import Ranker, Steering
from likewise.recommender.catalogue import has_content
from likewise.recommender.rating_matrix import RatingMatrix, content_scores, shares_of
from likewise.recommender.recipe import Recipe
from likewise.results.explain import as_lists, part_frame, parts_of, summed_by_term
from likewise.results.tables import Wanted, ranked_list

_CELLS_AT_ONCE = 500_000  # of a person and an item
_PAIRS_AT_ONCE = 1_000_000  # of a rated item and a result, in the reasons
_FEWEST_AT_ONCE = 16  # people
_NAMED_ITEMS = 3
_SUMMED_ITEMS = 2000  # for each result. Splitting more of them by term would take seconds
_SPLIT_AT_ONCE = 20_000  # pairs
_OTHER_ITEMS = "(other items)"


class Blend(NamedTuple):
    """For one person, the factor of each item's content score, and of each rated item's weights to the others."""

    content: Array
    taste: Array


class Recommender:
    """Ranks items by a person's profile: the sum of the vectors of the rated items, each times its liking."""

    def __init__(
        self, audience: RatingMatrix, ranker: Ranker, by_content_alone: bool = False, recipe: Recipe | None = None
    ) -> None:
        """A `recipe` changes the shares in the model's own."""
        self._corpus, self._ranker = audience.corpus, ranker
        self._seeds = ranker.as_seeds(audience.corpus.vectors)
        self._likings, self._taste = audience.ratings.likings, None if by_content_alone else audience.taste
        if self._taste:
            self._recipe = recipe = self._taste.recipe if recipe is None else recipe
            self._profiles = recipe.weighted(audience.ratings, recent=True)
            self._content_shares = recipe.content_shares(self._taste.fans)

    def lists(
        self, users: Sequence[int], why: bool = False, by_term: bool = False
    ) -> Iterator[tuple[Array, Array, pl.Series | None]]:
        """For each user: positions, scores and reasons. See `recommend` for `by_term`."""
        step = max(_CELLS_AT_ONCE // max(self._corpus.vectors.rows.sparse.shape), _FEWEST_AT_ONCE)
        batches = [np.asarray(users[start : start + step]) for start in range(0, len(users), step)]
        with progress("Recommending", len(batches)) as report:
            for done, found in enumerate(
                in_order(partial(self._some_lists, why, by_term), batches, self._corpus.settings.threads)
            ):
                yield from found
                report(done)

    def _some_lists(self, why: bool, by_term: bool, users: Array) -> list[tuple[Array, Array, pl.Series | None]]:
        shares = shares_of(self._likings[users])
        seen, likes_any = (row_of_each_entry(shares), shares.indices), row_sums(shares, shares.data > 0) > 0
        profiles = scale_rows(shares_of(self._profiles[users]), likes_any.astype(float)) if self._taste else shares
        taste = self._taste.values(profiles) if self._taste else np.zeros((len(users), len(self._corpus)))
        taste[seen] = 0
        best = taste.max(axis=1, initial=0)
        is_blended = best > 1e-12
        of_taste = self._recipe.taste * reciprocal(best * is_blended) if self._taste else best
        values, of_content, masses = taste * of_taste[:, None], np.ones(len(users)), np.ones(len(users))
        if has_content(self._corpus):
            content, masses = content_scores(self._corpus, self._seeds.rows, self._ranker.mass, shares)
            content[seen] = 0
            if is_blended.any():
                best = content.max(axis=1, initial=0)
                of_content = 1 / np.where(is_blended & (best > 0), best, 1)
                content *= of_content[:, None]
                np.multiply(content, self._content_shares, out=content, where=is_blended[:, None])
            values += content
        found = []
        for row, own in enumerate(values.round(9, out=values)):
            chosen, scores = self._ranker.choose(own, shares.indices[shares.indptr[row] : shares.indptr[row + 1]])
            reasons = None
            if why:
                content = of_content[row] * (self._content_shares if is_blended[row] else np.ones(len(own)))
                entries = slice(shares.indptr[row], shares.indptr[row + 1])
                blend = Blend(content, of_taste[row] * profiles.data[entries])
                rated = row_view(shares, slice(row, row + 1))
                reasons = self._reasons(rated, masses[row], blend, chosen, scores, by_term)
            found.append((chosen, scores, reasons))
        return found

    def _reasons(
        self, own: Sparse, mass: float, blend: Blend, chosen: Array, scores: Array, by_term: bool
    ) -> pl.Series:
        """The parts of each score: in full for the rated items that count most, and summed for the others."""
        seeds = self._seeds.rows.take(own.indices).on_left
        step = (_SPLIT_AT_ONCE if by_term else _PAIRS_AT_ONCE) // (own.nnz + 1) + 1
        batches = (slice(start, start + step) for start in range(0, max(len(chosen), 1), step))
        return pl.concat(
            self._some_reasons(own, seeds, mass, blend, chosen[some], scores[some], by_term) for some in batches
        )

    def _some_reasons(
        self, own: Sparse, seeds: Rows, mass: float, blend: Blend, chosen: Array, scores: Array, by_term: bool
    ) -> pl.Series:
        vectors, rated = self._corpus.vectors, own.indices
        items = vectors.rows.take(chosen)
        per_product = Rows.normalized(own.data[:, None] * blend.content[chosen], mass, self._ranker.mass[chosen])
        content = per_product * with_dense_products((seeds.sparse @ items.sparse.T).toarray(), seeds, items)
        taste = blend.taste[:, None] * (self._taste.between(rated, chosen) if self._taste else 0 * content)
        strongest = np.argsort(-np.abs(content + taste), axis=0, kind="stable")
        named = strongest[:_NAMED_ITEMS].ravel()
        results = np.arange(len(named)) % max(len(chosen), 1)
        names = pl.Series([self._corpus.records.name(item) for item in rated[named].tolist()], dtype=pl.String)
        found = self._split(rated[named], chosen[results], content[named, results])
        pairs = found["pair"].to_numpy()
        parts = [
            found.with_columns(pair=results[pairs], because=names.gather(pairs)),
            part_frame(results, "ratings", "(same fans)", "(same fans)", taste[named, results]).with_columns(
                because=names
            ),
        ]
        content[named, results] = taste[named, results] = 0
        if by_term:
            further = strongest[_NAMED_ITEMS:_SUMMED_ITEMS].ravel()
            results = np.arange(len(further)) % max(len(chosen), 1)
            found = self._split(rated[further], chosen[results], content[further, results])
            parts.append(summed_by_term(found.with_columns(pair=results[found["pair"].to_numpy()])))
            content[further, results] = 0
        for field, matrix in (("content", content), ("ratings", taste)):
            parts.append(part_frame(np.arange(len(chosen)), field, _OTHER_ITEMS, _OTHER_ITEMS, matrix.sum(axis=0)))
        every = pl.concat(parts + self._ranker.prior_parts(chosen, scores), how="diagonal")
        return as_lists(every, len(chosen))

    def _split(self, rated: Array, chosen: Array, shares: Array) -> pl.DataFrame:
        """The parts of some pairs of a rated item and a result. Those of each pair add up to its share."""
        found = parts_of(self._seeds, self._corpus.vectors, Hits(rated, chosen, shares), self._ranker.mass)
        pairs = found["pair"].to_numpy()
        factors = shares * reciprocal(np.bincount(pairs, found["share"].to_numpy(), len(rated)))
        return found.with_columns(share=pl.col("share") * factors[pairs])


def recommend(
    audience: RatingMatrix, users: Sequence[int], steering: Steering, wanted: Wanted, by_term: bool = False
) -> pl.DataFrame:
    """user, rank, id, score.

    A reason names the rated items that count most. What the others add is one part, or with `by_term` a part for
    each term of the result.
    """
    corpus, ratings = audience.corpus, audience.ratings
    recommender = Recommender(audience, Ranker(corpus, steering, wanted))
    positions, scores, reasons = zip(*recommender.lists(users, wanted.why, by_term), strict=True)
    sizes = [len(chosen) for chosen in positions]
    if unserved := len(np.setdiff1d(users, ratings.user_of[ratings.liking > 0])):
        log.warning("No list for %s who liked none of these items.", counted(unserved, "user"))
    hits = Hits(np.repeat(users, sizes), np.concatenate(positions), np.concatenate(scores))
    table = ranked_list(corpus, hits.others, hits.scores, wanted.show).with_columns(rank=hits.ranks())
    if ratings.key:  # row numbers would pass for the ids that the ratings use
        table = table.with_columns(corpus.records.frame[ratings.key].gather(hits.others).alias("id"))
    table = table.insert_column(0, ratings.users.gather(hits.rows))
    return table.with_columns(pl.concat([why for why in reasons if why is not None])) if wanted.why else table
