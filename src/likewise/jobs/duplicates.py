"""Which items repeat: as pairs, as groups, or as the rows to keep."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from likewise.arrays import Array
from likewise.engine.rescoring import score_pairs
from likewise.engine.rows import Hits, Rows
from likewise.errors import LikewiseError
from likewise.jobs.explain import explain
from likewise.jobs.joiner import Joiner, LocalJoiner
from likewise.jobs.restrictions import Allowed, Restrictions
from likewise.jobs.results import Wanted, pair_tables
from likewise.jobs.thresholds import histogram
from likewise.measures.corpus import Corpus
from likewise.notices import counted, log
from likewise.tables.records import Records

_DEFAULT_MIN_SCORE = 0.8
_WEAKEST_SHOWN = 5


class Form(NamedTuple):
    """Which of the job's results is asked for. With none, it is the pairs."""

    groups: bool
    unique: bool | str
    histogram: bool
    keep: str | None
    new: Any


class Groups(NamedTuple):
    """For each item, the item kept in its place (itself, if it is kept), and their score."""

    keeper: Array
    score: Array

    @property
    def kept(self) -> Array:
        """Which items are kept."""
        return np.asarray(self.keeper == np.arange(len(self.keeper)))


def duplicates(corpus: Corpus, form: Form, restrictions: Restrictions, wanted: Wanted) -> Iterator[pl.DataFrame]:
    """The result in batches. Mistakes are refused before the first is asked for."""
    if form.groups + bool(form.unique) + form.histogram + (form.new is not None) > 1:
        raise LikewiseError("Give at most one of --groups, --unique, --histogram and --new.")
    if form.keep and not (form.groups or form.unique):
        raise LikewiseError("--keep has no effect without --groups or --unique.")
    if form.unique and wanted.min_score is None:
        raise LikewiseError("--unique drops rows, so it needs --min-score. --histogram helps to choose one.")
    if form.unique and corpus.settings.merge_by:
        raise LikewiseError("--unique copies rows of the source, which --merge-by does not keep. Use --groups.")
    wanted = replace(wanted, min_score=_DEFAULT_MIN_SCORE if wanted.min_score is None else wanted.min_score)
    if form.new is not None:
        return _with_new_rows(corpus, form.new, restrictions, wanted)
    joiner, glimpse = LocalJoiner(corpus, restrictions), corpus.records.glimpse
    if form.histogram:
        return iter([histogram(next(joiner.nearest(None, None, 1, None)), len(corpus), glimpse, glimpse)])
    if not (form.groups or form.unique):
        return duplicate_pairs(joiner, wanted)
    groups = _find_groups(joiner, form.keep or "first", wanted.min_score or 0)
    if form.groups:
        return iter([_group_table(corpus, groups, wanted)])
    _report_merges(corpus, groups)
    return iter(
        [pl.DataFrame({"keep": groups.kept}) if form.unique == "mask" else corpus.records.frame.filter(groups.kept)]
    )


def duplicate_pairs(joiner: Joiner, wanted: Wanted) -> Iterator[pl.DataFrame]:
    """id, other_id, score, in batches in source order."""
    found = joiner.pairs(_DEFAULT_MIN_SCORE if wanted.min_score is None else wanted.min_score)
    return pair_tables(joiner.records, found, joiner.explain, wanted, ranked=False)


def _with_new_rows(corpus: Corpus, source: Any, restrictions: Restrictions, wanted: Wanted) -> Iterator[pl.DataFrame]:
    more = corpus.read_more(source)
    both = corpus.updated(more)
    if replaced := len(corpus) + len(more) - len(both):
        log.warning(
            "The source has the ids of %s already: they stand for the same items.", counted(replaced, "new row")
        )
    is_new = both.records.spelled_ids.is_in(more.records.spelled_ids.implode()).to_numpy()
    joiner = LocalJoiner(both, restrictions)
    hits = next(joiner.nearest(np.flatnonzero(is_new), None, None, wanted.min_score))
    hits = hits.where(~is_new[hits.others] | (hits.rows < hits.others))
    hits = Hits(np.minimum(hits.rows, hits.others), np.maximum(hits.rows, hits.others), hits.scores)
    return pair_tables(both.records, [hits.where(np.argsort(hits.keys()))], joiner.explain, wanted, ranked=False)


