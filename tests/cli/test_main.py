"""The command: formats, files and failures."""

import json
import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import polars as pl
import pytest

import likewise
from likewise.values import limits

pytestmark = pytest.mark.slow


@pytest.mark.parametrize("suffix", ["csv", "tsv", "json", "jsonl", "parquet"])
def test_output_files(run, films, films_csv, tmp_path, suffix):
    path = tmp_path / f"out.{suffix}"
    assert run("neighbors", films_csv, "-k", 2, "--show", "YEAR", "-o", path).out == ""
    readers = {"json": pl.read_json, "jsonl": pl.read_ndjson, "parquet": pl.read_parquet}
    table = readers.get(suffix, lambda p: pl.read_csv(p, separator="," if suffix == "csv" else "\t"))(path)
    assert table.columns == ["id", "title", "year", "rank", "other_id", "other_title", "other_year", "score"]
    assert table["score"].to_list() == films.neighbors(2)["score"].to_list()
    assert [file.name for file in tmp_path.iterdir()] == [path.name]


def test_similar_echoes_its_item_and_gives_reasons(run, films_csv):
    ran = run("similar", films_csv, "--to", "alien", "--why", "-k", 1)
    assert ran.column("title") == ["Aliens"] and "Alien (1979)" in ran.err
    assert set(json.loads(ran.rows[0]["why"])[0]) == {"field", "term", "other_term", "share"}
    assert "sigourney weaver" in run("similar", films_csv, "--to", "alien", "--why", "--format", "table").out


def test_nothing_found_is_an_empty_result(run, films_csv):
    assert run("similar", films_csv, "--query", "qqq").out == "rank,id,title,score\n"
    assert run("similar", films_csv, "--query", "qqq", "--format", "json").json == []


def test_compare(run, write, films_csv):
    assert run("compare", "a b c d e", "a b c d f", "--idf", "none").out == "0.8\n"
    assert run("compare", "--files", write("a.txt", "storm\nat sea"), write("b.md", "Storm at sea")).out == "1\n"
    pairs = write("pairs.csv", "id,first,second,label\nx,the sea,a sea storm,1\ny,cat,dog,0\n")
    assert run("compare", "--pairs", pairs).column("score") == [str(likewise.compare("the sea", "a sea storm")), "0.0"]
    assert run("compare", "zorb sea", "zorb sea", "--background", films_csv, "--text", "synopsis").out == "1\n"
    assert run("compare", "one").refused("two texts")


def test_matrix(run, films, films_csv, write, tmp_path, monkeypatch):
    assert (
        run("matrix", write("a.txt", "sea\nsea\nroad")).out == "id,0,1,2\n0,1.0,1.0,0.0\n1,1.0,1.0,0.0\n2,0.0,0.0,1.0\n"
    )
    run("matrix", films_csv, "-o", tmp_path / "m.npy")
    assert (np.load(tmp_path / "m.npy") == films.matrix()).all()
    run("matrix", write("b.csv", "title,text\n$\\bad{$,sea\n海,sea"), "-o", tmp_path / "m.png")
    assert (tmp_path / "m.png").read_bytes().startswith(b"\x89PNG")
    monkeypatch.setattr(limits, "MATRIX_ITEMS", 100)
    assert run("matrix", films_csv).refused("neighbors", "100 items")


def test_mistakes_get_status_two_and_a_sentence(run, films_csv, tmp_path):
    assert run("neighbors", films_csv.with_name("film.csv")).refused("no file", "films.csv")
    assert run("neighbors", films_csv, "--text", "synopsys").refused("'synopsis'")
    assert run("neighbors", films_csv, "--show", "yaer").refused("'year'")
    assert run("similar", films_csv, "--to", "Alein").refused("Alien (1979)")
    assert run("similar", films_csv).refused("--to", "--query")
    assert run("neighbors", films_csv, "-k", 0).refused("k must")
    assert run("neighbors", films_csv, "-o", tmp_path / "out.doc").refused(".parquet")
    assert run("neighbors", films_csv, "-o", tmp_path / "no" / "out.csv").refused("no folder")


def test_help_loads_no_heavy_package():
    code = "import sys, likewise.cli.main; print({'numpy', 'numba', 'polars'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"


def test_with_nowhere_to_cache_it_says_that_it_compiles_and_still_works(tmp_path, films_csv):
    package = shutil.copytree(
        Path(likewise.__file__).parent, tmp_path / "likewise", ignore=shutil.ignore_patterns("__pycache__")
    )
    # A file in a folder's place stops root too, which permissions do not.
    for folder in [package, *(path for path in package.rglob("*") if path.is_dir())]:
        (folder / "__pycache__").touch()
    nowhere = str(package / "__pycache__" / "home")
    environment = os.environ | {"HOME": nowhere, "XDG_CACHE_HOME": nowhere, "NUMBA_CACHE_DIR": "", "PYTHONPATH": "."}
    command = [sys.executable, "-m", "likewise", "match", films_csv, films_csv, "--one-to-one", "--min-score", "0.9"]
    done = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True)
    assert "Aliens" in done.stdout and done.stderr.count("Compiling") == 1


@pytest.mark.skipif(sys.platform == "win32", reason="sends a signal")
def test_ctrl_c_stops_a_join_that_would_take_minutes():
    code = """
import numpy as np, likewise
rows = np.random.default_rng(0).random((1_000_000, 32), np.float32)
likewise.top_k(rows[:99])
import os, signal, threading
threading.Timer(1, os.kill, (os.getpid(), signal.SIGINT)).start()
likewise.top_k(rows, threads=2)
"""
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, timeout=90)
    assert done.returncode == -signal.SIGINT and "KeyboardInterrupt" in done.stderr
