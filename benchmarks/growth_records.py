"""The jobs on records, labels and logs, through each interface, on an input and one ten times as large."""

import logging
import tempfile
import time
from pathlib import Path

import httpx
import polars as pl
from common import LIKEWISE, process, run_cases, seconds
from growth import print_growth
from people import write_people
from queries import serving

import likewise

SIZES = (800, 8000)  # of labelled titles. There are five times as many people, and ten times as many ratings.


def _inputs(data):
    """For each size, a folder of files."""
    titles = pl.read_csv(data / "stackoverflow/titles.csv.gz").sample(fraction=1, shuffle=True, seed=1)
    log = pl.read_csv(data / "logs/anime/log.csv.gz")
    for size in SIZES:
        with tempfile.TemporaryDirectory() as name:
            write_people(folder := Path(name), 5 * size, seed=7)
            people = pl.read_csv(folder / "people.csv", infer_schema=False)
            people.gather_every(2).write_csv(folder / "left.csv")
            people.gather_every(2, 1).write_csv(folder / "right.csv")
            is_known = pl.int_range(size) % 5 > 0
            titles[:size].with_columns(pl.when(is_known).then("label")).write_csv(folder / "titles.csv")
            log[: 10 * size].write_csv(folder / "log.csv")
            likewise.Collection(folder / "people.csv").save(folder / "people.likewise")
            people[1:].write_csv(folder / "later.csv")
            yield folder


def in_python(data):
    logging.getLogger("likewise").setLevel(logging.ERROR)

    def times(folder):
        people = folder / "people.csv"
        jobs = {
            "columns": lambda: likewise.columns(people),
            "merge": lambda: likewise.merge(people),
            "merge, workbook": lambda: likewise.merge(people, workbook=folder / "out.xlsx"),
            "match, join": lambda: likewise.match(folder / "left.csv", folder / "right.csv", join=True),
            "classify": lambda: likewise.classify(folder / "titles.csv"),
            "recommend, log": lambda: likewise.recommend(folder / "log.csv"),
        }
        sync = seconds(lambda: likewise.open(folder / "people.likewise").sync(folder / "later.csv"), 1)
        return {name: seconds(job, 2) for name, job in jobs.items()} | {"sync": sync}

    print_growth(list(map(times, _inputs(data))))


def commands(data):
    def times(folder):
        people, sides = folder / "people.csv", (folder / "left.csv", folder / "right.csv")
        jobs = {
            "columns": ("columns", people),
            "merge": ("merge", people),
            "merge, workbook": ("merge", people, "-o", folder / "merged.xlsx"),
            "match, joined workbook": ("match", *sides, "--join", "-o", folder / "joined.xlsx"),
            "classify": ("classify", folder / "titles.csv"),
            "recommend, log": ("recommend", folder / "log.csv"),
            "sync": ("index", "sync", folder / "people.likewise", folder / "later.csv"),
        }
        return {name: process(*LIKEWISE, *arguments)[0] for name, arguments in jobs.items()}

    print_growth(list(map(times, _inputs(data))))


def over_http(data):
    """As the page does a job, from the upload on."""

    def of_job(api, task, *files):
        job = "/jobs/" + api.post("/api/jobs", json={"task": task}).json()["id"]
        for file in files:
            api.post(f"/api{job}/files", params={"name": file.name}, content=file.read_bytes())

        def make(wanted):
            api.post(f"/api{job}/make/{wanted}")
            while api.get(f"/api{job}").json()["step"]:
                time.sleep(0.05)

        def ask(route, answers=()):
            return api.post(f"{job}/api/review{route}", json={"answers": answers}).raise_for_status()

        found = {f"{task}, {wanted}": seconds(lambda own=wanted: make(own), 1) for wanted in ("tables", "result")}
        pair = ask("").json()["pair"]
        answers = [{"id": pair["id"], "other_id": pair["other_id"], "label": "no"}]
        for name, route in (("next pair", ""), ("standing", "/standing"), ("download", "/result")):
            found[f"{task}, {name}"] = seconds(lambda own=route: ask(own, answers), 1)
        return found

    def times(folder):
        with serving(*LIKEWISE, "serve", "--port", 0) as (port, _):
            api = httpx.Client(base_url=f"http://127.0.0.1:{port}", headers={"likewise-key": "0" * 32}, timeout=None)
            cleaning = of_job(api, "clean", folder / "people.csv")
            return cleaning | of_job(api, "match", folder / "left.csv", folder / "right.csv")

    print_growth(list(map(times, _inputs(data))))


if __name__ == "__main__":
    run_cases(__doc__, in_python, commands, over_http)
