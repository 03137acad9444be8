"""The real model, for `semantic` and for `soft`."""

import json
import os
import subprocess
import sys

import numpy as np
import pytest
from reference import assert_same, best

import likewise
from likewise import Collection
from likewise.embeddings.model import OnnxModel

pytestmark = pytest.mark.slow

TEXTS = ["The physician treated an illness", "A doctor cured the disease", "Stock markets fell sharply", ""]


@pytest.mark.parametrize("measure", ["soft", "semantic"])
def test_texts_with_no_word_in_common_find_each_other(model, measure):
    collection = Collection(TEXTS, measure=measure, stop_words="english")
    matrix, table = collection.matrix(), collection.neighbors(why=True)
    assert matrix.diagonal().tolist() == [1, 1, 1, 0] and matrix[0, 1] > 0.2 > matrix[0, 2]
    assert list(table["id", "other_id", "score"].iter_rows()) == best(matrix, 10, None, True)
    assert [sum(part["share"] for part in why) for why in table["why"]] == pytest.approx(table["score"].to_list())
    assert_same(collection.similar(query=TEXTS[0])["id", "score"].iter_rows(), [hit[1:] for hit in best(matrix[:1])])


def test_soft_says_which_word_matched_which(model, run):
    assert "physician ~ doctor" in run("compare", *TEXTS[:2], "--measure", "soft", "--why", "--format", "table").out


def test_long_texts_are_not_cut_off(model, news):
    words = " ".join(news).split()
    a, b = " ".join(words[:2512]), " ".join(words[:512] + ["whisk the eggs and sugar"] * 400)
    first, second = OnnxModel(str(model), 1).embed([a, b])
    assert first @ second < 0.8 and likewise.compare(a, b, measure="semantic") < 0.7


def test_a_vector_does_not_depend_on_its_batch_or_the_threads(model, news, monkeypatch, tmp_path):
    words = " ".join(news).split()
    texts = [*TEXTS, " ".join(words[:700]), *(" ".join(words[at : at + 8]) for at in range(40))]
    monkeypatch.setenv("LIKEWISE_CACHE", str(tmp_path / "alone"))
    single = OnnxModel(str(model), 1)
    alone = np.vstack([single.embed([text]) for text in texts])
    monkeypatch.setenv("LIKEWISE_CACHE", str(tmp_path / "together"))
    assert (OnnxModel(str(model), 3).embed(texts) == alone).all()


def test_a_second_run_does_no_inference(model, monkeypatch, tmp_path):
    monkeypatch.setenv("LIKEWISE_CACHE", str(tmp_path))
    first = Collection(TEXTS, measure="semantic").matrix()
    monkeypatch.delattr(OnnxModel, "_run")
    assert (Collection(TEXTS, measure="semantic").matrix() == first).all()


def test_a_folder_with_its_own_pooling(model, tmp_path):
    for name in ("onnx", "tokenizer.json"):
        (tmp_path / name).symlink_to(model / name)
    (tmp_path / "1_Pooling").mkdir()
    (tmp_path / "1_Pooling" / "config.json").write_text(json.dumps({"pooling_mode_cls_token": True}))
    own = OnnxModel(str(tmp_path), 1)
    ids = np.array([own._tokenizer.encode(TEXTS[0]).ids], np.int64)
    inputs = {"input_ids": ids, "attention_mask": ids * 0 + 1, "token_type_ids": ids * 0}
    assert likewise.cosine(own.embed(TEXTS[:1]), own._session.run(None, inputs)[0][0, 0]) == pytest.approx(1)
    assert likewise.cosine(own.embed(TEXTS[:1]), OnnxModel(str(model), 1).embed(TEXTS[:1])) < 0.99


def test_no_network_and_no_cached_model(tmp_path):
    command = [sys.executable, "-m", "likewise", "compare", "a", "b", "--measure", "soft"]
    offline = os.environ | {"HF_HUB_CACHE": str(tmp_path), "HF_HUB_OFFLINE": "1"}
    done = subprocess.run(command, env=offline, capture_output=True, text=True)
    assert done.returncode == 2 and "no network" in done.stderr and "--vectors" in done.stderr
