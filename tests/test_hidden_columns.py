"""No answer of a service started with --show holds a value from another column."""

import httpx
import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from likewise import Collection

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


def test_a_query_cannot_probe_a_hidden_column(api):
    assert api.get("/api/similar", params={"query": SECRETS[0]}).json() == {"results": []}
    assert api.get("/api/similar", params={"query": "slept"}).json()["results"]


def test_items_score_as_before_and_reasons_still_add_up():
    whole = Collection(PEOPLE)
    table = whole.with_columns("story").similar("p1", why=True)
    assert table.columns == ["rank", "id", "score", "why"]
    assert table["id", "score"].equals(whole.similar("p1")["id", "score"])
    assert [sum(part["share"] for part in why) for why in table["why"]] == pytest.approx(table["score"].to_list())
    assert {part["field"] for part in table["why"][0]} == {"story", "(hidden)"}
