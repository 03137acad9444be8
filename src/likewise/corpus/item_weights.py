"""The item-to-item weights that a collection keeps after it has learned from ratings."""

from dataclasses import dataclass, replace
from typing import Any, Self

import polars as pl

from likewise.arrays import Array, Sparse


@dataclass(frozen=True, eq=False)
class ItemWeights:
    """Weights from item to item. It holds no user and no rating.

    `ids` names the rows and columns of `links`, as text, and its first entries those of `dense`.
    The id of a removed item is null.
    """

    ids: pl.Series
    dense: Array
    links: Sparse
    fans: Array  # how many people liked each item
    recipe: dict[str, Any]  # the settings that were chosen

    def among(self, ids: pl.Series) -> Self:
        """The model once only the items with these ids are left."""
        return replace(self, ids=surviving(self.ids, ids))

    def renamed(self, old: pl.Series, new: pl.Series) -> Self:
        """The model once the items with the ids `old` have the ids `new`."""
        return replace(self, ids=renamed_ids(self.ids, old, new))


def renamed_ids(own: pl.Series, old: pl.Series, new: pl.Series) -> pl.Series:
    """`own`, with the id in `new` for each in `old`, and null for any other."""
    return own.replace_strict(old, new, default=None, return_dtype=pl.String)


def surviving(own: pl.Series, ids: pl.Series) -> pl.Series:
    """`own`, with null for each id that is not among `ids`."""
    return own.set(~own.is_in(ids.implode()).fill_null(False), None)
