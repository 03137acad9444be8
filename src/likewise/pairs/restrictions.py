"""`--same`, `--different` and `--within`: which pairs count. A pair needs a value on both sides."""

import copy
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from likewise.arrays import Array, row_of_each_entry, sparse_rows
from likewise.engine.rows import Rows
from likewise.errors import LikewiseError
from likewise.records.records import Records
from likewise.values.frames import as_read

if TYPE_CHECKING:
    from likewise.engine.exact.candidates import PairRule

_DAYS = {"": 1, "d": 1, "day": 1, "h": 1 / 24, "hour": 1 / 24, "min": 1 / 1440, "minute": 1 / 1440, "w": 7, "week": 7}
_DAYS |= {"mo": 31, "month": 31, "y": 366, "year": 366}


@dataclass(frozen=True)
class Restrictions:
    """The restrictions as the user gave them."""

    same: Sequence[str] = ()
    different: Sequence[str] = ()
    within: Sequence[str] = ()
    # Columns that a pair must agree in, where an empty cell agrees with an empty one.
    agree: Sequence[str] = ()

    @property
    def columns(self) -> list[str]:
        """The columns that they read."""
        return [*self.same, *self.different, *(spec.rpartition(":")[0] or spec for spec in self.within)]


class Allowed:
    """The restrictions on one set of records."""

    def __init__(self, restrictions: Restrictions, records: Records) -> None:
        self.spans = spans = [_span(records, spec) for spec in restrictions.within]
        # Two items with the same values here are allowed the same partners.
        self.values = [_codes(records, name) for name in restrictions.same]
        if restrictions.agree:
            cells = pl.DataFrame(as_read(records.frame[name]) for name in restrictions.agree)
            self.values.append(cells.to_struct().rank("dense").to_numpy().astype(np.float64))
        self._same_count = len(self.values)
        self.values += [_codes(records, name) for name in restrictions.different]
        self.values += [values for values, _ in spans]
        # For each, the least and the most by which a pair's values may differ.
        self._gaps = [(0.0, 0.0)] * self._same_count + [(1.0, np.inf)] * len(restrictions.different)
        self._gaps += [(0.0, span * (1 + 1e-9)) for _, span in spans]

    def take(self, run: slice) -> "Allowed":
        """For a run of the records."""
        part = copy.copy(self)
        part.spans = []
        part.values = [values[run] for values in self.values]
        return part

    def between(self, rows: Array, other: "Allowed", others: Array) -> Array:
        """Which pairs of one of these records and one of `other`'s count."""
        allowed = np.ones(len(rows), bool)
        for own, theirs, (least, most) in zip(self.values, other.values, self._gaps, strict=True):
            gaps = np.abs(own[rows] - theirs[others])
            allowed &= (gaps >= least) & (gaps <= most)
        return allowed

    def __call__(self, rows: Array, others: Array) -> Array:
        """Which of these pairs count."""
        return self.between(rows, self, others)

    def rule(self, left: Array | None = None, right: Array | None = None) -> "PairRule | None":
        """The engine's rule for a join of the items at these positions, or of all."""
        if left is None and right is None:
            return self if self.values else None
        if not self.values and left is not None and right is not None and not np.isin(left, right, kind="table").any():
            return None
        return self.rule_between(self, left, right)

    def rule_between(
        self, other: "Allowed", left: Array | None, right: Array | None, starts: tuple[int, int] = (0, 0)
    ) -> "PairRule":
        """The same for two runs of records that begin at `starts`. An item never pairs with itself."""

        def rule(rows: Array, others: Array) -> Array:
            rows, others = rows if left is None else left[rows], others if right is None else right[others]
            return np.asarray(self.between(rows - starts[0], other, others - starts[1]) & (rows != others))

        return rule

    def apart(self, rows: Rows) -> Rows:
        """The same rows with columns of its own for each group of `--same`, so that the engine skips other groups."""
        if not self._same_count or rows.left_sparse is not None:
            return rows
        groups = np.unique(np.nan_to_num(self.values[: self._same_count], nan=0), axis=1, return_inverse=True)[
            1
        ].ravel()
        matrix = rows.sparse
        used, columns = np.unique(groups[row_of_each_entry(matrix)] << 32 | matrix.indices, return_inverse=True)
        return replace(rows, sparse=sparse_rows(matrix.data, columns, matrix.indptr, len(used)))


def _codes(records: Records, name: str) -> Array:
    """A number for each value, whatever its case; NaN for an empty cell."""
    cells = as_read(records.column(name))
    return cells.set(cells == "", None).rank("dense").to_numpy().astype(np.float64)


def _span(records: Records, spec: str) -> tuple[Array, float]:
    match = re.fullmatch(r"(.+):\s*([0-9]*\.?[0-9]+)\s*([a-zA-Z]*)", spec)
    if match:
        values, are_dates = records.numbers(match[1])
        unit = match[3].lower().removesuffix("s") or match[3]
        if unit in (_DAYS if are_dates else ("",)):
            return values, float(match[2]) * _DAYS[unit]
    raise LikewiseError(
        f"`--within` takes COL:SPAN, such as price:5, or for dates day:30d (min, h, d, w, mo or y); not {spec!r}."
    )
