"""Soft cosine beside gensim's, and beside plain TF-IDF."""

import tempfile
from pathlib import Path

import numpy as np
import polars as pl
from common import (
    LIKEWISE,
    REVIEWS,
    THREADS,
    gensim_soft_cosine,
    minilm_vectors,
    process,
    report,
    reviews,
    run_cases,
    seconds,
)
from gensim.models import KeyedVectors

import likewise


def agreement(data):
    texts, path = pl.read_csv(data / "lee/docs.csv")["text"].to_list(), data / "vectors/glove.6B.50d.top20k.txt.gz"
    theirs = gensim_soft_cosine(texts, KeyedVectors.load_word2vec_format(path, no_header=True))
    ours = likewise.Collection(texts, measure="soft", preset="gensim", vectors=path).matrix()
    print(f"Largest difference from gensim on the Lee texts: {np.abs(ours - theirs).max():.1e}")


def beside_gensim(data):
    texts = reviews(data)[:3000]
    vectors = minilm_vectors(texts)
    theirs = seconds(lambda: np.argpartition(-gensim_soft_cosine(texts, vectors), 11)[:, :11], 1)
    for preset in (None, "gensim"):
        options = {"measure": "soft", "vectors": vectors, "preset": preset, "threads": THREADS}
        ours = seconds(lambda options=options: likewise.Collection(texts, **options).neighbors(), 2)
        report(f"3,000 reviews, term matrix and top 10, preset {preset}", ours, gensim=theirs)


def beside_tfidf(data, measure="soft"):
    with tempfile.TemporaryDirectory() as folder:
        options = (data / REVIEWS, "--text", "text", "--threads", THREADS)
        process(*LIKEWISE, "similar", *options, "--query", "warm the cache", "--measure", measure)
        command = (*LIKEWISE, "neighbors", *options, "-o", Path(folder) / "out.csv")
        (plain, _), (own, peak) = min(process(*command) for _ in range(2)), process(*command, "--measure", measure)
    print(f"50,000 reviews: {measure} {own:.1f} s, {peak:.0f} MB; tfidf {plain:.1f} s: {own / plain:.1f} times as long")


def context(data):
    beside_tfidf(data, "context")


if __name__ == "__main__":
    run_cases(__doc__, agreement, beside_gensim, beside_tfidf, context)
