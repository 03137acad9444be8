"""The approximate search of embeddings and catalogues, against brute force."""

import re
from dataclasses import replace

import numpy as np
import pytest
from reference import scores_of, zipf_rows
from scipy import sparse

import likewise
from likewise.arrays import scale_rows, unit_dense, unit_rows
from likewise.engine.approximate import cells, following, probing
from likewise.engine.approximate import search as approximate
from likewise.engine.exact.candidates import search_of
from likewise.engine.rows import Hits, Rows

pytestmark = pytest.mark.slow


@pytest.fixture(autouse=True)
def small_cells(monkeypatch):
    monkeypatch.setattr(approximate, "_SAMPLE", 200)
    monkeypatch.setattr(cells, "_SMALLEST", 50)


@pytest.fixture
def always_pays(monkeypatch):
    monkeypatch.setattr(approximate, "_WORTH", 1000)


def embeddings(rng, size):
    """Rows near a space of 8 dimensions."""
    rows = rng.normal(size=(size, 8)) @ np.random.default_rng(0).normal(size=(8, 33)) + rng.normal(size=(size, 33))
    return unit_dense(rows).astype(np.float32)


def some_rows(rng, size, kind):
    """Their masses are unequal, and the first row is empty."""
    mass = rng.choice([0.5, 1.0], size)
    lengths = np.sqrt(mass / 2) * (np.arange(size) > 0)
    terms = sparse.csr_array((size, 0)) if kind == "dense" else scale_rows(zipf_rows(rng, size), lengths)
    vectors = (embeddings(rng, size) * lengths[:, None]).astype(np.float32)
    return Rows(terms, vectors[:, :0] if kind == "sparse" else vectors, mass)


def true_recall(scores, rows, others, k):
    lowest = np.sort(scores)[:, -k]
    return (scores[rows, others] >= lowest[rows]).sum() / (k * len(scores))


@pytest.mark.parametrize("kind", ["dense", "both", "sparse"])
@pytest.mark.parametrize("self_join", [True, False])
@pytest.mark.parametrize(("probes", "restricted"), [(1, False), (3, False), (3, True)])
def test_probing_gives_the_best_of_the_cells_probed(monkeypatch, kind, self_join, probes, restricted):
    monkeypatch.setattr(probing, "_VISITORS_PER_TASK", 100)
    rng = np.random.default_rng(1)
    left = some_rows(rng, 700, kind)
    right = left if self_join else some_rows(rng, 500, kind)
    rule = (lambda rows, others: (rows + others) % 3 > 0) if restricted else None
    search = search_of(left, None if self_join else right, 0.2 * restricted, rule)
    found = cells.IvfCells(search, 1)
    nearest, homes = (found.nearest(side, np.arange(len(side)), probes) for side in (left, right))
    met = (nearest[:, :, None] == homes[:, 0]).any(axis=1)
    scores = scores_of(left, right) * (met | met.T if self_join else met)
    scores *= search.allows(*np.indices(scores.shape).reshape(2, -1)).reshape(scores.shape)
    hits = probing.probed(search, found, probes, 4, Hits.joined([]), 2)
    expected = -np.sort(-scores)[:, :4]
    wanted = (expected > 0) & (expected >= search.min_score)
    assert np.array_equal(hits.rows, wanted.nonzero()[0]) and len(set(hits.keys())) == len(hits.rows)
    np.testing.assert_allclose(hits.scores, expected[wanted], atol=2e-9)
    np.testing.assert_allclose(hits.scores, scores[hits.rows, hits.others], atol=2e-9)
    assert (found.probes_needed(hits)[0] <= probes).all()
    some = hits.where(hits.rows % 2 == 0)
    assert np.array_equal(probing.probed(search, found, probes, 4, some, 1).keys(), hits.keys())


@pytest.mark.parametrize(("recall", "two_sided"), [(0.8, False), (0.95, False), (0.95, True)])
def test_embeddings_reach_the_recall_whatever_the_threads(always_pays, caplog, recall, two_sided):
    rng = np.random.default_rng(2)
    left, right = embeddings(rng, 2500), embeddings(rng, 2000) if two_sided else None
    scores = left.astype(float) @ (right if two_sided else left).T
    if not two_sided:
        np.fill_diagonal(scores, 0)
    found, again = (likewise.top_k(left, right, k=5, approximate=True, recall=recall, threads=n) for n in (1, 3))
    assert (found != again).nnz == 0
    np.testing.assert_allclose(found.data, scores[found.nonzero()], atol=2e-9)
    reached = true_recall(scores, *found.nonzero(), 5)
    assert recall - 0.02 <= reached < 1
    assert float(re.search(r"recall ([\d.]+\d)", caplog.text)[1]) == pytest.approx(reached, abs=0.04)


