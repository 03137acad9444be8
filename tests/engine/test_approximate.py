"""The approximate search misses some results, says how many, and never gives a wrong score."""

import re
from dataclasses import replace
from unittest import mock

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from reference import best, dense, scores_of, zipf_rows

import likewise
from likewise import notices
from likewise.arrays import scale_rows
from likewise.engine.approximate import following, heavy_postings
from likewise.engine.approximate import search as approximate
from likewise.engine.approximate.screening import Screen
from likewise.engine.exact import join
from likewise.engine.rows import Rows


@pytest.fixture(autouse=True)
def small_efforts(monkeypatch):
    monkeypatch.setattr(approximate, "_SAMPLE", 200)
    monkeypatch.setattr(approximate, "_WORTH", 30)
    monkeypatch.setattr(approximate.Costs, "cells", lambda *_: np.inf)
    monkeypatch.setattr(following, "_POSTINGS", 10)
    monkeypatch.setattr(following, "_SCREENED", 1.5)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("recall", "signed", "two_sided"), [(0.7, False, False), (0.95, False, False), (0.9, True, True)]
)
def test_the_recall_is_reached_and_scores_are_exact(caplog, recall, signed, two_sided):
    rng = np.random.default_rng(0)
    left = zipf_rows(rng, 2500, width=2000, terms=30, signed=signed)
    right = zipf_rows(rng, 2000, width=2000, terms=30, signed=signed) if two_sided else None
    scores = np.round((left @ (left if right is None else right).T).toarray(), 9)
    found = likewise.top_k(left, right, k=5, approximate=True, recall=recall, threads=1).tocoo()
    assert np.abs(scores[found.row, found.col] - found.data).max() < 2e-9 and (
        two_sided or (found.row != found.col).all()
    )
    truth = best(scores, 5, None, not two_sided)
    lowest = {row: score for row, _, score in truth}
    true_recall = sum(score >= lowest[row] - 2e-9 for row, score in zip(found.row, found.data, strict=True)) / len(
        truth
    )
    assert recall - 0.02 <= true_recall < 1
    assert float(re.search(r"recall ([\d.]+\d)", caplog.text)[1]) == pytest.approx(true_recall, abs=0.04)
    again = likewise.top_k(left, right, k=5, approximate=True, recall=recall, threads=3)
    assert (again != found.tocsr()).nnz == 0


def some_rows(rng, size, signed):
    mass = rng.choice([0.5, 1.0], size)
    return Rows(scale_rows(zipf_rows(rng, size, signed=signed), np.sqrt(mass)), np.zeros((size, 0), np.float32), mass)


@pytest.mark.slow
@given(seed=st.integers(0, 2**32), signed=st.booleans(), budget=st.sampled_from([1, 7, 60, 10_000]))
def test_candidates_share_a_column_and_come_once(seed, signed, budget):
    rng = np.random.default_rng(seed)
    left, right = some_rows(rng, 40, signed), some_rows(rng, 130, signed)
    with mock.patch.object(heavy_postings, "_LIGHT", 0):
        postings = heavy_postings.HeavyPostings(left, right)
    found = postings.candidates(np.arange(40), budget, 130)
    with mock.patch.object(heavy_postings, "_WIPED_PER_POSTING", 0):
        assert (postings.candidates(np.arange(40), budget, 130) == found).all()
    sharing = (dense(left.sparse)[:, None] * dense(right.sparse) > 0).any(axis=2)
    for line, shared in zip(found, sharing, strict=True):
        chosen = line[line >= 0]
        assert len(set(chosen)) == len(chosen) and shared[chosen].all()
        assert budget < 10_000 or shared.sum() > 100 or len(chosen) == shared.sum()


@given(seed=st.integers(0, 2**32), signed=st.booleans())
def test_the_screen_is_near_brute_force(seed, signed):
    rng = np.random.default_rng(seed)
    left, right = (
        replace(some_rows(rng, size, signed), dense=rng.normal(0, 0.1, (size, 3)).astype(np.float32), ceiling=9)
        for size in (20, 50)
    )
    others = np.sort(rng.integers(-1, 50, (20, 30), np.int32))[:, ::-1].copy()
    expected = np.take_along_axis(scores_of(left, right), others, 1) * (others >= 0)
    np.testing.assert_allclose(Screen(left, right).estimates(np.arange(20), others), expected, atol=2e-4)


def test_restrictions_hold(news, caplog):
    sentences = [sentence for text in news for sentence in text.split(". ")]
    collection = likewise.Collection({"text": sentences, "odd": [n % 2 for n in range(len(sentences))]}, text="text")
    table = collection.neighbors(3, different="odd", approximate=True, recall=0.8)
    assert ((table["id"] + table["other_id"]) % 2 == 1).all() and "Approximate: recall" in caplog.text


@pytest.mark.slow
@pytest.mark.parametrize("paired", [40, 600])
def test_where_few_rows_have_a_result_the_sample_grows(paired, caplog):
    rows = Rows.of(zipf_rows(np.random.default_rng(0), 3000, width=2000, terms=30))
    options = {"k": 1, "rule": lambda a, b: (a // 300 == b // 300) & (a < paired) & (b < paired)}
    found = approximate.approximately_best(join.search_of(rows, None, None, options["rule"]), 1, 0.9, None)
    exact = join.nearest(rows, **options)
    if paired == 40:
        assert "recall is 1" in caplog.text and np.array_equal(found.keys(), exact.keys())
    else:
        assert int(re.search(r"on (\d+) true", caplog.text)[1]) >= 100
        assert np.isin(exact.keys(), found.keys()).mean() > 0.87


@pytest.mark.slow
def test_a_small_collection_is_searched_exactly(run, films_csv):
    ran = run("neighbors", films_csv, "--approximate")
    assert ran.rows == run("neighbors", films_csv).rows and "recall is 1" in ran.err
    assert run("neighbors", films_csv, "--recall", 0.9).refused("--approximate")


def test_a_long_exact_run_says_so(films, caplog, monkeypatch):
    monkeypatch.setattr(notices, "_SECONDS_TO_WARM_UP", 0)
    monkeypatch.setattr(notices, "_LONG_SECONDS", 0)
    monkeypatch.setattr(join, "choose_plan", join.Lanes)
    films.neighbors()
    assert caplog.text.count("`approximate=True`") == 1
