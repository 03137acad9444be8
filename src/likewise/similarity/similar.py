"""Find the items that are most like some items or texts."""

import logging
from collections.abc import Sequence
from typing import Any

import numpy as np
import polars as pl

from likewise.arrays import Array
from likewise.corpus.corpus import Corpus
from likewise.corpus.vectors import Vectors
from likewise.engine.rows import Hits
from likewise.errors import LikewiseError
from likewise.notices import log, shortened
from likewise.ranking.ranker import Ranker, Steering
from likewise.results.explain import as_lists, parts_of
from likewise.results.tables import Wanted, ranked_list

# All the dislikes together count half as much as all the likes, so that they steer a list without emptying it.
DISLIKE_WEIGHT = 0.5
_QUOTED_CHARACTERS = 80  # of a query, in each part of a score
_ENTRIES_AT_ONCE = 500_000  # to explain a result takes a copy of the seed's vector

Seed = tuple[Vectors, float, str]  # with its weight and its name


def similar(
    corpus: Corpus, to: Sequence[Any], queries: Sequence[str], unlike: Sequence[Any], steering: Steering, wanted: Wanted
) -> pl.DataFrame:
    """rank, id, score: the mean score with the liked items and queries, less half the mean with the disliked."""
    if not to and not queries:
        raise LikewiseError("Say what to look for: an item with `--to`, or words with `--query`.")
    ranker = Ranker(corpus, steering, wanted)
    liked, disliked = _found(corpus, to, "Like"), _found(corpus, unlike, "Unlike")
    if both := set(liked) & set(disliked):
        raise LikewiseError(f"{corpus.records.finder.label(both.pop())} is given both as `--to` and as `--unlike`.")
    best = None
    if len(liked) + len(queries) + len(disliked) == 1 and ranker.can_skip:
        best = ranker.best(corpus.vectors.rows.row(liked[0]) if liked else corpus.query_row(queries[0]), *liked)
        if not wanted.why:
            return ranked_list(corpus, *best, wanted.show)
    like_weight = 1 / (len(liked) + len(queries))
    seeds = [(corpus.vectors.take(np.array([at])), like_weight, corpus.records.name(at)) for at in liked]
    seeds += [(corpus.encode_queries([text]), like_weight, shortened(text, _QUOTED_CHARACTERS)) for text in queries]
    seeds += [
        (corpus.vectors.take(np.array([at])), -DISLIKE_WEIGHT / len(disliked), corpus.records.name(at))
        for at in disliked
    ]
    seeds = [(ranker.as_seeds(seed), weight, name) for seed, weight, name in seeds]
    chosen, scores = best or ranker.choose(_mixed(ranker, seeds), np.array(liked + disliked, np.int64))
    table = ranked_list(corpus, chosen, scores, wanted.show)
    return table.with_columns(_reasons(corpus, ranker, seeds, chosen, scores)) if wanted.why else table


def _mixed(ranker: Ranker, seeds: Sequence[Seed]) -> Array:
    (first, weight, _), *more = seeds
    values = ranker.scores(first)[0]
    return np.round(weight * values + sum(own * ranker.scores(seed)[0] for seed, own, _ in more), 9) if more else values  # type: ignore[no-any-return]


def _reasons(corpus: Corpus, ranker: Ranker, seeds: Sequence[Seed], chosen: Array, scores: Array) -> pl.Series:
    parts = []
    for seed, weight, name in seeds:
        step = 1 + _ENTRIES_AT_ONCE // (1 + seed.rows.on_left.sparse.nnz)
        for start in range(0, max(len(chosen), 1), step):
            some = slice(start, start + step)
            found = parts_of(seed, corpus.vectors, Hits(0 * chosen[some], chosen[some], scores[some]), ranker.mass)
            found = found.with_columns(pl.col("pair") + start, pl.col("share") * weight)
            parts.append(found.with_columns(because=pl.lit(name)) if len(seeds) > 1 else found)
    return as_lists(pl.concat(parts + ranker.prior_parts(chosen, scores), how="diagonal"), len(chosen))


def _found(corpus: Corpus, names: Sequence[Any], verb: str) -> list[int]:
    positions = list(dict.fromkeys(map(corpus.records.finder.one, names)))
    for position in positions if log.isEnabledFor(logging.INFO) else ():
        log.info("%s %s", verb, corpus.records.finder.label(position))
    return positions
