"""A saved index equals a fresh build, whatever was done to it."""

import shutil
import tempfile
from pathlib import Path
from unittest import mock

import polars as pl
import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, precondition, rule

import likewise
from likewise import Collection
from likewise.fields.tfidf import TextField
from likewise.store import chunks, index, manifest

VECTORS = {"sea": [1, 0], "ocean": [1, 0.3], "road": [0, 1]}
OPTIONS = {"id": "id", "text": "text", "tags": "tags", "number": "year", "measure": "soft", "vectors": VECTORS}
ROW = st.fixed_dictionaries(
    {
        "id": st.sampled_from(["007", "7", "a", "b", "c", "d"]),
        "text": st.lists(st.sampled_from([*VECTORS, "storms", "storm"]), max_size=3).map(" ".join),
        "tags": st.sampled_from([None, "x", "x|y", "x, y"]),
        "year": st.sampled_from([None, 1990, 1995.5, 2020]),
    }
)


class Changes(RuleBasedStateMachine):
    """The same changes to a file, to a collection in memory, and to a dict of rows."""

    def __init__(self):
        super().__init__()
        self.patches = [mock.patch.object(chunks, "_CHUNK_BYTES", 300), mock.patch.object(index, "_SMALL_CHUNK", 2)]
        for patch in self.patches:
            patch.start()
        self.folder = tempfile.TemporaryDirectory()
        self.rows = {"a": {"id": "a", "text": "sea", "tags": "x", "year": 2000}}
        self.in_memory = Collection(list(self.rows.values()), **OPTIONS)
        self.in_memory.save(Path(self.folder.name, "a.likewise"))
        self.reopen()

    @rule()
    def reopen(self):
        self.saved = likewise.open(Path(self.folder.name, "a.likewise"), vectors=VECTORS)

    @rule(rows=st.lists(ROW, min_size=1, max_size=4, unique_by=lambda row: row["id"]))
    def add_or_replace(self, rows):
        self.rows |= {row["id"]: row for row in rows}
        self.saved.add(rows)
        self.in_memory.add(rows)

    @precondition(lambda self: self.rows)
    @rule(data=st.data())
    def remove(self, data):
        ids = data.draw(st.sets(st.sampled_from(list(self.rows)), min_size=1, max_size=2))
        self.rows = {key: row for key, row in self.rows.items() if key not in ids}
        self.saved.remove(ids)
        self.in_memory.remove(*ids)

    @invariant()
    def equals_a_fresh_build(self):
        fresh = Collection(
            {key: [row[key] for row in self.rows.values()] for key in ("id", "text", "tags", "year")}, **OPTIONS
        )
        for changed in (self.saved, self.in_memory):
            assert changed.ids == list(self.rows)
            assert changed.neighbors(why=True).rows() == fresh.neighbors(why=True).rows()
            assert changed.similar(query="ocean storm x").rows() == fresh.similar(query="ocean storm x").rows()

    def teardown(self):
        assert self.saved.check() == len(self.rows)
        self.folder.cleanup()
        for patch in self.patches:
            patch.stop()


TestChanges = pytest.mark.slow(Changes.TestCase)
TestChanges.settings = settings(max_examples=12, stateful_step_count=7)


@pytest.fixture
def pirates(run, write, tmp_path):
    path = tmp_path / "kept" / "a.likewise"
    path.parent.mkdir()
    source = write("first.txt", "pirate film\ncowboy film")
    assert run("index", "create", source, "-o", path).status == 0
    source.unlink()
    return path


def test_a_file_with_no_ids_replaces_nothing_and_new_words_count(run, write, pirates):
    assert (
        "Added 2 items, and replaced 0"
        in run("index", "add", pirates, write("more.txt", "zombie film\nballet film")).err
    )
    fresh = Collection(["pirate film", "cowboy film", "zombie film", "ballet film"])
    assert likewise.open(pirates).neighbors().equals(fresh.neighbors())
    run("index", "remove", pirates, 3)
    likewise.open(pirates).add(["war film"])
    likewise.open(pirates).add([{"id": "1", "text": "sea film"}])
    assert likewise.open(pirates).ids == [0, 1, 2, 4]
    assert b"ballet" not in pirates.read_bytes()


@pytest.mark.slow
def test_it_works_after_a_move_and_in_every_command(run, write, pirates):
    moved = pirates.parent.rename(pirates.parent.with_name("moved ?#%")) / pirates.name
    source = write("again.txt", "pirate film\ncowboy film")
    for command in (
        "neighbors",
        "matrix",
        "weights",
        "words --to film",
        "similar --query film",
        "duplicates --min-score 0.1",
    ):
        assert run(*command.split(), moved).rows == run(*command.split(), source).rows != []
    assert run("match", source, moved).column("score") == ["1.0", "1.0"]
    assert (
        run("compare", "a film", "film", "--background", moved).out
        == run("compare", "a film", "film", "--background", source).out
    )
    assert run("index", "info", moved, "--format", "json").json["items"] == 2
    assert run("index", "check", moved).out == "OK: 2 items.\n"


