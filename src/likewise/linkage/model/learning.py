"""Correct a model by a person's answers, and choose the next pairs to ask about."""

import numpy as np
from scipy.special import expit

from likewise.arrays import Array
from likewise.linkage.model.evidence import PRIOR, Evidence, Pairs

# How far answers are expected to move a coefficient: the deviation of its normal prior. The constant has 1.
_SCALE, _PART = 0.3, 0.5  # for the factor of all parts, and for each part's own
_MOST_STEPS = 60
_STRONG = 4.0  # a part counts as no larger than this, or one odd answer could overturn all the strong matches


class Correction:
    """A logistic regression that starts from the model's own log-odds, so a few answers change it only a little."""

    def __init__(self, evidence: Evidence, rivalry: Array, answers: Array) -> None:
        """Fit by Newton's method. The arguments are for the answered pairs."""
        terms = [row for rows in _terms(evidence) for row in rows.reshape(-1, len(answers))]
        features, start = np.array([_SCALE * evidence.total, *terms]), evidence.total + rivalry
        self._coefficients = np.zeros(len(features))
        for _ in range(_MOST_STEPS):
            chances = expit(start + self._coefficients @ features)
            slope = features @ (answers - chances) - self._coefficients
            step = np.linalg.solve((features * (chances * (1 - chances))) @ features.T + np.eye(len(features)), slope)
            self._coefficients += step / max(1, 2 * np.abs(step).max())
        self._coefficients[0] = max(self._coefficients[0], 1 - 1 / _SCALE)  # answers never turn all evidence round

    def applied(self, evidence: Evidence) -> Evidence:
        """The evidence with each part corrected."""
        scale, count = 1 + _SCALE * self._coefficients[0], len(evidence.weights)
        of_attributes, of_rest, shift = _terms(evidence)
        end = 1 + len(of_attributes) * count
        own, others = self._coefficients[1:end].reshape(-1, count, 1), self._coefficients[end:]
        rest = {name: scale * part + others[at] * of_rest[at] for at, (name, part) in enumerate(evidence.rest.items())}
        rest[PRIOR] = rest.get(PRIOR, 0) + others[-1] * shift
        return evidence._replace(weights=scale * evidence.weights + (own * of_attributes).sum(axis=0), rest=rest)


def _terms(evidence: Evidence) -> tuple[Array, Array, Array]:
    """The features, times their prior deviations: three for each attribute, one for each other part, a constant."""
    own = evidence.weights.clip(-_STRONG, _STRONG), evidence.agreement, evidence.agreement == 1
    rest = np.clip([*evidence.rest.values()], -_STRONG, _STRONG)
    return _PART * np.array(own), _PART * rest, np.ones(evidence.weights.shape[1])


def most_doubtful(pairs: Pairs, log_odds: Array, count: int) -> Array:
    """The positions of the pairs to ask about: those nearest to even odds."""
    order, is_fresh = np.argsort(np.abs(log_odds), kind="stable")[: 2 * count], []
    seen: set[int] = set()
    for both in zip(pairs.rows[order].tolist(), pairs.others[order].tolist(), strict=True):
        is_fresh.append(seen.isdisjoint(both))  # a second question about a row teaches less
        seen.update(both)
    return order[np.argsort(np.logical_not(is_fresh), kind="stable")[:count]]
