"""The user's own embeddings."""

import numpy as np
import pandas as pd
import polars as pl
import pytest

import likewise
from likewise import Collection, LikewiseError

VECTORS = np.random.default_rng(0).normal(size=(12, 5))
UNIT = VECTORS / np.linalg.norm(VECTORS, axis=1, keepdims=True)


def assert_cosines(table):
    scores = UNIT @ UNIT.T - 2 * np.eye(12)
    assert [int(other) for other in table["other_id"]] == scores.argmax(axis=1).tolist()
    assert [float(score) for score in table["score"]] == pytest.approx(scores.max(axis=1), abs=1e-6)


@pytest.mark.parametrize(
    "source",
    [
        VECTORS,
        {"v": VECTORS.tolist()},
        pl.DataFrame({"v": VECTORS}),
        pd.DataFrame({"v": list(VECTORS)}),
        {"v": [np.array2string(row) for row in VECTORS]},
    ],
)
def test_vectors_are_inferred_in_any_form(source):
    assert_cosines(Collection(source).neighbors(k=1))


def test_a_file_of_vectors_as_a_source_or_beside_one(run, write, tmp_path):
    np.save(path := tmp_path / "v.npy", VECTORS)
    source, index = write("a.txt", "a note\n" * 12), tmp_path / "a.likewise"
    run("index", "create", source, "--embedding", path, "-o", index)
    for arguments in ([path], [source, "--embedding", path], [index]):
        assert_cosines(pl.DataFrame(run("neighbors", *arguments, "-k", "1").rows))
    assert run("neighbors", write("b.txt", "a note\n" * 13), "--embedding", path).refused("13 items", "12 vectors")


def test_an_array_beside_a_source():
    assert_cosines(Collection(["a note"] * 12, embedding=VECTORS).neighbors(k=1))


def test_beside_text_the_reasons_add_up_and_an_empty_cell_is_missing():
    rows = {"text": ["red fox", "red hen", "red fox"], "embedding": [[1, 0], [1, 1], None]}
    found = Collection(rows).similar(0, why=True)
    assert {part["field"] for part in found.filter(id=1)["why"][0]} == {"text", "embedding"}
    assert [sum(part["share"] for part in why) for why in found["why"]] == pytest.approx(found["score"].to_list())


def test_orthogonal_vectors_score_0_and_lists_of_ids_are_no_vectors():
    assert (Collection({"v": [[1, 0, 0], [0, 1, 0]]}).matrix() == np.eye(2)).all()
    assert not Collection({"name": ["a", "b"], "genre_ids": [[28, 12, 5], [12, 7, 3]]}).roles.has_embedding


def test_duplicates_and_match_go_by_the_cosine():
    assert Collection(np.vstack([VECTORS[:2], 3 * VECTORS[:1]])).duplicates()["id", "other_id"].rows() == [(0, 2)]
    assert likewise.match(VECTORS, VECTORS[::-1])["other_id"].to_list() == list(range(12))[::-1]


@pytest.mark.parametrize(("cell", "told"), [([1.0, 2.0], "row 3 .* has 2 numbers"), ([1, np.nan, 2], "row 3 .* NaN")])
def test_a_bad_vector_is_refused_by_row(cell, told, tmp_path):
    good = [[0.5, 1, 0], [1, 0.5, 0]]
    with pytest.raises(LikewiseError, match=told):
        Collection({"embedding": [*good, cell]})
    Collection({"embedding": good}).save(tmp_path / "a.likewise")
    with pytest.raises(LikewiseError, match=told):
        likewise.open(tmp_path / "a.likewise").add({"embedding": [*good, cell]})


@pytest.mark.parametrize("role", ["text", "tags"])
def test_vectors_are_no_words(role):
    with pytest.raises(LikewiseError, match="embedding"):
        Collection({"v": VECTORS.tolist()}, **{role: "v"})


def test_words_are_no_query_for_vectors():
    with pytest.raises(LikewiseError, match="Words cannot"):
        Collection(VECTORS).similar(query="storm")
