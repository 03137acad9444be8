"""Time and memory against size, on made-up reviews of ten real sentences each. `growth` draws docs/scale.png."""

import tempfile
from pathlib import Path

import numpy as np
import polars as pl
from common import LIKEWISE, THREADS, process, review_sentences, run_cases
from matplotlib.figure import Figure

import likewise

SIZES = {"exact": (50_000, 100_000, 200_000), "--approximate": (50_000, 100_000, 200_000, 500_000, 1_000_000)}


def write_reviews(data, path, size, sentences_each):
    sentences = review_sentences(data)
    rng = np.random.default_rng(0)
    with path.open("wb") as file:
        for _ in range(size // 50_000):
            drawn = [pl.lit(sentences.gather(rng.integers(len(sentences), size=50_000))) for _ in range(sentences_each)]
            pl.select(text=pl.concat_str(drawn, separator=" ")).write_ndjson(file)


def recall(source, found):
    """Against SciPy's own product, on 300 rows that the search's own sample knows nothing of."""
    matrix = likewise.Vectorizer().fit_transform(pl.read_ndjson(source)["text"])
    sample, found = np.random.default_rng(1).choice(matrix.shape[0], 300, replace=False), pl.read_parquet(found)
    right = 0
    for rows in np.split(sample, 10):
        for row, scores in zip(rows, (matrix @ matrix[rows].T.toarray()).T, strict=True):
            scores[row] = 0
            right += (scores[found.filter(id=row)["other_id"]] >= np.partition(scores, -10)[-10] - 1e-9).sum()
    return right / (10 * len(sample))


def growth(data):
    figures = {mode: [] for mode in SIZES}
    with tempfile.TemporaryDirectory() as folder:
        source, out = Path(folder) / "reviews.jsonl", Path(folder) / "out.parquet"
        for size in SIZES["--approximate"]:
            write_reviews(data, source, size, 10)
            for mode in (mode for mode in SIZES if size in SIZES[mode]):
                options = [] if mode == "exact" else [mode]
                figures[mode].append(process(*LIKEWISE, "neighbors", source, "--threads", THREADS, "-o", out, *options))
                checked = f", recall {recall(source, out):.3f}" if options and size in (50_000, 500_000) else ""
                print("{:,} {}: {:.1f} s, {:.0f} MB{}".format(size, mode, *figures[mode][-1], checked), flush=True)
    figure = Figure(figsize=(9, 3.6), layout="constrained")
    for place, (axes, label) in enumerate(zip(figure.subplots(1, 2), ("seconds", "peak MB"), strict=True)):
        for mode, points in figures.items():
            axes.loglog(SIZES[mode], [point[place] for point in points], "o-", label=mode)
        axes.set(xlabel="reviews", ylabel=label)
        axes.grid(which="both", alpha=0.3)
        axes.legend()
    figure.savefig(Path(__file__).parent.parent / "docs" / "scale.png", dpi=90)


def sentences(data):
    with tempfile.TemporaryDirectory() as folder:
        source, out = Path(folder) / "sentences.jsonl", Path(folder) / "out.csv"
        write_reviews(data, source, 2_000_000, 1)
        figures = process(*LIKEWISE, "duplicates", source, "--threads", THREADS, "-o", out)
        pairs = pl.scan_csv(out).select(pl.len()).collect().item()
        print("Duplicates of 2,000,000 sentences: {:.0f} s, {:.0f} MB, {:,} pairs".format(*figures, pairs))


if __name__ == "__main__":
    run_cases(__doc__, growth, sentences)
