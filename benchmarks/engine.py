"""`top_k` beside its peers, on the same matrix and two threads."""

import numpy as np
import polars as pl
import similaripy
import sp_matmul_rs
from common import FILMS, THREADS, report, reviews, run_cases, seconds
from scipy import sparse
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS, TfidfVectorizer
from sparse_dot_topn import sp_matmul_topn

import likewise

# The peers' time is in step with the query rows, so they get this many and it is scaled up.
PEER_ROWS = 3000


def peers(matrix, k, min_score=None):
    """They get float32 and a ready transpose, which is their best case."""
    rows = sparse.csr_matrix(matrix, dtype=np.float32)
    part, turned, scale = rows[:PEER_ROWS], rows.T.tocsr(), rows.shape[0] / PEER_ROWS
    calls = {
        f"sp_matmul_rs ({width or 'default'} columns)": lambda part, width=width: sp_matmul_rs.sp_matmul_topn(
            part, turned, k + 1, min_score, n_threads=THREADS, chunk_cols=width
        )
        for width in (None, 1 << 16)
    }
    calls |= {
        "sparse_dot_topn": lambda part: sp_matmul_topn(part, turned, k + 1, min_score, n_threads=THREADS),
        "similaripy": lambda part: similaripy.dot_product(
            part, turned, k=k + 1, threshold=min_score or 0, num_threads=THREADS, verbose=False
        ),
    }
    times = {}
    for name, call in calls.items():
        fixed = seconds(lambda call=call: call(part[:1]), 2)
        times[name] = fixed + (seconds(lambda call=call: call(part), 2) - fixed) * scale
    return times


def race(label, matrix, k=10, min_score=None):
    ours = seconds(lambda: likewise.top_k(matrix, k=k, min_score=min_score, threads=THREADS))
    report(label, ours, **peers(matrix, k, min_score))


def default_weights(data):
    race("Reviews, top 10", likewise.Vectorizer().fit_transform(reviews(data)))


def sklearn_weights(data):
    race("Reviews, scikit-learn's weights", TfidfVectorizer().fit_transform(reviews(data)))


def without_stop_words(data):
    matrix = likewise.Vectorizer(stop_words=sorted(ENGLISH_STOP_WORDS)).fit_transform(reviews(data))
    race("Reviews, without scikit-learn's stop words", matrix)


def trigrams(data):
    titles = pl.read_ndjson(data / FILMS, infer_schema_length=None)["title"].shuffle(0)
    race("Character trigrams of titles", TfidfVectorizer(analyzer="char", ngram_range=(3, 3)).fit_transform(titles))


def top_100(data):
    race("Reviews, top 100", likewise.Vectorizer().fit_transform(reviews(data)), k=100)


def dense(data):
    import faiss

    rows = np.random.default_rng(0).standard_normal((30_000, 384), np.float32)
    faiss.normalize_L2(rows)
    faiss.omp_set_num_threads(THREADS)
    index = faiss.IndexFlatIP(384)
    index.add(rows)
    ours = seconds(lambda: likewise.top_k(rows, threads=THREADS), 2)
    report("30,000 dense rows of 384", ours, faiss=seconds(lambda: index.search(rows, 11), 2))


def approximate(data):
    matrix = likewise.Vectorizer().fit_transform(reviews(data))
    exact, found = likewise.top_k(matrix), likewise.top_k(matrix, approximate=True)
    ours = seconds(lambda: likewise.top_k(matrix, approximate=True, threads=THREADS))
    report(f"Reviews, approximate, recall {exact.multiply(found).nnz / exact.nnz:.3f}", ours, **peers(matrix, 10))


def thresholds(data):
    matrix = likewise.Vectorizer().fit_transform(reviews(data))
    for min_score in (0.8, 0.5):
        race(f"Reviews, minimum {min_score}", matrix, min_score=min_score)


def text_to_weights(data):
    texts = reviews(data)
    ours = seconds(lambda: likewise.Vectorizer(threads=THREADS).fit_transform(texts))
    report("Text to weights", ours, TfidfVectorizer=seconds(lambda: TfidfVectorizer().fit_transform(texts), 2))


if __name__ == "__main__":
    exact = (default_weights, sklearn_weights, without_stop_words, trigrams, top_100, thresholds, dense)
    run_cases(__doc__, *exact, approximate, text_to_weights)
