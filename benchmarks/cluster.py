"""A real Dask scheduler with worker processes on this machine, beside one process."""

import os
import signal
import tempfile
import threading
from contextlib import contextmanager
from pathlib import Path

import polars as pl
import psutil
from common import LIKEWISE, THREADS, peak_megabytes, process, reviews, run_cases
from distributed import Client, LocalCluster
from scale import write_reviews


@contextmanager
def workers(count):
    options = {"host": "127.0.0.1", "dashboard_address": None, "silence_logs": 50, "memory_limit": 0}
    with LocalCluster(n_workers=count, threads_per_worker=1, **options) as cluster, Client(cluster) as client:
        yield ("--cluster", cluster.scheduler_address), list(client.run(os.getpid).values())


def write_parts(texts, folder, size=12_500):
    folder.mkdir()
    for number, part in enumerate(pl.DataFrame({"text": texts}).iter_slices(size)):
        part.write_ndjson(folder / f"{number:03}.jsonl")


def two_workers(data):
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        write_parts(reviews(data), folder / "parts")
        command = (*LIKEWISE, "neighbors", folder / "parts", "-o", folder / "out.csv")
        alone = min(process(*command, "--threads", THREADS)[0] for _ in range(3))
        expected = (folder / "out.csv").read_bytes()
        with workers(2) as (options, pids):
            for label in ("new workers", "warm workers", "one worker killed midway"):
                if "killed" in label:
                    threading.Timer(alone, os.kill, (pids[0], signal.SIGKILL)).start()
                spent, same = process(*command, *options)[0], (folder / "out.csv").read_bytes() == expected
                print(f"{label}: {spent:.1f} s against {alone:.1f} s, {spent / alone:.2f} times; same result: {same}")


def four_workers(data):
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        write_reviews(data, folder / "all.jsonl", 300_000, 10)
        write_parts(pl.read_ndjson(folder / "all.jsonl")["text"], folder / "parts")
        command = (*LIKEWISE, "neighbors", folder / "parts", "-o", folder / "out.csv")
        alone = process(*command, "--threads", THREADS)
        with workers(4) as (options, pids):
            spent, client = process(*command, *options)
            peaks = [round(peak_megabytes(psutil.Process(pid))) for pid in pids]
    print("300,000 reviews in one process: {:.0f} s, {:.0f} MB".format(*alone))
    print(f"On four workers: {spent:.0f} s; client {client:.0f} MB, workers {peaks} MB")


def memory(data):
    """The same items with ever larger results."""
    with tempfile.TemporaryDirectory() as name:
        parts, out = Path(name) / "parts", Path(name) / "out.csv"
        write_parts(reviews(data)[:8000], parts, 2000)
        for job, option, values in (
            (("neighbors", parts), "-k", (250, 1000)),
            (("duplicates", parts), "--min-score", (0.08, 0.04)),
            (("match", parts, parts), "-k", (250, 1000)),
        ):
            for value in values:
                with workers(2) as (options, pids):
                    client = process(*LIKEWISE, *job, option, value, "-o", out, *options)[1]
                    worker = max(peak_megabytes(psutil.Process(pid)) for pid in pids)
                rows = pl.scan_csv(out).select(pl.len()).collect().item()
                print(f"{job[0]}, {rows:,} rows: client {client:.0f} MB, largest worker {worker:.0f} MB", flush=True)


if __name__ == "__main__":
    run_cases(__doc__, two_workers, four_workers, memory)
