"""Where models come from, how they are run, and what happens to text that they cannot read."""

import errno
import json
import shutil
import sys
import zlib
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

import likewise
from likewise import Collection, LikewiseError
from likewise.embeddings.hub import DEFAULT_MODEL, DEFAULT_REVISION, MULTILINGUAL_MODEL, model_folder
from likewise.embeddings.model import OnnxModel

TEXTS = ["a doctor cured the disease", "the physician treated an illness", "stock markets fell"]


class Hashing:
    def __init__(self, salt=""):
        self.salt, self.seen = salt, []

    def encode(self, texts):
        self.seen += texts
        return [np.random.default_rng(zlib.crc32((self.salt + text).encode())).normal(size=16) for text in texts]


def message(*fields):
    """Protobuf, for small numbers and short fields."""
    encoded = b""
    for number, value in fields:
        if isinstance(value, int):
            encoded += bytes([number << 3, value])
        else:
            size = [len(value)] if len(value) < 128 else [len(value) & 127 | 128, len(value) >> 7]
            encoded += bytes([number << 3 | 2, *size]) + value
    return encoded


@pytest.fixture
def tiny(model, tmp_path, monkeypatch):
    """An ONNX model that gives each token the row of its position, from a table in another file."""
    monkeypatch.setenv("LIKEWISE_CACHE", str(tmp_path / "cache"))
    folder = tmp_path / "tiny"
    (folder / "onnx").mkdir(parents=True)
    location = message((1, b"location"), (2, b"table.bin"))
    table = message((1, 64), (1, 64), (2, 1), (8, b"table"), (13, location), (14, 1))
    node = message((1, b"table"), (1, b"position_ids"), (2, b"out"), (4, b"Gather"))
    ends = [
        message((1, name), (2, message((1, message((1, kind)))))) for name, kind in [(b"position_ids", 7), (b"out", 1)]
    ]
    graph = message((1, node), (2, b"tiny"), (5, table), (11, ends[0]), (12, ends[1]))
    (folder / "onnx/model.onnx").write_bytes(message((1, 8), (7, graph), (8, message((2, 13)))))
    np.eye(64, dtype="<f4").tofile(folder / "onnx/table.bin")
    shutil.copy(model / "tokenizer.json", folder)
    return folder


def positions(folder, text, **options):
    return np.flatnonzero(OnnxModel(str(folder), 1).embed([text], **options)).tolist()


@pytest.fixture
def hub(tiny, tmp_path, monkeypatch):
    """A stand-in for the Hub's client, which serves the tiny model."""

    def fetch(name, file, revision):
        fake.fetched.append((file, revision))
        (tmp_path / "got" / file).parent.mkdir(parents=True, exist_ok=True)
        return shutil.copy(tiny / file, tmp_path / "got" / file)

    def listing(*_, **__):
        files = [path.relative_to(tiny).as_posix() for path in tiny.rglob("*.*")]
        return SimpleNamespace(siblings=[SimpleNamespace(rfilename=file) for file in files])

    fake = SimpleNamespace(fetched=[], hf_hub_download=fetch, model_info=listing)
    fake.try_to_load_from_cache = lambda *_, **__: None
    monkeypatch.setitem(sys.modules, "huggingface_hub", fake)
    return fake


@pytest.mark.slow
@pytest.mark.parametrize("measure", ["soft", "semantic"])
@pytest.mark.parametrize(
    "texts", [("今天天气很好", "股票市场大幅下跌"), ("วันนี้อากาศดี", "ตลาดหุ้นตก"), ("собака спит", "налоги растут")]
)
def test_unrelated_texts_in_other_scripts_score_nothing(model, measure, texts, caplog):
    matrix = Collection([*texts, texts[0], TEXTS[0]], measure=measure, language="english").matrix()
    assert matrix[0] == pytest.approx([1, 0, 1, 0]) and MULTILINGUAL_MODEL in caplog.text


@pytest.mark.slow
@pytest.mark.parametrize("measure", ["soft", "semantic"])
def test_other_languages_in_latin_letters_are_refused_or_noticed(model, measure, run):
    assert run("compare", "der Hund", "die Katze", "--measure", measure, "--language", "de").refused(MULTILINGUAL_MODEL)
    assert MULTILINGUAL_MODEL in run("compare", "mbwa analala", "kodi imepanda", "--measure", measure).err
    assert not run("compare", "a café in Tokyo (東京)", TEXTS[0], "--measure", "semantic").err


def test_position_ids_and_weights_in_another_file(tiny):
    before = OnnxModel(str(tiny), 1).identity
    assert positions(tiny, "one two") == [0, 1, 2, 3]
    np.ones((64, 64), "<f4").tofile(tiny / "onnx/table.bin")
    assert OnnxModel(str(tiny), 1).identity != before
    (tiny / "onnx/table.bin").unlink()
    with pytest.raises(LikewiseError, match=r"table\.bin, which is missing"):
        positions(tiny, "one")


