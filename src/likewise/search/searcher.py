"""Find the items that answer some words, by BM25."""

from collections.abc import Iterator, Sequence
from itertools import islice

import numpy as np
import polars as pl

from likewise.arrays import Array, Sparse, reciprocal, row_view
from likewise.corpus.corpus import Corpus
from likewise.corpus.vectors import Vectors
from likewise.engine.rows import Hits, best_positions, with_dense_products
from likewise.notices import counted, log
from likewise.parallel import in_order
from likewise.results.explain import PART, as_lists, part_frame
from likewise.results.tables import Wanted, ranked_list
from likewise.search.bm25 import bm25_of
from likewise.search.phrases import phrases_of
from likewise.search.reading import Reading, reader_of
from likewise.search.syntax import MOST_WORDS, Query, has_ignored_operators

# Under the measure `semantic`, the cosine has this share of a score. The rest is BM25 over the query's highest BM25.
MEANING_SHARE = 0.7
_MEANING, _BORROWED, _EXACT = "(meaning)", "(borrowed)", "(exact)"
_LISTED_REPLACEMENTS = 3
_QUERIES_AT_ONCE, _QUERIES_PER_TASK = 5000, 32
# From this many queries times items, the kernel saves more time than numba takes to load.
_KERNEL_FROM = 10_000_000
_DECIMALS = 9


class Searcher:
    """Answers any number of queries under one condition."""

    def __init__(self, corpus: Corpus, k: int | None, min_score: float | None = None, where: str | None = None) -> None:
        self._corpus, self._k, self._min_score = corpus, k, min_score
        self._passing, self._index = corpus.records.passing(where), bm25_of(corpus)
        self._is_semantic = corpus.settings.measure == "semantic"
        self._reader, self._phrases = reader_of(corpus), phrases_of(corpus)
        # The words that were replaced in the queries answered so far.
        self.replacements: dict[str, str] = {}

    def _read(self, texts: Sequence[str]) -> list[Reading]:
        readings = self._reader.read(texts)
        for reading in readings:
            self.replacements.update(reading.replacements)
        return readings

    def quick_answer(self, text: str) -> tuple[Array, Array] | None:
        """One query's best items and their scores, where a short cut applies."""
        index, (reading,) = self._index, self._read([text])
        if not self._k or self._is_semantic or not _is_plain(reading) or not index.is_often_asked(1):
            return None
        from likewise.engine.inverted_index import QueryRows

        row = QueryRows.one(*self._reader.row(reading))
        _, items, scores = index.inverted.candidates(row, self._k, self._passing)
        scores = scores.round(_DECIMALS)
        chosen = best_positions(scores, self._k, self._min_score)
        return items[chosen], scores[chosen]

    def answers(self, texts: Sequence[str], why: bool = False) -> Iterator[tuple[Hits, pl.Series | None]]:
        """For some queries at a time: each one's best items in order, and if asked for, their reasons."""
        for start in range(0, max(len(texts), 1), _QUERIES_AT_ONCE):
            queries = self._read(texts[start : start + _QUERIES_AT_ONCE])
            words, terms = [reading.query.words for reading in queries], self._reader.rows(queries)
            meanings = self._corpus.encode_queries(words) if self._is_semantic and words else None
            hits, scales, lifts = self._find(queries, terms, meanings)
            reasons = self._reasons(hits, queries, scales, lifts, terms, meanings) if why else None
            yield hits._replace(rows=hits.rows + start), reasons

    def _find(self, queries: Sequence[Reading], terms: Sparse, meanings: Vectors | None) -> tuple[Hits, Array, Array]:
        """The hits, what each query's BM25 was multiplied by, and what was added for the items that it names."""
        size, scales, lifts = self._index.size, np.ones(len(queries)), np.zeros(len(queries))
        are_many = self._k and meanings is None and len(queries) * size >= _KERNEL_FROM
        are_kept = self._phrases.are_kept([own.query for own in queries if own.query.has_operators])
        is_plain = np.array([_is_plain(own) or (are_kept and not own.named) for own in queries], bool) & bool(are_many)
        found = self._at_once(np.flatnonzero(is_plain), queries, terms) if is_plain.any() else []
        terms, weights = self._narrowed(terms, np.flatnonzero(~is_plain))

        def one_by_one(at: int, meaning: Array | None = None) -> Hits:
            own = slice(*terms.indptr[at : at + 2])
            scores = weights[terms.indices[own]].T @ terms.data[own]
            if meaning is not None:
                scales[at] = (1 - MEANING_SHARE) / (scores.max(initial=0) or 1)
                scores = scales[at] * scores + meaning
            if named := queries[at].named:
                lifts[at] = _lift(scores, named)
                scores[named] += lifts[at]
            scores = np.round(scores if self._passing is None else scores * self._passing, _DECIMALS)
            chosen = self._best(queries[at].query, scores, are_kept)
            return Hits(np.full(len(chosen), at), chosen, scores[chosen])

        def task(some: Array) -> Hits:
            if meanings is None:
                return Hits.joined(list(map(one_by_one, some)))
            own = meanings.rows.take(some)
            products = with_dense_products(np.zeros((len(some), size)), own, self._corpus.vectors.rows)
            return Hits.joined(list(map(one_by_one, some, products * _meaning_scales(own.dense)[:, None])))

        found += list(in_order(task, _runs(np.flatnonzero(~is_plain)), self._corpus.settings.threads))
        hits = Hits.joined(found)
        return hits.where(np.argsort(hits.rows, kind="stable")), scales, lifts

    def _narrowed(self, terms: Sparse, chosen: Array) -> tuple[Sparse, Sparse]:
        """The queries over just the terms that the chosen ones have, and the weights of those terms."""
        used = np.unique(terms[chosen].indices)
        return terms[:, used], self._index.weights(used)

    def _at_once(self, chosen: Array, queries: Sequence[Reading], terms: Sparse) -> list[Hits]:
        """The hits of many queries, by the kernel. Each that has operators is searched alone, among its own items."""
        from likewise.engine.inverted_index import InvertedIndex, QueryRows

        k = self._k or 1
        if self._index.is_often_asked(len(chosen)):
            index = self._index.inverted
        else:
            terms, weights = self._narrowed(terms, chosen)
            index = InvertedIndex(weights, np.ones(self._index.size))

        has_operators = np.array([own.query.has_operators for own in queries])

        def among(some: Array, rows: QueryRows, passing: Array | None) -> Hits:
            found = index.candidates(rows, k, passing)
            return Hits(some[found.rows], found.others, np.round(found.scores, _DECIMALS))

        def task(some: Array) -> Hits:
            plain = some[~has_operators[some]]
            found = [among(plain, QueryRows.of(terms[plain], np.ones(len(plain))), self._passing)]
            for at in some[has_operators[some]]:
                own, passing = slice(*terms.indptr[at : at + 2]), self._phrases.passing(queries[at].query)
                row = QueryRows.one(terms.indices[own].astype(np.int32), terms.data[own])
                found.append(among(at[None], row, passing if self._passing is None else passing & self._passing))
            hits = Hits.joined(found)
            hits = hits.where(np.lexsort((-hits.scores, hits.rows)))
            return hits.where((hits.ranks() <= k) & (hits.scores > 0) & (hits.scores >= (self._min_score or 0)))

        return list(in_order(task, _runs(chosen, 4 * _QUERIES_PER_TASK), self._corpus.settings.threads))

    def _best(self, query: Query, scores: Array, are_kept: bool) -> Array:
        """The best items that meet the query's operators."""
        if query.has_operators and not are_kept:
            ranked = best_positions(scores, None, self._min_score)
            return np.fromiter(islice(self._phrases.best(query, ranked), self._k), np.int64)
        passing = self._phrases.passing(query) if query.has_operators else True
        return best_positions(scores * passing, self._k, self._min_score)

    def _reasons(
        self,
        hits: Hits,
        queries: Sequence[Reading],
        scales: Array,
        lifts: Array,
        terms: Sparse,
        meanings: Vectors | None,
    ) -> pl.Series:
        parts, first = [pl.DataFrame(schema={"pair": pl.Int64} | PART)], 0
        found = np.split(hits.others, np.searchsorted(hits.rows, np.arange(1, len(scales))))
        for at, (items, scale) in enumerate(zip(found, scales, strict=False)):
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
            if lifts[at]:
                named = np.flatnonzero(np.isin(items, queries[at].named))
                parts.append(part_frame(first + named, _EXACT, _EXACT, _EXACT, np.full(len(named), lifts[at])))
            first += len(items)
        return as_lists(pl.concat(parts), first)


