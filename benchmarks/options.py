"""What an option or an awkward input costs beside the plain job; and duplicates beside MinHash."""

import tempfile
from pathlib import Path

import numpy as np
import polars as pl
from common import LIKEWISE, THREADS, process, report, reviews, run_cases, seconds

import likewise

ROWS = 32_000
LETTER = (
    "Dear customer, thank you for your order. We packed it today, and it will leave our warehouse within two working "
    "days. If anything is missing or damaged, please reply to this message. Reference {}."
)


def _beside(label, took, plain):
    print(f"{label}: {took:.2f} s against {plain:.2f} s: {took / plain:.2f} times as long", flush=True)


def _timed(source, job, repeats=2):
    return seconds(lambda: job(likewise.Collection(source, text="text", threads=THREADS)), repeats)


def why(data):
    with tempfile.TemporaryDirectory() as folder:
        command = (*LIKEWISE, "neighbors", data / "tmdb10k/movies.csv.gz", "-o", Path(folder, "out.csv"))
        _beside(
            "--why, file to file", *(min(process(*command, *more)[0] for _ in range(2)) for more in (["--why"], []))
        )


def letters(data):
    """The plain rows are the first 300 characters of reviews. Letters differ in a number, or in what was ordered."""
    plain, forms = [text[:300] for text in reviews(data)[:ROWS]], [LETTER.format(100_000 + n) for n in range(ROWS)]

    def groups(collection):
        return collection.duplicates(0.8, groups=True)

    neighbors = likewise.Collection.neighbors
    _beside("neighbors of one template", _timed(forms, neighbors), _timed(plain, neighbors))
    goods = [
        "lamp",
        "desk",
        "rug",
        "vase",
        "sofa",
        "stool",
        "shelf",
        "clock",
        "mirror",
        "kettle",
        "tray",
        "pan",
        "mug",
        "fan",
    ]
    orders = [LETTER.format(" ".join(each for at, each in enumerate(goods) if n >> at & 1)) for n in range(16_000)]
    for count in (8000, 16_000):
        mixed = pl.Series(plain[: ROWS - count] + orders[:count]).shuffle(0).to_list()
        sizes = groups(likewise.Collection(mixed))["group"].unique_counts()
        _beside(
            f"--groups with {count:,} letters, the largest of {sizes.max():,}",
            _timed(mixed, groups),
            _timed(plain, groups),
        )


def within(data):
    texts = reviews(data)
    rows = pl.DataFrame({"text": texts, "price": np.random.default_rng(0).random(len(texts)) * 1000})
    plain = _timed(rows, likewise.Collection.neighbors)
    for span in (0.1, 10, 100):
        _beside(f"--within price:{span}", _timed(rows, lambda own, s=span: own.neighbors(within=f"price:{s}")), plain)


def minhash(data):
    """rensa estimates the Jaccard overlap of words split at spaces, with 128 hashes in 16 bands."""
    import rensa

    texts = reviews(data)

    def by_rensa():
        sketches = rensa.RMinHash.from_token_sets((text.lower().split() for text in texts), 128, 42)
        index = rensa.RMinHashLSH(0.8, 128, 16)
        index.insert_many(sketches)
        return index.query_all(sketches)

    report("Texts to duplicates at 0.8", _timed(texts, lambda own: own.duplicates(0.8), 3), rensa=seconds(by_rensa))


if __name__ == "__main__":
    run_cases(__doc__, why, letters, within, minhash)
