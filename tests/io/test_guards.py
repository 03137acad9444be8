"""Limits, and output that stays text."""

import gzip
import os
import subprocess
import sys
import zipfile

import pytest

COMMAND = [sys.executable, "-m", "likewise"]


def packed(path, head, piece, times):
    with gzip.open(path, "wb", 1) if path.suffix == ".gz" else path.open("wb") as file:
        file.write(head)
        for _ in range(times):
            file.write(piece)


def bomb(path):
    member = gzip.compress(b"a\n" * (1 << 24))
    path.write_bytes(member * 300)  # 10 GB


def workbook_bomb(path):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/sharedStrings.xml", b" " * 60_000_000)


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="caps memory as Linux does")
@pytest.mark.parametrize(
    ("name", "make", "words"),
    [
        ("a.txt.gz", bomb, "decompressed size"),
        ("a.xlsx", workbook_bomb, "decompressed size"),
        ("a.txt", lambda path: packed(path, b"", b"a " * 500_000, 40), "for one item"),
        ("a.csv", lambda path: packed(path, b'id,text\n1,"', b"a" * 999_999 + b"\n", 40), "for one item"),
        ("a.json", lambda path: path.write_text("[" * 1_000_000), "nested"),
        ("a.jsonl", lambda path: path.write_text('{"text": ' + "[" * 150 + "]" * 150 + "}"), "nested"),
        ("b.txt", lambda path: path.write_text("same\n" * 40_000), "800,000,000 pairs"),
    ],
)
def test_limits_hold_under_a_cap_on_memory_and_time(tmp_path, name, make, words):
    make(tmp_path / name)
    caps = "import resource as r; r.setrlimit(r.RLIMIT_DATA, (2 << 30,) * 2); r.setrlimit(r.RLIMIT_CPU, (60, 60))"
    command = [
        sys.executable,
        "-c",
        f"{caps}; import likewise.__main__",
        "duplicates",
        tmp_path / name,
        "--threads",
        "2",
    ]
    done = subprocess.run(command, capture_output=True, text=True, env=os.environ | {"POLARS_MAX_THREADS": "2"})
    assert done.returncode == 2 and words in done.stderr


def test_no_text_becomes_a_formula_and_numbers_stay_numbers(run, write):
    source = write("a.csv", "id,title,text,=n\n-1,=cmd(),sea,-5\n2,@SUM(1),sea,+1.5\n3, -2+3,sea,-x\n")
    rows = run("similar", source, "--text", "text", "--query", "sea", "--show", "=n").rows
    assert [(row["id"], row["title"], row["'=n"]) for row in rows] == [
        ("-1", "'=cmd()", "-5"),
        ("2", "'@SUM(1)", "+1.5"),
        ("3", "' -2+3", "'-x"),
    ]
    assert run("similar", source, "--text", "text", "--query", "sea", "--format", "json").json[0]["title"] == "=cmd()"


@pytest.mark.slow
@pytest.mark.parametrize("command", ["neighbors", "matrix", "duplicates", "weights --wide count"])
def test_an_id_that_would_be_a_formula_is_refused(run, write, tmp_path, command):
    source = write("a.csv", "id,text\n=1+1,sea\nb,sea\n")
    kept = write("out.csv", "earlier result")
    assert run(*command.split(), source, "-o", kept).refused("'=1+1'", "JSON Lines", "Parquet")
    assert kept.read_text() == "earlier result" and len(list(tmp_path.iterdir())) == 2
    assert "=1+1" in run(*command.split(), source, "--format", "jsonl").out


def test_titles_do_nothing_to_the_terminal(run, write):
    source = write("a.csv", "id,title,text\n1,\x1b[2J[bold]x[/nope]\u202e,sea\n2,\x1b]0;y\x07[red],sea\n")
    ran = run("similar", source, "--to", 1, "--format", "table")
    assert "[red]" in ran.out and "[bold]x[/nope]" in ran.err and not set("\x1b\x07\u202e") & set(ran.out + ran.err)


def test_the_source_is_never_overwritten(run, write, tmp_path):
    source = write("a.csv", "text\nsea\n")
    (tmp_path / "link.csv").symlink_to(source)
    for target in (source, tmp_path / "link.csv"):
        assert run("neighbors", source, "-o", target).refused("overwrite")
    assert run("index", "create", source, "-o", source, "--force").refused("overwrite")


@pytest.mark.slow
@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX pipes")
def test_a_closed_pipe_ends_quietly(films_csv):
    command = [*COMMAND, "weights", films_csv, "--id", "id", "--title", "title", "--text", "synopsis"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.readline()
        process.stdout.close()
        assert process.stderr.read() == b""


@pytest.mark.slow
@pytest.mark.parametrize("form", ["csv", "table"])
@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX locales")
def test_an_ascii_locale(write, form):
    source = write("é.csv", "title,text\nAmélie,café\n東京,café\n")
    locale = os.environ | {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    out = subprocess.check_output([*COMMAND, "similar", source, "--to", "Amélie", "--format", form], env=locale)
    assert "東京" in out.decode()
