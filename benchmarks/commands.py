"""Whole processes, from file to answer, beside the scripts that they replace."""

import os
import sys
import tempfile
from pathlib import Path
from unittest import mock

from common import LIKEWISE, REVIEWS, THREADS, process, report, run_cases

EXAMPLE = Path(__file__).parent.parent / "examples" / "films.csv"

SIMILAR_SCRIPT = """
import csv, sys
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.metrics.pairwise import linear_kernel
films = list(csv.DictReader(open(sys.argv[1], encoding="utf-8")))
X = TfidfVectorizer().fit_transform(" ".join(film.values()) for film in films)
row = [film["title"] for film in films].index("Alien")
print([films[other]["title"] for other in linear_kernel(X, X[row]).ravel().argsort()[::-1][1:11]])
"""

NEIGHBORS_SCRIPT = """
import sys, numpy as np, pandas as pd
from sklearn.feature_extraction.text import TfidfVectorizer
from sp_matmul_rs import sp_matmul_topn
rows = pd.read_json(sys.argv[1], lines=True)
X = TfidfVectorizer(dtype=np.float32).fit_transform(rows.text)
top = sp_matmul_topn(X, X.T.tocsr(), 11, sort=True, n_threads=int(sys.argv[3])).tocoo()
ids = rows.id.to_numpy()
pd.DataFrame({"id": ids[top.row], "other_id": ids[top.col], "score": top.data}).to_csv(sys.argv[2], index=False)
"""


def small_file(data):
    ours = min(process(*LIKEWISE, "similar", EXAMPLE, "--to", "Alien")[0] for _ in range(5))
    theirs = min(process(sys.executable, "-c", SIMILAR_SCRIPT, EXAMPLE)[0] for _ in range(5))
    report("`similar` on the example file", ours, scikit_learn=theirs)


def file_to_neighbors(data):
    with tempfile.TemporaryDirectory() as folder:
        out = Path(folder) / "out.csv"
        options = ("--id", "id", "--text", "text", "--threads", THREADS, "-o", out)
        ours, peak = min(process(*LIKEWISE, "neighbors", data / REVIEWS, *options) for _ in range(3))
        theirs, their_peak = process(sys.executable, "-c", NEIGHBORS_SCRIPT, data / REVIEWS, out, THREADS)
    report(f"File to neighbours file ({peak:.0f} MB against {their_peak:.0f} MB)", ours, peers=theirs)


def first_run(data):
    """With an empty cache of kernels, and then again."""
    for label, source in (("the example", [EXAMPLE]), ("the reviews", [data / REVIEWS, "--text", "text"])):
        with tempfile.TemporaryDirectory() as folder, mock.patch.dict(os.environ, NUMBA_CACHE_DIR=folder):
            first, second = (
                process(*LIKEWISE, "neighbors", *source, "-o", Path(folder, "out.csv"))[0] for _ in range(2)
            )
        print(f"`neighbors` on {label}: {first:.2f} s, then {second:.2f} s: {first / second:.2f} times as long")


if __name__ == "__main__":
    run_cases(__doc__, small_file, file_to_neighbors, first_run)
