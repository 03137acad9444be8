"""How much each job gains from more cores, and how much of its time no further core can shorten."""

import os
import sys
import tempfile
import time
from pathlib import Path

from common import LIKEWISE, REVIEWS, process, reviews, run_cases, seconds
from numba.core.dispatcher import Dispatcher

import likewise
from likewise.parallel import thread_count

COUNTS = [count for count in (1, 2, 4, 8, 16, 32, 64) if count <= thread_count(None)]
ROUNDS = 3  # the counts take turns, so that a slow spell of the machine hits them all


def _report(label, timed):
    best = dict(
        zip(
            COUNTS,
            map(min, zip(*([timed(count) for count in COUNTS] for _ in range(ROUNDS)), strict=True)),
            strict=True,
        )
    )
    print(f"{label}: " + ", ".join(f"{own:.2f} s on {count} ({best[1] / own:.2f}x)" for count, own in best.items()))


def top_k(data):
    matrix = likewise.Vectorizer().fit_transform(reviews(data))
    likewise.top_k(matrix)
    _report("top_k of the reviews", lambda count: seconds(lambda: likewise.top_k(matrix, threads=count), 1))


def serial_share(data):
    """On one thread: all but the time in the kernels of pool tasks. NumPy's time counts as serial, even in a task."""
    matrix = likewise.Vectorizer().fit_transform(reviews(data))
    likewise.top_k(matrix)
    modules = [module for name, module in sys.modules.items() if name.startswith("likewise.")]
    codes = [own.py_func.__code__ for module in modules for own in vars(module).values() if isinstance(own, Dispatcher)]
    kernels = {(code.co_filename, code.co_name) for code in codes}
    tasks = parallel = 0

    def watch(frame, event, _):
        nonlocal tasks, parallel
        sign = {"call": 1, "return": -1}.get(event, 0)
        if frame.f_code.co_name == "if_wanted":
            tasks += sign
        elif tasks and (frame.f_code.co_filename, frame.f_code.co_name) in kernels:
            parallel -= sign * time.perf_counter()

    sys.setprofile(watch)
    total = seconds(lambda: likewise.top_k(matrix, threads=1), 1)
    sys.setprofile(None)
    print(f"top_k of the reviews: at most {1 - parallel / total:.1%} of {total:.2f} s is serial")


def commands(data):
    """Whole processes that may use only so many cores. This needs Linux."""
    cores = sorted(os.sched_getaffinity(0))

    def timed(count, *arguments):
        os.sched_setaffinity(0, cores[:count])
        return process(*LIKEWISE, *arguments)[0]

    with tempfile.TemporaryDirectory() as folder:
        for job in (
            ["neighbors", data / REVIEWS, "--id", "id", "--text", "text"],
            ["duplicates", data / "records/historical_50k/records.csv.gz"],
        ):
            _report(job[0], lambda count, job=job: timed(count, *job, "-o", Path(folder, "out.csv")))
    os.sched_setaffinity(0, cores)


if __name__ == "__main__":
    run_cases(__doc__, top_k, serial_share, commands)
