"""Each kind of evidence decides a case that the others cannot. The tables are made up and model-written."""

import datetime
import random

import numpy as np
import polars as pl
import pytest
from faker import Faker
from made_up import households

import likewise
from likewise import Collection
from likewise.linkage.model.clustering import chains
from likewise.linkage.model.evidence import Pairs

pytestmark = pytest.mark.slow


def pairs(table):
    return set(table.drop_nulls("other_id")["id", "other_id"].rows())


def duplicates(columns, **options):
    return pairs(Collection(columns).duplicates(**options))


def fake(seed=0):
    faker = Faker()
    faker.seed_instance(seed)
    return faker, random.Random(seed)


def ledgers(size, later=6, fee=0.04):
    """Each payee has several payments, so only dates and amounts together tell them apart."""
    faker, rng = fake()
    payees = [faker.company() for _ in range(size // 20)]
    sent, booked = [], []
    for _ in range(size):
        payee, day = rng.choice(payees), datetime.date(2024, 1, 1) + datetime.timedelta(rng.randrange(300))
        amount = rng.lognormvariate(5, 1.5)
        sent.append((payee, str(day), f"{amount:.2f}"))
        booked.append(
            (payee, str(day + datetime.timedelta(rng.randint(1, later))), f"{amount * (1 - fee * rng.random()):.2f}")
        )
    return [pl.DataFrame(own, ["payee", "date", "amount"], orient="row") for own in (sent, booked)]


def test_payments_are_matched_by_days_and_relative_amounts():
    found = pairs(likewise.match(*ledgers(400)))
    assert len(found & {(row, row) for row in range(400)}) >= 385 and len(found) <= 400


def test_payments_under_one_header_are_found_too():
    found = duplicates(pl.concat(ledgers(400)))
    assert len(found & {(row, row + 400) for row in range(400)}) >= 0.95 * max(len(found), 380)


def test_readings_of_a_series_and_standing_orders_are_no_duplicates():
    hours = np.arange(600)
    log = {
        "sensor": [f"station {'abc'[hour % 3]}" for hour in hours],
        "time": [str(datetime.datetime(2024, 1, 1) + datetime.timedelta(hours=int(hour) // 3)) for hour in hours],
        "value": (20 + 3 * np.sin(hours / 16) + np.random.default_rng(0).normal(0, 0.1, 600)).round(1),
    }
    rent = {"supplier": ["Acme Rent"] * 3 + ["Bolt"], "date": ["2024-03-04", "2024-04-03", "2024-05-03", "2024-03-09"]}
    assert duplicates(log) == duplicates(rent | {"amount": [900, 900, 900, 12]}) == set()


def test_a_place_is_where_its_coordinates_are():
    left = {"name": ["Springfield", "Caracas"], "lat": [39.7817, 10.4806], "lon": [-89.6501, -66.9036]}
    right = {"name": ["Springfield", "Caracas (Venezuela)"], "lat": [37.2090, 10.4806], "lon": [-93.2923, -66.9036]}
    assert pairs(likewise.match(left, right)) == {(1, 1)}


def test_birth_dates_are_compared_as_days():
    names = ["Ann Lee", "Anne Lee", "Bob Fox", "Bob Fox", "Cy Hale"]
    born = ["3/25/71", "1971-03-25", "25. März 1980", "25. Oktober 1980", "1955-01-01"]
    assert duplicates({"name": names, "born": born}) == {(0, 1)}


def test_a_phone_number_is_the_same_without_its_country():
    names = ["Lars Holm", "L. Holm", "Bob Fox", "Cy Hale", "Ida Berg"]
    phones = ["+45 32123456", "32123456", "+45 44556677", "+45 71829304", "+45 20304050"]
    assert duplicates({"name": names, "phone": phones}) == {(0, 1)}


def test_an_email_address_that_repeats_the_name_does_not_count_twice():
    names = ["Maria Santos", "Maria Santos", "Tom Reilly", "Thomas Reilly", "Ida Berg"]
    emails = [
        "maria.santos@example.com",
        "msantos77@example.net",
        "tr@example.com",
        "tr@example.com",
        "ida@example.org",
    ]
    addresses = ["3 Castle Square", "17 Station Road", "51 Kiln Avenue", "8 Pond Row", "9 Dale End"]
    assert duplicates({"name": names, "email": emails, "address": addresses}) == {(2, 3)}


def test_a_full_name_beside_its_parts_does_not_count_twice():
    people = pl.DataFrame(households("en_US", 1, 60), ["first", "last", "address", "phone", "city"], orient="row")
    people = pl.concat([people, people[:9].with_columns(phone=None)])
    whole = people.with_columns(whole=pl.concat_str("first", "last", separator=" "))
    found, expected = (Collection(own).duplicates()["id", "other_id", "probability"] for own in (whole, people))
    assert len(expected) == 9 and found.rows() == [pytest.approx(row, abs=0.02) for row in expected.rows()]


def test_another_flat_is_another_address():
    left, right = ["Flat 6B, 40 Heron Road", "Flat 2, 9 Mill Street"], ["Flat 6A, 40 Heron Road", "Flat 2, 9 Mil St"]
    assert pairs(likewise.match(left, right)) == {(1, 1)}


@pytest.mark.parametrize(
    ("doi", "expected"), [("10.5555/roof.2019.071", set()), ("https://doi.org/10.5555/ROOF.2019.044", {(0, 1)})]
)
def test_a_doi_decides_between_two_like_papers(doi, expected):
    faker, _ = fake(1)
    papers = {
        "title": [f"Roof loads under {kind} snow in alpine barns" for kind in ("wet", "dry")]
        + [faker.catch_phrase() for _ in range(10)],
        "authors": ["Hale, R. and Moss, T."] * 2 + [f"{faker.name()} and {faker.name()}" for _ in range(10)],
        "journal": ["Building Science"] * 2 + [faker.company() for _ in range(10)],
        "year": [2019, 2019, *range(2005, 2015)],
        "doi": ["10.5555/roof.2019.044", doi, *(f"10.{4000 + 37 * n}/x{991 * n}" for n in range(10))],
    }
    assert duplicates(papers) == expected


def test_acronyms_scripts_and_a_name_within_a_line():
    left, right = ["NRW", "张强", "TESCO STORES 3297 LEEDS"], ["National Rope Works", "張強", "Tesco", "Boots", "Quill"]
    assert pairs(likewise.match(left, right)) >= {(0, 0), (1, 1)}
    doubts = likewise.match(left, right, review=10).filter(id=2, other_id=2)
    assert doubts["probability"].item() > 0.1


def test_a_word_that_each_adds_counts_for_more_than_one_that_only_one_adds():
    right = ["Harbor Lane Bakery", "Quill Stationery", "Orchard Motors"]
    added, swapped = (
        likewise.match([name], right, review=3).filter(other_id=0)["probability"].item()
        for name in ("Harbor Lane Bakery North", "Harbor Lane Bindery")
    )
    assert added > 0.5 and added > swapped


def test_listings_with_a_description_are_records_under_any_header():
    faker, _ = fake()
    rows = [(f"{faker.company()} {faker.bothify('??-####')}", faker.sentence(30)) for _ in range(60)]
    rows += [(f"{name} (new)", f"{text[:120]} {faker.sentence(12)}") for name, text in rows[:20]]
    for header in (["name", "description"], ["Campo A", "Campo B"]):
        assert duplicates(pl.DataFrame(rows, header, orient="row")) == {(row, row + 60) for row in range(20)}


def shops(size):
    """Each is listed twice, once with a word added; and has a branch, which only its code tells apart."""
    faker, _ = fake()
    rows = []
    for number in range(size):
        name, street, code = faker.company(), faker.street_name(), faker.bothify("?#")
        rows += [(f"a{number}", name, street, code), (f"b{number}", f"{name} shop", street, code)]
        rows += [(f"c{number}", name, street, faker.bothify("#?"))]
    return pl.DataFrame(rows, ["id", "name", "place", "unit"], orient="row")


def test_answers_teach_the_model_about_other_pairs():
    collection = Collection(shops(60))
    true = {(f"a{number}", f"b{number}") for number in range(60)}
    answers = [(f"a{n}", f"{other}{n}", label) for n in range(10) for other, label in (("b", "yes"), ("c", "no"))]
    assert len(pairs(collection.duplicates()) - true) > 50
    found = pairs(collection.duplicates(decisions=answers))
    assert len(found - true) <= 5 and len(found & true) >= 57


@pytest.mark.parametrize("table", ["shops", "people", "payments"])
def test_the_order_of_the_rows_changes_nothing(table):
    people = pl.DataFrame(households("en_US", 0, 300), ["name", "address", "phone", "city"], orient="row")
    people = pl.concat([people, people[:80].with_columns(pl.col("name").str.slice(1), phone=None)])
    frame = {"shops": shops(150).drop("id"), "people": people, "payments": pl.concat(ledgers(200))}[table]
    frame = frame.with_columns(id=pl.format("r{}", pl.int_range(pl.len())))
    first, second = (
        {
            (*sorted(ids), chance)
            for *ids, chance in Collection(own).duplicates()["id", "other_id", "probability"].rows()
        }
        for own in (frame, frame.sample(fraction=1, shuffle=True, seed=1))
    )
    assert first == second and len(first) > 50


def test_a_long_chain_is_cut_at_its_weakest_links():
    links, log_odds = Pairs(np.arange(99), np.arange(1, 100)), np.where(np.arange(99) % 5 == 4, 1.0, 5.0)
    assert (chains(links, log_odds, 100, largest=100, budget=10_000) == 0).all()
    for limits in ({"largest": 20, "budget": 10_000}, {"largest": 100, "budget": 500}):
        assert (chains(links, log_odds, 100, **limits) == np.arange(100) // 5).all()


def test_the_ends_of_a_chain_are_no_pair():
    faker, _ = fake()
    words = faker.words(410, unique=True)
    found = duplicates({"name": [" ".join(words[at : at + 10]) for at in range(400)]})
    assert all(other - row < 15 for row, other in found)
