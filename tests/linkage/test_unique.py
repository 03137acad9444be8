"""`--unique` with no minimum drops copies and never a distinct thing. The sample rows are model-written."""

import random

import made_up
import polars as pl
import pytest

from likewise import Collection

# Each kind of table, with the columns that a copy may leave empty and still be one thing only.
KINDS = {
    "households": [-1, -2, -3],
    "colleagues": [2, 3, 4, 5],
    "orders": [0, 1, 2, 4],
    "payments": [3],
    "log_lines": [2],
    "variants": [-1],
    "placeholders": [],
}
HEADERS = ["Campo A", "Contact First Name", "nombre", "name", "Kunde", "message", "備考", "phone", "date", "x"]
TABLES = [(kind, locale) for kind in ("households", "colleagues") for locale in made_up.LOCALES]
TABLES += [(kind, locale) for kind in list(KINDS)[2:] for locale in made_up.LOCALES[:3]]


def kept_of(rows, rng):
    """The positions of the rows that stay, under arbitrary headers."""
    frame = pl.DataFrame(rows, schema=rng.sample(HEADERS, len(rows[0])), orient="row")
    return Collection(frame).duplicates(unique="mask")["keep"].arg_true().to_list()


@pytest.mark.slow
@pytest.mark.parametrize(("seed", "table"), list(enumerate(TABLES)), ids=str)
def test_distinct_things_stay_and_their_copies_go(seed, table):
    (kind, locale), rng = table, random.Random(seed)
    rows = getattr(made_up, kind)(locale, seed, 300)
    assert len(kept_of(rows, rng)) == len(rows)

    copied = rng.sample(range(len(rows)), 70)
    exact, again = copied[:20], copied[20:]
    may_be_empty = [place % len(rows[0]) for place in KINDS[kind]]
    things = [*enumerate(rows), *((at, rows[at]) for at in exact)]
    things += [(at, made_up.retyped(rows[at], rng, may_be_empty)) for at in again]
    rng.shuffle(things)
    kept = [things[at][0] for at in kept_of([row for _, row in things], rng)]
    assert set(kept) == set(range(len(rows)))
    assert all(kept.count(at) == 1 for at in exact)
    assert len(kept) - len(rows) <= len(again) / 10


OTHERS = "Ida Berg,3 Fir Way,555 010 1111\nLuke Moss,9 Dale End,555 010 2222\nOmar Aziz,7 Pond Row,555 010 3333\n"


def with_two(first, second):
    return f"name,address,phone\n{first},12 Mill Road,555 010 4477\n{second},12 Mill Road,555 010 4477\n{OTHERS}"


@pytest.mark.slow
@pytest.mark.parametrize(
    "names",
    [
        ("Robert Hale Sr", "Robert Hale Jr"),
        ("Robert Hale", "Robert Hale Jr."),
        ("Mr Ravi Sharma", "Mrs Ravi Sharma"),
        ("Mr. Ravi Sharma", "Mrs. Ravi Sharma"),
        ("Mario Rossi", "Maria Rossi"),
        ("Daniel Costa", "Daniela Costa"),
        ("Kirsten Dahl", "Kristen Dahl"),
        ("John Kemp", "Jack Kemp"),
        ("Lakshit Rao", "Lakshita Rao"),
        ("Nguyễn Văn Dũng", "Nguyễn Văn Dung"),
        ("王伟", "王薇"),
        ("Lotus Trading Ltd", "Lotus Trading GmbH"),
        ("Leeds to York", "York to Leeds"),
        ("Grade A+", "Grade A-"),
        ("Syrup 2.5 mg", "Syrup 25 mg"),
        ("Shelf 1 2", "Shelf 12"),
        ("Vitamin C", "Vitamin Complex"),
    ],
)
def test_another_word_is_another_thing(run, write, names):
    assert run("duplicates", write("a.csv", with_two(*names)), "--unique").out == with_two(*names)


def test_an_initial_at_one_address_may_be_a_relative(run, write):
    path = write("a.csv", with_two("Jonathan Petrov", "J. Petrov"))
    assert run("duplicates", path).column("other_title") == ["J. Petrov"]
    assert "J. Petrov" in run("duplicates", path, "--unique").column("name")


@pytest.mark.slow
@pytest.mark.parametrize(
    "second", ['"Petrov, Jonathan"', "JONATHAN  PETROV", "Jonathan Petorv", "<b>Jonathan Petrov</b>&nbsp;"]
)
def test_the_same_words_are_one_thing(run, write, second):
    ran = run("duplicates", write("a.csv", with_two("Jonathan Petrov", second)), "--unique")
    assert ran.column("name") == ["Jonathan Petrov", "Ida Berg", "Luke Moss", "Omar Aziz"]


