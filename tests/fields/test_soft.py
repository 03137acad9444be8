"""Soft cosine: ours, gensim's, and the files of word vectors."""

import gzip

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from reference import assert_same, best

import likewise
from likewise import Collection

SLANT = [np.cos(np.pi / 6), np.sin(np.pi / 6)]
SOUPS = {"soup": [1, 0], "broth": SLANT, "stew": [SLANT[0], -SLANT[1]]}
COUNTS = {"measure": "soft", "tf": "count", "idf": "none"}
WORDS = ["ant", "bee", "cat", "dog", "eel", "fox", "gnu", "hen"]


def reasons_add_up(table):
    return all(
        sum(p["share"] for p in why) == pytest.approx(score, abs=1e-8)
        for score, why in table["score", "why"].iter_rows()
    )


def test_unrelated_words_give_one_score_everywhere():
    texts = ["soup", "soup tax law court fee"]
    options = COUNTS | {"vectors": dict(zip(texts[1].split(), np.eye(5), strict=True))}
    collection = Collection(texts, **options)
    tables = [collection.neighbors(), collection.similar(0), collection.similar(query="soup")[1:]]
    scores = {likewise.compare(*texts, **options), collection.matrix()[0, 1], *(table["score"][0] for table in tables)}
    assert scores == {0.447213595}


def test_the_score_that_gensim_clips():
    near = SLANT[0] ** 4
    soup = np.array([1, near, near])
    broth_stew = np.array([near, 1, 0]) + np.array([near, 0, 1])
    options = COUNTS | {"vectors": SOUPS, "word_threshold": 0.6}
    assert likewise.compare("soup", "broth stew", **options) == pytest.approx(
        likewise.cosine(soup, broth_stew), abs=1e-6
    )
    assert likewise.compare("soup", "broth stew", **options) < 1
    clipped = Collection(["soup", "broth stew"], **options, preset="gensim").neighbors(why=True)
    assert clipped["score"].to_list() == [1, 1] and reasons_add_up(clipped)


@pytest.mark.slow
@given(
    seed=st.integers(0, 2**32),
    width=st.integers(1, 5),
    threshold=st.floats(0, 0.9),
    texts=st.lists(st.lists(st.sampled_from([*WORDS, "unknown"]), max_size=6).map(" ".join), min_size=1, max_size=9),
)
def test_scores_are_a_valid_similarity_for_any_vectors(seed, width, threshold, texts):
    vectors = dict(zip(WORDS, np.random.default_rng(seed).normal(size=(8, width)), strict=True))
    collection = Collection(texts, measure="soft", vectors=vectors, word_threshold=threshold, word_neighbors=3)
    matrix, table = collection.matrix(), collection.neighbors(3, why=True)
    assert (matrix == matrix.T).all() and matrix.min() >= 0 and matrix.max() <= 1
    assert np.linalg.eigvalsh(matrix).min() > -1e-8
    assert matrix.diagonal().tolist() == [bool(text) for text in texts]
    assert_same(table["id", "other_id", "score"].iter_rows(), best(matrix, 3, None, True))
    assert reasons_add_up(table)


def test_scores_stay_put_as_the_vocabulary_grows():
    small = Collection(["broth", "stew"], **COUNTS, vectors=SOUPS).matrix()
    assert (Collection(["broth", "stew", "soup tax"], **COUNTS, vectors=SOUPS).matrix()[:2, :2] == small).all()


def test_reasons_name_both_words_and_unknown_words_match_themselves(caplog):
    collection = Collection(
        ["SOUP zorb", "stew zorb"], measure="soft", vectors={k.title(): v for k, v in SOUPS.items()}
    )
    assert "1 of 3 words had no vector" in caplog.text
    pairs = {(part["term"], part["other_term"]) for part in collection.similar(0, why=True)["why"][0]}
    assert pairs == {("soup", "stew"), ("zorb", "zorb")}
    assert reasons_add_up(collection.similar(query="broth", why=True))
    assert collection.words("broth")["term"].to_list() == ["soup", "stew"]


