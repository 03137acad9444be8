"""`duplicates --unique` gives back the kept rows as they were written."""

import csv
import datetime
import gzip
import io
import json
import subprocess
import sys
import zipfile
from decimal import Decimal

import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import xlsxwriter
from hypothesis import given, settings
from hypothesis import strategies as st

from likewise.cli.main import main

UNIQUE = ["--unique", "--min-score", "1", "--text", "text", "--id", "none"]
WORDS = ["harbour", "meadow", "violin", "glacier"]
CELL = st.sampled_from(["", "007", "1.10", " a ", "=1+1", "a,b;c\td", 'say "x"', "two\nlines", "a\r\nb", "café", "NA"])
NUMBER = st.sampled_from(["1.10", "1e400", "-0", "1E+2", "0.12345678901234567890123", "1" * 30, '{"n":[1.50]}', "null"])


def tables(cell):
    return st.lists(st.tuples(st.sampled_from(WORDS), cell), min_size=2, max_size=7)


def kept(rows):
    return [(word, dict(reversed(rows))[word]) for word in dict(rows)]


def unique(source, name, *options):
    with pytest.raises(SystemExit) as ended:
        main(["duplicates", str(source), *UNIQUE, "-o", str(source.parent / name), *options])
    assert not ended.value.code
    return (source.parent / name).read_bytes()


def assert_copied(factory, suffix, content_of, rows, packing=""):
    source = factory.mktemp("unique") / f"a{suffix}{packing}"
    source.write_bytes(gzip.compress(content_of(rows)) if packing == ".gz" else content_of(rows))
    if packing == ".zip":
        with zipfile.ZipFile(source, "w") as archive:
            archive.writestr(f"a{suffix}", content_of(rows))
    assert unique(source, f"b{suffix}") == content_of(kept(rows))


ENCODED = st.sampled_from([("", "utf-8"), ("\ufeff", "utf-8"), ("\ufeff", "utf-16-le"), ("\ufeff", "utf-16-be")])
ENDING, PACKING = st.sampled_from(["\n", "\r\n"]), st.sampled_from(["", ".gz", ".zip"])


@pytest.mark.slow
@given(
    rows=tables(CELL),
    separator=st.sampled_from(",;\t|"),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    title=st.sampled_from(["", "Report\n\n"]),
    encoded=ENCODED | st.just(("", "cp1252")),
    ending=ENDING,
    packing=PACKING,
)
def test_delimited(tmp_path_factory, rows, separator, quoting, title, encoded, ending, packing):
    def content_of(rows):
        writer = csv.writer(text := io.StringIO(), delimiter=separator, quoting=quoting, lineterminator=ending)
        writer.writerows([("text", "", "name"), *((word, cell, "x") for word, cell in rows)])
        return (encoded[0] + title + text.getvalue()).encode(encoded[1])

    assert_copied(tmp_path_factory, ".tsv" if separator == "\t" else ".csv", content_of, rows, packing)


def objects(rows):
    return [f'{{"text":"{word}",  "v": {value}, "e": "\\u00e9é"}}' for word, value in rows]


def keyed(rows, values):
    words = [word for word, _ in rows]
    keys = [f"{word}{words[:at].count(word)}" for at, word in enumerate(words)]
    return ", ".join(f'"{key}" : {value}' for key, value in zip(keys, values, strict=True))


SHAPES = [
    (".json", lambda rows: "[\n  " + ",\n  ".join(objects(rows)) + "\n]"),
    (".json", lambda rows: '{"v": 1.0, "tags": ["]"], "items": [' + ",".join(objects(rows)) + '], "z": {}}\n'),
    (".json", lambda rows: "{" + keyed(rows, objects(rows)) + "}"),
    (".json", lambda rows: f'{{"text": {json.dumps([w for w, _ in rows])}, "v": [{", ".join("1.10" for _ in rows)}]}}'),
    (".jsonl", lambda rows: "\r\n".join(objects(rows)) + "\r\n"),
    (".txt", lambda rows: "".join(f" {word} \r\n" for word, _ in rows)),
]


