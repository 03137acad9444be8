"""The Fellegi-Sunter model for people, fitted by EM, with classes for pairs that are related but not the same.

Members of a household share a name, an address and a phone, neighbours share a town, and namesakes a name. Without
classes of their own, such pairs would pass for matches.
"""

from collections.abc import Sequence

import numpy as np
from scipy.special import logsumexp

from likewise.arrays import Array
from likewise.linkage.model.blocking import blocked_pairs, combined
from likewise.linkage.model.evidence import PRIOR, Evidence, Model, Pairs, Problem, Values
from likewise.linkage.model.persons import Trait, nickname_keys

UNLIKE, SIMILAR, TYPO, SAME, MISSING = range(5)
# By role: the chance that two strangers have the same value, and how often a match is at each level.
# A small table can learn neither, so it is judged by these. A large one overrides them.
_DEFAULTS = {
    "given": (0.01, (0.02, 0.06, 0.1, 0.82)),
    "family": (0.002, (0.04, 0.03, 0.1, 0.83)),
    "born": (1e-4, (0.02, 0.02, 0.06, 0.9)),
    "email": (1e-6, (0.25, 0.02, 0.05, 0.68)),
    "phone": (1e-5, (0.25, 0.02, 0.05, 0.68)),
    "address": (1e-4, (0.15, 0.1, 0.15, 0.6)),
    "place": (0.02, (0.15, 0.03, 0.07, 0.75)),
    "other": (0.01, (0.1, 0.1, 0.1, 0.7)),
}
# For matches, households, neighbours and namesakes: how far a role starts out like a match's (1) or like strangers'.
# In a role with 0, the class is just like strangers, whatever the data say.
_LIKENESS = (
    dict.fromkeys(_DEFAULTS, 1.0) | {"other": 0.5},
    dict.fromkeys(_DEFAULTS, 1.0) | {"email": 0.05, "family": 0.7, "other": 0.05, "given": 0.06, "born": 0.06},
    dict.fromkeys(_DEFAULTS, 0.01) | {"place": 1.0, "given": 0, "born": 0},
    dict.fromkeys(_DEFAULTS, 0.0) | {"given": 1.0, "family": 1.0, "place": 0.4},
)
_PAIRS_PER_ROW = (0.1, 0.1, 1.0, 0.02)  # that each class is expected to have
_PERSONAL = ("given", "born")
_MOST_UNLIKE = 0.1  # the share of matches that may be unlike in one of those
_DEFAULTS_COUNT_AS, _ROUNDS, _KEYED_TRAITS, _NEGLIGIBLE = 20, 12, 8, -14


