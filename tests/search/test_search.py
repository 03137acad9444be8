"""`search` against a plain BM25, and its syntax, files, reasons and route."""

import math
import random
from collections import Counter

import numpy as np
import polars as pl
import pytest
from fastapi.testclient import TestClient

import likewise
from likewise import Collection, LikewiseError
from likewise.cli.main import main
from likewise.search import searcher as search
from likewise.server.app import create_app
from likewise.server.guard import Access

WORDS = [a + b for a in "bcdfg" for b in ("ax", "ex", "ix", "ox")]
SHIPS = [
    {"id": "a", "text": "The old ship sank in a storm", "crew": ["Ann Lee", "Bo Storm"], "year": 1900},
    {"id": "b", "text": "Ships, old and new", "crew": ["Lee Ann"], "year": 1950},
    {"id": "c", "text": "A storm at -18 degrees", "crew": ["Ann", "Lee"], "year": 2000},
    {"id": "d", "text": None, "crew": [], "year": 2010},
]


@pytest.fixture
def ships():
    return Collection(SHIPS, text="text", tags="crew", language="english")


def drawn(rng, least, most):
    return rng.choices(WORDS, [1 / (1 + at) for at in range(len(WORDS))], k=rng.randint(least, most))


def plain_bm25(bags, query, df=None):
    df = df or Counter(word for bag in bags for word in bag)
    mean = sum(bag.total() for bag in bags) / len(bags)

    def weight(word, bag):
        idf = math.log(1 + (len(bags) - df[word] + 0.5) / (df[word] + 0.5))
        return idf * bag[word] / (bag[word] + 1.5 * (0.25 + 0.75 * bag.total() / mean))

    return [sum(weight(word, bag) for word in query) for bag in bags]


def assert_ranked(found, scores, k):
    order = sorted((at for at, score in enumerate(scores) if score), key=lambda at: (-round(scores[at], 9), at))[:k]
    assert found["id"].to_list() == order
    assert found["score"].to_list() == pytest.approx([scores[at] for at in order], abs=1e-7)
    assert found["rank"].to_list() == list(range(1, len(order) + 1))
    assert [sum(part["share"] for part in why) for why in found["why"]] == pytest.approx(found["score"], abs=1e-8)


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(20))
def test_search_equals_a_plain_bm25(seed, monkeypatch):
    rng = random.Random(seed)
    monkeypatch.setattr(search, "_KERNEL_FROM", seed % 2 * 10**9)
    monkeypatch.setattr(search, "_QUERIES_AT_ONCE", 4)
    size, k, weight = rng.choice([1, 7, 400]), rng.choice([1, 5, None]), rng.choice([1, 2.5])
    rows = [(drawn(rng, 1, 3), drawn(rng, 0, 30), sorted(set(drawn(rng, 0, 2)))) for _ in range(size)]
    source = [{"head": " ".join(a), "body": " ".join(b), "tags": c, "n": at} for at, (a, b, c) in enumerate(rows)]
    collection = Collection(source, text={"head": weight, "body": 1}, tags="tags", language="none")
    bags = [Counter({word: weight * n for word, n in Counter(a).items()}) + Counter(b + c) for a, b, c in rows]
    asked = [(drawn(rng, 1, 5), drawn(rng, 0, 2) * (at % 2), rng.sample(WORDS, at % 3)) for at in range(9)]
    texts = [f'{" ".join(words)} unseen "{" ".join(phrase)}" -{" ".join(out)}' for words, phrase, out in asked]
    texts = [text.replace('""', "") for text in texts]
    found = collection.search(queries=texts, k=k, why=True, where=f"n >= {seed % 3}")

    def holds(row, phrase):
        return not phrase or any(f" {' '.join(phrase)} " in f" {' '.join(run)} " for run in (*row[:2], *zip(row[2])))

    for at, (words, phrase, out) in enumerate(asked):  # only the first word of `out` has a minus
        passing = [n >= seed % 3 and holds(r, phrase) and not (out and holds(r, out[:1])) for n, r in enumerate(rows)]
        scores = np.multiply(plain_bm25(bags, words + phrase + out[1:]), passing).tolist()
        assert_ranked(found.filter(query_id=at), scores, k)


def test_search_equals_bm25s_given_the_same_tokens():
    bm25s, rng = pytest.importorskip("bm25s"), random.Random(0)
    items, peer = [drawn(rng, 1, 40) for _ in range(200)], bm25s.BM25(dtype="float64")
    peer.index(items, show_progress=False)
    collection = Collection([" ".join(item) for item in items], language="none")
    for query in (drawn(rng, 1, 6) for _ in range(10)):
        assert_ranked(collection.search(" ".join(query), k=None, why=True), peer.get_scores(query).tolist(), None)


def test_context_adds_half_of_the_nearest_items_mean_counts():
    rng = random.Random(0)
    items = [drawn(rng, 3, 20) for _ in range(60)]
    texts, bags = [" ".join(item) for item in items], [Counter(item) for item in items]
    near = Collection(texts, language="none").neighbors(10)
    for at, other, share in near.select("id", "other_id", pl.col("score") / pl.col("score").sum().over("id")).rows():
        bags[at].update({word: share * count / 2 for word, count in Counter(items[other]).items()})
    found = Collection(texts, language="none", measure="context").search("gox fix", k=None, why=True)
    assert_ranked(found, plain_bm25(bags, ["gox", "fix"], Counter(word for item in items for word in set(item))), None)
    assert "(borrowed)" in found["why"].explode().struct["other_term"]


