"""Two spellings of one user's name are two people, with a notice."""

import pytest

from likewise import Collection


@pytest.mark.parametrize(("other", "is_alike"), [("ANN", True), ("Ann.", True), ("Ａnn", True), ("Anna", False)])
def test_near_spellings_are_noticed(caplog, other, is_alike):
    items = Collection({"id": ["a", "b", "c"], "text": ["red ship", "red boat", "old boat"]}, text="text")
    assert set(items.recommend({"user": ["Ann", other], "item": ["a", "b"]})["user"]) == {"Ann", other}
    assert ("They count as two people" in caplog.text) == is_alike
