from typing import Unpack

import numpy as np

from likewise import options as o
from likewise.api.base import Items, Table
from likewise.api.signatures import public
from likewise.errors import LikewiseError
from likewise.keywords import picked
from likewise.pairs.known_pairs import read_pairs
from likewise.recommender.ratings import Rated, read_ratings
from likewise.search.judgements import read_judgements, read_queries


@public
def evaluate(self: Items[Table], **options: Unpack[o.Evaluate]) -> Table:
    """Try each measure and a baseline, and judge them by known answers.

    >>> films.evaluate(label="director", measure="tfidf").columns
    ['setting', 'precision', 'ndcg']

    Returns: A table with the column setting, and the figures that suit the kind of answers.
    Raises: `LikewiseError` unless just one of `label`, `pairs`, `ratings` and `queries` is given.
    """
    from likewise.evaluation import evaluate as job

    if (k := options.get("k", 10)) is None:
        raise LikewiseError("evaluate judges the first k results of each list, so k must be a whole number.")
    if ("queries" in options) != ("judgements" in options):
        raise LikewiseError("To judge search, give both `--queries FILE` and `--judgements FILE`.")
    if len(options.keys() & {"label", "pairs", "ratings", "queries"}) != 1:
        raise LikewiseError(
            "Give one thing to judge by: `--label COL`, `--pairs FILE`, `--ratings FILE` or `--queries FILE`."
        )
    corpus, measures = self._backend.holding(None).corpus, job.measures_in(options.get("measure"))
    records = corpus.records
    if (label := options.get("label")) and options.get("confusions"):
        from likewise.classifier.tables import confusions

        column = records.column(label)
        _, variant = next(job.variants(job.without_label(corpus, column), measures or [corpus.settings.measure_name]))
        return self._table(confusions(variant, column))
    if label:
        return self._table(job.by_label(corpus, label, measures, k))
    if "queries" in options:
        queries = read_queries(options["queries"])
        judged = read_judgements(options["judgements"], queries, records)
        return self._table(job.by_queries(corpus, queries.texts, judged, measures, k))
    if "ratings" in options:
        ratings = read_ratings(options["ratings"], records, picked(Rated, options))
        return self._table(job.by_ratings(corpus, ratings, measures, k))
    known = read_pairs(options.get("pairs"), records, records)
    if known.ratings is None or np.isin(known.ratings, (0, 1)).all():
        return self._table(job.by_known_matches(corpus, known, measures))
    return self._table(job.by_rated_pairs(corpus, known.rows, known.others, known.ratings, measures))
