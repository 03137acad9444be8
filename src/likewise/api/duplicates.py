from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any, Literal, Unpack, overload

import polars as pl

from likewise import options as o
from likewise.api.base import Items, Table, columns_read, index_of, linker_of, rows_of, with_index
from likewise.api.running import run_job
from likewise.api.signatures import public
from likewise.arrays import Array
from likewise.backends.base import Backend
from likewise.backends.memory import MemoryBackend
from likewise.backends.opening import Scale, joiner_of
from likewise.corpus.corpus import Corpus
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

if TYPE_CHECKING:
    from likewise.linkage.duplicates.by_score import Form


@overload
def duplicates(
    self: Items[Table], min_score: o.MinScore = None, *, stream: Literal[False] = ..., **_: Unpack[o.Duplicates]
) -> Table: ...
@overload
def duplicates(
    self: Items[Table], min_score: o.MinScore = None, *, stream: Literal[True], **_: Unpack[o.Duplicates]
) -> Iterator[Table]: ...
@public
def duplicates(
    self: Items[Table], min_score: o.MinScore = None, *, stream: o.Stream = False, **options: Unpack[o.Duplicates]
) -> Any:
    """List the pairs of items that are duplicates.

    With no `min_score`, records are decided by a model, and get a `probability`; prose must score 0.8.

    >>> Collection(["storm at sea", "desert road", "Storm at sea!"]).duplicates().rows()
    [(0, 2, 1.0)]

    Returns: A table: id, other_id, score. With `groups`: group, id, keep, score. With `unique`: the rows to keep,
        or for `unique="mask"` one column, keep. With `stream`, an iterator of the table's parts.
    Raises: `LikewiseError` if the `decisions` contradict each other, or if there would be too many pairs.
    """
    from likewise.linkage.duplicates.by_score import Form

    form, asked = picked(Form, options), {**options, "min_score": min_score}
    form.check(self._backend.settings)
    rows = self._rows  # the caller's own rows, which `unique` filters
    if form.new is not None:
        rows = form.new if is_pandas(form.new) else None
        if form.unique:
            asked["new"] = read_table(rows_of(form.new), self._backend.settings)
            rows = asked["new"] if rows is None else rows

    gives_mask = form.unique == "mask"
    if form.unique and rows is not None:
        asked["unique"] = "mask"
    tables = run_job(partial(_duplicate_tables, self._renumbers or bool(form.unique)), [self], asked)
    if asked.get("unique") != "mask":
        return self._tables(tables, stream)
    mask = pl.concat(tables)
    if gives_mask:
        kept = with_index(self._table(mask), index_of(rows))
    elif is_pandas(rows):
        kept = (rows if rows.ndim == 2 else rows.to_frame(rows.name or "text"))[mask["keep"].to_numpy()]
    else:
        kept = self._table(rows.filter(mask["keep"]))
    return iter([kept]) if stream else kept


def _duplicate_tables(
    renumber: bool, collections: Sequence[Items[Any]], options: Mapping[str, Any]
) -> Iterator[pl.DataFrame]:
    """With `renumber`, the rows of `new` get new ids."""
    from likewise.linkage.duplicates.by_score import Form, with_new_rows

    (items,), form = collections, picked(Form, options)
    by_score = options["min_score"] is not None or form.histogram
    by_model = not by_score and (bool(picked(Answering, options)) or suits_model(items._backend))
    backend, is_new = items._backend.holding(None if by_model else columns_read(options)), None
    if form.new is not None:
        corpus, is_new = with_new_rows(backend.corpus, rows_of(form.new), bool(options.get("replace")), renumber)
        backend = MemoryBackend(corpus)
    return _find(backend, form, by_model, is_new, items._scale_for(options), options)


def _find(
    backend: Backend, form: "Form", by_model: bool, is_new: Array | None, scale: Scale, options: Mapping[str, Any]
) -> Iterator[pl.DataFrame]:
    """The result in batches."""
    from likewise.linkage.duplicates import by_score

    wanted, restrictions = picked(Wanted, options, k=None), picked(Restrictions, options)
    if by_model:
        from likewise.linkage.duplicates.by_model import decided_duplicates
        from likewise.linkage.review.decisions import read_decisions

        corpus, answering = with_fields(backend.local()), picked(Answering, options)
        decisions = read_decisions(answering.decisions, [corpus.records])
        linker = linker_of([corpus.records], corpus, restrictions, decisions, scale)
        return decided_duplicates(linker, corpus, form, wanted, restrictions, answering.review, is_new)
    if form.unique and wanted.min_score is None:
        from likewise.linkage.duplicates.unique import unique_rows

        return iter([unique_rows(backend.local(), None, form, restrictions, is_new)])
    if form.unique and (agree := must_agree(backend.records, backend.settings, wanted.min_score or 0, is_new)):
        log.warning(
            "A repeat must also agree in: %s. To go by fewer columns, name them with `--text`.", ", ".join(agree)
        )
        restrictions = replace(restrictions, agree=agree)
    return by_score.duplicates(joiner_of(backend, restrictions, scale), form, wanted, is_new)


def suits_model(backend: Backend) -> bool:
    """Whether the model decides the duplicates by default. It is for records, and compares only their spelling."""
    roles = backend.records.roles
    if not backend.settings.compares_spelling or roles.has_embedding or is_named_as_prose(roles):
        return False
    return not is_prose(backend.holding(None).records)


def with_fields(corpus: Corpus) -> Corpus:
    """The corpus, unless it is a view that hides every column that the model could compare."""
    if not corpus.records.roles.fields:
        raise LikewiseError("A decision goes by the shown columns, and all the compared ones are hidden.")
    return corpus