class People(Model):
    """An attribute's weight is ln(m / u): how much likelier its level is for a match than for strangers."""

    def __init__(self, problem: Problem, traits: Sequence[Trait]) -> None:
        self._problem, self._traits = problem, traits
        self._values = [Values(trait.values, problem.threads) for trait in traits]
        roles = [trait.role for trait in traits]
        self._names = [roles.index(role) for role in ("given", "family") if role in roles]
        self._starts = {
            at: Values(traits[at].values.str.head(3), 1) for at, role in enumerate(roles) if role == "given"
        }
        self._nicknames = {at: nickname_keys(self._values[at]) for at in self._starts}
        emails = [at for at, role in enumerate(roles) if role == "email"]
        self._marks = {at: Values(traits[at].values.str.replace_all(r"^(.)|\D", "$1"), 1) for at in emails}
        self._likeness = np.array([[own[role] for role in roles] for own in _LIKENESS])
        self._personal = np.isin(roles, _PERSONAL)
        chance = self._levels(problem.random_pairs(30_000))
        self._u = np.array([self._strangers(role, levels) for role, levels in zip(roles, chance, strict=True)])
        pairs = self._blocked()
        levels = self._levels(pairs)
        self._fit(levels, self._log_u(pairs, levels))
        totals = self._class_odds(levels, self._log_u(pairs, levels))
        totals = totals[0] - logsumexp([*totals[1:], np.zeros(len(pairs.rows))], axis=0)
        self.candidates, self.totals = pairs.where(totals > _NEGLIGIBLE), totals[totals > _NEGLIGIBLE]

    def _blocked(self) -> Pairs:
        codes = [own.codes for own in sorted(self._values, key=lambda own: -own.entropy)[:_KEYED_TRAITS]]
        further = []
        if len(self._names) == 2:
            given, family = (self._values[at] for at in self._names)
            initials = Values(given.cells.str.head(2) + family.cells.str.head(2), 1).codes
            both = Values(given.cells.clone().append(family.cells), 1).codes.reshape(2, -1)  # in either order
            further = [combined(both.min(axis=0), both.max(axis=0)), *(combined(initials, own) for own in codes)]
        return blocked_pairs(self._problem, codes, further)

    def _level(self, at: int, pairs: Pairs, other: Values | None = None) -> Array:
        distances, lengths = self._values[at].edits(pairs, other)
        if self._traits[at].is_words:
            near = distances <= 0.4 * lengths, (distances <= 0.2 * lengths) | ((distances == 1) & (lengths >= 4))
        else:
            near = (distances == 2) & (lengths >= 7), (distances == 1) & (lengths >= 3)
        return np.select([distances == 0, near[1], near[0]], [SAME, TYPO, SIMILAR], UNLIKE).astype(np.int8)

    def _levels(self, pairs: Pairs) -> Array:
        levels = np.empty((len(self._traits), len(pairs.rows)), np.int8)
        for at, values in enumerate(self._values):
            levels[at] = np.where(values.both(pairs), SAME, MISSING)
            differ = np.flatnonzero((levels[at] == SAME) & ~values.same(pairs))
            levels[at, differ] = self._level(at, pairs.where(differ))
        for at, marks in self._marks.items():  # jlee1@, jlee2@ and alee1@ are three people, not typing errors
            levels[at, marks.both(pairs) & ~marks.same(pairs)] = UNLIKE
        for at in self._starts:
            self._allow_short_forms(at, pairs, levels[at])
        if len(self._names) == 2:
            self._allow_swaps(pairs, levels)
        return levels

    def _allow_short_forms(self, at: int, pairs: Pairs, levels: Array) -> None:
        """Chris, Kit and C are like Christopher."""
        starts, doubtful = self._starts[at], np.flatnonzero(levels < TYPO)
        own, firsts, codes = pairs.where(doubtful), starts.cells.str.head(1), self._values[at].codes
        initial = starts.spelling.lengths[[*own]].min(axis=0) == 1
        levels[doubtful[starts.same(own) | (initial & (firsts[own.rows] == firsts[own.others]).to_numpy())]] = SIMILAR
        levels[doubtful[np.isin(combined(codes[own.rows], codes[own.others]), self._nicknames[at])]] = TYPO

    def _allow_swaps(self, pairs: Pairs, levels: Array) -> None:
        """The two names may be in each other's column."""
        straight = levels[self._names] % MISSING
        doubtful = np.flatnonzero((straight < TYPO).all(axis=0))
        own, crossed = pairs.where(doubtful), np.empty((2, len(doubtful)), np.int8)
        for found, at, other in zip(crossed, self._names, self._names[::-1], strict=True):
            filled = (self._values[at].codes[own.rows] > 0) & (self._values[other].codes[own.others] > 0)
            found[:] = np.where(filled, self._level(at, own, self._values[other]), MISSING)
        better = (crossed % MISSING).sum(axis=0) > straight[:, doubtful].sum(axis=0) + 1
        levels[np.ix_(self._names, doubtful[better])] = crossed[:, better]

    @staticmethod
    def _strangers(role: str, levels: Array) -> Array:
        same = _DEFAULTS[role][0]
        default = np.array([1, min(20 * same, 0.1), min(5 * same, 0.05), same])
        counts = np.bincount(levels, minlength=5)[:MISSING] + 1000 * default / default.sum()
        return np.asarray(counts / counts.sum())

    def _log_u(self, pairs: Pairs, levels: Array) -> Array:
        """ln u for each trait and pair. For the same value it comes from how many other rows have that value."""
        logs = np.empty(levels.shape, np.float32)
        for at, (trait, values) in enumerate(zip(self._traits, self._values, strict=True)):
            others, total = np.maximum(values.counts - 2, 0), values.counts[1:].sum()
            shares, seen = (others + 0.5) / (total + 0.5 / _DEFAULTS[trait.role][0]), others / max(total - 2, 1)
            shares = np.where(seen > 0.4, seen, shares)  # even in a small table, so common a value is no evidence
            exact = np.log(shares, dtype=np.float32)[values.codes[pairs.rows]]
            logs[at] = np.where(levels[at] == SAME, exact, np.log([*self._u[at], 1], dtype=np.float32)[levels[at]])
        return logs

    def _class_odds(self, levels: Array, log_u: Array) -> Array:
        """The log-odds of each class against strangers."""
        odds = np.empty((len(self._priors), levels.shape[1]), np.float32)
        odds[:] = np.log(self._priors)[:, None]
        for at, own in enumerate(levels):
            for number in np.flatnonzero(self._likeness[:, at]):
                odds[number] += self._log_m[number, at].take(own) - log_u[at]
        return odds

    def _fit(self, levels: Array, log_u: Array) -> None:
        matches = np.array([_DEFAULTS[trait.role][1] for trait in self._traits])
        likeness = self._likeness[:, :, None]
        m = defaults = likeness * matches + (1 - likeness) * self._u
        total = self._problem.pair_count
        self._priors = expected = np.minimum(np.array(_PAIRS_PER_ROW) * self._problem.size / total, 0.2)
        for turn in range(_ROUNDS + 1):
            self._log_m = np.log(np.pad(m, [(0, 0), (0, 0), (0, 1)], constant_values=1), dtype=np.float32)
            if turn == _ROUNDS:
                return
            odds = self._class_odds(levels, log_u)
            if turn == 0:  # the rest are plainly strangers, and teach nothing
                kept = odds.max(axis=0, initial=-np.inf) > _NEGLIGIBLE / 2
                levels, log_u, odds = levels[:, kept], log_u[:, kept], odds[:, kept]
            top = odds.max(axis=0, initial=0)
            shares = np.exp(odds - top)
            shares /= shares.sum(axis=0) + np.exp(-top)
            self._priors = np.minimum((shares.sum(axis=1) + np.minimum(2, expected * total)) / total, 0.3)
            self._priors[-1] = min(self._priors[-1], expected[-1])  # or matches with few columns would pass as these
            counts = np.array([[np.bincount(own, share, 5)[:MISSING] for own in levels] for share in shares])
            m = counts + _DEFAULTS_COUNT_AS * defaults
            # Or else, in a list with no duplicates, the class of matches would fill up with households.
            agreeing = m[0, self._personal, SIMILAR:].sum(axis=1)
            m[0, self._personal, UNLIKE] = np.minimum(m[0, self._personal, UNLIKE], _MOST_UNLIKE * agreeing)
            m /= m.sum(axis=2, keepdims=True)
            # Few are twins, or are named after a parent. The data may show fewer, but more would be matches.
            m[1, self._personal, TYPO:] = np.minimum(m[1, self._personal, TYPO:], defaults[1, self._personal, TYPO:])
            m[1] /= m[1].sum(axis=1, keepdims=True)

    def evidence(self, pairs: Pairs) -> Evidence:
        levels = self._levels(pairs)
        log_u = self._log_u(pairs, levels)
        weights, agreement = np.zeros((2, len(self._problem.attributes), len(pairs.rows)))
        for at, trait in enumerate(self._traits):
            weights[trait.attribute] += self._log_m[0, at][levels[at]] - log_u[at]
            share = 1 / sum(other.attribute == trait.attribute for other in self._traits)
            agreement[trait.attribute] += share * np.array([-1, -0.3, 0.5, 1, 0])[levels[at]]
        related = logsumexp([*self._class_odds(levels, log_u)[1:], np.zeros(len(pairs.rows))], axis=0)
        prior = np.full(len(pairs.rows), np.log(self._priors[0]))
        return Evidence(weights, agreement, {"(relative or namesake)": -related, PRIOR: prior})
