"""Ranking rules, and the Python interface."""

import uuid

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from reference import assert_same, best

import likewise
from likewise import Collection


def hits(table):
    return list(zip(table["id"], table["score"], strict=True))


def test_identical_items_score_exactly_one():
    assert hits(Collection(["storm at sea"] * 2).similar(0)) == [(1, 1.0)]
    assert hits(Collection(["storm at sea"] * 3).similar(1)) == [(0, 1.0), (2, 1.0)]
    assert Collection(["storm at sea"] * 3).neighbors()["other_id"].to_list() == [1, 2, 0, 2, 0, 1]


def test_items_that_share_nothing_are_not_hits():
    collection = Collection(["storm at sea", "storm at sea tonight", "desert road"])
    assert collection.similar(0)["id"].to_list() == [1]
    assert collection.similar(query="zebra").is_empty()


@pytest.mark.parametrize("texts", [["", ""], [None, "storm"], ["!?", float("nan")]])
def test_empty_items_have_no_hits_and_get_a_notice(texts, caplog):
    collection = Collection(texts)
    assert collection.neighbors(why=True).is_empty() and collection.similar(0, why=True).is_empty()
    assert collection.matrix()[0].tolist() == [0, 0]
    assert caplog.text.count("Nothing to compare") == 1


def test_no_items():
    assert Collection([]).neighbors().columns == ["id", "rank", "other_id", "score"]


def test_ambiguous_names_list_their_candidates():
    rows = [
        {"id": 300, "title": "Harbour", "year": 1950, "text": "boats"},
        {"id": 7, "title": "Harbour", "year": 2001, "text": "boats and war"},
        {"id": 8, "title": "300", "year": 2006, "text": "war"},
    ]
    collection = Collection(rows, text="text")
    with pytest.raises(likewise.AmbiguousItemError, match=r"(?s)1950.*id:300.*2001.*id:7"):
        collection.similar("Harbour")
    with pytest.raises(likewise.AmbiguousItemError, match=r"(?s)id:300.*id:8"):
        collection.similar("300")
    assert hits(collection.similar("id:300")) == hits(collection.similar(300)) != hits(collection.similar("id:7"))
    assert hits(collection.similar("title:300")) == hits(collection.similar(8))
    with pytest.raises(likewise.ItemNotFoundError, match="Did you mean Harbour"):
        collection.similar("Harbor")


@pytest.mark.slow
@pytest.mark.parametrize("threads", [1, 3])
def test_every_job_gives_a_pair_the_same_score(news, threads):
    collection = Collection(news, threads=threads)
    matrix, table = collection.matrix(), collection.neighbors(5)
    assert list(table.select("id", "other_id", "score").iter_rows()) == best(matrix, 5, None, True)
    assert hits(collection.similar(7, k=5)) == list(table.filter(id=7).select("other_id", "score").iter_rows())
    assert collection.compare(news[3], news[9]) == matrix[3, 9]
    weights = likewise.Vectorizer().fit_transform(news).toarray()
    assert_same(best(matrix, 5), best(np.round(weights @ weights.T, 9), 5))


def test_the_minimum_score_is_inclusive(films):
    third = films.similar("Alien")["score"][2]
    assert len(films.similar("Alien", min_score=third)) == 3


def test_reasons_add_up_to_the_score(news, films):
    for table in (Collection(news).neighbors(2, why=True), films.neighbors(3, why=True)):
        sums = table["why"].list.eval(pl.element().struct["share"]).list.sum()
        assert sums.to_numpy() == pytest.approx(table["score"].to_numpy(), abs=1e-8)


def test_reasons_name_words_not_stems():
    (part,) = Collection(["happy stories", "sad stories"]).similar(0, why=True)["why"][0]
    assert (part["field"], part["term"], part["other_term"]) == ("text", "stories", "stories")


class Dataset:
    """What likewise uses of a Hugging Face Dataset."""

    def __init__(self, columns):
        self.table = pa.table(columns)

    def __len__(self):
        return len(self.table)

    def with_format(self, name):
        return self.table


COLUMNS = {"id": [2**62 + 1, 5, 9], "text": ["storm at sea", None, "calm sea"]}


@pytest.mark.parametrize(
    "form",
    [dict, pl.DataFrame, pl.LazyFrame, pa.table, pd.DataFrame, Dataset, lambda c: pl.DataFrame(c).to_dicts()],
)
def test_python_sources_keep_their_ids(form):
    table = Collection(form(COLUMNS)).neighbors()
    assert isinstance(table, pd.DataFrame if form is pd.DataFrame else pl.DataFrame)
    assert list(table["id"]) == [2**62 + 1, 9]


def test_a_named_pandas_index_is_a_column():
    assert list(Collection(pd.DataFrame(COLUMNS).set_index("id")).similar(9, why=True)["id"]) == [2**62 + 1]


@pytest.mark.parametrize(
    ("source", "options", "words"),
    [
        ({"train": Dataset(COLUMNS), "test": Dataset(COLUMNS)}, {}, r"train, test.*dataset\['train'\]"),
        (COLUMNS, {"text": "txet"}, "no column 'txet'. Did you mean 'text'"),
        (COLUMNS, {"txt": "text"}, "no option 'txt'"),
        (COLUMNS, {"tf": "log"}, "no `tf`"),
        (COLUMNS, {"ngrams": 0}, "`ngrams` takes"),
        (COLUMNS, {"ignore": "("}, "not a regular expression"),
        ({"id": ["a", "b", "a"], "text": ["x"] * 3}, {}, "'a' is repeated .* rows 1 and 3"),
        ({"id": ["a", None], "text": ["x"] * 2}, {}, "Row 2 has no id"),
        (7, {}, "not int"),
    ],
)
def test_mistakes_are_named(source, options, words):
    with pytest.raises(likewise.LikewiseError, match=words):
        Collection(source, **options)


@pytest.mark.parametrize(
    "ids",
    [
        [uuid.UUID(int=1), uuid.UUID(int=2)],
        [2**70, 1],
        pd.date_range("2020", periods=2),
        pd.date_range("2020", periods=2, tz="UTC"),
    ],
)
def test_results_join_back_to_pandas_whatever_the_ids(ids):
    frame = pd.DataFrame({"id": ids, "text": ["a b", "a"]})
    assert len(Collection(frame).neighbors().merge(frame, on="id")) == 2
    assert list(Collection(frame).similar(frame["id"][0])["id"]) == [frame["id"][1]]
