"""Find the items that answer some words, by BM25."""

from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

import numpy as np
import polars as pl

from likewise.arrays import Array, Sparse, reciprocal, row_view, sparse_rows
from likewise.corpus.corpus import Corpus
from likewise.corpus.vectors import Vectors
from likewise.engine.rows import Hits, best_positions, with_dense_products
from likewise.jobs.results.explain import PART, as_lists, part_frame
from likewise.jobs.results.tables import Wanted
from likewise.jobs.searching.bm25 import Bm25
from likewise.jobs.searching.phrases import Phrases
from likewise.jobs.searching.syntax import MOST_WORDS, Query, is_prose, parse
from likewise.notices import log
from likewise.parallel import in_order

# Under the measure `semantic`, the cosine has this share of a score. The rest is BM25 over the query's highest BM25.
MEANING_SHARE = 0.7
_MEANING, _BORROWED = "(meaning)", "(borrowed)"
_QUERIES_AT_ONCE, _QUERIES_PER_TASK = 5000, 32
# From this many queries times items, the kernel saves more time than numba takes to load.
_KERNEL_FROM = 10_000_000
_DECIMALS = 9


class _Found(NamedTuple):
    items: Array
    scores: Array
    scale: float  # what BM25 was multiplied by


class Searcher:
    """Answers any number of queries under one condition."""

    def __init__(self, corpus: Corpus, k: int | None, min_score: float | None = None, where: str | None = None) -> None:
        self._corpus, self._k, self._min_score = corpus, k, min_score
        passing = corpus.records.passing(where)
        self._passing = np.ones(len(corpus), bool) if passing is None else np.array(passing, bool)
        self._index = Bm25.of(corpus)

    def answers(self, texts: Sequence[str], why: bool = False) -> Iterator[tuple[Hits, pl.Series | None]]:
        """For some queries at a time: each one's best items in order, and if asked for, their reasons."""
        for start in range(0, max(len(texts), 1), _QUERIES_AT_ONCE):
            queries = [parse(text) for text in texts[start : start + _QUERIES_AT_ONCE]]
            words = [query.words for query in queries]
            terms = self._index.terms_in(words)
            is_semantic = self._corpus.settings.measure == "semantic" and words
            meanings = self._corpus.encode_queries(words) if is_semantic else None
            found = self._find(queries, terms, meanings)
            rows = [Hits(np.full(len(own.items), at), own.items, own.scores) for at, own in enumerate(found, start)]
            yield Hits.joined(rows), self._reasons(found, terms, meanings) if why else None

    def _find(self, queries: Sequence[Query], terms: Sparse, meanings: Vectors | None) -> list[_Found]:
        used, places = np.unique(terms.indices, return_inverse=True)
        terms, weights = sparse_rows(terms.data, places, terms.indptr, len(used)), self._index.weights(used)
        size, k = self._index.size, self._k

        def one_by_one(at: int, meaning: Array | None = None) -> _Found:
            own = slice(*terms.indptr[at : at + 2])
            scores, scale = weights[terms.indices[own]].T @ terms.data[own], 1.0
            if meaning is not None:
                scale = (1 - MEANING_SHARE) / (scores.max(initial=0) or 1)
                scores = scale * scores + meaning
            return _Found(*self._best(queries[at], np.arange(size), scores * self._passing), scale)

        def task(start: int) -> list[_Found]:
            some = range(start, min(start + _QUERIES_PER_TASK, len(queries)))
            if meanings is not None:
                own = meanings.rows.take(np.array(some))
                products = with_dense_products(np.zeros((len(some), size)), own, self._corpus.vectors.rows)
                return list(map(one_by_one, some, products * _meaning_scales(own.dense)[:, None]))
            if not k or len(queries) * size < _KERNEL_FROM:
                return list(map(one_by_one, some))
            from likewise.jobs.searching.scoring import candidates

            # Scores that round to the same value tie, so those just under the k-th best are kept too.
            found = candidates(terms[start : some.stop], weights, self._passing, min(k, size), 2 * 10.0**-_DECIMALS)
            return [
                one_by_one(at) if queries[at].has_operators else _Found(*self._best(queries[at], *own), 1.0)
                for at, own in zip(some, found, strict=True)
            ]

        tasks = in_order(task, range(0, len(queries), _QUERIES_PER_TASK), self._corpus.settings.threads)
        return [own for found in tasks for own in found]

    def _best(self, query: Query, items: Array, scores: Array) -> tuple[Array, Array]:
        """The best of some items that meet the query's operators, and their scores. With operators, give all items."""
        scores = np.round(scores, _DECIMALS)
        if query.has_operators:
            phrases = Phrases(self._index, self._corpus.records, query)
            ranked = best_positions(scores * phrases.possible, None, self._min_score)
            chosen = np.fromiter(islice(phrases.passing(ranked), self._k), np.int64)
        else:
            chosen = best_positions(scores, self._k, self._min_score)
        return items[chosen], scores[chosen]

    def _reasons(self, found: Sequence[_Found], terms: Sparse, meanings: Vectors | None) -> pl.Series:
        parts, first = [pl.DataFrame(schema={"pair": pl.Int64} | PART)], 0
        for at, (items, _, scale) in enumerate(found):
            row = row_view(terms, slice(at, at + 1))
            for name, borrowed, weights in self._index.parts(row.indices, items):
                own = weights.tocoo()
                labels = self._index.lexicon.labels.gather(row.indices[own.row])
                shares = scale * row.data[own.row] * own.data
                parts.append(part_frame(first + own.col, name, labels, _BORROWED if borrowed else labels, shares))
            if meanings is not None:
                dense = meanings.rows.dense[at : at + 1].astype(np.float64)
                products = self._corpus.vectors.rows.dense[items] * dense * _meaning_scales(dense)
                for span in meanings.spans:
                    shares = products[:, span.dense_columns].sum(axis=1)
                    parts.append(part_frame(first + np.arange(len(items)), span.name, _MEANING, _MEANING, shares))
            first += len(items)
        return as_lists(pl.concat(parts), first)


def _meaning_scales(dense: Array) -> Array:
    """What turns each query's dense products into its part of a score, which is the fields' weighted mean cosine."""
    return MEANING_SHARE * reciprocal(np.square(dense, dtype=np.float64).sum(axis=1))


def search(
    corpus: Corpus, searcher: Searcher, texts: Sequence[str], ids: pl.Series | None, wanted: Wanted
) -> pl.DataFrame:
    """rank, id, score; and query_id first, if the queries have ids."""
    if any(map(is_prose, texts)):
        log.warning("In a query of more than %s words, quotes and minus signs are plain text.", MOST_WORDS)
    tables = []
    for hits, reasons in searcher.answers(texts, wanted.why):
        items = corpus.records.describe(hits.others, wanted.show)
        table = pl.DataFrame([pl.Series("rank", hits.ranks()), *items, pl.Series("score", hits.scores)])
        if ids is not None:
            table = table.rename({"query_id": "shown_query_id"}, strict=False)
            table = table.insert_column(0, ids.gather(hits.rows).alias("query_id"))
        tables.append(table if reasons is None else table.with_columns(reasons))
    return pl.concat(tables)
