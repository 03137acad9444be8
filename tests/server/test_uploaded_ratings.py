"""A person's export is joined in memory, as the command joins it, and nothing of it is kept."""

import gc
import io
import logging
import tempfile
import zipfile

import pytest
from fastapi.testclient import TestClient

import likewise
from likewise.server.app import create_app
from likewise.server.guard import Access
from likewise.values.caching import cached_on_owner

FILMS = "examples/films.csv"
IMDB = "Const,Your Rating,Title,Year\ntt0078748,9,Alien,1979\ntt0114709,2,Toy Story,1995\ntt0073195,8,Jawz,1975\n"
LETTERBOXD = "Date,Name,Year,Letterboxd URI,Rating\n2020-01-01,Alien,1979,x,4.5\n2020-01-02,Jaws,1975,y,1\n"
GOODREADS = (
    "Book Id,Title,Author,My Rating,Exclusive Shelf\n901,Alien,A. Foster,5,read\n902,Aliens,A. Foster,0,to-read\n"
)


def zipped(**files):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in files.items():
            archive.writestr(f"{name}.csv", text)
    return buffer.getvalue()


def client_of(collection, token=None):
    return TestClient(create_app(lambda: collection, "films", Access(token=token)), base_url="http://localhost")


@pytest.fixture(scope="module")
def films():
    return likewise.Collection(FILMS)


@pytest.fixture(scope="module")
def client(films):
    return client_of(films)


def listed(client, account, **options):
    likings = {each["ref"]: each["liking"] for each in account["rated"]}
    return client.post("/api/ratings/recommend", json={"likings": likings, **options}).json()["results"]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("imdb.csv", IMDB.encode()),
        ("imdb.csv", IMDB.encode("utf-16")),
        ("letterboxd.zip", zipped(ratings=LETTERBOXD, watched="Name\nHeat\n")),
        ("goodreads.csv", GOODREADS.encode()),
        ("list.txt", b"Alien\nJaws\n"),
        ("list.csv", b"Alien\nJaws\n"),
    ],
    ids=range(6),
)
def test_the_list_is_that_of_the_file(client, films, tmp_path, name, content):
    (tmp_path / name).write_bytes(content)
    account = client.post(
        "/api/ratings/join", params={"format": name[-3:].replace("zip", "csv")}, content=content
    ).json()
    expected = films.recommend(tmp_path / name, k=8, where="year > 1980", why=True).select("id", "score", "why").rows()
    results = listed(client, account, k=8, where="year > 1980", why=True)
    assert expected and [(each["id"], each["score"], each["why"]) for each in results] == expected


def test_learned_ratings_count_too(tmp_path):
    films = likewise.Collection(FILMS)
    films.learn({"user": ["Ann", "Ann", "Bo", "Bo"], "item": ["Alien", "Toy Story", "Alien", "Heat"]})
    (tmp_path / "imdb.csv").write_text(IMDB, encoding="utf-8")
    client = client_of(films)
    results = listed(client, client.post("/api/ratings/join", content=IMDB).json())
    assert [(each["id"], each["score"]) for each in results] == films.recommend(tmp_path / "imdb.csv")[
        "id", "score"
    ].rows()


def test_each_row_is_accounted_for():
    client = client_of(likewise.Collection({"title": ["Heat", "Heat", "Alien"], "text": ["cops", "desert", "egg"]}))
    account = client.post(
        "/api/ratings/join?scale=1-5", content="title,rating\nAlien,5\nHeat,4\nAlein,1\nQqq,2\nZzz,3\n"
    ).json()
    assert [account[name] for name in ("rows", "joined", "ambiguous", "missed", "doubtful")] == [5, 1, 1, 3, True]
    assert [(each["title"], each["liking"]) for each in account["rated"]] == [("Alien", 1), ("Heat", 0), ("Heat", 0)]
    assert [(row["name"], row["liking"], [each["ref"] for each in row["nearest"]]) for row in account["unjoined"]] == [
        ("Heat", 0.5, ["id:0", "id:1"]),
        ("Alein", -1, ["id:2"]),
        ("Qqq", -0.5, []),
        ("Zzz", 0, []),
    ]


@pytest.mark.parametrize("content", ["title,rating\nQqq,4\n", "id,rating\n999999,4\n", "title,rating\n,4\n"])
def test_a_file_with_nothing_to_join_has_an_account(client, content):
    account = client.post("/api/ratings/join", content=content).json()
    assert (account["missed"], account["rated"], account["doubtful"]) == (1, [], True)


