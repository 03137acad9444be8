"""Weighted fields, inferred roles, and finding items."""

import numpy as np
import polars as pl
import pytest
from reference import assert_same, best

import likewise
from likewise import Collection
from likewise.values.tags import tag_lists


@pytest.mark.parametrize(
    "cell",
    [
        ["Tom Hanks", "Meg Ryan"],
        "Tom Hanks|Meg Ryan",
        "Tom Hanks, Meg Ryan",
        "Tom Hanks; Meg Ryan;",
        '["Tom Hanks", "Meg Ryan"]',
        "['Tom Hanks', 'Meg Ryan']",
        '[{"id": 1, "name": "Tom Hanks"}, {"id": 2, "name": "Meg Ryan"}]',
        [{"id": 1, "name": "Tom Hanks"}, {"id": 2, "name": "Meg Ryan"}],
    ],
)
def test_tags_in_every_spelling(cell):
    assert tag_lists(pl.Series([cell, None])).to_list() == [["Tom Hanks", "Meg Ryan"], []]


def test_a_tag_matches_whole():
    scores = Collection({"cast": ["Tom Hanks", "Tom Cruise", "TOM  hanks"]}, tags="cast").matrix()
    assert scores[0].tolist() == [1, 0, 1]


def test_near_numbers_and_dates_score_high():
    gaps = np.array([0, 0.3, 1, 2.5, 7, 40])
    scores = Collection({"x": 1990 + gaps}, number="x::2").matrix()[0]
    assert scores == pytest.approx(np.exp(-((gaps / 2) ** 2) / 2), abs=0.002)
    dates = Collection({"day": ["2020-01-01", "3 Jan 2020", "2021-06-01", "2020-09-01", None]}, number="day").matrix()[
        0
    ]
    assert dates[1] > 0.99 > dates[3] > dates[2] >= dates[4] == 0


def test_a_score_is_the_weighted_sum_over_the_larger_filled_weight():
    rows = [{"a": "sea", "b": "x", "c": 1}, {"a": "sea", "b": "y", "c": 1}, {"a": "sea"}, {"a": "sea"}, {"b": "x"}]
    scores = Collection(rows, text="a:3", tags={"b": 2}, number="c:1").matrix()
    assert scores[0] == pytest.approx([1, 4 / 6, 3 / 6, 3 / 6, 2 / 6]) and scores[2, 3] == 1


def test_weights_for_one_call_equal_a_collection_with_those_weights(films_csv):
    def films(genres):
        return Collection(films_csv, text="synopsis:1", tags={"genres": genres, "cast": 1})

    for weight in (0, 4):
        found, expected = films(1).similar("Alien", weights={"genres": weight}), films(weight).similar("Alien")
        assert_same(found["id", "score"].iter_rows(), expected["id", "score"].iter_rows())


def test_fields_with_few_values_weigh_less_and_prose_most(films):
    assert films.fields["synopsis"] == 1 > films.fields["cast"] > films.fields["genres"] > films.fields["year"]


@pytest.mark.slow
def test_inferred_roles_are_printed_as_options_that_repeat_them(run, films_csv, write):
    table = pl.read_csv(films_csv).with_columns(
        *(pl.col("cast").str.split("|").list.get(n).alias(f"Star{n + 1}") for n in range(3)),
        Poster=pl.format("https://example.org/{}.jpg", "id"),
        Votes=pl.col("id") * 977,
        Gross=pl.format("${},000", "id"),
        imdb_id=pl.format("tt00{}", "id"),
        released=pl.format("6/{}/15", pl.col("id") % 28 + 1),
    )
    path = write("wide.csv", table.drop("cast").write_csv())
    ran = run("similar", path, "--to", "Alien")
    options = (
        "--id id --title title --text synopsis --tags director --tags genres --tags Star1+Star2+Star3 --number year"
    )
    assert f"Using {options}\n" in ran.err
    assert run("similar", path, "--to", "Alien", *options.split()).out == ran.out


@pytest.mark.parametrize(
    ("name", "title"),
    [("AMELIE", "Amélie"), ("Matrix, The", "The Matrix"), ("heat (1995)", "Heat"), ("monsters inc", "Monsters, Inc.")],
)
def test_titles_as_people_type_them(films, name, title):
    assert films.find(name)["title"][0] == title
    assert films.similar(name).equals(films.similar(f"title:{title}"))


def test_a_year_picks_among_namesakes(films):
    assert films.find("Dune (2021)", k=1, show="year")["year"].to_list() == ["2021"]
    assert films.find("toy st")["title"].to_list() == ["Toy Story", "Toy Story 2", "Toy Story 3"]
    with pytest.raises(likewise.ItemNotFoundError, match=r"Dune \(1984\)"):
        films.similar("Dune (1950)")


def test_merged_rows_are_one_item():
    rows = {"film": ["a", "b", "a", "c"], "text": ["storm", "sea", "sea", "road"], "stars": [1, 5, 4, 2]}
    merged = Collection(rows, merge_by="film", text="text")
    assert (merged.matrix() == Collection(["storm sea", "sea", "road"]).matrix()).all()
    assert merged.similar("b", show="stars")["id", "stars"].rows() == [("a", 2.5)]


@pytest.mark.parametrize(
    ("where", "passes"),
    [
        ("year >= 1990 and genres has 'comedy'", lambda f: f["year"] >= 1990 and "Comedy" in f["genres"]),
        (
            'NOT (Year < 1980 OR director = "ridley scott")',
            lambda f: f["year"] >= 1980 and f["director"] != "Ridley Scott",
        ),
        (
            "year in (1982, 1986) or `title` contains 'STORY'",
            lambda f: f["year"] in (1982, 1986) or "Story" in f["title"],
        ),
        (
            "id not in [2, 3] and cast is not empty and year != 1982",
            lambda f: f["id"] not in (2, 3) and f["year"] != 1982,
        ),
    ],
)
def test_a_filter_applies_before_the_top_k(films, films_csv, where, passes):
    passing = np.array([passes(film) for film in pl.read_csv(films_csv).iter_rows(named=True)])
    expected = [
        (str(row + 1), str(other + 1), score) for row, other, score in best(films.matrix() * passing, 4, None, True)
    ]
    assert films.neighbors(4, where=where)["id", "other_id", "score"].rows() == expected
    assert films.similar("Alien", k=4, where=where)["id", "score"].rows() == [hit[1:] for hit in expected[:4]]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("where", "words"),
    [
        ("__import__('os').system('x')", "cannot be read"),
        ("genres has Comedy", "in quotes"),
        ("year >", "its end"),
        ("yaer > 1", "Did you mean 'year'"),
        ("year > 'late'", "a number"),
        ("not " * 2000 + "year > 1", "nested too deeply"),
    ],
)
def test_bad_filters(run, films_csv, where, words):
    assert run("similar", films_csv, "--to", "Alien", "--where", where).refused(words)