def test_semantic_blends_the_cosine_in():
    class Model:
        def encode(self, texts):
            return np.array([[3.0, 4.0] if "ship" in text else [1.0, 0.0] for text in texts])

    collection = Collection(["old ship", "calm sea"], measure="semantic", model=Model(), language="english")
    assert_ranked(collection.search("ship", why=True), [1, 0.7 * 0.6], 10)
    assert collection.search("ship -sea")["id"].to_list() == [0]


@pytest.mark.parametrize(
    ("query", "ids"),
    [
        ("ship", "ab"),
        ('"old ships"', "a"),
        ("“old ship”", "a"),
        ('ship -"old ship"', "b"),
        ("-storm ship", "b"),
        ("ship -unseen", "ab"),
        ('"ann lee"', "a"),
        ('"storm ann"', ""),
        ('ship "unseen"', ""),
        ('ship "old unseen"', ""),
        ('"ship old', "ab"),
        ("-18", "c"),
        ("new-ship", "ab"),
        ("?!", ""),
        ('ship "unseen" -old' + " word" * 20, "ab"),
    ],
)
def test_phrases_and_exclusions(ships, query, ids):
    assert "".join(sorted(ships.search(query)["id"])) == ids


def test_mistakes_are_named(ships):
    for query, options, message in [
        (None, {}, "what to look for"),
        ("a", {"queries": ["b"]}, "either"),
        ("-ship", {}, "no word"),
        (None, {"queries": {"a": ["x"], "b": ["y"]}}, "'query' or 'text'"),
        (None, {"queries": {"id": [1, 1], "text": ["x", "y"]}}, "row 2"),
    ]:
        with pytest.raises(LikewiseError, match=message):
            ships.search(query, **options)


def test_a_minimum_may_pass_1(ships):
    assert ships.search("sank " * 9 + "ship", min_score=2)["id"].to_list() == ["a"]


def test_a_changed_index_equals_a_fresh_build(ships, tmp_path):
    Collection(SHIPS[:2], text="text", tags="crew", language="english").save(tmp_path / "ships.likewise")
    saved = likewise.open(tmp_path / "ships.likewise")
    saved.search("storm")
    saved.add(SHIPS[2:])
    assert saved.search('storm -"lee ann"', why=True).equals(ships.search('storm -"lee ann"', why=True))


def test_the_command_takes_a_leading_minus_and_a_file(tmp_path, capsys, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "ships.txt").write_text("old ship\nnew ship\n")
    (tmp_path / "asked.txt").write_text("new\nnothing\nold, ship -new\n")
    for arguments, start in [
        (["-old ship"], ["rank,id", "1,1"]),
        (["--queries", "asked.txt"], ["query_id", "0,1", "2,1"]),
    ]:
        with pytest.raises(SystemExit) as ended:
            main(["search", "ships.txt", *arguments, "-k", "5"])
        lines = capsys.readouterr().out.splitlines()
        assert ended.value.code == 0
        assert all(line.startswith(own) for line, own in zip(lines, start, strict=True))


def test_evaluate_gives_graded_ndcg(ships):
    queries = {"id": ["q", "r", "unjudged"], "text": ["sank ship", "nothing", "old"]}
    judged = {"query_id": ["q", "q", "q", "r"], "doc_id": ["a", "b", "c", "d"], "relevance": [1, 2, 0, 1]}
    table = ships.evaluate(queries=queries, judgements=judged, measure="tfidf", k=2)
    assert table.rows() == [("tfidf", 0.5, pytest.approx((1 + 2 / math.log2(3)) / (2 + 1 / math.log2(3)) / 2))]
    with pytest.raises(LikewiseError, match="both"):
        ships.evaluate(queries=queries)


def test_the_route_has_limits_and_reaches_only_shown_columns(ships):
    client = TestClient(create_app(lambda: ships.with_columns(["text"]), "ships", Access()), "http://localhost")

    def ids(query):
        return sorted(item["id"] for item in client.get("/api/search", params={"query": query}).json()["results"])

    assert [ids("ann"), ids('ship "ann lee"'), ids("ship -bo")] == [[], [], ["a", "b"]]
    found = client.post("/api/search", json={"query": "storm", "why": True}).json()["results"]
    assert {part["field"] for item in found for part in item["why"]} == {"text"}
    for asked in [{"show": "crew"}, {"where": "year > 1"}, {"queries": "a.txt"}, {"k": 1001}, {"query": "a" * 1001}]:
        assert client.get("/api/search", params={"query": "ship"} | asked).status_code in (400, 422)


def test_with_inferred_roles_the_title_is_searched(run, films_csv):
    assert run("search", films_csv, "jaws").column("title")[0] == "Jaws"
    assert run("search", films_csv, '"toy story" -2 -3').column("title")[0] == "Toy Story"
    assert run("search", films_csv, "jaws", "--text", "synopsis").rows == []


def test_context_takes_a_field_whose_weight_is_a_fraction():
    rows = {"text": ["storm at sea", "desert road", "sea wall"], "code": ["wave", "dust", "wave"]}
    found = likewise.Collection(rows, text=["text", "code:0.1"], measure="context").search("storm")
    assert found["id"].to_list() == [0, 2]
