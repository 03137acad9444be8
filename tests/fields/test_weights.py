"""The formulas: textbook numbers, and the libraries that the presets follow."""

import pickle

import numpy as np
import pytest
from sklearn.base import clone
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline

import likewise

DOCUMENTS = [
    "this is the first document",
    "this document is the second document",
    "and this is the third one",
    "is this the first document",
]
CELLS = [("0", "first"), ("0", "document"), ("1", "document"), ("1", "second"), ("0", "this")]


@pytest.fixture
def documents(write):
    return write("documents.txt", "\n".join(DOCUMENTS))


@pytest.mark.slow
@pytest.mark.parametrize(
    ("options", "column", "expected"),
    [
        ("", "count", [1, 1, 2, 1, 1]),
        ("--preset textbook", "idf", [0.69314718, 0.28768207, 0.28768207, 1.38629436, 0]),
        ("--preset textbook", "weight", [0.20865809, 0.08660093, 0.13725923, 0.41731619, 0]),
        ("--preset textbook --idf log10", "weight", [0.09061906, 0.03761031, 0.05961093, 0.18123812, 0]),
        ("--preset sklearn --idf ln+1", "weight", [1.69314718, 1.28768207, 2.57536414, 2.38629436, 1]),
        ("--preset sklearn", "unit", [0.58028582, 0.46979139, 0.6876236, 0.53864762, 0.38408524]),
        ("", "weight", np.log([5 / 2, 5 / 3, 5 / 3, 5, 5 / 4]) * [1, 1, 1 + np.log(2), 1, 1]),
        ("--tf binary --idf log2", "weight", np.log2([2, 4 / 3, 4 / 3, 4, 1])),
    ],
)
def test_textbook_weights(run, documents, options, column, expected):
    long = {(row["id"], row["term"]): float(row[column]) for row in run("weights", documents, *options.split()).rows}
    wide = {row["term"]: row for row in run("weights", documents, "--wide", column, *options.split()).rows}
    assert len(wide) == 9
    assert [long[cell] for cell in CELLS] == pytest.approx(expected, abs=1e-8)
    assert [float(wide[term][item]) for item, term in CELLS] == pytest.approx(expected, abs=1e-8)


def test_textbook_matrices():
    matrix = likewise.Collection(DOCUMENTS, preset="sklearn").matrix()
    assert matrix[[0, 0, 1, 0], [1, 2, 2, 3]] == pytest.approx([0.64692568, 0.30777187, 0.22523955, 1], abs=1e-8)
    for preset, score in (("textbook", 0.11977), ("gensim", 0.14694)):
        assert likewise.Collection(DOCUMENTS, preset=preset).matrix()[0, 1] == pytest.approx(score, abs=1e-5)


@pytest.mark.slow
@pytest.mark.parametrize("most", [1, 2])
def test_the_sklearn_preset_equals_scikit_learn(news, most):
    ours, theirs = likewise.Vectorizer(preset="sklearn", ngrams=most), TfidfVectorizer(ngram_range=(1, most))
    assert abs(ours.fit_transform(news[:250]) - theirs.fit_transform(news[:250])).max() < 1e-12
    assert abs(ours.transform(news[250:]) - theirs.transform(news[250:])).max() < 1e-12
    assert ours.get_feature_names_out().tolist() == theirs.get_feature_names_out().tolist()
    assert ours.idf_ == pytest.approx(theirs.idf_)


@pytest.mark.slow
def test_the_gensim_preset_equals_gensim(news):
    from gensim import corpora, matutils, models, utils

    tokens = [utils.simple_preprocess(text) for text in news]
    dictionary = corpora.Dictionary(tokens)
    weights = matutils.corpus2csc(models.TfidfModel(dictionary=dictionary)[[dictionary.doc2bow(t) for t in tokens]])
    assert np.abs(likewise.Collection(news, preset="gensim").matrix() - (weights.T @ weights).toarray()).max() < 1e-8


@pytest.mark.parametrize("norm", ["l2", "l1", None])
def test_a_given_vocabulary_keeps_its_order(norm):
    vocabulary = ["this", "first", "zebra", "document"]
    ours = likewise.Vectorizer(preset="sklearn", vocabulary=vocabulary, norm=norm)
    theirs = TfidfVectorizer(vocabulary=vocabulary, norm=norm)
    assert abs(ours.fit_transform(DOCUMENTS) - theirs.fit_transform(DOCUMENTS)).max() < 1e-12
    assert ours.idf_ == pytest.approx(theirs.idf_)
    assert likewise.Vectorizer(vocabulary=vocabulary).fit(DOCUMENTS).get_feature_names_out().tolist() == vocabulary


def test_vectorizer_in_a_pipeline():
    pipeline = clone(make_pipeline(likewise.Vectorizer(), LogisticRegression())).set_params(vectorizer__tf="count")
    pipeline = pickle.loads(pickle.dumps(pipeline.fit(["good film", "bad film"], [1, 0])))
    assert pipeline.predict(["so good", "so bad"]).tolist() == [1, 0]
    assert make_pipeline(likewise.Vectorizer()).fit(DOCUMENTS).transform(["first"]).sum() == 1


def test_a_query_word_that_the_collection_lacks_counts_as_rare():
    texts = ["storm", "road"]
    assert likewise.Collection(texts).similar(query="storm zebra")["score"][0] == pytest.approx(0.5**0.5)
    assert likewise.Vectorizer().fit(texts).transform(["storm zebra"]).sum() == pytest.approx(0.5**0.5)
    assert likewise.Collection(texts, preset="sklearn").similar(query="storm zebra")["score"][0] == 1


def test_words_are_vectors_over_the_documents(run, documents):
    grid = likewise.Collection(DOCUMENTS).weights(wide="weight")
    vectors = {term: values for term, *values in grid.iter_rows()}
    rows = run("words", documents, "--to", "Firsts").rows
    assert {row["term"] for row in rows} == {"this", "is", "the", "document"}
    for row in rows:
        assert float(row["score"]) == pytest.approx(likewise.cosine(vectors["first"], vectors[row["term"]]))
    assert run("words", documents, "--to", "this", "--preset", "textbook").refused("'this' is all zero")
    assert run("words", documents, "--to", "frist").refused("Did you mean 'first'")


@pytest.mark.slow
def test_the_heaviest_words_of_each_item(films, films_csv, run):
    every, top = films.weights(), films.weights(k=3)
    assert top["id"].unique(maintain_order=True).to_list() == films.ids
    for (item,), rows in top.group_by("id"):
        assert rows["weight"].to_list() == sorted(every.filter(id=item)["weight"], reverse=True)[:3]
    assert run("weights", films_csv, "-k", 3).column("term") == top["term"].to_list()
    assert run("weights", films_csv, "-k", 3, "--wide", "tf").refused("-k has no effect with --wide")
    assert run("weights", films_csv, "-k", 0).refused("from 1 up")


def test_the_idf_grid_repeats_a_words_idf():
    grid = likewise.Collection(["sea storm", "sea"], preset="textbook").weights("idf")
    assert grid.rows() == [("sea", 0, 0), ("storm", np.log(2), np.log(2))]
