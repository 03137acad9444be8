"""Titles, tags and columns are found, or named, when they are typed nearly right."""

import httpx
import polars as pl
import pytest

import likewise

TITLES = [
    "Harry Potter and the Goblet of Fire",
    "Dirty Harry",
    "The Shawshank Redemption",
    "The Godfather",
    "The Godfather: Part II",
    "The Godfather: Part III",
    "Ocean's Eleven",
    "The Lord of the Rings",
    None,
]


@pytest.fixture(scope="module")
def shelf():
    rows = {
        "id": [f"m{number}" for number in range(100, 109)],
        "title": TITLES,
        "genres": ["Comedy|Drama"] * 8 + ["Kids' Film"],
        "key words": ["comedy"] + ["other"] * 8,
        "release_date": ["2001-01-02"] * 9,
        "office": ["Leeds"] * 9,
    }
    return likewise.Collection(pl.DataFrame(rows), id="id", title="title", tags=["key words", "genres"])


@pytest.mark.parametrize(
    ("typed", "place"),
    [
        ("harry poter", 0),
        ("hary potter and the gob", 0),
        ("shawshenk", 2),
        ("redemption shawshank", 2),
        ("godfather 2", 4),
        ("godfahter three", 5),
        ("oceans 11", 6),
        ("lord rings", 7),
        ("m101", 1),
    ],
)
def test_a_title_is_found_by_its_words(shelf, typed, place):
    assert shelf.find(typed)["title"].to_list() == [TITLES[place]]


@pytest.mark.parametrize(
    ("where", "advice"),
    [
        ("year >= 2000", "Did you mean 'release_date'?"),
        ("dtae >= 2000", "Did you mean 'release_date'?"),
        ("Comedy", "Did you mean genres has 'Comedy'?"),
        ("kids film", "Did you mean genres has 'Kids'' Film'?"),
        ("'other'", "Did you mean `key words` has 'other'?"),
    ],
)
def test_a_filter_that_cannot_be_read_names_what_is_near(shelf, where, advice):
    with pytest.raises(likewise.LikewiseError) as refused:
        shelf.similar("m100", where=where)
    assert str(refused.value).endswith(advice)


def test_values_that_no_item_has_are_named(shelf):
    _, count, notices = shelf.passing("genres has 'Comdy' or office in ('Leds', 'leeds') or office = 'Rome'", 1)
    assert count == 9
    assert notices == [
        "No item has 'Comdy' among its genres. Did you mean 'Comedy'?",
        "No item has 'Leds' among its office. Did you mean 'Leeds'?",
        "No item has 'Rome' among its office.",
    ]


def test_html_keeps_its_lines_when_it_is_marked(shelf):
    assert shelf.mark("One<br>two <b>ships</b><p>Three</p>", ["ships"]) == ["One\ntwo ", "ships", "\nThree\n"]


@pytest.mark.slow
def test_the_filter_route_keeps_the_token_and_hidden_columns(serve, write):
    people = write("people.csv", "id,title,diagnosis,visit_date\n1,Ann,Asthma|Gout,2020-01-01\n2,Bo,Gout,2021-01-01\n")
    site = serve(people, "--title", "title", "--tags", "diagnosis", "--show", "title", "--token", "secret")

    def ask(token="secret", **body):
        return httpx.post(f"{site}/api/filter", json=body, headers={"authorization": f"Bearer {token}"})

    assert ask(token="other").status_code == 401
    assert ask(where="title = 'bo'").json() == {
        "results": [{"id": "2", "title": "Bo", "ref": "id:2"}],
        "count": 1,
        "notices": [],
    }
    for body in ({"where": "Astma"}, {"where": "diagnose has 'x'"}, {"where": "year > 1"}, {"show": "diagnose"}):
        refused = ask(**body)
        assert refused.status_code == 400
        assert not any(word in refused.text for word in ("Asthma", "diagnosis", "visit_date"))
