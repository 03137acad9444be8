"""Phone numbers."""

import numpy as np
import polars as pl

from likewise.arrays import Array
from likewise.schema.kinds.base import MOSTLY, Comparison, Kind
from likewise.schema.kinds.code import are_isbns
from likewise.schema.profile import Profile
from likewise.values.phones import NOT_A_PHONE, PHONE_LIKE, phone_parts

_LOCAL_DIGITS = 7


class Phone(Kind):
    """A value is the national number. One that ends in the whole of another is that number with an area code."""

    name = "phone"
    has_placeholders = True
    hints = frozenset({"phone", "telephone", "tel", "mobile", "cell", "fax", "telefon", "telefono", "téléphone"})

    @classmethod
    def recognises(cls, profile: Profile) -> bool:
        if profile.is_named(cls.hints):
            return profile.share(r"\d{3}|\d\d\D\d\d") > MOSTLY
        is_grouped = profile.share(r"^\+|^0\d{8}|^\(?\d{2,5}\)?[ ./-]+\(?\d{2}[\d ()./-]{4,}") > 0.4
        is_pages_or_isbn = profile.share(r"^\d{1,4}-+\d{1,4}$|^97[89][\d-]{10,}$") > 0.3 or are_isbns(profile.cells)
        return is_grouped and profile.share(PHONE_LIKE) - profile.share(NOT_A_PHONE) > MOSTLY and not is_pages_or_isbn

    @classmethod
    def parse(cls, cells: pl.Series) -> pl.Series:
        parts = phone_parts(cells.str.to_lowercase().str.replace(r"(?:x|ext).*|\.0$", ""))
        numbers = parts["national"].fill_null(parts["digits"])
        return numbers.set((numbers.str.len_bytes() < 5).fill_null(False), None)

    def compare(self, first: Array, second: Array) -> Comparison:
        own, other = self.distinct.gather(first), self.distinct.gather(second)
        is_end = (own.str.ends_with(other) | other.str.ends_with(own)).to_numpy()  # type: ignore[arg-type]
        is_end = is_end & (self.spelling.lengths[[first, second]].min(axis=0) >= _LOCAL_DIGITS)
        return Comparison(is_end, np.maximum(is_end, self.spelling.similarity(first, second)), ~is_end)
