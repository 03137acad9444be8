"""The model for things: the log-odds of a match fall in step with the distance, and are even at a threshold."""

import numpy as np

from likewise.arrays import Array
from likewise.linkage.model.distance import Comparer, Distance, weighed
from likewise.linkage.model.evidence import Evidence, MapBatches, Model, Pairs, Problem, Search
from likewise.linkage.model.mixture import Mixtures, histograms
from likewise.linkage.model.priors import priors
from likewise.linkage.model.rivals import sharing_of

_LEAST_GAP = 0.1  # what is added to each column's gap, so that none is switched off
_PRIOR_COUNTS_AS = 50  # matches


class Things(Model):
    """An attribute's weight is its share of the distance, times how far it is from the threshold."""

    def __init__(self, problem: Problem, search: Search, map_batches: MapBatches = map) -> None:
        self._comparer, usual = Comparer(problem, search), priors().mixture
        self.candidates, mixtures = self._comparer.candidates, Mixtures(usual)
        first = Distance(*map(np.hstack, zip(*map_batches(self._distance, self.candidates.batches()), strict=True)))
        threshold = mixtures.threshold(histograms(problem, self.candidates, first.total))
        self._factors = _column_factors(problem, self.candidates, first, threshold)
        distance = first.scaled(self._factors)
        self._threshold = mixtures.threshold(histograms(problem, self.candidates, distance.total))
        # Where matches lie far apart, a step in the distance tells less.
        self._slope = usual["slope"] * self._threshold ** -usual["slope by threshold"]
        # But another size, flat or place stays another thing.
        self._insistence = max(self._threshold / usual["with few rows"], 1)
        self.totals, self.sharpness = self._evidence(distance).total, usual["slope among rivals"] / self._slope
        if problem.left is not None:
            self.sharing = sharing_of(self.candidates, self.totals)

    def _distance(self, pairs: Pairs) -> Distance:
        return weighed(self._comparer.differences(pairs), self._comparer.kinds, priors())

    def evidence(self, pairs: Pairs) -> Evidence:
        return self._evidence(self._distance(pairs).scaled(self._factors))

    def _evidence(self, distance: Distance) -> Evidence:
        parts = self._slope * distance.shares * (self._threshold - distance.values.astype(np.float64))
        only_numbers, decisive = -self._slope * self._insistence * distance.conflicts
        rest = {
            "(all fields together)": parts[-1],
            "(other numbers)": only_numbers,
            "(another variant, place or DOI)": decisive,
            "(rows like these)": self._slope * distance.total * (1 / distance.stretch - 1),
        }
        return Evidence(parts[:-1], (np.maximum(1 - 2 * distance.values, -1) * (distance.shares > 0))[:-1], rest)


def _column_factors(problem: Problem, pairs: Pairs, distance: Distance, threshold: float) -> Array:
    """A column counts for more if the table's likely matches are much nearer in it than the next pairs are."""
    totals = distance.total

    def are_nearest(among: Array) -> Array:
        least = np.full(problem.size, np.inf)
        for side in pairs:
            np.minimum.at(least, side[among], totals[among])
        return np.asarray(among & (totals <= least[np.array(pairs)]))

    def means(chosen: Array) -> tuple[Array, Array]:
        counts = (distance.shares[:, chosen] > 0).sum(axis=1)
        return (distance.values[:, chosen] * (distance.shares[:, chosen] > 0)).sum(axis=1) / np.maximum(
            counts, 1
        ), counts

    matches = np.logical_and(*are_nearest(totals < threshold))
    others = np.logical_or(*are_nearest(totals >= threshold if problem.left is None else ~matches))
    (of_matches, counts), (of_others, other_counts) = means(matches), means(others)
    counts = np.minimum(counts, other_counts)
    if not counts.any():
        return np.ones(len(counts))
    logs = np.log(np.maximum(of_others - of_matches, 0) + _LEAST_GAP)
    return np.asarray(np.exp((logs - np.average(logs, weights=counts)) * counts / (counts + _PRIOR_COUNTS_AS)))
