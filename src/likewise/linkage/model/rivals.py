"""A pair is less likely if one of its rows has a good partner elsewhere: in two tables, and among events."""

from functools import partial

import numpy as np

from likewise.arrays import Array
from likewise.linkage.model.evidence import NEGLIGIBLE, Pairs, slices
from likewise.parallel import in_order

_ROUNDS = 24
SECOND_PARTNER = 1e-6  # the prior odds that a left row has one, as when the right table has a repeat
_LARGEST = 30  # log-odds. Products of larger ones would overflow.
# If the first share of the left rows choose a right row that is taken, that is by mistake; from the second share on,
# right rows freely have many partners.
_BY_MISTAKE, _FREELY = 0.25, 0.6
_SELDOM_SHARED = 1e-4


def sharing_of(pairs: Pairs, log_odds: Array) -> float:
    """`Model.sharing`, from the right row that each left row would choose."""
    order = np.flatnonzero(log_odds > 1)
    order = order[np.argsort(-log_odds[order], kind="stable")]
    chosen = pairs.others[order[np.unique(pairs.rows[order], return_index=True)[1]]]
    taken = (len(chosen) - len(np.unique(chosen)) + 1) / (len(chosen) + 2)
    return float(_SELDOM_SHARED ** np.interp(taken, [_BY_MISTAKE, _FREELY], [1, 0]))


def rivalry(pairs: Pairs, log_odds: Array, sharing: float, threads: int | None) -> Array:
    """What each pair's log-odds lose to its rivals, by belief propagation. For `sharing`, see `Model`."""
    odds, owners = np.exp(np.clip(log_odds, -_LARGEST, _LARGEST)), np.array(pairs, np.intp)
    seconds, size = np.array([[SECOND_PARTNER], [sharing]]), owners.max(initial=0) + 1
    likely = np.flatnonzero(log_odds > NEGLIGIBLE)  # only these are anyone's rivals
    own_odds, own_owners, factors = seconds * odds[likely], owners.take(likely, 1), np.ones((2, len(likely)))
    logs, totals = np.log1p(own_odds), np.zeros(size)  # of one more than what each pair sends to its rows

    def update(is_first: bool, some: slice) -> None:
        latest = _factors(totals.take(own_owners[:, some]), logs[:, some], seconds)
        # Damped, or it may swing for ever.
        factors[:, some] = latest if is_first else np.sqrt(factors[:, some] * latest)
        logs[:, some] = np.log1p(own_odds[:, some] * factors[::-1, some])

    for turn in range(_ROUNDS):
        totals = np.bincount(own_owners.ravel(), logs.ravel(), size)
        if turn < _ROUNDS - 1:
            list(in_order(partial(update, not turn), slices(len(likely)), threads))
    every = np.zeros(owners.shape)
    every[:, likely] = logs
    return np.asarray(np.log(_factors(totals[owners], every, seconds)).sum(axis=0))


def _factors(totals: Array, logs: Array, seconds: Array) -> Array:
    """What a row multiplies one pair's odds by, given its other pairs, if each further partner costs `seconds`."""
    others = np.expm1(np.clip(totals - logs, 0, _LARGEST))
    return np.asarray(seconds * (1 + others) / (seconds + others))
