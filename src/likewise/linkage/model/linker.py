"""Decide which rows are the same thing: choose and fit a model, and correct it by a person's answers."""

from collections.abc import Callable, Sequence
from functools import cached_property, partial

import numpy as np
import polars as pl
from scipy.special import expit

from likewise.arrays import Array
from likewise.linkage.model.attributes import Attribute, Description
from likewise.linkage.model.blocking import within_blocks
from likewise.linkage.model.clustering import chains, components, grouped
from likewise.linkage.model.copies import first_alike
from likewise.linkage.model.evidence import NEGLIGIBLE, SURE, Evidence, MapBatches, Model, Pairs, Problem
from likewise.linkage.model.fellegi_sunter import FellegiSunter
from likewise.linkage.model.learning import Correction, most_doubtful
from likewise.linkage.model.rivals import SECOND_PARTNER, rivalry
from likewise.linkage.model.traits import traits_of
from likewise.linkage.review.decisions import Decisions
from likewise.pairs.restrictions import Allowed

ANSWERED = 40.0  # the log-odds of a yes
# Every pair in a chain of likely pairs is compared. So a chain is cut at this many rows, or at this many pairs in all.
LARGEST_COMPLETED, MOST_COMPLETED = 1000, 1_500_000
# Beside a well filled row: a row with less is nearly empty, and a pair that shares less has too little to go by.
_NEARLY_EMPTY, _TOO_LITTLE = 0.4, 0.25
_TIGHT = 0.7  # the mean probability between two groups that are merged into one row
_WELL_FILLED = 0.75  # the quantile of the rows

# As `Search`, for the rows at some positions.
SearchAmong = Callable[[Array, pl.Series, str, int], tuple[Pairs, Callable[[Pairs], Array]]]


def fitted(search: SearchAmong, firsts: Array, problem: Problem, map_batches: MapBatches = map) -> Model:
    """The model for the distinct rows, which are at the positions `firsts`."""
    if traits := traits_of(problem):
        return FellegiSunter(problem, traits, map_batches)
    from likewise.linkage.model.things import Things  # it loads numba, which small lists of people do not need

    return Things(problem, partial(search, firsts), map_batches)


def _distinct_rows(attributes: Sequence[Attribute], firsts: Array, left: int | None) -> tuple[Array, Array]:
    """The distinct `firsts`, and each row's place among them.

    Each table's are in the order of a hash of their values, so that the order of its rows decides no tie and no sample.
    """
    distinct = np.flatnonzero(firsts == np.arange(len(firsts)))
    hashes = pl.DataFrame({str(at): each.values[distinct] for at, each in enumerate(attributes)}).hash_rows()
    distinct = distinct[np.lexsort((hashes.to_numpy(), distinct >= (left or 0)))]
    places = np.empty(len(firsts), np.int64)
    places[distinct] = np.arange(len(distinct))
    return distinct, places[firsts]