@pytest.mark.slow
@given(rows=tables(NUMBER), shape=st.sampled_from(SHAPES), encoded=ENCODED, packing=PACKING)
def test_json_and_text(tmp_path_factory, rows, shape, encoded, packing):
    assert_copied(
        tmp_path_factory, shape[0], lambda rows: (encoded[0] + shape[1](rows)).encode(encoded[1]), rows, packing
    )


STYLED = st.sampled_from(
    [
        (501, "00000"),
        (1.5, "[h]:mm:ss"),
        ("=1+1", "General"),
        ("007", "@"),
        (0.1 + 0.2, "0%"),
        (45000.25, "dd/mm/yy"),
        (True, "General"),
        ("#N/A", "General"),
    ]
)


@pytest.mark.slow
@settings(max_examples=20)
@given(rows=tables(STYLED))
def test_xlsx(tmp_path_factory, rows):
    def workbook(name, rows):
        with xlsxwriter.Workbook(path := folder / name, {"strings_to_formulas": False}) as book:
            sheet = book.add_worksheet()
            sheet.merge_range("B1:C1", "Report")
            sheet.add_table(2, 1, len(rows) + 2, 2, {"columns": [{"header": "text"}, {"header": "v"}]})
            for line, (word, (value, code)) in enumerate(rows, 3):
                sheet.write_url(line, 1, f"https://example.org/{word}", string=word)
                sheet.write(line, 2, value, book.add_format({"num_format": code}))
                sheet.set_row(line, 20 + len(word))
            book.add_worksheet("Notes").write("A1", "kept")
        return path

    def seen(path):
        sheet, notes = openpyxl.load_workbook(path)
        cells = [
            (cell.value, cell.data_type, cell.number_format, cell.hyperlink and cell.hyperlink.target)
            for row in sheet
            for cell in row
        ]
        heights = {line: row.height for line, row in sheet.row_dimensions.items()}
        return cells, heights, sheet.tables.items(), str(sheet.merged_cells), notes["A1"].value

    folder = tmp_path_factory.mktemp("unique")
    unique(workbook("a.xlsx", rows), "b.xlsx")
    assert seen(folder / "b.xlsx") == seen(workbook("c.xlsx", kept(rows)))


@pytest.mark.slow
@settings(max_examples=15)
@given(rows=tables(st.integers(0, 200)))
def test_parquet(tmp_path_factory, rows):
    def table(rows):
        numbers = [number for _, number in rows]
        return pa.table(
            {
                "text": [word for word, _ in rows],
                " small ": pa.array(numbers, pa.uint8()),
                "price": pa.array([Decimal(f"{number}.10") for number in numbers], pa.decimal128(5, 2)),
                "when": pa.array(numbers, pa.timestamp("ns", "Asia/Tokyo")),
                "bytes": [bytes([number, 255]) for number in numbers],
                "nested": [{"a": [number / 3]} for number in numbers],
            }
        )

    pq.write_table(table(rows), source := tmp_path_factory.mktemp("unique") / "a.parquet")
    assert pq.read_table(io.BytesIO(unique(source, "b.parquet"))).equals(table(kept(rows)))


def test_pandas_gets_its_index_back(tmp_path):
    frame = pd.DataFrame({"text": ["sea", "sea", "road"], "n": pd.array([1, 2, None])}, pd.Index(list("abc"), name="k"))
    frame.to_parquet(tmp_path / "a.parquet")
    pd.testing.assert_frame_equal(pd.read_parquet(io.BytesIO(unique(tmp_path / "a.parquet", "b.parquet"))), frame[::2])
    frame.reset_index(drop=True).to_json(tmp_path / "a.json")
    assert json.loads(unique(tmp_path / "a.json", "b.json"))["text"] == {"0": "sea", "2": "road"}


