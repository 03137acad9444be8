"""The HTTP API, on a real server."""

import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest

import likewise
from likewise.server.guard import BODY_BYTES


def client(address, **options):
    return httpx.Client(base_url=address, trust_env=False, timeout=60, **options)


@pytest.fixture(scope="module")
def api(serve, films_csv):
    with client(serve(films_csv)) as api:
        yield api


def hits(response):
    return [(result["id"], result["score"]) for result in response.raise_for_status().json()["results"]]


@pytest.mark.slow
def test_similar_gives_the_librarys_answers_to_many_clients(api, films):
    asked = {
        "to": ["Alien", "id:41"],
        "unlike": "Jaws",
        "query": "sea",
        "where": "year > 1980",
        "diversity": 0.3,
        "k": 5,
    }
    expected = films.similar(**asked, weights={"genres": 2})["id", "score"].rows()
    asked["weight"] = "genres:2"
    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(lambda _: hits(api.get("/api/similar", params=asked)), range(24))) == [expected] * 24
    assert hits(api.post("/api/similar", json=asked)) == expected


@pytest.mark.slow
def test_the_other_routes(api, films):
    assert api.get("/health").json() == {"status": "ok"}
    assert api.get("/api/collection").json()["items"] == len(films)
    (item,) = api.get("/api/items", params={"q": "amelie", "k": 1, "show": "genres"}).json()["results"]
    assert item["title"] == "Amélie" and "Comedy" in item["genres"]
    assert api.get("/api/compare", params={"a": "sea storm", "b": "sea"}).json() == {
        "score": films.compare("sea storm", "sea")
    }
    marked = api.post("/api/mark", json={"passages": [{"text": "Two Ships<br>sail", "terms": ["ship"]}]})
    assert marked.json() == {"passages": [["Two ", "Ships", "\nsail"]]}


@pytest.mark.parametrize(
    ("query", "status", "words"),
    [
        ("to=Alein", 404, "Alien"),
        ("to=Dune", 409, "1984"),
        ("", 400, "what to look for"),
        ("to=Alien&where=x(", 400, "cannot be read"),
        ("to=Alien&weight=cast", 400, "FIELD:WEIGHT"),
        ("to=Alien&k=1001", 422, "1000"),
        ("to=Alien&min_score=nan", 422, "min_score"),
        ("to=Alien&model=a/b", 422, "model"),
    ],
)
def test_mistakes(api, query, status, words):
    response = api.get(f"/api/similar?{query}")
    assert response.status_code == status and words in response.json()["detail"]


@pytest.mark.slow
def test_safe_defaults(api, run, films_csv):
    assert api.get("/api/collection", headers={"host": "rebound.example"}).status_code == 400
    response = api.get("/", headers={"origin": "https://other.example"})
    assert "access-control-allow-origin" not in response.headers
    assert "default-src 'self'" in response.headers["content-security-policy"]
    for body in (b" " * (BODY_BYTES + 1), iter([b" " * BODY_BYTES, b" "])):
        assert api.post("/api/compare", content=body, headers={"connection": "close"}).status_code == 413
    assert run("serve", films_csv, "--host", "0.0.0.0").refused("--token", "--public")
    assert run("serve", films_csv, "--port", api.base_url.port).refused("Cannot listen")


@pytest.mark.slow
def test_a_token_an_origin_a_host_and_chosen_columns(serve, films_csv):
    options = (
        "--token secret --allow-origin https://site.example --allow-host films.example --text synopsis --show year"
    )
    with client(serve(films_csv, *options.split()), headers={"host": "films.example"}) as api:
        assert api.get("/health").status_code == 200
        assert api.get("/api/items", headers={"authorization": "Bearer guess"}).status_code == 401
        api.headers.update({"authorization": "Bearer secret", "origin": "https://site.example"})
        assert api.get("/api/items?show=year").headers["access-control-allow-origin"] == "https://site.example"
        assert api.get("/api/items?show=cast").status_code == 400
        assert api.get("/api/similar?to=1&where=cast is empty").status_code == 400


