"""Logs with their own column names and no catalogue, and the choice of the model. The logs are made up."""

import numpy as np
import polars as pl
import pytest
from scipy import sparse

import likewise
from likewise import Collection
from likewise.recommender import cooccurrence
from likewise.schema.logs import log_columns

BASKETS = [(1, "tea"), (1, "milk"), (2, "tea"), (2, "milk"), (2, "jam"), (3, "tea"), (4, "bread"), (4, "jam")]


def log_of(people=300, items=120, each=14, seed=0):
    """Each person has items of one of six tastes, rated high, and a few others, rated low."""
    rng, rows = np.random.default_rng(seed), []
    for person in range(people):
        own = rng.choice(np.arange(person % 6, items, 6), each - 4, replace=False)
        others = rng.choice(np.setdiff1d(np.arange(items), np.arange(person % 6, items, 6)), 4, replace=False)
        rows += [(person + 1, item + 1, rng.integers(7, 11)) for item in own]
        rows += [(person + 1, item + 1, rng.integers(1, 4)) for item in others]
    return pl.DataFrame(rows, ["user", "item", "rating"], orient="row")


@pytest.mark.parametrize(
    "header",
    [
        ["visitorid", "itemid", "user_rating"],
        ["uid", "Anime_ID", "Feedback"],
        ["User-ID", "Titel", "Book-Rating"],
        ["Campo A", "Campo B", "Campo C"],
    ],
)
def test_ratings_under_any_header(header):
    log = log_of(40)
    log.columns = header
    assert log_columns(log, None)[:4] == (*header, False)
    assert log_columns(log[[header[1], header[0], header[2]]], None)[:3] == tuple(header)


def test_counts_dates_and_other_columns():
    rng, log = np.random.default_rng(0), log_of(40)
    log = log.select(
        id=pl.int_range(pl.len()),
        wann=1_600_000_000 + pl.int_range(pl.len()) * 77,
        wer="user",
        was="item",
        jahr=1990 + pl.col("item") % 20,
        oft=rng.geometric(0.5, len(log)),
    )
    assert log_columns(log, None) == ("wer", "was", "oft", True, "wann")
    assert log_columns(log, "was,wer")[:3] == ("was", "wer", None)


@pytest.mark.slow
@pytest.mark.parametrize("who", ["order_id", "session_id", "visitorid", "uid", "Korb"])
def test_a_log_needs_no_catalogue(run, write, who):
    path = write("log.csv", pl.DataFrame(BASKETS, [who, "was"], orient="row").write_csv())
    ran = run("recommend", path, "--user", 3)
    assert ran.column("id") == ["milk", "jam"]
    assert run("recommend", path, "--ratings", path, "--user", 3).out == ran.out
    assert run("also-liked", path, "bread").column("id") == ["jam"]
    assert run("evaluate", path, "--ratings", path).column("setting")[1:] == ["ratings alone"]


def test_a_higher_count_weighs_more():
    rows = [
        ("u1", "tea", 2),
        ("u1", "coffee", 40),
        ("u2", "tea", 1),
        ("u2", "scone", 1),
        ("u3", "coffee", 1),
        ("u3", "cake", 1),
    ]
    log = pl.DataFrame(rows, ["user", "item", "quantity"], orient="row")
    assert likewise.recommend(log, user="u1")["id"].to_list() == ["cake", "scone"]
    log[1, "quantity"] = None
    assert likewise.recommend(log, user="u1")["id"].to_list() == ["scone", "cake"]


@pytest.mark.parametrize("header", ["", "product\n"])
def test_a_catalogue_of_one_column(run, write, header):
    log = write("log.csv", "user,item\na,milk\na,bread\nb,milk\nb,Eggs\nc,bread\n")
    assert run("recommend", write("items.csv", f"{header}milk\nbread\neggs\n"), "--ratings", log, "--user", "c").column(
        "id"
    ) == ["milk"]


