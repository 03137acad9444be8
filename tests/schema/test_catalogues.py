"""Catalogues with titles but no descriptions. The rows are model-written."""

import polars as pl
import pytest

from likewise import Collection

BOOKS = {
    "Mara Quill": ["Lost Harbour", "Bitter Almonds", "The Ninth Stair"],
    "Tom Ashgrove": ["Lost", "Engines of Mars", "Red Orbit"],
    "Ines Varga": ["The Harbour", "Summer Linen", "Figs in August"],
    "Olaf Brandt": ["Lost for Good", "Cold Ledger", "The Audit"],
    "Priya Nair": ["Monsoon Letters", "Salt Road", "Paper Kites"],
    "Hugh Farrow": ["Iron Crown", "Wolves at Dusk", "The Siege"],
    "Lena Moss": ["Small Gardens", "Bread at Home", "Winter Soups"],
    "Kofi Mensah": ["Gold Coast Nights", "The Drummer", "River Market"],
}
TITLES = [title for titles in BOOKS.values() for title in titles]
AUTHORS = [author for author, titles in BOOKS.items() for _ in titles]


def nearest(table, k):
    """The positions of the rows that are most like the first."""
    return set(Collection(table).neighbors(k=k).filter(pl.col("id").cast(int) == 0)["other_id"].cast(int))


@pytest.mark.slow
@pytest.mark.parametrize("series", ["", " (A Tale in One Volume)"])
@pytest.mark.parametrize(
    "headers", [("title", "original_title", "author"), ("Campo A", "Campo B", "Campo C"), ("c1", "c2", "c3")]
)
def test_the_author_comes_before_a_word_of_the_title(headers, series):
    columns = [f"{title}{series or ' (Novel)'}" for title in TITLES], TITLES, AUTHORS
    assert nearest(dict(zip(headers, columns, strict=True)), 2) == {1, 2}


@pytest.mark.slow
def test_a_series_comes_before_a_word_of_the_title():
    series = [f"Saga {name}" for name in "ABCDEFGH" for _ in range(3)]
    assert nearest({"title": TITLES, "series": series}, 2) == {1, 2}


@pytest.mark.slow
def test_the_printed_options_give_the_same_weights():
    books = {"title": TITLES, "author": AUTHORS}
    assert Collection(books).roles.as_options() == "--title title --text title --tags author:1"
    assert Collection(books).fields == Collection(books, text="title", tags="author:1").fields


@pytest.mark.slow
@pytest.mark.parametrize(
    "columns",
    [
        {"name": [f"{title} Ltd" for title in TITLES]},
        {"name": TITLES, "mail": [f"office{number}@example.com" for number in range(24)]},
        {"name": [f"{first} {author.split()[1]}" for first in ("Anna", "John", "Maria") for author in BOOKS]},
        {"title": TITLES, "plot": [f"A long story that is called {title} ends well." for title in TITLES]},
    ],
)
def test_other_tables_keep_the_default_weights(columns):
    towns = ["Leeds", "York", "Bath", "Hull", "Derby", "Ely", "Truro", "Ripon"] * 3
    fields = Collection({**columns, "town": towns}).roles.fields
    assert "town" in [field.name for field in fields] and all(field.weight is None for field in fields)
