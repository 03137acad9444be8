"""`topics` on public data: how well they agree with labels, what stands out, and the time beside `neighbors`."""

import tempfile
from pathlib import Path

import polars as pl
from common import LIKEWISE, REVIEWS, process, run_cases
from sklearn.metrics import normalized_mutual_info_score

import likewise

NEWS = "bbc/docs.jsonl.gz"


def labels(data):
    """The number of topics is not given."""
    reviews = pl.read_ndjson(data / REVIEWS).with_columns(label="title_id")
    most_reviewed = reviews["label"].value_counts().sort("count", "label").tail(20)["label"]
    for name, rows in {
        "news": pl.read_ndjson(data / NEWS),
        "sport": pl.read_ndjson(data / "bbcsport/docs.jsonl"),
        "films": reviews.filter(pl.col("label").is_in(most_reviewed.implode())),
        "banking": pl.read_csv(data / "banking77/test.csv.gz").rename({"category": "label"}),
        "stackoverflow": pl.read_csv(data / "stackoverflow/titles.csv.gz"),
    }.items():
        found = likewise.Collection(rows["text"].to_list()).topics()["topic"]
        print(f"{name}: {found.max()} topics, NMI {normalized_mutual_info_score(rows['label'], found):.3f}")


def outliers(data):
    """Five abstracts on aeronautics are put among the news."""
    news, abstracts = (pl.read_ndjson(data / name)["text"] for name in (NEWS, "cranfield/docs.jsonl"))
    for seed in range(10):
        found = likewise.Collection([*news, *abstracts.sample(5, seed=seed)]).topics()
        print("their ranks from the worst fit:", sorted(found["fit"].rank("ordinal").tail(5)))


def speed(data):
    """From file to file."""
    with tempfile.TemporaryDirectory() as folder:
        for command in ("neighbors", "topics"):
            took, peak = process(*LIKEWISE, command, data / REVIEWS, "--text", "text", "-o", Path(folder, "out.csv"))
            print(f"{command} of the reviews: {took:.1f} s, {peak:.0f} MB")


if __name__ == "__main__":
    run_cases(__doc__, labels, outliers, speed)
