"""Tables with known matches, for fitting and judging the model: public sets, other forms of them, and made-up ones."""

import datetime
import random
import tempfile
from pathlib import Path
from typing import NamedTuple

import numpy as np
import polars as pl
from faker import Faker
from people import write_people
from scipy import sparse
from scipy.sparse.csgraph import connected_components

# These are never fitted on.
SET_ASIDE = ["fake_1000", "respiratory", "musicbrainz_20k", "imdb_tmdb", "parties"]
PEOPLE_AND_EVENTS = ["febrl3", "historical_50k", "transactions"]
THINGS = [
    "chicago",
    "settlements",
    "cora",
    "cddb",
    "shopee",
    "patstat",
    "fodors_zagats",
    "amazon_google",
    "abt_buy",
    "dblp_acm",
    "countries",
]
# Lists in which no two rows are the same thing, though many are alike.
CATALOGUES = {
    "imdb_top1000/imdb_top_1000.csv": ["Series_Title", "Released_Year", "Director", "Star1", "Genre", "Overview"],
    "netflix/netflix_titles.csv.gz": ["title", "release_year"],
    "tmdb10k/movies.csv.gz": ["original_title", "release_year", "director", "cast", "genres", "overview"],
    "goodbooks/books.csv.gz": ["title", "authors"],
}


class Table(NamedTuple):
    """One frame or two. Their column `entity` has the truth, and is not shown to the model."""

    name: str
    form: str
    frames: list[pl.DataFrame]

    def f1(self, rows, others):
        """Of pairs of positions in the stacked frames. With no true pair, it falls with the pairs found."""
        entities = pl.concat(frame["entity"] for frame in self.frames).rank("dense").to_numpy()
        first, last = (
            np.bincount(own, minlength=len(entities) + 1) for own in np.split(entities, [len(self.frames[0])])
        )
        true = first @ last if len(self.frames) > 1 else first @ (first - 1) / 2
        if not true:
            return max(0, 1 - 5 * len(rows) / len(entities))
        return 2 * (entities[rows] == entities[others]).sum() / (len(rows) + true)


def read(path):
    return pl.read_csv(path, infer_schema=False)


def public(data, name):
    if name in ("abt_buy", "dblp_acm"):
        frames, truth = (
            [read(data / name / f"{side}.csv") for side in name.split("_")],
            read(data / name / "matches.csv"),
        )
    else:
        files = {path.name.split(".")[0]: read(path) for path in (data / "records" / name).glob("*.csv*")}
        truth, frames = files.pop("truth"), [files[part] for part in sorted(files)]
    if len(frames) == 1:
        numbered = truth.with_columns(pl.col("entity").rank("dense").cast(pl.Int64))
        return Table(name, "as given", [frames[0].join(numbered, "id", maintain_order="left")])
    size, left = sum(map(len, frames)), len(frames[0])
    ends = [
        ids.replace_strict(frame["id"], range(start, start + len(frame)), default=None)
        for ids, frame, start in zip(truth[:, -2:], frames, (0, left), strict=True)
    ]
    edges = pl.DataFrame({"row": ends[0], "other": ends[1]}).drop_nulls().to_numpy().T
    graph = sparse.coo_array((np.ones(edges.shape[1]), tuple(edges)), shape=(size, size))
    entities = np.split(connected_components(graph, directed=False)[1].astype(np.int64), [left])
    return Table(name, "as given", [own.with_columns(entity=each) for own, each in zip(frames, entities, strict=True)])


def smaller(table, rows):
    """Whole entities, with about so many rows in all."""
    entities = pl.concat(frame["entity"] for frame in table.frames)
    chosen = entities.unique().sort().sample(fraction=min(rows / len(entities), 1), seed=0).implode()
    return table._replace(frames=[frame.filter(pl.col("entity").is_in(chosen)) for frame in table.frames])


def rarer(table):
    """Only a fifth stay of the rows that repeat another, or that have a partner."""
    first, *rest = table.frames
    is_matched = first["entity"].is_in(rest[0]["entity"].implode()) if rest else ~first["entity"].is_first_distinct()
    stays = pl.Series(np.random.default_rng(0).random(len(first)) < 0.2)
    return Table(table.name, "rare", [first.filter(stays | ~is_matched), *rest])


def stacked(table):
    names = [name for name in table.frames[0].columns if name in table.frames[1].columns]
    frames = [frame[names].with_columns(id=mark + pl.col("id")) for mark, frame in zip("lr", table.frames, strict=True)]
    return Table(table.name, "stacked", [pl.concat(frames)])


def films(data):
    """MovieLens's titles, which end in the year, against those of TMDB."""
    left = read(data / "movielens/movies.csv").select(
        "title", "genres", id="movieId", entity=pl.col("movieId").cast(int)
    )
    right = read(data / "tmdb10k/movies.csv.gz").unique("id", keep="first", maintain_order=True)
    entity = pl.col("movielens_id").cast(int).fill_null(-1 - pl.int_range(pl.len()))
    return smaller(
        Table("films", "as given", [left, right.select("id", "genres", title="original_title", entity=entity)]), 8000
    )


