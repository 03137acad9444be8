"""What likewise infers about texts: their language, and the part of their titles. The texts are model-written."""

import pytest

import likewise
from likewise import Collection

GERMAN = [
    "Die Kinder spielen mit den Hunden im Garten",
    "Der Zug fährt am Abend von Berlin nach Hamburg",
    "Ein Kind spielt gern mit einem Hund",
]


@pytest.mark.slow
def test_the_language_is_printed_and_an_index_keeps_it(run, write, tmp_path):
    source, index = write("a.txt", "\n".join(GERMAN)), tmp_path / "a.likewise"
    ran = run("neighbors", source)
    assert "--language german" in ran.err and ran.rows == run("neighbors", source, "--language", "german").rows
    assert ran.rows != run("neighbors", source, "--language", "english").rows
    run("index", "create", source, "-o", index)
    assert run("neighbors", index).rows == ran.rows
    assert run("neighbors", index, "--language", "english").refused("german")


def test_unrelated_german_sentences_score_low():
    assert likewise.compare("Der Hund ist in dem Garten", "Die Suppe ist in dem Topf") < 0.1


@pytest.mark.parametrize("texts", [["Hunde", "Hund"], ["Hans Müller", "Jürgen Köhler", "Hans Möller", "Uwe Köhler"]])
def test_too_little_text_is_no_ground_for_a_guess(texts):
    assert (Collection(texts).matrix() == Collection(texts, language="english").matrix()).all()


def test_a_headline_is_part_of_its_text():
    rows = [{"title": f"Storm number {n} hits the coast", "text": f"Rain fell all of day {n}."} for n in range(3)]
    assert Collection(rows).roles.as_options() == "--title title --text title+text"


def test_many_pairs_bring_their_own_frequencies():
    pairs = [(f"invoice a{n}", f"invoice b{n}") for n in range(100)]
    texts = [pair[side] for side in (0, 1) for pair in pairs]
    assert likewise.compare_pairs(pairs).equals(likewise.compare_pairs(pairs, background=texts))
    assert likewise.compare_pairs(pairs[:2])["score"][0] == pytest.approx(0.5)


def test_a_detector_that_another_package_overwrote_is_named(run, monkeypatch):
    monkeypatch.setattr("fasttext.train_supervised", object(), raising=False)  # as fasttext-wheel has it
    assert run("compare", *GERMAN[:2]).refused("pip uninstall fasttext fasttext-wheel")
    assert run("compare", *GERMAN[:2], "--language", "de").status == 0
