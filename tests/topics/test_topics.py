import random

import numpy as np
import polars as pl
import pytest
from conftest import FILMS
from hypothesis import given
from hypothesis import strategies as st

import likewise
from likewise.engine.rows import Rows
from likewise.topics.centroids import Centres, Merge
from likewise.topics.partition import _natural_count
from likewise.topics.phrases import Phrases


def articles(topics, each, seed=0):
    """Texts that mix the words of their topic, which all begin alike, with words that all topics have."""
    rng = random.Random(seed)

    def words(start, count):
        return [start + "".join(rng.choices("bdfgklmnprtvz", k=5)) for _ in range(count)]

    shared, own = words("all", 300), [words(f"{chr(97 + topic)}x", 60) for topic in range(topics)]
    labels = [topic for topic in range(topics) for _ in range(each + topics - topic)]
    return [" ".join(rng.choices(own[label], k=14) + rng.choices(shared, k=20)) for label in labels], labels


def topics_of(source, **options):
    return likewise.Collection(source, language="none").topics(**options)


@pytest.mark.parametrize("count", [2, 5, pytest.param(20, marks=pytest.mark.slow)])
def test_planted_topics_are_found_named_and_numbered_by_size(count):
    texts, labels = articles(count, 40, seed=count)
    found = topics_of(texts)
    assert found.columns == ["id", "topic", "name", "fit"]
    assert found["topic"].to_list() == [label + 1 for label in labels]
    for topic, name in found["topic", "name"].unique().rows():
        assert {word[:2] for word in name.split(", ")} == {f"{chr(96 + topic)}x"}
    assert likewise.Collection(texts, language="none", threads=1).topics().equals(found)


@pytest.mark.parametrize(("asked", "count"), [(1, 1), (3, 3), (9, 9), ("coarser", 2), ("finer", 8)])
def test_a_number_of_topics_can_be_asked_for(asked, count):
    assert topics_of(articles(4, 40)[0], topics=asked)["topic"].max() == count


def test_outliers_are_listed_with_those_that_have_no_neighbour_first():
    texts, _ = articles(3, 40)
    faint = texts[0].split()[-1] + " opera aria tenor soprano libretto"
    collection = likewise.Collection([*texts, faint, "zebra", ""], language="none")
    assert collection.topics()["topic", "name"].tail(3).rows() == [(0, "(outliers)")] * 3
    summary = collection.topics(summary=True)
    assert summary["topic", "size"].rows() == [(1, 43), (2, 42), (3, 41), (0, 3)]
    assert [item[:5] for item in summary["items"][-1]] == ["[127]", "[128]", "[126]"]


def test_cosines_with_the_centres_equal_brute_force():
    from scipy import sparse

    rng = np.random.default_rng(0)
    vectors, labels = rng.random((30, 12)) * (rng.random((30, 12)) < 0.7), rng.integers(3, size=30)
    rows = Rows(sparse.csr_array(vectors[:, :8]), vectors[:, 8:], np.ones(30))
    units = vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
    expected = [
        likewise.cosine(own, units[labels == label].sum(axis=0) - own) for own, label in zip(units, labels, strict=True)
    ]
    assert Centres(rows, 1).cosines(labels) == pytest.approx(expected, abs=1e-8)


def test_embeddings_tags_and_characters_have_topics_too():
    rng = np.random.default_rng(0)
    labels = np.repeat([0, 1, 2], [50, 40, 30])
    vectors = rng.normal(size=(3, 16))[labels] + 0.4 * rng.normal(size=(120, 16))
    found = likewise.Collection(vectors).topics()
    assert found["topic"].to_list() == (labels + 1).tolist()
    assert found["name"].str.starts_with("like ").all()
    texts, labels = articles(3, 30)
    for collection in (
        likewise.Collection({"tags": [text.split() for text in texts]}, tags="tags"),
        likewise.Collection(texts, measure="chars"),
    ):
        found = collection.topics()
        assert found["topic"].to_list() == [label + 1 for label in labels]
        assert found["name"][0].startswith("ax")


def test_many_copies_of_a_few_answers():
    found = topics_of(["too expensive"] * 60 + ["friendly staff"] * 40 + ["slow delivery"] * 20, summary=True)
    assert found["size", "name"].rows() == [(60, "too expensive"), (40, "friendly staff"), (20, "slow delivery")]


@pytest.mark.parametrize("sizes", [(2,), (100,), (3, 2), (12, 4), (90, 10), (50, 50)])
def test_each_group_of_copies_is_one_topic(sizes):
    texts = [text for text, size in zip(("calm sea", "long road"), sizes, strict=False) for _ in range(size)]
    assert tuple(topics_of(texts, summary=True)["size"]) == sizes


