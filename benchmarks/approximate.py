"""`--approximate` beside the exact search, on embeddings and on a catalogue. Recall is against a separate sample."""

import time
from functools import cache

import faiss
import numpy as np
import polars as pl
from common import FILMS, THREADS, reviews, run_cases
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.preprocessing import normalize
from sklearn.utils.extmath import randomized_svd

import likewise

K, WIDTH, CHECKED = 10, 384, 1000


def timed(work, *arguments, **options):
    """The result, and a text with the time taken."""
    start, cpu = time.perf_counter(), time.process_time()
    result = work(*arguments, **options)
    return result, f"{time.perf_counter() - start:.1f} s ({time.process_time() - cpu:.1f} s of CPU)"


def sentences(column):
    return column.str.replace_all("<br />", " ").str.extract_all(r"[^.!?]{20,}").explode().drop_nulls()


@cache
def sentence_vectors(data):
    """LSA vectors of 500,000 different sentences of the reviews."""
    texts = sentences(pl.Series(reviews(data))).unique(maintain_order=True).head(500_000).shuffle(0)
    weights = TfidfVectorizer(min_df=10, dtype=np.float32).fit_transform(texts)
    return normalize(weights @ randomized_svd(weights[:30_000], WIDTH, n_iter=1, random_state=0)[2].T)


def search_vectors(label, vectors, exact):
    likewise.top_k(vectors[:5000], k=K, threads=THREADS)  # loads the kernels
    found, taken = timed(likewise.top_k, vectors, k=K, approximate=True, threads=THREADS)
    checked = np.random.default_rng(1).choice(len(vectors), CHECKED, replace=False)
    lowest = faiss.knn(vectors[checked], vectors, K + 1, faiss.METRIC_INNER_PRODUCT)[0][:, K]
    recall = (found[checked].data >= np.repeat(lowest, np.diff(found.indptr)[checked]) - 1e-6).sum() / (K * CHECKED)
    beside = f", exact {timed(likewise.top_k, vectors, k=K, threads=THREADS)[1]}" if exact else ""
    print(f"{len(vectors):,} {label}: approximate {taken} at recall {recall:.3f}{beside}", flush=True)


def embeddings(data):
    """The exact search of 500,000 rows would take 25 times as long as that of 100,000."""
    for size in (100_000, 500_000):
        search_vectors("sentence vectors", sentence_vectors(data)[:size], exact=size == 100_000)


def unstructured(data):
    """Random rows have no near neighbours, so the search must soon turn exact."""
    vectors = normalize(np.random.default_rng(0).standard_normal((40_000, WIDTH), np.float32))
    search_vectors("random vectors", vectors, exact=True)


def catalogue(data, size=200_000):
    """Made-up films. Each has a real film's year and genres, and actors and sentences of films from about that year."""
    films = pl.read_ndjson(data / FILMS, infer_schema_length=None).drop_nulls("extract").sort("year")
    rng = np.random.default_rng(0)
    places = rng.integers(len(films), size=size)

    def nearby(column):
        """One element of this column of lists, for each made-up film."""
        lists = column.gather((places + rng.integers(-500, 500, size)) % len(films))
        return lists.list.get(pl.Series(rng.integers(1 << 30, size=size)) % lists.list.len(), null_on_oob=True)

    plots = films["extract"].str.split(". ")
    table = films.select("year", "genres")[places].with_columns(
        plot=pl.concat_str([nearby(plots) for _ in range(3)], separator=". "),
        cast=pl.concat_list([nearby(films["cast"]) for _ in range(3)]).list.drop_nulls(),
    )
    collection = likewise.Collection(table, text="plot", tags=["genres", "cast"], number="year", threads=THREADS)
    likewise.Collection(table[:30_000], text="plot").neighbors(K, approximate=True, recall=0.1)  # loads the kernels
    exact, exact_taken = timed(collection.neighbors, K)
    found, taken = timed(collection.neighbors, K, approximate=True)
    lowest = exact.group_by("id").agg(lowest=pl.col("score").min())
    recall = len(found.join(lowest, on="id").filter(pl.col("score") >= pl.col("lowest"))) / len(exact)
    print(f"{size:,} made-up films: approximate {taken} at recall {recall:.3f}, exact {exact_taken}", flush=True)


if __name__ == "__main__":
    run_cases(__doc__, embeddings, unstructured, catalogue)
