"""The public jobs that compare many items with each other: neighbors, duplicates and match."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from os import fspath
from typing import TYPE_CHECKING, Any, Literal, Unpack, overload

import polars as pl

from likewise import options as o
from likewise.api.base import (
    Items,
    PandasLike,
    PandasTable,
    Table,
    as_callers,
    corpus_or_source,
    index_of,
    rows_of,
    with_index,
)
from likewise.api.signatures import public
from likewise.arrays import Array
from likewise.backends.base import Backend
from likewise.backends.memory import Memory
from likewise.backends.opening import Scale, joiner_of, open_two
from likewise.corpus.corpus import Corpus
from likewise.corpus.reading import read_settings
from likewise.errors import LikewiseError
from likewise.io.read.objects import is_pandas
from likewise.io.read.sources import read_table
from likewise.keywords import picked
from likewise.linkage.duplicates.agreement import must_agree
from likewise.linkage.model.attributes import is_named_as_prose, is_prose
from likewise.linkage.review.options import Answering
from likewise.notices import log
from likewise.pairs.restrictions import Restrictions
from likewise.results.tables import Wanted
from likewise.settings import ROLES, Settings

if TYPE_CHECKING:
    from likewise.linkage.duplicates.by_score import Form
    from likewise.linkage.review.questions import Review
    from likewise.pairs.joiner import Joiner


def columns_read(options: Mapping[str, Any]) -> list[str] | None:
    """The columns that a job's options name, apart from its condition and prior. None if it needs them all."""
    if options.get("unique") or options.get("histogram"):
        return None
    preferred = [] if options.get("keep") in (None, *o.ENDS) else [options["keep"]]
    return [*options.get("show", ()), *picked(Restrictions, options).columns, *preferred]


def _decides(answering: Answering, by_score: bool, settings: Settings, are_records: Callable[[], bool]) -> bool:
    """Whether likewise decides which pairs match, or lists them by score. A decision knows nothing of meaning."""
    if answering and by_score:
        raise LikewiseError("`--review` and `--decisions` do not go with `--min-score`, `-k` or `--histogram`.")
    return not by_score and (bool(answering) or (settings.measure in (None, "tfidf", "chars") and are_records()))


def _goes_by_score(backend: Backend) -> bool:
    roles = backend.records.roles
    return roles.has_embedding or is_named_as_prose(roles) or is_prose(backend.holding(None).records)


def _comparable(corpus: Corpus) -> Corpus:
    if not corpus.records.roles.fields:
        raise LikewiseError("A decision goes by the shown columns, and all the compared ones are hidden.")
    return corpus


def _joining(restrictions: Restrictions, scale: Scale) -> Callable[[Corpus], "Joiner"]:
    return lambda corpus: joiner_of(Memory(corpus), restrictions, scale)


@dataclass(frozen=True)
class _Duplicates:
    """One call of `duplicates`, with the two ways to answer it."""

    backend: Backend
    form: "Form"
    wanted: Wanted
    restrictions: Restrictions
    scale: Scale
    is_new: Array | None

    def decided(self, answering: Answering) -> Iterator[pl.DataFrame]:
        from likewise.linkage.decision import link
        from likewise.linkage.duplicates.by_model import decided_duplicates

        corpus = _comparable(self.backend.local())
        linker = link([corpus.records], corpus, self.restrictions, answering, _joining(self.restrictions, self.scale))
        return decided_duplicates(
            linker, corpus, self.form, self.wanted, self.restrictions, answering.review, self.is_new
        )

    def without_copies(self) -> Iterator[pl.DataFrame]:
        from likewise.linkage.duplicates.unique import unique_rows

        return iter([unique_rows(self.backend.local(), None, self.form, self.restrictions, self.is_new)])

    def by_score(self) -> Iterator[pl.DataFrame]:
        from likewise.linkage.duplicates.by_score import duplicates

        backend, restrictions = self.backend, self.restrictions
        min_score = self.wanted.min_score or 0
        if self.form.unique and (agree := must_agree(backend.records, backend.settings, min_score, self.is_new)):
            log.warning(
                "A repeat must also agree in: %s. To go by fewer columns, name them with `--text`.", ", ".join(agree)
            )
            restrictions = replace(restrictions, agree=agree)
        return duplicates(joiner_of(backend, restrictions, self.scale), self.form, self.wanted, self.is_new)


