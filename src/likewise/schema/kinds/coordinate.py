"""Latitudes and longitudes, in two columns or in one."""

from functools import cached_property

import numpy as np
import polars as pl

from likewise.arrays import Array
from likewise.schema.kinds.base import MOSTLY, Comparison, Kind, closeness
from likewise.schema.profile import Profile

POINT = r"^\(?-?\d{1,3}\.\d{2,}[,; ]+-?\d{1,3}\.\d{2,}\)?$"
_KM_A_DEGREE = 111
_NEAR, _FAR = 1, 100  # kilometres


class Coordinate(Kind):
    """A column of single degrees is a coordinate only beside another, which `kinds_of` checks."""

    name = "coordinate"
    hints = frozenset({"lat", "latitude", "lon", "lng", "long", "longitude"})

    @classmethod
    def recognises(cls, profile: Profile) -> bool:
        are_degrees = profile.share(r"^-?(?:1[0-7]\d|\d\d?)(?:[.,]\d+)?$") > 0.95
        is_precise = profile.share(r"[.,]\d{4}") > 0.5 and profile.share(r"^-?0[.,]") < 0.5
        return profile.share(POINT) > MOSTLY or (are_degrees and (is_precise or profile.is_named(cls.hints)))

    @classmethod
    def parse(cls, cells: pl.Series) -> pl.Series:
        numbers = cells.str.extract_all(r"-?\d+(?:\.\d+|,\d+\b)?")
        degrees = pl.element().str.replace(",", ".").cast(pl.Float64).round(5).cast(pl.String)
        return numbers.list.eval(degrees).list.join(" ")

    @property
    def is_decisive(self) -> bool:
        return True

    def compare(self, first: Array, second: Array) -> Comparison:
        """The distance is taken as at the equator, since it is not known which number is the latitude."""
        kilometres = _KM_A_DEGREE * np.linalg.norm(self._points[first] - self._points[second], axis=1)
        close = closeness(kilometres, _NEAR, _FAR)
        return Comparison(close, close, kilometres > _FAR)

    @cached_property
    def _points(self) -> Array:
        numbers = self.distinct.str.split(" ")
        both = (numbers.list.get(at, null_on_oob=True).cast(pl.Float64, strict=False).fill_null(0) for at in (0, 1))
        return np.column_stack([own.to_numpy() for own in both])
