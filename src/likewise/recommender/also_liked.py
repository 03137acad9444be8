"""Find what the people who liked some items also liked."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import polars as pl

from likewise.corpus.corpus import Corpus
from likewise.errors import LikewiseError
from likewise.notices import log
from likewise.ranking.ranker import Ranker, Steering
from likewise.recommender.item_weights import ItemModel
from likewise.results.tables import Wanted, ranked_list


def also_liked(corpus: Corpus, taste: ItemModel, to: Sequence[Any], where: str | None, wanted: Wanted) -> pl.DataFrame:
    """rank, id, score. A score is the mean weight from the named items."""
    if not to:
        raise LikewiseError("Name an item with `--to`.")
    liked = np.unique([corpus.records.finder.one(name) for name in to])
    if not taste.fans[liked].any():
        log.warning("No list, for nobody in the ratings liked %s.", corpus.records.finder.label(int(liked[0])))
    values = np.round(taste.between(liked, np.arange(len(corpus))).mean(axis=0), 9)
    return ranked_list(corpus, *Ranker(corpus, Steering(where), wanted).choose(values, liked), wanted.show)
