"""Which items repeat: as pairs, as groups, or as the rows to keep."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import chain, pairwise
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from likewise.arrays import Array
from likewise.engine.join import pairs_above
from likewise.engine.nominees import PairRule
from likewise.engine.rescoring import score_pairs
from likewise.engine.rows import Hits, Rows
from likewise.errors import LikewiseError
from likewise.jobs.explain import explain
from likewise.jobs.neighbors import nearest_items
from likewise.jobs.restrictions import Allowed, Restrictions
from likewise.jobs.results import Wanted, check_result_size, pair_table
from likewise.jobs.thresholds import histogram
from likewise.measures.corpus import Corpus
from likewise.notices import counted, log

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
    if form.histogram:
        glimpse = corpus.records.glimpse
        return iter([histogram(nearest_items(corpus, None, restrictions, Wanted(1)), len(corpus), glimpse, glimpse)])
    if form.new is not None:
        more = corpus.read_more(form.new)
        both = corpus.updated(more)
        new = both.records.spelled_ids.is_in(more.records.spelled_ids.implode()).arg_true().to_numpy().astype(np.int64)
        if replaced := len(corpus) + len(more) - len(both):
            log.warning(
                "The source has the ids of %s already: they stand for the same items.", counted(replaced, "new row")
            )
        return _pair_tables(both, new, restrictions, wanted)
    if not (form.groups or form.unique):
        return _pair_tables(corpus, None, restrictions, wanted)
    groups = _find_groups(corpus, form.keep or "first", restrictions, wanted)
    if form.groups:
        return iter([_group_table(corpus, groups, wanted)])
    _report_merges(corpus, groups)
    return iter(
        [pl.DataFrame({"keep": groups.kept}) if form.unique == "mask" else corpus.records.frame.filter(groups.kept)]
    )


def _pair_tables(
    corpus: Corpus, new: Array | None, restrictions: Restrictions, wanted: Wanted
) -> Iterator[pl.DataFrame]:
    """id, other_id, score, in batches in source order. With `new`, only the pairs that involve those positions."""
    allowed, threads = Allowed(restrictions, corpus.records), corpus.settings.threads
    rows = allowed.apart(corpus.vectors.rows)
    if new is None:
        batches = _pairs(rows, None, allowed.rule(), wanted, threads)
    else:
        is_old = np.ones(len(rows), bool)
        is_old[new] = False
        found = _pairs(
            rows.take(new), rows, lambda a, b: allowed(new[a], b) & (is_old[b] | (new[a] < b)), wanted, threads
        )
        hits = Hits.joined(list(found))
        first, second = np.sort([new[hits.rows], hits.others], axis=0)
        batches = iter([Hits(first, second, hits.scores).where(np.lexsort((second, first)))])
    # The last batch is empty, so that a result with no pairs still has its columns.
    return (pair_table(corpus, hits, wanted, ranked=False) for hits in chain(batches, [Hits.joined([])]))


def _pairs(
    left: Rows, right: Rows | None, rule: PairRule | None, wanted: Wanted, threads: int | None
) -> Iterator[Hits]:
    check_result_size(left, right, wanted, rule, threads, each_pair_once=right is None)
    return pairs_above(left, right, min_score=wanted.min_score or 0, rule=rule, threads=threads)


def _find_groups(corpus: Corpus, keep: str, restrictions: Restrictions, wanted: Wanted) -> Groups:
    """In order of preference, an item is kept unless it reaches the minimum with one that is kept already.

    It then goes to the best of those. So every member reaches the minimum with its keeper, and nothing chains.
    """
    allowed = Allowed(restrictions, corpus.records)
    rows, order = allowed.apart(corpus.vectors.rows), _preference(corpus, keep)
    twin = _first_twins(rows, order, allowed)
    distinct = order[twin[order] == order]
    keeper, score = np.arange(len(rows)), np.zeros(len(rows))
    for hits in _pairs(rows.take(distinct), None, allowed.rule(distinct, distinct), wanted, corpus.settings.threads):
        starts = np.flatnonzero(np.diff(hits.rows, prepend=-1, append=-1)).tolist()
        for start, stop in pairwise(starts):
            item = distinct[hits.rows[start]]
            if keeper[item] == item:
                others, scores = distinct[hits.others[start:stop]], hits.scores[start:stop]
                better = scores > score[others]
                keeper[others[better]], score[others[better]] = item, scores[better]
    # A twin shares its first's keeper. If that is the first itself, the two must be allowed to pair.
    copies = np.flatnonzero(twin != np.arange(len(rows)))
    copies = copies[allowed(copies, keeper[twin[copies]])]
    keeper[copies], score[copies] = keeper[twin[copies]], score[twin[copies]]
    score[score == 0] = 1
    return Groups(keeper, score)


def _preference(corpus: Corpus, keep: str) -> Array:
    if keep in ("first", "last"):
        return np.arange(len(corpus))[:: 1 if keep == "first" else -1].copy()
    return np.argsort(-corpus.records.numbers(keep).values, kind="stable")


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
