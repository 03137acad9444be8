"""Identifiers, postcodes, model codes and links."""

from functools import cached_property

import numpy as np
import polars as pl

from likewise.arrays import Array
from likewise.schema.kinds.base import Comparison, Kind
from likewise.schema.profile import Profile

LINK = r"^(?:https?://|www\.|/)\S*$"
_DOI = r"^10\.\d{4,9}/"
ID_WORDS = frozenset({"id", "const", "tconst", "sku", "key", "uuid", "guid", "isbn", "doi"})


def are_isbns(cells: pl.Series) -> bool:
    """Whether most cells have ten digits with the check digit of an ISBN."""
    digits = cells.str.replace_all("[- ]", "").str.extract(r"^([0-9]{9}[0-9x])$").drop_nulls().str.replace("x", ":")
    numbers = np.frombuffer("".join(digits).encode(), np.uint8).reshape(-1, 10) - ord("0")
    return bool(2 * (numbers @ np.arange(1, 11) % 11 == 0).sum() > len(cells))


class Code(Kind):
    """A DOI is the same with or without its resolver, and an ISBN with 10 or 13 digits."""

    name = "code"
    hints = ID_WORDS | {"ids", "no", "nr", "number", "code", "zip", "postcode", "version", "pages", "volume"}

    @classmethod
    def recognises(cls, profile: Profile) -> bool:
        is_one_word = profile.words < 1.5 and profile.is_named(ID_WORDS)
        return is_one_word or profile.share(rf"^(?:(?:pp|pages|vol)\.? )?\S*\d\S*(?: \d\w\w)?$|{LINK}") > 0.6

    @classmethod
    def parse(cls, cells: pl.Series) -> pl.Series:
        """Without separators, except between numbers, and without the leading zeros that spreadsheets drop."""
        cells = cells.str.to_lowercase().str.replace(
            r"^(?:https?://)?(?:www\.|(?:dx\.)?doi\.org/)?(?:doi: ?|pp\.|pages)?", ""
        )
        isbn = cells.str.replace_all("[- ]", "").str.extract(r"^(?:978)(\d{9})\d$")
        short = cells.str.replace_all("[- ]", "").str.extract(r"^(\d{9})[\dx]$") if isbn.count() else isbn
        plain = (
            cells.str.replace(r"\.0$", "")
            .str.replace_all(r"^\W*(\d{1,4})\W+(\d{1,4})\W*$", "${1}_$2")
            .str.replace_all(r"[^\w+#]", "")
        )
        plain = cells.zip_with(cells.str.contains(_DOI), plain)
        return isbn.fill_null(short).fill_null(plain).str.replace(r"^0+(\d+)$", "$1")

    @cached_property
    def is_decisive(self) -> bool:
        """A DOI is the same in every source, while each shop has its own codes."""
        return bool(2 * self.distinct.str.contains(_DOI).sum() > len(self.distinct))

    def compare(self, first: Array, second: Array) -> Comparison:
        """`partial` is for a typing error. Two ranges that start alike, such as 1676-1687 and 1676-87, are close."""
        starts_alike = self._starts[first] == self._starts[second]
        partial = np.maximum(self.spelling.similarity(first, second), starts_alike)
        return Comparison(starts_alike, partial, ~starts_alike)

    @cached_property
    def _starts(self) -> Array:
        return np.asarray(self.distinct.str.replace(r"^(\d+)_\d+$", "$1").rank("dense").to_numpy())
