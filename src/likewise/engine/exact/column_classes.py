"""Sort the sparse columns into light, common and rare, and split rows that way for `lanes`."""

from typing import NamedTuple

import numpy as np

from likewise.arrays import Array, row_blocks, starts_of, unit_dense
from likewise.compiled import kernel
from likewise.engine.exact.candidates import PairSearch
from likewise.engine.rows import Rows
from likewise.parallel import in_order

# A column is common if one left row in this many holds it.
COMMON = 256
# The share of the rows' squared length that light columns may hold. More skips more, but rescores more.
_LIGHT_SHARE = 0.003
# A row's common entries are padded with zeros to a multiple of this.
STEP = 4
# In whole numbers, a right row has this length.
RIGHT_LENGTH = 16383.0
_BLOCK_ENTRIES = 1 << 18
_RARE, _UNSHARED, _LIGHT = -1, -2, -3


class ColumnClasses(NamedTuple):
    """The light columns, such as "the", become two more common ones: a row's part along `mean`, and its length across.

    By Cauchy-Schwarz, the product of the two lengths across is off by twice itself at most.
    """

    places: Array  # for each column, its number among the common ones, or else its kind
    width: int  # of the common columns
    mean: Array  # the direction of the mean row, in the light columns
    entries: float  # of a right row in the common columns, on average
    light_entries: float


class SplitRows(NamedTuple):
    """Values are divided by the row's scale, which gives it a length of RIGHT_LENGTH. `steps` are them, rounded."""

    common_starts: Array
    common_columns: Array
    common_values: Array
    steps: Array
    rare_starts: Array
    rare_columns: Array
    rare_values: Array
    scales: Array
    across: Array
    inverse_mass: Array
    largest: float  # of the scales over the roots of the masses


def common_columns(search: PairSearch) -> Array:
    """The columns that a panel is likely to hold, and enough right rows too; commonest first."""
    left, right = search.left.column_counts, search.right.column_counts
    common = np.flatnonzero((left * COMMON >= len(search.left)) & (right * 4 * COMMON >= len(search.right)))
    return common[np.argsort(-right[common], kind="stable")][: np.iinfo(np.uint16).max - 2]


def sorted_columns(search: PairSearch) -> ColumnClasses:
    """The kinds of the columns of both sides."""
    left, right, size = search.left.column_counts, search.right.column_counts, len(search.right)
    common = common_columns(search)
    samples = [rows.sparse[:: len(rows) // 512 + 1] for rows in (search.left, search.right)]
    squares = [np.bincount(sample.indices, sample.data**2, len(right)) for sample in samples]
    shares = np.maximum(*(own / (own.sum() or 1) for own in squares))
    frequent = common[right[common] * 4 > size]
    by_worth = frequent[np.argsort(shares[frequent] / right[frequent], kind="stable")]
    light = by_worth[np.cumsum(shares[by_worth]) <= _LIGHT_SHARE]
    common = common[~np.isin(common, light)]
    places = np.where((right > (search.left is search.right)) & (left > 0), _RARE, _UNSHARED).astype(np.int32)
    places[common], places[light] = np.arange(len(common)), _LIGHT
    mean = unit_dense((samples[1].sum(axis=0) * (places == _LIGHT))[None])[0]
    return ColumnClasses(places, len(common) + 2, mean, right[common].sum() / size, right[light].sum() / size)


def split_rows(rows: Rows, columns: ColumnClasses, threads: int | None) -> SplitRows:
    """One side, split. Each block of rows is first counted, so that all can then be written in place at once."""
    size, matrix, blocks = len(rows), rows.sparse, row_blocks(rows.sparse, _BLOCK_ENTRIES)
    common, rare = np.empty((2, size), np.int64)

    def count(block: slice) -> None:
        _count(matrix.indptr[block.start : block.stop + 1], matrix.indices, columns.places, common[block], rare[block])

    list(in_order(count, blocks, threads))
    side = SplitRows(
        starts_of(common).view(np.uint64),
        np.empty(common.sum(), np.uint16),
        np.empty(common.sum(), np.float32),
        np.empty(common.sum(), np.uint16),
        starts_of(rare),
        np.empty(rare.sum(), np.int32),
        np.empty(rare.sum(), np.float32),
        np.empty(size, np.float32),
        np.empty(size, np.float32),
        (1 / rows.mass).astype(np.float32),
        rows.max_norm / RIGHT_LENGTH,
    )
    given = matrix.indptr, matrix.indices, matrix.data, columns.places, columns.width, columns.mean
    list(in_order(lambda block: _split(*given, block.start, block.stop, side), blocks, threads))
    return side


@kernel
def _count(starts: Array, columns: Array, places: Array, common: Array, rare: Array) -> None:
    """How many entries `_split` writes for each row."""
    for row in range(len(common)):
        own = others = light = 0
        for entry in range(np.uint64(starts[row]), np.uint64(starts[row + 1])):
            place = places[np.uint32(columns[entry])]
            own, others, light = own + (place >= 0), others + (place == _RARE), light | (place == _LIGHT)
        common[row], rare[row] = (own + 2 * light + STEP - 1) // STEP * STEP, others


@kernel
def _split(
    starts: Array, columns: Array, values: Array, places: Array, count: int, mean: Array,
    start: int, stop: int, side: SplitRows,
) -> None:  # fmt: skip
    """Each entry is written to both lists, and kept in one, which avoids a branch. A full list is left alone."""
    one = np.uint64(1)
    for row in range(start, stop):
        begin, end = np.uint64(starts[row]), np.uint64(starts[row + 1])
        common, common_end = side.common_starts[row], side.common_starts[row + 1]
        rare, rare_end = np.uint64(side.rare_starts[row]), np.uint64(side.rare_starts[stop])
        squares = light = along = 0.0
        for entry in range(begin, end):
            squares += values[entry] * values[entry]
        side.scales[row] = np.sqrt(squares) / RIGHT_LENGTH
        factor = RIGHT_LENGTH / np.sqrt(squares) if squares > 0 else 0.0
        for entry in range(begin, end):
            column, value = np.uint32(columns[entry]), values[entry] * factor
            place = places[column]
            if common < side.common_starts[stop]:
                side.common_columns[common], side.common_values[common] = place, value
            if rare < rare_end:
                side.rare_columns[rare], side.rare_values[rare] = column, value
            common += np.uint64(place >= 0)
            rare += np.uint64(place == _RARE)
            light += value * value * (place == _LIGHT)
            along += value * mean[column]
        side.across[row] = np.sqrt(max(light - along * along, 0.0))
        if light > 0:
            side.common_columns[common], side.common_values[common] = count - 2, along
            side.common_columns[common + one], side.common_values[common + one] = count - 1, side.across[row]
            common += one + one
        for entry in range(common, common_end):
            side.common_columns[entry], side.common_values[entry] = 0, 0
        for entry in range(side.common_starts[row], common_end):
            side.steps[entry] = np.int32(side.common_values[entry] + np.float32(0.5))
