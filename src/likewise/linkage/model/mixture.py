"""Find the distance that parts matches from other pairs, with no labels.

The distances from rows to their nearest rows are a mixture. Those of matches follow a gamma distribution. Those of
rows with no match have a peak, and a tail that falls exponentially towards 0. Every mixture on a grid is weighed by
its prior and by how well it fits the table, and the threshold is the mean of theirs. So a small table gets the usual
threshold, a large one its own, and no single row makes it jump.
"""

from collections.abc import Mapping

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import minimum_spanning_tree
from scipy.special import expit, softmax

from likewise.arrays import Array
from likewise.engine.rescoring import best_of_each
from likewise.engine.rows import Hits
from likewise.linkage.model.evidence import Pairs, Problem

_STEP, _FARTHEST = 0.03, 1.2  # of the histogram. Beyond 1 lie unrelated rows whose numbers conflict too.
_BINS = np.arange(0, _FARTHEST + _STEP / 2, _STEP)
_UNRELATED = 0.9  # rows that are farther apart have nothing in common, even if no other is left for them
_POINTS, _REACH = 4, 2.5  # an axis has this many points on each side of the usual value, over so many deviations
_OUTLIERS = 1e-4  # the share of the rows that may be in any bin, whatever the mixture says


def histograms(problem: Problem, pairs: Pairs, distances: Array) -> Array:
    """Count the distances to the nearest rows; and in two tables, to the runners-up, which are seldom matches.

    In one table these are the edges of the minimum spanning tree, so a group of n rows counts n - 1 times.
    """
    if problem.left is None:
        graph = sparse.csr_array((distances + 1, tuple(pairs)), shape=(problem.size, problem.size))
        samples = minimum_spanning_tree(graph).data - 1, distances[:0]
    else:
        smaller_first = pairs if 2 * problem.left <= problem.size else pairs[::-1]
        nearest = best_of_each(Hits(*smaller_first, -distances), 2)
        first, second = (-nearest.scores[nearest.ranks() == rank] for rank in (1, 2))
        samples = first, np.pad(second, (0, len(first) - len(second)), constant_values=1)
    bins = (np.rint(np.clip(own, 0, _FARTHEST) / _STEP).astype(np.int64) for own in samples)
    return np.array([np.bincount(own, minlength=len(_BINS)) for own in bins])


class Mixtures:
    """The grid. Its axes are the share of matches, the shape of their distances, and that of the others."""

    def __init__(self, priors: Mapping[str, float]) -> None:
        self._priors = priors
        log_odds, of_shares = _around(priors, "log odds of a match", 2 * _POINTS)
        (log_means, of_means), (log_shapes, of_shapes) = _around(priors, "log mean"), _around(priors, "log shape", 1)
        (peaks, of_peaks), (log_tails, of_tails) = _around(priors, "peak"), _around(priors, "log tail")
        means = np.exp(log_means)[:, None, None]
        shapes = np.exp(log_shapes)[:, None] * (1 + priors["shape by mean"] * means**2)  # far matches form a bell
        matches = softmax((shapes - 1) * np.log(_BINS + _STEP) - (_BINS + _STEP) * shapes / means, axis=-1)
        log_tails += np.maximum(log_tails - priors["log tail"], 0) * priors["steeper tails"]
        beyond = _BINS - peaks[:, None, None]
        others = softmax(-np.logaddexp(-np.exp(log_tails)[:, None] * beyond, priors["fall"] * beyond), axis=-1)
        matches, others = (own.reshape(-1, len(_BINS)).astype(np.float32) for own in (matches, others))
        shares = expit(log_odds).astype(np.float32)[:, None, None, None]
        matched = shares * matches[:, None]
        every = matched + (1 - shares) * others
        self._log_every, self._log_others = np.log(every + _OUTLIERS), np.log(others + _OUTLIERS)
        self._log_prior = (
            of_shares[:, None, None]
            + np.add.outer(of_means, of_shapes).reshape(-1, 1)
            + np.add.outer(of_peaks, of_tails).ravel()
        )
        # The area under the chance of a match, made to fall with the distance. For a sharp fall, it is where that is.
        chances = matched / every
        before_top = np.arange(len(_BINS)) < np.argmax(chances * (peaks[len(peaks) // 2] > _BINS), axis=-1)[..., None]
        falling = np.minimum.accumulate(np.where(before_top, 1, chances), axis=-1)
        self._thresholds = _STEP * np.minimum(falling, (falling * ~before_top).max(axis=-1, keepdims=True)).sum(axis=-1)

    def threshold(self, counts: Array) -> float:
        """From `histograms`. No mixture is exactly right, so even a huge table counts as a limited number of rows."""
        priors, tables = self._priors, "two tables" if counts[1].any() else "one table"
        counts, rows = counts.astype(np.float64), counts[0].sum()
        counts[0, 0] = min(counts[0, 0], priors["copies"] * counts[0, 1:].sum())  # they say little about other matches
        nearest, runners_up = (counts * priors["rows"] / (counts[0].sum() + priors["rows"])).astype(np.float32)
        fits = self._log_every @ nearest + priors["runners-up"] * (self._log_others @ runners_up)
        own = float((softmax(fits + self._log_prior) * self._thresholds).sum())
        own = min(priors[f"trust in {tables}"] * own + priors[f"offset in {tables}"], _UNRELATED)
        return float(np.average([own, priors["with few rows"]], weights=[rows, priors["few rows"]]))


def _around(priors: Mapping[str, float], name: str, points: int = _POINTS) -> tuple[Array, Array]:
    """The values on one axis of the grid, and the logarithms of their normal prior."""
    deviations = np.linspace(-1, 1, 2 * points + 1) * min(_REACH, points + 1)
    return priors[name] + priors[f"{name}, deviation"] * deviations, -(deviations**2) / 2
