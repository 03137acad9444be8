"""In two tables, a pair is less likely if one of its rows has a good partner elsewhere."""

import numpy as np

from likewise.arrays import Array
from likewise.linkage.evidence import Pairs

_ROUNDS = 12
_SECOND_RIGHT_ROW = 1e-6  # the prior odds that a left row has a second partner, as when the right table has a repeat


def rivalry(pairs: Pairs, log_odds: Array, sharing: float) -> Array:
    """What each pair's log-odds lose to its rivals, by belief propagation. See `Model.sharing`."""
    odds = np.exp(np.clip(log_odds, -30, 25))
    of_right = np.ones(len(odds))
    for turn in range(_ROUNDS):
        latest = _factors(pairs.others, odds * _factors(pairs.rows, odds * of_right, _SECOND_RIGHT_ROW), sharing)
        of_right = np.sqrt(of_right * latest) if turn else latest  # damped, or it may swing for ever
    return np.asarray(np.log(of_right * _factors(pairs.rows, odds * of_right, _SECOND_RIGHT_ROW)))


def _factors(owners: Array, odds: Array, second: float) -> Array:
    """What a row multiplies one pair's odds by, given its other pairs, if each further partner costs `second`."""
    logs = np.log1p(second * odds)
    taken = np.expm1(np.clip(np.bincount(owners, logs)[owners] - logs, 0, 40)) / second
    return np.asarray((1 + second * taken) / (1 + taken))
