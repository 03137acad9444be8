"""duplicates and match with no threshold. The people in the examples are model-written."""

import itertools
from pathlib import Path

import numpy as np
import openpyxl
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import likewise
from likewise import Collection, LikewiseError
from likewise.linkage.model.blocking import within_blocks
from likewise.linkage.model.clustering import grouped
from likewise.linkage.model.evidence import Pairs
from likewise.linkage.model.rivals import rivalry
from likewise.schema.kinds import KINDS
from likewise.schema.table import Schema, parsed
from likewise.settings import Settings

CUSTOMERS = Path(__file__).parents[2] / "examples" / "customers.csv"
TRUE = [("C01", "C03"), ("C01", "C12"), ("C03", "C12"), ("C05", "C06"), ("C09", "C10")]


def pairs(table):
    return table.drop_nulls("other_id")["id", "other_id"].rows()


@pytest.fixture
def customers():
    return pl.read_csv(CUSTOMERS)


def test_relatives_and_namesakes_stay_apart_and_nicknames_do_not(run):
    ran = run("duplicates", CUSTOMERS)
    assert list(zip(ran.column("id"), ran.column("other_id"), strict=True)) == TRUE
    assert "--entity person --kind name:person --kind email:email --kind phone:phone --kind address:address" in ran.err
    assert "4 duplicates in 3 groups among 14 rows" in ran.err


def test_a_clean_list_gives_no_pairs(customers, films):
    assert pairs(Collection(customers.filter(~pl.col("id").is_in(["C03", "C12", "C06", "C10"]))).duplicates()) == []
    assert pairs(films.duplicates()) == []


def test_a_column_with_one_value_is_no_evidence(customers):
    assert pairs(Collection(customers.with_columns(country=pl.lit("UK"), source=pl.lit("shop"))).duplicates()) == TRUE


def test_twins_and_a_father_and_son_are_no_match():
    names = {"first_name": ["Ann", "Amy", "Bob", "John", "John"], "last_name": ["Lee", "Lee", "Fox", "Doe", "Doe"]}
    born = ["1990-01-02", "1990-01-02", "1980-05-05", "1950-03-03", "1979-08-09"]
    address = ["1 Mill Rd", "1 Mill Rd", "2 Oak St", "5 Elm St", "5 Elm St"]
    assert pairs(Collection(names | {"dob": born, "address": address}).duplicates()) == []


def test_another_size_or_model_is_no_match():
    left, right = ["Cough syrup 2.5 mg", "Phone 13 128GB"], ["Cough syrup 25 mg", "Phone 14 128GB", "Garden hose"]
    assert pairs(likewise.match(left, right)) == []
    assert pairs(likewise.match(left, [*right, "COUGH SYRUP 2.5MG"])) == [(0, 3)]


def test_nearly_empty_rows_are_no_match(customers):
    empty = pl.DataFrame({"id": ["E1", "E2", "E3", "E4"], "city": ["Leeds", "Leeds", None, None]})
    assert pairs(Collection(pl.concat([customers, empty], how="diagonal")).duplicates()) == TRUE


def test_a_minimum_lists_by_score_and_the_scores_are_the_same(customers):
    decided, listed = Collection(customers).duplicates(), Collection(customers).duplicates(0.01)
    assert "probability" not in listed.columns
    assert set(decided["id", "other_id", "score"].rows()) <= set(listed["id", "other_id", "score"].rows())


def test_the_reasons_add_up_and_show_both_values(customers):
    for probability, why in Collection(customers).duplicates(why=True)["probability", "why"].rows():
        assert sum(part["share"] for part in why) == pytest.approx(probability, abs=1e-7)
        assert 1 / (1 + 2 ** -sum(part["weight"] for part in why)) == pytest.approx(probability, abs=1e-7)
    email, phone = why[1:3]
    assert (email["field"], email["term"], email["other_term"]) == ("email", "treilly@example.com", "")
    assert email["weight"] == phone["weight"] == 0


