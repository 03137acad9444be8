"""Prices, counts and other measured numbers."""

from contextlib import suppress
from functools import cached_property

import numpy as np
import polars as pl

from likewise.arrays import Array
from likewise.errors import LikewiseError
from likewise.schema.kinds.base import Comparison, Kind, closeness
from likewise.schema.kinds.code import Code
from likewise.schema.profile import Profile
from likewise.values.frames import as_text
from likewise.values.numbers import read_numbers

_NUMBER = r"^(?:\W{0,3}|[a-z]{3} )\d[\d.,'\s]*(?:e[+-]?\d+)?\s*[^\d\s]{0,8}$"
_UNITS = 4  # that a column may mix
_NEAR, _FAR = 0.01, 0.5  # as shares of the larger amount


class Amount(Kind):
    """Compared by the gap as a share of the larger amount."""

    name = "amount"
    hints = frozenset({"price", "cost", "amount", "total", "salary", "balance", "weight", "count", "votes", "quantity"})

    @classmethod
    def recognises(cls, profile: Profile) -> bool:
        """Whole numbers are amounts unless they look like codes: padded, of one width, or serial."""
        if profile.share(_NUMBER) <= 0.9 or profile.cells.str.extract(r"(\p{L}{2,})").drop_nulls().n_unique() > _UNITS:
            return False
        if profile.is_named(cls.hints) or profile.is_named(Code.hints):
            return profile.is_named(cls.hints)
        if profile.share(r"^\d+(?:\.0)?$") < 0.7:
            return profile.share(r"^\d+[a-z]$|^\d{3,}\.?\d+e\+\d\d$") < 0.5
        widths = profile.cells.str.strip_suffix(".0").str.len_bytes()
        numbers = profile.cells.cast(pl.Float64, strict=False).drop_nulls()
        has_one_width = widths.mode().max() >= 4 and widths.unique_counts().max() > 0.8 * len(widths)  # type: ignore[operator]
        are_round = profile.share(r"00$") > 0.5
        is_serial = profile.distinct_share == 1 and len(numbers) > 2 and (numbers.diff()[1:] > 0).all()
        return are_round or not (profile.share(r"^0\d") > 0.02 or has_one_width or is_serial)

    @classmethod
    def parse(cls, cells: pl.Series) -> pl.Series:
        with suppress(LikewiseError):  # amounts that cannot be read as numbers are compared as they are written
            return as_text(pl.Series(read_numbers(cells, quiet=True).values + 0.0))
        return cells

    def compare(self, first: Array, second: Array) -> Comparison:
        own, other = self._numbers[first], self._numbers[second]
        close = closeness((own - other) / np.maximum(np.abs(own), np.abs(other)), _NEAR, _FAR)
        return Comparison(np.minimum(close, 0.9), close, np.ones(len(first)))

    @cached_property
    def _numbers(self) -> Array:
        return self.distinct.cast(pl.Float64, strict=False).to_numpy()
