"""A synced index equals a fresh build, and only what changed is read again."""

import os
import random
import shutil
import zipfile
from pathlib import Path

import polars as pl
import pytest

import likewise
from likewise import Collection
from likewise.fields.semantic import SemanticField
from likewise.fields.tfidf import TextField
from likewise.io.read import documents, extraction
from likewise.store import chunks, container, index, manifest

WORDS = ["sea", "ocean", "road", "storm", "storms", "calm", "rain", "ship", "harbour", "wind"]
VECTORS = {"sea": [1, 0], "ocean": [1, 0.3], "road": [0, 1]}
ROWS = [{"id": name, "text": f"{word} film"} for name, word in zip("abcd", WORDS, strict=False)]


@pytest.fixture
def small_chunks(monkeypatch):
    monkeypatch.setattr(chunks, "_CHUNK_BYTES", 600)
    monkeypatch.setattr(index, "_SMALL_CHUNK", 3)


@pytest.fixture
def saved(tmp_path):
    Collection(ROWS, text="text").save(tmp_path / "a.likewise")
    return tmp_path / "a.likewise"


def calls_of(monkeypatch, owner, name):
    calls, original = [], getattr(owner, name)
    monkeypatch.setattr(owner, name, lambda *given: calls.append(given) or original(*given))
    return calls


def sentence(rng):
    return " ".join(rng.choices(WORDS, k=rng.randint(1, 4)))


def write_document(path, text, rng=None):
    path.parent.mkdir(parents=True, exist_ok=True)
    if path.suffix == ".docx":
        space = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"
        body = f'<w:document xmlns:w="{space}"><w:body><w:p><w:r><w:t>{text}</w:t></w:r></w:p></w:body></w:document>'
        with zipfile.ZipFile(path, "w") as package:
            package.writestr(zipfile.ZipInfo("word/document.xml"), body)
    else:
        tops = ["", "# Heading\n\n", "---\ntitle: Calm\nyear: 7\n---\n", "---\nyear: old\n---\n[a](http://a.example)\n"]
        path.write_text((rng.choice(tops) if rng else "") + text)


def assert_same(synced, fresh):
    assert (synced.ids, synced.columns) == (fresh.ids, fresh.columns)
    assert synced.find(k=999, show=fresh.columns).rows() == fresh.find(k=999, show=fresh.columns).rows()
    assert synced.neighbors(why=True).rows() == fresh.neighbors(why=True).rows()


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize("has_ids", [True, False])
def test_a_synced_table_equals_a_fresh_build(small_chunks, tmp_path, has_ids, seed):
    rng, source, path = random.Random(seed), tmp_path / "a.jsonl", tmp_path / "a.likewise"
    options = {"id": "id" if has_ids else "none", "text": "text", "tags": "tags", "number": "year"}
    options |= {"measure": "soft", "vectors": VECTORS} if seed else {}

    def row():
        cells = {"text": sentence(rng), "tags": rng.choice([None, ["x"], ["x", "y"]]), "year": rng.randrange(9)}
        return ({"id": f"r{rng.getrandbits(40)}"} if has_ids else {}) | cells | {"note": None}

    rows = [row() for _ in range(25)]
    pl.DataFrame(rows).write_ndjson(source)
    in_memory = Collection(source, **options)
    in_memory.save(path)
    for _ in range(8):
        for change in rng.choices(["add", "append", "copy", "edit", "note", "rename", "move", "delete"], k=3):
            at = rng.randrange(len(rows))
            if change in ("add", "append"):
                rows.insert(at if change == "add" else len(rows), row())
            elif change == "move":
                rows.insert(rng.randrange(len(rows)), rows.pop(at))
            elif change == "delete":
                del rows[at]
            elif change in ("copy", "rename"):
                rows[at : at + (change == "rename")] = [rows[at] | ({"id": row()["id"]} if has_ids else {})]
            else:
                rows[at] = rows[at] | {"text" if change == "edit" else "note": sentence(rng)}
        pl.DataFrame(rows).write_ndjson(source)
        opened, fresh = likewise.open(path, **options), Collection(source, **options)
        assert opened.sync(source) == in_memory.sync(source)
        assert_same(opened, fresh)
        assert_same(in_memory, fresh)
        before = path.read_bytes()
        assert opened.sync(source) == (0, 0, 0) and path.read_bytes() == before
    assert opened.check() == len(rows)


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(3))
def test_a_synced_folder_equals_a_fresh_build(small_chunks, tmp_path, seed):
    rng, folder, path = random.Random(seed), tmp_path / "notes", tmp_path / "a.likewise"

    def name(suffix=None):
        suffix = suffix or rng.choice([".txt", ".md", ".html", ".docx"])
        return folder / rng.choice(["", "old"]) / f"{rng.getrandbits(40)}{suffix}"

    write_document(folder / "old" / "first.md", "# First")
    files = [name() for _ in range(20)]
    for file in files:
        write_document(file, sentence(rng), rng)
    Collection(folder, text="title+text").save(path)
    for _ in range(8):
        for change in rng.choices(["add", "edit", "rename", "delete"], k=3):
            file = name() if change == "add" else files.pop(rng.randrange(len(files)))
            if change == "delete":
                file.unlink()
            elif change == "rename":
                files.append(file.rename(name(file.suffix)))
            else:
                write_document(file, sentence(rng), rng)
                files.append(file)
        opened = likewise.open(path)
        opened.sync(folder)
        assert_same(opened, Collection(folder, text="title+text"))
    assert opened.check() == len(files) + 1