def _find_groups(joiner: LocalJoiner, keep: str, min_score: float) -> Groups:
    """In order of preference, an item is kept unless it reaches the minimum with one that is kept already.

    It then goes to the best of those. So every member reaches the minimum with its keeper, and nothing chains.
    """
    rows, allowed, order = joiner.rows, joiner.allowed, _preference(joiner.records, keep)
    twin = _first_twins(rows, order, allowed)
    distinct = order[twin[order] == order]
    keeper, score = np.arange(len(rows)), np.zeros(len(rows))
    for hits in joiner.pairs_among(distinct, min_score):
        starts = np.flatnonzero(np.diff(hits.rows, prepend=-1, append=-1)).tolist()
        for start, stop in pairwise(starts):
            item = hits.rows[start]
            if keeper[item] == item:
                others, scores = hits.others[start:stop], hits.scores[start:stop]
                better = scores > score[others]
                keeper[others[better]], score[others[better]] = item, scores[better]
    # A twin shares its first's keeper. If that is the first itself, the two must be allowed to pair.
    copies = np.flatnonzero(twin != np.arange(len(rows)))
    copies = copies[allowed(copies, keeper[twin[copies]])]
    keeper[copies], score[copies] = keeper[twin[copies]], score[twin[copies]]
    score[score == 0] = 1
    return Groups(keeper, score)


def _preference(records: Records, keep: str) -> Array:
    if keep in ("first", "last"):
        return np.arange(len(records))[:: 1 if keep == "first" else -1].copy()
    return np.argsort(-records.numbers(keep).values, kind="stable")


def _first_twins(rows: Rows, order: Array, allowed: Allowed) -> Array:
    """For each item, the first in `order` with the same vector and restrictions. Only those need be joined."""
    probes = np.random.default_rng(0).normal(size=(rows.sparse.shape[1], 2))
    keys = [*(rows.sparse @ probes).T, rows.dense.sum(axis=1, dtype=np.float64), *allowed.values]
    frame = pl.DataFrame({f"key{n}": key[order] for n, key in enumerate(keys)})
    twin = np.empty(len(order), np.int64)
    twin[order] = frame.with_columns(item=order).select(pl.col("item").first().over(frame.columns)).to_series()
    copies = np.flatnonzero(twin != np.arange(len(order)))
    unlike = copies[score_pairs(rows, rows, copies, twin[copies]) < 1]  # empty items, above all
    twin[unlike] = unlike
    return twin


def _group_table(corpus: Corpus, groups: Groups, wanted: Wanted) -> pl.DataFrame:
    """group, id, keep, score: the items that have repeats. Groups are numbered from 1 by their first item."""
    members = np.flatnonzero(np.bincount(groups.keeper, minlength=len(corpus))[groups.keeper] > 1)
    firsts = pl.DataFrame({"item": members, "keeper": groups.keeper[members]}).select(
        pl.col("item").min().over("keeper")
    )
    numbers = firsts.to_series().rank("dense").cast(pl.Int64).to_numpy()
    members = members[np.argsort(numbers, kind="stable")]
    hits = Hits(members, groups.keeper[members], groups.score[members])
    columns = [pl.Series("group", np.sort(numbers)), *corpus.records.describe(members, wanted.show)]
    columns += [pl.Series("keep", groups.kept[members]), pl.Series("score", hits.scores)]
    return pl.DataFrame(columns + ([explain(corpus.vectors, corpus.vectors, hits)] if wanted.why else []))


def _report_merges(corpus: Corpus, groups: Groups) -> None:
    """Dropping rows cannot be undone, so show the drops most likely to be wrong."""
    dropped = np.flatnonzero(~groups.kept)
    weakest = dropped[np.argsort(groups.score[dropped], kind="stable")[:_WEAKEST_SHOWN]]
    glimpse = corpus.records.glimpse
    lines = [
        f"\n  {groups.score[at]:.3f}  dropped {glimpse(at)}\n         for     {glimpse(groups.keeper[at])}"
        for at in weakest
    ]
    heading = " The weakest merges:" if lines else ""
    log.warning("Dropped %s of %s.%s%s", f"{len(dropped):,}", counted(len(corpus), "row"), heading, "".join(lines))
