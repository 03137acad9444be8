"""Two tables as one corpus, so that frequencies come from both and neither side is special."""

from __future__ import annotations

import shlex
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any

import polars as pl

from likewise.corpus.corpus import Corpus
from likewise.corpus.reading import corpus_of
from likewise.errors import LikewiseError, RepeatedIdError, UnknownNameError, unknown
from likewise.fields import fields_of
from likewise.notices import log
from likewise.records.merge_by import merged_rows
from likewise.records.records import Records
from likewise.schema.inference import name_columns, settle_roles, with_language
from likewise.schema.profile import mean_words
from likewise.schema.roles import FieldSpec, Roles
from likewise.settings import Settings
from likewise.values.columns import find_column
from likewise.values.frames import as_text, stacked

# Texts of up to this many words are names, where spelling varies more than wording.
_NAME_WORDS = 15
_LONGEST_TITLE = 60  # words

Table = pl.DataFrame | Records


@dataclass(frozen=True)
class TwoTables:
    """The left rows come first, and a field has its name in the left table. `also` names further columns to hold."""

    sides: tuple[Records, Records]
    settings: Settings
    also: Sequence[str]

    @classmethod
    def of(cls, left: Table, right: Table, settings: Settings, also: Sequence[str] = ()) -> TwoTables:
        """Settle both sides' roles and the measure. Options may name a column as LEFT=RIGHT."""
        sides, chosen = (_side(left, settings, 0), _side(right, settings, 1)), []
        if not settings.fields:
            names = dict.fromkeys(side.roles.fields[0].name for side in sides)
            chosen.append(f"--{sides[0].roles.fields[0].kind} {shlex.quote('='.join(names))}")
        if not settings.measure and settings.rules.own and sides[0].roles.texts:
            fields = [(side, field) for side in sides for field in fields_of(side.roles.fields, settings).values()]
            words = [mean_words(field.cells(side.frame.head(1000))) for side, field in fields if field.is_text]
            settings = replace(settings, measure="chars" if max(words, default=0) <= _NAME_WORDS else "tfidf")
            chosen.append(f"--measure {settings.measure}")
        both = (
            [pl.concat(as_text(side.frame[name]) for side in sides for name in side.roles.texts)]
            if sides[0].roles.texts
            else []
        )
        if (settled := with_language(settings, both)).language != settings.language:
            settings = settled
            chosen.append(f"--language {settings.language}")
        if chosen:
            log.warning("Using `%s`", " ".join(chosen))
        return cls(sides, replace(settings, merge_by=None), also)

    @property
    def roles(self) -> Roles:
        """Of the stacked rows, where each field is one column."""
        return Roles(None, None, tuple(replace(spec, columns=(spec.name,)) for spec in self.sides[0].roles.fields))

    def stacked(self, with_fields: bool) -> Records:
        """The rows of both tables. A cluster's client holds no cells of fields."""
        frames = []
        for place, side in enumerate(self.sides):
            columns = {name: as_text(side.column(half(name, place, side.frame))) for name in self.also}
            if with_fields:
                fields = zip(self.roles.fields, fields_of(side.roles.fields, self.settings).values(), strict=True)
                columns |= {spec.name: field.cells(side.frame) for spec, field in fields}
            frames.append(pl.DataFrame(height=len(side)).with_columns(**columns))
        names = self.sides[0].spelled_ids + " in the left table", self.sides[1].spelled_ids + " in the right table"
        return replace(Records.of(stacked(frames), self.roles), origins=pl.concat(names))

    def counted(self) -> Corpus:
        """The rows of both tables as one corpus."""
        records = self.stacked(with_fields=True)
        return replace(corpus_of([records.frame], self.roles, self.settings), records=records)


def half(spec: str, place: int, frame: pl.DataFrame) -> str:
    """One side of 'name=title:2'. A weight holds for both."""
    if "=" not in spec or find_column(spec, frame.columns):
        return spec
    left, _, right = spec.partition("=")
    return right if place else left + "".join(right.partition(":")[1:]) * (":" not in left)


def shown_columns(sides: Sequence[Records], show: Sequence[str]) -> list[list[str]]:
    """For each side, those of the columns to show that it has."""
    shown = [
        [name for spec in show if (name := find_column(half(spec, place, side.frame), side.frame.columns))]
        for place, side in enumerate(sides)
    ]
    for spec in show:
        if "=" not in spec and not any(find_column(spec, names) for names in shown):
            raise unknown("column", spec, dict.fromkeys(name for side in sides for name in side.frame.columns))
    return shown


def shared_columns(left: Records, right: Records) -> list[tuple[str, str]]:
    """The columns that both tables have and that have no role on the left, by their names in each."""
    own = [name for name in left.frame.columns if name not in left.roles.columns]
    return [(name, other) for name in own if (other := find_column(name, right.frame.columns))]


def own_settings(settings: Settings, place: int, frame: pl.DataFrame) -> Settings:
    """The settings with one side's names for the columns."""
    own: dict[str, Any] = {"fields": tuple((role, half(spec, place, frame)) for role, spec in settings.fields)}
    own |= {name: half(spec, place, frame) for name in ("id", "title", "merge_by") if (spec := getattr(settings, name))}
    return replace(settings, **own)


def _side(table: Table, settings: Settings, place: int) -> Records:
    frame = table.frame if isinstance(table, Records) else table
    with naming_side(place):
        roles = settle_roles(frame, own_settings(settings, place, frame))
        if not settings.fields and roles.fields[0].kind == "embedding":
            roles = replace(roles, fields=roles.fields[:1])
        elif not settings.fields:
            names = name_columns(frame, roles)
            is_name = frame.width > 1 and mean_words(as_text(frame[names[0]].head(1000))) <= _LONGEST_TITLE
            title = roles.title or (names[0] if is_name else None)
            roles = replace(roles, title=title, fields=(FieldSpec("text", names),))
        if isinstance(table, Records) and not settings.id:
            return replace(table, roles=replace(roles, id=table.roles.id))
        return Records.of(merged_rows(frame, roles) if settings.merge_by else frame, roles)


@contextmanager
def naming_side(place: int) -> Iterator[None]:
    """Make errors say which table they are about."""
    try:
        yield
    except LikewiseError as error:
        hint = " If the tables' names differ, write LEFT=RIGHT." if isinstance(error, UnknownNameError) else ""
        kind = RepeatedIdError if isinstance(error, RepeatedIdError) else LikewiseError
        raise kind(f"In the {('left', 'right')[place]} table: {error.template}{hint}") from None
