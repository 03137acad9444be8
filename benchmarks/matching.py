"""`match` beside string_grouper, which needs its own install: `uv run --group bench --with string-grouper`."""

import sys
import tempfile
from pathlib import Path

import numpy as np
import polars as pl
from common import FILMS, LIKEWISE, THREADS, process, run_cases

import likewise

GROUPER_SCRIPT = """
import sys, pandas as pd, string_grouper
left, right = (pd.read_csv(path, keep_default_na=False)["name"] for path in sys.argv[1:3])
options = {"min_similarity": 0.01, "max_n_matches": 1, "number_of_processes": int(sys.argv[4])}
string_grouper.match_strings(left, right, **options).to_csv(sys.argv[3])
"""


def by_grouper(left, right, column):
    """Its best match for each left row: it has no one-to-one mode."""
    from string_grouper import match_strings

    found = match_strings(left[column].to_pandas(), right[column].to_pandas(), min_similarity=0.01, max_n_matches=20)
    found = found.sort_values("similarity", ascending=False, kind="stable").drop_duplicates("left_index")
    ids = left["id"].gather(found.left_index.to_numpy()), right["id"].gather(found.right_index.to_numpy())
    return pl.DataFrame({"id": ids[0], "other_id": ids[1], "score": found.similarity.to_numpy()})


def figures(found, truth, rows):
    """The share of left rows that are right, and F1 at the best threshold."""
    found = found.drop_nulls("other_id").sort("score", descending=True)
    right = np.cumsum([pair in truth for pair in found["id", "other_id"].iter_rows()])
    cuts = np.flatnonzero(np.diff(found["score"].to_numpy(), append=-1))
    return f"{right[-1] / rows:.1%} right, F1 {max(2 * right[cuts] / (cuts + 1 + len(truth))):.3f}"


def quality(data):
    four_fields = {"text": ["title", "authors", "venue"], "number": "year"}
    for folder, names, column, more in (
        ("abt_buy", "abt buy", "name", []),
        ("dblp_acm", "dblp acm", "title", [four_fields]),
    ):
        left, right, matches = (pl.read_csv(data / folder / f"{name}.csv") for name in (*names.split(), "matches"))
        truth = set(matches[:, 1:].iter_rows())
        print(f"{folder}, string_grouper: {figures(by_grouper(left, right, column), truth, len(left))}")
        for options in ({"one_to_one": False}, *({"one_to_one": True} | fields for fields in ({}, *more))):
            found = likewise.match(left, right, min_score=0, **options)
            print(f"{folder}, likewise {options}: {figures(found, truth, len(left))}")


def scale(data):
    """100,000 names, made of real actors' first and last names; and the same shuffled, each less one letter."""
    rng = np.random.default_rng(0)
    parts = (
        pl.read_ndjson(data / FILMS, infer_schema_length=None)["cast"]
        .explode()
        .drop_nulls()
        .unique()
        .sort()
        .str.split(" ")
    )
    first, last = (
        side.sample(200_000, with_replacement=True, seed=n)
        for n, side in enumerate((parts.list.first(), parts.list.last()))
    )
    names = (first + " " + last).unique(maintain_order=True)[:100_000]
    typos = [name[:at] + name[at + 1 :] for name in names.shuffle(0) for at in [rng.integers(len(name))]]
    with tempfile.TemporaryDirectory() as folder:
        left, right, out = (Path(folder) / name for name in ("left.csv", "right.csv", "out.csv"))
        pl.DataFrame({"name": names}).write_csv(left)
        pl.DataFrame({"name": typos}).write_csv(right)
        ours = (*LIKEWISE, "match", left, right, "--threads", THREADS, "-o", out)
        commands = {
            " ".join(("likewise", *options)): (*ours, *options)
            for options in ((), ("--min-score", "0"), ("--min-score", "0", "--one-to-one"))
        }
        for label, command in (
            commands | {"string_grouper": (sys.executable, "-c", GROUPER_SCRIPT, left, right, out, THREADS)}
        ).items():
            print("100,000 x 100,000 names, {}: {:.1f} s, {:.0f} MB".format(label, *process(*command)), flush=True)


if __name__ == "__main__":
    run_cases(__doc__, quality, scale)
