"""Find the matching row of the right table for each row of the left."""

from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import chain
from typing import Any

import numpy as np
import polars as pl

from likewise.arrays import Array
from likewise.corpus.two_tables import shown_columns
from likewise.engine.rows import Hits
from likewise.linkage.match.assignment import assign
from likewise.linkage.match.table import match_table
from likewise.linkage.match.ties import Agreement
from likewise.notices import counted, log
from likewise.pairs.joiner import Joiner
from likewise.pairs.known_pairs import read_pairs
from likewise.pairs.thresholds import histogram, precision_and_recall
from likewise.records.records import Records
from likewise.results.tables import Wanted
from likewise.values import limits

# For an assignment each row, left and right, first puts up this many candidates.
_CANDIDATES = 8


class Matcher:
    """Hits number the left rows and the right rows each from 0."""

    def __init__(self, left: Records, right: Records, joiner: Joiner) -> None:
        self._sides, self._joiner, self._size = (left, right), joiner, len(left)
        self._left, self._right = np.arange(self._size), np.arange(self._size, len(joiner.records))

    def _own(self, hits: Hits) -> Hits:
        """From the joiner's positions to each side's own."""
        rows, others = (np.where(at < self._size, at, at - self._size) for at in (hits.rows, hits.others))
        return Hits(rows, others, hits.scores)

    def best(self, k: int | None, min_score: float | None = None, left: Array | None = None) -> Hits:
        """Each left row's k best, or those of some."""
        left = self._left if left is None else left
        found = self._joiner.nearest(left, self._right, k, min_score) if len(left) and len(self._right) else ()
        return self._own(Hits.joined(list(found)))

    def _both_ways(self, k: int, min_score: float | None = None) -> tuple[Hits, Hits]:
        if not (len(self._left) and len(self._right)):
            return Hits.joined([]), Hits.joined([])
        forward, backward = self._joiner.both_ways(self._left, self._right, k, min_score)
        return self._own(forward), self._own(backward)

    def one_to_one(self, min_score: float | None, first: tuple[Hits, Hits] | None = None) -> Hits:
        """The assignment with the highest total. `first` has each side's first candidates."""
        forward, backward = first or self._both_ways(_CANDIDATES, min_score)
        # No pair that is not a candidate scores more than the last candidate of either of its rows.
        bounds = forward.scores_at(_CANDIDATES, self._size), backward.scores_at(_CANDIDATES, len(self._right))
        turned = Hits(backward.others, backward.rows, backward.scores)
        is_known = pl.Series(turned.keys()).is_in(pl.Series(forward.keys()).implode()).to_numpy()
        rows, others, scores = Hits.joined([forward, turned.where(~is_known)])
        find = partial(self._joiner.pairs_above_prices, min_score=min_score)
        chosen = assign(Hits(rows, others + self._size, scores), bounds, Agreement(*self._sides), find)
        return chosen._replace(others=chosen.others - self._size)

    def histogram(self, show: Sequence[str]) -> pl.DataFrame:
        """The left rows' best scores."""
        return histogram(self.best(1), self._sides, shown_columns(self._sides, show))

    def judged(self, known: Any, one_to_one: bool, measure: str) -> pl.DataFrame:
        """Precision and recall by threshold, against known matches."""
        pairs = read_pairs(known, *self._sides)
        true = Hits(pairs.rows, pairs.others, pairs.rows).keys()
        true = np.unique(true if pairs.ratings is None else true[pairs.ratings > 0])
        hits = self.one_to_one(None) if one_to_one else self.best(1)
        if pairs.partial:
            hits = hits.where(np.isin(hits.keys(), Hits(pairs.rows, pairs.others, pairs.rows).keys()))
        figures = precision_and_recall(hits.scores, np.isin(hits.keys(), true), len(true), 0)
        return figures.select(pl.lit(measure).alias("setting"), pl.all())

    def tables(self, one_to_one: bool, wanted: Wanted) -> Iterator[pl.DataFrame]:
        """id, rank, other_id, score, margin, mutual, in batches. A left row with no match has just its id."""
        batches, backward = self._assigned(wanted) if one_to_one else self._ranked(wanted)
        best_of_right = backward.scores_at(1, len(self._right))
        start = matched = mutuals = 0
        for hits, runner_up in chain(batches, [(Hits.joined([]), np.empty(0))]):
            mutual = (hits.ranks() == 1) & (hits.scores > runner_up) & (hits.scores >= best_of_right[hits.others])
            matched, mutuals = matched + len(np.unique(hits.rows)), mutuals + mutual.sum()
            reasons = [self._joiner.explain(hits._replace(others=hits.others + self._size))] if wanted.why else []
            stop = hits.rows.max() + 1 if len(hits.rows) else self._size
            sides = self._sides[0].take(np.arange(start, stop)), self._sides[1]
            own, start = hits._replace(rows=hits.rows - start), stop
            yield match_table(sides, own, hits.scores - runner_up, mutual, wanted.show, reasons)
        log.info(
            "Matched %s of %s. In %s pairs, each is the other's best.",
            f"{matched:,}", counted(self._size, "left row"), f"{mutuals:,}",
        )  # fmt: skip

    def _assigned(self, wanted: Wanted) -> tuple[Iterable[tuple[Hits, Array]], Hits]:
        """As `_ranked`, one to one."""
        forward, backward = self._both_ways(_CANDIDATES, wanted.min_score)
        hits = self.one_to_one(wanted.min_score, (forward, backward))
        # The runner-up of a row with one candidate lies under the minimum.
        alone = hits.rows[np.bincount(forward.rows)[hits.rows] == 1] if wanted.min_score else hits.rows[:0]
        firsts = forward.where((forward.ranks() <= 2) & ~np.isin(forward.rows, alone))
        rivals = Hits.joined([firsts, self.best(2, None, alone)])
        partners = np.full(self._size, -1)
        partners[hits.rows] = hits.others
        rivals = rivals.where(rivals.others != partners[rivals.rows])
        runner_up = rivals.scores_at(1, self._size)[hits.rows]
        return [(hits, runner_up)] if len(hits.rows) else [], backward

    def _ranked(self, wanted: Wanted) -> tuple[Iterable[tuple[Hits, Array]], Hits]:
        """Batches of matches, none empty, each with the scores of their runners-up; and the right rows' best."""
        joiner, k = self._joiner, wanted.k and wanted.k + 1
        if not (len(self._left) and len(self._right)):
            return [], Hits.joined([])
        if k and k <= limits.RESULTS_PER_ITEM and not joiner.streams:
            forward, backward = self._both_ways(k)
            found: Iterable[Hits] = [forward]
        else:
            found = map(self._own, joiner.nearest(self._left, self._right, k, None if k else wanted.min_score))
            backward = self._own(Hits.joined(list(joiner.nearest(self._right, self._left, 1, None))))

        def batches() -> Iterator[tuple[Hits, Array]]:
            for hits in found:
                shown = (hits.ranks() <= (wanted.k or np.inf)) & (hits.scores >= (wanted.min_score or 0))
                runner_up = np.where(np.diff(hits.rows, append=-1) == 0, np.roll(hits.scores, -1), 0)
                if shown.any():
                    yield hits.where(shown), runner_up[shown]

        return batches(), backward
