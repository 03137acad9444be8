"""Every job through Python, the command and HTTP, on a table and on one ten times as large."""

import json
import logging
import tempfile
import urllib.request
from pathlib import Path

import polars as pl
from common import FILMS, LIKEWISE, process, run_cases, seconds
from queries import serving

import likewise

SIZES = (3500, 35_000)
WORDS = "a detective hunts a killer in the city"


def _tables(data, folder):
    """For each size: a file of films, one of half of their titles, one of ratings, and the first film's id."""
    films = pl.read_ndjson(data / FILMS, infer_schema_length=None).drop("href").sample(fraction=1, shuffle=True, seed=0)
    for size in SIZES:
        paths = [
            Path(folder, f"{name}{size}{suffix}")
            for name, suffix in (("films", ".jsonl"), ("titles", ".csv"), ("ratings", ".csv"))
        ]
        films[:size].write_ndjson(paths[0])
        films[: size // 2]["title", "year"].write_csv(paths[1])
        films[:50].select(item="id", rating=pl.int_range(50) % 5 + 1).write_csv(paths[2])
        yield *paths, films.drop_nulls("extract")["id"][0]


def print_growth(times):
    for name in times[0]:
        small, large = (own[name] for own in times)
        print(f"{name:28} {small:9.4f} s {large:9.4f} s {large / small:6.1f} times", flush=True)


def in_python(data):
    logging.getLogger("likewise").setLevel(logging.ERROR)

    def times(films, titles, ratings, first):
        own = likewise.Collection(films)
        own.prepare()
        quick = {
            "similar": lambda: own.similar(first),
            "similar, why": lambda: own.similar(first, why=True),
            "similar, where": lambda: own.similar(first, where="year > 1990 and genres has 'Drama'"),
            "similar, diversity": lambda: own.similar(first, diversity=0.5),
            "similar, query": lambda: own.similar(query=WORDS),
            "search": lambda: own.search(WORDS),
            "search, why": lambda: own.search(WORDS, why=True),
            "search, phrase": lambda: own.search('"is the a film"'),
            "find": lambda: own.find("the godfater"),
            "compare": lambda: own.compare(WORDS, "a killer"),
            "words": lambda: own.words("war"),
            "recommend": lambda: own.recommend(ratings),
        }
        slow = {
            "Collection": lambda: likewise.Collection(films).fields,
            "neighbors": own.neighbors,
            "duplicates": own.duplicates,
            "match": lambda: likewise.match(titles, films),
            "standardize": own.standardize,
            "passages": own.passages,
            "topics": own.topics,
            "weights": own.weights,
            "evaluate": lambda: own.evaluate(label="year", measure="tfidf"),
            "save": lambda: own.save(films.with_suffix(".likewise"), force=True),
            "add": lambda: own.add([{"title": "New", "extract": WORDS}]),
        }
        return {name: seconds(job, 10 if name in quick else 1) for name, job in (quick | slow).items()}

    with tempfile.TemporaryDirectory() as folder:
        tables = list(_tables(data, folder))
        print_growth([times(*own) for own in [tables[0], *tables]][1:])


def commands(data):
    def times(films, titles, ratings, first):
        index = films.with_suffix(".likewise")
        jobs = {
            "similar": (films, "--to", first),
            "search": (films, WORDS),
            "recommend": (films, "--ratings", ratings),
            "words": (films, "--to", "war"),
            "match": (titles, films),
            **dict.fromkeys(("neighbors", "duplicates", "standardize", "passages", "topics", "weights"), (films,)),
            "index create": (films, "-o", index),
        }
        return {name: process(*LIKEWISE, *name.split(), *arguments)[0] for name, arguments in jobs.items()}

    with tempfile.TemporaryDirectory() as folder:
        print_growth([times(*own) for own in _tables(data, folder)])


def over_http(data):
    """A route that keeps its result is asked once."""

    def times(films, titles, ratings, first):
        query = WORDS.replace(" ", "+")
        routes = {
            "collection": None,
            "items?q=godfater": None,
            f"similar?to={first}&why=true": None,
            f"similar?query={query}": None,
            f"search?query={query}&why=true": None,
            f"compare?a={query}&b=killer": None,
            "recommend": {"ratings": {first: 5}, "scale": [1, 5]},
            "mark": {"passages": [{"text": WORDS, "terms": ["killer"]}]},
        }
        with serving(*LIKEWISE, "serve", films, "--port", 0) as (port, _):

            def ask(route, body, repeats):
                content, headers = body and json.dumps(body).encode(), {"content-type": "application/json"}
                request = urllib.request.Request(f"http://127.0.0.1:{port}/api/{route}", content, headers)
                return seconds(lambda: urllib.request.urlopen(request).read(), repeats)

            found = {route[:28]: ask(route, body, 10) for route, body in routes.items()}
            return found | {
                route[:28]: ask(route, None, 1) for route in (f"passages?to={first}", "topics", "map", "duplicates")
            }

    with tempfile.TemporaryDirectory() as folder:
        print_growth([times(*own) for own in _tables(data, folder)])


if __name__ == "__main__":
    run_cases(__doc__, in_python, commands, over_http)
