"""merge, and match --join. The people are made up."""

import random
from pathlib import Path

import openpyxl
import pandas as pd
import polars as pl
import pytest
from faker import Faker
from made_up import households, orders, payments, variants

import likewise
from likewise import LikewiseError

pytestmark = pytest.mark.slow
EXAMPLES = Path(__file__).parents[2] / "examples"
EXPORTS = [EXAMPLES / "exports" / f"{name}.csv" for name in ("crm", "shop", "newsletter")]
OTHERS = [
    ("Ida Berg", "ida@example.org", "555 010 1111", "3 Fir Way", "Hull", "HU1 2AA"),
    ("Luke Moss", "luke@example.org", "555 010 2222", "9 Dale End", "York", "YO1 7HH"),
    ("Omar Aziz", "omar@example.org", "555 010 3333", "7 Pond Row", "Bath", "BA1 1AA"),
]
COLUMNS = ["name", "email", "phone", "address", "city", "postcode"]
ANNA = ("Anna Petrov", "anna@example.com", "555 010 4477")


def people(*rows, header=COLUMNS, **more):
    frame = pl.DataFrame([*rows, *OTHERS], header, orient="row")
    return frame.with_columns(pl.Series(name, cells + cells[:1] * len(OTHERS)) for name, cells in more.items())


def test_three_exports_become_one_list(run):
    ran = run("merge", *EXPORTS)
    rows = {row["email"]: row for row in ran.rows}
    assert len(ran.rows) == len(rows) == 8
    anna, david = rows["anna.petrov@example.com"], rows["d.lindqvist@example.net"]
    assert [anna[name] for name in ("name", "opted_out", "postcode", "Orders", "rows")] == [
        "Anna Petrov",
        "yes",
        "LS1 4DY",
        "4",
        "3",
    ]
    assert (david["address"], david["city"], david["postcode"]) == ("7 Castle Square", "Bath", "")
    assert "opted_out (1)" in ran.err and "--conflicts" in ran.err
    listed = run("merge", *EXPORTS, "--rows").rows
    assert list(listed[0])[:3] == ["entity", "id", "source"] and len(listed) == 14
    assert {row["entity"] for row in listed} == {row["entity"] for row in ran.rows}
    assert min(float(row["probability"]) for row in listed) >= 0.9


@pytest.mark.parametrize(
    ("rule", "expected"),
    [(None, "gold"), ("first", "tin"), ("longest", "platinum"), ("all", "tin; gold; platinum"), ("commonest", "gold")],
)
def test_a_rule_chooses_the_value(rule, expected):
    table = people(*[(*ANNA, None, None, None)] * 5, tier=["tin", "gold", "platinum", "Gold", "n/a"])
    assert likewise.merge(table, prefer=rule and {"tier": rule}).row(0, named=True)["tier"] == expected


@pytest.mark.parametrize("header", [COLUMNS, [f"Campo {letter}" for letter in "ABCDEF"]])
@pytest.mark.parametrize("column", ["updated", "Stand"])
def test_the_newest_address_stays_whole_under_any_header(header, column):
    old, new = (*ANNA, "12 Mill Road", "Leeds", "LS1 4DY"), (*ANNA[:2], None, "5 Elm Street", "Derby", None)
    table = people(old, old, new, header=header, **{column: ["01.02.2023", "05.02.2023", "25.01.2024"]})
    assert likewise.merge(table).row(0)[1:7] == (*ANNA, "5 Elm Street", "Derby", None)
    assert likewise.merge(table, prefer="commonest").row(0)[1:7] == old
    assert "LS1 4DY" in likewise.merge(table, conflicts=True).filter(~pl.col("chosen"))["value"]


def test_two_flags_are_not_one_column():
    first = people((*ANNA, None, None, None), opted_out=["yes"]).with_columns(opted_out=pl.Series(["yes", "no"] * 2))
    merged = likewise.merge(first, first.rename({"opted_out": "vip"}).with_columns(vip=pl.Series(["no", "yes"] * 2)))
    assert merged["opted_out", "vip"].row(0) == ("yes", "no") and len(merged) == 4


