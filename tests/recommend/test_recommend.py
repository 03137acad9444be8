"""Rankings: several likes, priors, diversity, ratings, related posts, and their evaluation."""

import json
import tracemalloc

import numpy as np
import polars as pl
import pytest
from reference import assert_same
from scipy import sparse

import likewise
from likewise import Collection
from likewise.recommender import item_weights as shared_taste
from likewise.recommender.recipe import Recipe


def adds_up(table):
    sums = [sum(part["share"] for part in why) for why in table["why"]]
    return len(table) > 0 and sums == pytest.approx(table["score"].to_list(), abs=1e-7)


def test_likes_dislikes_and_queries_together(films):
    def scores(**seed):
        return dict(films.similar(**seed, k=None)["id", "score"].rows())

    alien, jaws, sea, thing = scores(to="Alien"), scores(to="Jaws"), scores(query="sea"), scores(to="The Thing")
    table = films.similar(["Alien", "Jaws"], query="sea", unlike="The Thing", why=True)
    expected = [(alien.get(i, 0) + jaws.get(i, 0) + sea.get(i, 0)) / 3 - thing.get(i, 0) / 2 for i in table["id"]]
    assert table["score"].to_list() == pytest.approx(expected, abs=1e-8) and adds_up(table)
    assert not {"Alien", "Jaws", "The Thing"} & set(table["title"])


def test_a_query_reaches_tags(films):
    table = films.similar(query="Sigourney Weaver, science fiction", k=2, why=True)
    assert {part["term"] for part in table["why"][0]} >= {"sigourney weaver", "science fiction"} and adds_up(table)


def test_diversity_changes_the_list_but_no_score(films):
    plain, diverse = films.similar("Toy Story", k=None), films.similar("Toy Story", k=3, diversity=0.7)
    assert diverse["title"][0] == "Toy Story 2" and "Toy Story 3" not in diverse["title"]
    assert set(diverse["id", "score"].rows()) < set(plain["id", "score"].rows())


def test_a_prior_favours_the_popular():
    table = Collection({"text": ["sea"] * 4, "votes": [1, 5, None, 900]}).similar(0, prior="votes", why=True)
    assert table["id"].to_list() == [3, 1, 2] and adds_up(table)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("imdb.csv", "Const,Your Rating,Date Rated,Title,IMDb Rating,Year\ntt0078748,10,2020-01-01,Alien,1,1979\n"),
        ("letterboxd.csv", "Date,Name,Year,Letterboxd URI,Rating\n2020-01-01,Alien,1980,x,5\n"),
        ("list.txt", "alien\n"),
        ("list.csv", "Alien (1979)\n"),
    ],
)
def test_one_liked_film_gives_what_similar_gives(run, films, films_csv, write, name, content):
    ran = run("recommend", films_csv, "--ratings", write(name, content))
    assert "Joined 1 of 1 rating (100%)" in ran.err and "-> Alien (1979)" in ran.err
    assert_same([(row["id"], float(row["score"])) for row in ran.rows], films.similar("Alien")["id", "score"].rows())


def test_low_ratings_push_away_and_rated_items_never_return(films, caplog):
    liked = films.recommend(["Alien", "Toy Story"], k=None)
    mixed = films.recommend({"Alien": 5, "Toy Story": 5, "Toy Story 3": 1, "Aliens": 3, "Dune": 4}, k=None, why=True)
    assert "from 1 to 5" in caplog.text and "'Dune', which fit several" in caplog.text
    assert not {"Alien", "Toy Story", "Toy Story 3", "Aliens", "Dune"} & set(mixed["title"]) and adds_up(mixed)
    assert mixed.filter(title="Toy Story 2")["score"][0] < liked.filter(title="Toy Story 2")["score"][0]
    assert films.recommend({"Alien": 4, "Jaws": 3}, scale="1-10").is_empty()


def test_reasons_name_the_liked_item(run, films_csv, write):
    ran = run("recommend", films_csv, "--ratings", write("a.txt", "Alien\nRocky"), "--why", "--format", "table")
    assert "because you liked Alien: director: ridley scott" in ran.out


CATALOGUE = {"id": list("abcdef"), "text": ["space crew", "cake", "tax law", "space crew war", "river", "sea"]}


@pytest.mark.parametrize("dense_items", [1, 100])
def test_shared_taste_blends_with_content(dense_items, monkeypatch):
    monkeypatch.setattr(shared_taste, "DENSE_ITEMS", dense_items)
    rows = [(user, item, 5) for user in range(8) for item in "ab"] + [
        (8, "c", 5),
        (8, "e", 4),
        (9, "a", 5),
        (9, "f", 1),
    ]
    ratings = pl.DataFrame(rows, ["user", "item", "rating"], orient="row")
    table = Collection(CATALOGUE).recommend(ratings, why=True)
    assert table.filter(user=9)["id"].to_list() == ["b", "d"] and adds_up(table)  # nobody has rated d
    assert table.filter(user=9).equals(Collection(CATALOGUE).recommend(ratings, user=9, why=True))


def test_ease_is_the_ridge_regression_of_each_item_on_the_others():
    likes = (np.random.default_rng(0).random((40, 6)) < 0.4).astype(float)
    weights = (
        shared_taste.Likes(sparse.csr_array(likes), None, 1).model(Recipe(walk=0)).between(np.arange(6), np.arange(6))
    )
    for item in range(6):
        rest = np.delete(likes, item, axis=1)
        fitted = np.linalg.solve(rest.T @ rest + 300 * np.eye(5), rest.T @ likes[:, item])
        assert weights[:, item] == pytest.approx(np.insert(fitted, item, 0), rel=1e-4)