def catalogue(size=3000):
    """Eight genres, and some actors who are each in few films."""
    rng = np.random.default_rng(3)
    genres = unit_rows(sparse.csr_array((rng.random((size, 8)) < 0.3).astype(float)))
    cast = unit_rows(sparse.random_array((size, 5000), density=0.0006, format="csr", rng=rng).sign())
    return Rows.of(sparse.hstack([genres * 0.6, cast * 0.8], format="csr"))


def test_rare_postings_find_the_films_that_share_an_actor():
    rows = catalogue()
    found = following.rare_postings(search_of(rows, None, None, None)).candidates(np.arange(len(rows)), 100, 100)
    cast = rows.sparse[:, 8:]
    assert [set(line[line >= 0]) for line in found] == [set(line) for line in (cast @ cast.T).tolil().rows]
    assert following.rare_postings(search_of(replace(rows, sparse=rows.sparse[:, :8]), None, None, None)) is None


@pytest.mark.parametrize("rare_only", [False, True])
def test_cells_make_up_for_what_the_postings_miss(always_pays, monkeypatch, rare_only):
    monkeypatch.setattr(following, "_POSTINGS", 4)
    monkeypatch.setattr(approximate, "_POOR", int(rare_only))
    monkeypatch.setattr(approximate.Costs, "cells", lambda self, probes, share: share)
    monkeypatch.setattr(approximate.Costs, "postings", lambda self, effort, rare=False: effort * (2 - rare))
    rows = catalogue()
    search = search_of(rows, None, None, None)
    plan = approximate._Planner(search, 10, 1).cheapest(0.95)
    assert plan.probes and plan.postings.rare_only == rare_only
    hits, scores = approximate.approximately_best(search, 10, 0.95, None), scores_of(rows, rows).round(9)
    np.fill_diagonal(scores, 0)
    assert true_recall(scores, hits.rows, hits.others, 10) > 0.93 and len(set(hits.keys())) == len(hits.rows)


@pytest.mark.parametrize("structured", [True, False])
def test_only_rows_with_structure_are_worth_probing(monkeypatch, structured):
    monkeypatch.setattr(cells, "_SMALLEST", 384)
    rng = np.random.default_rng(4)
    vectors = embeddings(rng, 150_000) if structured else rng.standard_normal((150_000, 64), np.float32)
    rows = Rows(sparse.csr_array((len(vectors), 0)), unit_dense(vectors), np.ones(len(vectors)))
    assert bool(approximate._Planner(search_of(rows, None, None, None), 5, None).cheapest(0.95)) == structured


def test_without_faiss_the_search_is_exact_and_names_the_extra(always_pays, monkeypatch, caplog):
    monkeypatch.setattr(approximate, "find_spec", lambda name: None)
    rows = embeddings(np.random.default_rng(5), 1000)
    assert (likewise.top_k(rows, approximate=True) != likewise.top_k(rows)).nnz == 0
    assert 'pip install ".[approximate]"' in caplog.text


@pytest.mark.parametrize("scale", [1e-11, 1, 1e11])
def test_copies_and_empty_rows_leave_some_cells_empty(always_pays, caplog, capfd, scale):
    rng = np.random.default_rng(6)
    rows = np.vstack([embeddings(rng, 5), np.zeros((1, 33))])[rng.integers(6, size=1200)] * scale
    found = likewise.top_k(rows, k=3, approximate=True)
    assert (found != likewise.top_k(rows, k=3)).nnz == 0 and "Approximate: recall 1.000" in caplog.text
    assert "WARNING clustering" not in capfd.readouterr().err


def test_a_high_minimum_score_makes_the_exact_search_cheaper():
    columns = np.random.default_rng(7).zipf(1.2, 20_000 * 30) % 20_000
    counts = sparse.csr_array((np.ones(len(columns)), (np.arange(len(columns)) // 30, columns)))
    rows = Rows.of(unit_rows(counts.sign()))
    low, high = (approximate.Costs(search_of(rows, None, least, None), 5) for least in (0.1, 0.9))
    assert low.pruned() == low.exact and high.pruned() < high.exact / 2
