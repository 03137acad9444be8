"""Make a collection equal to its source, and reuse all that has not changed."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from likewise.arrays import Array
from likewise.corpus.changes import Renumbering, Segments
from likewise.corpus.corpus import Corpus
from likewise.corpus.reading import fitted_columns, with_columns_of
from likewise.corpus.row_matching import differing, earlier_rows, first_equal
from likewise.errors import LikewiseError, unknown
from likewise.fields.base import Field
from likewise.fields.features import Features
from likewise.fields.terms import TermField
from likewise.io.read.fingerprints import ParsedDocuments
from likewise.io.read.folders import is_documents
from likewise.io.read.sources import is_path, name_of, read_batches
from likewise.records.merge_by import merged_rows
from likewise.records.records import Records
from likewise.values.frames import as_text, stacked


class Synced(NamedTuple):
    """How many items a sync added, changed and removed."""

    added: int
    changed: int
    removed: int


def sync(runs: Segments, source: Any) -> tuple[Synced, bool]:
    """Returns the numbers of items, and whether anything was written. A new order alone is written too."""
    head, fingerprints, outlines = runs.head(), runs.fingerprints(), runs.outlines()
    parts = [runs.load(run) for run in range(len(runs.ids()))]
    old = _stacked_records([part.records for part in parts or [head]])
    documents = ParsedDocuments(fingerprints, old.frame, outlines)
    new = _read(head, source, documents)

    earlier = earlier_rows(old, new)
    stay = np.flatnonzero(earlier >= 0)
    changed = differing(old.frame[earlier[stay]], new.frame[stay])
    synced = Synced(len(new) - len(stay), int(changed.sum()), len(old) - len(stay))

    plan = _plan(parts, new, earlier, runs.last_has_room)
    is_same = plan == list(range(len(parts)))
    if (
        is_same
        and documents.fingerprints.items() <= fingerprints.items()
        and documents.outlines.items() <= outlines.items()
    ):
        return synced, False
    rows = np.concatenate([np.arange(0), *(np.arange(s.start, s.stop) for s in plan if isinstance(s, range))])
    features = {name: _features(field, parts or [head], old, new, rows) for name, field in head.fields.items()}
    written = Corpus(new.take(rows), features, head.settings)
    runs.commit(
        [step if isinstance(step, int) else _span(written, rows, step) for step in plan],
        replace(written.take(np.arange(0)), fingerprints=documents.fingerprints, outlines=documents.outlines),
        None if new.roles.id else Renumbering(old.spelled_ids.gather(earlier[stay]), new.spelled_ids.gather(stay)),
    )
    return synced, True


def _stacked_records(parts: Sequence[Records]) -> Records:
    ids = stacked([part.ids.to_frame("id") for part in parts])["id"]
    return replace(parts[0], frame=stacked([part.frame for part in parts]), ids=ids)


def _read(head: Corpus, source: Any, documents: ParsedDocuments) -> Records:
    """The source's rows, with the ids that a fresh build with these roles would give them."""
    roles = head.records.roles
    frame = stacked(list(read_batches(source, head.settings, documents)))
    if not len(frame):
        raise LikewiseError(f"There are no items in {name_of(source)}, so nothing was changed. Check the source.")
    is_folder = is_path(source) and is_documents(str(source))  # its last page with a title or tags may be gone
    frame = fitted_columns(head, frame, source, needs_all=not is_folder)
    if roles.id and roles.id not in frame.columns:
        raise LikewiseError(f"In {name_of(source)}: {unknown('column', roles.id, frame.columns)}")
    frame = with_columns_of(roles, frame.with_columns(as_text(own) for own in frame if own.dtype == pl.Object))
    if head.settings.merge_by:
        frame = merged_rows(frame, roles)
    return Records.of(frame, roles, head.records.next_id if roles.id else 0)


def _plan(parts: Sequence[Corpus], new: Records, earlier: Array, last_has_room: bool) -> list[int | range]:
    """The new runs: the number of an old run that stays as it is, or the new rows to write."""
    plan: list[int | range] = []
    done = first = 0
    for run, part in enumerate(parts):
        start = int(np.argmax(earlier == first))
        first, stop = first + len(part), start + len(part)
        takes_neighbors = last_has_room and run == len(parts) - 1 and (start, stop) != (done, len(new))
        if done <= start < stop and not takes_neighbors and _stands_at(part.records, new, start):
            plan += [range(done, start), run]
            done = stop
    return [step for step in [*plan, range(done, len(new))] if isinstance(step, int) or len(step)]


def _stands_at(run: Records, new: Records, start: int) -> bool:
    """Whether the new rows from `start` are those of a run, with the same ids, columns and types."""
    frame, ids = new.frame.slice(start, len(run)), new.ids.slice(start, len(run))
    return (
        run.ids.equals(ids, check_dtypes=True)
        and run.frame.columns == frame.columns
        and all(own.dtype in (pl.Null, frame.schema[own.name]) for own in run.frame)
        and not differing(run.frame, frame).any()
    )


def _features(field: Field[Any], parts: Sequence[Corpus], old: Records, new: Records, rows: Array) -> Features:
    """A field's features for some new rows. A text that any old row has is not counted or embedded again."""
    if not isinstance(field, TermField):  # numbers and given vectors are read as a whole column
        return field.complete(field.extract(field.cells(new.frame), None), None).take(rows)
    cells, own = field.cells(new.frame[rows]), [part.features[field.spec.name] for part in parts]
    places = first_equal(field.cells(old.frame), cells)
    known = Features.stacked([features.take(np.arange(0)) for features in own])
    sizes = [len(part) for part in parts]
    if len(unseen := np.flatnonzero(places < 0)):
        own.append(field.complete(field.extract(cells.gather(unseen), known), known))
        sizes.append(len(unseen))
        places[unseen] = len(old) + np.arange(len(unseen))
    # Stacking is slow, so parts that give no row are left out.
    owners = np.repeat(np.arange(len(own)), sizes)
    used = np.unique(owners[places])
    places = (np.cumsum(np.isin(owners, used)) - 1)[places]
    return Features.stacked([known, *(own[at] for at in used)]).take(places)


def _span(written: Corpus, rows: Array, span: range) -> Corpus:
    """The items of a span of the new rows. `written` has the items of `rows`."""
    return (
        written if len(span) == len(written) else written.take(np.searchsorted(rows, span.start) + np.arange(len(span)))
    )
