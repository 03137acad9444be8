"""A seeded list of made-up people, with duplicates, families and namesakes."""

import string

import numpy as np
import polars as pl
from faker.providers.address.en_US import Provider as Places
from faker.providers.person import de_DE, en_IE, en_US, es_ES, it_IT

DUPLICATE_SHARE = 0.15
HOME = ("address", "city", "postcode")
DOMAINS = ["gmail.com", "yahoo.com", "outlook.com", "aol.com", "icloud.com", "comcast.net"]
# For each column: the share of all cells that are empty, and the share of duplicates with a typing error.
NOISE = {
    "first_name": (0.01, 0.2),
    "last_name": (0.01, 0.2),
    "date_of_birth": (0.08, 0.1),
    "address": (0.04, 0.2),
    "city": (0.03, 0.1),
    "postcode": (0.05, 0.08),
    "phone": (0.15, 0.08),
    "email": (0.2, 0.1),
}


def write_people(folder, count, seed=0):
    """Write people.csv, and truth.csv with the entity of each id."""
    rng = np.random.default_rng(seed)
    copies = round(count * DUPLICATE_SHARE)
    originals = distinct_people(rng, count - copies).with_row_index("entity")
    rows = pl.concat([originals, changed(rng, originals[rng.integers(len(originals), size=copies)])])
    rows = rows.with_columns(
        pl.when(chance(rng, count, 1 - empty)).then(name).alias(name) for name, (empty, _) in NOISE.items()
    )
    rows = rows[rng.permutation(count)].with_row_index("id")
    rows.select("id", *NOISE).write_csv(folder / "people.csv")
    rows.select("id", "entity").write_csv(folder / "truth.csv")


def chance(rng, count, share):
    return pl.Series(rng.random(count) < share)


def digits(rng, count, low, high):
    return pl.Series(rng.integers(low, high, count)).cast(pl.String)


def draw(rng, count, values, weights=None):
    """By default the weights follow Zipf's law."""
    weights = 1 / np.arange(3, len(values) + 3) if weights is None else np.array(list(weights))
    return pl.Series(list(values)).gather(rng.choice(len(values), count, p=weights / weights.sum()))


def surnames(rng, count):
    """Half have the frequencies of the commonest American names. The rest are a long tail."""
    common = en_US.Provider.last_names
    rare = sorted({name for locale in (de_DE, en_IE, es_ES, it_IT) for name in locale.Provider.last_names})
    return draw(rng, count, common, common.values()).zip_with(
        chance(rng, count, 0.5), draw(rng, count, rare, np.ones(len(rare)))
    )


def phones(rng, count):
    return digits(rng, count, 201, 990) + "-" + digits(rng, count, 200, 1000) + "-" + digits(rng, count, 1000, 10_000)


def homes(rng, count):
    """Each of 2,000 cities has up to 40 postcodes."""
    names = list(en_US.Provider.last_names)
    cities = pl.Series([name + suffix for name in names[::2] for suffix in ("ville", "burg", "ton", " Falls")])
    city = draw(rng, count, range(len(cities)))
    kinds = ["Street", "Avenue", "Road", "Drive", "Lane", *sorted(set(Places.street_suffixes))]
    street = draw(rng, count, names[::-1]) + " " + draw(rng, count, kinds, 1 / np.arange(1, len(kinds) + 1) ** 1.5)
    return pl.DataFrame(
        {
            "address": digits(rng, count, 1, 3000) + " " + street,
            "city": cities.gather(city),
            "postcode": (10_000 + city * 773 % 2000 * 40 + draw(rng, count, range(40))).cast(pl.String),
        }
    )


def emails(rng, people):
    count, first, last = len(people), people["first_name"], people["last_name"]
    user = (first + ".").zip_with(chance(rng, count, 0.6), first.str.head(1)) + last + digits(rng, count, 1, 1000)
    return user.str.to_lowercase().str.replace_all("[^a-z0-9.]", "") + "@" + draw(rng, count, DOMAINS)


def distinct_people(rng, count):
    """A family shares a surname, a home and mostly a phone. Namesakes arise from the frequencies of the names."""
    families = homes(rng, count).with_columns(last_name=surnames(rng, count), phone=phones(rng, count))
    people = families[np.cumsum(rng.random(count) < 0.8).clip(max=count - 1)]
    first_names = en_US.Provider.first_names
    people = people.with_columns(
        first_name=draw(rng, count, first_names, first_names.values()),
        date_of_birth=pl.Series(rng.integers(-30 * 365, 36 * 365, count)).cast(pl.Date).cast(pl.String),
        phone=people["phone"].zip_with(chance(rng, count, 0.8), phones(rng, count)),
    )
    return people.with_columns(email=emails(rng, people))


def mistyped(rng, values, share):
    """One character is replaced, dropped, or swapped with the next. In numbers, one digit is replaced."""
    count = len(values)
    text, at = pl.lit(values), pl.lit(pl.Series(rng.random(count)) * values.str.len_chars()).cast(pl.Int64)
    before, here, following = text.str.head(at), text.str.slice(at, 1), text.str.slice(at + 1, 1)
    if values.name in ("date_of_birth", "postcode", "phone"):
        typed = pl.when(here == "-").then(here).otherwise(digits(rng, count, 0, 10)) + following
    else:
        letter = pl.lit(draw(rng, count, string.ascii_lowercase, np.ones(26)))
        typed = (
            pl.when(chance(rng, count, 0.4))
            .then(letter + following)
            .when(chance(rng, count, 0.5))
            .then(following)
            .otherwise(following + here)
        )
    wrong = before + typed + text.str.slice(at + 2)
    return pl.when(chance(rng, count, share)).then(wrong).otherwise(text).alias(values.name)


def changed(rng, people):
    """The same people, entered again."""
    count = len(people)
    moved, swapped, new_home = chance(rng, count, 0.12), chance(rng, count, 0.05), homes(rng, count)
    people = people.with_columns(
        *(new_home[name].zip_with(moved, people[name]) for name in HOME),
        phone=phones(rng, count).zip_with(chance(rng, count, 0.1), people["phone"]),
        email=emails(rng, people).zip_with(chance(rng, count, 0.15), people["email"]),
        first_name=people["last_name"].zip_with(swapped, people["first_name"]),
        last_name=people["first_name"].zip_with(swapped, people["last_name"]),
    )
    people = people.with_columns(mistyped(rng, people[name], share) for name, (_, share) in NOISE.items())
    formats = draw(rng, count, ["$1-$2-$3", "($1) $2-$3", "$1$2$3", "$1 $2 $3", "+1 $1.$2.$3"])
    parts = people["phone"].str.split("-")
    for number in range(3):
        formats = formats.str.split(f"${number + 1}").list.join(parts.list.get(number))
    return people.with_columns(phone=formats)
