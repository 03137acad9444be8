"""Choose the recipe on a hidden part of the log itself."""

from collections.abc import Callable, Iterable
from itertools import product
from typing import NamedTuple

import numpy as np

from likewise.arrays import Array, reciprocal
from likewise.notices import counted, log
from likewise.recommender.item_weights import Likes
from likewise.recommender.ratings import Ratings
from likewise.recommender.recipe import WEIGHTS, Recipe

_HIDDEN = 0.2  # of the rows of each person in the sample
_SAMPLE, _FEWEST_HIDDEN = 2500, 400  # people, and the likes that it takes to choose by
_K, _POOL = 10, 100  # the length of a list, and the candidates that a blend chooses it from
_TRIAL_ITEMS = 1500  # EASE takes the cube of its items, so weights and λ are tried on the most liked
_RIDGES, _HALF_LIVES = (10, 30, 100, 300, 1000, 3000, 10_000), (0, 30, 8, 2)
_WALKS, _CONTENTS, _NEW = (0, 0.1, 0.3, 0.6, 1, 2), (0, 0.1, 0.2, 0.4, 0.7, 1.2), (0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.8)
_FOR_NEW_ITEMS = 0.005  # the share of the nDCG that is given up so that new items are seen
_CELLS_AT_ONCE = 4_000_000

# Gives the content scores of some users, by these ratings, for all items.
Content = Callable[[Ratings, Array], Array]


class Split(NamedTuple):
    """The rows to learn from, and the hidden likes of the `users`."""

    known: Ratings
    wanted: Ratings
    users: Array

    @classmethod
    def of(cls, ratings: Ratings) -> "Split":
        """Hide a fifth of the rows of a sample of the people: their latest, if there are dates."""
        rng, sizes = np.random.default_rng(0), np.bincount(ratings.user_of, minlength=len(ratings.users))
        is_sampled = np.zeros(len(sizes), bool)
        is_sampled[rng.permutation(np.flatnonzero(sizes > 1))[:_SAMPLE]] = True
        rows = np.flatnonzero(is_sampled[ratings.user_of])
        rows = rows if ratings.timed else rng.permutation(rows)
        hidden = np.zeros(len(ratings.liking), bool)
        hidden[rows] = ratings.where(rows).later_rows < _HIDDEN * sizes[ratings.user_of[rows]]
        wanted = ratings.where(hidden & (ratings.liking > 0))
        return cls(ratings.where(~hidden), wanted, np.unique(wanted.user_of))


class _Judge:
    """Scores lists by their nDCG on the hidden likes. A top rating is worth far more than a lukewarm one."""

    def __init__(self, split: Split) -> None:
        known, wanted, self.users = split
        self._seen = known.matrix(np.ones(len(known.liking)))[self.users]
        self._gains = wanted.matrix(np.ones(len(wanted.liking)) if wanted.are_counts else wanted.liking**2)[self.users]
        rows = np.split(self._gains.data, self._gains.indptr[1:-1])
        self._discounts = 1 / np.log2(np.arange(_K) + 2)
        self._ideal = np.array([np.sort(own)[::-1][:_K] @ self._discounts[: len(own)] for own in rows])

    def batches(self) -> list[slice]:
        step = _CELLS_AT_ONCE // self._seen.shape[1] + 1
        return [slice(start, start + step) for start in range(0, len(self.users), step)]

    def unseen(self, values: Array, some: slice, items: Array | slice = slice(None)) -> Array:
        """The values of these users for these items, with 0 where they have a row."""
        values[self._seen[some][:, items].nonzero()] = 0
        return values

    def gains(self, some: slice, items: Array) -> Array:
        """`items` has a row for each of these users."""
        rows = np.broadcast_to(np.arange(len(self.users))[some, None], items.shape)
        return np.asarray(self._gains[rows.ravel(), items.ravel()]).reshape(items.shape)

    def ndcg(self, gains: Array) -> float:
        """`gains` has each user's list, best first."""
        return float(np.mean(gains @ self._discounts[: gains.shape[1]] / self._ideal))

    def of_values(self, values: Array, items: Array) -> float:
        """`values` has a row for each user, and a column for each of the `items`."""
        everyone = slice(None)
        return self.ndcg(self.gains(everyone, items[_best(self.unseen(values, everyone, items), _K)]))


def _best(values: Array, count: int) -> Array:
    """The columns of each row's highest values, highest first."""
    count = min(count, values.shape[1])
    # Partitioning is slow where many values tie, as the zeros do.
    top = np.argpartition(np.where(values > 0, -values, np.arange(values.shape[1], dtype=np.float32)), count - 1)[
        :, :count
    ]
    return np.take_along_axis(top, np.argsort(-np.take_along_axis(values, top, 1), axis=1, kind="stable"), 1)


