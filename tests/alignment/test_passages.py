import json
import random
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

import likewise
from likewise.text.look_alikes import without_look_alikes
from likewise.text.sentences import split_sentences

ESSAYS = Path(__file__).parents[2] / "examples" / "essays"
SPAN = ["id", "other_id", "start", "end", "other_start", "other_end"]


class Writer:
    """Makes up prose in some letters. No two of its sentences share much."""

    def __init__(self, seed=0, letters="bcdfghklmnprtvz", space=" ", stop=". "):
        self.rng, self.space, self.stop = random.Random(seed), space, stop
        self.words = ["".join(self.rng.choices(letters, k=6 if space else 2)) for _ in range(3000)]

    def sentences(self, count):
        return [
            self.space.join(self.rng.choices(self.words, k=self.rng.randint(10, 16))) + self.stop for _ in range(count)
        ]

    def text(self, count=12):
        return "".join(self.sentences(count))

    def around(self, passage):
        before = self.text(self.rng.randint(0, 9))
        return before + passage + self.text(self.rng.randint(0, 9)), [len(before), len(before) + len(passage.rstrip())]


def passages(*sources, **options):
    return likewise.passages(*sources, language="none", **options)


@pytest.mark.slow
@given(st.lists(st.text('ab .!?\n。<😀é"', max_size=700), max_size=4))
def test_sentences_cover_each_text_at_their_offsets(texts):
    found = split_sentences(pl.Series(texts, dtype=pl.String))
    for sentence, owner, start, end in zip(found.texts, found.owners, found.starts, found.ends, strict=True):
        assert texts[owner][start:end] == sentence
    assert "".join(found.texts) == "".join(texts)


@pytest.mark.parametrize(
    "writer",
    [Writer(1), Writer(2, "бвгджзклмнпрст"), Writer(3, "".join(map(chr, range(0x4E00, 0x5200))), "", "。")],
    ids=["latin", "cyrillic", "chinese"],
)
def test_planted_passages_are_found_at_their_offsets_and_nothing_else(writer):
    texts, expected = [writer.text() for _ in range(10)], []
    for _ in range(10):
        passage = writer.text(writer.rng.randint(2, 8))
        (first, span), (second, other_span) = writer.around(passage), writer.around(passage)
        expected.append([len(texts), len(texts) + 1, *span, *other_span])
        texts += [first, second]
    found = passages(texts)
    assert found[SPAN].to_numpy().tolist() == expected
    assert found["score"].to_list() == [1.0] * 10
    assert passages(texts, threads=1).equals(found)


def test_two_collections_give_the_pairs_between_them_that_one_collection_gives():
    writer = Writer()
    copied = [writer.text(4) for _ in range(6)]
    left, right = ([writer.around(passage)[0] for passage in copied] for _ in range(2))
    left.append(left[0])
    both = passages(left + right).filter(pl.col("other_id") >= 7).with_columns(pl.col("other_id") - 7)
    assert len(both) == 7
    assert passages(left, right).equals(both)


def test_a_verbatim_copy_may_start_and_end_inside_sentences():
    writer = Writer()
    source, own = writer.text(9), " ".join(writer.words[:9])
    passage = " ".join(source.split()[30:85]).rstrip(".")
    found = passages([f"😀 {writer.text(3)}{own} {passage} {own}. {writer.text(3)}", source], excerpts=True)
    assert found["passage"].to_list() == found["other_passage"].to_list() == [passage]


def test_a_reworded_and_reordered_copy_is_one_passage():
    writer = Writer()
    original = writer.sentences(6)
    changed = [
        " ".join(writer.rng.choice(writer.words) if at % 4 == 1 else word for at, word in enumerate(own.split()))
        for own in original
    ]
    changed = [changed[at].rstrip(".") + ". " for at in (2, 0, 1, 5, 3, 4)]
    (first, span), (second, other_span) = writer.around("".join(changed)), writer.around("".join(original))
    found = passages([first, second])
    assert found[SPAN].rows() == [(0, 1, *span, *other_span)]
    assert 0.5 < found["score"][0] < 0.9


def test_a_summary_is_one_passage_and_does_not_claim_all_its_source():
    writer = Writer()
    source = writer.sentences(41)
    found = passages(["".join(source[::10]), "".join(source)], summary=True).row(0, named=True)
    assert (found["passages"], round(found["share"], 2)) == (1, 1.0)
    assert found["other_share"] < 0.25


