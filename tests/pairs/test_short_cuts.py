"""The quick ways through awkward inputs and single queries, against the general way."""

import random
import subprocess
import sys

import numpy as np
import polars as pl
import pytest
from conftest import FILMS
from hypothesis import given, settings
from hypothesis import strategies as st

import likewise

pytestmark = pytest.mark.slow

seeds = st.integers(0, 2**32)
few = settings(max_examples=10)


def texts(rng, count, words=12):
    vocabulary = [f"w{n}" for n in range(400)] + ["running", "runs", "<b>run</b>", "Café", "2,5"]
    weights = [1 / (1 + n % 400) for n in range(len(vocabulary))]
    return [" ".join(rng.choices(vocabulary, weights, k=rng.randint(0, words))) for _ in range(count)]


def with_letters(rng):
    """Form letters with a name that a few share and a number of their own, among other texts."""
    mixed = texts(rng, 100) + [f"dear n{rng.randrange(150)} your w1 parcel has left {n}" for n in range(200)]
    rng.shuffle(mixed)
    return mixed


def nearest(collection, k, allowed=True):
    scores = collection.matrix() * allowed
    np.fill_diagonal(scores, 0)
    order = np.argsort(-scores, axis=1, kind="stable")[:, :k]
    return [(row, other, scores[row, other]) for row, own in enumerate(order) for other in own if scores[row, other]]


@few
@given(seed=seeds, k=st.sampled_from([1, 4]), apart=st.booleans())
def test_neighbors_of_form_letters(seed, k, apart):
    rng = random.Random(seed)
    teams = np.array(rng.choices([0, 1], k=300))
    collection = likewise.Collection({"text": with_letters(rng), "team": teams}, text="text")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("likewise.pairs.local_joiner._FREQUENT", 30)
        patch.setattr("likewise.pairs.joiner._TIES_PER_ITEM", 2)
        found = collection.neighbors(k, different="team" if apart else None)
    assert found["id", "other_id", "score"].rows() == nearest(collection, k, teams[:, None] != teams if apart else True)


@few
@given(seed=seeds, span=st.sampled_from([0, 0.3, 2]))
def test_neighbors_within_a_narrow_span(seed, span):
    rng = random.Random(seed)
    prices = np.array([rng.randrange(600) / 10 if rng.random() < 0.9 else np.nan for _ in range(300)])
    collection = likewise.Collection(pl.DataFrame({"text": texts(rng, 300), "price": prices}), text="text")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("likewise.pairs.local_joiner._SMALLEST_WINDOW", 16)
        found = collection.neighbors(3, within=f"price:{span}")
    assert found["id", "other_id", "score"].rows() == nearest(
        collection, 3, abs(prices[:, None] - prices) <= span + 1e-9
    )


@few
@given(seed=seeds, min_score=st.sampled_from([0.05, 0.3]), keep=st.sampled_from(["first", "last"]))
def test_crowded_groups_are_the_same_by_halves(seed, min_score, keep):
    collection = likewise.Collection(with_letters(random.Random(seed)))
    expected = collection.duplicates(min_score, groups=True, keep=keep)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("likewise.linkage.duplicates.groups._FEW_ITEMS", 8)
        patch.setattr("likewise.linkage.duplicates.groups._PAIRS_PER_ITEM", 0.1)
        assert collection.duplicates(min_score, groups=True, keep=keep).equals(expected)


def test_groups_are_not_refused_for_the_pairs_that_they_never_list(monkeypatch):
    monkeypatch.setattr("likewise.values.limits.RESULT_ROWS", 500_000)
    collection = likewise.Collection([f"dear customer your parcel has left {n}" for n in range(2000)], idf="none")
    assert collection.duplicates(0.8, groups=True)["group"].to_list() == [1] * 2000


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"measure": "chars"},
        {"ngrams": 2},
        {"min_df": 3},
        {"preset": "textbook"},
        {"tags": "tag"},
        {"tags": "tag", "number": "size"},
    ],
)
@settings(max_examples=4)
@given(
    seed=seeds,
    asked=st.sampled_from([{}, {"k": 1, "why": True}, {"k": 500}, {"where": "size > 1", "min_score": 0.2}]),
)
def test_single_queries_are_the_same_from_the_inverted_index(seed, options, asked):
    rng = random.Random(seed)
    rows = {"text": texts(rng, 200), "size": rng.choices(range(4), k=200), "tag": rng.choices(["w1", "w2", ""], k=200)}
    collection = likewise.Collection(rows, text="text", **options)
    queries = [own + rng.choice([" w0", " unseen w3 unseen"]) for own in texts(rng, 4, 30)] + ["unseen"]

    def answers():
        found = [collection.similar(at, **asked) for at in range(4)]
        found += [
            own
            for query in queries
            for own in (collection.similar(query=query, **asked), collection.search(query, **asked))
        ]
        return [(table.schema, table.rows()) for table in found]

    expected = answers()
    with pytest.MonkeyPatch.context() as patch:
        for module in ("corpus.query_scorer", "search.bm25"):
            patch.setattr(f"likewise.{module}.MANY_ENTRIES", 0)
            patch.setattr(f"likewise.{module}.OFTEN", 0)
        assert collection._backend.corpus.queries.can_skip
        assert answers() == expected


