"""How much of a review is settled, and when a person may stop."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy.special import expit

from likewise.arrays import Array
from likewise.linkage.model.evidence import SURE
from likewise.linkage.model.linker import Linker
from likewise.linkage.review.decisions import Decisions

RECENT = 10  # answers
STEADY = 0.01  # the share of the matches that the recent answers may have changed, once the model has stopped learning


class Standing(NamedTuple):
    """With two tables, the rows are the left table's."""

    rows: int
    settled: int  # the rows whose place in the result no doubtful pair could change
    result: int  # the rows that a merge leaves, or the rows that have a match
    changed: int | None  # the other pairs that the recent answers made or unmade; None before there are so many
    may_stop: bool


def standing_of(linker_for: Callable[[Decisions], Linker], decisions: Decisions, left: int | None) -> Standing:
    """Answers also teach the model. A person may stop once they no longer change its verdict on other pairs."""
    linker = linker_for(decisions)
    places, doubtful = linker.places[:left], linker.pairs.where(linker.in_doubt())
    if left is None:
        groups = linker.sure_groups[0]
        result, own = len(np.unique(groups)), groups[linker.firsts]
        unsettled = np.concatenate(doubtful.where(own[doubtful.rows] != own[doubtful.others]))
    else:
        result = int(np.isin(places, linker.pairs.rows[linker.log_odds > 0]).sum())
        unsettled = np.setdiff1d(doubtful.rows, linker.pairs.rows[expit(linker.log_odds) >= SURE])
    settled = int((~np.isin(places, unsettled)).sum())
    changed, is_steady = None, False
    if len(decisions.same) >= RECENT:
        earlier = linker_for(Decisions(*(own[:-RECENT] for own in decisions)))
        matches = _matches(linker, decisions)
        changed = len(np.setxor1d(matches, _matches(earlier, decisions)))
        is_steady = changed <= STEADY * len(matches)
    return Standing(len(places), settled, result, changed, is_steady or settled == len(places))


def _matches(linker: Linker, decisions: Decisions) -> Array:
    """The keys of the likely pairs, of rows that no answer is about."""
    pairs = linker.candidate_rows.where(linker.log_odds > 0)
    answered = np.concatenate([decisions.rows, decisions.others])
    return pairs.where(~np.isin(pairs.rows, answered) & ~np.isin(pairs.others, answered)).keys()