@pytest.mark.slow
@pytest.mark.parametrize("recap", [slice(0, 9, 4), slice(1, 10, 2)])
def test_a_copy_comes_before_a_summary_of_it(recap):
    writer = Writer()
    source = writer.sentences(12)
    copy = "".join(source) + writer.text(5) + "".join(" ".join(own.split()[:9]) + ". " for own in source[recap])
    first = passages(["".join(source), copy]).row(0, named=True)
    assert (first["end"], first["other_end"], first["score"]) == (len("".join(source)) - 1,) * 2 + (1.0,)
    assert passages(["".join(source), copy], summary=True)["share"].to_list() == [1]
    assert passages([copy, "".join(source)], summary=True)["other_share"].to_list() == [1]


def test_a_text_that_is_copied_twice_counts_twice():
    writer = Writer()
    source, own = writer.text(5), writer.text(8)
    found = passages([source + own + source, source], summary=True).row(0, named=True)
    assert found["share"] == pytest.approx(2 * len(source) / len(source + own + source), abs=0.01)


def test_sentences_put_into_a_copy_are_no_part_of_its_share():
    writer = Writer()
    before, own, after = writer.text(3), writer.text(2), writer.text(3)
    found = passages([before + own + after, before + after], summary=True).row(0, named=True)
    assert found["share"] == pytest.approx(len(before + after) / len(before + own + after), abs=0.01)
    assert (found["other_share"], found["passages"]) == (1, 1)


def test_a_short_text_is_not_all_found_in_a_long_one_that_has_some_of_its_sentences():
    writer = Writer()
    source, own = writer.sentences(40), writer.sentences(2)
    short = [source[2], own[0], source[15], source[26], own[1], source[38]]
    found = passages(["".join(short), "".join(source)], summary=True).row(0, named=True)
    taken = len("".join(short)) - len("".join(own))
    assert found["share"] == pytest.approx(taken / len("".join(short)), abs=0.01)
    assert found["other_share"] == pytest.approx(taken / len("".join(source)), abs=0.01)


def test_a_whole_copy_has_a_share_of_one():
    text = f"\n{Writer().text(4)}Done.\n"
    assert passages([text, text], summary=True)["share", "other_share"].rows() == [(1, 1)]


ENGLISH = (ESSAYS / "elif.txt").read_text(encoding="utf-8")
RUSSIAN = (
    "Старый паром отходит от северного причала каждое утро ровно в семь часов. Пассажиры обычно покупают горячий "
    "хлеб в соседней пекарне и пьют крепкий чай на верхней палубе, пока город просыпается."
)


@pytest.mark.parametrize(
    ("text", "letters", "look_alikes"),
    [
        (ENGLISH, "eo", "\u0435\u043e"),
        (ENGLISH, "aceiopsxyAT", "\u0430\u0441\u0435\u0456\u043e\u0440\u0455\u0445\u0443\u0410\u0422"),
        (ENGLISH, "ovT", "\u03bf\u03bd\u03a4"),
        (RUSSIAN, "\u0430\u0435\u043e\u0440\u0441", "aeopc"),
    ],
    ids=["two cyrillic", "many cyrillic", "greek", "latin in russian"],
)
def test_look_alike_letters_do_not_hide_a_copy(text, letters, look_alikes):
    copy = text.translate(str.maketrans(letters, look_alikes))
    found = likewise.passages([text, copy], excerpts=True)
    assert found["passage", "other_passage", "score"].rows() == [(text.strip(), copy.strip(), 1.0)]


def test_words_of_another_script_stay_as_they_are():
    texts = pl.Series(["The sign said сор and вход.", "Он купил Apple и cap.", "plain"])
    assert without_look_alikes(texts).equals(texts)


def test_line_breaks_and_hyphens_do_not_break_a_passage():
    text = Writer().text(5)
    wrapped = " ".join(word[:3] + "-\r\n" + word[3:] if at % 7 == 3 else word for at, word in enumerate(text.split()))
    assert passages([text, wrapped])["start", "end", "other_end", "score"].rows() == [
        (0, len(text) - 1, len(wrapped), 1.0)
    ]


def test_text_that_nearly_everyone_has_accuses_nobody(caplog):
    writer = Writer()
    question, copied = writer.text(3), writer.text(4)
    texts = [question + writer.text() for _ in range(6)] + [question + copied, question + copied + writer.text(4)]
    assert passages(texts)[SPAN].rows() == [(6, 7, *(len(question), len(question + copied) - 1) * 2)]
    assert "In 8 documents, left out text" in caplog.text
    assert passages(texts, summary=True)["share"][0] == pytest.approx(1, abs=0.01)
    assert len(passages(texts, common=1)) == 28
    assert passages(texts[:4], texts[4:]).is_empty()


