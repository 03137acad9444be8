"""The Fellegi-Sunter model for people and events, fitted by EM, with classes for pairs that are only related.

Members of a household share a name, an address and a phone, neighbours share a town, and namesakes a name. Payments to
one party recur with the same amount, or come in bursts. With no classes of their own, these would pass for matches.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import expit, logsumexp

from likewise.arrays import Array
from likewise.linkage.model.blocking import event_candidates, people_candidates
from likewise.linkage.model.evidence import (
    NEGLIGIBLE,
    PRIOR,
    SLICE,
    Evidence,
    MapBatches,
    Model,
    Pairs,
    Problem,
    slices,
)
from likewise.linkage.model.priors import priors
from likewise.linkage.model.rivals import SECOND_PARTNER, rivalry
from likewise.linkage.model.traits import MISSING, SAME, Levels, Trait
from likewise.parallel import in_order


class Relation(NamedTuple):
    """A class of pairs. In the roles that it does not name, its pairs are like strangers, whatever the data say."""

    shares: tuple[str, ...]  # the roles in which it starts out like a match
    may_share: tuple[str, ...]  # those in which it starts out nearly like strangers
    pairs_per_row: float  # what is expected before the table is seen


_SELDOM = 0.02  # how often a relation agrees in what it may share, as twins do in their birthday
_MANY, _USUAL, _FEW = 0.3, 0.1, 0.02  # pairs per row
_CONTACT = ("email", "phone", "address")
_RELATIONS = {
    "person": (
        Relation(("family", "phone", "address", "place"), ("born", "email", "other"), _MANY),  # households
        Relation(("place",), ("family", *_CONTACT, "other"), 1),  # neighbours
        Relation(("given", "family"), ("place", "email"), _FEW),  # namesakes
    ),
    "event": (
        Relation(("party",), (), 1),
        Relation(("party", "amount"), (), _USUAL),
        Relation(("party", "when"), (), _USUAL),
    ),
}
# Matches seldom differ in these roles, and households seldom agree. The data may show fewer, but not more.
_OWN, _MOST_UNLIKE = ("given", "born", "when", "amount"), 0.1
_RANDOM_PAIRS = 30_000
_MATCHES_COUNT_AS, _STRANGERS_COUNT_AS = 20, 1000  # how many pairs of the table the priors are worth
_TOLERANCE, _MOST_ROUNDS = 0.005, 30  # EM stops when no chance of a level changes by more


class FellegiSunter(Model):
    """An attribute's weight is ln(m / u): how much likelier its level is for a match than for strangers."""

    def __init__(self, problem: Problem, traits: Sequence[Trait], map_batches: MapBatches = map) -> None:
        self._problem, self._traits, self._levels = problem, traits, Levels(traits, problem.threads)
        roles = [trait.role for trait in traits]
        self._usual_m, self._usual_u = (
            np.array([own[role] for role in roles]) for own in (priors().matches, priors().strangers)
        )
        self._relations = (Relation(tuple(roles), (), _USUAL), *_RELATIONS[problem.entity])
        self._likeness = np.array(
            [np.isin(roles, own.shares) + _SELDOM * np.isin(roles, own.may_share) for own in self._relations]
        )
        self._likeness[0, np.equal(roles, "other")] /= 2  # it may be a date of change, in which matches differ
        chance = [
            np.bincount(own, minlength=MISSING)[:MISSING] for own in self._levels(problem.random_pairs(_RANDOM_PAIRS))
        ]
        self._u = _normalized(chance + _STRANGERS_COUNT_AS * self._usual_u)
        pairs = (people_candidates if problem.entity == "person" else event_candidates)(problem, self._levels)
        levels = np.hstack(list(map_batches(self._levels, pairs.batches())))
        log_u = self._log_u(pairs, levels)
        self._fit(levels, log_u)
        odds = self._class_odds(levels, log_u)
        kept = np.flatnonzero(odds[0] > 2 * NEGLIGIBLE)
        self.candidates, totals = pairs.where(kept), odds[0, kept] - _any_of(odds[1:, kept])
        self._few_left, self._highest = 0.0, np.inf
        if problem.entity == "event":
            self.sharing = SECOND_PARTNER
            self._highest = _highest_in_a_series(problem, expit(totals).sum())
            self._few_left = _gain_from_few_left(problem, self.candidates, np.minimum(totals, self._highest))
        self.totals = np.minimum(totals + self._few_left, self._highest)

    def _log_u(self, pairs: Pairs, levels: Array) -> Array:
        """ln u for each trait and pair. For the same value it comes from how many other rows have that value."""
        logs = np.empty(levels.shape, np.float32)
        for at, column in enumerate(self._levels.columns):
            others, total = np.maximum(column.counts - 2, 0), column.counts[1:].sum()
            shares, seen = (2 * others + 1) / (2 * total + 1 / self._usual_u[at, SAME]), others / max(total - 2, 1)
            shares = np.where(2 * others > total - 2, seen, shares)  # so common a value is no evidence in any table
            exact = np.log(np.maximum(shares, np.finfo(np.float32).tiny), dtype=np.float32)[column.codes[pairs.rows]]
            logs[at] = np.where(levels[at] == SAME, exact, np.log([*self._u[at], 1], dtype=np.float32)[levels[at]])
        return logs

    def _class_odds(self, levels: Array, log_u: Array) -> Array:
        """The log-odds of each class against strangers."""
        odds = np.empty((len(self._shares), levels.shape[1]), np.float32)
        odds[:] = np.log(self._shares)[:, None]

        def add(some: slice) -> None:
            for at, own in enumerate(levels[:, some].astype(np.intp)):
                for number in np.flatnonzero(self._likeness[:, at]):
                    odds[number, some] += self._log_m[number, at].take(own, mode="clip") - log_u[at, some]

        list(in_order(add, slices(levels.shape[1]), self._problem.threads))
        return odds

    def _fit(self, levels: Array, log_u: Array) -> None:
        """Set each class's share of all pairs, and its m."""
        likeness, total = self._likeness[:, :, None], self._problem.pair_count
        m = start = likeness * self._usual_m + (1 - likeness) * self._u
        if self._problem.entity == "person":  # the addresses of namesakes may be alike, but not the same
            is_email = np.equal([trait.role for trait in self._traits], "email")
            start[-1, is_email, SAME] = self._usual_u[is_email, SAME]
        per_row = np.array([own.pairs_per_row for own in self._relations])
        self._shares = expected = np.minimum(per_row * self._problem.size / total, 1 / (len(per_row) + 1))
        self._set(m)
        kept = self._class_odds(levels, log_u).max(axis=0) > NEGLIGIBLE  # the rest are strangers, and teach nothing
        levels, log_u = levels.compress(kept, axis=1), log_u.compress(kept, axis=1)
        bins, counts = levels.astype(np.intp), np.zeros(start.shape)

        def count(number: int) -> None:
            weights = chances[number].astype(np.float64)
            for at in np.flatnonzero(self._likeness[number]):
                counts[number, at] = np.bincount(bins[at], weights, MISSING)[:MISSING]

        for _ in range(_MOST_ROUNDS):
            odds = self._class_odds(levels, log_u)
            top = odds.max(axis=0, initial=0)
            chances = np.exp(odds - top)
            chances /= chances.sum(axis=0) + np.exp(-top)
            pairs = _less_one(chances.sum(axis=1)) + np.minimum(2, expected * total)
            self._shares = np.minimum(pairs / total, 1 / len(per_row))
            if self._problem.entity == "person":  # or matches with few columns would pass as namesakes
                self._shares[-1] = min(self._shares[-1], expected[-1])
            list(in_order(count, range(len(counts)), self._problem.threads if len(kept) > SLICE else 1))
            m, earlier = self._bounded(_normalized(_less_one(counts) + _MATCHES_COUNT_AS * start), start), m
            self._set(m)
            if np.abs(m - earlier)[self._likeness > 0].max() < _TOLERANCE:
                return

    def _set(self, m: Array) -> None:
        self._log_m = np.log(np.pad(m, [(0, 0), (0, 0), (0, 1)], constant_values=1), dtype=np.float32)

    def _bounded(self, m: Array, start: Array) -> Array:
        """Without this, in a list with no duplicates, the class of matches would fill up with households."""
        is_own = np.isin([trait.role for trait in self._traits], _OWN)[:, None]
        is_unlike = self._usual_m < self._usual_u
        unlike = (m[0] * is_unlike).sum(axis=1, keepdims=True)
        most = _MOST_UNLIKE * (1 - unlike)
        m[0] = np.where(is_own & is_unlike, m[0] * most / np.maximum(unlike, most), m[0])
        m[1] = np.where(is_own & ~is_unlike, np.minimum(m[1], start[1]), m[1])
        return _normalized(m)

    def evidence(self, pairs: Pairs) -> Evidence:
        levels = self._levels(pairs)
        log_u = self._log_u(pairs, levels)
        weights, agreement = np.zeros((2, len(self._problem.attributes), len(pairs.rows)))
        for at, trait in enumerate(self._traits):
            weights[trait.attribute] += self._log_m[0, at][levels[at]] - log_u[at]
            share = 1 / sum(other.attribute == trait.attribute for other in self._traits)
            agreement[trait.attribute] += share * np.append(np.linspace(-1, 1, MISSING), 0)[levels[at]]
        related = _any_of(self._class_odds(levels, log_u)[1:])
        prior = np.full(len(pairs.rows), np.log(self._shares[0]) + self._few_left)
        related += np.maximum(weights.sum(axis=0) + prior - related - self._highest, 0)
        return Evidence(weights, agreement, {"(only related)": -related, PRIOR: prior})