@pytest.mark.slow
@pytest.mark.parametrize(
    "cells",
    [
        ("2024-03-04", "2024-04-03"),
        ("03/04/2024", "04/03/2024"),
        ("2024-1-11", "2024-11-1"),
        ("2024-03-04 08:10", "2024-03-04 16:45"),
        ("2024-03-04 08:10 MSK", "2024-03-04 08:10 UTC"),
        ("08:10", "16:45"),
        ("120", "0"),
        ("5", "-5"),
        ("500", "(500)"),
        ("1.5", "15"),
        ("$5", "€5"),
        ("12345678901234567890", "12345678901234567891"),
        ("120 Main Street", "920 Main Street"),
        ("12 East Street", "12 Elm Street"),
        ("Flat 6A", "Flat 6B"),
        ("212 555 0101", "312 555 0101"),
        ("+45 32123456", "+47 32123456"),
        ("192.168.1.11", "192.168.11.1"),
        ("j.lee@example.com", "jlee@example.com"),
        ("1001", "1002"),
    ],
)
def test_another_value_is_another_thing(run, write, cells):
    table = f"id,supplier,value\na,Acme Rent,{cells[0]}\nb,Acme Rent,{cells[1]}\nc,Zed,{cells[0]}\n"
    assert run("duplicates", write("a.csv", table), "--unique").out == table


@pytest.mark.slow
@pytest.mark.parametrize(
    "cells",
    [
        ("1980-03-25", "25/03/1980"),
        ("1980-03-25", "3/25/80"),
        ("19800325", '"March 25th, 1980"'),
        ("2024-03-04 16:45", "4 Mar 2024 4:45 PM"),
        ("2024-03-04T16:45:00Z", "2024-03-04 17:45 +01:00"),
        ('"$1,200.50"', "1200.5"),
        ("+44 20 7946 0958", "020 7946 0958"),
        ("AB-1234", "ab1234"),
        ("12 Kiln Avenue", "12 Kiln Ave."),
        ("Müller & Söhne GmbH", "Muller and Sohne"),
    ],
)
def test_another_spelling_is_the_same_thing(run, write, cells):
    rows = [f"{name},{cell}" for name, cell in [("Acme Rent", cells[0]), ("Acme Rent", cells[1]), ("Zed", cells[0])]]
    assert run("duplicates", write("a.csv", "\n".join(["name,value", *rows])), "--unique").column("name") == [
        "Acme Rent",
        "Zed",
    ]


def test_a_row_that_may_be_either_of_two_takes_neither_with_it(run, write):
    table = with_two("Mario Rossi", "Maria Rossi").replace("phone\n", "phone\nM. Rossi,12 Mill Road,555 010 4477\n")
    assert {"Mario Rossi", "Maria Rossi"} <= set(run("duplicates", write("a.csv", table), "--unique").column("name"))


@pytest.mark.slow
def test_the_fullest_row_stays_unless_keep_says_otherwise(run, write):
    source = write("a.csv", with_two("Anna Petrov", "ANNA PETROV").replace("12 Mill Road", "", 1))
    assert run("duplicates", source, "--unique").column("name")[0] == "ANNA PETROV"
    assert run("duplicates", source, "--unique", "--keep", "first").column("name")[0] == "Anna Petrov"


@pytest.mark.slow
def test_rows_may_differ_in_the_column_that_chooses_between_them(run, write):
    lines = with_two("Anna Petrov", "Anna Petrov").splitlines()
    table = "\n".join(
        f"{line},{day}" for line, day in zip(lines, ["changed", *(f"2024-05-1{n}" for n in range(5))], strict=True)
    )
    ran = run("duplicates", write("a.csv", table), "--unique")
    assert len(ran.rows) == 5 and "Kept 1 likely duplicate:\n  1 with another changed" in ran.err
    assert (
        run("duplicates", write("a.csv", table), "--unique", "--keep", "changed").column("changed")[0] == "2024-05-11"
    )


def test_sign_ups_with_another_address_stay(run, write):
    table = (
        "Email,First,Last,Signed up,Confirmed\nned@example.org,,,2023-09-10 04:06,2023-09-10 04:06\n"
        "sam@example.com,Sam,Reed,2023-09-10 15:01,2023-09-10 15:01\n"
        "eve@example.com,Eve,Hart,2023-08-01 09:00,2023-08-01 09:02\nbo@example.net,Bo,Lind,2023-07-11 10:00,\n"
    )
    assert run("duplicates", write("a.csv", table), "--unique").out == table


