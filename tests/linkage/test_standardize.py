from pathlib import Path

import pandas as pd
import polars as pl
import pytest

from likewise import Collection
from likewise.schema.legal_forms import without_legal_forms

PAYMENTS = Path(__file__).parents[2] / "examples" / "payments.csv"
GROUPS = ["1", "2", "1", "3", "1", "2", "4", "1"]


def groups(names, **options):
    return Collection({"name": names}, text="name").standardize(**options)["group"].to_list()


@pytest.mark.parametrize("name", ["acme ltd", "acme b v", "acme bv", "acme gmbh co kg", "acme and co ltd"])
def test_legal_forms_are_taken_off(name):
    assert without_legal_forms(pl.Series([name])).to_list() == ["acme"]


def test_other_names_keep_their_endings():
    names = ["lisa", "as good as it gets", "the company", "the corporation", "kim ong", "flour 5 kg", "ltd", "", None]
    assert without_legal_forms(pl.Series(names)).to_list() == names


def test_every_row_comes_back_as_it_was(run):
    ran = run("standardize", PAYMENTS)
    assert ran.column("group") == GROUPS
    assert ran.column("canonical")[6:] == ["", "Northwind Trading Ltd"]
    assert all(map(str.startswith, ran.out.splitlines(), PAYMENTS.read_text(encoding="utf-8").splitlines()))
    assert "supplier: 6 spellings became 3 groups" in ran.err


@pytest.mark.slow
@pytest.mark.parametrize(
    "names",
    [
        ["Acme B.V.", "ACME BV", "Acme", "B.V. Acme", "Acme B.V., Delft", "The Acme Company"],
        ["John Smith", "Smith, John"],
        ["Vela S.p.A.", "VELA SPA", "Vela"],
        ["Vela SpA", "Vela"],
        ["Embassy of Iceland", "Embasy of Iceland", "Embassy of Icelnad", "Embassy of Ixeland"],
        ["Orchard Cleaning Services", "Orchard Cleaning Service"],
        ["Riverside Sports Centre Ltd", "Riverside Sports Center Ltd"],
        ["Zentra Noble Ltd"] * 20 + ["Zentra Novle Ltd", "Zentra Nobel Ltd"],
        ["Blue Harbour Logistics", "Blue Harbor Logistcs", "BlueHarbour Logistics"],
        ["Royal Orchard Technology Ltd"] * 10 + ["Orchard Technology Ltd", "Royal Orchard Tech Ltd"],
    ],
)
def test_spellings_of_one_name_are_one_group(names):
    assert set(groups(names)) == {1}


@pytest.mark.slow
@pytest.mark.parametrize("copies", [1, 20])
@pytest.mark.parametrize(
    ("name", "other"),
    [
        ("Syrup 2.5 mg", "Syrup 25 mg"),
        ("Meeting room 1 12", "Meeting room 11 2"),
        ("Hepatitis A vaccine", "Hepatitis B vaccine"),
        ("King Louis XVIII", "King Louis XVII"),
        ("C++", "C#"),
        ("???", "-"),
        ("Ireland", "Iceland"),
        ("West Virginia", "Virginia"),
        ("Maria Rodriguez", "Mario Rodriguez"),
        ("Northeastern University", "Northwestern University"),
        ("ABC Holdings Ltd", "ABB Holdings Ltd"),
        ("Embassy of Iceland", "Embassy of Ireland"),
        ("Sodium nitrate", "Sodium nitrite"),
        ("Hillside Dairy Ltd", "Hillside Diary Ltd"),
        ("Contract Services Inc", "Contact Services Inc"),
        ("University of Columbia", "University of Colombia"),
        ("Nitrato de sodio", "Nitrito de sodio"),
        ("Ambassade d'Islande", "Ambassade d'Irlande"),
        ("Lotus Ltd", "Lotus Spa"),
        ("Lotus", "LOTUS SPA"),
        ("Daily Ltd", "Daily Scoop"),
    ],
)
def test_different_names_stay_apart(name, other, copies):
    assert groups([name] * copies + [other])[-1] == 2


def test_a_misspelling_does_not_join_two_real_words():
    assert groups(["Sodium nitrte"] * 2 + ["Sodium nitrate", "Sodium nitrite"]) == [1, 1, 1, 2]


