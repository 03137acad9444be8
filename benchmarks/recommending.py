"""Recommending from logs with no options: beside the library implicit, and at scale."""

import logging
import tempfile
import time
from pathlib import Path

import numpy as np
import polars as pl
from common import LIKEWISE, THREADS, process, report, run_cases
from scipy import sparse

import likewise

# The lowest rating that counts as a like. In the other logs, every row is one.
LOGS = {"anime": 7, "bookcrossing": 7, "steam": 0, "retailrocket": 0}
DISCOUNTS = 1 / np.log2(np.arange(2, 12))


def split(log, least, seed):
    """The rows to learn from, and each person's hidden likes. The columns are the person, the item and a value."""
    user, item, value = log.columns[:3]
    is_hidden = pl.Series(np.random.default_rng(seed).random(len(log)) < 0.2) & (pl.len().over(user) >= 5)
    hidden = log.filter(is_hidden).filter(pl.col(value) >= least)
    return log.filter(~is_hidden), {who: set(items) for who, items in hidden.group_by(user).agg(item).iter_rows()}


def ndcg(lists, likes):
    hits = ([item in liked for item in lists.get(user, ())] for user, liked in likes.items())
    gains = (
        DISCOUNTS[: len(own)] @ own / DISCOUNTS[: len(liked)].sum()
        for own, liked in zip(hits, likes.values(), strict=True)
    )
    return float(np.mean(list(gains)))


def implicit_lists(model, log, users):
    cells = log[:, 0].to_numpy(), log[:, 1].to_numpy()
    matrix = sparse.csr_matrix(
        (np.ones(len(log)), cells), shape=(max(users.max(), cells[0].max()) + 1, cells[1].max() + 1)
    )
    model.fit(matrix, show_progress=False)
    return dict(zip(users.tolist(), model.recommend(users, matrix[users], N=10)[0].tolist(), strict=True))


def tuned(models, known, least):
    """As likewise does: choose on a hidden fifth, fit again on all rows, and recommend to everyone."""
    inner, likes = split(known, least, seed=1)
    likes = dict(sorted(likes.items())[:2500])
    best = max(models, key=lambda make: ndcg(implicit_lists(make(), inner, np.array([*likes])), likes))
    return implicit_lists(best(), known, known[:, 0].unique().to_numpy())


def beside_implicit(data):
    from implicit.cpu.als import AlternatingLeastSquares
    from implicit.nearest_neighbours import BM25Recommender, CosineRecommender
    from threadpoolctl import threadpool_limits

    als = [
        lambda f=factors, r=ridge, a=alpha: AlternatingLeastSquares(f, r, a, num_threads=THREADS, random_state=0)
        for factors in (32, 128)
        for ridge in (1, 30)
        for alpha in (2, 20)
    ]
    nearest = [
        lambda kind=kind, k=k: kind(K=k, num_threads=THREADS)
        for kind in (BM25Recommender, CosineRecommender)
        for k in (20, 100, 400)
    ]
    logging.getLogger("likewise").setLevel(logging.ERROR)
    likewise.recommend({"user": [1, 1, 2], "item": [1, 2, 1]})  # loads the kernels
    for name, least in LOGS.items():
        log = pl.read_csv(data / "logs" / name / "log.csv.gz")
        known, likes = split(log.unique(log.columns[:2], keep="first", maintain_order=True), least, seed=0)
        start = time.perf_counter()
        found = likewise.recommend(known, threads=THREADS)
        times = {"likewise": time.perf_counter() - start}
        figures = {"likewise": ndcg(dict(found.group_by("user").agg("id").iter_rows()), likes)}
        for peer, models in (("ALS", als), ("nearest neighbours", nearest)):
            with threadpool_limits(1, "blas"):
                start = time.perf_counter()
                lists = tuned(models, known, least)
                times[peer], figures[peer] = time.perf_counter() - start, ndcg(lists, likes)
        print(f"{name}: " + "; ".join(f"{own} {figures[own]:.3f} in {times[own]:.1f} s" for own in times))
        report("Beside tuning both", times.pop("likewise"), implicit=sum(times.values()))


def write_log(path, rows, items=100_000):
    """Each person has about 50 rows, mostly from one of 200 tastes."""
    rng = np.random.default_rng(0)
    users = np.sort(rng.integers(rows // 50, size=rows))
    tastes = np.where(rng.random(rows) < 0.7, users % 200, rng.integers(200, size=rows))
    chosen = tastes + 200 * (items // 200 * rng.random(rows) ** 3).astype(int)
    pl.DataFrame({"user": users, "item": chosen, "plays": rng.geometric(0.4, rows)}).write_csv(path)


def scale(data):
    with tempfile.TemporaryDirectory() as name:
        log, output = Path(name, "log.csv"), Path(name, "out.parquet")
        for rows in (1_000_000, 10_000_000):
            write_log(log, rows)
            spent, peak = process(*LIKEWISE, "recommend", log, "-o", output, "--threads", THREADS)
            print(f"{rows:,} rows over 100,000 items: {spent:.0f} s, {peak:.0f} MB", flush=True)


if __name__ == "__main__":
    run_cases(__doc__, beside_implicit, scale)