def test_mistakes_change_nothing(run, write, pirates, films_csv):
    before = pirates.read_bytes()
    assert run("index", "create", films_csv, "-o", pirates).refused("exists", "--force")
    assert run("index", "remove", pirates, 0, 9).refused("'9'", "nothing was changed")
    assert run("index", "add", pirates, films_csv).refused("no column 'text'")
    assert run("index", "add", films_csv, films_csv).refused("not a likewise index")
    assert run("neighbors", pirates, "--tf", "count").refused("--tf contradicts", "sublinear")
    assert run("neighbors", pirates, "--tf", "sublinear", "--text", "TEXT", "--language", "en").status == 0
    assert pirates.read_bytes() == before
    assert run("index", "create", films_csv, "-o", pirates, "--force").status == 0 and len(likewise.open(pirates)) > 100


def test_a_row_that_would_spoil_a_number_field_is_refused(tmp_path):
    Collection({"length": ["90 min", "95 min"]}, number="length").save(tmp_path / "a")
    with pytest.raises(likewise.LikewiseError, match="mixes units"):
        likewise.open(tmp_path / "a").add([{"length": "2 Seasons"}])
    assert len(likewise.open(tmp_path / "a").neighbors()) == 2


def test_two_openers_lose_nothing(pirates):
    one, other = likewise.open(pirates), likewise.open(pirates)
    one.add(["a"])
    assert not other.is_current() and len(other) == 2
    other.add(["b"])
    assert other.ids == [0, 1, 2, 3] and other.is_current()


def test_a_change_analyses_only_what_changed(pirates, monkeypatch):
    seen, count = [], TextField.count
    monkeypatch.setattr(TextField, "count", lambda self, cells: seen.extend(cells) or count(self, cells))
    opened = likewise.open(pirates)
    opened.add(["war film"])
    opened.remove(0)
    assert len(opened.neighbors()) == 2 and seen == ["war film"]


def test_other_word_rules_mean_a_recount(pirates, monkeypatch, caplog):
    expected = likewise.open(pirates).neighbors()
    monkeypatch.setattr(manifest, "RULES_VERSION", 999)
    assert likewise.open(pirates).neighbors().equals(expected) and "counted again" in caplog.text
    likewise.open(pirates).remove(0)
    assert likewise.open(pirates).info()["tokenizer"].startswith("rules 999")


def test_word_vectors_are_needed_only_for_new_words_and_must_be_the_same(write, tmp_path):
    vectors = write("v.txt", "sea 1 0\nocean 1 0.3\nwater 1 0.2\n")
    Collection(["sea", "ocean"], measure="soft", vectors=vectors).save(tmp_path / "a")
    moved = vectors.rename(tmp_path / "moved.txt")
    assert len(likewise.open(tmp_path / "a").similar(query="sea")) == 2
    assert len(likewise.open(tmp_path / "a", vectors=moved).similar(query="water")) == 2
    with pytest.raises(likewise.LikewiseError, match="`vectors` is not the one"):
        likewise.open(tmp_path / "a", vectors=write("other.txt", "sea 0 1\n"))


@pytest.mark.slow
def test_embeddings_are_saved(model, tmp_path):
    texts = ["a doctor", "the physician", "stock markets"]
    Collection(texts[:2], measure="semantic").save(tmp_path / "a")
    likewise.open(tmp_path / "a").add(texts[2:])
    expected = Collection(texts, measure="semantic").matrix()
    with mock.patch("likewise.embeddings.loading.OnnxModel", None):
        assert (likewise.open(tmp_path / "a").matrix() == expected).all()


@pytest.mark.parametrize("measure", ["tfidf", "soft", "semantic"])
def test_format_1_opens_whole(measure, tmp_path):
    """These files were written by the first release. Never write them again."""
    folder = Path(__file__).parents[1] / "saved"
    opened = likewise.open(shutil.copy(folder / f"format-1-{measure}.likewise", tmp_path))
    expected = pl.read_ndjson(folder / "format-1.jsonl").filter(measure=measure).drop("measure")
    assert opened.neighbors(show=["year", "tags", "text"]).rows() == expected.rows()
    assert opened.check() == 3
    opened.remove("007")
    assert opened.ids == ["b", "d"]
