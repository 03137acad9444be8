"""What the benchmarks share. docs/reference/public-data.md describes the data folder."""

import argparse
import contextlib
import subprocess
import sys
import time
from functools import cache
from pathlib import Path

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
    import polars as pl  # gpu.py also runs without it

    return pl.read_ndjson(data / REVIEWS)["text"].shuffle(0).to_list()


def review_sentences(data):
    """The sentences that made-up reviews are drawn from."""
    import polars as pl

    return pl.Series(reviews(data)).str.extract_all(r"[^.!?]*\w[^.!?]*[.!?]*").explode().drop_nulls()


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


def minilm_vectors(texts):
    """gensim's KeyedVectors for the words of these texts, each embedded alone, less their mean."""
    from gensim import models, utils

    from likewise.embeddings.hub import DEFAULT_MODEL
    from likewise.embeddings.model import OnnxModel

    words = sorted({word for text in texts for word in utils.simple_preprocess(text)})
    rows = OnnxModel(DEFAULT_MODEL, THREADS).embed(words, "word")
    vectors = models.KeyedVectors(rows.shape[1])
    vectors.add_vectors(words, rows - rows.mean(axis=0))
    return vectors


def gensim_soft_cosine(texts, vectors):
    """The square matrix of scores, by gensim's batch path."""
    from gensim import corpora, models, similarities, utils

    tokens = [utils.simple_preprocess(text) for text in texts]
    dictionary = corpora.Dictionary(tokens)
    terms = similarities.SparseTermSimilarityMatrix(similarities.WordEmbeddingSimilarityIndex(vectors), dictionary)
    bags = list(models.TfidfModel(dictionary=dictionary)[[dictionary.doc2bow(text) for text in tokens]])
    return terms.inner_product(bags, bags, normalized=(True, True)).toarray()
