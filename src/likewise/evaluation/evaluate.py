"""Try the measures on the user's own data, and judge them by labels, pairs, ratings or queries."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from importlib.util import find_spec
from typing import Any

import numpy as np
import polars as pl

from likewise.arrays import Array
from likewise.corpus.corpus import Corpus
from likewise.corpus.reading import corpus_of
from likewise.engine.exact.join import nearest_of_some
from likewise.engine.rescoring import score_pairs
from likewise.engine.rows import Hits
from likewise.errors import LikewiseError
from likewise.keywords import as_tuple
from likewise.notices import log
from likewise.options import MEASURES
from likewise.pairs.known_pairs import KnownPairs
from likewise.pairs.local_joiner import LocalJoiner
from likewise.pairs.restrictions import Restrictions
from likewise.pairs.thresholds import precision_and_recall
from likewise.ranking.ranker import Ranker, Steering
from likewise.recommender.catalogue import has_content
from likewise.recommender.lists import Recommender
from likewise.recommender.rating_matrix import RatingMatrix
from likewise.recommender.ratings import Ratings
from likewise.recommender.recipe import Recipe
from likewise.recommender.tuning import Split
from likewise.results.tables import Wanted
from likewise.search.searcher import Searcher
from likewise.settings import Settings
from likewise.values.frames import as_text

Figures = dict[str, float]

_SAMPLE = 2000
_LOWEST_THRESHOLD = 0.3
# Past this much text the model takes minutes, so its measures are tried only if asked for.
_MODEL_CHARACTERS = 2_000_000
# Borrowed words help texts of about this mean size or more, and hurt sentences and names.
_PARAGRAPH_BYTES = 200


def measures_in(given: Any) -> list[str]:
    """The names in one string or several, with commas between them."""
    return [name.strip() for each in as_tuple(given) for name in each.split(",")]


def variants(corpus: Corpus, measures: Sequence[str], skipped: str = "") -> Iterator[tuple[str, Corpus]]:
    """The same records under each measure. With none asked for: all that suit the data, but for `skipped`."""
    settings, records = corpus.settings, corpus.records
    asked = list(measures) or ([settings.measure] if settings.measure else [])
    sizes = [field.cells(records.frame).str.len_bytes().sum() for field in corpus.fields.values() if field.is_text]
    size, is_long = sum(sizes), max(sizes, default=0) >= _PARAGRAPH_BYTES * len(records)
    suited = [name for name in MEASURES if name != skipped and (is_long or name != "context")]
    names = asked or (suited if size else suited[:1])
    if not asked and size and (size > _MODEL_CHARACTERS or not find_spec("onnxruntime")):
        log.warning("To try the measures that need a model too, add `--measure tfidf,soft,semantic`.")
        names = [name for name in names if name not in ("soft", "semantic")]
    for name in names:
        try:
            yield name, _under(corpus, settings.with_measure(name))
        except LikewiseError as error:
            if asked:
                raise
            log.warning("Left out %s: %s", name, error.template)


def _under(corpus: Corpus, settings: Settings) -> Corpus:
    if settings == corpus.settings.with_measure(corpus.settings.measure_name):
        return corpus
    rebuilt = corpus_of([corpus.records.frame], corpus.records.roles, replace(settings, merge_by=None))
    return replace(rebuilt, records=corpus.records)


def _table(corpus: Corpus, measures: Sequence[str], judge: Callable[[Corpus], Figures]) -> list[dict[str, Any]]:
    plain = replace(corpus.settings.with_measure("tfidf"), tf="count", idf="none")
    rows = [{"setting": "baseline: plain counts"} | judge(_under(corpus, plain))]
    return rows + [{"setting": name} | judge(variant) for name, variant in variants(corpus, measures)]


def _ranking_figures(right: Array, possible: Array) -> Figures:
    """`right` has a row for each list and a column for each rank. `possible` counts each list's right answers."""
    gains = 1 / np.log2(np.arange(right.shape[1]) + 2)
    ideal = np.cumsum(gains)[np.minimum(possible, len(gains)) - 1]
    return {"precision": float(right.mean()), "ndcg": float(np.mean(right @ gains / ideal))}