def test_only_changed_documents_are_parsed_and_counted(tmp_path, monkeypatch):
    folder, path = tmp_path / "notes", tmp_path / "a.likewise"
    for name, text in {"a.docx": "sea", "b.docx": "road", "c.docx": "rain", "d.md": "calm", "e.md": "wind"}.items():
        write_document(folder / name, text)
    Collection(folder, text="text").save(path)
    times = (folder / "c.docx").stat()
    write_document(folder / "c.docx", "ship")
    os.utime(folder / "c.docx", ns=(times.st_atime_ns, times.st_mtime_ns))
    assert (folder / "c.docx").stat().st_size == times.st_size
    (folder / "b.docx").rename(folder / "moved.docx")
    likewise.open(path).remove("e.md")
    extracted, pages = calls_of(monkeypatch, extraction, "call"), calls_of(monkeypatch, documents, "read_page")
    counted = calls_of(monkeypatch, TextField, "count")
    assert likewise.open(path).sync(folder) == (2, 1, 1)
    assert [Path(call[2]).name for call in extracted] == ["c.docx"] and pages == [("wind", True)]
    assert [cell.strip() for _, cells in counted for cell in cells] == ["ship", "wind"]
    before = path.read_bytes(), path.stat().st_mtime_ns
    (folder / "a.docx").touch()
    assert likewise.open(path).sync(folder) == (0, 0, 0) and len(extracted) == 1
    assert (path.read_bytes(), path.stat().st_mtime_ns) == before


def test_a_document_that_add_replaced_is_read_again(tmp_path):
    write_document(tmp_path / "notes" / "a.docx", "sea")
    notes = Collection(tmp_path / "notes")
    notes.add([{"id": "a.docx", "text": "road"}], replace=True)
    assert notes.sync(tmp_path / "notes") == (0, 1, 0) and notes.find(show="text")["text"][0].strip() == "sea"


def test_the_command_says_what_it_did(run, write, saved):
    source = write("b.csv", "id,text\nd,storm film\na,calm film\ne,rain film\nf,wind film\n")
    assert "Added 2 items, changed 1, and removed 2." in run("index", "sync", saved, source).err
    assert "already up to date" in run("index", "sync", saved, source).err
    assert likewise.open(saved).ids == ["d", "a", "e", "f"] and b"ocean" not in saved.read_bytes()


def test_rows_with_no_id_are_known_by_their_cells():
    lines = Collection(["sea", "road", "calm", "sea", "rain"])
    assert lines.sync(["wind", "sea", "calm", "sea", "more rain"]) == (1, 1, 1) and lines.ids == [0, 1, 2, 3, 4]


@pytest.mark.slow
def test_refusals_change_nothing(run, write, saved, tmp_path):
    before = saved.read_bytes()
    (tmp_path / "empty").mkdir()
    for source, words in [
        (write("header.csv", "id,text\n"), "no items"),
        (tmp_path / "empty", "holds no"),
        (tmp_path / "absent.csv", "absent.csv"),
        (write("other.csv", "id,price\na,3\n"), "no column 'text'"),
        (write("unnamed.csv", "text,price\nsea,3\n"), "no column 'id'"),
        (write("twice.csv", "id,text\na,sea\na,road\n"), "repeated"),
    ]:
        assert run("index", "sync", saved, source).refused(words)
    assert run("index", "sync", saved, write("b.csv", "id,text\na,sea\n"), "--id", "none").refused("contradicts")
    assert saved.read_bytes() == before
    with pytest.raises(likewise.LikewiseError, match="no column 'year'"):
        Collection([{"text": "sea", "year": 1}], text="text", number="year").sync([{"text": "sea"}])
    with pytest.raises(likewise.LikewiseError, match="keep="):
        Collection(ROWS, text="text", keep=["id"]).sync(ROWS)