@pytest.mark.parametrize(("likings", "count"), [({"id:1": 1, "id:none": 1}, 10), ({"id:none": 1}, 0)])
def test_items_that_are_gone_are_named(client, likings, count):
    answer = client.post("/api/ratings/recommend", json={"likings": likings}).json()
    assert (len(answer["results"]), answer["gone"]) == (count, ["id:none"])


def test_a_real_export_passes_the_limits_of_other_routes(client):
    content = "Title,My Rating,My Review\n" + f"Alien,5,{'word ' * 200}\n" * 1500
    assert client.post("/api/ratings/join", content=content).json()["joined"] == 1500
    assert client.post("/api/recommend", content=content).status_code == 413


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (lambda: b"x" * 20_000_001, "limit of 20,000,000 bytes"),
        (lambda: zipped(ratings="a\n" * 10_000_001), "unpacks past the limit"),
        (lambda: "title,rating\n" + "Alien,5\n" * 20_001, "limit of 20,000 rows"),
        (lambda: "," * 100_001, "limit of 100,000 bytes"),
        (lambda: "title," + ",".join(f"c{n}" for n in range(200)) + "\nAlien" + ",1" * 200, "limit of 200 columns"),
        (lambda: zipped(ratings=IMDB)[:-30], "cannot be read"),
        (lambda: zipped(a=IMDB, b=IMDB), "holds 2 files"),
        (lambda: b"PAR1" + bytes(100), "not CSV or plain text"),
        (lambda: b"", "is empty"),
        (lambda: "title,rating\n", "no ratings"),
        (lambda: "user,title,rating\nAnn,Alien,5\nBo,Jaws,1\n", "names 2 people"),
    ],
)
def test_refusals(client, content, message):
    response = client.post("/api/ratings/join", content=content())
    assert response.status_code in (400, 413) and message in response.json()["detail"]


def test_a_path_is_only_a_title(client):
    account = client.post("/api/ratings/join", content="examples/ratings.csv").json()
    assert [row["name"] for row in account["unjoined"]] == ["examples/ratings.csv"]
    assert client.post("/api/ratings/join?ratings=examples/ratings.csv", content=IMDB).status_code == 422


@pytest.mark.slow
def test_nothing_is_kept(client, caplog, monkeypatch, tmp_path):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "missing"))  # so no temporary file can be made
    caplog.set_level(logging.DEBUG, "likewise")
    secret = "Private" + "Title"
    content = zipped(ratings=f"{LETTERBOXD}2020-01-03,{secret} (x),1999,z,3\n", watched="")
    assert listed(client, client.post("/api/ratings/join", content=content).json(), why=True)
    assert secret not in caplog.text and "Alien" not in caplog.text
    gc.collect()
    held = (each for each in gc.get_referents(*gc.get_objects()) if type(each) is str)
    assert not any(each.startswith(secret) and each != secret for each in held)


def test_what_is_derived_from_a_catalogue_goes_with_it():
    class Derived:
        pass

    derive, records = cached_on_owner(lambda _: Derived()), likewise.Collection(["sea"])._backend.records
    assert derive(records) is derive(records)
    del records
    gc.collect()
    assert not any(type(each) is Derived for each in gc.get_objects())


def test_hidden_columns_stay_hidden(films):
    client = client_of(films.with_columns(["title"]))
    content = "Title,Year,Directors,Rating\nAlien,1950,Nobody,5\nJawz,1975,Nobody,1\n"
    joined = client.post("/api/ratings/join", content=content)
    assert joined.json()["rated"] == [{"ref": "id:1", "title": "Alien", "year": None, "liking": 1}]
    assert joined.json()["unjoined"][0]["by"] is None
    results = listed(client, joined.json(), why=True)
    assert {part["field"] for each in results for part in each["why"]} <= {"title", "(hidden)"}
    assert client.post("/api/ratings/join?on=Directors=director", content=content).status_code == 400
    for asked in ({"show": "director"}, {"where": "year > 1990"}, {"prior": "year"}):
        assert client.post("/api/ratings/recommend", json={"likings": {"id:1": 1}, **asked}).status_code == 400


def test_the_screen_needs_titles_and_the_routes_the_token(films, client):
    assert "for-you" in client.get("/api/collection").json()["screens"]
    assert "for-you" not in client_of(films.with_columns(["year"])).get("/api/collection").json()["screens"]
    for route in ("join", "recommend"):
        assert client_of(films, "secret").post(f"/api/ratings/{route}", content=IMDB).status_code == 401


