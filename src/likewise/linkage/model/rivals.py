"""In two tables, a pair is less likely if one of its rows has a good partner elsewhere."""

import numpy as np

from likewise.arrays import Array
from likewise.linkage.model.evidence import Pairs

_ROUNDS = 12
_SECOND_RIGHT_ROW = 1e-6  # the prior odds that a left row has a second partner, as when the right table has a repeat


def rivalry(pairs: Pairs, log_odds: Array, sharing: float) -> Array:
    """What each pair's log-odds lose to its rivals, by belief propagation. See `Model.sharing`."""
    odds, (rows, others) = np.exp(np.clip(log_odds, -30, 25)), (side.astype(np.intp) for side in pairs)
    of_right = np.ones(len(odds))
    for turn in range(_ROUNDS):
        latest = _factors(others, odds * _factors(rows, odds * of_right, _SECOND_RIGHT_ROW), sharing)
        of_right = np.sqrt(of_right * latest) if turn else latest  # damped, or it may swing for ever
    return np.asarray(np.log(of_right * _factors(rows, odds * of_right, _SECOND_RIGHT_ROW)))


def _factors(owners: Array, odds: Array, second: float) -> Array:
    """What a row multiplies one pair's odds by, given its other pairs, if each further partner costs `second`."""
    own = second * odds
    with_own = np.expm1(np.minimum(np.bincount(owners, np.log1p(own)), 600))
    others = np.clip((with_own.take(owners) - own) / (1 + own), 0, np.exp(40))
    return np.asarray(second * (1 + others) / (second + others))
