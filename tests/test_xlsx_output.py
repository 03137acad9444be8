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