def _sample(population: Array) -> Array:
    return np.sort(np.random.default_rng(0).permutation(population)[:_SAMPLE])


def without_label(corpus: Corpus, column: pl.Series) -> Corpus:
    """The corpus, with that column not compared."""
    roles = corpus.records.roles
    fields = tuple(field for field in roles.fields if column.name not in field.columns)
    if fields != roles.fields:
        if not fields:
            raise LikewiseError(f"{column.name!r} is the only thing compared, so it cannot be the label too.")
        log.warning("%r is the label, so it is not compared.", column.name)
        corpus = replace(corpus, records=replace(corpus.records, roles=replace(roles, fields=fields)))
    return corpus


def by_label(corpus: Corpus, label: str, measures: Sequence[str], k: int) -> pl.DataFrame:
    """How often an item's k nearest share its label."""
    column = corpus.records.column(label)
    corpus = without_label(corpus, column)
    labels = as_text(column).rank("dense").fill_null(0).to_numpy()
    fellows = np.where(labels > 0, np.bincount(labels)[labels] - 1, 0)
    asked = _sample(np.flatnonzero(fellows))
    if not len(asked):
        raise LikewiseError(f"No two items share a value of {column.name!r}, so it cannot tell right from wrong.")

    def judge(variant: Corpus) -> Figures:
        hits = nearest_of_some(variant.vectors.rows, asked, k, corpus.settings.threads)
        right = np.zeros((len(asked), k))
        right[hits.rows, hits.ranks() - 1] = labels[asked[hits.rows]] == labels[hits.others]
        return _ranking_figures(right, fellows[asked])

    chance = np.outer(fellows[asked] / (len(corpus) - 1), np.arange(k) < len(corpus) - 1)
    return pl.DataFrame(
        [{"setting": "baseline: chance"} | _ranking_figures(chance, fellows[asked]), *_table(corpus, measures, judge)]
    )


def by_rated_pairs(corpus: Corpus, rows: Array, others: Array, truth: Array, measures: Sequence[str]) -> pl.DataFrame:
    """How well the scores of some pairs go with the ratings that people gave them."""
    own = score_pairs(corpus.vectors.rows, corpus.vectors.rows, rows, others)
    if np.allclose(own, truth, rtol=0, atol=1e-4):
        raise LikewiseError("The scores of these pairs are likewise's own. Add a column 'label' that says yes or no.")

    def judge(variant: Corpus) -> Figures:
        both = pl.DataFrame({"a": score_pairs(variant.vectors.rows, variant.vectors.rows, rows, others), "b": truth})
        return {method: both.select(pl.corr("a", "b", method=method)).item() for method in ("pearson", "spearman")}

    return pl.DataFrame(_table(corpus, measures, judge)).fill_nan(None)


def by_known_matches(corpus: Corpus, pairs: KnownPairs, measures: Sequence[str]) -> pl.DataFrame:
    """Precision and recall by threshold: among all pairs, or if some are marked 0 or unjudged, among those listed."""
    tables = []
    for name, variant in variants(corpus, measures or [corpus.settings.measure_name]):
        rows = variant.vectors.rows
        if pairs.ratings is not None and (pairs.partial or not pairs.ratings.all()):
            scores, right = score_pairs(rows, rows, pairs.rows, pairs.others), pairs.ratings > 0
            figures = precision_and_recall(scores, right, int(right.sum()), 0)
        else:
            first, second = np.sort([pairs.rows, pairs.others], axis=0)
            true = np.unique(Hits(first, second, first).keys()[first != second])
            hits = Hits.joined(list(LocalJoiner(variant, Restrictions()).pairs(_LOWEST_THRESHOLD)))
            figures = precision_and_recall(hits.scores, np.isin(hits.keys(), true), len(true), _LOWEST_THRESHOLD)
        tables.append(figures.select(pl.lit(name).alias("setting"), pl.all()))
    return pl.concat(tables)


