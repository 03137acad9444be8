"""Ratings and labels count as the person meant them."""

import polars as pl
import pytest

import likewise
from likewise import Collection

BOOKS = {
    "title": ["Iron Moon", "Red Orbit", "Steel Moon", "Blue Orbit", "Garden"],
    "text": ["robots mine ore", "pilots race comets", "robots mine gold", "pilots race stars", "roses ore comets"],
}
FIRMS = "id,text\n1,acme tools ltd\n2,acme tools\n3,bolt foods plc\n4,bolt foods\n5,cole cars inc\n6,cole cars\n"


@pytest.mark.parametrize(
    ("content", "options", "same_as", "scale"),
    [
        ("Title,My Rating\nIron Moon,4\nRed Orbit,0", {}, 4, "1-5"),
        ("Title,My Rating\nIron Moon,4\nRed Orbit,0", {"scale": "1-5"}, 4, "1-5"),
        ("Title,my_score\nIron Moon,8\nRed Orbit,0", {}, 8, "1-10"),
        ("Title,Exclusive Shelf\nIron Moon,read\nRed Orbit,to-read", {}, 5, "1-5"),
        ("Title,Rating\nIron Moon,4\nRed Orbit,", {}, 5, "1-5"),
        ("Name,Year,Rating\nIron Moon,,1\nIron Moon,,4.5\nRed Orbit,,\nIron Moon,,", {}, 4.5, "0.5-5"),
    ],
)
def test_no_rating_is_neither_a_like_nor_a_dislike(write, content, options, same_as, scale):
    books = Collection(BOOKS, text="text")
    expected = books.recommend(write("b.csv", f"title,rating\nIron Moon,{same_as}\nRed Orbit,"), scale=scale)
    assert expected["title"][0] == "Steel Moon"
    assert books.recommend(write("a.csv", content), **options).equals(expected)


@pytest.mark.parametrize(("labels", "pairs", "precision"), [(["yes", "no", None], 2, 0.5), (["Y", None, " "], 1, 1)])
def test_labelled_duplicates_are_judged_by_their_labels(write, labels, pairs, precision):
    firms = Collection(write("a.csv", FIRMS))
    found = firms.duplicates(min_score=0.5).with_columns(label=pl.Series(labels))
    figures = firms.evaluate(pairs=write("pairs.csv", found.write_csv()))
    assert figures.filter(min_score=0.5)["pairs", "precision", "recall"].row(0) == (pairs, precision, 1)


def test_likewise_does_not_grade_its_own_scores(write):
    firms = Collection(write("a.csv", FIRMS))
    with pytest.raises(likewise.LikewiseError, match="'label'"):
        firms.evaluate(pairs=firms.duplicates(min_score=0.5))


def test_labelled_matches_with_an_unmatched_row(write):
    left, right = write("a.csv", "id,text\n1,acme tool\n2,bolt food\n3,zzz\n"), write("b.csv", FIRMS)
    found = likewise.match(left, right, min_score=0.3).with_columns(label=pl.Series(["yes", "no", None]))
    figures = likewise.match(left, right, pairs=write("pairs.csv", found.write_csv()))
    assert figures["pairs", "precision", "recall"].row(-1) == (2, 0.5, 1)


@pytest.mark.slow
def test_an_index_is_judged_under_other_measures(run, films_csv, tmp_path):
    Collection(films_csv).save(tmp_path / "a.likewise")
    options = ("--label", "genres", "--measure", "chars,tfidf")
    rows = run("evaluate", tmp_path / "a.likewise", *options).rows
    assert [row["setting"] for row in rows[2:]] == ["chars", "tfidf"]
    assert rows == run("evaluate", films_csv, *options).rows
