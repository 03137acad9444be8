"""The routes for topics, the map and passages, and the option for pictures. The texts are model-written."""

from pathlib import Path

import polars as pl
import pytest
from starlette.testclient import TestClient

from likewise import Collection, LikewiseError
from likewise.api.serve import Served
from likewise.server.app import create_app
from likewise.server.guard import Access
from likewise.server.offers import Offers
from likewise.server.pictures import picture_column
from likewise.server.routes import passages, topics

EXAMPLES = Path(__file__).parents[2] / "examples"
ROUTES = ("/api/topics", "/api/topics?summary=true", "/api/map", "/api/passages?to=0")
COPIED = (
    "The keeper climbed the granite tower at dusk and trimmed the wick. Gulls circled above the flooded harbour wall."
)
HIDDEN = "Secretly the auditor moved forged ledgers into the cellar vault. Secretly nobody counted those missing coins."
PRIVATE = [
    {
        "id": n,
        "title": f"Secretly {n}",
        "public": f"{('Orchard apples', 'Violin music')[n % 2]} {n}. {COPIED * (n < 2)}",
        "private": f"Secretly {('zinc', 'quartz')[n % 2]} {HIDDEN * 9 * (n < 12)}",
        "labels": f"secretly{n % 2}",
    }
    for n in range(24)
]


def client(collection, access=None, **offers):
    return TestClient(create_app(lambda: collection, "items", access or Access(), Offers(**offers)), "http://localhost")


def screens(collection):
    return {"map", "passages"}.intersection(client(collection).get("/api/collection").json()["screens"])


@pytest.fixture(scope="module")
def films():
    return Collection(EXAMPLES / "films.csv")


@pytest.fixture(scope="module")
def essays():
    return Collection(EXAMPLES / "essays")


@pytest.mark.parametrize("asked", [{}, {"topics": 3, "show": ["year"]}, {"topics": "finer", "summary": True}])
def test_topics_are_those_of_python(films, asked):
    results = client(films).get("/api/topics", params=asked).json()["results"]
    assert [{key: row[key] for key in row if key != "ref"} for row in results] == films.topics(**asked).to_dicts()


def test_a_column_of_tags_does_not_split_the_names_of_topics():
    items = Collection({"name": ["sea|storm"] * 5 + ["road|sand"] * 5}, tags="name")
    results = client(items).get("/api/topics").json()["results"]
    assert [row["name"] for row in results] == items.topics()["name"].to_list()


def test_the_map_has_the_items_and_their_topics(films):
    points, topics = client(films).get("/api/map?topics=4").json().values()
    assert points["topic"] == films.topics(topics=4)["topic"].to_list() and points["title"] == films.titles
    assert topics["name"] == films.topics(topics=4, summary=True)["name"].to_list()


@pytest.mark.slow
def test_passages_are_those_of_python(essays):
    api, counts = client(essays), []
    for name in essays.ids:
        answer = api.get("/api/passages", params={"to": f"id:{name}"}).json()
        found = [(answer["item"]["id"], p["other"]["id"], *span) for p in answer["results"] for span in p["passages"]]
        assert sorted(found) == sorted(essays.passages(to=name).rows())
        first = api.get("/api/passages", params={"to": name, "k": 1}).json()
        assert first["results"] == answer["results"][:1] and first["omitted"] == len(answer["results"][1:])
        strict = api.get("/api/passages", params={"to": name, "min_score": 0.99}).json()
        assert len(strict["results"]) == len(essays.passages(to=name, min_score=0.99, summary=True))
        counts.append(len(found))
    assert min(counts) == 0 and max(counts) > 1


