"""Soft cosine beside gensim's, and beside plain TF-IDF."""

import os
import tempfile
from pathlib import Path
from unittest.mock import patch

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
from likewise.embeddings.hub import DEFAULT_MODEL, model_folder
from likewise.embeddings.model import OnnxModel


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


def embedding(data):
    """Beside the usual way to run the same file: padded batches of 32, by length, on ONNX Runtime's own threads."""
    plots = pl.read_csv(data / "tmdb10k/movies.csv.gz", columns=["overview"])["overview"].drop_nulls()
    texts, model = plots.sample(1000, seed=0).to_list(), OnnxModel(DEFAULT_MODEL, THREADS)

    def uncached():
        with tempfile.TemporaryDirectory() as folder, patch.dict(os.environ, LIKEWISE_CACHE=folder):
            model.embed(texts)

    def padded():
        rows = sorted((each.ids for each in model._tokenizer.encode_batch(texts)), key=len)
        for start in range(0, len(rows), 32):
            some = rows[start : start + 32]
            ids = np.array([[*row, *[0] * (len(some[-1]) - len(row))] for row in some], np.int64)
            session.run(None, {"input_ids": ids, "attention_mask": np.sign(ids), "token_type_ids": ids * 0})

    ours = seconds(uncached, 2)
    import onnxruntime  # after likewise has turned its usage reports off

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = THREADS
    session = onnxruntime.InferenceSession(model_folder(DEFAULT_MODEL) / "onnx/model.onnx", options)
    report(f"Embedding 1,000 plots, {len(texts) / ours:.0f} a second", ours, onnxruntime=seconds(padded, 2))


if __name__ == "__main__":
    run_cases(__doc__, agreement, beside_gensim, beside_tfidf, context, embedding)
