"""`search` beside bm25s: the same scores from the same tokens, and the time for a file of queries."""

import re

import bm25s
import numpy as np
import Stemmer
from common import THREADS, report, reviews, run_cases, seconds

import likewise


def _queries(texts, count=2000):
    return [" ".join(re.findall("[a-z]+", text.lower())[10:18]) or "film" for text in texts[:count]]


def equal(data):
    """The textbook preset splits at spaces, so both sides have the same tokens."""
    texts, peer = reviews(data)[:5000], bm25s.BM25(dtype="float64")
    peer.index([text.lower().split() for text in texts], show_progress=False)
    queries = _queries(texts, 200)
    found = likewise.Collection(texts, preset="textbook").search(queries=queries)
    _, scores = peer.retrieve([query.split() for query in queries], k=10, show_progress=False)
    print(f"largest difference from bm25s: {np.abs(found['score'].to_numpy() - scores[scores > 0]).max():.1e}")


def speed(data):
    """Both stem, and keep the stop words."""
    texts, queries = reviews(data), _queries(reviews(data))

    def tokens(some):
        return bm25s.tokenize(some, stopwords=None, stemmer=Stemmer.Stemmer("english"), show_progress=False)

    peer, ours = bm25s.BM25(), []

    def build():
        ours[:] = [likewise.Collection(texts, language="english", threads=THREADS)]
        ours[0].search("film")

    report(
        "index 50,000 reviews, seconds",
        seconds(build, 2),
        bm25s=seconds(lambda: peer.index(tokens(texts), show_progress=False), 1),
    )
    report(
        "2,000 queries, seconds",
        seconds(lambda: ours[0].search(queries=queries)),
        bm25s=seconds(lambda: peer.retrieve(tokens(queries), k=10, n_threads=THREADS, show_progress=False), 2),
    )


if __name__ == "__main__":
    run_cases(__doc__, equal, speed)