def test_the_longest_input_and_a_prompt_before_each_piece(tiny, write):
    write("tiny/tokenizer_config.json", '{"model_max_length": 8}')
    assert positions(tiny, "one " * 12) == positions(tiny, "one " * 8, prompt="query: ") == list(range(8))
    write("tiny/1_Pooling/config.json", '{"include_prompt": false}')
    assert positions(tiny, "one", prompt="query: ") == [3, 4]
    write("tiny/tokenizer_config.json", '{"model_max_length": 384}')
    assert OnnxModel(str(tiny), 1)._piece_tokens == 256
    write("tiny/modules.json", '[{"type": "Transformer", "path": ""}]')
    assert OnnxModel(str(tiny), 1)._piece_tokens == 384


@pytest.mark.slow
def test_prompts_come_from_the_settings_of_the_model_or_from_the_user(tiny, write, tmp_path):
    def scores(collection):
        return collection.similar(query="doctor")["score"].to_list()

    options = {"measure": "semantic", "model": tiny}
    plain = scores(Collection(TEXTS, **options))
    Collection(TEXTS, **options).save(tmp_path / "plain")
    given = scores(Collection(TEXTS, query_prompt="find the text: ", passage_prompt="text: ", **options))
    prompts = {"prompts": {"query": "find the text: ", "document": "text: "}}
    write("tiny/config_sentence_transformers.json", json.dumps(prompts))
    assert scores(Collection(TEXTS, **options)) == given != plain
    with pytest.raises(LikewiseError, match="passage_prompt"):
        scores(likewise.open(tmp_path / "plain"))
    assert scores(likewise.open(tmp_path / "plain", query_prompt="", passage_prompt="")) == plain


@pytest.mark.parametrize(
    ("name", "given", "used"), [(DEFAULT_MODEL, None, DEFAULT_REVISION), ("a/b", "v2", "v2"), ("a/b", None, None)]
)
def test_a_download_takes_what_the_graph_needs_at_one_revision(hub, write, name, given, used):
    write("tiny/onnx/model_quantized.onnx", "")
    Collection(TEXTS, measure="semantic", model=name, revision=given)
    assert hub.fetched == [(file, used) for file in ("onnx/model.onnx", "onnx/table.bin", "tokenizer.json")]


@pytest.mark.parametrize(
    ("error", "cause"),
    [
        (OSError(errno.ENOSPC, "No space left on device"), "the disk is full"),
        (PermissionError(errno.EACCES, "Permission denied"), "cannot be written"),
        (ConnectionResetError(), "no network"),
        (OSError("the size is wrong"), "the size is wrong"),
    ],
)
def test_a_failed_download_names_its_cause(hub, error, cause):
    def fail(*_, **__):
        raise error

    hub.hf_hub_download = fail
    with pytest.raises(LikewiseError, match=cause):
        model_folder("a/b")


def test_a_repository_without_onnx(hub, tiny, monkeypatch):
    loaded, calls = [], []

    class SentenceTransformer(Hashing):
        default_prompt_name = None

        def __init__(self, name, revision):
            super().__init__()
            self.prompts = {"query": "q: ", "document": "", "passage": "p: "}
            loaded.append((name, revision))

        def encode(self, texts, prompt):
            calls.append((prompt, texts))
            return super().encode(texts)

    shutil.rmtree(tiny / "onnx")
    monkeypatch.setitem(sys.modules, "sentence_transformers", None)
    with pytest.raises(LikewiseError, match="pip install sentence-transformers"):
        Collection(TEXTS, measure="semantic", model="a/b")
    monkeypatch.setitem(sys.modules, "sentence_transformers", SimpleNamespace(SentenceTransformer=SentenceTransformer))
    for _ in range(2):
        Collection(TEXTS, measure="semantic", model="a/b", revision="v2").similar(query="doctor")
    assert set(loaded) == {("a/b", "v2")} and calls.count(("p: ", TEXTS)) == calls.count(("q: ", ["doctor"])) == 1


def test_an_object_with_encode(tmp_path):
    encoder = Hashing()
    whole = Collection(TEXTS, measure="semantic", model=encoder, query_prompt="q: ")
    whole.similar(query="doctor")
    assert whole.matrix()[0, 2] == pytest.approx(0.6 * likewise.cosine(*Hashing().encode(TEXTS[::2])), abs=1e-6)
    assert "q: doctor" in encoder.seen
    Collection(TEXTS[:2], measure="semantic", model=encoder).save(tmp_path / "a")
    with pytest.raises(LikewiseError, match="needs the object"):
        likewise.open(tmp_path / "a").add(TEXTS[2:])
    with pytest.raises(LikewiseError, match="is not the one"):
        likewise.open(tmp_path / "a", model=Hashing("other"))
    likewise.open(tmp_path / "a", model=Hashing()).add(TEXTS[2:])
    assert (likewise.open(tmp_path / "a").matrix() == whole.matrix()).all()


@pytest.mark.slow
@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"model": 3}, "an object with an encode method"),
        ({"model": SimpleNamespace(encode=lambda texts: [[np.nan]] * len(texts))}, "finite numbers"),
        ({"model": SimpleNamespace(encode=lambda texts: [[1.0]])}, "finite numbers"),
        ({"model": Hashing(), "measure": "soft"}, "vocabulary"),
        ({"model": Hashing(), "revision": "v2"}, "Hub repository"),
        ({"model": Path(__file__).parent, "revision": "v2"}, "is a folder"),
    ],
)
def test_what_cannot_work_is_refused(options, words):
    with pytest.raises(LikewiseError, match=words):
        Collection(TEXTS, **{"measure": "semantic"} | options)
