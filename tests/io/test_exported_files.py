"""Files as other programs export them."""

import json
import pickle
import uuid
import zipfile

import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from sklearn.exceptions import NotFittedError

from likewise import LikewiseError, Vectorizer
from likewise.io.read.sources import read_table, read_text
from likewise.settings import Settings


def rows(source):
    return read_table(source, Settings()).rows()


def test_short_rows_and_escaped_separators(write):
    file = write("a.csv", "id,title,note\n1,Up\n2,Heat\n3,Eat\\, Drink,x\n4,C:\\,y\n")
    assert rows(file) == [("1", "Up", None), ("2", "Heat", None), ("3", "Eat, Drink", "x"), ("4", "C:\\", "y")]


@pytest.mark.parametrize("broken", ["b,two\nlines,x", "b,x,two\nlines", "2,x,two\nlines, more", "b,in\nthree\nlines,x"])
def test_a_broken_row_is_refused(write, broken):
    with pytest.raises(LikewiseError, match=r"Line [34] .* line break"):
        rows(write("a.csv", f"id,title,note\na,Up,x\n{broken}\n"))


@pytest.mark.parametrize("indent", [None, 2])
def test_an_array_saved_as_json_lines(write, indent):
    assert rows(write("a.jsonl", json.dumps([{"text": "a"}, {"text": "b"}], indent=indent))) == [("a",), ("b",)]


@pytest.mark.parametrize(("name", "cause"), [("a.txt", "PDF"), ("a.pdf", "PDF")])
def test_a_pdf_is_named(write, name, cause):
    for read in (rows, lambda file: read_text(file, None)):
        with pytest.raises(LikewiseError, match=cause):
            read(write(name, "%PDF-1.7\n"))


def test_letterboxd(tmp_path):
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive:
        archive.writestr("watched.csv", "Name,Year\nHeat,1995\n")
        archive.writestr("ratings.csv", "Name,Year,Rating\nUp,2009,4\n")
    assert rows(tmp_path / "a.zip") == [("Up", "2009", "4"), ("Heat", "1995", None)]


def test_movielens(write):
    assert rows(write("movies.dat", "1::Up, Up: Away (2009)::Drama|War\n")) == [
        ("1", "Up, Up: Away (2009)", "Drama|War")
    ]
    assert (
        rows(write("ratings.dat", "1::2::5::978\n"))
        == rows(write("u.data", "1\t2\t5\t978\n"))
        == [("1", "2", "5", "978")]
    )


def test_hidden_and_read_me_sheets_come_last(tmp_path):
    book = openpyxl.Workbook()
    for name in ("Old", "Read me", "Films"):
        sheet = book.create_sheet(name)
        sheet.append(["id", "title"])
        sheet.append([1, name])
    book["Old"].sheet_state = "hidden"
    book.save(tmp_path / "a.xlsx")
    assert rows(tmp_path / "a.xlsx") == [("1", "Films")]


def test_ods(tmp_path):
    space = "urn:oasis:names:tc:opendocument:xmlns"
    names = " ".join(f'xmlns:{name}="{space}:{name}:1.0"' for name in ("office", "table", "text"))
    text = '<table:table-cell office:value-type="string"><text:p>{}</text:p></table:table-cell>'.format
    number = '<table:table-cell office:value-type="float" office:value="0.123456789012"/>'
    body = "".join(
        f"<table:table-row>{row}</table:table-row>" for row in (text("id") + text("x"), text("007") + number)
    )
    with zipfile.ZipFile(tmp_path / "a.ods", "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest/>")
        archive.writestr(
            "content.xml",
            f"<office:document-content {names}><office:body><office:spreadsheet>"
            f'<table:table table:name="A">{body}</table:table>'
            "</office:spreadsheet></office:body></office:document-content>",
        )
    assert rows(tmp_path / "a.ods") == [("007", "0.123456789012")]


def test_coded_columns(tmp_path):
    key = uuid.uuid4()
    frame = pd.DataFrame({"p": pd.period_range("2020-01", periods=1, freq="M"), "i": pd.interval_range(0, 1)})
    table = (
        pa.Table.from_pandas(frame)
        .append_column("m", pa.array([[("a", 1)]], pa.map_(pa.string(), pa.int64())))
        .append_column("u", pa.array([key.bytes], pa.uuid()))
        .append_column("label", pa.array([1]))
        .replace_schema_metadata({"huggingface": json.dumps({"info": {"features": {"label": {"names": ["a", "b"]}}}})})
    )
    pq.write_table(table, tmp_path / "a.parquet")
    assert rows(tmp_path / "a.parquet") == rows(table) == [("2020-01", "(0, 1]", '{"a": 1}', str(key), "b")]


def test_dates_in_seconds():
    assert rows(pd.DataFrame({"day": pd.to_datetime(["2020-01-02"]).as_unit("s")})) == [(pd.Timestamp("2020-01-02"),)]


def test_hive_folders(tmp_path):
    pd.DataFrame({"text": ["a", "b"], "year": [2020, 2021]}).to_parquet(tmp_path / "t", partition_cols=["year"])
    assert rows(tmp_path / "t") == [("a", "2020"), ("b", "2021")]


def test_jekyll(tmp_path):
    (posts := tmp_path / "_posts").mkdir()
    (posts / "2020-01-01-a.md").write_text("---\ntitle: No\ntags: jekyll ruby\ncategory: Big news\n---\nText")
    (posts / "2020-01-02-b.md").write_text('{\n"title": "Yes", "tags": ["go"]\n}\nText')
    found = read_table(tmp_path, Settings()).select("title", "tags", "categories").rows()
    assert found == [("No", ["jekyll", "ruby"], ["Big news"]), ("Yes", ["go"], None)]


def test_vectorizer_as_in_scikit_learn():
    with pytest.raises(NotFittedError) as caught:
        Vectorizer().transform(["sea"])
    assert isinstance(pickle.loads(pickle.dumps(caught.value)), LikewiseError)
    words = {"sea", "calm", "storm", "boat", "wind"}
    assert list(Vectorizer(vocabulary=words).fit(["calm sea"]).get_feature_names_out()) == sorted(words)