def things(data):
    """Each set as it is given, with fewer matches, as a small table, and under one header."""
    for table in [*(public(data, name) for name in THINGS), films(data)]:
        yield from (table, rarer(table), smaller(table, 150)._replace(form="small"))
        if len(table.frames) > 1 and table.name not in ("countries", "films"):
            yield stacked(table)
    for path, names in CATALOGUES.items():
        frame = read(data / path)[names].drop_nulls(names[0]).unique(names[0], keep="first", maintain_order=True)
        frame = frame.sort(names[0]).head(3000).with_row_index("entity")  # sequels are next to each other
        rng = random.Random(0)
        copies = [
            (entity, retyped(first, rng), *(cell if rng.random() < 0.8 else None for cell in rest))
            for entity, first, *rest in frame.filter(pl.col(names[0]).str.contains(r"(?:^| )[A-Za-z]+ "))
            .gather_every(15)
            .rows()
        ]
        with_copies = pl.concat([frame, pl.DataFrame(copies, frame.schema, orient="row")])
        for form, own in (("no matches", frame), ("made-up copies", with_copies)):
            yield Table(path.split("/")[0], form, [own.with_row_index("id")])
    for seed, family in enumerate(("variants", "flats", "towns", "papers", "firms")):
        yield look_alikes(family, 300, seed)
        yield from (look_alikes(family, size, seed + size)._replace(form="tiny") for size in (3, 4, 6, 9, 14, 25))
    yield from map(name_lists, (0.1, 0.6))


def name_lists(exact, size=1500):
    """Two lists of people's names. This share of the left is in the right as it is, and a fifth with a slip."""
    fake, rng = Faker(), random.Random(0)
    fake.seed_instance(exact)
    names = list(dict.fromkeys(f"{fake.first_name()} {fake.last_name()}" for _ in range(2 * size)))
    same, slips = int(exact * size), int((exact + 0.2) * size)
    right = [(at, name) for at, name in enumerate(names) if at < same or at >= size + slips]
    right += [
        (at, names[at][:cut] + names[at][cut + 1 :]) for at in range(same, slips) for cut in [rng.randrange(1, 8)]
    ]
    frames = (pl.DataFrame(own, ["entity", "name"], orient="row") for own in (list(enumerate(names[:size])), right))
    return Table("made-up things", "names", [own.with_row_index("id") for own in frames])


def look_alikes(family, size, seed):
    """Things that come in twos and threes which are much alike. A third are typed again, in one table or a second."""
    fake, rng, rows = Faker(), random.Random(seed), {}
    fake.seed_instance(seed)
    while len(rows) < size:
        product, street, town, owner = " ".join(fake.words(2)), fake.street_address(), fake.city(), fake.last_name()
        trade = rng.choice(["Trading", "Logistics", "Foods", "Motors", "Dental Care", "Print Works"])
        for _ in range(rng.choice([1, 2, 3])):
            cells = {
                "variants": [f"{product} {rng.choice(['2.5 mg', '25 mg', '50 mg', '13 128GB', '14 128GB'])}"],
                "flats": [f"Flat {rng.randrange(1, 9)}{rng.choice('AB')}, {street}"],
                "towns": [town, f"{rng.uniform(36, 44):.4f}", f"{rng.uniform(-100, -88):.4f}"],
                "papers": [
                    f"On {product} in {fake.word()} {town}",
                    f"{owner}, A.",
                    f"10.5555/{owner}.{rng.randrange(999)}",
                ],
                "firms": [rng.choice([f"{fake.last_name()} {trade}", f"{owner} {fake.word()} {fake.word()}"])],
            }
            rows[tuple(cells[family])] = None
    originals = [(at, *cells) for at, cells in enumerate(rows)]
    copies = [(at, retyped(first, rng), *rest) for at, first, *rest in originals[::3]]
    sides = [originals + copies] if seed % 2 else [copies + originals[1::3], originals[::3] + originals[2::3]]
    columns = ["entity", "name", "second", "third"][: len(originals[0])]
    return Table(
        "made-up things", family, [pl.DataFrame(own, columns, orient="row").with_row_index("id") for own in sides]
    )


def retyped(text, rng):
    """A word is mistyped, cut short or added. Numbers stay."""
    words = text.split()
    at = rng.choice([at for at, word in enumerate(words) if word.isalpha()])
    word, place = words[at], rng.randrange(len(words[at]))
    words[at] = rng.choice(
        [word[:place] + word[place + 1 :], word[:place] + "e" + word[place + 1 :], word[:4], f"{word} (UK)"]
    )
    return " ".join(words)


def people_and_events(data):
    yield from (smaller(public(data, name), 20_000) for name in PEOPLE_AND_EVENTS)
    with tempfile.TemporaryDirectory() as folder:
        write_people(Path(folder), 20_000, seed=1)
        people, truth = (read(Path(folder, f"{name}.csv")) for name in ("people", "truth"))
    yield Table("made-up people", "as given", [people.join(truth, "id")])
    yield ledgers(3000)


def ledgers(size):
    """Payments as the payer and the bank list them: some days later, at times less a fee, and under a shorter name."""
    fake, rng = Faker(), random.Random(0)
    fake.seed_instance(0)
    payees, sides = [rng.choice([fake.company, fake.name])() for _ in range(size // 3)], ([], [])
    for at in range(size):
        payee, amount = rng.choice(payees), rng.lognormvariate(5, 1.5)
        day = datetime.date(2023, 1, 1) + datetime.timedelta(rng.randrange(365))
        memo = rng.choice([payee, payee[: rng.randrange(4, 14)], f"{payee[:12]} card {rng.randrange(9999)}"])
        paid, late = amount * (1 - rng.choice([0, 0, 0, 0.03]) * rng.random()), rng.choice([0, 0, 1, 2, 4])
        sides[0].append((at, at, payee, str(day), f"{amount:.2f}"))
        sides[1].append((at, at, memo, str(day + datetime.timedelta(late)), f"{paid:.2f}"))
    columns = ["id", "entity", "payee", "date", "amount"]
    return Table("made-up ledgers", "as given", [pl.DataFrame(own, columns, orient="row") for own in sides])
