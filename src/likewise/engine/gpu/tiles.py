"""Runs of rows in the GPU's memory, and the most by which their products may be off.

Every row has unit length there. Its common columns and its dense part are a row of a float16 matrix, which cuBLAS
multiplies. Its rare columns stay sparse, and their products are summed as whole numbers.
"""

from typing import Any, NamedTuple, TypeAlias

import cupy
import numpy as np

from likewise.arrays import Array, reciprocal
from likewise.engine.exact.candidates import PairSearch
from likewise.engine.rows import Rows

DeviceArray: TypeAlias = Any

# Values are scaled so that their products just fit float16, and their sums int32.
COMMON_SCALE, RARE_SCALE = 2.0**7, 2.0**15
# No common value is stored as less than this, so no product underflows: without signs, an estimate of 0 is exact.
_LEAST = 2.0**-12
# A dense column costs as much as following a column that this share of the rows fill, on both sides.
_COMMON_SHARE = 1 / 64
_MOST_COMMON, _ALIGNMENT, _SAMPLED_ROWS = 2048, 64, 8192


class Tile(NamedTuple):
    """The rows from `first` on. The rare entries are by row, as in CSR."""

    first: int
    common: DeviceArray
    starts: DeviceArray
    columns: DeviceArray
    values: DeviceArray


class Postings(NamedTuple):
    """A tile as the right side: padded to the full size, with the rare entries by column."""

    first: int
    stop: int
    common: DeviceArray
    starts: DeviceArray
    rows: DeviceArray
    values: DeviceArray


class Layout:
    """Which columns are common in one search, and so how its tiles are made."""

    def __init__(self, search: PairSearch) -> None:
        sides = search.left, search.right
        left, right = (_column_shares(side) for side in sides)
        common = np.flatnonzero(left * right >= _COMMON_SHARE**2)
        common = common[np.argsort(-(left * right)[common], kind="stable")][:_MOST_COMMON]
        self._dense_width, self._is_signed = search.left.dense.shape[1], search.left.signed or search.right.signed
        self.width = -(-max(self._dense_width + len(common), 1) // _ALIGNMENT) * _ALIGNMENT
        places = np.full(len(left), -1, np.int32)
        places[common] = self._dense_width + np.arange(len(common))
        self._places = cupy.asarray(places)
        self.bytes_a_row = 2 * self.width + 8 * float(left[places < 0].sum()) + 4
        self.errors = self._errors(min(int(np.diff(side.sparse.indptr).max(initial=0)) for side in sides))

    def _errors(self, terms: int) -> tuple[float, float]:
        """(relative, absolute): an estimate e is within e × relative + absolute of the two unit rows' product.

        float16 rounds both factors and the result, each by 2⁻¹¹. Tensor cores truncate their float32 sums, by under
        2⁻²² a column. These errors are shares of the sum of the terms' sizes. Without signs that is the product
        itself, and else it is at most 1. A tiny common value is moved by `_LEAST` at most, and a rare term by 1.
        """
        rounding = (3 * 2.0**-11 + (self.width + 16) * 2.0**-22) * 1.01
        tiny = 2.02 * _LEAST / COMMON_SCALE * self.width**0.5 + (terms + 1) / RARE_SCALE**2
        return (0.0, rounding + tiny) if self._is_signed else (rounding / (1 - rounding), tiny)

    def tile(self, rows: Rows, run: range) -> Tile:
        """Upload some rows."""
        starts = rows.sparse.indptr[run.start : run.stop + 1]
        entries, factors = slice(starts[0], starts[-1]), cupy.asarray(reciprocal(rows.lengths[run.start : run.stop]))
        starts, columns = cupy.asarray(starts - starts[0]), cupy.asarray(rows.sparse.indices[entries])
        owners = _owners(starts, len(columns))
        values, places = cupy.asarray(rows.sparse.data[entries]) * factors[owners], self._places[columns]

        common = cupy.zeros((len(run), self.width), np.float16)
        common[:, : self._dense_width] = (
            cupy.asarray(rows.dense[run.start : run.stop]) * (factors * COMMON_SCALE)[:, None]
        )
        chosen = cupy.flatnonzero(places >= 0)
        scaled = values[chosen] * COMMON_SCALE
        common[owners[chosen], places[chosen]] = (
            scaled if self._is_signed else cupy.maximum(scaled, _LEAST * (scaled > 0))
        )

        rare = cupy.flatnonzero(places < 0)
        return Tile(
            run.start,
            common,
            cupy.searchsorted(rare, starts).astype(np.int32),
            columns[rare].astype(np.int32),
            (values[rare] * RARE_SCALE).astype(np.float32),
        )

    def postings(self, tile: Tile, size: int) -> Postings:
        """Turn a tile into a right side of this size."""
        common, order = cupy.zeros((size, self.width), np.float16), cupy.argsort(tile.columns)
        common[: len(tile.common)] = tile.common
        starts = cupy.searchsorted(tile.columns[order], cupy.arange(len(self._places) + 1, dtype=np.int32))
        rows = _owners(tile.starts, len(order))[order].astype(np.uint16)
        return Postings(
            tile.first, tile.first + len(tile.common), common, starts.astype(np.int32), rows, tile.values[order]
        )


def _owners(starts: DeviceArray, count: int) -> DeviceArray:
    """The row of each entry."""
    return cupy.searchsorted(starts, cupy.arange(count, dtype=starts.dtype), side="right") - 1


def _column_shares(rows: Rows) -> Array:
    """The share of a sample of the rows that fill each sparse column."""
    sample = rows.sparse[:: len(rows) // _SAMPLED_ROWS + 1]
    return np.asarray(np.bincount(sample.indices, minlength=sample.shape[1]) / sample.shape[0])
