"""Results written as workbooks."""

import io
import json

import openpyxl
import polars as pl
import pytest

from likewise.cli.output import Output
from likewise.errors import LikewiseError
from likewise.io.read.sources import read_table
from likewise.io.write import xlsx
from likewise.settings import Settings


def written(path, *frames):
    Output({"output": str(path)}, []).write(frames)
    return openpyxl.load_workbook(path).active


def test_a_workbook_has_what_csv_has(run, write, tmp_path):
    source = write("a.csv", "id,text\n007,red sea boat\n=1+1,red sea ship\n3,blue sea\n")
    asked = ("neighbors", source, "--id", "id", "--text", "text", "--why", "-o")
    assert run(*asked, tmp_path / "b.xlsx").status == run(*asked, tmp_path / "b.jsonl").status == 0
    sheet = openpyxl.load_workbook(tmp_path / "b.xlsx").active
    header, *rows = sheet.values
    rows = [dict(zip(header, row, strict=True)) for row in rows]
    assert [row | {"why": json.loads(row["why"])} for row in rows] == [
        json.loads(line) for line in (tmp_path / "b.jsonl").read_text().splitlines()
    ]
    assert sheet.freeze_panes == "A2"
    assert sheet.column_dimensions["A"].width < max(each.width for each in sheet.column_dimensions.values()) < 62


def test_text_stays_text(tmp_path):
    texts = ["=1+1", "{=A1}", "https://example.org", "007", " a\nb ", "<r>a & b</r>", "a\x01\x1bb", "_x0041_"]
    sheet = written(tmp_path / "a.xlsx", pl.DataFrame({"text": texts}))
    assert {(cell.data_type, cell.hyperlink) for (cell,) in sheet.rows} == {("s", None)}
    assert read_table(tmp_path / "a.xlsx", Settings())["text"].to_list() == texts


def test_numbers_keep_their_value(tmp_path):
    first = pl.DataFrame({"id": [1, 2], "big": [5, 2**60], "score": [0.25, float("nan")], "flag": [True, None]})
    sheet = written(tmp_path / "a.xlsx", first, first.head(1).with_columns(score=float("inf")))
    assert list(sheet.values)[1:] == [("1", 5, 0.25, True), ("2", str(2**60), None, None), ("1", 5, "inf", True)]
    assert list(written(tmp_path / "b.xlsx", first.clear()).values) == [tuple(first.columns)]


@pytest.mark.parametrize(
    ("name", "cells", "numbers", "first_format"),
    [
        ("paid", ["12.5", "900", "-3", "0", None], [12.5, 900, -3, 0, None], "General"),
        ("Betrag", ["12.50", " 7.25 ", "n/a"], [12.5, 7.25, "n/a"], "0.00"),
        ("Betrag", ["1.234,50 €", "7,25 €"], [1234.5, 7.25], '#,##0.00" €"'),
        ("paid", ["$1,200.00", "-$5.10", "($7.00)"], [1200, -5.1, -7], '"$"#,##0.00'),
        ("paid", ["1,200", "950"], [1200, 950], "#,##0"),
        ("share", ["0.30000000000000004", "1e-7", ".5"], [0.30000000000000004, 1e-7, 0.5], "General"),
        ("paid", ["12.5", "7.1", "about 9"], [12.5, 7.1, "about 9"], "General"),
        ("year", ["1999", "2004"], [1999, 2004], "General"),
        ("Gehalt", ["45000", "52500"], [45000, 52500], "General"),
        ("account balance", ["45123", "52111"], [45123, 52111], "General"),
        ("Number of rooms", ["3", "12"], [3, 12], "General"),
        ("revenue", ["278796508712", "9123456"], [278796508712, 9123456], "0"),
    ],
)
def test_amounts_become_numbers(name, cells, numbers, first_format, tmp_path):
    column = pl.DataFrame({name: cells, "other": "a"})
    sheet = written(tmp_path / "a.xlsx", column[:1], column[1:])
    assert [cell.value for cell in sheet["A"][1:]] == numbers
    assert sheet["A2"].number_format == first_format