def test_the_gensim_preset_equals_gensim(news):
    from gensim import corpora, models, similarities, utils

    tokens = [utils.simple_preprocess(text) for text in news[:25]]
    dictionary = corpora.Dictionary(tokens)
    words = [*list(dictionary.token2id)[::2], *(f"absent{n}" for n in range(200))]
    vectors = models.KeyedVectors(8)
    vectors.add_vectors(words, np.random.default_rng(0).normal(size=(len(words), 8)))
    terms = similarities.SparseTermSimilarityMatrix(similarities.WordEmbeddingSimilarityIndex(vectors), dictionary)
    bags = list(models.TfidfModel(dictionary=dictionary)[[dictionary.doc2bow(text) for text in tokens]])
    collection = Collection(news[:25], measure="soft", preset="gensim", vectors=vectors)
    matrix = collection.matrix()
    assert np.abs(matrix - terms.inner_product(bags, bags, normalized=(True, True)).toarray()).max() < 1e-5
    assert_same(collection.neighbors(4)["id", "other_id", "score"].iter_rows(), best(matrix, 4, None, True))


def test_a_term_matrix_of_ones_own():
    assert likewise.soft_cosine([1, 2], [3, 1], np.eye(2)) == likewise.cosine([1, 2], [3, 1])
    assert likewise.soft_cosine([1, 0], [0, 1], [[1, 0.5], [0.5, 1]]) == 0.5
    with pytest.raises(likewise.LikewiseError, match="must agree"):
        likewise.soft_cosine([1, 0], [0, 1], np.eye(3))


GLOVE = "".join(f"{word} {x:.7f} {y:.7f}\n" for word, (x, y) in SOUPS.items())
BINARY = [word.encode() + b" " + np.array(vector, "<f4").tobytes() for word, vector in SOUPS.items()]


@pytest.mark.parametrize(
    "content",
    [
        GLOVE,
        "3 2\r\n" + GLOVE.upper().replace("\n", " \r\n"),
        GLOVE + ". . . 0.0 -1\n",
        b"3 2\n" + b"\n".join(BINARY),
        gzip.compress(b"3 2\n" + b"".join(BINARY), mtime=0),
    ],
)
def test_vector_files(write, content):
    expected = likewise.compare("soup", "broth stew", measure="soft", vectors=SOUPS)
    assert likewise.compare("soup", "broth stew", measure="soft", vectors=write("v", content)) == pytest.approx(
        expected
    )


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (GLOVE + "tax 1\n", "Line 4"),
        (GLOVE + "tax 1 2 3\n", "Line 4"),
        ("4 2\n" + GLOVE + "tax 1 nan\n", "Line 5"),
        ("9 2\n" + GLOVE, "promises 9"),
        (b"3 2\n" + b"".join(BINARY)[:-3], "Word 3"),
        (b"\xba\x16\x4f\x2f\x0c\0\0\0", ".vec"),
    ],
)
def test_damaged_vector_files(run, write, content, words):
    assert run("compare", "soup", "stew", "--measure", "soft", "--vectors", write("v.txt", content)).refused(words)


def test_options_that_would_mislead_are_refused(run):
    assert run("compare", "a", "b", "--measure", "soft", "--language", "de").refused(
        "--model", "multilingual", "--vectors"
    )
    assert run("compare", "a", "b", "--vectors", "v.txt").refused("--measure soft")


def test_chars_forgives_typos_and_punctuation():
    assert likewise.compare("Sony PS-LX350H Café", "sony pslx350h cafe", measure="chars") == 1
    assert likewise.compare("Schwarzenegger", "Schwarzeneger", measure="chars") > 0.7
    assert Collection(["ab"], measure="chars").weights()["term"].to_list() == ["_ab", "_ab_", "ab_"]
