"""The first rows of the tables that `merge` or `match` would compare, and what each column is taken to hold."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
import polars as pl

from likewise.api.merge import read_stack
from likewise.corpus.two_tables import TwoTables
from likewise.io.read.sources import read_table
from likewise.linkage.model.attributes import paired_columns
from likewise.notices import shortened
from likewise.records.records import Records
from likewise.schema.table import Schema
from likewise.settings import Settings
from likewise.values.frames import as_text

_ROWS, _CHARACTERS = 4, 80


class Column(NamedTuple):
    """`partners` are the other table's columns that it is compared with."""

    name: str
    kind: str
    cells: list[str]
    partners: Sequence[str] = ()


class Preview(NamedTuple):
    """A table. `sources` has the place, among the files, of each row that is shown."""

    rows: int
    entity: str
    sources: list[int]
    columns: list[Column]


def merge_preview(sources: Sequence[str], settings: Settings) -> list[Preview]:
    """One table, in which the columns of all the sources are paired. It shows the first rows of each."""
    stack = read_stack(sources, settings)
    places = np.arange(len(stack.frame)) - np.cumsum([0, *stack.sizes])[stack.source_of]
    shown = np.flatnonzero(places < max(2, _ROWS // len(sources)))
    return [_preview(stack.records(settings), shown.tolist(), stack.source_of[shown].tolist(), {})]


def match_preview(sources: Sequence[str], settings: Settings) -> list[Preview]:
    """The left table and the right one."""
    left, right = (read_table(source, settings.for_reading(place)) for place, source in enumerate(sources))
    sides = TwoTables.of(left, right, settings).sides
    groups, previews = paired_columns(sides, settings), []
    for place, side in enumerate(sides):
        partners = {name: group[1 - place] for group in groups for name in group[place]}
        shown = list(range(min(_ROWS, len(side))))
        previews.append(_preview(side, shown, [place] * len(shown), partners))
    return previews


def _preview(records: Records, shown: list[int], sources: list[int], partners: Mapping[str, Sequence[str]]) -> Preview:
    schema = Schema(records.frame, Settings())

    def cells(column: pl.Series) -> list[str]:
        return [shortened(cell or "", _CHARACTERS) for cell in as_text(column.gather(shown))]

    columns = [
        Column(name, kind, cells(records.frame[name]), partners.get(name, ()))
        for name, kind in schema.kinds.items()
        if name != records.roles.id
    ]
    return Preview(len(records), schema.entity, sources, columns)