CATALOGUE = [
    *("Doppelganger (1993)", "Dune (1984)", "Batman (1989)", "Top Gun (1986)", "Scream (1996)", "Creed (2015)"),
    *("Kill Bill: Vol. 1 (2003)", "Star Wars: Episode IV - A New Hope (1977)", "The Godfather (1972)", "Hero (2002)"),
    *("Harry Potter and the Philosopher's Stone (2001)", "The Squid and the Whale (2005)", "12 Monkeys (1995)"),
    *("Son of Saul (2015)", "Soul (2020)"),
]


@pytest.mark.parametrize(
    ("title", "offered"),
    [
        ("Oppenheimer (2023)", None),
        ("Oppenheimer", None),
        ("Dune (2021)", None),
        ("The Batman (2022)", None),
        ("Top Gun: Maverick (2022)", None),
        ("Scream 2 (1997)", None),
        ("Kill Bill: Vol. 2 (2003)", None),
        ("Creep (2014)", None),
        ("Mozart and the Whale (2005)", None),
        ("Her", None),
        ("Saul", None),
        ("The Godfater", "The Godfather (1972)"),
        ("Godfather", "The Godfather (1972)"),
        ("Twelve Monkeys (1995)", "12 Monkeys (1995)"),
        ("Star Wars (1977)", "Star Wars: Episode IV - A New Hope (1977)"),
        ("Harry Potter and the Sorcerer's Stone (2001)", "Harry Potter and the Philosopher's Stone (2001)"),
    ],
)
def test_only_what_may_be_the_same_work_is_offered(title, offered):
    client = client_of(likewise.Collection({"title": CATALOGUE}))
    (row,) = client.post("/api/ratings/join", content=f'title,rating\n"{title}",5\n').json()["unjoined"]
    assert [each["title"] for each in row["nearest"]] == [offered] * bool(offered)
    assert (row["namesake"] or {}).get("title") == ("Dune (1984)" if title == "Dune (2021)" else None)


@pytest.mark.parametrize("measure", ["tfidf", "context"])
@pytest.mark.parametrize("count", [2, 28])
def test_reasons_by_term_are_the_sums_over_all_rated_items(measure, count):
    client = client_of(likewise.Collection(FILMS, measure=measure))
    asked = {"likings": {f"id:{n}": -0.5 if n % 4 == 0 else 1 for n in range(1, count + 1)}, "why": True}
    plain, split = (
        client.post("/api/ratings/recommend", json=asked | {"by_term": each}).json()["results"]
        for each in (False, True)
    )
    assert [(each["id"], each["score"]) for each in split] == [(each["id"], each["score"]) for each in plain]
    for one, other in zip(plain, split, strict=True):
        assert sum(part["share"] for part in other["why"]) == pytest.approx(other["score"])
        assert not any(part["term"] == "(other items)" for part in other["why"])
        assert [part for part in one["why"] if part["because"]] == [part for part in other["why"] if part["because"]]


def test_reasons_by_term_name_nothing_of_a_hidden_column(films):
    client = client_of(films.with_columns(["title", "synopsis"], compare_hidden=["director", "year"]))
    asked = {"likings": {f"id:{n}": 1 for n in range(1, 20)}, "why": True, "by_term": True}
    parts = [
        part for each in client.post("/api/ratings/recommend", json=asked).json()["results"] for part in each["why"]
    ]
    assert {part["field"] for part in parts} <= {"title", "synopsis", "(hidden)"}
    assert {(part["term"], part["other_term"]) for part in parts if part["field"] == "(hidden)"} == {("(hidden)",) * 2}


def test_reasons_by_term_add_up_with_learned_ratings_few_results_and_very_many_ratings(monkeypatch):
    monkeypatch.setattr("likewise.recommender.lists._SUMMED_ITEMS", 5)
    monkeypatch.setattr("likewise.recommender.lists._SPLIT_AT_ONCE", 30)
    films = likewise.Collection(FILMS)
    films.learn({"user": ["Ann", "Ann", "Bo", "Bo"], "item": ["Alien", "Toy Story", "Alien", "Heat"]})
    client = client_of(films)
    asked = {"likings": {f"id:{n}": 1 for n in range(1, 12)}, "why": True, "by_term": True}
    for more, count in (({}, 10), ({"prior": "year", "k": 1}, 1), ({"where": "year > 3000"}, 0)):
        results = client.post("/api/ratings/recommend", json=asked | more).json()["results"]
        assert len(results) == count
        for each in results:
            assert sum(part["share"] for part in each["why"]) == pytest.approx(each["score"])
