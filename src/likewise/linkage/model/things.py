"""The model for things: the log-odds of a match fall in step with the distance, and are even at a threshold."""

import numpy as np

from likewise.linkage.model.distance import Comparer, Distance, weighed
from likewise.linkage.model.evidence import Evidence, Model, Pairs, Problem, Search
from likewise.linkage.model.mixture import Mixtures, histograms
from likewise.linkage.model.priors import priors


class Things(Model):
    """An attribute's weight is its share of the distance, times how far it is from the threshold."""

    def __init__(self, problem: Problem, search: Search) -> None:
        self._comparer, usual = Comparer(problem, search), priors().mixture
        self.candidates = self._comparer.candidates
        measured = ((own.total, own.of_rows[1:].sum(axis=0)) for own in map(self._distance, self.candidates.batches()))
        distances, conflicts = np.hstack(list(measured))
        self._threshold = Mixtures(usual).threshold(histograms(problem, self.candidates, distances))
        # Where matches lie far apart, a step in the distance tells less.
        self._slope = usual["slope"] * self._threshold ** -usual["slope by threshold"]
        self.sharpness = usual["slope among rivals"] / self._slope
        # But another size, flat or place stays another thing.
        self._insistence = max(self._threshold / usual["with few rows"] - 1, 0)
        self.totals = self._slope * (self._threshold - distances - self._insistence * conflicts)

    def _distance(self, pairs: Pairs) -> Distance:
        return weighed(self._comparer.differences(pairs), self._comparer.kinds, priors())

    def evidence(self, pairs: Pairs) -> Evidence:
        distance = self._distance(pairs)
        whole, only_numbers, decisive = distance.of_rows
        rest = {
            "(all fields together)": (1 - distance.shares.sum(axis=0, dtype=np.float64)) * self._threshold - whole,
            "(other numbers)": -only_numbers * (1 + self._insistence),
            "(another place or DOI)": -decisive * (1 + self._insistence),
            "(rows like these)": distance.total / distance.stretch - distance.total,
        }
        return Evidence(
            self._slope * distance.shares * (self._threshold - distance.of_columns.astype(np.float64)),
            np.maximum(1 - 2 * distance.of_columns, -1) * (distance.shares > 0),
            {name: self._slope * part for name, part in rest.items()},
        )