@pytest.mark.slow
def test_changes_to_an_index_show_up_and_the_service_writes_nothing(serve, tmp_path):
    likewise.Collection(["sea storm", "road"]).save(tmp_path / "a.likewise")
    with client(serve(tmp_path / "a.likewise")) as api:
        assert hits(api.get("/api/similar?to=0")) == []
        likewise.open(tmp_path / "a.likewise").add(["sea storm"])
        before = (tmp_path / "a.likewise").read_bytes()
        assert hits(api.get("/api/similar?to=0")) == [(2, 1)]
        assert [path.read_bytes() for path in tmp_path.iterdir()] == [before]


@pytest.mark.slow
def test_generated_requests_cause_no_server_error(api, tmp_path):
    options = (
        "--checks not_a_server_error,response_schema_conformance --max-examples 30 --seed 1 --phases coverage,fuzzing"
    )
    command = [
        sys.executable,
        "-m",
        "schemathesis.cli",
        "run",
        str(api.base_url.join("openapi.json")),
        *options.split(),
    ]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0 and "generated" in done.stdout, done.stdout + done.stderr


@pytest.mark.slow
def test_a_search_says_how_it_read_the_query(api):
    def read(query, **more):
        answer = api.get("/api/search", params={"query": query, **more}).json()
        names = ([item["title"] for item in answer[key]] for key in ("named", "filtered_out"))
        return answer["corrections"], answer["unknown"], *names

    assert read("the Spaceshp and qqqzzz") == ({"Spaceshp": "spaceship"}, ["qqqzzz"], [], [])
    assert read("blade runer") == ({"runer": "runner"}, [], ["Blade Runner"], [])
    assert read("id:1") == ({}, [], ["Alien"], [])
    assert read("Dune", where="year > 2000") == ({}, [], ["Dune"], ["Dune"])
    assert read("toy -story")[2] == []


@pytest.mark.slow
def test_facets_describe_the_shown_columns_and_no_others(serve, write):
    rows = ["Jaws,PG,124 min,1975-06-20,Sea|Shark,gout", "Up,PG-13,96 min,2009-05-29,sea,gout", "It,PG,,,Clown,flu"]
    path = write("films.csv", "\n".join(["title,age,length,date,topics,secret", *rows]))
    shown = [f"--show={name}" for name in ("title", "age", "length", "date", "topics")]
    roles = "--title title --tags topics --tags secret --compare-hidden secret"
    with client(serve(path, *roles.split(), *shown)) as api:

        def facet(name, **more):
            found = api.post("/api/filter", json={"facet": name, **more}).json()["facet"]
            return found["kind"], found["low"], found["high"], [tuple(each.values()) for each in found["values"]]

        assert facet("title") == ("text", None, None, [])
        assert facet("length") == ("number", 96, 124, [])
        assert facet("length", where="title = 'It'") == ("number", None, None, [])
        assert facet("date") == ("date", "1975-06-20", "2009-05-29", [])
        assert facet("age") == ("category", None, None, [("PG", 2), ("PG-13", 1)])
        assert facet("topics", facet_contains="S") == ("tags", None, None, [("Sea", 2), ("Shark", 1)])
        hidden, absent = (api.post("/api/filter", json={"facet": ["age", name]}) for name in ("secret", "secrex"))
        assert hidden.status_code == 400 and hidden.text == absent.text.replace("secrex", "secret")
        assert api.get("/api/search", params={"query": "gout goutt"}).json()["unknown"] == ["gout", "goutt"]


@pytest.mark.parametrize("roles", [{"number": "first shown", "tags": "kind"}, {"number": "cost"}, {"text": "kind"}])
def test_the_example_of_a_condition_suits_the_collection(roles):
    items = likewise.Collection({"kind": ["Kid's", "Art"], "first shown": ["1999-01-22"] * 2, "cost": [3, 4]}, **roles)
    with pytest.raises(likewise.LikewiseError) as refusal:
        items.passing("1990 (", 1)
    assert items.passing(str(refusal.value).partition("backticks: ")[2], 1)[1] > 0
