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


def print_peaks(label, out, *command):
    with workers(2) as (options, pids):
        client = process(*LIKEWISE, *command, "-o", out, *options)[1]
        worker = max(peak_megabytes(psutil.Process(pid)) for pid in pids)
    rows = pl.scan_csv(out).select(pl.len()).collect().item()
    print(f"{label}, {rows:,} rows out: client {client:.0f} MB, largest worker {worker:.0f} MB", flush=True)


def larger_results(data, folder):
    """The same items with ever larger results."""
    write_parts(reviews(data)[:8000], parts := folder / "parts", 2000)
    for job, option, values in (
        (("neighbors", parts), "-k", (250, 1000)),
        (("duplicates", parts), "--min-score", (0.08, 0.04)),
        (("match", parts, parts), "-k", (250, 1000)),
    ):
        for value in values:
            print_peaks(job[0], folder / "out.csv", *job, option, value)


def larger_inputs(data, folder):
    """The jobs that need all their items in one process, which is a worker."""
    people = pl.read_csv(data / "records/historical_50k/records.csv.gz", infer_schema=False)
    texts = pl.DataFrame({"text": reviews(data)})
    for job, table, sizes in (("merge", people, (10_000, 50_000)), ("topics", texts, (4000, 20_000))):
        for size in sizes:
            table.head(size).write_csv(source := folder / "source.csv")
            alone = process(*LIKEWISE, job, source, "-o", folder / "alone.csv")[1]
            print_peaks(f"{job} of {size:,} rows (one process: {alone:.0f} MB)", folder / "out.csv", job, source)
            if (folder / "out.csv").read_bytes() != (folder / "alone.csv").read_bytes():
                raise SystemExit("The results differ.")


def memory(data):
    with tempfile.TemporaryDirectory() as name:
        larger_inputs(data, Path(name))
        larger_results(data, Path(name))


if __name__ == "__main__":
    run_cases(__doc__, two_workers, four_workers, memory)
