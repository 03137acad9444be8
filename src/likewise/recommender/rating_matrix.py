"""Some people's ratings of a corpus, in the forms that recommending needs."""

from functools import cached_property

import numpy as np

from likewise.arrays import Array, Sparse, reciprocal, row_sums, scale_rows
from likewise.corpus.corpus import Corpus
from likewise.engine.rows import Rows
from likewise.recommender.catalogue import has_content
from likewise.recommender.item_weights import ItemModel, Likes
from likewise.recommender.ratings import Ratings
from likewise.recommender.tuning import chosen_recipe


class RatingMatrix:
    """The user × item matrix of likings, and the model that is fitted to it when first needed."""

    def __init__(self, corpus: Corpus, ratings: Ratings, others: ItemModel | None = None) -> None:
        """`others` is a model of other people's ratings, for one person who comes alone."""
        self.corpus, self.ratings, self._others = corpus, ratings, others

    @cached_property
    def taste(self) -> ItemModel | None:
        """The model of which items are liked together. One person's ratings are too few to fit it."""
        if len(self.ratings.users) < 2:
            return self._others
        threads, rows = self.corpus.settings.threads, self.corpus.vectors.rows

        def content(ratings: Ratings, users: Array) -> Array:
            return content_scores(self.corpus, rows, rows.mass, shares_of(ratings.likings[users]))[0]

        recipe = chosen_recipe(self.ratings, content if has_content(self.corpus) else None, threads)
        return Likes(recipe.weighted(self.ratings), None, threads).model(recipe)

    def holds(self, ratings: Ratings) -> bool:
        """Whether these are the same ratings."""
        own = self.ratings
        pairs = (own.user_of, ratings.user_of), (own.item_of, ratings.item_of), (own.liking, ratings.liking)
        is_alike = (own.timed, own.are_counts, own.key) == (ratings.timed, ratings.are_counts, ratings.key)
        return (
            is_alike
            and own.users.equals(ratings.users, check_dtypes=True)
            and all(np.array_equal(*pair) for pair in pairs)
        )


def shares_of(weights: Sparse) -> Sparse:
    """Each person's weights, scaled so that the positive ones add up to 1."""
    return scale_rows(weights, reciprocal(row_sums(weights, np.maximum(weights.data, 0))))


def content_scores(corpus: Corpus, seeds: Rows, item_masses: Array, shares: Sparse) -> tuple[Array, Array]:
    """The similarity of each item to each person's profile, and the profiles' masses."""
    rows = seeds.on_left
    masses = shares.maximum(0) @ rows.mass
    profiles = Rows((shares @ rows.sparse).sorted_indices(), shares @ rows.dense, masses)
    return Rows.normalized(corpus.queries.products(profiles), masses[:, None], item_masses), masses