class Linking(Items[Table]):
    """A part of `Collection`."""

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
        from likewise.similarity.neighbors import neighbors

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
        """List the pairs of items that are duplicates: id, other_id, score.

        With no `min_score`, records are decided by a model, and get a `probability`; prose must score 0.8.
        `unique="mask"` gives a column `keep` to filter your own table by.

        >>> Collection(["storm at sea", "desert road", "Storm at sea!"]).duplicates().rows()
        [(0, 2, 1.0)]
        """
        from likewise.linkage.duplicates.by_score import Form

        form, answering = picked(Form, options), picked(Answering, options)
        form.check(self._backend.settings, answering.review)
        by_score = min_score is not None or form.histogram
        decides = _decides(answering, by_score, self._backend.settings, lambda: not _goes_by_score(self._backend))

        backend = self._backend.holding(None if decides else columns_read(options))
        backend, is_new, rows = self._with_new(backend, form, bool(options.get("replace")))
        filters_rows = form.unique and form.unique != "mask" and rows is not None
        job = _Duplicates(
            backend,
            replace(form, unique="mask") if filters_rows else form,
            picked(Wanted, options, k=None, min_score=min_score),
            picked(Restrictions, options),
            self._scale_for(options),
            is_new,
        )
        if decides:
            tables = job.decided(answering)
        else:
            tables = job.without_copies() if form.unique and min_score is None else job.by_score()
        if not filters_rows and form.unique != "mask":
            return self._tables(tables, stream)
        mask = next(tables)
        kept = self._kept(rows, mask["keep"]) if filters_rows else with_index(self._table(mask), index_of(rows))
        return iter([kept]) if stream else kept

    def _with_new(self, backend: Backend, form: "Form", replaces: bool) -> tuple[Backend, Array | None, Any]:
        """The items with those of `new`; which are new; and the caller's own rows, if `unique` is to filter those."""
        from likewise.linkage.duplicates.by_score import with_new_rows

        if form.new is None:
            return backend, None, self._rows
        new, rows = rows_of(form.new), form.new if is_pandas(form.new) else None
        if form.unique:
            new = read_table(new, backend.settings)
            rows = new if rows is None else rows
        corpus, is_new = with_new_rows(backend.corpus, new, replaces, self._renumbers or bool(form.unique))
        return Memory(corpus), is_new, rows

    def _kept(self, rows: Any, keep: pl.Series) -> Any:
        if is_pandas(rows):
            return (rows if rows.ndim == 2 else rows.to_frame(rows.name or "text"))[keep.to_numpy()]
        return self._table(rows.filter(keep))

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

    With no `min_score`, records are decided by a model, and get a `probability`.
    Name a column that differs between the tables as "left=right".

    >>> match(["Acme Ltd", "Bolt"], ["BOLT", "ACME Limited"], min_score=0.2)["other_id"].to_list()
    [1, 0]

    Args:
        left: The rows to find matches for: any source, or a `Collection`, whose settings then hold.
        right: The rows to choose from.
    """
    return as_callers(pl.concat(match_tables(left, right, options)), left, {"id": left, "other_id": right})


def match_tables(left: Any, right: Any, options: Mapping[str, Any]) -> Iterator[pl.DataFrame]:
    """The result of `match` in batches, for options that are checked."""
    sides = corpus_or_source(left), corpus_or_source(right)
    wanted, restrictions = picked(Wanted, {"k": 1, **options}), picked(Restrictions, options)
    settings, scale, show = _match_settings(sides, options), picked(Scale, options), columns_read(options)
    answering = picked(Answering, options)
    by_score = wanted.min_score is not None or wanted.k != 1 or "pairs" in options or bool(options.get("histogram"))
    # A decision needs all the columns of both tables in this process.
    tables, backend = open_two(
        *sides, settings, scale, restrictions.columns, show and wanted.show if by_score else None
    )
    if _decides(answering, by_score, settings, lambda: not tables.roles.has_embedding):
        from likewise.linkage.decision import link
        from likewise.linkage.match.by_model import decided_match

        linker = link(tables.sides, backend.corpus, restrictions, answering, _joining(restrictions, scale))
        table = decided_match(linker, tables.sides, backend.corpus, wanted, answering)
    else:
        from likewise.linkage.match.by_score import Matcher

        matcher = Matcher(*tables.sides, joiner_of(backend, restrictions, scale))
        if "pairs" in options:
            table = matcher.judged(options["pairs"], answering.one_to_one, tables.settings.measure_name)
        elif options.get("histogram"):
            table = matcher.histogram(wanted.show)
        else:
            return matcher.tables(answering.one_to_one, wanted)
    return iter([table])


def _match_settings(sides: Sequence[Any], options: Mapping[str, Any]) -> Settings:
    """The options, over the settings of the first side that has any. A view's hidden fields are not inherited."""
    corpus = next((side for side in sides if isinstance(side, Corpus)), None)
    if corpus is None:
        return read_settings(dict(options))
    hides_fields = corpus.whole is not None and corpus.records.roles.fields != corpus.whole.records.roles.fields
    own = ("id", "title", "merge_by", *(ROLES if hides_fields or options.keys() & set(ROLES) else ()))
    return read_settings(
        {name: value for name, value in corpus.settings.given().items() if name not in own} | {**options}
    )


def holds_records(items: Items[Any]) -> bool:
    """Whether `duplicates` with no options decides, and does not go by score."""
    backend = items._backend
    return _decides(Answering(), False, backend.settings, lambda: not _goes_by_score(backend))


def review_of(left: Items[Any], right: Items[Any] | None = None) -> "Review":
    """The review of a collection's duplicates, or of its matches in `right`."""
    from likewise.linkage.review.questions import Review

    corpus, joining = corpus_or_source(left), _joining(Restrictions(), Scale())
    if right is None:
        return Review([corpus.records], _comparable(corpus), joining)
    sides = corpus, corpus_or_source(right)
    tables, backend = open_two(*sides, _match_settings(sides, {}), Scale(), (), None)
    return Review(tables.sides, backend.corpus, joining)


def sources_of(items: Items[Any]) -> list[str]:
    """The files, folders and patterns that a collection was read from."""
    return [fspath(source) for source in items._backend.sources]
