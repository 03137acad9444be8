"""One-to-one matching, held against SciPy's dense solver."""

import numpy as np
import polars as pl
import pytest
from scipy.optimize import linear_sum_assignment

import likewise
from likewise.pairs.joiner import Joiner
from likewise.pairs.local_joiner import LocalJoiner


def similar_names(rng, size):
    syllables = ["an", "ber", "son", "mar", "ia", "el", "ton", "ric"][: rng.integers(3, 9)]
    names = ["".join(rng.choice(syllables, rng.integers(2, 6))) for _ in range(size)]
    return pl.DataFrame({"name": names, "shop": rng.integers(3, size=size)})


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize("sizes", [(300, 300), (90, 260), (260, 90)])
@pytest.mark.parametrize(("min_score", "rule"), [(0, None), (0.4, None), (0, "same"), (0.2, "different")])
def test_the_total_is_the_best(seed, sizes, min_score, rule, monkeypatch):
    monkeypatch.setattr("likewise.linkage.match.by_score._CANDIDATES", [20, 2][seed % 2])
    monkeypatch.setattr("likewise.engine.exact.join._SIFTED_AT_ONCE", 100)
    rng = np.random.default_rng(seed)
    left, right = (similar_names(rng, size) for size in sizes)
    options = {"text": "name", "measure": "chars"}
    scores = likewise.Collection(pl.concat([left, right]), **options).matrix()[: len(left), len(left) :]
    scores[scores < min_score] = 0
    if rule:
        scores *= (left["shop"].to_numpy()[:, None] == right["shop"].to_numpy()) == (rule == "same")
        options[rule] = "shop"
    table = likewise.match(left, right, one_to_one=True, min_score=min_score, **options)
    pairs = table.drop_nulls("other_id")
    assert len(table) == len(left) and pairs["other_id"].is_unique().all()
    assert pairs["score"].to_list() == pytest.approx(scores[pairs["id"], pairs["other_id"]], abs=2e-9)
    assert pairs["score"].sum() == pytest.approx(scores[linear_sum_assignment(-scores)].sum(), abs=1e-8)


def test_the_search_that_a_cluster_uses_gives_the_same_pairs(monkeypatch):
    rng = np.random.default_rng(0)
    sides = [similar_names(rng, 300)["name"].to_list() for _ in range(2)]
    expected = likewise.match(*sides, one_to_one=True, min_score=0)
    monkeypatch.setattr(LocalJoiner, "pairs_above_prices", Joiner.pairs_above_prices)
    monkeypatch.setattr("likewise.pairs.joiner._PAIRS_AT_ONCE", 5000)
    assert likewise.match(*sides, one_to_one=True, min_score=0).equals(expected)


def test_other_columns_decide_among_any_number_of_namesakes():
    left = pl.DataFrame({"name": "John Smith", "town": [f"town {n}" for n in range(200)]})
    table = likewise.match(left, left.reverse(), text="name", one_to_one=True, min_score=0)
    assert table["other_id"].to_list() == list(range(200))[::-1]


def test_shared_words_decide_where_no_cell_is_equal():
    left = pl.DataFrame({"name": "Editorial", "authors": ["Ann Lee, Bo Wu", "Cy Fox, Di Roy", None]})
    right = pl.DataFrame({"name": "Editorial", "authors": ["", "Di Roy; Cy Fox", "Bo Wu; Ann Lee"]})
    assert likewise.match(left, right, text="name", one_to_one=True, min_score=0)["other_id"].to_list() == [2, 1, 0]
    nothing = left.with_columns(authors=None)
    assert likewise.match(nothing, nothing, text="name", one_to_one=True, min_score=0)["other_id"].to_list() == [
        0,
        1,
        2,
    ]


def test_a_pair_that_only_its_right_row_found_is_a_candidate(monkeypatch):
    """An approximate search may miss a pair from one side."""
    both_ways = LocalJoiner.both_ways

    def without_the_best_forward(*arguments):
        forward, backward = both_ways(*arguments)
        return forward.where(forward.ranks() > 1), backward

    monkeypatch.setattr(LocalJoiner, "both_ways", without_the_best_forward)
    names = ["Anna Berg", "Anna Burg", "Anna Borg"]
    assert likewise.match(names, names, one_to_one=True, min_score=0)["other_id"].to_list() == [0, 1, 2]
