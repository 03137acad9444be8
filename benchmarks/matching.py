"""`match` beside string_grouper."""

import numpy as np
import polars as pl
from common import FILMS, THREADS, report, run_cases, seconds

import likewise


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


def names_and_typos(data, count):
    """Names made of real actors' first and last names; and the same shuffled, each less one letter."""
    rng, cast = np.random.default_rng(0), pl.read_ndjson(data / FILMS, infer_schema_length=None)["cast"]
    parts = cast.explode().drop_nulls().unique().sort().str.split(" ").list
    first, last = (
        side.sample(400_000, with_replacement=True, seed=n) for n, side in enumerate((parts.first(), parts.last()))
    )
    names = (first + " " + last).unique(maintain_order=True)[:count]
    typos = [name[:at] + name[at + 1 :] for name in names.shuffle(0) for at in [rng.integers(len(name))]]
    return pl.DataFrame({"name": names}), pl.DataFrame({"name": typos})


def scale(data):
    """From names in memory to matches. string_grouper gives only each row's best, from trigrams alone."""
    from string_grouper import match_strings

    for count in (30_000, 60_000):
        sides = names_and_typos(data, count)
        series, options = [side["name"].to_pandas() for side in sides], {"min_similarity": 0.3, "max_n_matches": 1}
        theirs = seconds(lambda s=series, o=options: match_strings(*s, **o, number_of_processes=THREADS), 2)
        for options in ({"min_score": 0.3}, {"min_score": 0.3, "one_to_one": True}, {}):
            ours = seconds(lambda s=sides, o=options: likewise.match(*s, threads=THREADS, **o), 2 if options else 1)
            report(f"{count:,} names a side, {options}", ours, string_grouper=theirs)


if __name__ == "__main__":
    run_cases(__doc__, quality, scale)