@pytest.mark.slow
def test_ratings_never_join_the_wrong_items(run, write):
    ratings = write("ratings.csv", "userId,movieId,rating\n1,1,5\n1,2,4\n2,3,1\n")
    rows = "{},7,sea\n{},1,sea storm\n{},2,road\n{},3,sea\n".format
    for ids in ((1, 2, 50, 60), (1, 2, 3, 4), (1, 40, 50, 60)):
        source = write("films.csv", "id,movielens_id,text\n" + rows(*ids))
        assert run("recommend", source, "--ratings", ratings).refused("--on movieId=movielens_id")
    assert run("recommend", source, "--ratings", ratings, "--on", "movieId=movielens_id").column("id") == ["1", "60"]
    assert run("recommend", write("plain.txt", "a\nb\nc\nd"), "--ratings", ratings).refused("row numbers", "--on")


@pytest.mark.parametrize(
    ("ratings", "options", "words"),
    [
        ([{"Name": "Alien", "Year": 1999, "Rating": 5}], {}, "0 of 1"),
        ({"Alien": 500, "Jaws": 1}, {}, "scale="),
        ({"Alien": 4, "Jaws": 5, "Rocky": 45}, {}, "one is 45"),
        ({"Alien": 5}, {"scale": "ten"}, "`scale` takes"),
        ([{"user": "ann", "title": "Alien"}], {"user": "an"}, "Did you mean 'ann'"),
        ([{"a": "x", "b": "y", "c": "z"}], {}, "names the item"),
    ],
)
def test_bad_ratings(films, ratings, options, words):
    with pytest.raises(likewise.LikewiseError, match=words):
        films.recommend(ratings, **options)


def test_related_posts(run, write, tmp_path):
    write("site/posts/bread.md", "---\ntitle: Bread\ntags: [baking]\n---\nFlour, [yeast](kayak.html).\n```\nkayak\n```")
    write("site/posts/cake.md", '+++\ntitle = "Cake"\ntags = ["baking"]\n+++\nFlour {{< figure src="kayak" >}}')
    write("site/kayak.md", "# Kayak\nPaddles.")
    write("site/draft.md", "---\ndraft: true\n---\nFlour")
    write("site/_drafts/other.md", "Flour")
    ran = run("neighbors", tmp_path / "site", "--format", "keyed", "-o", tmp_path / "related.json")
    related = json.loads((tmp_path / "related.json").read_text())
    assert "2 drafts" in ran.err
    assert {path: [(post["id"], post["title"]) for post in posts] for path, posts in related.items()} == {
        "kayak.md": [],
        "posts/bread.md": [("posts/cake.md", "Cake")],
        "posts/cake.md": [("posts/bread.md", "Bread")],
    }


def test_evaluate_by_label(run, write):
    source = write("a.csv", "text,kind\nsea storm,x\nsea calm,x\nroad dust,y\nroad sea sea,y\n")
    rows = {
        row["setting"]: row for row in run("evaluate", source, "--label", "kind", "-k", 1, "--measure", "tfidf").rows
    }
    assert float(rows["baseline: chance"]["precision"]) == pytest.approx(1 / 3)
    assert (rows["tfidf"]["precision"], rows["baseline: plain counts"]["ndcg"]) == ("0.5", "0.25")


def test_evaluate_by_rated_pairs(films):
    pairs = [("1", "2", 5), ("1", "3", 4), ("1", "41", 0), ("41", "42", 3)]
    scores = [films.matrix()[int(a) - 1, int(b) - 1] for a, b, _ in pairs]
    table = films.evaluate(pairs=pairs, measure=["tfidf", "chars"])
    assert table["pearson"][1] == pytest.approx(np.corrcoef(scores, [5, 4, 0, 3])[0, 1]) and len(table) == 3


def test_evaluate_by_ratings():
    items = {"id": [f"i{n}" for n in range(12)], "text": ["sea"] * 5 + ["road"] * 7}
    rows = [(user, f"i{n + 5 * (user > 0)}", n) for user in range(3) for n in range(5)]
    table = Collection(items).evaluate(
        ratings=pl.DataFrame(rows, ["user", "item", "timestamp"], orient="row"), k=1, measure="tfidf"
    )
    assert table["ndcg"].to_list() == [0, 1, 1, 1]
    assert table["setting"].to_list()[1:] == ["ratings alone", "tfidf", "tfidf with ratings"]
    assert table["coverage"].is_between(1 / 12, 3 / 12).all()


def test_a_list_of_numeric_titles_and_what_is_not_found(films, caplog):
    assert films.recommend(["300"])["id"].equals(films.similar("title:300")["id"])
    films.recommend(["Alien", "No Such Film"])
    assert "not found: No Such Film" in caplog.text


def test_reasons_for_many_ratings_take_little_memory(monkeypatch):
    """A dense copy of the rated items' vectors would take 160 MB."""
    texts = [f"kind{n % 7} " + " ".join(f"w{n}x{own}" for own in range(20)) for n in range(1100)]
    items, ratings = Collection({"id": [f"i{n}" for n in range(1100)], "text": texts}), {f"i{n}": 5 for n in range(900)}
    items.prepare()
    tracemalloc.start()
    try:
        table = items.recommend(ratings, scale="1-5", k=120, why=True)
        assert tracemalloc.get_traced_memory()[1] < 30e6
    finally:
        tracemalloc.stop()
    monkeypatch.setattr("likewise.recommender.lists._PAIRS_AT_ONCE", 20_000)
    assert items.recommend(ratings, scale="1-5", k=120, why=True).equals(table) and len(table) == 120