def _highest_in_a_series(problem: Problem, matches: float) -> float:
    """The highest log-odds. If one table has more likely pairs than there can be, they are readings of a series."""
    most = problem.size / 2
    if problem.left is not None or matches <= most:
        return np.inf
    return float(np.log(max(2 * most - matches, _SELDOM * most) / (matches - most)))


def _gain_from_few_left(problem: Problem, pairs: Pairs, log_odds: Array) -> float:
    """An event has one partner at most. The more rows have theirs, the likelier two of the rest belong together."""
    left, gain = problem.left or problem.size / 2, 0.0
    sizes = np.array([left, problem.size - left])
    for _ in range(_MOST_ROUNDS):
        matched = expit(log_odds + gain + rivalry(pairs, log_odds + gain, SECOND_PARTNER, problem.threads)).sum()
        gain, earlier = float(-np.log1p(-np.minimum(matched, sizes) / (sizes + np.sqrt(sizes) + 1)).sum()), gain
        if gain - earlier <= _TOLERANCE * gain:
            break
    return gain


def _any_of(odds: Array) -> Array:
    """The log-odds that a pair is of one of these classes, or strangers, against strangers."""
    return np.asarray(logsumexp([*odds, np.zeros(odds.shape[1])], axis=0))


def _less_one(counts: Array) -> Array:
    """A pair is judged by the others. Or else one odd pair in a small table would be its own evidence."""
    return np.asarray(np.maximum(counts - 1, 0))


def _normalized(counts: Array) -> Array:
    return np.asarray(counts / counts.sum(axis=-1, keepdims=True))
