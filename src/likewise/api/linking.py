"""The public jobs that compare many items with each other: neighbors, duplicates and match."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any, Literal, Unpack, overload

import polars as pl

from likewise import options as o
from likewise.api.base import Items, PandasLike, PandasTable, Table, as_callers, corpus_or_source, rows_of
from likewise.api.signatures import public
from likewise.backends.memory import Memory
from likewise.backends.opening import Scale, joiner_of, open_two
from likewise.corpus.corpus import Corpus
from likewise.corpus.reading import read_settings
from likewise.jobs.pairs.evidence import must_agree
from likewise.jobs.pairs.restrictions import Restrictions
from likewise.jobs.results.tables import Wanted
from likewise.keywords import picked
from likewise.notices import log
from likewise.settings import ROLES


def columns_read(options: Mapping[str, Any]) -> list[str] | None:
    """The columns that a job's options name, apart from its condition and prior. None if it needs them all."""
    if options.get("unique") or options.get("histogram"):
        return None
    preferred = [] if options.get("keep") in (None, *o.ENDS) else [options["keep"]]
    return [*options.get("show", ()), *picked(Restrictions, options).columns, *preferred]


class Linking(Items[Table]):
    """A part of `Collection`."""

    def _scale_for(self, options: Mapping[str, Any]) -> Scale:
        return picked(Scale, {"cluster": self._scale.cluster, "scratch": self._scale.scratch, **options})

    @overload
    def neighbors(self, k: o.K = 10, *, stream: Literal[False] = False, **options: Unpack[o.Neighbors]) -> Table: ...
    @overload
    def neighbors(self, k: o.K = 10, *, stream: Literal[True], **options: Unpack[o.Neighbors]) -> Iterator[Table]: ...
    @public
    def neighbors(self, k: o.K = 10, *, stream: o.Stream = False, **options: Unpack[o.Neighbors]) -> Any:
        """Find the k nearest items of every item: id, rank, other_id, score.

        >>> Collection(["storm at sea", "desert road", "calm sea"]).neighbors(k=1)["id", "other_id"].rows()
        [(0, 2), (2, 0)]
        """
        from likewise.jobs.neighbors import neighbors

        wanted, where = picked(Wanted, options, k=k), options.get("where")
        backend = self._backend.holding(columns_read(options), where)
        joiner = joiner_of(backend, picked(Restrictions, options), self._scale_for(options))
        return self._tables(neighbors(joiner, where, wanted), stream)

    @overload
    def duplicates(
        self, min_score: o.MinScore = None, *, stream: Literal[False] = False, **options: Unpack[o.Duplicates]
    ) -> Table: ...
    @overload
    def duplicates(
        self, min_score: o.MinScore = None, *, stream: Literal[True], **options: Unpack[o.Duplicates]
    ) -> Iterator[Table]: ...
    @public
    def duplicates(
        self, min_score: o.MinScore = None, *, stream: o.Stream = False, **options: Unpack[o.Duplicates]
    ) -> Any:
        """List the pairs of items that score `min_score` or more, which is 0.8 unless given: id, other_id, score.

        `unique="mask"` gives a column `keep` to filter your own table by.

        >>> Collection(["storm at sea", "desert road", "Storm at sea!"]).duplicates().rows()
        [(0, 2, 1.0)]
        """
        from likewise.jobs.duplicates import Form, duplicates, with_new_rows

        form, wanted = picked(Form, options), picked(Wanted, options, k=None, min_score=min_score)
        form.check(min_score, self._backend.settings)
        backend, restrictions, is_new = (
            self._backend.holding(columns_read(options)),
            picked(Restrictions, options),
            None,
        )
        if form.new is not None:
            corpus, is_new = with_new_rows(
                backend.corpus, rows_of(form.new), bool(options.get("replace")), self._renumbers
            )
            backend = Memory(corpus)
        if form.unique and (agree := must_agree(backend.records, backend.settings, min_score or 0)):
            log.warning(
                "A repeat must also agree in: %s. To go by fewer columns, name them with `--text`.", ", ".join(agree)
            )
            restrictions = replace(restrictions, agree=agree)
        joiner = joiner_of(backend, restrictions, self._scale_for(options))
        if form.unique in (False, "mask") or self._rows is None:
            return self._tables(duplicates(joiner, form, wanted, is_new), stream)
        (mask,) = duplicates(joiner, replace(form, unique="mask"), wanted, None)
        rows = self._rows[mask["keep"].to_numpy()]
        rows = rows if rows.ndim == 2 else rows.to_frame(backend.records.frame.columns[-1])
        return iter([rows]) if stream else rows

    @public
    def match(self, right: o.Source, **options: Unpack[o.Match]) -> Table:
        """Call `likewise.match` with this collection on the left, and with its settings.

        Args:
            right: The rows to choose from.
        """
        return match(self, right, **options)


@overload
def match(left: Items[Table], right: o.Source, **options: Unpack[o.Match]) -> Table: ...
@overload
def match(left: PandasLike, right: o.Source, **options: Unpack[o.Match]) -> PandasTable: ...
@overload
def match(left: o.Source, right: o.Source, **options: Unpack[o.Match]) -> pl.DataFrame: ...
@public
def match(left: Any, right: o.Source, **options: Unpack[o.Match]) -> Any:
    """Find the matching right row for each left row: id, rank, other_id, score, margin, mutual.

    Name a column that differs between the tables as "left=right".

    >>> match(["Acme Ltd", "Bolt"], ["BOLT", "ACME Limited"], min_score=0.2)["other_id"].to_list()
    [1, 0]

    Args:
        left: The rows to find matches for: any source, or a `Collection`, whose settings then hold.
        right: The rows to choose from.
    """
    from likewise.jobs.match import Matcher

    sides = corpus_or_source(left), corpus_or_source(right)
    inherited = next((side.settings.given() for side in sides if isinstance(side, Corpus)), {})
    for name in ("id", "title", "merge_by", *(ROLES if options.keys() & set(ROLES) else ())):
        inherited.pop(name, None)
    wanted, restrictions = picked(Wanted, {"k": 1, **options}), picked(Restrictions, options)
    settings, scale, show = read_settings(inherited | options), picked(Scale, options), columns_read(options)
    tables, backend = open_two(*sides, settings, scale, restrictions.columns, show and wanted.show)
    matcher, one_to_one = (
        Matcher(*tables.sides, joiner_of(backend, restrictions, scale)),
        bool(options.get("one_to_one")),
    )
    if "pairs" in options:
        table = matcher.judged(options["pairs"], one_to_one, tables.settings.measure_name)
    else:
        table = matcher.histogram() if options.get("histogram") else matcher.table(one_to_one, wanted)
    return as_callers(table, left, {"id": left, "other_id": right})
