"""Where -o may write, who may read the result, and what other systems and processes do to files."""

import os
import stat
import subprocess
import sys
from pathlib import PureWindowsPath
from urllib.parse import unquote, urlsplit

import pytest

from likewise.io.write.writing import replacing
from likewise.store import container

CSV = "id,text\n1,sea storm\n2,sea road\n"
posix = pytest.mark.skipif(os.name != "posix", reason="needs POSIX modes and locks")


@pytest.mark.slow
@pytest.mark.parametrize("name", ["x.likewise", "x.csv", "x"])
def test_a_result_never_overwrites_an_index(run, write, tmp_path, name):
    source, index = write("a.csv", CSV), tmp_path / name
    assert run("index", "create", source, "-o", index).status == 0
    assert run("neighbors", source, "-o", index, "--format", "csv").refused("saved index")
    assert run("index", "check", index).status == 0


@pytest.mark.slow
@pytest.mark.parametrize(
    ("source", "target", "refused"),
    [
        ("parts", "parts/clean.csv", True),
        ("parts", "link/deep/clean.json", True),
        ("parts/*.csv", "parts/clean.csv", True),
        ("**/*.csv", "clean.csv", True),
        ("parts/**", "parts/deep/clean.json", True),
        ("parts/*.csv", "parts/clean.json", False),
        ("parts/*.csv", "parts/deep/clean.csv", False),
        ("parts", "clean.csv", False),
        ("pages", "pages/clean.csv", False),
        ("pages", "pages/clean.md", True),
    ],
)
@pytest.mark.parametrize("command", ["neighbors", "index create"])
def test_a_result_never_joins_its_source(run, write, tmp_path, monkeypatch, command, source, target, refused):
    write("parts/a.csv", CSV), write("pages/a.md", "sea storm"), write("pages/b.md", "sea road")
    (tmp_path / "parts/deep").mkdir()
    (tmp_path / "link").symlink_to("parts")
    monkeypatch.chdir(tmp_path)
    form = ["--format", "csv"] if command == "neighbors" and target.endswith(".md") else []
    ran = run(*command.split(), source, "-o", target, *form)
    assert ran.refused("next time") if refused else ran.status == 0


@pytest.mark.slow
@posix
@pytest.mark.parametrize("source", ["parts/a.csv", "parts", "parts/*.csv"])
@pytest.mark.parametrize("mode", [0o600, 0o640, 0o644])
def test_a_result_is_as_private_as_its_source(run, write, tmp_path, source, mode):
    write("parts/a.csv", CSV).chmod(mode)
    write("old.csv", "").chmod(0o644)
    for command, name in (("neighbors", "new.parquet"), ("neighbors", "old.csv"), ("index create", "x.likewise")):
        assert run(*command.split(), tmp_path / source, "-o", tmp_path / name).status == 0
        assert not stat.S_IMODE((tmp_path / name).stat().st_mode) & ~mode
    assert stat.S_IMODE((tmp_path / "old.csv").stat().st_mode) == mode
    with replacing(tmp_path / "b.csv", [tmp_path / source]) as draft:
        assert not stat.S_IMODE(draft.stat().st_mode) & ~mode


@posix
def test_a_draft_is_flushed_as_windows_demands(run, write, tmp_path, monkeypatch):
    monkeypatch.setattr(os, "fsync", lambda descriptor: os.write(descriptor, b""))  # fails on a read handle
    assert run("neighbors", write("a.csv", CSV), "-o", tmp_path / "b.csv").status == 0


def test_a_file_on_a_windows_share_has_no_host():
    class Share(PureWindowsPath):
        def resolve(self):
            return self

    address = urlsplit(container._address(Share(r"\\server\share\a #1?.likewise"), "mode=rw"))
    assert (address.netloc, unquote(address.path)) == ("", r"\\server\share\a #1?.likewise")


@posix
def test_a_locked_table_is_read(run, write):
    source = write("a.csv", CSV + "3," + "hill " * 30)
    lock = "import fcntl, sys; f = open(sys.argv[1], 'r+'); fcntl.lockf(f, fcntl.LOCK_EX); print(flush=True); input()"
    with subprocess.Popen([sys.executable, "-c", lock, source], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as other:
        other.stdout.readline()
        assert not container.is_index(source) and run("neighbors", source).status == 0
        other.stdin.write(b"\n")


@posix
def test_a_look_at_an_index_leaves_its_lock(run, write, tmp_path):
    run("index", "create", write("a.csv", CSV), "-o", index := tmp_path / "x")
    attempt = "import sqlite3, sys; sqlite3.connect(sys.argv[1], 0).execute('BEGIN IMMEDIATE')"
    with container.transaction(index, "write"):
        assert container.is_index(index)
        assert b"locked" in subprocess.run([sys.executable, "-c", attempt, index], capture_output=True).stderr


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="imitates a full disk as Linux can")
@pytest.mark.parametrize("command", [["neighbors"], ["duplicates", "--unique", "--min-score", "1"]])
@pytest.mark.parametrize("where", ["target", "everywhere"])
def test_a_full_disk_while_writing_parquet(run, write, tmp_path, command, where):
    import resource

    run("duplicates", write("a.csv", CSV), "--unique", "--min-score", 1, "-o", source := tmp_path / "a.parquet")
    run(*command, source)  # so that no kernel is left to compile
    target, limits = tmp_path / "b.parquet", resource.getrlimit(resource.RLIMIT_FSIZE)
    if where == "target":
        target.symlink_to("/dev/full")
    else:
        resource.setrlimit(resource.RLIMIT_FSIZE, (100, limits[1]))
    try:
        ran = run(*command, source, "-o", target)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert ran.refused("cannot be written") and not list(tmp_path.glob(".*"))
