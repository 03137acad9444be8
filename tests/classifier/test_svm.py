"""The support vector machine against scikit-learn's."""

import numpy as np
import pytest
from reference import zipf_rows
from sklearn.svm import LinearSVC

from likewise.arrays import sparse_rows
from likewise.classifier import svm


@pytest.mark.parametrize("count", [2, 3, 16, 17, 40])
def test_the_weights_are_those_of_liblinear_on_any_number_of_threads(count, monkeypatch):
    monkeypatch.setattr(svm, "_TOLERANCE", 1e-4)
    rng = np.random.default_rng(count)
    given, labels = zipf_rows(rng, 200), np.arange(200) % count
    matrix = sparse_rows(given.data, given.indices, given.indptr, given.shape[1])
    weights, offsets = svm.one_against_the_rest(matrix, labels, 1)
    expected = LinearSVC(C=svm.COST, tol=1e-8, dual=True, max_iter=100_000).fit(matrix, labels)
    assert weights.T[-len(expected.coef_) :] == pytest.approx(expected.coef_, abs=1e-3)
    assert offsets[-len(expected.coef_) :] == pytest.approx(expected.intercept_, abs=1e-3)
    assert np.array_equal(svm.one_against_the_rest(matrix, labels, 3)[0], weights)