def test_short_requests_that_share_a_subject_stay_apart():
    rng = random.Random(0)
    fillers = [f"w{number}" for number in range(20)]
    requests = [
        f"{subject} {subject}{verb}" for subject in ("card", "loan", "bill", "tax") for verb in ("lost", "late", "due")
    ]
    texts = [" ".join([request, *rng.sample(fillers, 2)]) for request in requests for _ in range(30)]
    found = topics_of(texts)["topic"].to_numpy().reshape(12, 30)
    assert sorted(found[:, 0]) == list(range(1, 13))
    assert (found == found[:, :1]).all()


@pytest.mark.parametrize(("explained", "count"), [([0.1, 0.099, 0.08, 0.07], 2), ([0.4, 0.399, 0.3, 0.2], 4)])
def test_alike_groups_are_all_merged_only_if_that_loses_little(explained, count):
    steps = zip([0.9, 0.5, 0.3, -1, -np.inf], [*explained, 0], strict=True)
    assert _natural_count([Merge(likeness, share, np.empty(0)) for likeness, share in steps]) == count


TICKETS = [
    *("Is Apple Pay down?", "I set up Apple Pay", "Apple Pay refuses my watch", "Help with apple pay", "Add Apple Pay"),
    *("My top-up failed", "The top up is late", "Cancel a top up", "Why no top up?", "One more top up"),
    *("Where is my parcel?", "Track my parcel", "They lost my parcel", "Parcel for my aunt", "Parcel at my door"),
]


def test_names_keep_phrases_whole():
    found = likewise.Collection(TICKETS, language="english").topics(topics=3)
    assert [name.split(", ")[0] for name in found["name"][::5]] == ["Apple Pay", "top up", "parcel"]
    assert found["name"][0] == "Apple Pay"


@pytest.mark.parametrize("text", ["red, wine", "red\nwine", "red - wine", "red. Wine"])
def test_a_phrase_ends_at_a_mark_or_a_line_break(text):
    assert Phrases([[text] * 5], "english").around("wine", 0) == "wine"


def test_phrases_come_neither_from_hidden_columns_nor_from_ignored_text():
    table = {"text": ["parcel late"] * 9 + ["refund ID77"] * 9, "note": ["secret parcel late"] * 9 + ["x refund"] * 9}
    collection = likewise.Collection(table, text=["text", "note"], ignore=r"ID\d+", language="english")
    view = collection.with_columns(["text"], compare_hidden=["note"])
    assert set(view.topics()["name"]) == {"parcel late", "refund"}


@pytest.mark.parametrize("texts", [["alone"], ["sea", "road"], ["", ""]])
def test_items_with_nothing_in_common_are_all_outliers(texts):
    assert set(topics_of(texts)["topic", "fit"].rows()) == {(0, 0.0)}


@pytest.mark.slow
def test_the_command(run, tmp_path):
    listed = run("topics", FILMS, "--show", "year").rows
    assert list(listed[0]) == ["id", "title", "year", "topic", "name", "fit"]
    by_title = {row["title"]: row["topic"] for row in listed}
    assert by_title["Toy Story"] == by_title["Finding Nemo"] != by_title["The Godfather"]
    assert "animation" in run("topics", FILMS, "--format", "table").out
    assert run("topics", FILMS, "--topics", "many").refused("coarser")
    assert run("topics", FILMS, "--topics", "400").refused("at most")
    for name, start in (("map.html", b"<!doctype"), ("map.png", b"\x89PNG")):
        assert run("topics", FILMS, "-o", tmp_path / name).status == 0
        assert (tmp_path / name).read_bytes().startswith(start)


def test_a_heat_map_by_topic_has_its_rows_in_blocks(run, tmp_path, monkeypatch):
    drawn = []
    monkeypatch.setattr("likewise.similarity.heat_map.draw_heat_map", lambda *arguments: drawn.extend(arguments))
    texts = ["calm sea", "desert road", "sea storm", "long road", "deep sea"]
    pl.DataFrame({"text": texts}).write_csv(tmp_path / "notes.csv")
    assert run("matrix", tmp_path / "notes.csv", "--by-topic", "-o", tmp_path / "map.png").status == 0
    scores, labels, _, blocks = drawn
    assert (labels, blocks) == (["0", "2", "4", "1", "3"], [("sea", 3), ("road", 2)])
    assert not scores[:3, 3:].any()
    assert run("matrix", tmp_path / "notes.csv", "--by-topic").refused("FILE.png")


@pytest.mark.slow
@given(st.lists(st.text("abc ", max_size=6), min_size=1, max_size=12), st.sampled_from([None, "finer", "coarser"]))
def test_any_small_collection_gets_topics_in_order_of_size(texts, asked):
    found = topics_of(texts, topics=asked)
    sizes = np.bincount(found["topic"])[1:]
    assert sorted(sizes, reverse=True) == list(sizes)
    assert sizes.all() and found["fit"].is_between(0, 1).all()


def test_a_header_and_no_rows_is_refused(run, write):
    assert run("topics", write("empty.csv", "id,text\n")).refused("no items")
