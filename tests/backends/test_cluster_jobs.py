"""On a cluster: the approximate search, the jobs that join all items, small batches, and the loss of the scheduler."""

import re
import subprocess
import sys
from itertools import pairwise
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from distributed import Client, LocalCluster

import likewise
from likewise import Collection
from likewise.backends.cluster import hit_files, joiner
from likewise.engine.rows import Hits

pytestmark = pytest.mark.slow

ESSAYS = Path(__file__).parents[2] / "examples" / "essays"
PRIVATE = {"host": "127.0.0.1", "dashboard_address": None, "silence_logs": 50, "threads_per_worker": 1}


@pytest.fixture(scope="module")
def client():
    with LocalCluster(n_workers=2, **PRIVATE) as cluster, Client(cluster, set_as_default=False) as client:
        yield client


@pytest.fixture(scope="module")
def texts():
    """Enough for the approximate search to be used within a tile."""
    rng = np.random.default_rng(0)
    words = rng.integers(100, size=(9000, 12)).tolist()
    return Collection([" ".join(f"w{word}" for word in own) for own in words])


def test_the_recall_is_that_of_the_whole_result_and_is_told_once(client, texts, caplog):
    client.run(exec, "from likewise.engine.approximate import search; search._WORTH = 1e6", {})  # tiles are small
    exact, found = texts.neighbors(3), texts.neighbors(3, approximate=True, recall=0.5, cluster=client)
    (notice,) = [message for message in caplog.messages if "recall" in message]
    told = float(re.match(r"Approximate: recall (\S+) for 9,000 rows", notice)[1])
    both = found.join(exact, on=["id", "other_id"])
    assert 0.5 <= len(both) / len(exact) < 1 and told == pytest.approx(len(both) / len(exact), abs=0.03)
    assert (both["score"] == both["score_right"]).all()


def test_a_result_that_falls_short_is_searched_again(client, texts, caplog, monkeypatch):
    parts = joiner.ClusterJoiner._parts

    def half(self, *arguments, recall=None):
        return parts(self, *arguments)[:: 2 if recall else 1]

    monkeypatch.setattr(joiner.ClusterJoiner, "_parts", half)
    assert texts.neighbors(1, approximate=True, cluster=client).equals(texts.neighbors(1))
    assert "their recall is 1" in caplog.text


@pytest.mark.parametrize(
    "command",
    [
        "neighbors {films} --approximate",
        "passages {essays} {essays} --summary",
    ],
)
def test_the_same_result_as_one_machine(run, client, films_csv, tmp_path, command):
    arguments = [part.format(films=films_csv, essays=ESSAYS) for part in command.split()]
    spread = run(*arguments, "--cluster", client.scheduler.address, "--scratch", tmp_path)
    assert spread.rows == run(*arguments).rows != []


@pytest.mark.parametrize("options", [{}, {"different": "shelf"}, {"to": 3}, {"measure": "semantic"}])
def test_passages_among_many_documents(client, films_csv, model, tmp_path, options):
    plots = pl.read_csv(films_csv)["synopsis"].to_list()[:60]
    texts = [" ".join([*plots[2 * n : 2 * n + 2], plots[(2 * n + 14) % 60]]) for n in range(30)]
    source = tmp_path / "texts.csv"
    pl.DataFrame({"text": [*texts, None], "shelf": np.arange(31) % 7}).write_csv(source)
    here = likewise.passages(source, text="text", **options)
    assert len(here) and likewise.passages(source, text="text", cluster=client, **options).equals(here)
    assert Collection(source, text="text", cluster=client).passages(**options).equals(here)


def test_no_passages(client):
    assert likewise.passages(["A red fox.", "The blue hen."], cluster=client).is_empty()


def test_results_come_in_small_batches(client, texts, monkeypatch):
    monkeypatch.setattr(joiner, "_HITS_IN_TASK", 20_000)
    monkeypatch.setattr("likewise.backends.cluster.hit_files._HITS_IN_CLIENT", 1)
    batches = list(texts.neighbors(10, cluster=client, stream=True))
    assert max(map(len, batches)) <= 16_010 and pl.concat(batches).equals(texts.neighbors(10))


@pytest.mark.parametrize("options", [{"k": 3, "why": True}, {"min_score": 0.15}, {"k": None, "min_score": 0.1}])
def test_match_in_small_batches(client, films_csv, options):
    client.run(exec, "from likewise.backends.cluster import hit_files; hit_files._HITS_IN_CLIENT = 1", {})
    plots = pl.read_csv(films_csv)["synopsis"].to_list()
    sides = ["xq", *plots[:90], "zq"], plots[90:]
    assert likewise.match(*sides, cluster=client, **options).equals(likewise.match(*sides, **options))


def test_files_are_merged_by_whole_rows(tmp_path, monkeypatch):
    monkeypatch.setattr(hit_files, "_HITS_PER_BATCH", 5)
    rng = np.random.default_rng(0)
    parts = [Hits(np.sort(rng.integers(40, size=n)), np.arange(n), np.ones(n)) for n in (100, 0, 7, 60)]
    runs = list(hit_files.side_by_side([hit_files.write_hits(tmp_path / str(n), [p]) for n, p in enumerate(parts)]))
    assert all(a.rows.max() < b.rows.min() for a, b in pairwise(runs)) and len(runs) > 10
    assert sorted(Hits.joined(runs).keys()) == sorted(Hits.joined(parts).keys())


@pytest.fixture
def doomed():
    """The process of a cluster that a test may kill, and its address."""
    code = f"""
import distributed
cluster = distributed.LocalCluster(n_workers=1, processes=False, protocol="tcp://", **{PRIVATE})
print(cluster.scheduler_address, flush=True)
input()
"""
    with subprocess.Popen([sys.executable, "-c", code], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        yield process, process.stdout.readline().decode().strip()
        process.kill()


KILLING = """
import runpy, sys, psutil, pytest
from likewise.backends.cluster.workers import DaskWorkers

scheduler, gather = psutil.Process(int(sys.argv.pop(1))), DaskWorkers.gather

def kill_and_gather(self, label, futures):
    if label == "Comparing":
        scheduler.kill()
        with pytest.raises(ValueError, match="scheduler has gone away"):
            gather(self, label, futures)
        futures = [self.submit(print)]  # as if it were lost between two steps
    return gather(self, label, futures)

DaskWorkers.gather = kill_and_gather
runpy.run_module("likewise", run_name="__main__")
"""


def test_the_loss_of_the_scheduler(doomed, films_csv, tmp_path):
    process, address = doomed
    job = ["neighbors", films_csv, "--cluster", address, "--scratch", tmp_path, "-o", tmp_path / "out.csv"]
    command = [sys.executable, "-c", KILLING, str(process.pid), *job]
    ran = subprocess.run(command, capture_output=True, text=True, timeout=300, check=False)
    assert ran.returncode and "scheduler has gone away" in ran.stderr and "Traceback" not in ran.stderr, ran.stderr
    assert not list(tmp_path.iterdir())
