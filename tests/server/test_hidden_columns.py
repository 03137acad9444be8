"""No answer of a service started with --show depends on another column. The rows are model-written."""

import io
import shlex

import httpx
import numpy as np
import openpyxl
import polars as pl
import pytest
from fastapi.testclient import TestClient
from hypothesis import given
from hypothesis import strategies as st

from likewise import Collection
from likewise.cli.main import main

RNG = np.random.default_rng(0)
SECRETS = ("secretitis", "secretosis", "secretoma", "secretemia", "secretalgia")
PEOPLE = pl.DataFrame(
    {
        "id": [f"p{n}" for n in range(40)],
        "title": [f"Case {word} {n}" for n, word in enumerate(RNG.choice(["north", "south"], 40))],
        "story": [" ".join(RNG.choice(["came", "late", "felt", "well", "slept", "ate"], 8)) for _ in range(40)],
        "diagnosis": RNG.choice(SECRETS, 40),
        "year": RNG.choice([1871, 1872, 1874], 40),
        "note": [f"secret{n}" for n in range(40)],
    }
)
NAMES = st.sampled_from([*PEOPLE.columns, "diag", "(hidden)"])
WORDS = st.sampled_from(["p1", "p2", "Case", "Case north", "slept well", "secre", "nobody"])
CONDITIONS = st.builds("{} {}".format, NAMES, st.sampled_from(["has 'secre'", "> 1", "contains 's'", "is empty"]))
ASKED = st.fixed_dictionaries(
    {"why": st.just(True)},
    optional={
        "to": st.lists(WORDS, max_size=2),
        "query": WORDS,
        "show": NAMES,
        "where": CONDITIONS,
        "prior": NAMES,
        "weight": NAMES.map("{}:2".format),
    },
)


@pytest.fixture(scope="module", params=["people.csv", "people.likewise"])
def api(request, serve, tmp_path_factory):
    path = tmp_path_factory.mktemp("people") / request.param
    PEOPLE.write_csv(path) if path.suffix == ".csv" else Collection(PEOPLE).save(path)
    with httpx.Client(base_url=serve(path, "--show", "title", "--show", "story")) as client:
        yield client


@pytest.mark.slow
@given(asked=ASKED, word=WORDS, name=NAMES)
def test_no_answer_holds_a_hidden_value(api, asked, word, name):
    for answer in (
        api.post("/api/similar", json=asked),
        api.get("/api/items", params={"q": word, "show": name}),
        api.get("/api/compare", params={"a": word, "b": word, "why": True}),
        api.get("/api/collection"),
    ):
        assert answer.status_code < 500 and "secret" not in answer.text
        assert not any(
            f"{year}{end}" in answer.text.replace(f"{year}0", "") for year in ('"187', "(187") for end in "124"
        )


@pytest.mark.slow
def test_a_query_cannot_probe_a_hidden_column(api):
    assert api.get("/api/similar", params={"query": SECRETS[0]}).json() == {"results": []}
    assert api.get("/api/similar", params={"query": "slept"}).json()["results"]


def test_hidden_columns_that_are_compared_are_one_part_of_a_reason():
    whole = Collection(PEOPLE)
    table = whole.with_columns("story", compare_hidden=["diagnosis", "year"]).similar("p1", why=True)
    assert table.columns == ["rank", "id", "score", "why"]
    assert table["id", "score"].equals(whole.similar("p1")["id", "score"])
    assert [sum(part["share"] for part in why) for why in table["why"]] == pytest.approx(table["score"].to_list())
    assert {part["field"] for part in table["why"][0]} == {"story", "(hidden)"}


@pytest.fixture
def started(monkeypatch):
    """Run `likewise serve` in this process, and give a client of its app."""
    apps = []
    monkeypatch.setattr("uvicorn.Server.run", lambda self, sockets: (apps.append(self.config.app), sockets[0].close()))
    monkeypatch.setattr("likewise.cli.serve.log.setLevel", lambda level: None)

    def start(*arguments):
        with pytest.raises(SystemExit) as ended:
            main(["serve", *map(str, arguments), "--port", "0"])
        assert not ended.value.code
        return TestClient(apps[-1], "http://127.0.0.1")

    return start


JOBS = ("Bakes rye bread before dawn.", "Repairs old violins by hand.", "Sails cargo along the coast.")
SHARED = "The keeper climbed the granite tower at dusk and trimmed the wick. Gulls circled above the flooded wall."
NAMES_SHOWN = [f"{first} {last}" for first in ("Ann", "Anne", "Bo", "Cy") for last in ("Reed", "Read", "Holt", "Vik")]
GERMAN = "Der Patient klagt seit vielen Wochen über starke Schmerzen und kann in der Nacht nicht mehr gut schlafen"


