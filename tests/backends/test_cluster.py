"""A real scheduler with two worker processes gives what one machine gives."""

import os
import signal
import sys
import threading
import time

import polars as pl
import pytest
from distributed import Client, LocalCluster

import likewise
from likewise import Collection
from likewise.backends.cluster.workers import DaskWorkers

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def client():
    options = {"host": "127.0.0.1", "dashboard_address": None, "silence_logs": 50}
    with LocalCluster(n_workers=2, threads_per_worker=1, **options) as cluster, Client(cluster) as client:
        yield client


@pytest.fixture(scope="module")
def parts(films_csv, tmp_path_factory):
    folder, table = tmp_path_factory.mktemp("parts"), pl.read_csv(films_csv, infer_schema=False)
    table[:20].write_csv(folder / "a.csv")
    table[20:100].rename({"title": "Title"}).write_parquet(folder / "b.parquet")
    table[100:].write_ndjson(folder / "c.jsonl")
    (folder / "_SUCCESS").touch()
    (folder / "bb.jsonl").touch()
    return folder


def test_many_files_are_one_source(run, parts, films_csv, write, tmp_path):
    assert run("neighbors", parts).rows == run("neighbors", parts / "*.*").rows == run("neighbors", films_csv).rows
    write("1.csv", "id,text\n1,a\n"), write("2.csv", "id,words\n2,a\n")
    assert run("neighbors", tmp_path).refused("2.csv has no column 'text'")
    assert run("neighbors", tmp_path / "*.csv", "-o", tmp_path / "2.csv").refused("overwrite")


@pytest.mark.parametrize(
    "command",
    [
        "neighbors {0} --why --show year",
        "neighbors {0} --text synopsis --min-df 2 --ngrams 2 --where year>1990 -k 3",
        "neighbors {0} --within year:5 --different director",
        "neighbors {0} --merge-by director --text synopsis",
        "neighbors {0} --text synopsis --different director --show synopsis",
        "neighbors {0} --text synopsis+director --where director!='x'",
        "duplicates {0} --min-score 0.2 --why",
        "duplicates {0} --histogram",
        "duplicates {0} --min-score 0.3 --unique --keep last",
        "duplicates {0}/b.parquet --min-score 0.2 --new {0}/a.csv",
        "duplicates {0} --min-score 0.3 --groups --why",
        "duplicates {0} --min-score 0.5 --tags genres --groups --keep year --different director",
        "match {0}/a.csv {0} --why",
        "duplicates {0} --review 5",
        "neighbors {0} --measure context --why",
        "match {0} {0}/b.parquet -k 2 --why --show year",
        "match {0}/a.csv {0} --text synopsis=title --number year --one-to-one --within year:20",
    ],
)
def test_the_same_result_as_one_machine(run, client, parts, tmp_path, command):
    arguments = command.format(parts).split()
    spread = run(*arguments, "--cluster", client.scheduler.address, "--scratch", tmp_path)
    assert spread.rows == run(*arguments).rows != []


@pytest.mark.parametrize("measure", ["soft", "semantic"])
def test_in_python_and_with_a_model(client, model, parts, measure):
    options = {"text": "synopsis", "measure": measure}
    local = Collection(parts, **options)
    assert Collection(parts, cluster=client, **options).neighbors().equals(local.neighbors())
    assert local.duplicates(0.3, cluster=client).equals(local.duplicates(0.3))


def test_texts_with_no_other_column(client, write, tmp_path):
    files = write("1.csv", "text\nred fox\nred hen\n"), write("2.csv", "text\nblue hen\nfox\n")
    spread = Collection(tmp_path, cluster=client)
    assert spread.neighbors().equals(Collection(tmp_path).neighbors()) and len(spread) == 4 and not spread.columns
    assert likewise.match(*files, cluster=client).equals(likewise.match(*files))


@pytest.mark.skipif(sys.platform == "win32", reason="sends SIGKILL")
def test_a_worker_killed_midway(client, parts, films, monkeypatch):
    gather, victim = DaskWorkers.gather, min(client.run(os.getpid).values())

    def gather_and_kill(self, label, futures):
        if label == "Comparing":
            threading.Timer(0.02, os.kill, (victim, signal.SIGKILL)).start()
        return gather(self, label, futures)

    monkeypatch.setattr(DaskWorkers, "gather", gather_and_kill)
    assert Collection(parts, cluster=client).neighbors().equals(films.neighbors())
    client.wait_for_workers(2)
    assert victim not in client.run(os.getpid).values()


def test_a_cancelled_job_ends_in_a_message(client):
    workers = DaskWorkers(client, None, None)
    future = workers.submit(time.sleep, 0.5)
    future.cancel()
    with pytest.raises(likewise.LikewiseError, match="scheduler has gone away"):
        workers.gather("Waiting", [future])


def test_mistakes_on_a_worker_come_back_as_they_are(client, write, tmp_path):
    write("a.csv", "id,text\n1,a\n"), write("b.csv", "id,text\n2,a,b\n")
    with pytest.raises(likewise.LikewiseError, match=r"Line 2 of .*b\.csv"):
        Collection(tmp_path, cluster=client)
    with pytest.raises(likewise.LikewiseError, match="needs the items in this process"):
        Collection(tmp_path / "a.csv", cluster=client).duplicates(new=["a"])
    with pytest.raises(likewise.LikewiseError, match="In the right table"):
        likewise.match(tmp_path / "a.csv", write("c.csv", "id,text\n1,a\n1,b\n"), id="id", cluster=client)
    with pytest.raises(likewise.LikewiseError, match="no effect"):
        Collection(["a"]).neighbors(scratch=tmp_path)