class Linker:
    """Rows with the same values count as one. `pairs` and `log_odds` are the candidates among those distinct rows."""

    def __init__(
        self,
        description: Description,
        left: int | None,
        decisions: Decisions,
        allowed: Allowed,
        fit: Callable[[Array, Problem], Model],
        threads: int | None,
    ) -> None:
        """`fit` takes the positions of the distinct rows, and those rows."""
        self.description, self.attributes, self._allowed = description, description.attributes, allowed
        attributes, size = self.attributes, len(self.attributes[0].values)
        apart = (np.arange(size) < (left or 0)).astype(np.int64)
        apart[decisions.rows], apart[decisions.others] = decisions.rows + 2, decisions.others + 2
        twins = first_alike([each.values for each in attributes])
        # The first row with each set of values, and each row's place among those.
        self.firsts, self.places = _distinct_rows(attributes, first_alike([twins, apart, *allowed.values]), left)
        self._twins = twins[self.firsts]
        own = [each._replace(values=each.values[self.firsts], written=each.written[self.firsts]) for each in attributes]
        self._problem = Problem(
            description.entity, own, len(self.firsts), left and int((self.firsts < left).sum()), threads
        )
        self._model = fit(self.firsts, self._problem)
        worth = [np.log(each.values.n_unique() + 1) for each in own]
        self._filled = np.array(
            [each.values.is_not_null().to_numpy() * w for each, w in zip(own, worth, strict=True)], np.float32
        )
        given = Pairs(decisions.rows, decisions.others)
        self.yes, self.no, answered = given.where(decisions.same), given.where(~decisions.same), self._distinct(given)
        self._answers = dict(zip(answered.keys().tolist(), decisions.same.tolist(), strict=True))
        self._correction: Correction | None = None
        kept = allowed(*(self.firsts[side] for side in self._model.candidates))
        self.pairs, self.log_odds = self._model.candidates.where(kept), self._model.totals[kept]
        self.log_odds = self._bounded(self.pairs, self.log_odds)
        self._rivalry = np.zeros(len(self.log_odds))
        if self._answers:
            self._learn(answered, decisions.same)
        self._settle()

    def _distinct(self, pairs: Pairs) -> Pairs:
        rows, others = self.places[pairs.rows], self.places[pairs.others]
        return Pairs(np.minimum(rows, others), np.maximum(rows, others))

    def _learn(self, answered: Pairs, same: Array) -> None:
        self.pairs = Pairs.joined(self.pairs, answered)
        evidence, places = self._model.evidence(self.pairs), np.searchsorted(self.pairs.keys(), answered.keys())
        lost = self._lost_to_rivals(evidence.total)[places]
        self._correction = Correction(self._model.evidence(answered), lost, same)
        totals = self._correction.applied(evidence).total
        self.log_odds, self._rivalry = self._bounded(self.pairs, totals), np.zeros(len(totals))

    def _settle(self) -> None:
        """Apply the answers, and the rivals."""
        answers = self._answers_to(self.pairs)
        self.log_odds = np.where(answers == 0, self.log_odds, answers * ANSWERED)
        self._rivalry = self._lost_to_rivals(self.log_odds) * (answers == 0)
        self.log_odds = self.log_odds + self._rivalry

    def _lost_to_rivals(self, log_odds: Array) -> Array:
        """A thing may be in one table many times. An event that is like several others is one of a series."""
        if self._problem.left is None and self._model.sharing > SECOND_PARTNER:
            return np.zeros(len(log_odds))
        model = self._model
        return rivalry(self.pairs, model.sharpness * log_odds, model.sharing, self._problem.threads) / model.sharpness

    def _answers_to(self, pairs: Pairs) -> Array:
        """1 for a yes, -1 for a no, and else 0."""
        yes, no = ([key for key, same in self._answers.items() if same == wanted] for wanted in (True, False))
        return np.isin(pairs.keys(), yes).astype(np.int64) - np.isin(pairs.keys(), no)

    def _bounded(self, pairs: Pairs, totals: Array) -> Array:
        totals = totals + self._same_values(pairs, totals)
        return np.asarray(totals + self._too_little(pairs, totals))

    def _same_values(self, pairs: Pairs, totals: Array) -> Array:
        """What makes copies sure. The models see only distinct rows, so they cannot learn that."""
        return np.asarray((self._twins[pairs.rows] == self._twins[pairs.others]) * np.maximum(-NEGLIGIBLE - totals, 0))

    def _too_little(self, pairs: Pairs, totals: Array) -> Array:
        """What makes a pair unlikely if its rows hold too little to compare."""
        sums = self._filled.sum(axis=0)
        usual, shared = np.quantile(sums, _WELL_FILLED) if len(sums) else 0, np.zeros(len(totals), np.float32)
        for own in self._filled:
            shared += np.minimum(own[pairs.rows], own[pairs.others])
        thin = (shared <= _TOO_LITTLE * usual) | (
            np.maximum(sums[pairs.rows], sums[pairs.others]) < _NEARLY_EMPTY * usual
        )
        return np.asarray(thin * np.minimum(-1 - totals, 0))

    def evidence(self, pairs: Pairs) -> Evidence:
        """All the parts of the log-odds of any pairs of rows."""
        return self._evidence(self._distinct(pairs))

    def _evidence(self, pairs: Pairs) -> Evidence:
        found = self._model.evidence(pairs)
        found = self._correction.applied(found) if self._correction else found
        found.rest["(same values)"] = self._same_values(pairs, found.total)
        found.rest["(little to compare)"] = self._too_little(pairs, found.total)
        if self._rivalry.any():
            keys = self.pairs.keys()
            places = np.searchsorted(keys, pairs.keys()) % len(keys)
            found.rest["(rivals)"] = self._rivalry[places] * (keys[places] == pairs.keys())
        answers = self._answers_to(pairs)
        found.rest["(your answer)"] = (answers * ANSWERED - found.total) * np.abs(answers)
        return found

    @cached_property
    def _chained(self) -> tuple[Pairs, Array]:
        """All the pairs within chains of likely pairs, and their probabilities."""
        size, known = self._problem.size, self.pairs
        linked = chains(known, self.log_odds, size, LARGEST_COMPLETED, MOST_COMPLETED + size)
        pairs = Pairs.joined(within_blocks(linked + 1, size), known.where(np.abs(self.log_odds) == ANSWERED))
        return pairs, np.concatenate([self._chances(own) for own in pairs.batches()])

    @cached_property
    def _of_copies(self) -> Array:
        """For each distinct row that has copies, the probability that they are one thing."""
        repeated, chances = np.flatnonzero(np.bincount(self.places) > 1), np.zeros(self._problem.size)
        chances[repeated] = self._chances(Pairs(repeated, repeated))
        return chances

    def _with_copies(self, numbers: Array, are_one: Array) -> Array:
        """The group of each row. Copies that say too little, or that a restriction keeps apart, each stand alone."""
        everyone = np.arange(len(self.places))
        alone = ~are_one[self.places] & (self.firsts[self.places] != everyone)
        return np.where(alone, 2 * len(numbers) + everyone, numbers[self.places])

    @cached_property
    def groups(self) -> Array:
        """A number for each row of one table, the same for rows that are one thing."""
        return self._with_copies(grouped(*self._chained, self._problem.size), 2 * self._of_copies > 1)

    @cached_property
    def sure_groups(self) -> tuple[Array, Array]:
        """The tight groups that sure pairs hold together, and the probability of each row's likeliest pair."""
        pairs, chances = self._chained
        numbers = grouped(pairs, chances, self._problem.size, _TIGHT)
        sure = (chances >= SURE) & (numbers[pairs.rows] == numbers[pairs.others])
        groups = self._with_copies(components(pairs.where(sure), len(numbers)), self._of_copies >= SURE)
        best = self._of_copies.copy()
        for side in pairs.where(sure):
            np.maximum.at(best, side, chances[sure])
        return groups, np.where(np.bincount(groups)[groups] > 1, np.minimum(best[self.places], 1), 1)

    def _chances(self, pairs: Pairs) -> Array:
        evidence, answers = self._evidence(pairs), self._answers_to(pairs)
        allowed = self._allowed(self.firsts[pairs.rows], self.firsts[pairs.others])
        return np.select([answers > 0, (answers < 0) | ~allowed], [np.inf, -np.inf], expit(evidence.total))

    @property
    def candidate_rows(self) -> Pairs:
        """`pairs`, as positions in the tables."""
        sides = self.firsts[self.pairs.rows], self.firsts[self.pairs.others]
        return Pairs(np.minimum(*sides), np.maximum(*sides))

    def open_questions(self) -> Array:
        """Which candidates no answer has settled, by itself or in one table through a chain of answers."""
        answers = self._answers_to(self.pairs)
        if self._problem.left is not None:
            return np.asarray((answers == 0) & ~np.isin(self.pairs.rows, self.pairs.rows[answers > 0]))
        things = components(self.pairs.where(answers > 0), self._problem.size)
        sides = things[self.pairs.rows], things[self.pairs.others]
        keys = Pairs(np.minimum(*sides), np.maximum(*sides)).keys()
        return np.asarray((sides[0] != sides[1]) & ~np.isin(keys, keys[answers < 0]))

    def in_doubt(self) -> Array:
        """Which candidates are open, and neither surely a match nor surely none.

        The log-odds of things are flat, so that few matches pass for sure. Unlikely pairs need no such caution.
        """
        log_odds = np.maximum(self.log_odds, -max(self._model.sharpness, 1) * self.log_odds)
        return np.asarray(self.open_questions() & (expit(log_odds) < SURE))

    @property
    def doubts(self) -> int:
        """How many candidates are in doubt."""
        return int(self.in_doubt().sum())

    def questions(self, count: int, among: Array | None = None) -> Pairs:
        """The pairs of rows that are most worth a person's look. Each involves a row that `among` marks."""
        asked = self.open_questions()
        rows = self.candidate_rows
        if among is not None:
            asked &= among[rows.rows] | among[rows.others]
        return rows.where(asked).where(most_doubtful(rows.where(asked), self.log_odds[asked], count))
