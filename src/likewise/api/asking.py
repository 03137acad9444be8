"""The methods of `Collection` that rank or standardize its items, judge its measure, and explain its scores."""

from collections.abc import Iterator
from functools import cached_property
from typing import Any, Literal, Unpack, overload

import numpy as np
from numpy.typing import NDArray

from likewise import options as o
from likewise.api.base import Items, Table, with_index
from likewise.api.comparing import compare
from likewise.api.fitted import LastFit
from likewise.api.signatures import public
from likewise.backends.memory import Memory
from likewise.backends.opening import joiner_of
from likewise.errors import LikewiseError
from likewise.keywords import as_tuple, picked
from likewise.pairs.known_pairs import read_pairs
from likewise.ranking.ranker import Steering
from likewise.recommend.ratings import Ratings, read_ratings
from likewise.results.tables import Wanted
from likewise.search.judgements import read_judgements, read_queries
from likewise.similarity.matrix import matrix, matrix_pieces
from likewise.similarity.similar import similar
from likewise.similarity.weights import weights
from likewise.similarity.words import words

Scores = NDArray[np.float64]


class Asking(Items[Table]):
    """A part of `Collection`."""

    @cached_property
    def _last_fit(self) -> LastFit:
        return LastFit()

    @public
    def similar(self, to: o.To = (), **options: Unpack[o.Similar]) -> Table:
        """Find the items most like some items or texts: rank, id, score.

        >>> films.similar(query="a shark attacks swimmers", where="year < 1990", k=1)["title"].to_list()
        ['Jaws']
        """
        seeds = as_tuple(to), as_tuple(options.get("query")), as_tuple(options.get("unlike"))
        return self._table(similar(self._backend.corpus, *seeds, picked(Steering, options), picked(Wanted, options)))

    @public
    def search(self, query: o.Query = None, **options: Unpack[o.Search]) -> Table:
        """Find the items that answer some words, by BM25: rank, id, score. With `queries`, query_id comes first.

        >>> films.search('"great white" shark -robot', k=1)["title"].to_list()
        ['Jaws']
        """
        from likewise.search.searcher import Searcher, search
        from likewise.search.syntax import parse

        if (query is None) == (options.get("queries") is None):
            raise LikewiseError("Say what to look for: either one query, or many with `--queries FILE`.")
        if query is not None and not parse(query).words:
            raise LikewiseError("The query has no word to look for. A -word only leaves items out.")
        ids, texts = read_queries(options["queries"]) if query is None else (None, [query])
        # BM25 has no upper limit, which `Wanted` would ask of min_score.
        corpus, wanted = self._backend.corpus, picked(Wanted, options | {"min_score": None})
        searcher = Searcher(corpus, wanted.k, options.get("min_score"), options.get("where"))
        return self._table(search(corpus, searcher, texts, ids, wanted))

    @public
    def recommend(self, ratings: o.Ratings, **options: Unpack[o.Recommend]) -> Table:
        """Recommend items to each person in the ratings: user, rank, id, score.

        One person's ratings are blended with the model that `learn` has kept, if there is one.

        >>> films.recommend({"Alien": 5, "Toy Story": 1}, scale=(1, 5), k=1)["title"].to_list()
        ['Aliens']
        """
        from likewise.recommend.recommender import recommend

        audience = self._last_fit.audience(self._backend, ratings, options.get("on"), options.get("scale"))
        read = audience.ratings
        users = list(dict.fromkeys(map(read.user_named, as_tuple(options.get("user"))))) or range(len(read.users))
        return self._table(recommend(audience, users, picked(Steering, options), picked(Wanted, options)))

    @public
    def also_liked(self, to: o.To = (), *, k: o.K = 10, where: o.Where = None, show: o.Show = ()) -> Table:
        """Find what the people who liked some items also liked: rank, id, score. It needs `learn` first."""
        from likewise.recommend.also_liked import also_liked

        corpus = self._backend.corpus
        if (taste := self._last_fit.taste(self._backend, corpus)) is None:
            raise LikewiseError("This collection has learned no ratings. Use learn, or `likewise index learn`.")
        return self._table(also_liked(corpus, taste, as_tuple(to), where, picked(Wanted, {"k": k, "show": show})))

    def _ratings(self, ratings: Any, options: o.Rated) -> Ratings:
        records = self._backend.records
        return read_ratings(ratings, records, records.finder, options.get("on"), options.get("scale"))

    @public
    def standardize(self, **options: Unpack[o.Standardize]) -> Table:
        """Give each name one spelling: every row of the source, with `group` and `canonical`.

        >>> Collection(["ACME Limited", "Acme Ltd", "Bolt", "Acme Ltd"]).standardize()["canonical"].to_list()
        ['Acme Ltd', 'Acme Ltd', 'Bolt', 'Acme Ltd']
        """
        from likewise.linkage.standardize.standardizer import renamed_columns, standardize

        backend, canonical = self._backend.holding(None), options.get("canonical") or "commonest"
        scale = self._scale_for(options)
        added = standardize(
            backend.records,
            backend.settings,
            options.get("min_score"),
            canonical,
            lambda corpus, restrictions: joiner_of(Memory(corpus), restrictions, scale),
        )
        frame, renamed = backend.records.frame, renamed_columns(backend.records.frame.columns)
        if self._rows is None:
            return with_index(self._table(frame.rename(renamed).hstack(added)), self._pandas_index)  # type: ignore[no-any-return]
        rows = self._rows if self._rows.ndim == 2 else self._rows.to_frame(frame.columns[-1])
        return rows.rename(columns=renamed).assign(**{own.name: own.to_numpy() for own in added})  # type: ignore[no-any-return]

    @public
    def evaluate(self, **options: Unpack[o.Evaluate]) -> Table:
        """Try each measure and a baseline, and judge them by one of `label`, `pairs`, `ratings` and `queries`.

        >>> films.evaluate(label="director", measure="tfidf").columns
        ['setting', 'precision', 'ndcg']
        """
        from likewise.evaluation import evaluate

        if (k := options.get("k", 10)) is None:
            raise LikewiseError("evaluate judges the first k results of each list, so k must be a whole number.")
        if ("queries" in options) != ("judgements" in options):
            raise LikewiseError("To judge search, give both `--queries FILE` and `--judgements FILE`.")
        if len(options.keys() & {"label", "pairs", "ratings", "queries"}) != 1:
            raise LikewiseError(
                "Give one thing to judge by: `--label COL`, `--pairs FILE`, `--ratings FILE` or `--queries FILE`."
            )
        corpus, measures = self._backend.holding(None).corpus, evaluate.measures_in(options.get("measure"))
        if label := options.get("label"):
            return self._table(evaluate.by_label(corpus, label, measures, k))
        if "queries" in options:
            queries = read_queries(options["queries"])
            judged = read_judgements(options["judgements"], queries, corpus.records)
            return self._table(evaluate.by_queries(corpus, queries.texts, judged, measures, k))
        if "ratings" in options:
            return self._table(evaluate.by_ratings(corpus, self._ratings(options["ratings"], options), measures, k))
        known = read_pairs(options.get("pairs"), corpus.records, corpus.records)
        if known.ratings is None or np.isin(known.ratings, (0, 1)).all():
            return self._table(evaluate.by_known_matches(corpus, known, measures))
        return self._table(evaluate.by_rated_pairs(corpus, known.rows, known.others, known.ratings, measures))

    @overload
    def matrix(self, *, stream: Literal[False] = False) -> Scores: ...
    @overload
    def matrix(self, *, stream: Literal[True]) -> Iterator[Scores]: ...
    @public
    def matrix(self, *, stream: o.Stream = False) -> Scores | Iterator[Scores]:
        """Score every item with every item, in source order.

        >>> films.matrix().shape == (len(films), len(films))
        True
        """
        corpus = self._backend.corpus
        return (piece for _, piece in matrix_pieces(corpus)) if stream else matrix(corpus)

    @public
    def weights(self, wide: o.Wide = None, *, k: o.Heaviest = None, show: o.Show = ()) -> Table:
        """List each term's weight in each item: id, term, count, tf, idf, weight, unit.

        >>> Collection(["sea storm storm"]).weights(k=1)["term"].to_list()
        ['storm']
        """
        return self._table(weights(self._backend.corpus, wide, as_tuple(show), k))

    @public
    def words(self, to: o.Word, **options: Unpack[o.Cut]) -> Table:
        """Find the words that go with a word: rank, term, score.

        >>> films.words("toys", k=1)["term"].to_list()
        ['buzz']
        """
        return self._table(words(self._backend.corpus, to, picked(Wanted, options)))

    def compare(self, a: str, b: str) -> float:
        """Score the texts `a` and `b` with this collection's frequencies and settings."""
        return compare(a, b, background=self)  # type: ignore[arg-type]