def test_of_equally_common_spellings_the_real_word_is_canonical():
    assert set(Collection(["Northwind Tradng", "Northwind Trading"]).standardize()["canonical"]) == {
        "Northwind Trading"
    }


def test_the_weakest_merges_are_listed(caplog):
    groups(["Acme Ltd", "ACME LIMITED", "Acme", "Acme Inc", "Northwind Trading", "Northwind Tradng"])
    assert caplog.messages[-1].splitlines() == [
        "Check the weakest merges (2 of 2):",
        "  'Northwind Tradng' became 'Northwind Trading'",
        "  'Acme Inc' became 'Acme Ltd'",
    ]


@pytest.mark.parametrize("min_score", [None, 0.9])
def test_ignored_text_is_not_compared(min_score):
    shops = Collection({"name": ["Corner Shop 12", "Corner Shop 345", "12", "345"]}, text="name", ignore="[0-9]+")
    assert shops.standardize(min_score=min_score)["canonical"].to_list() == ["Corner Shop 12"] * 2 + ["12", "345"]


def test_spellings_are_trimmed():
    names = ["  Acme Ltd ", "Acme Ltd\xa0", "ACME", "ACME"]
    table = Collection({"name": names}, text="name").standardize()
    assert table["canonical"].to_list() == ["Acme Ltd"] * 4 and table["name"].to_list() == names


@pytest.mark.slow
def test_names_do_not_chain():
    assert groups(["Marlington Bay", "Marlingten Bay", "Marlangten Bay"]) == [1, 1, 2]


@pytest.mark.parametrize("min_score", [None, 0.5])
def test_empty_names_are_no_group(min_score):
    table = Collection({"name": [None, "Acme", "", " ", "acme", "Bolt"]}).standardize(min_score=min_score)
    assert table["group"].to_list() == [1, 2, 3, 4, 2, 5]
    assert table["canonical"].to_list() == [None, "Acme", None, None, "Acme", "Bolt"]
    assert groups(["", ""], min_score=min_score) == [1, 2]


def test_groups_follow_min_score():
    names = ["Northwind Trading", "Northwind Tradng", "Southwind Trading", "Bolt"]
    assert groups(names, min_score=0.2) == [1, 1, 1, 2]
    assert groups(names, min_score=1) == [1, 2, 3, 4]


@pytest.mark.parametrize(("choice", "value"), [("commonest", "Acme"), ("first", "ACME"), ("longest", "Acme Ltd")])
def test_the_canonical_spelling_can_be_chosen(choice, value):
    table = Collection(["ACME", "Acme", "Acme Ltd", "Acme"]).standardize(canonical=choice)
    assert set(table["canonical"]) == {value}


def test_columns_are_joined():
    people = {"a": ["Ann", "ANN", "Ann", None], "b": ["Lee", "Lee", None, None]}
    assert Collection(people, text="a+b").standardize()["canonical"].to_list() == ["Ann Lee", "Ann Lee", "Ann", None]


def test_the_sources_own_columns_are_kept():
    source = {"name": ["Acme"], "group": ["a"], "source_group": ["b"], "canonical": ["c"]}
    assert Collection(source).standardize().row(0, named=True) == {
        "name": "Acme",
        "source_source_group": "a",
        "source_group": "b",
        "source_canonical": "c",
        "group": 1,
        "canonical": "Acme",
    }


def test_pandas_keeps_its_index_and_types():
    frame = pd.DataFrame({"name": ["Acme", "ACME Ltd", None], "kind": pd.Categorical(list("aba"))}, index=[7, 7, 2])
    table = Collection(frame).standardize()
    pd.testing.assert_frame_equal(table[["name", "kind"]], frame)
    assert table["group"].tolist() == Collection(frame["name"]).standardize()["group"].tolist() == [1, 1, 2]


def test_a_saved_index_is_a_source(run, tmp_path):
    Collection(PAYMENTS).save(tmp_path / "payments.likewise")
    assert run("standardize", tmp_path / "payments.likewise").column("group") == GROUPS
    assert run("standardize", tmp_path / "payments.likewise", "--text", "date").column("canonical")[0] == "2024-01-08"


def test_merged_rows_are_refused(run):
    assert run("standardize", PAYMENTS, "--merge-by", "id").refused("--merge-by")
