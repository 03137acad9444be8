"""A ratings file joins as the site that exported it writes its titles and ids."""

import polars as pl
import pytest

from likewise.errors import ItemNotFoundError, LikewiseError
from likewise.recommender.ratings import Rated, read_ratings
from likewise.records.records import Records
from likewise.schema.roles import Roles
from likewise.values.tags import tag_lists

BOOKS = {
    "title": ["Dune", "Emma", "Home", "Home", "Deep Work", "Saga (Saga, #1)", "Mort (Discworld #4)", "Northern Lights"],
    "authors": [
        "Frank Herbert",
        "Austen, Jane",
        "Toni Morrison",
        "M. Robinson",
        "Cal Newport",
        "B. Vaughan",
        None,
        None,
    ],
    "year": [1965, 1815, 2012, 2012, 2016, 2012, 1987, 1995],
    "isbn": [None] * 7 + [441172717],
}
FILMS = {
    "title": [
        "Spirited Away (Sen to Chihiro no kamikakushi) (2001)",
        "Icicle Thief, The (Ladri di saponette) (1989)",
        "Seven (a.k.a. Se7en) (1995)",
        "The Office (US)",
        "Das Boot (1981)",
        "Final Cut (1998)",
    ],
    "imdbId": ["0245429", "0097702", "0114369", None, "0082096", None],
}


def records_of(columns):
    return Records.of(pl.DataFrame(columns), Roles(None, "title", ()))


def liked(columns, text, tmp_path, on=None):
    path = tmp_path / "ratings.csv"
    path.write_text(text, encoding="utf-8")
    records = records_of(columns)
    ratings = read_ratings(path, records, Rated(on))
    return ratings.item_of[ratings.liking != 0].tolist()


def test_goodreads(tmp_path, caplog):
    export = '''Book Id,Title,Author,ISBN,ISBN13,My Rating,Year Published,Original Publication Year
1,"Dune (Dune, #1)",Frank Herbert,"=""""","=""""",5,2005,1965
2,Emma (Penguin Classics),Jane Austen,"=""""","=""""",4,2003,
3,Home,Marilynne Robinson,"=""""","=""""",4,2012,2012
4,Deep Work: Rules for Focused Success,Cal Newport,"=""""","=""""",4,2016,2016
5,"Saga (Saga, #2)",Brian Vaughan,"=""""","=""""",4,2012,2012
6,"Mort (Discworld, #4; Death, #1)",Terry Pratchett,"=""""","=""""",4,2013,1987
7,The Golden Compass,Philip Pullman,"=""""","=""9780441172719""",4,1996,1995
8,Home,Toni Blake,"=""""","=""""",4,2012,2012
'''
    assert liked(BOOKS, export, tmp_path) == [0, 1, 3, 4, 6, 7]
    assert "not found: Saga (Saga, #2) (2012); nearest:" in caplog.text


def test_a_later_edition_joins_where_the_original_year_is_empty(tmp_path):
    export = "Title,My Rating,Year Published,Original Publication Year\nEmma,5,2003,\nDune,5,1950,\nDune,4,2005,2001\n"
    assert liked(BOOKS, export, tmp_path, on="Title=title") == [1]


def test_each_title_column_is_tried(tmp_path):
    export = "Const,Your Rating,Title,Original Title,Title Type,Year\ntt0082096,9,The Boat,Das Boot,Movie,1981\n"
    assert liked({"title": FILMS["title"]}, export, tmp_path) == [4]
    films = {"title": ["Heat", "The Boat"], "original_title": ["Heat", "Das Boot"]}
    assert liked(films, "Name,Year,Rating\nDas Boot,1981,5\n", tmp_path) == [1]


def test_aliases_join_and_other_brackets_do_not(tmp_path, caplog):
    export = (
        "Name,Year,Rating\nSpirited Away,2001,5\nLadri di saponette,1989,4\nSe7en,1995,4\nThe Boat (Das Boot),1981,4\n"
        "The Office (UK),,4\nBlade Runner (Final Cut),,4\nDas Bot,1981,4\n"
    )
    assert liked(FILMS, export, tmp_path) == [0, 1, 2, 4]
    assert "not found: Das Bot (1981); nearest: Das Boot (1981) [id:4]" in caplog.text


def test_a_refusal_lists_the_nearest_titles(tmp_path):
    with pytest.raises(LikewiseError, match=r"not found: Das Boot \(2018\); nearest: Das Boot \(1981\)"):
        liked(FILMS, "Name,Year,Rating\nDas Boot,2018,5\n", tmp_path)


@pytest.mark.parametrize("on", [None, "imdbId"])
@pytest.mark.parametrize("ours", ["0114369", "114369", "tt0114369"])
@pytest.mark.parametrize("theirs", ["0114369", 114369, "tt0114369"])
def test_imdb_ids_in_any_form(tmp_path, on, ours, theirs):
    films = {"title": ["Heat", "Seven"], "imdbId": [None, theirs]}
    assert liked(films, f"imdbId,rating\n{ours},5\n", tmp_path, on) == [1]


def test_other_numbers_are_not_imdb_ids(tmp_path):
    with pytest.raises(LikewiseError):
        liked({"title": ["Heat"], "imdb_id": ["tt0000007"]}, "movieId,rating\n7,5\n", tmp_path)


def test_items_are_found_by_their_aliases():
    finder = records_of(FILMS).finder
    names = ["Spirited Away", "sen to chihiro no kamikakushi (2001)", "The Icicle Thief", "Se7en", "Das Boot (Uncut)"]
    assert [finder.one(name) for name in names] == [0, 0, 1, 2, 4]
    with pytest.raises(ItemNotFoundError):
        finder.one("The Office (UK)")
    assert records_of({"title": ["Seven (Se7en)", "Seven"]}).finder.one("Seven") == 1


def test_an_export_keeps_its_scale_when_its_header_changes_case(tmp_path, caplog):
    liked(FILMS, "const,your_rating\ntt0114369,2\ntt0082096,4\n", tmp_path)
    assert "from 1 to 10" in caplog.text


def test_no_genres_is_no_tag():
    assert tag_lists(pl.Series(["(no genres listed)", "Drama|War"])).to_list() == [[], ["Drama", "War"]]
