"""A corpus with only some columns. The values of the others have no effect on its roles, language or scores."""

import shlex
from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from likewise.corpus.corpus import Corpus
from likewise.corpus.given_vectors import batches_with_vectors
from likewise.corpus.reading import corpus_of
from likewise.errors import LikewiseError
from likewise.fields import fields_of
from likewise.fields.base import Field
from likewise.fields.features import Features
from likewise.io.read.fingerprints import ParsedDocuments
from likewise.io.read.sources import name_of
from likewise.notices import log, silenced
from likewise.records.records import Records
from likewise.schema.inference import document_defaults, settle_roles, with_language
from likewise.schema.roles import FieldSpec, Roles, parse_field
from likewise.schema.table import given_kinds, is_embedding
from likewise.settings import Settings
from likewise.values.columns import column_named, find_column
from likewise.values.frames import stacked, without_columns
from likewise.values.numbers import read_numbers

_NOTHING = FieldSpec("text", ("(nothing)",))  # stands in where a field is needed and there is none


class Showing(NamedTuple):
    """The columns that a view shows, and the hidden ones that it compares. In a folder, fields have other defaults."""

    shown: Sequence[str]
    compared: Sequence[str]
    is_folder: bool


class View(NamedTuple):
    """`hidden_id` is the source's column of ids, if the view has row numbers in their place."""

    corpus: Corpus
    hidden_id: str | None


def read_view(source: Any, settings: Settings, showing: Showing) -> View:
    """A view of a source. Hidden columns are dropped before any text is counted."""
    batches, settings = batches_with_vectors(source, settings, parsed := ParsedDocuments())
    frame = stacked(list(batches))
    if not frame.width:
        raise LikewiseError(f"There are no items in {name_of(source)}.")
    given = [parse_field(kind, spec, frame.columns) for kind, spec in settings.fields]
    source_id = column_named(settings.merge_by, frame.columns) if settings.merge_by else _id_of(frame, settings)
    roles, settings = _settled(frame, settings, given, source_id, showing)
    # Rows are merged by their key, even if the view then hides it.
    merging = replace(roles, id=source_id) if settings.merge_by else roles
    corpus = corpus_of([_only(frame, {*merging.columns, *_named(showing.shown, frame)})], merging, settings)
    records = corpus.records if merging == roles else Records.of(corpus.records.frame, roles)
    return _view(replace(corpus, records=records, outlines=parsed.outlines), source_id, showing)


def view_of(corpus: Corpus, options: Settings, showing: Showing) -> View:
    """A view of a corpus that was opened with these `options`. Only the fields that change are counted again."""
    records, saved = corpus.records, corpus.settings
    for name in (*showing.shown, *showing.compared):
        records.column(name)
    # A corpus does not say whether its language was given. It may have been detected in a hidden column.
    reads_hidden = not saved.fields or set(records.roles.texts) - _named(
        [*showing.shown, *showing.compared], records.frame
    )
    settings = replace(
        saved,
        id=(options.id or saved.id) if records.roles.id else "none",
        language=options.language if reads_hidden else saved.language,
    )
    given = records.roles.fields if saved.fields else ()
    roles, settings = _settled(records.frame, settings, given, records.roles.id, showing)
    records = replace(records, roles=roles) if roles.id == records.roles.id else Records.of(records.frame, roles)
    fields = fields_of(roles.fields, settings)
    features = {name: _features(field, corpus) for name, field in fields.items()}
    return _view(Corpus(records, features, settings, outlines=corpus.outlines), corpus.records.roles.id, showing)


def shown_words(corpus: Corpus) -> Corpus:
    """The corpus whose texts and tags may describe these items to a reader. It is not for scores.

    A view lacks each field that joins a shown and a hidden column. If it has lost words in this way, or has none,
    all its shown texts and tags are counted afresh, whether they are compared or not.
    """
    if corpus.whole is None:
        return corpus
    records = corpus.records
    frame = without_columns(records.frame, list(records.dropped))
    settings = Settings(
        language=corpus.settings.language, ignore=corpus.settings.ignore, threads=corpus.settings.threads
    )
    fields = _worded(_parts(corpus.whole.records.roles.fields, frame.columns))
    if fields and fields == _worded(records.roles.fields):
        return corpus
    with silenced():
        named = replace(settings, id=records.roles.id or "none", title=records.roles.title)
        others = set(frame.columns).difference(*(field.columns for field in fields))
        fields += _worded(_parts(_inferred(frame, frame.columns, named).fields, others))
        return corpus_of([frame], Roles(None, None, fields), settings) if fields else corpus


def _worded(fields: Sequence[FieldSpec]) -> tuple[FieldSpec, ...]:
    return tuple(field for field in fields if field.kind in ("text", "tags"))


def _parts(fields: Sequence[FieldSpec], usable: Collection[str | None]) -> list[FieldSpec]:
    """The fields with only their usable columns. Those that have none are left out."""
    parts = (replace(field, columns=tuple(name for name in field.columns if name in usable)) for field in fields)
    return list({field.name: field for field in parts if field.columns}.values())


