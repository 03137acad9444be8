"""The same three items in every format give the same result."""

import gzip
import io
import json
import subprocess
import sys
import zipfile

import polars as pl
import pytest

import likewise
from likewise.io.read.sources import read_files
from likewise.results import tables as results
from likewise.settings import Settings
from likewise.values import frames

ROWS = [
    {"id": "007", "title": "NA", "text": "café storm, at sea"},
    {"id": "1.10", "title": "None", "text": "storm at sea tonight"},
    {"id": "1234567890123456789", "title": "Road", "text": "desert café"},
]
CSV = pl.DataFrame(ROWS).write_csv()
JSON_LINES = pl.DataFrame(ROWS).write_ndjson()


def zipped(files):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return packed.getvalue()


def parquet():
    packed = io.BytesIO()
    pl.DataFrame(ROWS).write_parquet(packed)
    return packed.getvalue()


FILES = {
    "a.tsv": pl.DataFrame(ROWS).write_csv(separator="\t"),
    "a.json": json.dumps(ROWS, indent=1),
    "wrapped.json": json.dumps({"count": 3, "results": ROWS}),
    "columns.json": json.dumps(pl.DataFrame(ROWS).to_dict(as_series=False)),
    "keyed.json": json.dumps({row["id"]: {"title": row["title"], "text": row["text"]} for row in ROWS}),
    "lines.json": JSON_LINES,
    "a.jsonl": JSON_LINES + "\n",
    "a.parquet": parquet(),
    "A.CSV.GZ": gzip.compress(CSV.encode(), mtime=0),
    "a.jsonl.gz": gzip.compress(JSON_LINES.encode(), mtime=0),
    "a.zip": zipped({"data/a.csv": CSV, "__MACOSX/._a.csv": b"\0\5"}),
    "no-extension": CSV,
    "table.txt": pl.DataFrame(ROWS).write_csv(separator="\t"),
}


@pytest.mark.slow
@pytest.mark.parametrize("name", FILES)
def test_every_format_reads_alike(run, write, name, monkeypatch):
    expected = run("neighbors", write("clean.csv", CSV)).rows
    monkeypatch.setattr(frames, "_BATCH_ROWS", 2)
    assert run("neighbors", write(name, FILES[name])).rows == expected
    assert {(row["id"], row["title"]) for row in expected} == {(row["id"], row["title"]) for row in ROWS}


@pytest.mark.slow
@pytest.mark.parametrize("content", [CSV, JSON_LINES, "storm, at sea\ncalm, at sea\n"])
def test_standard_input(content):
    command = [sys.executable, "-m", "likewise", "similar", "-", "--query", "sea"]
    assert len(subprocess.check_output(command, input=content.encode()).splitlines()) == 3


def test_parquet_results_keep_the_type_of_ids(run, write, tmp_path):
    run("neighbors", write("a.jsonl", '{"id": 1, "text": "a"}\n{"id": 2, "text": "a"}'), "-o", tmp_path / "o.parquet")
    assert pl.read_parquet(tmp_path / "o.parquet")["other_id"].to_list() == [2, 1]


@pytest.mark.parametrize(
    ("name", "content", "words"),
    [
        ("a.csv", "", "is empty"),
        ("a.csv.gz", gzip.compress(CSV.encode(), mtime=0)[:-20], "cannot be read"),
        ("a.csv.gz", gzip.compress(CSV.encode(), mtime=0)[:10] + b"\xff" * 40, "cannot be read"),
        ("a.csv.gz", gzip.compress(CSV.encode(), mtime=0)[:-8] + bytes(8), "cannot be read"),
        ("a.zip", zipped({"a.csv": CSV, "b.csv": CSV}), "2 files"),
        ("a.parquet", b"PAR1 no", "not a sound Parquet"),
        ("a.jsonl", '{"text": "a"}\n\n{"text": }\n', "Line 3"),
        ("a.json", '[{"text": "a"},\n]', "Line 2"),
    ],
)
def test_damaged_files_are_named(run, write, name, content, words):
    assert run("neighbors", write(name, content)).refused(name, words)


@pytest.mark.slow
def test_parquet_goes_in_and_out_in_batches(run, films_csv, tmp_path, monkeypatch):
    monkeypatch.setattr("likewise.io.read.parquet._BATCH_ROWS", 70)
    monkeypatch.setattr(results, "_ROWS_AT_ONCE", 400)
    source, options = tmp_path / "year=1" / "films [1].parquet", ("--text", "synopsis", "--why")
    source.parent.mkdir()
    pl.read_csv(films_csv, infer_schema=False).write_parquet(source)
    run("neighbors", source, *options, "-o", tmp_path / "out.parquet")
    assert pl.read_parquet(tmp_path / "out.parquet").equals(
        likewise.Collection(films_csv, text="synopsis").neighbors(why=True)
    )


@pytest.mark.slow
def test_bytes_are_kept_or_refused(run, tmp_path):
    source = tmp_path / "a.parquet"
    columns = {"text": ["a b", "a c"], "note": [b"ok", None], "raw": [b"\xff", b""], "image": [{"bytes": b"\xd8"}] * 2}
    pl.DataFrame(columns).write_parquet(source)
    command = ("neighbors", source, "--text", "text", "--show")
    assert run(*command, "note").rows[0]["note"] == "ok"
    for name in ("raw", "image"):
        assert all(run(*command, name, "--format", form).refused(name, "Parquet") for form in ("csv", "json", "jsonl"))
        assert run(*command, name, "--format", "table").status == 0
        run(*command, name, "-o", tmp_path / "out.parquet")
        assert pl.read_parquet(tmp_path / "out.parquet")[name].to_list() == columns[name]


def test_the_format_and_not_the_name_says_whether_a_file_may_lack_a_column(write):
    as_json, as_csv = write("part.data", '{"Text": "a"}\n{"Text": "b"}\n'), write("from.json.csv", "text\na\n")
    (batch,) = read_files([str(as_json)], Settings(), columns=["text", "year"])
    assert batch.rows() == [("a", None), ("b", None)]
    with pytest.raises(likewise.LikewiseError, match="no column 'year'"):
        list(read_files([str(as_csv)], Settings(), columns=["text", "year"]))
