"""Two tables as one corpus, so that frequencies come from both and neither side is special."""

from __future__ import annotations

import shlex
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any

import polars as pl

from likewise.corpus.corpus import Corpus
from likewise.errors import LikewiseError
from likewise.notices import log
from likewise.records.cells import cells_of
from likewise.records.inference import mean_words, name_columns, settle_roles
from likewise.records.merging import merged
from likewise.records.records import Records
from likewise.records.roles import KINDS, Field, Roles
from likewise.settings import Settings
from likewise.values.columns import find_column
from likewise.values.frames import as_text

# Texts of up to this many words are names, where spelling varies more than wording.
_NAME_WORDS = 15

Table = pl.DataFrame | Records


@dataclass(frozen=True)
class TwoTables:
    """`both` has the left rows and then the right ones, with the left table's column names and these `roles`."""

    left: Records
    right: Records
    both: pl.DataFrame
    roles: Roles
    settings: Settings

    @classmethod
    def of(cls, left: Table, right: Table, settings: Settings, also: Sequence[str] = ()) -> TwoTables:
        """Options may name a column as LEFT=RIGHT. `also` names further columns for the corpus to hold."""
        sides = _side(left, settings, 0), _side(right, settings, 1)
        fields = sides[0].roles.fields
        frames = []
        for place, records in enumerate(sides):
            columns = {name: as_text(records.column(half(name, place, records.frame))) for name in also}
            columns |= {a.name: cells_of(records.frame, b) for a, b in zip(fields, records.roles.fields, strict=True)}
            frames.append(pl.DataFrame(columns))
        both = pl.concat(frames)
        chosen = []
        if not (settings.text or settings.tags or settings.number):
            names = dict.fromkeys(side.roles.fields[0].name for side in sides)
            chosen.append(f"`--text {shlex.quote('='.join(names))}`")
        if not (settings.measure or settings.preset):
            texts = [frame[field.name].head(1000) for frame in frames for field in fields if field.kind == "text"]
            short = all(mean_words(cells) <= _NAME_WORDS for cells in texts)
            settings = replace(settings, measure="chars" if short else "tfidf")
            chosen.append(f"`--measure {settings.measure}`")
        if chosen:
            log.warning("Using %s", " ".join(chosen))
        roles = Roles.of_joined({field.name: field for field in fields})
        return cls(*sides, both, roles, replace(settings, merge_by=None))

    def counted(self) -> Corpus:
        """The rows of both tables as one corpus."""
        corpus = Corpus.of([self.both], self.roles, self.settings)
        return replace(corpus, records=with_origins(corpus.records, self.left, self.right))


def with_origins(both: Records, left: Records, right: Records) -> Records:
    """The stacked rows of two tables, with what to call each in a message."""
    sides = left.spelled_ids + " in the left table", right.spelled_ids + " in the right table"
    return replace(both, origins=pl.concat(sides))


def half(spec: str, place: int, frame: pl.DataFrame) -> str:
    """One side of 'name=title:2'. A weight holds for both."""
    if "=" not in spec or find_column(spec, frame.columns):
        return spec
    left, _, right = spec.partition("=")
    return right if place else left + "".join(right.partition(":")[1:]) * (":" not in left)


def shared_columns(left: Sequence[str], right: Sequence[str], roles: Roles) -> list[tuple[str, str]]:
    """The columns that both tables have and that have no role on the left, by their names in each."""
    return [(name, other) for name in left if name not in roles.columns and (other := find_column(name, right))]


def _side(table: Table, settings: Settings, place: int) -> Records:
    frame = table.frame if isinstance(table, Records) else table
    own: dict[str, Any] = {kind: tuple(half(spec, place, frame) for spec in getattr(settings, kind)) for kind in KINDS}
    own |= {name: half(spec, place, frame) for name in ("id", "title", "merge_by") if (spec := getattr(settings, name))}
    with naming_side(place):
        roles = settle_roles(frame, replace(settings, **own), announce=False)
        if not any(own[kind] for kind in KINDS):
            # Other columns are often half empty, and then do more harm than good.
            names = name_columns(frame, roles)
            title = roles.title or (names[0] if frame.width > 1 else None)
            roles = replace(roles, title=title, fields=(Field("text", names),))
        if isinstance(table, Records) and not settings.id:
            return replace(table, roles=replace(roles, id=table.roles.id))
        return Records.of(merged(frame, roles) if settings.merge_by else frame, roles)


@contextmanager
def naming_side(place: int) -> Iterator[None]:
    """Let errors say which table is at fault."""
    try:
        yield
    except LikewiseError as error:
        hint = " If the tables' names differ, write LEFT=RIGHT." * ("no column" in str(error))
        raise LikewiseError(f"In the {('left', 'right')[place]} table: {error}{hint}") from None