def test_a_duration_in_seconds_keeps_its_length(tmp_path):
    table = pa.table({"text": ["sea"], "took": pa.array([90], pa.duration("s"))})
    pq.write_table(table, tmp_path / "a.parquet")
    assert pq.read_table(io.BytesIO(unique(tmp_path / "a.parquet", "b.parquet"))).to_pylist() == table.to_pylist()


def test_other_formats_get_the_values_as_they_were_seen(write, tmp_path):
    source = write("a.json", '[{"text":"sea","n":1,"v":{"a":1.10}},{"text":"sea"},{"text":"x","n":2.50,"v":true}]')
    assert unique(source, "b.csv") == b'text,n,v\nsea,1,"{""a"": 1.10}"\nx,2.50,true\n'
    assert unique(source, "b.jsonl").startswith(b'{"text": "sea", "n": 1, "v": {"a": 1.10}}\n{"text": "x", "n": 2.50')
    assert unique(write("a.tsv", "text\tn\nsea\t1,5\nsea\t2\n"), "b.csv") == b'text,n\nsea,"1,5"\n'
    book = openpyxl.Workbook()
    for row in (["text", "zip", "took", "note"], ["sea", 501, datetime.timedelta(hours=36), "=1+1"], ["sea"]):
        book.active.append(row)
    book.active["B2"].number_format, book.active["D2"].data_type = "00000", "s"
    book.save(tmp_path / "a.xlsx")
    assert unique(tmp_path / "a.xlsx", "b.csv") == b"text,zip,took,note\nsea,00501,36:00:00,'=1+1\n"


def test_bytes_that_a_codec_would_respell(write):
    row = "高橋さんの本です".encode("cp932") + b"\xfb\xfc\r\n"
    assert unique(write("a.csv", b"text\r\n" + row * 2), "b.csv", "--encoding", "cp932") == b"text\r\n" + row


def test_several_files_share_one_header(write, tmp_path):
    write("parts/1.csv", '\ufefftext;n\r\nsea;"1"\r\nsea;2\r\nroad;3')
    write("parts/2.csv", "\ufeffPart two\r\n\r\ntext;n\r\nroad;4\r\nhill;5\r\n")
    assert unique(tmp_path / "parts", "b.csv").decode() == '\ufefftext;n\r\nsea;"1"\r\nroad;3\r\nhill;5\r\n'
    write("parts/3.csv", "text;n\r\nlake;6\r\n".encode("utf-16"))
    assert unique(tmp_path / "parts", "b.csv") == b'text;n\r\nsea;"1"\r\nroad;3\r\nhill;5\r\nlake;6\r\n'
    write("parts/3.csv", "n,text\n6,lake\n")
    assert unique(tmp_path / "parts", "b.csv") == b"text,n\nsea,1\nroad,3\nhill,5\nlake,6\n"


def test_a_first_row_that_is_no_header(run, write):
    source = write("a.csv", "1;Acme Ltd\n2;Acme Ltd\n3;Bolt\n")
    ran = run("duplicates", source, "--unique", "--min-score", 1, "--text", "column_2", "--keep", "last")
    assert ran.out == "2;Acme Ltd\n3;Bolt\n" and ran.err.count("no header") == 1


@pytest.mark.slow
def test_from_standard_input_to_standard_output():
    content = '\ufefftext\t\tn\r\n"café"\t\t1\r\ncafé\t\t2\r\n'
    command = [sys.executable, "-m", "likewise", "duplicates", "-", *UNIQUE]
    out = subprocess.check_output(command, input=content.encode("utf-16-le"))
    assert out == content.removesuffix("café\t\t2\r\n").encode("utf-16-le")


def test_a_form_that_only_its_own_source_has(run, write, tmp_path):
    asked = ("duplicates", write("a.csv", "text\nsea\n"), *UNIQUE, "-o")
    assert run(*asked, tmp_path / "b.txt").refused(".txt")
    assert run(*asked, tmp_path / "b.xlsx").status == 0
    assert list(openpyxl.load_workbook(tmp_path / "b.xlsx").active.values) == [("text",), ("sea",)]
