"""Some people's ratings of a corpus, in the forms that recommending needs."""

from functools import cached_property

import numpy as np
from scipy import sparse

from likewise.corpus.corpus import Corpus
from likewise.recommend.item_weights import ItemModel
from likewise.recommend.ratings import Ratings
from likewise.similarity.similar import DISLIKE_WEIGHT


class RatingMatrix:
    """The user × item matrix of likings, and the model that is fitted to it when first needed."""

    def __init__(self, corpus: Corpus, ratings: Ratings, others: ItemModel | None = None) -> None:
        """`others` is a model of other people's ratings, for one person who comes alone."""
        self.corpus, self.ratings, self._others = corpus, ratings, others
        shape, cells = (len(ratings.users), len(corpus)), (ratings.user_of, ratings.item_of)
        likings = np.where(ratings.liking < 0, DISLIKE_WEIGHT, 1) * ratings.liking
        self.likings = sparse.csr_array((likings, cells), shape=shape)  # its stored zeros are items seen

    @cached_property
    def taste(self) -> ItemModel | None:
        """The model of which items are liked together. One person's ratings are too few to fit it."""
        return ItemModel.fit(self.likings, self.corpus.settings) if len(self.ratings.users) > 1 else self._others

    def holds(self, ratings: Ratings) -> bool:
        """Whether these are the same ratings."""
        own = self.ratings
        pairs = (own.user_of, ratings.user_of), (own.item_of, ratings.item_of), (own.liking, ratings.liking)
        return own.users.equals(ratings.users, check_dtypes=True) and all(np.array_equal(*pair) for pair in pairs)