@pytest.mark.parametrize(
    ("name", "kind", "cells"),
    [
        ("contact", "phone", ["555 010 4477", "(555) 010-4477", "+1 555 010 4477", "555.010.4477", "5550104477"]),
        ("born", "date", ["1980-03-25", "25/03/1980", "03/25/1980", "25 Mar 1980", "19800325"]),
        ("where", "address", ["12 Fifth Avenue", "12 5th Ave.", "12 FIFTH AVE"]),
        ("firm", "name", ["Müller & Co GmbH", "Muller and Co", "MULLER & CO LTD."]),
        ("price", "amount", ["$1,200.50", "1200.5"]),
        ("part", "code", ["AB-1234", "ab1234"]),
        ("poster", "code", ["https://example.com/a@1.jpg", "http://www.example.com/a@1.jpg"]),
        ("contact", "email", ["Ann@Example.com", " ann@example.com"]),
    ],
)
def test_each_kind_has_one_spelling(name, kind, cells):
    assert Schema(pl.DataFrame({name: cells}), Settings()).kinds[name] == kind
    spelled = parsed(pl.Series([*cells, "n/a"]), KINDS[kind], Settings())
    assert spelled[:-1].n_unique() == 1 and spelled[0] and spelled[-1] is None


def test_columns_are_paired_by_their_values_and_rows_may_share_a_partner(customers):
    is_copy = pl.col("id").is_in(["C03", "C12", "C06", "C10", "C08", "C04"])
    master = customers.filter(~is_copy).select("id", ort="city", kunde="name", tel="phone", mail="email", a="address")
    table = likewise.match(customers.filter(is_copy), master)
    assert pairs(table) == [("C03", "C01"), ("C06", "C05"), ("C10", "C09"), ("C12", "C01")] and len(table) == 6
    assert pairs(likewise.match(customers.filter(is_copy), master, one_to_one=True)) == pairs(table)[:3]


@pytest.mark.slow
@pytest.mark.parametrize(("exact", "mistyped"), [(300, 300), (700, 150), (300, 0), (0, 0)])
def test_exact_copies_do_not_hide_the_matches_with_a_typing_error(exact, mistyped):
    rng = np.random.default_rng(0)
    first, last = (["".join(rng.choice(list("aeioulnrstmbdk"), size)) for _ in range(150)] for size in (5, 7))
    names = list(dict.fromkeys(f"{rng.choice(first)} {rng.choice(last)}" for _ in range(2500)))
    typos = [name[:at] + name[at + 1 :] for name in names[exact : exact + mistyped] for at in [rng.integers(6, 13)]]
    right = names[:exact] + typos + names[1000 + exact + mistyped : 2000]
    found = set(pairs(likewise.match(pl.DataFrame({"name": names[:1000]}), pl.DataFrame({"name": right}))))
    true = {(row, row) for row in range(exact + mistyped)}
    assert len(found & true) >= exact + 0.9 * mistyped and len(found - true) <= 0.03 * len(true)


def test_a_decided_match_has_each_rows_own_score():
    left, right = ["Northwind Trading Ltd.", "Northwind Trading"], ["NORTHWIND TRADING LIMITED", "Southwind Travel"]
    assert likewise.match(left, right).drop("probability").equals(likewise.match(left, right, min_score=0))


def test_ignored_text_is_no_evidence():
    names = [f"{name} (imported from the old billing system)" for name in ("Acme", "Bolt")]
    assert pairs(likewise.match(names[:1], [names[1], "Acme"], ignore=r"\(.*\)")) == [(0, 1)]


@pytest.mark.slow
def test_new_rows_and_a_saved_index(run, customers, tmp_path):
    customers[:11].write_csv(old := tmp_path / "old.csv")
    customers[11:].write_csv(new := tmp_path / "new.csv")
    run("index", "create", old, "-o", index := tmp_path / "index")
    for source in (old, index):
        assert run("duplicates", source, "--new", new).column("other_id") == ["C12", "C12"]
        assert run("duplicates", source, "--new", new, "--unique").column("id") == ["C13", "C14"]


def test_unique_keeps_orders_that_differ_in_a_figure():
    orders = {"supplier": ["Acme Ltd", "ACME", "Acme", "Bolt"], "amount": [10.5, 10.5, 10.6, 99.0]}
    assert Collection(orders).duplicates(unique=True)["amount"].to_list() == [10.5, 10.6, 99.0]


ANSWERS = [("C07", "C08", "yes"), ("C12", "C01", "no")]