def test_a_small_job_loads_no_numba_and_gives_the_same(run):
    script = """import sys, likewise.cli.main as cli
try: cli.main(sys.argv[1:])
finally: assert "numba" not in sys.modules"""
    likewise.top_k(np.eye(2))
    for arguments in (["neighbors", FILMS], ["duplicates", FILMS, "--min-score", "0.3"], ["compare", "red fox", "fox"]):
        fresh = subprocess.run([sys.executable, "-c", script, *arguments], capture_output=True, check=True)
        assert fresh.stdout.decode() == run(*arguments).out


@pytest.mark.parametrize("plain_up_to", [0, 10**9])
@pytest.mark.parametrize("items_a_query", [0, 10**9], ids=["read", "kept"])
def test_phrases_are_found_far_down_the_ranking_by_either_counter(plain_up_to, items_a_query, monkeypatch):
    monkeypatch.setattr("likewise.search.phrases._ITEMS_A_QUERY", items_a_query)
    monkeypatch.setattr("likewise.text.counter._PLAIN_UP_TO", plain_up_to)
    monkeypatch.setattr("likewise.search.phrases._MOST_ITEMS", 60)
    rows = texts(random.Random(0), 800, 30)
    found = likewise.Collection(rows).search('"w0 w1" -"w2 w0"', k=None)["id"]
    assert sorted(found) == [
        at for at, row in enumerate(rows) if " w0 w1 " in f" {row} " and " w2 w0 " not in f" {row} "
    ]


@pytest.mark.parametrize("where", [None, "n > 100"])
def test_many_queries_with_phrases_equal_a_scan_of_the_texts(where, monkeypatch):
    monkeypatch.setattr("likewise.search.searcher._KERNEL_FROM", 0)
    rng = random.Random(1)
    rows = texts(rng, 400, 30)
    collection = likewise.Collection({"text": rows, "n": list(range(400))}, text="text")
    phrases = [" ".join(f"w{rng.randrange(6)}" for _ in range(rng.randint(1, 3))) for _ in range(60)]
    asked = [
        (phrase, at % 2 == 0) for at, phrase in enumerate([*phrases, "w1 absent", "absent", "absent", "w1 absent"])
    ]
    queries = [f'w7 w2 {"" if is_required else "-"}"{phrase}"' for phrase, is_required in asked]
    found = collection.search(queries=[*queries, "w7 w2"], k=5, where=where)
    for at, (phrase, is_required) in enumerate(asked):
        every = collection.search(f"w7 w2 {phrase * is_required}", k=None, where=where)["id", "score"].rows()
        expected = [own for own in every if (f" {phrase} " in f" {rows[own[0]]} ") == is_required][:5]
        assert found.filter(query_id=at)["id", "score"].rows() == expected


def test_many_new_words_do_not_each_read_texts(monkeypatch):
    """A word such as `redsea` is looked for as the phrase of its two parts."""
    from likewise.search import phrases

    readings, read = [], phrases.TermSequences
    monkeypatch.setattr(phrases, "TermSequences", lambda *given: readings.append(len(given[2])) or read(*given))
    pairs = [(a, b) for a in ("red", "blue", "green", "grey") for b in ("sea", "hill", "road", "boat", "farm")]
    collection = likewise.Collection([f"{a} {b}" for a, b in pairs] + ["plain text"] * 1500, language="english")
    found = collection.search(queries=[a + b for a, b in pairs], k=1)
    assert found["id"].to_list() == list(range(len(pairs)))
    assert readings == [1, 1, len(collection)]