@pytest.mark.parametrize("family", [households, orders, payments])
@pytest.mark.parametrize("seed", [0, 1])
def test_relatives_and_repeated_orders_stay_apart(family, seed):
    rows = list(dict.fromkeys(map(tuple, family("en_US", seed, 200))))
    assert len(likewise.merge(pl.DataFrame(rows, orient="row"))) >= 0.98 * len(rows)


@pytest.mark.parametrize("seed", [0, 1])
def test_sizes_and_colours_stay_apart(seed):
    rows = variants("en_US", seed, 240)
    assert len(likewise.merge(pl.DataFrame(rows, orient="row"))) == len(rows)


def made_up_people(seed, count):
    fake, rng = Faker(), random.Random(seed)
    fake.seed_instance(seed)
    return [
        [fake.name(), fake.unique.email(), fake.numerify("%## %## ####"), fake.street_address(), fake.city()]
        for _ in range(count)
    ], rng


@pytest.mark.parametrize("seed", range(4))
def test_every_filled_cell_is_in_the_workbook(seed, tmp_path):
    known, rng = made_up_people(seed, 30)
    odd = ["=1+1", "007", "n/a", "<b>x</b>", "é 张", "-", "+44 20", "a\nb"]
    headers = [[*COLUMNS[:5], "rows"], ["Kunde", "Mail", "Tel", "Adresse", "Ort", "entity"], [*COLUMNS[:5], "note"]]
    sources = []
    for header in headers:
        rows = [
            [cell if rng.random() < 0.85 else None for cell in [*row, rng.choice(odd)]] for row in rng.sample(known, 20)
        ]
        sources.append(pl.DataFrame(rows, header, orient="row").with_columns(id=pl.format("r{}", pl.int_range(20))))
    merged = likewise.merge(*sources, workbook=tmp_path / "out.xlsx")
    book = openpyxl.load_workbook(tmp_path / "out.xlsx")
    assert book.sheetnames == ["Merged", "Rows", "Conflicts"] and book["Merged"].max_row == len(merged) + 1 < 45
    assert all(cell.data_type != "f" for sheet in book for row in sheet for cell in row)
    for written, row in zip(list(book["Rows"].values)[1:], [row for own in sources for row in own.rows()], strict=True):
        assert {cell for cell in row if cell} <= set(written)


@pytest.mark.parametrize("has_ids", [True, False])
def test_ids_are_stable_over_ten_nights(has_ids, tmp_path):
    known, rng = made_up_people(5, 120)
    rows = {f"r{number}": (person, list(known[person])) for number, person in enumerate([*range(60), *range(15)])}
    owners, ids, previous = {}, {}, None
    for night in range(10):
        for key in rng.sample(sorted(rows), 3):
            del rows[key]
        for key in rng.sample(sorted(rows), 4):
            rows[key][1][4] = f"Town {night}"
        present = [person for person, _ in rows.values()]
        for at, person in enumerate([60 + 2 * night, 61 + 2 * night, rng.choice(present)]):
            rows[f"n{night}-{at}"] = person, list(known[person])
        order = rng.sample(sorted(rows), len(rows))
        table = pl.DataFrame([rows[key][1] for key in order], COLUMNS[:5], orient="row")
        result = likewise.merge(
            table.with_columns(id=pl.Series(order)) if has_ids else table, rows=True, previous=previous
        )
        result.write_csv(previous := tmp_path / f"{night}.csv")
        for key, entity in zip(order, result["entity"], strict=True):
            assert ids.setdefault(rows[key][0], entity) == entity
            assert owners.setdefault(entity, rows[key][0]) == rows[key][0]