@pytest.mark.slow
@pytest.mark.parametrize("saved", [False, True])
@pytest.mark.parametrize("shown", ["public", "id"])
def test_nothing_comes_from_hidden_columns(tmp_path, saved, shown):
    whole = Collection(PRIVATE, id="id", title="title", text=["public", "private"], tags="labels")
    if saved:
        whole.save(tmp_path / "index")
        whole = Collection(tmp_path / "index")
    assert all("secretly" in client(whole).get(route).text.lower() for route in ROUTES)
    api = client(whole.with_columns([shown]))
    answers = [api.get(route) for route in (*ROUTES, "/api/passages?to=Secretl", "/api/topics?show=private")]
    assert [each.status_code for each in answers] == [200, 200, 200, 200 if shown == "public" else 400, 404, 400]
    assert not [word for word in ("secretly", "zinc", "quartz") for each in answers if word in each.text.lower()]
    if shown == "public":
        assert "Orchard apples" in answers[1].text and [
            pair["other"]["id"] for pair in answers[3].json()["results"]
        ] == ["1"]
    assert screens(whole) == {"map", "passages"} and screens(whole.with_columns([shown])) == {"map"}


@pytest.mark.parametrize("route", ROUTES)
def test_the_token_is_needed(essays, route):
    assert client(essays, Access(token="key")).get(route).status_code == 401


def test_screens_suit_the_data(films, essays, monkeypatch):
    assert screens(films) == {"map"} and screens(essays) == {"passages"}
    monkeypatch.setattr(topics, "_EXTRA", ("a_package_that_is_missing",))
    assert screens(films) == set()
    assert "extra 'topics'" in client(films).get("/api/map").json()["detail"]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("limit", "route", "status", "words"),
    [
        ((topics, "MOST_ITEMS"), "/api/topics", 400, "limit of 2 items"),
        ((topics, "MOST_ITEMS"), "/api/map", 400, "limit of 2 items"),
        ((passages, "MOST_TEXT_BYTES"), "/api/passages?to=0", 400, "collection's text is past"),
        ((passages, "MOST_ITEM_BYTES"), "/api/passages?to=0", 400, "item's text is past"),
        (None, "/api/passages?to=0&k=101", 422, "100"),
        (None, "/api/passages?to=nothing", 404, "nothing"),
        (None, "/api/passages?to=0&template=a.txt", 422, "template"),
        (None, "/api/topics?topics=100000", 400, "coarser or finer"),
        (None, "/api/topics?show=nothing", 400, "nothing"),
        (None, "/api/topics?map=a.html", 422, "map"),
    ],
)
def test_refusals_come_before_slow_work(monkeypatch, limit, route, status, words):
    monkeypatch.delattr(topics, "topics_of")
    monkeypatch.delattr(passages, "read_wording")
    if limit:
        monkeypatch.setattr(*limit, 2)
    response = client(Collection(["sea storm", "calm sea", "long road"])).get(route)
    assert response.status_code == status and words in response.json()["detail"]


def pictured(**columns):
    return Collection(pl.DataFrame({"text": ["sea storm", "calm sea", "long road"], **columns}), text="text")


def test_images_of_other_hosts_are_allowed_only_with_the_option():
    items = pictured(Art=["http://127.0.0.1/a.png", None, "javascript:alert(1)"])
    off, on = client(items), client(items, pictures="art")
    assert [api.get("/api/collection").json()["pictures"] for api in (off, on)] == [None, "Art"]
    policy = off.get("/").headers["content-security-policy"]
    assert "img-src" not in policy and policy.startswith("default-src 'self';")
    assert on.get("/").headers["content-security-policy"] == f"{policy}; img-src 'self' http: https:"
    assert on.get("/").headers["referrer-policy"] == "no-referrer"


def test_a_wrong_column_of_pictures_is_refused():
    items = pictured(art=["http://127.0.0.1/a.png"] * 3)
    for collection, offers, words in (
        (items, {"pictures": "arts"}, "Did you mean 'art'"),
        (items, {"pictures": "text"}, "'text' has none"),
        (items.with_columns(["text"]), {"pictures": "art", "show": ("text",)}, "not among those shown"),
    ):
        with pytest.raises(LikewiseError, match=words):
            client(collection, **offers)


@pytest.mark.parametrize(
    ("name", "cell", "is_found"),
    [
        ("link", "https://127.0.0.1/a.JPG?width=90", True),
        ("cover_url", "http://127.0.0.1/covers/12", True),
        ("link", "http://127.0.0.1/films/12", False),
        ("poster", "/a.jpg", False),
    ],
)
def test_a_column_of_pictures_is_noticed(name, cell, is_found):
    assert picture_column(Served(pictured(**{name: [cell, "", None]}))) == (name if is_found else None)
