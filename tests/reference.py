"""Plain float64 brute force, which every fast path is held against, and rows to try them on."""

from dataclasses import replace

import numpy as np
from scipy import sparse

from likewise.arrays import scale_rows, sparse_rows
from likewise.engine.gpu.choice import card
from likewise.engine.rows import Rows


def dense(matrix):
    return np.asarray(matrix.toarray() if sparse.issparse(matrix) else matrix, np.float64)


def scores_of(left, right):
    """The score matrix of two `Rows`."""
    products = np.hstack([dense(left.sparse), left.dense]) @ np.hstack([dense(right.sparse), right.dense]).T
    return np.round(np.minimum(products / np.maximum.outer(left.mass, right.mass), left.ceiling), left.decimals)


def best(scores, k=None, min_score=None, skip_self=False):
    """(row, other, score) for each row's k best, by score and then by position."""
    found = []
    for row, line in enumerate(scores):
        order = np.argsort(-line, kind="stable")
        order = order[(line[order] > 0) & (line[order] >= (min_score or 0)) & ~((order == row) & skip_self)]
        found += [(row, other, line[other]) for other in order[:k].tolist()]
    return found


def assert_same(found, expected):
    found, expected = list(found), list(expected)
    assert [tuple(entry[:-1]) for entry in found] == [tuple(entry[:-1]) for entry in expected]
    np.testing.assert_allclose([entry[-1] for entry in found], [entry[-1] for entry in expected], 1e-12, 1.1e-9)


def zipf_rows(rng, size, width=300, terms=12, signed=False, ties=False):
    """Unit rows whose columns are as unevenly used as words. Some are empty."""
    odds = 1 / np.arange(1, width + 1)
    matrix = np.zeros((size, width))
    for row in matrix:
        columns = rng.choice(width, rng.integers(0, terms + 1), p=odds / odds.sum())
        row[columns] = 1 if ties else rng.random(len(columns)) + 0.01
    if signed:
        matrix *= rng.choice([-1, 1], matrix.shape)
    if size > 3:  # some repeats
        matrix[rng.integers(0, size, size // 4)] = matrix[rng.integers(0, size, size // 4)]
    return sparse.csr_array(matrix / np.maximum(np.linalg.norm(matrix, axis=1, keepdims=True), 1e-300))


def as_rows(matrix):
    return Rows.of(sparse_rows(matrix.data, matrix.indices, matrix.indptr, matrix.shape[1]))


def random_rows(rng, size, kind):
    rows = as_rows(zipf_rows(rng, size, signed=kind == "signed", ties=kind == "ties"))
    if kind == "masses":
        mass = rng.choice([0.2, 0.5, 1.0], size)
        return replace(rows, sparse=scale_rows(rows.sparse, np.sqrt(mass)), mass=mass)
    if kind == "lengths":
        return replace(rows, sparse=scale_rows(rows.sparse, 10 ** rng.uniform(-3, 1, size)), ceiling=np.inf)
    if kind == "clipped":
        return replace(rows, sparse=rows.sparse * 1.3)
    return rows


def triples(hits):
    return zip(hits.rows.tolist(), hits.others.tolist(), hits.scores, strict=True)


def _has_gpu():
    try:
        return bool(card())
    except (ImportError, RuntimeError):
        return False


HAS_GPU = _has_gpu()