@pytest.mark.slow
def test_a_yes_always_merges_and_a_no_never_does(customers):
    collection = Collection(customers)
    found = pairs(collection.duplicates(decisions=ANSWERS))
    assert ("C07", "C08") in found and ("C01", "C12") not in found
    groups = dict(collection.duplicates(decisions=ANSWERS, groups=True)["id", "group"].rows())
    assert groups["C07"] == groups["C08"] and groups["C01"] != groups.get("C12")
    kept = collection.duplicates(decisions=ANSWERS, unique=True)["id"]
    assert "C08" not in kept and "C01" in kept and "C12" in kept
    asked = pairs(collection.duplicates(decisions=ANSWERS, review=100))
    assert asked and not {("C07", "C08"), ("C01", "C12")} & set(asked)


def test_answers_decide_a_match():
    left, right = ["Acme", "Big Blue"], ["ACME", "IBM"]
    assert pairs(likewise.match(left, right, decisions=[(0, 0, "no"), (1, 1, "yes")])) == [(1, 1)]
    with pytest.raises(LikewiseError, match="contradict"):
        likewise.match(left, right, one_to_one=True, decisions=[(0, 0, "yes"), (1, 0, "yes")])


def test_a_half_finished_workbook_comes_back(run, tmp_path):
    run("duplicates", CUSTOMERS, "--review", "5", "-o", review := tmp_path / "review.xlsx")
    book = openpyxl.load_workbook(review)
    assert [cell.value for cell in book.active[1]][:5] == ["id", "other_id", "label", "name", "other_name"]
    next(row for row in book.active if row[0].value == "C07")[2].value = " Yes"
    book.save(review)
    assert "C08" in run("duplicates", CUSTOMERS, "--decisions", review).column("other_id")


def test_ids_that_a_spreadsheet_made_numbers_are_found(run, write):
    source = write("a.csv", "id,name\n007,Acme\n008,Bolt\n009,Crane\n")
    answers = write("b.csv", "\ufeffID;Other_ID;Label\r\n7;9;Y\r\n7;8;\r\n")
    assert run("duplicates", source, "--decisions", answers).column("other_id") == ["009"]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("rows", "told"),
    [
        ("C01,C02,yes\nC02,C04,yes\nC04,C01,no", ["contradict", "row 2", "row 3", "row 4"]),
        ("C01,C02,yes\nC02,C01,no", ["contradict", "row 2", "row 3"]),
        ("C01,C02,yes\nC01,C99,no", ["row 3", "C99"]),
        ("C01,C02,perhaps not", ["row 2", "neither yes nor no"]),
    ],
)
def test_bad_answers_are_refused_by_row(run, write, rows, told):
    assert run("duplicates", CUSTOMERS, "--decisions", write("a.csv", f"id,other_id,label\n{rows}\n")).refused(*told)


def test_answers_do_not_go_with_a_minimum(run):
    assert run("duplicates", CUSTOMERS, "--review", "3", "--min-score", "0.5").refused("--review", "--min-score")


CELLS = st.sampled_from([None, "", "Ann Lee", "ann lee", "Bo", "555 010 4477", "12 Mill Rd", "1.5", "?", "2020-01-02"])
TABLES = st.lists(st.fixed_dictionaries(dict.fromkeys(["name", "first_name", "phone"], CELLS)), max_size=4)


@pytest.mark.slow
@settings(max_examples=40)
@given(left=TABLES, right=TABLES)
def test_any_small_tables_get_a_valid_answer(left, right):
    filled = {"name": "Cy Fox", "first_name": "Cy", "phone": "555 010 1111"}
    table = likewise.match([*left, filled], [*right, filled], one_to_one=True)
    assert len(table) == len(left) + 1 and table["other_id"].drop_nulls().is_unique().all()
    assert (len(left), len(right)) in pairs(table)
    found = Collection([filled, *left, *right, filled]).duplicates()
    assert (0, len(left) + len(right) + 1) in pairs(found) and found["probability"].is_between(0.5, 1).all()


@given(key=st.lists(st.integers(0, 4), max_size=20), largest=st.integers(1, 8))
def test_blocks_equal_brute_force(key, largest):
    found = within_blocks(np.array(key, np.int64), largest)
    both = itertools.combinations(range(len(key)), 2)
    assert sorted(zip(*found, strict=True)) == [
        (a, b) for a, b in both if key[a] == key[b] > 0 if key.count(key[a]) <= largest
    ]


