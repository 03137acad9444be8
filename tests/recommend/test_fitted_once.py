"""Many people's ratings are fitted once, and again whenever they or the items change."""

import os
import pickle

import pandas as pd
import polars as pl
import pytest

from likewise import Collection
from likewise.recommender import item_weights as shared_taste

ITEMS = {"id": list("abcd"), "text": ["red fox", "blue whale", "green frog", "red whale"]}
RATINGS = {"user": list("uuvvw"), "item": list("ababa"), "rating": [5, 5, 5, 4, 5]}


@pytest.fixture
def fits(monkeypatch):
    calls, ease = [], shared_taste.Likes.ease
    monkeypatch.setattr(shared_taste.Likes, "ease", lambda *arguments: calls.append(1) or ease(*arguments))
    return calls


def best(items, ratings, scale="1-5"):
    return items.recommend(ratings, user="w", scale=scale, why=True).rows()


@pytest.mark.parametrize("form", [dict, pl.DataFrame, pd.DataFrame])
def test_the_same_ratings_are_fitted_once(form, fits):
    items = Collection(ITEMS)
    first = best(items, form(RATINGS))
    items.recommend({"a": 5}, scale="1-5")
    assert best(items, form(RATINGS)) == first
    assert len(fits) == 1
    assert best(pickle.loads(pickle.dumps(items)), form(RATINGS)) == first


def test_a_file_that_changes_but_keeps_its_size_and_time(tmp_path, fits):
    items, path = Collection(ITEMS), tmp_path / "ratings.csv"
    pl.DataFrame(RATINGS).write_csv(path)
    first, status = best(items, path), path.stat()
    assert (best(items, path), len(fits)) == (first, 1)
    path.write_text(path.read_text().replace(",b,", ",c,"))
    os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns))
    assert best(items, path) == best(Collection(ITEMS), path) != first


@pytest.mark.parametrize("form", [pl.DataFrame, pd.DataFrame])
def test_a_frame_that_changes_in_place(form):
    items, frame = Collection(ITEMS), form(RATINGS)
    first = best(items, frame)
    (frame.loc if form is pd.DataFrame else frame)[4, "item"] = "b"
    assert best(items, frame) == best(Collection(ITEMS), frame) != first


def test_other_items_or_another_scale():
    items, frame = Collection(ITEMS), pl.DataFrame(RATINGS)
    first = best(items, frame)
    assert best(items, frame, "1-20") != first == best(items, frame)
    items.remove("b")
    assert best(items, frame) == best(Collection(pl.DataFrame(ITEMS).filter(pl.col("id") != "b")), frame)
