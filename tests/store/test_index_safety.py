"""A saved index under kills, a full disk, damage, forgery and other processes."""

import os
import random
import sqlite3
import subprocess
import sys
import threading
from contextlib import closing

import numpy as np
import pytest
from crashes import kill_writers

import likewise
from likewise.store import chunks, container

pytestmark = pytest.mark.slow

posix = pytest.mark.skipif(os.name != "posix", reason="needs POSIX limits and users")


@pytest.fixture
def saved(films, tmp_path):
    films.save(tmp_path / "films.likewise")
    return tmp_path / "films.likewise"


def test_a_killed_writer_leaves_the_old_state_or_the_new(tmp_path):
    assert set(kill_writers(tmp_path, 4)) <= {"old", "new"}


@posix
@pytest.mark.parametrize(
    "arguments", ["add {index} {more}", "create {more} -o {index} --force", "create {more} -o {index}2"]
)
def test_a_full_disk_loses_nothing(saved, write, films, arguments):
    more = write(
        "more.csv",
        "synopsis,director,cast,genres,year\n" + "".join(f"{os.urandom(99).hex()},,,,\n" for _ in range(9000)),
    )
    limit = f"import resource; resource.setrlimit(resource.RLIMIT_FSIZE, ({saved.stat().st_size + 20_000},) * 2)"
    command = [sys.executable, "-c", f"{limit}; import likewise.__main__", "index"]
    done = subprocess.run(command + arguments.format(index=saved, more=more).split(), capture_output=True, text=True)
    assert done.returncode == 2 and "disk is full" in done.stderr
    assert likewise.open(saved).neighbors().equals(films.neighbors())
    assert {path.name for path in saved.parent.iterdir()} == {saved.name, more.name}


def test_damage_gives_the_right_answer_or_a_clear_error(saved, films):
    sound, expected, rng = saved.read_bytes(), films.similar("Alien", show="synopsis"), random.Random(0)
    refused = 0
    for trial in range(200):
        at = rng.randrange(rng.choice([120, 4 * 4096, len(sound)]))
        saved.write_bytes(sound[:at] + (bytes([sound[at] ^ rng.randrange(1, 256)]) + sound[at + 1 :]) * (trial % 4 > 0))
        try:
            assert likewise.open(saved).similar("Alien", show="synopsis").equals(expected)
        except likewise.LikewiseError as error:
            assert saved.name in str(error)
            refused += 1
    assert refused > 50


@pytest.mark.parametrize(
    "forged", [np.array([4_000_000_000], np.uint32), np.array([-1]), np.array([object()]), b"\x80\x04."]
)
def test_forged_arrays_with_right_checksums_reach_no_kernel(tmp_path, forged):
    likewise.Collection(["sea"]).save(tmp_path / "a")
    if not isinstance(forged, bytes):
        np.save(tmp_path / "forged.npy", forged)
        forged = (tmp_path / "forged.npy").read_bytes()
    with container.transaction(tmp_path / "a", "write") as file:
        manifest = file.manifest()[1]
        manifest["chunks"][0]["counts"]["text"]["columns"] = file.put(forged)
        file.set_manifest(manifest, [*chunks.digests(manifest["chunks"][0]), *manifest["schema"].values()])
    with pytest.raises(likewise.LikewiseError, match="damaged"):
        likewise.open(tmp_path / "a")


@pytest.mark.parametrize(
    ("statement", "words"),
    [
        ("PRAGMA user_version = 2", "newer likewise"),
        ("CREATE TRIGGER t AFTER DELETE ON blobs BEGIN SELECT 1; END", "damaged"),
        ("PRAGMA application_id = 0", "not a likewise index"),
    ],
)
def test_other_files_are_refused(run, saved, statement, words):
    with closing(sqlite3.connect(saved)) as connection:
        connection.execute(statement)
    assert run("neighbors", saved).refused(words)


def test_while_one_writes_readers_go_on_and_a_second_writer_is_told(saved, films, monkeypatch):
    monkeypatch.setattr(container, "SECONDS_TO_WAIT", 0.05)
    with container.transaction(saved, "write") as file:
        file.put(b"unfinished")
        assert likewise.open(saved).ids == films.ids
        with pytest.raises(likewise.LikewiseError, match="locked"):
            likewise.open(saved).remove("1")


def test_writers_take_turns(saved, films):
    writers = [threading.Thread(target=likewise.open(saved).add, args=([{"synopsis": "new"}],)) for _ in range(4)]
    for writer in writers:
        writer.start()
    for writer in writers:
        writer.join()
    assert likewise.open(saved).check() == len(films) + 4


@posix
def test_a_read_only_file_in_a_read_only_folder(saved):
    # Root may write anywhere, so it hands over to a user who may not, once all is imported.
    code = """
import os, sys, likewise
likewise.open(sys.argv[1]).similar("Alien")
likewise.open(sys.argv[1]).save(sys.argv[1] + "2")
os.chdir(os.path.dirname(sys.argv[1]))
os.chmod("films.likewise", 0o444)
os.chmod(".", 0o555)
if not os.geteuid():
    os.chroot(".")
    os.seteuid(65534)
opened = likewise.open("films.likewise")
print(opened.similar("Alien")["title"][0])
opened.remove("1")
"""
    done = subprocess.run([sys.executable, "-c", code, saved], capture_output=True, text=True)
    saved.parent.chmod(0o755)
    assert done.stdout == "Aliens\n" and "can be written" in done.stderr
