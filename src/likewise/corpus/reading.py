"""From a source to a corpus: settle the roles, and extract the features a batch at a time."""

import os
from collections.abc import Collection, Iterable, Mapping
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from likewise.corpus.corpus import Corpus, stacked_features
from likewise.corpus.given_vectors import COLUMN, batches_with_vectors, beside
from likewise.engine.gpu.choice import check_device
from likewise.errors import LikewiseError, NothingToCompareError, unknown
from likewise.fields import fields_of
from likewise.fields.features import Features, RawValues
from likewise.io.read.fingerprints import ParsedDocuments
from likewise.io.read.folders import is_documents
from likewise.io.read.sources import (
    WholePage,
    has_fixed_columns,
    is_path,
    name_of,
    read_batches,
    read_plain_text,
)
from likewise.keywords import declared
from likewise.notices import progress
from likewise.options import Comparing
from likewise.parallel import in_order, thread_count
from likewise.records.merge_by import merged_rows
from likewise.records.records import Records
from likewise.schema import headers
from likewise.schema.inference import document_defaults, name_parts, settle
from likewise.schema.roles import Roles
from likewise.settings import Settings
from likewise.text.counter import load_kernels_meanwhile
from likewise.values.columns import column_named, find_column, name_words
from likewise.values.frames import stacked


def read_settings(options: Mapping[str, Any]) -> Settings:
    """The settings among some options, with the words of a stop-word file in place of its name."""
    settings = Settings.of({name: value for name, value in options.items() if name in declared(Comparing)})
    check_device(settings.device)
    name = settings.stop_words
    if not isinstance(name, str) or not (Path(name).suffix or Path(name).is_file() or len(Path(name).parts) > 1):
        return settings
    lines = [line for line in read_plain_text(name, None).splitlines() if not line.startswith("#")]
    words = {word for line in lines for word in line.replace(",", " ").replace(";", " ").split()}
    return replace(settings, stop_words=tuple(sorted(words)))


def with_array(source: Any, options: Mapping[str, Any]) -> tuple[Any, Settings]:
    """A source and its settings. An array that is given as `embedding` becomes a column of the source."""
    given = options.get("embedding", ())
    if all(isinstance(spec, str | os.PathLike) for spec in given):
        return source, read_settings(options)
    settings = read_settings({**options, "embedding": COLUMN})
    return stacked([*beside(read_batches(source, settings), np.asarray(given))]), settings


def read_corpus(source: Any, settings: Settings, columns: Collection[str] | None = None) -> Corpus:
    """All the items of a source. If `columns` are given, the others are dropped once they are counted."""
    if is_path(source) and os.path.isfile(source) and thread_count(settings.threads) > 1:  # noqa: PTH113
        load_kernels_meanwhile(Path(source).stat().st_size)
    batches, settings = batches_with_vectors(source, settings, parsed := ParsedDocuments())
    first = next(batches)
    roles, settled = _settled(source, first, settings)
    settings = replace(settings, language=settled.language)
    held = None if columns is None else columns_to_hold(first.columns, roles, settings, columns)
    corpus = corpus_of(chain([first], batches), roles, settings, held)
    return replace(corpus, fingerprints=parsed.fingerprints, outlines=parsed.outlines)


def first_rows(source: Any, settings: Settings) -> tuple[pl.DataFrame, Roles, Settings]:
    """The rows from which a source's roles are inferred, and those roles. There are none if nothing can be compared."""
    batches, settings = batches_with_vectors(source, settings)
    first = next(batches)
    try:
        return first, *_settled(source, first, settings)
    except NothingToCompareError:
        return first, Roles(None, None, ()), settings


def _settled(source: Any, first: pl.DataFrame, settings: Settings) -> tuple[Roles, Settings]:
    if not first.width:
        raise LikewiseError(f"There are no items in {name_of(source)}.")
    is_folder = isinstance(source, WholePage) or (is_path(source) and is_documents(str(source)))
    return settle(first, document_defaults(first, settings) if is_folder else settings)


