"""The approximate search misses some results, says how many, and never gives a wrong score."""

import re

import numpy as np
import pytest
from reference import best, zipf_rows

import likewise
from likewise import notices
from likewise.engine import approximate, join


@pytest.fixture(autouse=True)
def small_efforts(monkeypatch):
    for name, value in (("_SAMPLE", 200), ("_POSTINGS", 10), ("_SCREENED", 1.5)):
        monkeypatch.setattr(approximate, name, value)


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


def test_restrictions_hold(news, caplog):
    sentences = [sentence for text in news for sentence in text.split(". ")]
    collection = likewise.Collection({"text": sentences, "odd": [n % 2 for n in range(len(sentences))]}, text="text")
    table = collection.neighbors(3, different="odd", approximate=True, recall=0.8)
    assert ((table["id"] + table["other_id"]) % 2 == 1).all() and "Approximate: recall" in caplog.text


def test_a_small_collection_is_searched_exactly(run, films_csv):
    ran = run("neighbors", films_csv, "--approximate")
    assert ran.rows == run("neighbors", films_csv).rows and "recall is 1" in ran.err
    assert run("neighbors", films_csv, "--recall", 0.9).refused("--approximate")


def test_a_long_exact_run_says_so(films, caplog, monkeypatch):
    monkeypatch.setattr(notices, "_SECONDS_TO_WARM_UP", 0)
    monkeypatch.setattr(notices, "_LONG_SECONDS", 0)
    monkeypatch.setattr(join, "choose_plan", join.Lanes)
    films.neighbors()
    assert caplog.text.count("--approximate") == 1
