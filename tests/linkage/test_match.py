"""Linking the rows of two tables."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from reference import best
from scipy.optimize import linear_sum_assignment

import likewise
from likewise import Collection

NAMES = st.lists(st.text("abc ", max_size=6), min_size=1, max_size=15)


def found(table):
    return table.drop_nulls("other_id")["id", "other_id", "score"].rows()


@pytest.mark.slow
@given(left=NAMES, right=NAMES, min_score=st.sampled_from([None, 0.5]))
def test_match_equals_brute_force_and_swapping_changes_no_score(left, right, min_score):
    scores = Collection(left + right, measure="chars").matrix()[: len(left), len(left) :]
    table = likewise.match(left, right, k=2, min_score=min_score)
    assert found(table) == best(scores, 2, min_score) and set(table["id"]) == set(range(len(left)))
    assert found(likewise.match(right, left, k=2, min_score=min_score)) == best(scores.T, 2, min_score)
    for row, margin in table.filter(rank=1)["id", "margin"].rows():
        first, second = np.sort([*scores[row], 0])[::-1][:2]
        assert margin == pytest.approx(first - second, abs=1e-9)
    pairs = found(likewise.match(left, right, one_to_one=True, min_score=min_score or 0))
    scores[scores < (min_score or 0)] = 0
    assert len({other for _, other, _ in pairs}) == len(pairs)
    assert sum(pair[2] for pair in pairs) == pytest.approx(scores[linear_sum_assignment(-scores)].sum())


def test_two_rows_may_share_a_master_unless_one_to_one():
    left, right = ["Acme Corp", "Acme Corporation", "Zeta"], ["ACME Corp."]
    assert likewise.match(left, right)["other_id", "mutual"].rows() == [(0, True), (0, False), (None, None)]
    assert likewise.match(left, right, one_to_one=True, why=True)["other_id"].to_list() == [0, None, None]


def test_many_namesakes_are_all_paired():
    assert likewise.match(["Smith"] * 150, ["smith"] * 150, one_to_one=True)["other_id"].sort().to_list() == [
        *range(150)
    ]


@pytest.fixture
def shops(write):
    left = write("a.csv", "sku,name,notes,city\n01,Sony PS-LX350H,big box,Rome\n02,Bose 5,,Oslo\n")
    return left, write("b.csv", "code,title,town\nx,Bose 5,Rome\ny,sony pslx350h,Rome\nz,Bose V,Oslo\n")


def test_columns_with_other_names(run, shops):
    ran = run("match", *shops, "--id", "sku=code", "--min-score", "0")
    assert "Using --text name=title --measure chars" in ran.err and ran.column("other_id") == ["y", "x"]
    ran = run("match", *shops, "--id", "sku=code", "--text", "name=title:2", "--same", "city=town", "--show", "town")
    assert ran.column("other_id") == ["y", "z"] and ran.column("other_town") == ["Rome", "Oslo"]
    assert run("match", *shops, "--text", "name").refused("right table", "LEFT=RIGHT")


def test_precision_and_recall_of_a_match(run, shops, write):
    truth = write("truth.csv", "id,theirs,ours\n0,y,01\n1,z,02\n")
    rows = run("evaluate", *shops, "--id", "sku=code", "--pairs", truth).rows
    assert (rows[0]["min_score"], rows[0]["precision"], rows[0]["recall"]) == ("1.0", "0.5", "0.5")
    assert run("match", *shops, "--histogram").rows[0]["items"] == "2"


@pytest.mark.slow
def test_a_collection_brings_its_settings(films):
    table = Collection(["running dogs"], measure="tfidf").match(["run dog", "running dogma"], min_score=0)
    assert found(table) == [(0, 0, 1.0)]
    assert films.match([{"name": "Alien."}])["other_title"][0] == "Alien."


@pytest.mark.parametrize("header", ["title,name", "first_name,last_name"])
def test_people_are_matched_by_their_whole_names(run, write, header):
    source = write("a.csv", f"{header}\nMr,John Smith\nMr,Paul Brown\nMs,Mary Jones\n")
    assert run("match", source, source).column("other_id") == ["0", "1", "2"]


def test_other_columns_break_ties_between_namesakes():
    left, right = ({"title": ["Editorial"] * 3, "year": years} for years in ([1, 2, 3], [3, 1, 2]))
    assert found(likewise.match(left, right, one_to_one=True)) == [(0, 1, 1), (1, 2, 1), (2, 0, 1)]
