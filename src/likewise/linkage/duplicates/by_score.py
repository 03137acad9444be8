"""Find duplicates: as pairs, as groups, or as the rows to keep."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np
import polars as pl

from likewise.arrays import Array
from likewise.corpus.corpus import Corpus
from likewise.corpus.reading import read_more
from likewise.corpus.replacements import check_replacements
from likewise.engine.rows import Hits
from likewise.errors import LikewiseError
from likewise.linkage.duplicates.agreement import differences
from likewise.linkage.duplicates.groups import Groups, find_groups
from likewise.notices import counted, log
from likewise.pairs.thresholds import histogram
from likewise.records.records import Records
from likewise.results.tables import Wanted, pair_tables
from likewise.settings import Settings

if TYPE_CHECKING:
    from likewise.pairs.joiner import Joiner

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

    def check(self, settings: Settings) -> None:
        """Refuse a form that the settings do not allow."""
        if self.unique and settings.merge_by:
            raise LikewiseError(
                "`--unique` copies rows of the source, which `--merge-by` does not keep. Use `--groups=True`."
            )


def duplicates(joiner: "Joiner", form: Form, wanted: Wanted, is_new: Array | None) -> Iterator[pl.DataFrame]:
    """The result in batches. Mistakes are refused before the first is asked for."""
    records, min_score = joiner.records, _DEFAULT_MIN_SCORE if wanted.min_score is None else wanted.min_score
    if form.histogram:
        best = Hits.joined(list(joiner.nearest(None, None, 1, None)))
        return iter([histogram(best, (records, records), (wanted.show, wanted.show))])
    if not (form.groups or form.unique):
        found = joiner.pairs(min_score) if is_new is None else [_pairs_with_new(joiner, is_new, min_score)]
        return pair_tables(records, found, joiner.explain, wanted, ranked=False)
    groups = (
        find_groups(joiner, form.keep or "first", min_score) if is_new is None else _known(joiner, is_new, min_score)
    )
    if form.groups:
        return iter(
            [group_table(records, groups, wanted.show, lambda hits: [joiner.explain(hits)] if wanted.why else [])]
        )
    return iter([kept_rows(records, groups, form, is_new)])


def _known(joiner: "Joiner", is_new: Array, min_score: float) -> Groups:
    """Each new row that reaches the minimum with an old one goes to the best of those."""
    groups, sides = (
        Groups(np.arange(len(is_new)), np.ones(len(is_new))),
        (np.flatnonzero(is_new), np.flatnonzero(~is_new)),
    )
    for hits in joiner.nearest(*sides, 1, min_score) if all(map(len, sides)) else ():
        groups.keeper[hits.rows], groups.score[hits.rows] = hits.others, hits.scores
    return groups


def with_new_rows(corpus: Corpus, source: Any, replaces: bool, renumber: bool) -> tuple[Corpus, Array]:
    """The items of both, and which of them come from `source`."""
    more = read_more(corpus, source, renumber)
    if not corpus.settings.fields:
        corpus, more = _in_shared_fields(corpus, more)
    if not replaces:
        check_replacements(corpus, more)
    both = corpus.updated(more)
    if replaced := len(corpus) + len(more) - len(both):
        log.warning(
            "The source has the ids of %s already: they stand for the same items.", counted(replaced, "new row")
        )
    return both, both.records.spelled_ids.is_in(more.records.spelled_ids.implode()).to_numpy()


def _in_shared_fields(corpus: Corpus, more: Corpus) -> tuple[Corpus, Corpus]:
    """Without the inferred fields that no new row has, which would lower the score of every copy."""
    fields = corpus.records.roles.fields
    shared = tuple(own for own in fields if any(more.records.frame[name].count() for name in own.columns))
    if shared in ((), fields):
        return corpus, more
    log.warning(
        "The new rows have no %s, so that is not compared.", ", ".join(f.name for f in fields if f not in shared)
    )

    def narrowed(own: Corpus) -> Corpus:
        records = replace(own.records, roles=replace(own.records.roles, fields=shared))
        return Corpus(records, {field.name: own.features[field.name] for field in shared}, own.settings)

    return narrowed(corpus), narrowed(more)


def _pairs_with_new(joiner: "Joiner", is_new: Array, min_score: float) -> Hits:
    hits = Hits.joined(list(joiner.nearest(np.flatnonzero(is_new), None, None, min_score)))
    hits = hits.where(~is_new[hits.others] | (hits.rows < hits.others))
    return hits.as_pairs()


def group_table(
    records: Records, groups: Groups, show: Sequence[str], more: Callable[[Hits], list[pl.Series]]
) -> pl.DataFrame:
    """group, id, keep, score and `more`, for the items with duplicates. Groups count from 1, by first item."""
    members = np.flatnonzero(np.bincount(groups.keeper, minlength=len(records))[groups.keeper] > 1)
    firsts = pl.DataFrame({"item": members, "keeper": groups.keeper[members]}).select(
        pl.col("item").min().over("keeper")
    )
    numbers = firsts.to_series().rank("dense").cast(pl.Int64).to_numpy()
    members = members[np.argsort(numbers, kind="stable")]
    hits = Hits(members, groups.keeper[members], groups.score[members])
    columns = [pl.Series("group", np.sort(numbers)), *records.describe(members, show)]
    columns += [pl.Series("keep", groups.kept[members]), pl.Series("score", hits.scores)]
    return pl.DataFrame(columns + more(hits))


def kept_rows(records: Records, groups: Groups, form: Form, is_new: Array | None) -> pl.DataFrame:
    """The mask of the source's rows, or of the new ones, that are kept; or those rows. The weakest drops are shown."""
    dropped = np.flatnonzero(~groups.kept)
    weakest = dropped[np.argsort(groups.score[dropped], kind="stable")[:_WEAKEST_SHOWN]]
    lines = []
    for at, keeper in zip(weakest, groups.keeper[weakest], strict=True):
        lines.append(f"\n  {groups.score[at]:.3f}  dropped {records.preview(at)}")
        lines.append(f"\n         for     {records.preview(keeper)}")
        lines += [f"\n         differs in {line}" for line in differences(records, at, keeper)[:_DIFFERENCES_SHOWN]]
    heading = " The weakest merges:" if lines else ""
    among = slice(None) if is_new is None else is_new
    total = counted(len(groups.kept[among]), "row" if is_new is None else "new row")
    log.warning("Dropped %s of %s.%s%s", f"{len(dropped):,}", total, heading, "".join(lines))
    return pl.DataFrame({"keep": groups.kept[among]}) if form.unique == "mask" else records.frame.filter(groups.kept)