@pytest.mark.parametrize("seed", range(30))
def test_groups_equal_plain_average_linkage(seed):
    rng = np.random.default_rng(seed)
    edges = Pairs.of(*np.triu_indices(12, 1)).where(rng.random(66) < 0.7)
    chances = np.where(rng.random(len(edges.rows)) < 0.1, -np.inf, rng.random(len(edges.rows)) ** 0.6)
    expected = np.arange(12)
    for at in np.argsort(-chances)[: (chances > 0.5).sum()]:
        a, b = expected[edges.rows[at]], expected[edges.others[at]]
        between = [c for r, o, c in zip(*edges, chances, strict=True) if {expected[r], expected[o]} == {a, b}]
        if a != b and np.sum(between) > (expected == a).sum() * (expected == b).sum() / 2:
            expected[expected == a] = b
    found = grouped(edges, chances, 12)
    assert ((found[:, None] == found) == (expected[:, None] == expected)).all()


def test_rivals_equal_the_sum_over_all_matchings():
    edges, log_odds = Pairs(np.array([0, 0, 1, 2]), np.array([3, 4, 4, 4])), np.array([1.0, 2.0, 0.5, -1.0])
    worlds = np.array(list(itertools.product([False, True], repeat=4)))
    extra = [[len(side[world]) - len(set(side[world])) for side in edges] for world in worlds]
    weights = np.exp(worlds @ log_odds) * (np.array([1e-6, 0.1]) ** extra).prod(axis=1)
    chances = 1 / (1 + np.exp(-log_odds - rivalry(edges, log_odds, 0.1, 1)))
    assert chances == pytest.approx(weights @ worlds / weights.sum(), abs=1e-3)


@pytest.mark.slow
@pytest.mark.parametrize(
    "remarks",
    [
        {"comment": [None] * 13 + ["Called twice about the late delivery of the garden table and asked for a refund"]},
        {"comment": ["call back"] + [""] * 13},
        {"status": ["checked"] * 14},
        {"description": ["checked"] * 14},
    ],
)
def test_a_column_of_remarks_changes_nothing(customers, remarks):
    found, expected = (
        Collection(customers.hstack(pl.DataFrame(remarks))).duplicates(),
        Collection(customers).duplicates(),
    )
    assert found["id", "other_id", "probability"].equals(expected["id", "other_id", "probability"])


def test_markup_in_a_name_changes_nothing(customers):
    marked = customers.with_columns(pl.col("name").replace("Anna Petrov", "<b>Anna Petrov</b>&nbsp;"))
    assert Collection(marked).duplicates()["probability"].equals(Collection(customers).duplicates()["probability"])


def test_long_texts_are_decided_too():
    title = "A field study of how small coastal towns in the north pay for the repair of their old sea walls"
    other = "The effect of late frost on the yield of apple and pear trees in the orchards of a dry valley"
    assert pairs(likewise.match([title], [other])) == []
    assert pairs(likewise.match([title], [other, title.replace("old ", "").upper()])) == [(0, 1)]


@pytest.mark.slow
@pytest.mark.parametrize("options", [[], ["--groups"], ["--unique"], ["--review", "5"], ["--histogram"]])
@pytest.mark.parametrize("header", ["id,name,phone\n", "text\n"])
def test_a_header_with_no_rows_gives_an_empty_result(run, write, header, options):
    assert run("duplicates", write("a.csv", header), *options).rows == []
    assert run("match", write("a.csv", header), write("b.csv", header)).rows == []


@pytest.mark.parametrize("compiled_from", [0, 10**9])
@pytest.mark.parametrize("seed", range(8))
def test_groups_are_those_of_plain_average_linkage(seed, compiled_from, monkeypatch):
    monkeypatch.setattr("likewise.linkage.model.clustering._COMPILED_FROM", compiled_from)
    rng, size = np.random.default_rng(seed), 40
    pairs = Pairs(*np.triu_indices(size, 1))
    pairs = pairs.where((pairs.rows % 3 == pairs.others % 3) & (rng.random(len(pairs.rows)) < 0.8))
    chances = rng.choice([1, -np.inf, np.inf], len(pairs.rows), p=[0.96, 0.02, 0.02]) * rng.random(len(pairs.rows))
    square, expected = np.zeros((size, size)), np.arange(size)
    square[pairs] = square[pairs[::-1]] = np.minimum(chances, 1)
    for at in np.argsort(-chances, kind="stable")[: (chances > 0.5).sum()]:
        own, other = (expected == expected[side[at]] for side in pairs)
        if chances[at] > 1 or square[np.ix_(own, other)].mean() > 0.5:
            expected[other] = expected[own][0]
    found = grouped(pairs, chances, size)
    assert np.array_equal(found[:, None] == found, expected[:, None] == expected)