def test_a_template_is_left_out_even_of_two_documents(write):
    writer = Writer()
    question = writer.text(3)
    texts = [question + writer.text(), question + writer.text()]
    assert len(passages(texts)) == 1
    assert passages(texts, template=write("task.txt", question.upper())).is_empty()


def test_most_of_a_class_may_copy_one_source_or_hand_in_one_essay():
    writer = Writer()
    source = writer.text(4)
    essays = [writer.around(source)[0] for _ in range(8)] + [writer.text(), writer.text()]
    assert passages(essays, [source])["id"].to_list() == list(range(8))
    assert len(passages([source] * 5)) == 10


def test_restrictions_and_one_item():
    text = Writer().text()
    rows = {"id": ["a", "b", "c"], "author": ["Ann", "ann", "Bo"], "answer": [text] * 3}
    assert passages(rows, different="author")["id", "other_id"].rows() == [("a", "c"), ("b", "c")]
    assert passages(rows, rows, same="author", to="c")["id", "other_id"].rows() == [("c", "c")]
    assert passages(rows, to="b", show="author")["other_id", "other_author"].rows() == [("a", "Ann"), ("c", "Bo")]


def test_offsets_are_in_one_column_of_a_table_a_collection_and_a_saved_index(tmp_path):
    writer = Writer()
    text = writer.text(4)
    rows = pd.DataFrame({"id": [7, 9], "title": writer.sentences(2), "body": [text, text]})
    collection = likewise.Collection(rows)
    collection.save(tmp_path / "saved.likewise")
    for found in (likewise.passages(rows), collection.passages(), likewise.passages(tmp_path / "saved.likewise")):
        assert np.asarray(found[SPAN]).tolist() == [[7, 9, 0, len(text) - 1, 0, len(text) - 1]]
    assert isinstance(collection.passages(), pd.DataFrame)


def test_soft_cosine_finds_a_copy_with_every_word_swapped_for_a_near_one():
    writer = Writer()
    text = writer.text(4)
    swapped = text.replace(" ", "x ").replace(".x", "x.")
    rng = np.random.default_rng(0)
    vectors = {word: rng.normal(size=200) for word in text.replace(".", "").split()}
    vectors |= {word + "x": vector + 0.1 * rng.normal(size=200) for word, vector in vectors.items()}
    assert passages([text, swapped]).is_empty()
    assert passages([text, swapped], measure="soft", vectors=vectors)[SPAN].rows() == [
        (0, 1, 0, len(text) - 1, 0, len(swapped) - 1)
    ]


@pytest.mark.parametrize("texts", [[""], [None, "a b"], ["...", "..."], ["the the the the the"] * 5])
def test_nothing_to_find(texts):
    assert likewise.passages(texts).columns == [*SPAN, "score"]
    assert likewise.passages(texts, texts, summary=True).is_empty()


@pytest.mark.slow
def test_the_command_lists_summarises_and_reports(run, tmp_path):
    listed = run("passages", ESSAYS).rows
    assert [(row["id"], row["other_id"]) for row in listed] == [
        ("amara.txt", "ben.txt"),
        ("amara.txt", "dmitri.txt"),
        ("ben.txt", "dmitri.txt"),
    ]
    first = listed[0]
    assert (ESSAYS / "amara.txt").read_text()[int(first["start"]) : int(first["end"])].startswith("Before Gutenberg")
    assert "other_share" in run("passages", ESSAYS, "--format", "table").out
    assert run("passages", ESSAYS, "-o", tmp_path / "report.html").status == 0
    assert "Before Gutenberg" in (tmp_path / "report.html").read_text()
    assert run("passages", ESSAYS, "--tags", "folder").refused("--text")


@pytest.mark.slow
def test_two_text_files_are_two_documents(run):
    files = ESSAYS / "amara.txt", ESSAYS / "ben.txt"
    assert set(run("passages", *files).column("other_id")) == {"ben.txt"}
    assert "Shared passages" in run("compare", "--files", *files, "--why", "--format", "table").out
    found = json.loads(run("compare", "--files", *files, "--why").column("passages")[0])
    assert "Before Gutenberg" in found[-1]["passage"]