def by_queries(
    corpus: Corpus, texts: Sequence[str], judged: pl.DataFrame, measures: Sequence[str], k: int
) -> pl.DataFrame:
    """How well `search` finds the relevant items, over the queries that have any. A relevance is its item's gain."""
    asked = judged["query"].unique().sort()
    judged = judged.with_columns(pl.col("query").rank("dense").cast(pl.Int64) - 1)
    discounted = pl.col("gain") / (pl.col("rank") + 1).log(2)
    best = judged.with_columns(rank=pl.col("gain").rank("ordinal", descending=True).over("query"))
    ideal = best.filter(pl.col("rank") <= k).group_by("query").agg(ideal=discounted.sum())
    table = []
    for name, variant in variants(corpus, measures, skipped="soft"):  # search does not use near words
        hits = Hits.joined([hits for hits, _ in Searcher(variant, k).answers([texts[at] for at in asked])])
        found = pl.DataFrame({"query": hits.rows, "item": hits.others, "rank": hits.ranks()}).cast(pl.Int64)
        right = found.join(judged, on=["query", "item"]).join(ideal, on="query").sort("query", "rank")
        ndcg = right.select((discounted / pl.col("ideal")).sum()).item() / len(asked)
        table.append({"setting": name, "precision": len(right) / (k * len(asked)), "ndcg": ndcg})
    return pl.DataFrame(table)


def by_ratings(corpus: Corpus, ratings: Ratings, measures: Sequence[str], k: int) -> pl.DataFrame:
    """Hide a fifth of each person's ratings, the last if they have dates, and look for the likes in it."""
    known, wanted, users = Split.of(ratings)
    if not len(users):
        raise LikewiseError("There are too few ratings to hide some and look for them.")
    answers, seen = (own.matrix(np.ones(len(own.liking)))[users] for own in (wanted, known))

    def figures(lists: Sequence[Array]) -> Figures:
        right = np.zeros((len(users), k))
        for row, chosen, answer in zip(right, lists, np.split(answers.indices, answers.indptr[1:-1]), strict=True):
            row[: len(chosen)] = np.isin(chosen, answer)
        reached = len(np.unique(np.concatenate(lists))) / len(corpus)
        return _ranking_figures(right, np.diff(answers.indptr)) | {"coverage": reached}

    def of_model(audience: RatingMatrix, by_content_alone: bool = False, recipe: Recipe | None = None) -> Figures:
        recommender = Recommender(audience, Ranker(audience.corpus, Steering(), Wanted(k)), by_content_alone, recipe)
        return figures([chosen for chosen, _, _ in recommender.lists(users.tolist())])

    many = len(ratings.users) > 1
    fans = np.bincount(known.item_of[known.liking > 0], minlength=len(corpus))
    popular = np.lexsort((np.random.default_rng(0).random(len(corpus)), -fans))
    unseen = [
        top[~np.isin(top, own)][:k]
        for own in np.split(seen.indices, seen.indptr[1:-1])
        for top in [popular[: k + len(own)]]
    ]
    table = [{"setting": "baseline: most liked first" if many else "baseline: chance"} | figures(unseen)]
    for name, variant in variants(corpus, measures) if has_content(corpus) else [("", corpus)]:
        audience = RatingMatrix(variant, known)
        if audience.taste and len(table) == 1:
            table.append(
                {"setting": "ratings alone"}
                | of_model(audience, recipe=audience.taste.recipe._replace(content=0, new=0))
            )
        if name:
            table.append({"setting": name} | of_model(audience, by_content_alone=True))
        if name and audience.taste:
            table.append({"setting": f"{name} with ratings"} | of_model(audience))
    return pl.DataFrame(table)