def chosen_recipe(ratings: Ratings, content: Content | None, threads: int | None) -> Recipe:
    """The weights, λ and recency for EASE, one after another; and then its blend with the walk and with content."""
    split = Split.of(ratings)
    if len(split.wanted.liking) < _FEWEST_HIDDEN:
        return Recipe()
    judge, known = _Judge(split), split.known
    likes: dict[str, Likes] = {}
    figures: dict[Recipe, float] = {}
    fitted: dict[tuple[str, float], Array] = {}

    def figure(recipe: Recipe) -> float:
        if recipe not in figures:
            own = likes[recipe.weights] = likes.get(recipe.weights) or Likes(
                recipe.weighted(known), _TRIAL_ITEMS, threads
            )
            if (key := (recipe.weights, recipe.ridge)) not in fitted:
                fitted[key] = own.ease(recipe.ridge)
            profiles = recipe.weighted(known, recent=True)[judge.users][:, own.head].astype(np.float32)
            figures[recipe] = judge.of_values(profiles @ fitted[key], own.head)
        return figures[recipe]

    def climbed(recipe: Recipe) -> Recipe:
        at = _RIDGES.index(int(recipe.ridge))
        best = max((recipe._replace(ridge=ridge) for ridge in _RIDGES[max(at - 1, 0) : at + 2]), key=figure)
        return recipe if figure(best) <= figure(recipe) else climbed(best)

    recipe = Recipe(weights="rows", taste=1, by_fans=True)
    differ = len(np.unique(ratings.liking)) > 1
    names: Iterable[str] = (
        [own for own in WEIGHTS if not (ratings.are_counts and own in ("likes", "likings"))] if differ else ["rows"]
    )
    recipe = climbed(max((recipe._replace(weights=name) for name in names), key=figure))
    recipe = max((recipe._replace(half_life=rows) for rows in _HALF_LIVES[: None if ratings.timed else 1]), key=figure)
    popular = likes[recipe.weights]
    by_fans = judge.of_values(
        np.tile(popular.fans[popular.head].astype(np.float32), (len(judge.users), 1)), popular.head
    )
    recipe, reached = _blended(recipe, split, judge, content, threads)
    log.warning(
        "Chose %s. On %s, that has an nDCG@10 of %.3f, and the most liked items %.3f.",
        recipe,
        counted(len(split.wanted.liking), "hidden like"),
        reached,
        by_fans,
    )
    return recipe


def _blended(
    recipe: Recipe, split: Split, judge: _Judge, content: Content | None, threads: int | None
) -> tuple[Recipe, float]:
    model = Likes(recipe.weighted(split.known), None, threads).model(recipe._replace(walk=1))
    profiles, pools = recipe.weighted(split.known, recent=True)[judge.users], []
    generous = recipe._replace(content=_CONTENTS[-2], new=_NEW[-1]).content_shares(model.fans).astype(np.float32)
    for some in judge.batches():
        parts = [judge.unseen(own, some) for own in model.parts(profiles[some])]
        rough = scaled_to_one(parts[0] + parts[1])
        if content:
            parts.append(scaled_to_one(judge.unseen(content(split.known, judge.users[some]).astype(np.float32), some)))
            rough += generous * parts[2]
        items = _best(rough, _POOL)
        pools.append([items, judge.gains(some, items), *(np.take_along_axis(own, items, 1) for own in parts)])
    items, gains, ease, walked, *by_content = map(np.vstack, zip(*pools, strict=True))

    def figure(own: Recipe) -> float:
        values = scaled_to_one(ease + own.walk * walked)
        values = values + own.content_shares(model.fans)[items] * by_content[0] if by_content else values
        return judge.ndcg(np.take_along_axis(gains * (values > 0), _best(values, _K), 1))

    blends = product(_WALKS, _CONTENTS if content else [0])
    recipe = max((recipe._replace(walk=walk, content=share, new=_NEW[0]) for walk, share in blends), key=figure)
    if content:
        figures = {own: figure(own) for own in (recipe._replace(new=share) for share in _NEW)}
        recipe = [own for own in figures if figures[own] >= (1 - _FOR_NEW_ITEMS) * max(figures.values())][-1]
    return recipe, figure(recipe)


def scaled_to_one(values: Array) -> Array:
    """Each row divided by its highest value."""
    return np.asarray(values * reciprocal(values.max(axis=1, initial=0)).astype(values.dtype)[:, None])
