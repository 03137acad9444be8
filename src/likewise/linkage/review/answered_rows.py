"""Find the rows that a file of answers is about.

A row number names another row once the table is sorted or edited. So the file also holds the cells that the person
saw, and where the ids may be row numbers, those cells decide.
"""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

import polars as pl

from likewise.errors import LikewiseError
from likewise.linkage.review.answered_cells import (
    UNSEEN,
    are_reformatted,
    cell_columns,
    comparable,
    exact_keys,
    loose_keys,
)
from likewise.records.records import Records
from likewise.values.frames import as_text

_GONE = "is gone, or has other cells"


def may_renumber(records: Records) -> bool:
    """Whether the ids are row numbers, or count the rows as row numbers do."""
    steps = records.spelled_ids.cast(pl.Int64, strict=False).diff()[1:]
    return records.roles.id is None or bool((steps == 1).fill_null(False).all())


class AnsweredRows:
    """The rows of one table or two that each row of a file is about. `ids` are the file's id and other_id, as text."""

    def __init__(self, frame: pl.DataFrame, ids: Sequence[pl.Series], sides: Sequence[Records]) -> None:
        cells = [{name: frame[own] for name, own in cell_columns(frame.columns, sides, at).items()} for at in (0, 1)]
        if len(sides) == 1:
            both = {name: pl.concat([as_text(own[name]) for own in cells]) for name in cells[0]}
            self._left = self._right = _Table(sides[0], pl.concat(ids), both)
        else:
            self._left, self._right = (_Table(*own) for own in zip(sides, ids, cells, strict=True))
        self._offset = len(frame) if len(sides) == 1 else 0

    def is_by_number_alone(self, row: int) -> bool:
        """Whether a row of the file has a row number, and no cells to check it by."""
        return any(table.records.roles.id is None and not own.has_cells for table, own in self._sides(row))

    def pair(self, row: int, where: str) -> tuple[int, int]:
        """The two positions, as `Decisions` has them. Refuses a row that is gone, or cannot be told from another."""
        sides = self._sides(row)
        own, other = (table.candidates(mention, where) for table, mention in sides)
        is_one_table = self._left is self._right
        # If exactly two rows have these cells, they are the pair, in either order.
        if not (is_one_table and len(own) == 2 and {*own} == {*other}):
            for (table, mention), found in zip(sides, (own, other), strict=True):
                if not table.are_copies(found):
                    raise _changed(where, mention, "has the same cells there as another row")
        if not is_one_table:
            return own[0], other[0] + len(self._left.records)
        if pair := next(((a, b) for a in own[:2] for b in other[:2] if a != b), None):
            return min(pair), max(pair)
        if self._left.has_changed and sides[0][1].id != sides[1][1].id:
            raise _changed(where, sides[1][1], "is gone")
        raise LikewiseError(f"In {where}, both ids are of the same row.")

    def _sides(self, row: int) -> list[tuple["_Table", "_Mention"]]:
        return [(self._left, self._left.mentions[row]), (self._right, self._right.mentions[row + self._offset])]


class _Mention(NamedTuple):
    """A reference to a source row: the id and cells on one side of one answer."""

    id: str
    named: int | None  # the position of the row that has this id
    has_cells: bool
    agreement: float  # the share of its cells that this row has
    alike: Sequence[int]  # the rows that have all its cells


class _Table:
    """One source table, with each reference that the file of answers makes to a row of it."""

    def __init__(self, records: Records, ids: pl.Series, cells: Mapping[str, pl.Series]) -> None:
        self.records, named = records, _positions(records, ids)
        # Ids that are not whole numbers are the table's own, and stay with their rows.
        if not cells or not ids.str.contains(r"^\d*(\.0)?$").all():
            self.mentions = [_Mention(name, at, False, 1, ()) for name, at in zip(ids, named, strict=True)]
        else:
            self.mentions = _compared(records, ids, named, cells)
        self._renumbers = bool(cells) and may_renumber(records)
        moved = [own.agreement < 1 and bool(own.alike) for own in self.mentions if own.has_cells]
        # A file made with row numbers may later be used with an id column, so that is checked too.
        self.has_changed = sum(moved) > (0 if self._renumbers else len(moved) / 2)

    def candidates(self, mention: _Mention, where: str) -> Sequence[int]:
        """The rows that a mention may mean, with the one that has its id first."""
        if self.has_changed:
            if not mention.alike:
                raise _changed(where, mention, _GONE if mention.has_cells else "has no cells there to be found by")
            return sorted(mention.alike, key=lambda at: at != mention.named)
        if mention.named is None:
            is_number = pl.Series([mention.id]).cast(pl.Float64, strict=False)[0] is not None
            hint = " If a spreadsheet has changed it, review in an .xlsx file, where ids stay text." * is_number
            raise LikewiseError(f"In {where}, {mention.id!r} is not the id of one row.{hint}")
        # A row with an id may have been edited. If the ids count the rows, it may be another row.
        if mention.agreement < (1 if self.records.roles.id is None else 0.5 if self._renumbers else 0):
            raise _changed(where, mention, _GONE)
        return [mention.named]

    def are_copies(self, positions: Sequence[int]) -> bool:
        """Whether these rows are the same in every column, so that an answer about one holds for each."""
        frame = self.records.frame
        return len(positions) < 2 or all(
            exact_keys(frame[name].gather(list(positions))).n_unique() == 1 for name in comparable(self.records)
        )