@pytest.mark.parametrize(
    ("name", "cells"),
    [
        ("a", ["12", "00501"]),
        ("a", ["12", "A12"]),
        ("a", ["10115", "80331"]),
        ("a", ["2125550101", "4930123456789"]),
        ("a", ["+4532123456", "5"]),
        ("a", ["212 555 010", "212 555 011"]),
        ("a", ["4111111111111111", "5"]),
        ("a", ["192.168.100.200"]),
        ("a", ["1.2.3", "1.2.4", "1.2"]),
        ("date_of_birth", ["19560409", "19151111"]),
        ("a", ["12E3", "5"]),
        ("a", ["2024-02-01", "01.02.2024"]),
        ("a", ["$5", "€5"]),
        ("a", ["1,5", "1.5"]),
        ("a", ["Alien", "Jaws", "1917"]),
        ("other_PostCode", ["8001", "3000"]),
        ("Invoice #", ["999", "1000"]),
        ("customerId", ["1", "20"]),
        ("title", ["1917"]),
    ],
)
def test_codes_stay_text(name, cells, tmp_path):
    column = pl.DataFrame({name: cells})
    assert [cell.value for cell in written(tmp_path / "a.xlsx", column[:1], column[1:])["A"][1:]] == cells


def test_a_review_keeps_the_spellings_that_its_answers_are_checked_by(tmp_path):
    review = pl.DataFrame({"id": ["1"], "other_id": ["2"], "label": [""], "paid": ["$1,200.00"]})
    assert written(tmp_path / "a.xlsx", review)["D2"].value == "$1,200.00"


@pytest.mark.slow
@pytest.mark.parametrize("suffix", ["csv", "xlsx"])
@pytest.mark.parametrize(
    "asked",
    [
        ["standardize", "--text", "payee"],
        ["match", "SOURCE", "--text", "payee", "--show", "paid", "--show", "zip"],
        ["neighbors", "--text", "payee", "--show", "paid", "--show", "zip"],
    ],
    ids=lambda asked: asked[0],
)
def test_source_columns_keep_their_kind(asked, suffix, run, write, tmp_path):
    source = write("a.csv", "payee,paid,zip\nAcme Tools,12.5,00501\nAcme Tools Ltd,900,10001\n")
    if suffix == "xlsx":
        table, source = pl.read_csv(source, schema_overrides={"zip": pl.String}), tmp_path / "a.xlsx"
        written(source, table)
    options = [source if each == "SOURCE" else each for each in asked[1:]]
    assert run(asked[0], source, *options, "-o", tmp_path / "b.xlsx").status == 0
    columns = {
        name: set(cells)
        for name, *cells in zip(*openpyxl.load_workbook(tmp_path / "b.xlsx").active.values, strict=True)
    }
    assert (columns["paid"], columns["zip"]) == ({12.5, 900}, {"00501", "10001"})


@pytest.mark.parametrize(
    ("make", "limit"),
    [
        (lambda: [pl.DataFrame({"n": pl.int_range(524_288, eager=True)})] * 2, "1,048,576 rows"),
        (lambda: [pl.DataFrame({str(place): [1] for place in range(16_385)})], "16,384 columns"),
        (lambda: [pl.DataFrame({"text": ["a" * 32_766 + "😀"]})], "32,767 characters"),
    ],
)
def test_a_result_past_a_limit_writes_nothing(make, limit):
    with pytest.raises(LikewiseError, match=limit):
        xlsx.write(make(), stream := io.BytesIO(), True)
    assert not stream.getvalue()


def test_rows_can_be_checked_before_the_work(tmp_path):
    Output({"output": str(tmp_path / "a.csv")}, []).check_rows(10**7)
    output = Output({"output": str(tmp_path / "a.xlsx")}, [])
    output.check_rows(1_048_575)
    with pytest.raises(LikewiseError, match="rows"):
        output.check_rows(1_048_576)
