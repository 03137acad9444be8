"""A pair is less likely if one of its rows has a good partner elsewhere: in two tables, and among events."""

import numpy as np

from likewise.arrays import Array
from likewise.linkage.model.evidence import NEGLIGIBLE, Pairs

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


def rivalry(pairs: Pairs, log_odds: Array, sharing: float) -> Array:
    """What each pair's log-odds lose to its rivals, by belief propagation. For `sharing`, see `Model`."""
    odds, owners = np.exp(np.clip(log_odds, -_LARGEST, _LARGEST)), np.array(pairs, np.intp)
    seconds, size = np.array([[SECOND_PARTNER], [sharing]]), owners.max(initial=0) + 1
    likely = np.flatnonzero(log_odds > NEGLIGIBLE)  # only these are anyone's rivals
    own_odds, own_owners, factors = odds[likely], owners[:, likely], np.ones((2, len(likely)))
    sent, totals = np.zeros(owners.shape), np.zeros(size)
    for turn in range(_ROUNDS):
        sent = seconds * own_odds * factors[::-1]
        totals = np.bincount(own_owners.ravel(), np.log1p(sent).ravel(), size)
        latest = _factors(totals[own_owners], sent, seconds)
        factors = np.sqrt(factors * latest) if turn else latest  # damped, or it may swing for ever
    every = np.zeros(owners.shape)
    every[:, likely] = sent
    return np.asarray(np.log(_factors(totals[owners], every, seconds)).sum(axis=0))


def _factors(totals: Array, sent: Array, seconds: Array) -> Array:
    """What a row multiplies one pair's odds by, given its other pairs, if each further partner costs `seconds`."""
    others = np.expm1(np.clip(totals - np.log1p(sent), 0, _LARGEST))
    return np.asarray(seconds * (1 + others) / (seconds + others))
