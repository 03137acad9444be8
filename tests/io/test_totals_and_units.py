"""Rows of units and totals are not items, and ids that pandas wrote as floats still join."""

import openpyxl
import pytest

from likewise import Collection, LikewiseError
from likewise.io.read.sources import read_table
from likewise.settings import Settings

HEADER = "title,year,price\n"
BODY = "Alien,1979,1.5\nHeat,1995,2\nDune,2021,1000\n"
TITLES = ["Alien", "Heat", "Dune"]


def titles(path):
    return read_table(path, Settings.of({}))["title"].to_list()


@pytest.mark.parametrize("foot", ["Total,,1003.5", "合計,,1003.50", 'Summe:,,"$1,003.50"', ",,1003.5"])
def test_totals_are_left_out(write, caplog, foot):
    assert titles(write("a.csv", HEADER + BODY + foot + "\n,,\n" * 700)) == TITLES
    assert "Line 5 of" in caplog.text


def test_totals_with_decimal_commas(write):
    assert titles(write("a.csv", "title;price\nAlien;999,5\nHeat;2\nGesamt;1.001,50 €\n")) == TITLES[:2]


@pytest.mark.parametrize("foot", ["Total Recall,,1003.5", "Total,1924,1003.5", "Total,,7", "Total,,", ",,7"])
def test_an_item_at_the_foot_stays(write, foot):
    assert len(titles(write("a.csv", HEADER + BODY + foot))) == 4


@pytest.mark.parametrize("count", [498, 499, 500, 999, 1000, 1700])
@pytest.mark.parametrize("is_sum", [True, False])
def test_the_foot_of_a_long_table(write, count, is_sum):
    names = [f"Film {n}" for n in range(count)]
    text = HEADER + "".join(f"{name},1999,2\n" for name in names) + f"Total,,{2 * count if is_sum else 9}\n"
    assert titles(write("a.csv", text)) == names + ["Total"] * (not is_sum)


@pytest.mark.parametrize(("row", "count"), [(",,$", 3), ("Unit,year,(EUR)", 3), ("M,,", 4), ("M,,-", 4), ("-,,", 4)])
def test_units(write, caplog, row, count):
    assert len(titles(write("a.csv", HEADER + row + "\n" + BODY))) == count
    assert ("Line 2 of" in caplog.text) == (count == 3)


ROWS = [["title", "price"], ["", "$"], ["Alien", 1], ["Alien", 1], ["Heat", 5], ["Heat", 5], ["Total", 12]]
KEPT = [ROWS[at] for at in (0, 1, 2, 4, 6)]


def test_unique_copies_the_right_lines(run, write, tmp_path):
    source = write("a.csv", "".join(f"{title},{price}\n" for title, price in ROWS))
    run("duplicates", source, "--text", "title", "--min-score", "0.9", "--unique", "-o", out := tmp_path / "b.csv")
    assert out.read_text().splitlines() == [f"{title},{price}" for title, price in KEPT]


def test_unique_copies_the_right_rows_of_a_sheet(run, tmp_path):
    book = openpyxl.Workbook()
    for row in ROWS:
        book.active.append(row)
    book.save(source := tmp_path / "a.xlsx")
    assert titles(source) == ["Alien", "Alien", "Heat", "Heat"]
    run("duplicates", source, "--text", "title", "--min-score", "0.9", "--unique", "-o", out := tmp_path / "b.xlsx")
    assert [[title or "", price] for title, price in openpyxl.load_workbook(out).active.values] == KEPT


def test_float_ids_stay_as_written_and_join(write):
    items = Collection(write("a.csv", "id,text\n1.0,red ship\n2.0,red boat\n3.0,old dog\n"), text="text")
    assert items.recommend(write("r.csv", "item,rating\n1,5\n"), k=1)["id"].to_list() == ["2.0"]
    with pytest.raises(LikewiseError, match="only row numbers"):
        items.recommend(write("r.csv", "movieId,rating\n1.0,5\n"))