def staff(seed):
    """The same names and bios. The other columns differ in their values, their kinds and their language."""
    rng, size = np.random.default_rng(seed), 32
    return pl.DataFrame(
        {
            "api_key": [f"k{n if seed else n // 2}" for n in range(size)],
            "name": NAMES_SHOWN * 2,
            "bio": [f"{JOBS[n % 3]} Desk {n % 20}. {SHARED * (n < 2)}" for n in range(size)],
            "desk": range(size),
            "title": [f"Grade {n}" if seed else "Dr" for n in rng.permutation(size)],
            "notes": [f"{GERMAN} {n}. " * 3 if seed else None for n in rng.permutation(size)],
            "diagnosis": rng.choice(SECRETS[: 5 if seed else 2], size),
            "salary": rng.integers(20_000, 90_000, size),
            "year": rng.integers(1950, 2000, size),
        }
    )


RANKING = {"why": True, "diversity": 0.3}
PAIR = {"id": "0", "other_id": "1", "answered_by": "ann"}
REQUESTS = {
    "/": [{}],
    "/health": [{}],
    "/openapi.json": [{}],
    "/api/collection": [{}],
    "/api/items": [{"q": "ann", "show": "bio"}, {"q": "Grade 1"}, {"q": "k1"}, {"show": "salary"}],
    "/api/similar": [
        {"to": "id:1", **RANKING},
        {"query": "violins repaired secretitis Schmerzen", "why": True},
        {"to": "id:1", "prior": "salary"},
        {"to": "id:1", "weight": "diagnosis:2"},
        {"to": "Ann Reed"},
    ],
    "/api/search": [{"query": "sailing secretitis Grade", "why": True}, {"query": "bread", "where": "year > 1970"}],
    "/api/compare": [{"a": "baked breads", "b": "bakes bread secretitis", "why": True}],
    "/api/mark": [{"passages": [{"text": "Baked breads", "terms": ["bread"]}]}],
    "/api/filter": [{"where": "name contains 'Reed'"}, {"where": "diagnosis has 'secret'"}],
    "/api/also-liked": [{"to": "id:1"}],
    "/api/recommend": [{"ratings": {"Ann Reed": 5, "Bo Vik": 1}, "scale": [1, 5], **RANKING}],
    "/api/ratings/join": [b"Title,Year,Rating\nAnn Reed,1960,5\nBo Holt,1980,1\nGrade 1,1970,3\n"],
    "/api/ratings/recommend": [{"likings": {"id:1": 1, "id:2": -1}, **RANKING}],
    "/api/duplicates": [{"why": True}, {"min_score": 0.3}, {"review": 5}, {"groups": True, "keep": "salary"}],
    "/api/match": [{"why": True}, {"k": 2, "min_score": 0.1}, {"review": 5}],
    "/api/review": [{}],
    "/api/review/answer": [{**PAIR, "label": "no"}],
    "/api/review/answered": [{}],
    "/api/review/decisions": [{}],
    "/api/review/read": [b"id,other_id,label\n0,1,no\n"],
    "/api/review/result": [{}],
    "/api/review/standing": [{}],
    "/api/review/undo": [PAIR],
    "/api/topics": [{}, {"summary": True}],
    "/api/map": [{}],
    "/api/passages": [{"to": "id:0"}],
}


def content_of(answer):
    """A workbook holds the time at which it was made."""
    if not answer.content.startswith(b"PK"):
        return answer.text
    return [list(sheet.values) for sheet in openpyxl.load_workbook(io.BytesIO(answer.content))]


def all_answers(api):
    """A route that REQUESTS lacks fails the test."""
    routes = {(method, path) for path, own in api.app.openapi()["paths"].items() for method in own}
    routes |= {("get", route.path) for route in api.app.routes if "GET" in getattr(route, "methods", ())}
    answers = {}
    for method, path in sorted(routes):
        for number, asked in enumerate(REQUESTS[path]):
            place = "params" if method == "get" else "content" if isinstance(asked, bytes) else "json"
            answer = api.request(method, path, **{place: asked})
            answers[method, path, number] = answer.status_code, content_of(answer)
    return answers


@pytest.mark.slow
@pytest.mark.parametrize("saved", [False, True], ids=["file", "index"])
@pytest.mark.parametrize(
    "roles", ["", "--title title --text bio+notes --tags diagnosis --number salary"], ids=["inferred", "given"]
)
def test_every_route_answers_the_same_whatever_the_hidden_columns_hold(started, run, tmp_path, saved, roles):
    found = []
    for seed in (0, 1):
        (folder := tmp_path / str(seed)).mkdir()
        staff(seed).write_csv(source := folder / "staff.csv")
        staff(seed).tail(9).write_csv(other := folder / "other.csv")
        if saved:
            run("index", "create", source, "-o", source := folder / "staff.likewise", *roles.split())
            Collection(source).learn({"user": list("aabb"), "item": [f"{n}" for n in (1, 4, 4, 7)]}, on="item=desk")
        shown = ["--show", "name", "--show", "bio", "--match", other, "--decisions", folder / "answers.csv"]
        found.append(all_answers(started(source, *shown, *([] if saved else roles.split()))))
    assert found[0] == found[1]
    refused = {path for (_, path, number), (status, _) in found[0].items() if not number and status != 200}
    assert refused == (set() if saved else {"/api/also-liked"})