def _features(field: Field[Any], corpus: Corpus) -> Features:
    if field.spec in corpus.records.roles.fields and field.settings.language == corpus.settings.language:
        return corpus.features[field.spec.name]
    for name, own in corpus.fields.items():
        if field.is_text and own.is_text:  # an index's model must still be the one that it was made with
            field.check_source(corpus.features[name])
    return field.complete(field.extract(field.cells(corpus.records.frame), None), None)


def _settled(
    frame: pl.DataFrame, settings: Settings, given: Sequence[FieldSpec], source_id: str | None, showing: Showing
) -> tuple[Roles, Settings]:
    """The roles and the settings of a view. A field of several columns keeps those that are not hidden."""
    shown = _named(showing.shown, frame)
    compared = [name for name in frame.columns if name in _named(showing.compared, frame) - shown]
    # A guess must not publish a column, so an id is shown only if an option names it or it is called id.
    is_named = settings.id != "none" and (
        settings.id or settings.merge_by or source_id == find_column("id", frame.columns)
    )
    id_name = source_id if is_named else None
    usable = {*shown, *compared, id_name}
    if not given and showing.is_folder:
        given = [parse_field(*pair, frame.columns) for pair in document_defaults(frame, settings).fields]
    fields = _parts(given, usable)
    title = column_named(settings.title, frame.columns) if settings.title else None
    own = replace(
        settings,
        id="none" if settings.id == "none" else id_name,
        title=title if title in shown | {id_name} else None,
        merge_by=None,
        fields=tuple((field.kind, field.spec) for field in fields),
    )
    roles = _inferred(frame, usable, own)
    if roles.id not in shown | {id_name}:  # it was guessed among the hidden columns that are compared
        roles = _inferred(frame, usable, own := replace(own, id="none"))
    fields = fields if given else list(roles.fields)
    fields += [_field_for(frame[name]) for name in compared if not any(name in field.columns for field in fields)]
    roles = replace(roles, title=roles.title if roles.title in shown | {roles.id} else None, fields=tuple(fields))
    own = replace(
        with_language(own, [frame[name] for name in roles.texts]),
        merge_by=settings.merge_by,
        fields=tuple((field.kind, field.spec) for field in fields if settings.fields),
    )
    if roles.fields:
        log.warning(
            "Using `%s`", roles.as_options() + f" --language {own.language}" * (own.language != settings.language)
        )
    if source_id and source_id != roles.id and settings.id != "none":
        log.warning("The column %r is hidden. To use it for the ids, add `--id %s`.", source_id, shlex.quote(source_id))
    return roles, own


def _inferred(frame: pl.DataFrame, usable: Collection[str | None], settings: Settings) -> Roles:
    """The roles, as if the other columns were empty. They stay, because a column's place is a hint for the id."""
    blanked = pl.DataFrame(
        column if column.name in usable else pl.Series(f"({place})", [], pl.Null).clear(len(frame))
        for place, column in enumerate(frame)
    )
    try:
        return settle_roles(blanked, settings)
    except LikewiseError:
        if settings.fields:
            raise
    # Nothing can be compared. With a field given, only the id and the title are inferred.
    return replace(
        settle_roles(blanked.with_columns(pl.lit(None).alias(_NOTHING.name)), _with_field(settings)), fields=()
    )


def _id_of(frame: pl.DataFrame, settings: Settings) -> str | None:
    return _inferred(frame, frame.columns, settings).id


def _with_field(settings: Settings) -> Settings:
    return replace(settings, fields=((_NOTHING.kind, _NOTHING.spec),))


def _field_for(column: pl.Series) -> FieldSpec:
    """A field for a hidden column that is to be compared, though it is not given or inferred as one."""
    if is_embedding(column):
        return FieldSpec("embedding", (column.name,))
    with suppress(LikewiseError):
        if 2 * np.isfinite(read_numbers(column, quiet=True).values).sum() > column.count():
            return FieldSpec("number", (column.name,))
    return FieldSpec("text", (column.name,))


def _view(corpus: Corpus, source_id: str | None, showing: Showing) -> View:
    records = corpus.records
    shown = records.narrowed(showing.shown)
    kinds = given_kinds(corpus.settings, shown.frame.columns, strict=False)
    view = Corpus(shown, corpus.features, replace(corpus.settings, kind=tuple(map(":".join, kinds.items()))))
    if "text" in shown.frame.columns:
        view = replace(view, outlines=corpus.outlines)
    if not records.roles.fields:
        log.warning(
            "Nothing is left to compare, so no item is like another. Show a column that is compared, "
            "or name a hidden one with `--compare-hidden`."
        )
        empty = pl.Series(_NOTHING.name, [], pl.String).clear(len(records)).to_frame()
        view = replace(view, whole=corpus_of([empty], Roles(None, None, (_NOTHING,)), Settings()))
        with silenced():  # it would say the same of each item
            _ = view.vectors
    elif view.records.roles.fields != records.roles.fields:
        view = replace(view, whole=corpus)
    return View(view, None if source_id == records.roles.id else source_id)


def _named(names: Sequence[str], frame: pl.DataFrame) -> set[str]:
    return {column_named(name, frame.columns) for name in names}


def _only(frame: pl.DataFrame, names: Collection[str]) -> pl.DataFrame:
    return without_columns(frame, [name for name in frame.columns if name not in names])
