"""A model of many people's ratings, kept with a collection, in an index and behind the HTTP API."""

import pickle
from pathlib import Path

import httpx
import numpy as np
import polars as pl
import pytest

import likewise
from likewise import Collection, LikewiseError
from likewise.recommender import item_weights as shared_taste
from likewise.store import item_weights as taste
from likewise.store.container import transaction

ITEMS = {"id": [f"film{n}" for n in range(12)], "text": [f"word{n} theme{n % 3}" for n in range(12)]}
LIKES = np.argwhere(np.random.default_rng(0).random((30, 12)) < 0.3)
RATINGS = pl.DataFrame([{"user": f"person{u}", "item": f"film{i}", "rating": 5} for u, i in LIKES])
OWN = dict(RATINGS.filter(user="person0").select("item", "rating").rows())


@pytest.fixture
def items(monkeypatch):
    monkeypatch.setattr(shared_taste, "DENSE_ITEMS", 8)  # so that there are sparse links too
    items = Collection(ITEMS, text="text")
    items.learn(RATINGS, scale="1-5")
    return items


@pytest.fixture
def path(items, tmp_path):
    items.save(path := tmp_path / "films.likewise")
    return path


def liked(items, to="film1"):
    return dict(items.also_liked(to, k=20)["id", "score"].rows())


def test_a_newcomer_gets_the_list_of_a_member_with_the_same_ratings(items, path):
    expected = items.recommend(RATINGS, user="person0", scale="1-5")
    assert expected["score"].to_list() != Collection(ITEMS).recommend(OWN, scale="1-5")["score"].to_list()
    for own in (
        items,
        likewise.open(path),
        pickle.loads(pickle.dumps(items)),
        items.with_columns("id", compare_hidden="text"),
    ):
        found = own.recommend(OWN, scale="1-5", why=True)
        assert found["id"].equals(expected["id"])
        assert np.allclose(found["score"], expected["score"], atol=1e-6)
    assert b"person" not in path.read_bytes()


@pytest.mark.parametrize("saved", [False, True])
def test_the_model_follows_changes_to_the_items(items, path, saved):
    items = likewise.open(path) if saved else items
    before = liked(items)
    del before[gone := next(iter(before))]
    items.remove(gone)
    assert liked(items) == before
    items.add([{"id": gone, "text": "another film"}])
    assert (liked(items), liked(items, gone)) == (before, {})
    items.remove(items.ids)
    items.add(ITEMS)
    assert liked(items) == {}
    items.learn(RATINGS, scale="1-5")
    assert liked(items)


@pytest.mark.slow
def test_the_command_and_the_service(run, serve, tmp_path):
    path, ratings = tmp_path / "films.likewise", tmp_path / "ratings.csv"
    Collection(ITEMS, text="text").save(path)
    RATINGS.write_csv(ratings)
    with httpx.Client(
        base_url=serve(path, "--show", "id", "--compare-hidden", "text"), trust_env=False, timeout=60
    ) as api:
        assert "learned no ratings" in api.get("/api/also-liked?to=film1").json()["detail"]
        run("index", "learn", path, ratings, "--scale", "1-5")
        items = likewise.open(path)
        assert (items.check(), items.info()["learned_ratings"]) == (12, True)
        found = api.get("/api/also-liked?to=film1&k=20").json()["results"]
        assert {each["id"]: each["score"] for each in found} == liked(items)
        answer = api.post("/api/recommend", json={"ratings": OWN, "scale": [1, 5], "why": True})
        expected = items.recommend(OWN, scale="1-5")["id", "score"].rows()
        assert [(each["id"], each["score"]) for each in answer.json()["results"]] == expected
        assert not any(word in answer.text for word in ("user", "person", "theme"))
        assert api.get("/api/also-liked?to=nothing").status_code == 404
        for bad in ({"ratings": str(ratings)}, {"ratings": {}}, {"user": "person0"}, {"scale": [5, 1]}):
            assert api.post("/api/recommend", json={"ratings": OWN, "scale": [1, 5]} | bad).status_code in (400, 422)


def test_one_person_is_too_few_to_learn_from(items):
    with pytest.raises(LikewiseError, match="one person's"):
        items.learn(OWN, scale="1-5")


def test_weights_that_make_no_sense_are_damage(path):
    with transaction(path, "write") as container:
        manifest = container.manifest()[1]
        manifest["taste"]["dense"] = container.put(taste.packed_array(np.zeros((99, 99), np.float32)))
        container.set_manifest(manifest, [row[0] for row in container._connection.execute("SELECT digest FROM blobs")])
    with pytest.raises(LikewiseError, match="damaged"):
        likewise.open(path).check()


def test_a_model_that_an_earlier_release_learned_gives_its_answers():
    items = likewise.open(Path(__file__).parents[1] / "saved" / "format-1-learned.likewise")
    assert items.also_liked("a")["id", "score"].rows() == [("c", 0.006622517)]
    assert items.recommend({"a": 5}, scale="1-5")["id", "score"].rows() == [("c", 0.7), ("b", 0.3)]