def test_a_no_keeps_even_a_copy_and_a_yes_drops_even_another_name():
    rows = Collection({"id": list("abcd"), "name": ["Acme", "Acme", "Bolt", "Crane"]})
    assert rows.duplicates(unique=True, decisions=[("a", "b", "no"), ("c", "d", "yes")])["id"].to_list() == [
        "a",
        "b",
        "c",
    ]


def test_of_texts_only_copies_go(run, write):
    ran = run(
        "duplicates", write("a.csv", "text\nThe printer jams\nthe printer  jams\nThe printer jams now\n"), "--unique"
    )
    assert ran.column("text") == ["The printer jams", "The printer jams now"] and "--min-score" in ran.err


def test_copies_among_couples_are_duplicates():
    rows = made_up.households("en_US", 0, 600)
    frame = pl.DataFrame([row[:3] for row in rows + rows[:60]], schema=["name", "address", "phone"], orient="row")
    found = Collection(frame).duplicates().filter(pl.col("probability") > 0.99)
    assert {(at, len(rows) + at) for at in range(60)} <= set(found["id", "other_id"].rows())


@pytest.mark.parametrize("column", [{"category": "office"}, {"category": ["office", "it", "home"]}])
def test_new_rows_are_compared_in_the_columns_that_they_have(column):
    texts = ["The printer on the second floor jams", "I cannot log in to the payroll portal", "The kettle is broken"]
    train = pl.DataFrame({"text": texts} | column)
    test = [{"text": texts[0]}, {"text": "Order a new keyboard for the front desk"}]
    assert Collection(train).duplicates(0.9, new=test, unique=True).to_dicts() == test[1:]


@pytest.mark.slow
@pytest.mark.parametrize(
    "table",
    [
        "invoice_id,supplier,amount\n1001,Acme,49\n1002,Acme,49\n1003,Zed,3\n",
        "sku,name,price\nTS-S,Plain tee,10\nTS-M,Plain tee,10\nHD-M,Hoodie,30\n",
        "ticket_id,name,email\n1,Ann Lee,ann@example.com\n2,Ann Lee,ann@example.com\n3,Bob Fox,bob@example.com\n",
        "id,colour,size\n" + "".join(f"{n},{['red', 'blue'][n % 2]},{'SML'[n % 3]}\n" for n in range(40)),
        "date,payee,debit,credit\n2024-03-04,Amazon,25.00,\n2024-03-04,Amazon,,25.00\n2024-03-09,Zed,7.00,\n",
        "first,last,suffix,phone\nRobert,Hale,,555 010 4477\nRobert,Hale,Jr,555 010 4477\nIda,Berg,,555 010 1111\n",
        "name,version\nPainter Pro,1.1\nPainter Pro,1.10\nZed,2.5\n",
        "name,link\nOur offer,https://example.com/3aBcD\nOur offer,https://example.com/3AbCd\nZed,https://example.com/z\n",
        "gene,place,strand\nBRCA1,43044295,-\nBRCA1,43044295,+\nTP53,7668402,-\n",
        with_two("M. Jean Roy", "Mme Jean Roy"),
        with_two("Jaylen Brooks", "Jaylyn Brooks"),
    ],
)
def test_small_differences_keep_rows_apart(run, write, table):
    assert run("duplicates", write("a.csv", table), "--unique").out == table


@pytest.mark.slow
@pytest.mark.parametrize(
    "lines",
    [
        [
            "customer_id,name,email",
            "7,Ann Lee,ann@example.com",
            "8,Bob Fox,bob@example.com",
            "9,ANN LEE,ann@example.com",
        ],
        ["id,name", "7,Acme", "8,Bolt", "7,Acme"],
        ["date,amount", "2024-03-04,9", "2024-03-05,9", "2024-03-04,9"],
        ["name,phone", "Acme,212-555-0101x123", "Bolt,212-555-0199", "Acme,2125550101123"],
        ["name,phone", "Acme,8 496 142 61 86", "Bolt,8 496 142 00 00", "Acme,+7 496 142 61 86"],
        ["name,phone", "Acme,+44(0)121 496 0899", "Bolt,0121 496 0000", "Acme,4401214960899"],
        ["name,day", "Acme,1980-03-25", "Bolt,1981-04-02", "Acme,1980年03月25日"],
    ],
)
def test_the_last_row_is_a_copy(run, write, lines):
    assert run("duplicates", write("a.csv", "\n".join(lines) + "\n"), "--unique").out.splitlines() == lines[:-1]


def test_a_new_text_is_a_copy_whatever_only_the_source_has():
    train = [{"text": "The printer jams", "category": "office"}, {"text": "The kettle is broken", "category": "home"}]
    assert len(Collection(train).duplicates(new=[{"text": "the printer jams"}], unique=True)) == 0
