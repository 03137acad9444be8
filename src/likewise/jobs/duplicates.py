"""Find duplicates: as pairs, as groups, or as the rows to keep."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl

from likewise.arrays import Array
from likewise.corpus.corpus import Corpus
from likewise.corpus.reading import read_more
from likewise.corpus.replacements import check_replacements
from likewise.engine.rows import Hits
from likewise.errors import LikewiseError
from likewise.jobs.pairs.evidence import differences
from likewise.jobs.pairs.groups import Groups, find_groups
from likewise.jobs.pairs.joiner import Joiner
from likewise.jobs.pairs.thresholds import histogram
from likewise.jobs.results.tables import Wanted, pair_tables
from likewise.notices import counted, log
from likewise.records.records import Records
from likewise.settings import Settings

_DEFAULT_MIN_SCORE = 0.8
_WEAKEST_SHOWN, _DIFFERENCES_SHOWN = 5, 6


@dataclass(frozen=True)
class Form:
    """Which result is asked for. By default it is the pairs."""

    groups: bool = False
    unique: bool | str = False
    histogram: bool = False
    keep: str | None = None
    new: Any = None

    def check(self, min_score: float | None, settings: Settings) -> None:
        """Refuse options that do not go together."""
        if self.groups + bool(self.unique) + self.histogram + (self.new is not None) > 1:
            raise LikewiseError("Give at most one of `--groups`, `--unique`, `--histogram` and `--new`.")
        if self.keep and not (self.groups or self.unique):
            raise LikewiseError("`--keep` has no effect without `--groups` or `--unique`.")
        if self.unique and min_score is None:
            raise LikewiseError("`--unique` drops rows, so it needs `--min-score`. `--histogram` helps to choose one.")
        if self.unique and settings.merge_by:
            raise LikewiseError(
                "`--unique` copies rows of the source, which `--merge-by` does not keep. Use `--groups=True`."
            )


def duplicates(joiner: Joiner, form: Form, wanted: Wanted, is_new: Array | None) -> Iterator[pl.DataFrame]:
    """The result in batches. Mistakes are refused before the first is asked for."""
    records, min_score = joiner.records, _DEFAULT_MIN_SCORE if wanted.min_score is None else wanted.min_score
    if form.histogram:
        best = Hits.joined(list(joiner.nearest(None, None, 1, None)))
        return iter([histogram(best, len(records), records.preview, records.preview)])
    if not (form.groups or form.unique):
        found = joiner.pairs(min_score) if is_new is None else [_pairs_with_new(joiner, is_new, min_score)]
        return pair_tables(records, found, joiner.explain, wanted, ranked=False)
    groups = find_groups(joiner, form.keep or "first", min_score)
    if form.groups:
        return iter([_group_table(joiner, groups, wanted)])
    _report_merges(records, groups)
    return iter([pl.DataFrame({"keep": groups.kept}) if form.unique == "mask" else records.frame.filter(groups.kept)])


def with_new_rows(corpus: Corpus, source: Any, replace: bool, renumber: bool) -> tuple[Corpus, Array]:
    """The items of both, and which of them come from `source`."""
    more = read_more(corpus, source, renumber)
    if not replace:
        check_replacements(corpus, more)
    both = corpus.updated(more)
    if replaced := len(corpus) + len(more) - len(both):
        log.warning(
            "The source has the ids of %s already: they stand for the same items.", counted(replaced, "new row")
        )
    return both, both.records.spelled_ids.is_in(more.records.spelled_ids.implode()).to_numpy()


def _pairs_with_new(joiner: Joiner, is_new: Array, min_score: float) -> Hits:
    hits = Hits.joined(list(joiner.nearest(np.flatnonzero(is_new), None, None, min_score)))
    hits = hits.where(~is_new[hits.others] | (hits.rows < hits.others))
    return hits.as_pairs()


def _group_table(joiner: Joiner, groups: Groups, wanted: Wanted) -> pl.DataFrame:
    """group, id, keep, score: the items that have repeats. Groups are numbered from 1 by their first item."""
    members = np.flatnonzero(np.bincount(groups.keeper, minlength=len(joiner.records))[groups.keeper] > 1)
    firsts = pl.DataFrame({"item": members, "keeper": groups.keeper[members]}).select(
        pl.col("item").min().over("keeper")
    )
    numbers = firsts.to_series().rank("dense").cast(pl.Int64).to_numpy()
    members = members[np.argsort(numbers, kind="stable")]
    hits = Hits(members, groups.keeper[members], groups.score[members])
    columns = [pl.Series("group", np.sort(numbers)), *joiner.records.describe(members, wanted.show)]
    columns += [pl.Series("keep", groups.kept[members]), pl.Series("score", hits.scores)]
    return pl.DataFrame(columns + ([joiner.explain(hits)] if wanted.why else []))


def _report_merges(records: Records, groups: Groups) -> None:
    """Dropping rows cannot be undone, so show the drops most likely to be wrong."""
    dropped = np.flatnonzero(~groups.kept)
    weakest = dropped[np.argsort(groups.score[dropped], kind="stable")[:_WEAKEST_SHOWN]]
    lines = []
    for at, keeper in zip(weakest, groups.keeper[weakest], strict=True):
        lines.append(f"\n  {groups.score[at]:.3f}  dropped {records.preview(at)}")
        lines.append(f"\n         for     {records.preview(keeper)}")
        lines += [f"\n         differs in {line}" for line in differences(records, at, keeper)[:_DIFFERENCES_SHOWN]]
    heading = " The weakest merges:" if lines else ""
    log.warning("Dropped %s of %s.%s%s", f"{len(dropped):,}", counted(len(records), "row"), heading, "".join(lines))