@pytest.mark.parametrize("step", ["put", "set_manifest"])
def test_a_failure_midway_leaves_the_old_index(saved, monkeypatch, step):
    before, original = saved.read_bytes(), getattr(container.Container, step)

    def fail(self, *given):
        self._connection.execute("PRAGMA cache_size = 1")
        original(self, *given)
        raise KeyboardInterrupt

    monkeypatch.setattr(container.Container, step, fail)
    opened = likewise.open(saved)
    with pytest.raises(KeyboardInterrupt):
        opened.sync([{"id": n, "text": f"new{n}"} for n in range(3000)])
    assert saved.read_bytes() == before and opened.ids == list("abcd") and opened.check() == 4


def test_other_word_rules_alone_write_nothing(saved, monkeypatch):
    before = saved.read_bytes()
    monkeypatch.setattr(manifest, "RULES_VERSION", 999)
    assert likewise.open(saved).sync(ROWS) == (0, 0, 0) and saved.read_bytes() == before
    assert likewise.open(saved).sync(ROWS[1:]) == (0, 0, 1) and likewise.open(saved).check() == 3


def test_an_emptied_index_fills_again(saved):
    likewise.open(saved).remove(list("abcd"))
    assert likewise.open(saved).sync(ROWS) == (4, 0, 0) and likewise.open(saved).check() == 4


@pytest.mark.parametrize("has_ids", [True, False])
def test_learned_ratings_follow_their_items(tmp_path, has_ids):
    rows = ROWS if has_ids else [row["text"] for row in ROWS]
    in_memory = Collection(rows, text="text")
    a, b, c, d = (row["text"] for row in ROWS)
    in_memory.learn({"user": ["Ann", "Ann", "Bo", "Bo"], "item": [a, c, b, d]}, on="item=text")
    in_memory.save(tmp_path / "a")
    for items in (in_memory, likewise.open(tmp_path / "a")):
        items.sync([rows[2], rows[3], rows[0]])
        assert items.also_liked(items.ids[2])["id"].to_list() == [items.ids[0]]


@pytest.mark.parametrize("measure", ["tfidf", "soft", "semantic"])
def test_format_1_can_be_synced_without_its_model(measure, tmp_path):
    opened = likewise.open(shutil.copy(Path(__file__).parents[1] / "saved" / f"format-1-{measure}.likewise", tmp_path))
    ids, rows = opened.ids, opened.find(show=opened.columns).select(opened.columns)
    assert opened.sync(rows.reverse()[:2]) == (0, 0, 1)
    assert opened.ids == ids[::-1][:2] and opened.check() == 2


def test_merged_rows_and_given_vectors_are_synced(tmp_path):
    rows = [
        {"key": key, "text": word, "vector": [1.0, at]}
        for at, (key, word) in enumerate(zip("aabcd", WORDS, strict=False))
    ]
    for options in ({"merge_by": "key", "text": "text"}, {"id": "text", "embedding": "vector"}):
        Collection(rows[:4], **options).save(tmp_path / "a", force=True)
        assert likewise.open(tmp_path / "a").sync(rows[1:]).added == 1
        assert_same(likewise.open(tmp_path / "a"), Collection(rows[1:], **options))


@pytest.mark.slow
def test_only_new_texts_are_embedded(model, tmp_path, monkeypatch):
    texts = ["a doctor", "the physician", "stock markets"]
    Collection(texts[1:], measure="semantic").save(tmp_path / "a")
    expected = Collection(texts, measure="semantic").matrix()
    embedded = calls_of(monkeypatch, SemanticField, "extract")
    assert likewise.open(tmp_path / "a").sync(texts) == (1, 0, 0)
    assert [call[1].to_list() for call in embedded] == [["a doctor"]]
    assert (likewise.open(tmp_path / "a").matrix() == expected).all()