@pytest.mark.parametrize("source", ["table", "collection"])
def test_a_view_scores_as_a_table_with_only_its_columns(started, tmp_path, source):
    expected = Collection(staff(1)["name", "bio"]).similar(1, why=True).to_dicts()
    if source == "collection":
        assert Collection(staff(1)).with_columns(["name", "bio"]).similar(1, why=True).to_dicts() == expected
    else:
        staff(1).write_csv(path := tmp_path / "staff.csv")
        found = started(path, "--show", "name", "--show", "bio").get("/api/similar?to=id:1&why=1").json()["results"]
        assert found == [row | {"ref": f"id:{row['id']}"} for row in expected]


@pytest.mark.slow
@pytest.mark.parametrize("column", ["salary", "diagnosis"])
def test_compare_hidden_compares_only_the_column_that_it_names(started, tmp_path, column):
    def similar(table):
        table.write_csv(path := tmp_path / "staff.csv")
        api = started(path, "--show", "bio", "--compare-hidden", column)
        assert api.get("/api/similar", params={"to": 1, "show": column}).status_code == 400
        return api.get("/api/similar?to=1&why=1").text

    first, second = staff(1), staff(2)
    assert similar(first) == similar(second.with_columns(first[column])) != similar(second)
    assert "(hidden)" in similar(first) and "secret" not in similar(first)


def test_the_start_says_that_nothing_is_left_to_compare(started, run, capsys, tmp_path):
    staff(1).write_csv(path := tmp_path / "staff.csv")
    api = started(path, "--tags", "diagnosis", "--show", "name")
    assert "Nothing is left to compare" in capsys.readouterr().err
    assert api.get("/api/similar?to=1").json() == {"results": []}
    assert run("serve", path, "--compare-hidden", "salary").refused("--show")
    assert run("serve", path, "--show", "bio", "--compare-hidden", "salry").refused("'salary'")


@pytest.mark.parametrize("shown", [[], ["--show", "subject"]])
def test_id_none_numbers_the_rows_of_an_index(started, tmp_path, shown):
    ids = [f"{name}@example.org" for name in ("ann", "bo", "cy")]
    mail = Collection({"id": ids, "subject": ["late order", "late refund", "new order"]})
    mail.learn({"user": ["a", "a", "b"], "item": [ids[0], ids[2], ids[1]]})
    mail.save(path := tmp_path / "mail.likewise")
    api = started(path, "--id", "none", "--match", path, *shown)
    assert [item["id"] for item in api.get("/api/also-liked?to=0").json()["results"]] == [2]
    assert [row["other_id"] for row in api.get("/api/match?min_score=0.9").json()["results"]] == [0, 1, 2]
    assert api.get("/api/similar", params={"to": f"id:{ids[0]}"}).status_code == 404
    Collection(path).remove(ids[0])
    assert [item["id"] for item in api.get("/api/items").json()["results"]] == [0, 1]


@pytest.mark.slow
def test_a_guessed_id_is_served_only_if_an_option_names_it(started, run, write, tmp_path):
    staff(1).write_csv(path := tmp_path / "staff.csv")
    for more, expected in (([], 0), (["--id", "api_key"], "k0"), (["--show", "api_key"], "k0")):
        assert started(path, "--show", "bio", *more).get("/api/items").json()["results"][0]["id"] == expected
    merged = started(path, "--show", "bio", "--merge-by", "name", "--id", "none").get("/api/items?k=99")
    assert [item["id"] for item in merged.json()["results"]] == list(range(16))
    by_key = write("answers.csv", "id,other_id,label\n1,2,yes\n")
    assert run("serve", path, "--show", "bio", "--decisions", by_key).refused("--id api_key")


def test_the_command_that_is_offered_has_every_option_but_no_secret(started, tmp_path, monkeypatch):
    staff(1).write_csv(path := tmp_path / "staff.csv")
    (words := tmp_path / "stop words.txt").write_text("desk")
    options = ["--text", "bio", "--number", "salary", "--stop-words", "stop words.txt", "--ignore"]
    options += [
        r"\d+ '",
        "--id",
        "none",
        "--show",
        "name",
        "--show",
        "bio",
        "--compare-hidden",
        "salary",
        "--allow-host",
        "a.example",
    ]
    api = started(path, *(words if each == words.name else each for each in options), "--token", "s3cret")
    command = api.post("/api/review", json={}, headers={"authorization": "Bearer s3cret"}).json()["command"]
    ending = ["--token", "${LIKEWISE_TOKEN:?}", "--decisions", "answers.csv"]
    assert shlex.split(command) == ["likewise", "serve", "staff.csv", *options, *ending]
    monkeypatch.chdir(tmp_path)
    assert started(*shlex.split(command)[2:]).app.state.service.offers.show == ("name", "bio")
