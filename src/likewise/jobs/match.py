"""Which row there is this row here."""

from typing import Any

import numpy as np
import polars as pl

from likewise.arrays import Array
from likewise.engine.join import nearest
from likewise.engine.rescoring import best_of_each
from likewise.engine.rows import Hits
from likewise.errors import unknown
from likewise.jobs.assignment import assign
from likewise.jobs.explain import explain
from likewise.jobs.restrictions import Allowed, Restrictions
from likewise.jobs.results import Wanted, check_result_size
from likewise.jobs.thresholds import histogram, precision_and_recall
from likewise.measures.corpus import Corpus
from likewise.measures.extractor import with_stop_words_read
from likewise.measures.two_tables import TwoTables, half
from likewise.notices import counted, log
from likewise.settings import Settings, as_tuple
from likewise.tables.pairs import Pairs, read_pairs
from likewise.tables.roles import KINDS, find_column
from likewise.tables.sources import read_table

# For an assignment each row, left and right, first puts up this many candidates.
_CANDIDATES = 20


class Matcher:
    """Hits number the left rows and the right rows each from 0."""

    def __init__(self, tables: TwoTables, restrictions: Restrictions) -> None:
        self._tables = tables
        self._allowed = Allowed(restrictions, tables.corpus.records)
        self._rows = self._allowed.apart(tables.corpus.vectors.rows)
        self._size = len(tables.left)
        self._left, self._right = np.arange(self._size), np.arange(self._size, len(tables.corpus))

    def _nearest(self, left: Array, right: Array, k: int | None, min_score: float | None = None) -> Hits:
        """Between two sets of the corpus's positions."""
        sides, threads = (self._rows.take(left), self._rows.take(right)), self._tables.corpus.settings.threads
        rule = self._allowed.rule(left, right) if self._allowed.values else None
        check_result_size(*sides, Wanted(k, min_score), rule, threads)
        hits = nearest(*sides, k=k, min_score=min_score, rule=rule, threads=threads)
        rows, others = (np.where(at < self._size, at, at - self._size) for at in (left[hits.rows], right[hits.others]))
        return Hits(rows.astype(np.int32), others.astype(np.int32), hits.scores)

    def best(self, k: int | None, min_score: float | None = None) -> Hits:
        """Each left row's k best."""
        return self._nearest(self._left, self._right, k, min_score)

    def one_to_one(self, min_score: float | None, forward: Hits | None = None, backward: Hits | None = None) -> Hits:
        """The best assignment over the candidates. Rows left over on both sides then put up ever more of them."""
        forward = forward or self.best(_CANDIDATES, min_score)
        backward = backward or self._nearest(self._right, self._left, _CANDIDATES, min_score)
        candidates = Hits.joined([forward, Hits(backward.others, backward.rows, backward.scores)])
        candidates = candidates.where(np.unique(candidates.keys(), return_index=True)[1])
        candidates = candidates.where(candidates.scores >= (min_score or 0))
        chosen, k = Hits.joined([]), _CANDIDATES
        while len(candidates.rows):
            chosen = Hits.joined([chosen, candidates.where(assign(candidates))])
            unpaired = np.delete(self._left, chosen.rows), np.delete(self._right, chosen.others)
            candidates = self._nearest(*unpaired, k := 2 * k, min_score)
        return chosen.where(np.argsort(chosen.rows))

    def histogram(self) -> pl.DataFrame:
        """The left rows' best scores."""
        return histogram(self.best(1), self._size, self._tables.left.glimpse, self._tables.right.glimpse)

    def judged(self, pairs: Pairs, one_to_one: bool) -> pl.DataFrame:
        """Precision and recall by threshold, against known matches."""
        true = Hits(pairs.rows, pairs.others, pairs.rows).keys()
        true = np.unique(true if pairs.ratings is None else true[pairs.ratings > 0])
        hits = self.one_to_one(None) if one_to_one else self.best(1)
        figures = precision_and_recall(hits.scores, np.isin(hits.keys(), true), len(true), 0)
        return figures.select(pl.lit(self._tables.corpus.settings.measure or "tfidf").alias("setting"), pl.all())

    def table(self, one_to_one: bool, wanted: Wanted) -> pl.DataFrame:
        """id, rank, other_id, score, margin, mutual. A left row with no match has a row with just its id."""
        if one_to_one:
            forward, backward = self.best(_CANDIDATES), self._nearest(self._right, self._left, _CANDIDATES)
            hits = self.one_to_one(wanted.min_score, forward, backward)
            rivals = best_of_each(forward.where(~np.isin(forward.keys(), hits.keys())), 1)
            runner_up = _scores_by_row(rivals, self._size)[hits.rows]
        else:
            forward = self.best(wanted.k and wanted.k + 1, None if wanted.k else wanted.min_score)
            backward = self._nearest(self._right, self._left, 1)
            shown = (forward.ranks() <= (wanted.k or np.inf)) & (forward.scores >= (wanted.min_score or 0))
            runner_up = np.where(np.diff(forward.rows, append=-1) == 0, np.roll(forward.scores, -1), 0)[shown]
            hits = forward.where(shown)
        mutual = hits.scores >= _scores_by_row(best_of_each(forward, 1), self._size)[hits.rows]
        mutual &= hits.scores >= _scores_by_row(best_of_each(backward, 1), len(self._right))[hits.others]
        log.info(
            "Matched %s of %s. In %s pairs, each is the other's best.",
            f"{len(np.unique(hits.rows)):,}", counted(self._size, "left row"), f"{mutual.sum():,}",
        )  # fmt: skip
        return self._described(hits, np.round(hits.scores - runner_up, 9), mutual, wanted)

    def _described(self, hits: Hits, margins: Array, mutual: Array, wanted: Wanted) -> pl.DataFrame:
        left, right, vectors = self._tables.left, self._tables.right, self._tables.corpus.vectors
        shown = [
            [name for spec in wanted.show if (name := find_column(half(spec, place, side.frame), side.frame.columns))]
            for place, side in enumerate((left, right))
        ]
        for spec in wanted.show:
            if "=" not in spec and not find_column(spec, [*shown[0], *shown[1]]):
                raise unknown("column", spec, dict.fromkeys([*left.frame.columns, *right.frame.columns]))
        columns = [pl.Series("rank", hits.ranks()), *right.describe(hits.others, shown[1], "other_")]
        columns += [pl.Series("score", hits.scores), pl.Series("margin", margins), pl.Series("mutual", mutual)]
        if wanted.why:
            columns.append(explain(vectors, vectors, hits._replace(others=hits.others + self._size)))
        rows = np.concatenate([hits.rows, np.delete(self._left, hits.rows)])
        found = pl.DataFrame(columns)
        order = np.argsort(rows, kind="stable")
        return pl.DataFrame(left.describe(rows[order], shown[0])).hstack(
            pl.concat([found, found.clear(len(rows) - len(found))])[order]
        )


