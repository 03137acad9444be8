"""Letterboxd's export. The rows are model-written."""

import zipfile

import pytest

from likewise import Collection, LikewiseError
from likewise.io.read.uploads import Upload
from likewise.settings import Settings

HEADER = "Date,Name,Year,Letterboxd URI"
RATINGS = f"{HEADER},Rating\n2020-01-05,Alien,1979,a,5"
WATCHED = f'\ufeff{HEADER}\n2020-01-01,Alien,1979,a\n2020-01-02,"Moon, Café",1986,b\n'


def export(folder, ratings=RATINGS, watched=WATCHED):
    with zipfile.ZipFile(folder / "export.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("ratings.csv", ratings)
        archive.writestr("watched.csv", watched)
        archive.writestr("watchlist.csv", f"{HEADER}\n2020-01-03,Drift,1990,c\n")
        archive.writestr("deleted/diary.csv", HEADER)
    return folder / "export.zip"


def uploaded(path, most_bytes=10**8):
    return Upload(path.read_bytes(), ".csv", most_bytes, 100).table(Settings())


@pytest.mark.slow
def test_a_watched_film_is_not_recommended(tmp_path):
    films = {
        "title": ["Alien", "Moon, Café", "Drift", "Loaves"],
        "year": [1979, 1986, 1990, 2015],
        "plot": ["A monster hunts a crew in space", "A monster in space", "A crew is lost in space", "Bakers compete"],
    }
    titles = Collection(films, text="plot").recommend(export(tmp_path))["title"].to_list()
    assert titles[0] == "Drift" and "Moon, Café" not in titles


def test_a_watched_film_is_one_row_with_no_rating(tmp_path):
    assert uploaded(export(tmp_path))["Name", "Rating"].rows() == [("Alien", "5"), ("Moon, Café", None)]


def test_nothing_is_rated(tmp_path):
    assert uploaded(export(tmp_path, ratings=f"{HEADER},Rating\n"))["Rating"].to_list() == [None, None]


@pytest.mark.parametrize(("size", "most_bytes"), [(2000, 1000), (9_000_000, 10**8)])
def test_the_watched_films_count_towards_the_limits(tmp_path, size, most_bytes):
    with pytest.raises(LikewiseError, match="past the limit"):
        uploaded(export(tmp_path, watched="\n" * size), most_bytes)
