"""Seeded tables of distinct things, and copies of their rows as someone might type them again."""

import datetime
import itertools
import random
import re

from faker import Faker

LOCALES = ["en_US", "de_DE", "es_ES", "it_IT", "pt_BR", "en_IN", "zh_CN", "ru_RU"]
_DATES = ["%d/%m/%Y", "%d.%m.%Y", "%d %b %Y", "%B %d, %Y"]


def _faker(locale, seed):
    fake = Faker(locale)
    fake.seed_instance(seed)
    return fake, random.Random(seed)


def _phone(rng):
    return f"{rng.randint(200, 999)} {rng.randint(200, 999)} {rng.randint(1000, 9999)}"


def _day(rng, first, days):
    return str(datetime.date(first, 1, 1) + datetime.timedelta(rng.randrange(days)))


def _first_names(fake, count):
    return list(dict.fromkeys(fake.first_name() for _ in range(count)))


def households(locale, seed, size):
    """One to four people share a family name, an address and a phone. Odd seeds give the name in two columns."""
    fake, rng = _faker(locale, seed)
    rows = []
    while len(rows) < size:
        family, home = fake.last_name(), [fake.street_address(), _phone(rng), fake.city()]
        for first in _first_names(fake, rng.choice([1, 1, 2, 2, 4])):
            whole = family + first if locale == "zh_CN" else f"{first} {family}"
            rows.append([first, family, *home] if seed % 2 else [whole, *home])
    return rows


def colleagues(locale, seed, size):
    fake, rng = _faker(locale, seed)
    rows = []
    while len(rows) < size:
        office = [fake.company(), fake.street_address(), _phone(rng)]
        rows += [[first, fake.last_name(), *office, _day(rng, 1960, 14000)] for first in _first_names(fake, 8)]
    return rows


def orders(locale, seed, size):
    fake, rng = _faker(locale, seed)
    customers = [[fake.name(), fake.email(), _phone(rng)] for _ in range(size // 4)]
    days = rng.sample(range(3 * size), size)
    start = datetime.date(2023, 1, 1)
    return [
        [*rng.choice(customers), str(start + datetime.timedelta(day)), rng.choice(["9.99", "49", "120", "0"])]
        for day in days
    ]


def payments(locale, seed, size):
    """Standing orders, and refunds of them."""
    fake, rng = _faker(locale, seed)
    rows = []
    while len(rows) < size:
        supplier, amount = fake.company(), rng.randint(5, 2000)
        days = [f"2024-{month:02}-{day:02}" for month, day in [(3, 4), (4, 3), (5, 4), (5, 24)]]
        rows += [[supplier, day, str(amount), "Rent"] for day in days] + [[supplier, days[0], str(-amount), "Rent"]]
    return rows


def log_lines(locale, seed, size):
    rng, start = random.Random(seed), datetime.datetime(2024, 3, 4)
    messages = ["Backup finished", "Disk is nearly full", "User logged in", "User logged out"]
    return [
        [str(start + datetime.timedelta(hours=hour)), address, rng.choice(messages)]
        for hour in range(size // 2)
        for address in ("192.168.1.11", "192.168.11.1")
    ]


def variants(locale, seed, size):
    fake, _ = _faker(locale, seed)
    brands = dict.fromkeys(fake.last_name() for _ in range(size // 24))
    every = itertools.product(brands, ["shirt", "skirt"], ["S", "M", "XL", "XXL"], ["black", "blank", "blue"])
    if seed % 2:
        return [[f"{brand} {kind} {size} {colour}", "19.99"] for brand, kind, size, colour in every]
    return [[*each, "19.99"] for each in every]


def placeholders(locale, seed, size):
    """A fifth of the people have only a name and a city. Some have namesakes."""
    fake, rng = _faker(locale, seed)
    names, cities = [fake.name() for _ in range(size)], list(dict.fromkeys(fake.city() for _ in range(size)))
    blank = [["noemail@example.com", "999 999 9999", "No fixed address"], ["n/a", "-", "unknown"], ["", "", ""]][
        seed % 3
    ]
    people = dict.fromkeys((rng.choice(names), rng.choice(cities)) for _ in range(size))
    return [
        [name, *(blank if rng.random() < 0.2 else [fake.unique.email(), _phone(rng), fake.street_address()]), city]
        for name, city in people
    ]


def retyped(row, rng, may_be_empty):
    """The row with other letter case, spacing, and formats of phones and dates. One cell may be left empty."""
    date_format = _DATES[rng.randrange(len(_DATES))]

    def cell(text):
        if re.fullmatch(r"\d{4}-\d\d-\d\d", text):
            return datetime.date.fromisoformat(text).strftime(date_format)
        if re.fullmatch(r"\d{4}-\d\d-\d\d [\d:]+", text):
            return text.replace(" ", "T")
        if phone := re.fullmatch(r"(\d{3}) (\d{3}) (\d{4})", text):
            return phone.expand(rng.choice([r"(\1) \2-\3", r"\1\2\3", r"+1 \1-\2-\3", r"\1.\2.\3"]))
        return rng.choice([text, text.upper(), text.lower(), f" {text.replace(' ', '  ')} "])

    emptied = rng.choice(may_be_empty) if may_be_empty and rng.random() < 0.5 else None
    return ["" if place == emptied else cell(text) for place, text in enumerate(row)]