@pytest.mark.parametrize("on", [None, "was=Nummer"])
def test_the_join_is_found_by_values_and_results_have_its_ids(on):
    items = {"name": ["red tea", "blue milk", "old jam"], "genre": ["a", "b", "c"], "Nummer": [502, 500, 501]}
    log = {"customer": ["a", "a", "b"], "was": [502, 500, 502]}
    assert Collection(items).recommend(log, on=on, user="b")["id"].to_list() == [500]


def test_one_persons_list_is_no_log(run, write):
    assert run("recommend", write("a.csv", "title,rating\nAlien,5\nJaws,5\n")).refused("--rating-columns", "--ratings")


@pytest.mark.slow
def test_the_model_is_chosen_told_and_kept(caplog, tmp_path):
    log, rng = log_of(), np.random.default_rng(1)
    texts = [f"word{rng.integers(9)} word{rng.integers(9)}" for _ in range(120)]  # they say nothing about taste
    items = Collection({"id": range(1, 121), "text": texts})
    table = items.recommend(log, why=True, user=range(1, 21))
    assert "hidden likes" in caplog.text and "content 0." in caplog.text
    assert ((table["user"] - table["id"]) % 6 == 0).mean() > 0.95
    assert [sum(part["share"] for part in why) for why in table["why"]] == pytest.approx(
        table["score"].to_list(), abs=1e-7
    )
    assert Collection({"id": range(1, 121), "text": texts}).recommend(log, why=True, user=range(1, 21)).equals(table)
    items.learn(log)
    items.save(tmp_path / "a.likewise")
    alone = likewise.open(tmp_path / "a.likewise").recommend(log.filter(user=1).drop("user"), scale="1-10")
    assert alone["score"].to_list() == pytest.approx(table.filter(user=1)["score"].to_list(), abs=1e-6)


@pytest.mark.slow
def test_a_new_item_gets_in_by_content():
    texts = [f"taste{item % 6} own{item}" for item in range(120)]
    items = Collection({"id": range(1, 122), "text": [*texts, "taste0"]})
    assert 121 in items.recommend(log_of(), user=1, k=12)["id"]


@pytest.mark.slow
def test_recent_rows_count_for_more_if_tastes_change(caplog):
    rng, rows = np.random.default_rng(0), []
    for person in range(400):
        tastes = [person % 6] * 12 + [(person + 1 + person // 6 % 5) % 6] * 8
        rows += [(person, taste + 6 * rng.integers(30), f"2024-01-{day + 1:02}") for day, taste in enumerate(tastes)]
    table = likewise.recommend(
        pl.DataFrame(rows, ["user", "item", "day"], orient="row").sample(fraction=1, shuffle=True, seed=0)
    )
    assert "half-life" in caplog.text
    assert (table["id"] % 6 == (table["user"] + 1 + table["user"] // 6 % 5) % 6).mean() > 0.8


@pytest.mark.parametrize("seed", range(5))
def test_the_counts_equal_brute_force(seed, monkeypatch):
    monkeypatch.setattr(cooccurrence, "_LINKS", 4)
    monkeypatch.setattr(cooccurrence, "_ITEMS_AT_ONCE", 5)
    rng = np.random.default_rng(seed)
    matrix = (rng.random((30, 12)) < 0.3) * (0.1 + rng.random((30, 12)))
    matrix[0] = 1
    assert cooccurrence.gram(sparse.csr_array(matrix), 2) == pytest.approx(np.triu(matrix.T @ matrix), rel=1e-5)
    sums = matrix.sum(axis=0)
    walks = (matrix / sums).T @ (matrix / np.maximum(matrix.sum(axis=1, keepdims=True), 1e-9)) / np.sqrt(sums)
    np.fill_diagonal(walks, 0)
    walks[walks < np.sort(walks)[:, -4, None]] = 0
    assert cooccurrence.walk(sparse.csr_array(matrix), 2).toarray() == pytest.approx(walks, rel=1e-5)