def _is_plain(reading: Reading) -> bool:
    """Whether the query's terms alone decide its hits."""
    return not reading.query.has_operators and not reading.named


def _lift(scores: Array, named: list[int]) -> float:
    """What puts the named items first: nothing if they lead already, and else enough for a lead of 1."""
    behind = float(np.delete(scores, named).max(initial=0) - scores[named].min())
    return behind + 1 if round(behind, _DECIMALS - 1) >= 0 else 0


def _runs(queries: Array, size: int = _QUERIES_PER_TASK) -> list[Array]:
    return [queries[start : start + size] for start in range(0, len(queries), size)]


def _meaning_scales(dense: Array) -> Array:
    """What turns each query's dense products into its part of a score, which is the fields' weighted mean cosine."""
    return MEANING_SHARE * reciprocal(np.square(dense, dtype=np.float64).sum(axis=1))


def search(
    corpus: Corpus, searcher: Searcher, texts: Sequence[str], ids: pl.Series | None, wanted: Wanted
) -> pl.DataFrame:
    """rank, id, score; and query_id first, if the queries have ids."""
    if any(map(has_ignored_operators, texts)):
        log.warning("In a query of more than %s words, quotes and minus signs are plain text.", MOST_WORDS)
    if ids is None and not wanted.why and (best := searcher.quick_answer(texts[0])):
        _report(searcher.replacements)
        return ranked_list(corpus, *best, wanted.show)
    tables = []
    for hits, reasons in searcher.answers(texts, wanted.why):
        items = corpus.records.describe(hits.others, wanted.show, taken=() if ids is None else ["query_id"])
        table = pl.DataFrame([pl.Series("rank", hits.ranks()), *items, pl.Series("score", hits.scores)])
        if ids is not None:
            table = table.insert_column(0, ids.gather(hits.rows).alias("query_id"))
        tables.append(table if reasons is None else table.with_columns(reasons))
    _report(searcher.replacements)
    return pl.concat(tables)


def _report(replacements: dict[str, str]) -> None:
    if replacements:
        listed = [f"{new!r} for {old!r}" for old, new in islice(replacements.items(), _LISTED_REPLACEMENTS)]
        more = len(replacements) - len(listed)
        rest = f", and replaced {counted(more, 'more word')}" if more else ""
        log.warning("Searched %s%s. To keep a word as it is typed, put it in quotes.", ", ".join(listed), rest)
