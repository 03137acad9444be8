"""What the benchmarks share. docs/performance.md describes the data folder."""

import argparse
import contextlib
import subprocess
import sys
import time
from functools import cache
from pathlib import Path

import polars as pl
import psutil

THREADS = 2
REVIEWS = "imdb/reviews.jsonl.gz"
FILMS = "wikipedia_movies/movies.jsonl.gz"
LIKEWISE = [sys.executable, "-m", "likewise"]


def run_cases(description, *cases):
    """Run the cases named on the command line, or all. Each takes the data folder."""
    by_name = {case.__name__: case for case in cases}
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("data", type=Path, help="the folder of public data")
    parser.add_argument("cases", nargs="*", help=f"any of: {', '.join(by_name)}")
    arguments = parser.parse_args()
    if unknown := set(arguments.cases) - set(by_name):
        parser.error(f"no case {', '.join(unknown)}")
    for name in arguments.cases or by_name:
        by_name[name](arguments.data)


@cache
def reviews(data):
    """Shuffled, since reviews of one film are adjacent."""
    return pl.read_ndjson(data / REVIEWS)["text"].shuffle(0).to_list()


def seconds(work, repeats=3):
    """The best of some runs."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)


def process(*command):
    """The seconds and the peak megabytes of a whole process."""
    start, peak = time.perf_counter(), 0
    child = psutil.Popen([str(part) for part in command], stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True)
    while child.poll() is None:
        peak = max(peak, peak_megabytes(child))
        time.sleep(0.01)
    if child.returncode:
        raise SystemExit(child.stderr.read())
    return time.perf_counter() - start, peak


def peak_megabytes(child):
    """Linux keeps the high-water mark. Elsewhere, callers must sample."""
    with contextlib.suppress(OSError, IndexError):
        return int(Path(f"/proc/{child.pid}/status").read_text().split("VmHWM:")[1].split()[0]) * 1024 / 1e6
    with contextlib.suppress(psutil.Error):
        return child.memory_info().rss / 1e6
    return 0


def report(label, ours, **peers):
    """Print our time, the peers' times, and the ratio to the fastest of them."""
    others = ", ".join(f"{name} {value:.3g} s" for name, value in peers.items())
    print(f"{label}: likewise {ours:.3g} s, {others}: {min(peers.values()) / ours:.1f}x", flush=True)