def _changed(where: str, mention: _Mention, cause: str) -> LikewiseError:
    return LikewiseError(
        f"The table has changed since the answer in {where}: the row that had the id {mention.id} {cause}. "
        "Clear that label, or use the table as it was."
    )


def _positions(records: Records, names: pl.Series) -> list[int | None]:
    """The row that has each id. A spreadsheet saves the id 007 as 7, and 1.10 as 1.1."""
    ids = records.spelled_ids.str.strip_chars()
    at = (ids.is_in(names.implode()) & ids.is_first_distinct()).arg_true()
    found: dict[str, int] = dict(zip(ids.gather(at), at, strict=True))
    rest = names.filter(~names.is_in(ids.gather(at).implode())).unique()
    numbers = ids.cast(pl.Float64, strict=False) if len(rest) else ids
    for name, number in zip(rest, rest.cast(pl.Float64, strict=False), strict=True):
        # A spreadsheet also rounds long numbers, and the rounded one may be another row's id.
        is_exact = number is not None and abs(number) < 1e11 and "e" not in name.lower()
        if is_exact and len(alike := (numbers == number).arg_true()) == 1:
            found[name] = alike[0]
    return [found.get(name) for name in names]


def _compared(
    records: Records, ids: pl.Series, named: list[int | None], cells: Mapping[str, pl.Series]
) -> list[_Mention]:
    """Compare each mention's cells with the row that has its id. If any differ, search the whole table."""
    keys: dict[str, tuple[Callable[[pl.Series], pl.Series], pl.Series]] = {}
    seen, there = pl.DataFrame(height=len(ids)), pl.DataFrame(height=len(ids))
    at = pl.Series(named, dtype=pl.UInt32)
    for name, own in cells.items():
        column, is_seen = records.frame[name], as_text(own).ne_missing(UNSEEN)
        differs = exact_keys(own) != exact_keys(column.gather(at))
        is_loose = are_reformatted(as_text(own).set(~differs, None), column)
        for key, chosen in ((exact_keys, is_seen & ~is_loose), (loose_keys, is_loose)):
            if chosen.any():
                keys[label := str(len(keys))] = key, column
                seen = seen.with_columns(key(own).set(~chosen, None).alias(label))
                there = there.with_columns(key(column.gather(at)).alias(label))
    rows = seen.rows() if keys else [()] * len(ids)
    has_cells, agreements = list(map(any, rows)), []
    for row, other, position, has in zip(rows, there.rows() if keys else rows, named, has_cells, strict=True):
        agrees = [position is not None and a == b for a, b in zip(row, other, strict=True) if a is not None]
        agreements.append(sum(agrees) / len(agrees) if has else 1)
    alike: dict[int, list[int]] = {}
    if min(agreements, default=1) < 1:
        table = pl.DataFrame({label: key(column) for label, (key, column) in keys.items()})
        alike = _rows_like(seen.with_row_index("mention").filter(pl.Series(has_cells)), table)
    found = (alike.get(number, ()) for number in range(len(ids)))
    return [_Mention(*own) for own in zip(ids, named, has_cells, agreements, found, strict=True)]


def _rows_like(seen: pl.DataFrame, table: pl.DataFrame) -> dict[int, list[int]]:
    """For each mention, the rows with the same keys. A null key was not seen, and so is not compared."""
    alike: dict[int, list[int]] = {}
    for is_known, mentions in seen.group_by(pl.col(name).is_not_null().alias(f"has {name}") for name in table.columns):
        known = [name for name, own in zip(table.columns, is_known, strict=True) if own]
        rows = table.with_row_index("rows").join(mentions, known, "semi").group_by(known).agg(pl.col("rows").sort())
        alike |= dict(mentions.join(rows, known).select("mention", "rows").iter_rows())
    return alike
