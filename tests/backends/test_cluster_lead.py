"""A job that one worker leads gives what one machine gives, and the client does none of the work."""

import gc
import io
import os
import shutil
import sys
from pathlib import Path

import pandas as pd
import polars as pl
import pytest
from distributed import Client, LocalCluster, get_task_stream

import likewise
from likewise.backends.cluster import paths
from likewise.backends.cluster.workers import DaskWorkers
from likewise.linkage.model import evidence

pytestmark = pytest.mark.slow

EXAMPLES = Path(__file__).parents[2] / "examples"
PRIVATE = {"host": "127.0.0.1", "dashboard_address": None, "silence_logs": 50, "threads_per_worker": 1}


@pytest.fixture(scope="module")
def client():
    with LocalCluster(n_workers=2, **PRIVATE) as cluster, Client(cluster, set_as_default=False) as client:
        yield client


@pytest.fixture
def spread(client, run, tmp_path, monkeypatch):
    """Run a command on the cluster. Paths are relative to a folder that is not the workers' current one."""
    monkeypatch.chdir(shutil.copytree(EXAMPLES, tmp_path / "examples"))
    (scratch := tmp_path / "scratch").mkdir()
    submit = DaskWorkers.submit

    def command(*arguments):
        tasks, read = [], set()
        with monkeypatch.context() as patch:
            patch.setattr(
                DaskWorkers, "submit", lambda self, task, *own: tasks.append(task) or submit(self, task, *own)
            )
            patch.setattr("likewise.io.read.sources._checked", lambda rows, name: read.add(name) or rows)
            ran = run(*arguments, "--cluster", client.scheduler.address, "--scratch", scratch)
        assert [task.__name__ for task in tasks] == ["_lead"] and read <= {"there.xlsx"}  # -o is checked for answers
        gc.collect()
        assert not list(scratch.iterdir())
        return ran

    return command


def sheets_of(path):
    return {name: sheet.to_csv() for name, sheet in pd.read_excel(path, sheet_name=None).items()}


@pytest.mark.parametrize(
    "command",
    [
        "passages essays --excerpts",
        "topics films.csv",
        "topics films.csv --summary --topics 4",
        "standardize films.csv --text director",
        "standardize films.csv --text title --min-score 0.5",
        "match invoices.csv payments.csv --one-to-one",
        "match films.csv films.csv --text synopsis --one-to-one --min-score 0.1",
        "match suppliers.csv suppliers.csv --join",
        "duplicates customers.csv --why",
        "duplicates customers.csv --groups",
        "duplicates customers.csv --unique",
        "duplicates customers.csv --decisions answers.csv",
        "merge customers.csv",
        "merge suppliers.csv suppliers.csv --rows",
    ],
)
def test_the_same_result_and_notices(run, spread, command):
    there, here = spread(*command.split()), run(*command.split())
    assert there == here and here.rows


@pytest.mark.parametrize(
    "command", ["standardize customers.csv --text nmae", "merge customers.csv --previous films.csv"]
)
def test_the_same_errors(run, spread, command):
    there, here = spread(*command.split()), run(*command.split())
    assert there == here and here.status == 2


def test_a_missing_file(run, client):
    assert run("merge", "absent.csv", "--cluster", client.scheduler.address) == run("merge", "absent.csv")


@pytest.mark.parametrize("command", ["passages essays", "topics films.csv"])
def test_reports(run, spread, command):
    assert spread(*command.split(), "-o", "there.html") == run(*command.split(), "-o", "here.html")
    assert Path("there.html").read_bytes() == Path("here.html").read_bytes()


def test_a_workbook_and_files_that_only_the_client_sees(run, spread, monkeypatch):
    monkeypatch.setattr(paths.SharedPaths, "_is_shared", lambda *_: False)
    Path("customers.csv").chmod(0o600)
    for further in ([], ["--previous", "{}.xlsx", "--decisions", "answers.csv"]):
        for runner, name in ((spread, "there"), (run, "here")):
            ran = runner("merge", "customers.csv", *(own.format(name) for own in further), "-o", f"{name}.xlsx")
            assert ran.status == 0, ran.err
        assert sheets_of("there.xlsx") == sheets_of("here.xlsx")
    assert Path("there.xlsx").stat().st_mode == Path("here.xlsx").stat().st_mode


@pytest.mark.parametrize("command", ["merge - --rows", "duplicates - --unique", "standardize - --text name"])
def test_standard_input(run, spread, monkeypatch, command):
    results = []
    for runner in (spread, run):
        stream = io.BufferedReader(io.BytesIO(Path("suppliers.csv").read_bytes()))
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(stream))
        results.append(runner(*command.split()))
    assert results[0] == results[1] and results[0].rows


def test_python_objects_and_collections(client, tmp_path):
    table = pd.read_csv(EXAMPLES / "suppliers.csv", dtype=str)
    merged, collection = likewise.merge(table), likewise.Collection(table)
    assert likewise.merge(table, cluster=client).equals(merged)
    assert likewise.merge(collection, cluster=client).equals(likewise.merge(collection))
    for job, options in (("duplicates", {"unique": True}), ("standardize", {}), ("topics", {})):
        items = likewise.Collection(table, text="name")
        assert getattr(items, job)(cluster=client, **options).equals(getattr(items, job)(**options))
    names = table["name"].dropna().to_list()
    assert likewise.match(iter(names), names, cluster=client).equals(likewise.match(names, names))
    collection.save(tmp_path / "saved.likewise")
    saved = likewise.open(tmp_path / "saved.likewise")
    assert saved.duplicates(cluster=client).equals(saved.duplicates())


@pytest.mark.parametrize(("name", "options"), [("customers.csv", {}), ("films.csv", {"text": "title"})])
def test_the_workers_share_the_candidates(client, monkeypatch, name, options):
    in_batches_of = "from likewise.linkage.model import evidence; evidence._BATCH = {}".format
    client.run(exec, in_batches_of(size := 40 if name == "customers.csv" else 400), {})
    monkeypatch.setattr(evidence, "_BATCH", size)
    items = likewise.Collection(EXAMPLES / name, **options)
    with get_task_stream(client) as tasks:
        found = items.duplicates(why=True, cluster=client)
    monkeypatch.undo()
    client.run(exec, in_batches_of(evidence._BATCH), {})
    assert found.equals(items.duplicates(why=True))
    assert sum(task["key"].startswith("_call_with_files") for task in tasks.data) > 1


def test_the_lead_is_killed(client, tmp_path, caplog):
    mark = tmp_path / "killed"
    caplog.set_level("INFO", "likewise")

    class Fatal:
        """A model that kills the first process that uses it."""

        def encode(self, texts):
            if not mark.exists():
                mark.touch()
                os._exit(1)
            return [[1.0, len(text) % 7, text.count("e")] for text in texts]

    (scratch := tmp_path / "scratch").mkdir()
    table = pl.read_csv(EXAMPLES / "suppliers.csv")
    options = {"text": "name", "measure": "semantic", "model": Fatal(), "one_to_one": True}
    found = likewise.match(table, table, cluster=client, scratch=scratch, **options)
    gc.collect()
    assert mark.exists() and found.equals(likewise.match(table, table, **options)) and not list(scratch.iterdir())
    on_cluster, here = (record.message for record in caplog.records if record.message.startswith("Matched"))
    assert on_cluster == here
