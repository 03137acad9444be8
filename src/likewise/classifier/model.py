"""A linear support vector machine, with probabilities that are calibrated by cross-validation."""

from typing import NamedTuple

import numpy as np
import polars as pl
from scipy.optimize import minimize_scalar
from scipy.special import log_softmax

from likewise.arrays import Array, Sparse
from likewise.classifier.svm import one_against_the_rest
from likewise.parallel import in_order, thread_count

_FOLDS = 5
_ENOUGH_JUDGED = 2000  # examples. Further folds would change the accuracy by under a point.
_USUAL_SHARPNESS = 4.0  # what turns scores into log-odds, if there are too few examples to tell
_FEW = 30  # examples for each label. With fewer, the surest half of the new items are learned from too.


class Model(NamedTuple):
    """Each item gets a score for each label. Scores are centred, so that they add up to 0."""

    weights: Array  # features × labels
    offsets: Array

    @classmethod
    def fit(cls, matrix: Sparse, labels: Array, threads: int | None) -> "Model":
        """`labels` are numbers from 0, and each occurs."""
        weights, offsets = one_against_the_rest(matrix, labels, threads)
        return cls(np.ascontiguousarray(weights - weights.mean(axis=1, keepdims=True)), offsets - offsets.mean())

    def scores(self, matrix: Sparse) -> Array:
        """Items × labels."""
        return np.asarray(matrix @ self.weights + self.offsets)


class Validation(NamedTuple):
    """The examples that were left out in turn, their labels, and their scores."""

    rows: Array
    labels: Array
    scores: Array

    @classmethod
    def of(cls, matrix: Sparse, labels: Array, threads: int | None) -> "Validation":
        """A label's only example is never left out."""
        order, folds = np.random.default_rng(0).permutation(len(labels)), np.empty(len(labels), np.int64)
        order = order[np.argsort(labels[order], kind="stable")]
        folds[order] = np.arange(len(labels)) % _FOLDS
        folds[np.bincount(labels)[labels] == 1] = -1
        left_out: list[Array] = []
        for fold in np.unique(folds[folds >= 0]):
            if sum(map(len, left_out)) < _ENOUGH_JUDGED:
                left_out.append(np.flatnonzero(folds == fold))

        def judged(rows: Array) -> Array:
            rest, each = np.delete(np.arange(len(labels)), rows), -(-thread_count(threads) // len(left_out))
            return Model.fit(matrix[rest], labels[rest], each).scores(matrix[rows])

        rows = np.concatenate([order[:0], *left_out])
        return cls(
            rows, labels[rows], np.vstack([np.zeros((0, labels.max() + 1)), *in_order(judged, left_out, threads)])
        )

    @property
    def are_right(self) -> Array:
        """Which examples got their own label."""
        return np.asarray(self.scores.argmax(axis=1) == self.labels)

    @property
    def sharpness(self) -> float:
        """The factor under which the scores' softmax best foretells whether the top label is right."""

        def loss(logarithm: float) -> float:
            top = log_softmax(np.exp(logarithm) * self.scores, axis=1).max(axis=1, initial=-np.inf)
            wrong = np.log(np.maximum(-np.expm1(top), np.finfo(float).tiny))
            return float(2 * (logarithm - np.log(_USUAL_SHARPNESS)) ** 2 - np.where(self.are_right, top, wrong).sum())

        return float(np.exp(minimize_scalar(loss, bounds=(-2, 3), method="bounded").x))


def self_trained(model: Model, examples: Sparse, labels: Array, new: Sparse, threads: int | None) -> Model:
    """If the examples are few, the model is fitted again with its own surest answers."""
    if len(labels) > _FEW * (labels.max() + 1) or new.shape[0] < len(labels):
        return model
    from scipy.sparse import vstack

    scores = model.scores(new)
    lead = np.diff(np.partition(scores, -2)[:, -2:], axis=1).ravel()
    answers = pl.DataFrame({"label": scores.argmax(axis=1), "lead": lead}).with_row_index()
    rank = pl.col("lead").rank("min", descending=True).over("label")
    sure = answers.filter((2 * rank <= pl.len().over("label")) & (rank <= _FEW))
    return Model.fit(
        vstack([examples, new[sure["index"].to_numpy()]], format="csr"), np.append(labels, sure["label"]), threads
    )
