"""The context measure, held against its formula in dense NumPy."""

import numpy as np
import pytest

import likewise
from likewise import Collection, LikewiseError


def texts_of(seed, size=40):
    rng = np.random.default_rng(seed)
    texts = [" ".join(f"w{n}" for n in rng.zipf(1.2, rng.integers(5, 40)) % 300) for _ in range(size)]
    return [*texts, texts[0], ""]


def unit(rows):
    return rows / np.maximum(np.linalg.norm(rows, axis=1, keepdims=True), 1e-300)


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(5))
def test_scores_equal_the_formula(seed):
    texts = texts_of(seed)
    own = likewise.Vectorizer().fit_transform(texts).toarray()
    lenders = np.delete(own, -2, axis=0)
    scores = (own @ lenders.T).round(9)
    scores[scores == 1] = 0
    scores[np.argsort(np.argsort(-scores, axis=1, kind="stable"), axis=1) >= len(lenders) // 4] = 0
    sums = scores @ lenders
    sums[sums <= np.sort(sums, axis=1)[:, [-101]] * (1 + 1e-9)] = 0
    rows = unit(own + 0.8 * np.minimum(scores.max(axis=1, keepdims=True) / 0.1, 1) * unit(sums))
    assert Collection(texts, measure="context").matrix() == pytest.approx(rows @ rows.T, abs=1e-7)


def test_a_query_scores_as_the_item_with_its_words():
    texts = texts_of(0)
    collection = Collection(texts, measure="context")
    found = collection.similar(query=texts[3], k=5)
    assert found["score"].to_list() == pytest.approx(collection.matrix()[3][found["id"]], abs=1e-8)
    assert found.row(0, named=True)["id"] == 3 and len(collection.similar(query="w1 unheard")) == 10


def test_reasons_name_the_borrowed_words():
    texts = ["storm rain", "rain flood", "flood river", "desert sand"]
    found = Collection(texts, measure="context").similar(0, why=True).filter(id=2).row(0, named=True)
    assert ("flood (borrowed)", "flood") in [(part["term"], part["other_term"]) for part in found["why"]]
    assert sum(part["share"] for part in found["why"]) == pytest.approx(found["score"])


def test_a_changed_index_equals_a_fresh_build(tmp_path):
    texts = texts_of(1)
    Collection(texts[:20], measure="context").save(tmp_path / "a.likewise")
    index = likewise.open(tmp_path / "a.likewise")
    index.add(texts[20:])
    assert index.neighbors().equals(Collection(texts, measure="context").neighbors())


def test_two_texts_alone_have_no_context():
    with pytest.raises(LikewiseError, match="background"):
        likewise.compare("storm rain", "rain flood", measure="context")
    assert 0 < likewise.compare("w1 w7", "w2 w9", measure="context", background=texts_of(0)) < 1
