"""Kinds come from the values, and a header is only a hint. The rows are model-written."""

import made_up
import numpy as np
import polars as pl
import pytest

import likewise
from likewise import Collection, LikewiseError
from likewise.schema.kinds import KINDS
from likewise.schema.table import Schema, parsed
from likewise.settings import Settings

COLUMNS = {
    "person": ["Anna Petrov", "Okafor, Ben", "José García", "Dr Helen Marsh"],
    "name": ["Northwind Trading Ltd", "Blue Harbour Logistics", "Quill Stationery", "Lotus Spa"],
    "address": ["12 Mill Road", "4 Harbour Street", "88 Orchard Lane", "3 Castle Square"],
    "phone": ["555 010 4477", "+44 20 7946 0958", "(555) 010-9031", "020 7946 0111"],
    "email": ["ann@example.com", "bo@example.org", "cy@example.net", "di@example.com"],
    "date": ["25. März 1980", "1980-10-25", "3/25/80", "1980年3月25日"],
    "amount": ["$1,200.50", "$12.00", "$7.25", "$980.00"],
    "code": ["10.5555/roof.2019.044", "AB-1234", "0553576232", "https://example.com/a"],
    "coordinate": ["53.8008, -1.5491", "53.7457, -0.3367", "51.3811, -2.3590", "52.9225, -1.4746"],
    "category": ["Drama|Comedy", "Drama", "Comedy|Family", "Drama|Family"],
    "text": ["The printer on the second floor jams.", "I cannot log in to the payroll portal."] * 2,
    "ignore": ["", "n/a", "", ""],
}


def neutral(rows):
    return pl.DataFrame(rows, schema=[f"Campo {letter}" for letter in "ABCDEFGH"[: len(rows[0])]], orient="row")


@pytest.mark.slow
@pytest.mark.parametrize("kind", COLUMNS)
def test_values_decide_the_kind(kind):
    assert likewise.columns({"Campo A": COLUMNS[kind]})["kind"].to_list() == [kind]


@pytest.mark.slow
@pytest.mark.parametrize("locale", made_up.LOCALES)
@pytest.mark.parametrize("seed", [0, 1])
def test_people_are_recognised_in_any_locale(locale, seed):
    schema = Schema(neutral(made_up.households(locale, seed, 200)), Settings())
    assert list(schema.kinds.values())[: 1 + seed] == ["person"] * (1 + seed) and schema.entity == "person"


@pytest.mark.parametrize(
    ("table", "entity"), [("orders", "event"), ("payments", "event"), ("log_lines", "event"), ("variants", "thing")]
)
def test_rows_that_are_no_people(table, entity):
    assert Schema(neutral(getattr(made_up, table)("en_US", 1, 200)), Settings()).entity == entity


def compared(kind, first, second):
    values = pl.concat([parsed(pl.Series([cell]), KINDS[kind], Settings()) for cell in (first, second)])
    return [float(own[0]) for own in KINDS[kind](values, 1).compare_rows(np.array([0]), np.array([1]))]


@pytest.mark.parametrize(
    ("kind", "first", "second"),
    [
        ("date", "3/25/80", "1980-03-25"),
        ("date", "25. März 1980", "25 mars 1980"),
        ("phone", "+45 32123456", "32123456"),
        ("phone", "+44 (0)20 7946 0958", "020 7946 0958"),
        ("code", "10.5555/roof.2019.044", "https://doi.org/10.5555/ROOF.2019.044"),
        ("code", "1676-1687", "pp. 1676-87"),
        ("person", "张强", "張強"),
        ("person", "Petrov, Anna", "ANNA PETROV"),
        ("name", "Müller & Co GmbH", "Muller and Co"),
        ("amount", "$1,200.50", "1200.5"),
    ],
)
def test_two_spellings_of_one_value(kind, first, second):
    assert compared(kind, first, second) == [1, 1, 0]


@pytest.mark.parametrize(
    ("kind", "first", "second"),
    [
        ("date", "25. März 1980", "25. Oktober 1980"),
        ("phone", "212 555 0101", "312 555 0101"),
        ("address", "Flat 6B, 40 Heron Road", "Flat 6A, 40 Heron Road"),
        ("name", "Cough syrup 2.5 mg", "Cough syrup 25 mg"),
        ("person", "Mario Rossi", "Maria Rossi"),
        ("person", "Robert Hale Sr", "Robert Hale Jr"),
        ("person", "Mr Ravi Sharma", "Mrs Ravi Sharma"),
        ("email", "jlee1@example.com", "jlee2@example.com"),
        ("coordinate", "39.80, -89.64", "37.21, -93.29"),
    ],
)
def test_values_that_look_alike_can_conflict(kind, first, second):
    assert compared(kind, first, second)[2] > 0.5


def test_near_values_are_closer_than_far_ones():
    for kind, cells in {
        "date": ["2024-03-31", "2024-04-01", "2024-04-20", "2025-03-31"],
        "amount": ["100", "99.5", "90", "1000"],
        "coordinate": ["10.49, -66.90", "10.50, -66.90", "10.70, -66.90", "14.49, -66.90"],
        "name": ["National Rope Works", "National Rope Wroks", "National Works", "Quill"],
    }.items():
        near, middle, far = (compared(kind, cells[0], other)[0] for other in cells[1:])
        assert near > middle > far


def test_the_command_shows_kinds_and_roles_and_options_override_them(run, write):
    source = write("a.csv", "id,Kunde,Nummer\na,Anna Petrov,555 010 4477\nb,Ben Okafor,555 010 2210\n")
    ran = run("columns", source)
    assert [list(row.values()) for row in ran.rows] == [
        ["id", "code", "id", "a"],
        ["Kunde", "person", "text", "Anna Petrov"],
        ["Nummer", "phone", "none", "555 010 4477"],
    ]
    assert "--entity person" in ran.err
    ran = run("columns", source, "--kind", "nummer:category", "--entity", "thing")
    assert (ran.rows[2]["kind"], ran.rows[2]["role"]) == ("category", "tags") and "--entity thing" in ran.err
    assert run("columns", source, "--kind", "Nummer:fone").refused("phone")
    assert run("duplicates", source, "--kind", "Numer:phone").refused("Nummer")
    assert run("columns", write("b.csv", "user,item\n1,7\n2,9\n1,9\n")).column("role") == ["none", "none"]


def test_an_ignored_column_is_not_compared_and_an_index_keeps_that(tmp_path):
    rows = {"name": ["Acme Rent", "Acme Rent", "Bolt"], "batch": ["x17", "y92", "z55"]}
    assert len(Collection(rows).duplicates(unique=True)) == 3
    Collection(rows, kind={"batch": "ignore"}).save(tmp_path / "a.likewise")
    assert len(likewise.open(tmp_path / "a.likewise").duplicates(unique=True)) == 2
    with pytest.raises(LikewiseError, match="COL:KIND"):
        Collection(rows, kind="batch")


def test_a_placeholder_is_found_by_how_often_it_occurs():
    cells = pl.Series([f"user{n}@example.com" for n in range(50)] * 2 + ["keine@beispiel.de"] * 25)
    assert parsed(cells, KINDS["email"], Settings()).is_null().to_list() == [False] * 100 + [True] * 25