def _scores_by_row(hits: Hits, size: int) -> Array:
    scores = np.zeros(size)
    scores[hits.rows] = hits.scores
    return scores


def match(
    left: Any,
    right: Any,
    *,
    k: int | None = 1,
    min_score: float | None = None,
    one_to_one: bool = False,
    histogram: bool = False,
    pairs: Any = None,
    same: Any = None,
    different: Any = None,
    within: Any = None,
    why: bool = False,
    show: Any = None,
    **options: Any,
) -> pl.DataFrame:
    """Each side is a source, or a corpus, whose settings then hold unless the options say otherwise."""
    wanted, restrictions = Wanted(k, min_score, why, as_tuple(show)), Restrictions.of(same, different, within)
    inherited = next((side.settings.given() for side in (left, right) if isinstance(side, Corpus)), {})
    for name in ("id", "title", "merge_by", *(KINDS if options.keys() & set(KINDS) else ())):
        inherited.pop(name, None)
    settings = with_stop_words_read(Settings.of(inherited | options))
    sides = [side.records if isinstance(side, Corpus) else read_table(side, settings) for side in (left, right)]
    tables = TwoTables.of(sides[0], sides[1], settings, restrictions.columns)
    matcher = Matcher(tables, restrictions)
    if pairs is not None:
        return matcher.judged(read_pairs(pairs, tables.left, tables.right), one_to_one)
    return matcher.histogram() if histogram else matcher.table(one_to_one, wanted)