def corpus_of(
    batches: Iterable[pl.DataFrame],
    roles: Roles,
    settings: Settings,
    held: Collection[str] | None = None,
    after: Corpus | None = None,
) -> Corpus:
    """The items of batches whose roles are known. They may be meant to come `after` other items."""
    if settings.merge_by:
        batches = [merged_rows(stacked(list(batches)), roles)]
    fields = fields_of(roles.fields, settings) if after is None else after.fields
    known = {} if after is None else after.features
    frames, parts = [], []

    def extract(batch: pl.DataFrame) -> tuple[pl.DataFrame, dict[str, Features]]:
        batch = with_columns_of(roles, batch)
        features = {name: field.extract(field.cells(batch), known.get(name)) for name, field in fields.items()}
        # An emptied column still tells how many rows there are, and which names the source has.
        dropped = [name for name in batch.columns if held is not None and name not in held]
        return batch.with_columns(pl.lit(None).alias(name) for name in dropped), features

    # One batch is counted while the next is read.
    threads = 1 if any(field.runs_model for field in fields.values()) else min(2, thread_count(settings.threads))
    with progress("Reading", None) as report:
        for frame, features in in_order(extract, batches, threads, ahead=2):
            frames.append(frame)
            parts.append(features)
            report(len(frames))
    records = Records.of(stacked(frames), roles, 0 if after is None else after.records.next_id).holding(held)
    features = {name: fields[name].complete(own, known.get(name)) for name, own in stacked_features(parts).items()}
    return Corpus(records, features, settings)


def with_columns_of(roles: Roles, frame: pl.DataFrame) -> pl.DataFrame:
    """With an empty column for each that has a role and is absent."""
    absent = [name for name in roles.columns if name not in frame.columns]
    return frame.with_columns(pl.Series(name, [], pl.String).clear(len(frame)) for name in absent)


def fitted_columns(corpus: Corpus, frame: pl.DataFrame, source: Any, needs_all: bool) -> pl.DataFrame:
    """Rows with the corpus's names for their columns. They must have a compared column, or if `needs_all`, each."""
    roles = corpus.records.roles
    frame = frame.rename(
        {own: name for name in corpus.records.frame.columns if (own := find_column(name, frame.columns))}
    )
    compared = [column for field in roles.fields for column in field.columns]
    if frame.columns == ["text"] and len(compared) == 1:
        frame = frame.rename({"text": compared[0]})
    absent = [name for name in compared if name not in frame.columns]
    if absent and len(frame) and (len(absent) == len(compared) or needs_all):
        raise LikewiseError(f"In {name_of(source)}: {unknown('column', absent[0], frame.columns)}")
    return frame


def read_more(corpus: Corpus, source: Any, renumber: bool) -> Corpus:
    """Further items for a corpus. They get new ids with `renumber`, or if they have none."""
    roles, settings = corpus.records.roles, corpus.settings
    # JSON and Python rows often leave out what they have no value for. A table that does is the wrong table.
    frame = stacked(list(read_batches(source, settings, parsed := ParsedDocuments())))
    frame = fitted_columns(corpus, frame, source, has_fixed_columns(source))
    by_position = renumber or (settings.id == "none" and not roles.id)
    own_roles = replace(roles, id=None if by_position else find_column(roles.id or "id", frame.columns))
    if settings.merge_by and not own_roles.id:
        raise unknown("column", roles.id, frame.columns)
    return replace(corpus_of([frame], own_roles, settings, after=corpus), outlines=parsed.outlines)


def columns_to_hold(columns: list[str], roles: Roles, settings: Settings, asked: Collection[str]) -> set[str]:
    """The columns that were asked for, and those that are needed to find and score items."""
    fields = fields_of(roles.fields, settings).values()
    needed = [roles.id, roles.title, *(name for own in fields if RawValues in own.stores for name in own.spec.columns)]
    years = [name for name in columns if set(headers.YEAR_WORDS) & set(name_words(name))]
    return {
        *filter(None, needed),
        *name_parts(columns, roles),
        *years,
        *(column_named(name, columns) for name in asked),
    }