def test_joins_and_splits_are_told_and_answers_carry_over(run, tmp_path, write):
    source, book = EXAMPLES / "customers.csv", tmp_path / "out.xlsx"
    before = {row["id"]: row["entity"] for row in run("merge", source, "--rows").rows}
    run("merge", source, "-o", book)
    answers = write("answers.csv", "id,other_id,label\nC07,C08,yes\nC09,C10,no\nC01,C99,no\n")
    ran = run("merge", source, "--previous", book, "--decisions", answers, "-o", book)
    assert "0 new, 1 joined" in ran.err and "Left out 1 answer" in ran.err
    changes = {row[1]: row[-2] for row in openpyxl.load_workbook(book)["Rows"].values}
    stays, retired = sorted([before["C07"], before["C08"]])
    assert (changes["C08"], changes["C10"]) == (f"joined {retired}", f"split from {before['C09']}")
    after = {row["id"]: row["entity"] for row in run("merge", source, "--previous", book, "--rows").rows}
    assert after["C07"] == after["C08"] == stays and after["C09"] == before["C09"]
    assert after["C10"] not in before.values()


def test_a_review_of_several_sources_comes_back(run, tmp_path):
    run("merge", *EXPORTS, "--review", 30, "-o", review := tmp_path / "review.csv")
    asked = pl.read_csv(review, infer_schema=False)
    is_family = pl.concat_str("name", "other_name").str.contains("Clara.*Ben|Ben.*Clara")
    asked.filter(is_family).head(1).with_columns(label=pl.lit("yes")).write_csv(review)
    rows = run("merge", *EXPORTS, "--decisions", review, "--rows").rows
    assert rows[2]["entity"] in {row["entity"] for row in rows if row["name"] == "Ben Okafor"}


@pytest.mark.parametrize(
    ("options", "told"),
    [
        (["--prefer", "nmae:first"], "name"),
        (["--prefer", "name:best"], "commonest"),
        (["--prefer", "name:newest"], "date of change"),
        (["--previous", EXAMPLES / "films.csv"], "earlier result"),
        (["--id", "number"], "no column"),
        (["--measure", "soft"], "no effect"),
    ],
)
def test_bad_input_writes_nothing(run, tmp_path, options, told):
    assert run("merge", EXAMPLES / "customers.csv", *options, "-o", tmp_path / "out.xlsx").refused(told)
    assert not list(tmp_path.iterdir())


def test_a_result_replaces_no_input(run, write):
    earlier = write("rows.csv", run("merge", EXPORTS[0], "--rows").out)
    assert run("merge", EXPORTS[0], "--previous", earlier, "-o", earlier).refused("overwrite")
    with pytest.raises(LikewiseError, match="no input"):
        likewise.merge(book := write("a.xlsx", "x"), workbook=book)


@pytest.mark.parametrize("content", ["id,name\n", "name\nAnn\n", "id,name\n1,Acme Ltd\n1,ACME\n"])
def test_tiny_sources(run, write, content):
    assert len(run("merge", write("a.csv", content), write("b.csv", content)).rows) == min(content.count("\n") - 1, 1)


@pytest.mark.parametrize("options", [{}, {"min_score": 0.3}])
def test_a_join_is_the_left_table_with_more_columns(options):
    left = pd.DataFrame({"id": [7, 5], "name": ["Quill", "Acme Bolts Ltd"], "due": [1.5, None]}, index=["a", "b"])
    right = pl.DataFrame(
        {"id": [1, 2], "name": ["ACME BOLTS", "Zed Foods"], "staff": [12, 3], "probability": [0.1, 0.2]}
    )
    joined = likewise.match(left, right, join=True, **options)
    assert joined[list(left)].equals(left) and list(joined)[3:7] == ["other_id", "other_name", "staff", "probability"]
    assert joined.loc["b", "staff"] == 12 and pd.isna(joined.loc["a", "other_name"])
    table = likewise.match(pl.from_pandas(left), right, join=True, **options)
    assert table["staff"].to_list() == [None, 12] and table.columns[-1] == ("score" if options else "match_probability")
