"""Duplicates and matches of records with no options: beside Splink, at scale, and on public sets."""

import sys
import tempfile
from pathlib import Path

import polars as pl
from common import LIKEWISE, THREADS, process, report, run_cases
from people import write_people

SPLINK = [sys.executable, Path(__file__).with_name("splink_people.py")]


def read(path):
    return pl.read_csv(path, infer_schema=False)


def true_pairs(path):
    """From each id's entity, or from a list of pairs, which are its last two columns."""
    truth = read(path)
    if "entity" in truth.columns:
        truth = truth.join(truth, on="entity").filter(pl.col("id") < pl.col("id_right")).drop("entity")
    return set(truth[:, -2:].rows())


def judged(output, truth, one_table=True):
    """Pair F1, and how many of the likeliest pairs are true. In one table, a pair has no direction."""
    found, true = read(output).drop_nulls("other_id"), true_pairs(truth)
    ids = ("id", "other_id")
    pair = (pl.min_horizontal(ids).alias("id"), pl.max_horizontal(ids).alias("other_id")) if one_table else ids
    pairs = set(found.select(pair).rows())
    likely = set(found.filter(pl.col("probability").cast(pl.Float64) >= 0.9).select(pair).rows())
    share = f"{len(likely & true) / len(likely):.1%}" if likely else "none"
    f1 = 2 * len(pairs & true) / (len(pairs) + len(true))
    return f"F1 {f1:.4f}; of {len(likely):,} pairs with a probability of 0.9 or more, {share} are true"


def deduplicate(label, folder, *command):
    """Run a command that writes out.csv, print its figures and return its seconds."""
    spent, peak = process(*command)
    print(f"{label}: {spent:.1f} s, {peak:.0f} MB, {judged(folder / 'out.csv', folder / 'truth.csv')}", flush=True)
    return spent


def with_likewise(label, folder):
    command = (*LIKEWISE, "duplicates", folder / "people.csv", "-o", folder / "out.csv", "--threads", THREADS)
    return deduplicate(label, folder, *command)


def with_splink(label, folder):
    return deduplicate(label, folder, *SPLINK, folder / "people.csv", folder / "out.csv", THREADS)


def beside_splink(data):
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        write_people(folder, 100_000)
        report("100,000 people", with_likewise("likewise", folder), Splink=with_splink("Splink", folder))


def merging(data):
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        write_people(folder, 100_000)
        command = (*LIKEWISE, "merge", folder / "people.csv", "--threads", THREADS, "-o")
        times = {form: process(*command, folder / f"merged.{form}")[0] for form in ("csv", "xlsx")}
        report("Merging 100,000 people", times["csv"], duplicates=with_likewise("duplicates", folder))
        print(f"With the workbook of three sheets: {times['xlsx']:.3g} s")


def million(data):
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        write_people(folder, 1_000_000)
        with_likewise("A million people", folder)


def public_sets(data):
    """Each set's one or two tables, and its truth."""
    for truth in sorted(data.glob("records/*/truth.csv*")):
        yield sorted(set(truth.parent.glob("*.csv*")) - {truth}), truth
    for name in ("abt_buy", "dblp_acm"):
        yield [data / name / f"{side}.csv" for side in name.split("_")], data / name / "matches.csv"


def quality(data):
    with tempfile.TemporaryDirectory() as name:
        output = Path(name) / "out.csv"
        for tables, truth in public_sets(data):
            one_table = len(tables) == 1
            process(*LIKEWISE, "duplicates" if one_table else "match", *tables, "-o", output)
            print(f"{truth.parent.name}: {judged(output, truth, one_table)}", flush=True)


if __name__ == "__main__":
    run_cases(__doc__, beside_splink, merging, million, quality)
