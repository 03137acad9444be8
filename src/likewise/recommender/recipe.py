"""The settings of a model of many people's ratings, and the weight that they give to each rating."""

from typing import NamedTuple

import numpy as np

from likewise.arrays import Array, Sparse
from likewise.recommender.ratings import Ratings

# How a row counts: by how much it is liked, with dislikes against; once if it is liked; once; or more the higher it is.
WEIGHTS = ("likings", "likes", "rows", "rising")


class Recipe(NamedTuple):
    """The defaults are for a log that is too small to choose by, and for a model that was saved with no recipe."""

    weights: str = "likings"
    ridge: float = 300.0
    walk: float = 0.1  # how much the random walk counts beside EASE
    # The shares of the best candidate by ratings, of the best by content, and of that one if nobody has liked it.
    taste: float = 0.7
    content: float = 0.3
    new: float = 0.6
    by_fans: bool = False  # whether content counts for more in an item that has more fans
    half_life: float = 0.0  # a person's row counts half after so many later ones. With 0, all count alike.

    def weighted(self, ratings: Ratings, recent: bool = False) -> Sparse:
        """The user × item matrix. With `recent`, a person's later rows count for more."""
        liking = ratings.liking
        weights = {
            "likings": lambda: ratings.signed,
            "likes": lambda: liking > 0,
            "rows": lambda: np.ones(len(liking)),
            "rising": lambda: np.maximum(liking, 0) / 2 + (1 + liking) / 4,
        }[self.weights]()
        if recent and self.half_life and ratings.timed:
            weights = weights * (1 + _OLDEST * 0.5 ** (ratings.later_rows / self.half_life)) / (1 + _OLDEST)
        return ratings.matrix(weights)

    def content_shares(self, fans: Array) -> Array:
        """For each item, from its number of fans."""
        scale = np.log1p(fans) / np.log1p(max(fans.max(initial=0), 1)) if self.by_fans else 1
        return np.asarray(np.where(fans > 0, self.content * scale, self.new))

    def __str__(self) -> str:
        recency = f", half-life {self.half_life:g} rows" if self.half_life else ""
        return f"weights by {self.weights}, λ {self.ridge:g}, walk {self.walk:g}, content {self.content:g}{recency}"


_OLDEST = 9  # the latest row counts this many times more than a very old one
