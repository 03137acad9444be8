"""The plan for a GPU: visit every pair, a tile of left rows against a tile of right rows at a time."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

import cupy
import numpy as np

from likewise.arrays import Array
from likewise.engine.exact.candidates import Candidates, PairSearch
from likewise.engine.gpu import kernels
from likewise.engine.gpu.choice import card, say_once
from likewise.engine.gpu.nominees import Nominees, group_count
from likewise.engine.gpu.products import multiply
from likewise.engine.gpu.tiles import Layout, Postings, Tile
from likewise.parallel import check_wanted

_THREADS = (256, 128, 64, 32)  # of a block. They set the size of a tile.
# For each pair of two tiles: its product, its place among the nominees, and the arrays that work on those.
_BYTES_A_CELL = 2 + 24 + 16
_BYTES_A_ROW, _BYTES_A_COLUMN = 80, 24  # beside the tiles
_TILES_IN_A_STREAM = 16


class GpuPlan:
    """The left rows are cut into `bands` that fit the free memory. The right rows pass each band a tile at a time.

    A band's candidates are its pairs whose upper bound meets either row's threshold, and that the rule allows.
    A self-join gives only pairs with row < other. With a `k`, the thresholds rise to what its k best prove.
    """

    def __init__(self, search: PairSearch, k: int | None, thresholds: Array, report: Callable[[float], None]) -> None:
        self._search, self._report, self._layout = search, report, Layout(search)
        self._rows, self._others = range(search.boundary or len(search.left)), range(search.boundary, len(search.right))
        self._threads, tiles = _sizes(search, self._layout, k)
        self._size = self._threads * kernels.CELLS
        # Without a k, each band's results are held on the host, and passed on before the next band is searched.
        self.bands = _runs(self._rows, self._size * (tiles if k else min(tiles, _TILES_IN_A_STREAM)))
        self._both_rows = bool(k) and search.self_join
        self._nominees = Nominees(search, k, thresholds, self._both_rows, self._layout.errors, self._size)
        self._products = cupy.empty((min(self._size, len(search.left)), self._size), np.float16)
        self._held: dict[range, Tile] = {}
        self._done = 0.0
        say_once(f"Searching on the GPU, {card()}. `--device cpu` turns that off.")

    def search(self, band: range, offer: Callable[[Candidates], None]) -> None:
        """Offer a band's candidates in batches. The bands must be taken in order."""
        search, runs = self._search, _runs(band, self._size)
        self._held = {}
        self._held = {run: self._layout.tile(search.left, run) for run in runs}
        is_triangle = search.self_join and not search.boundary
        if self._nominees.groups and band.start == 0:
            self._seed(is_triangle)
        for others in _runs(self._others[band.start * is_triangle :], self._size):
            # Rows that stand near each other are often alike, and raise the thresholds soonest.
            tiles = [self._held[run] for run in runs[::-1] if not is_triangle or run.start <= others.start]
            self._sweep(tiles, self._postings(others), offer)
            self._done += sum(len(tile.common) for tile in tiles) * len(others) * (1 + is_triangle)
            self._report(min(self._done / (len(self._rows) * len(self._others)), 1))
        self._nominees.hand_over(offer)

    def _seed(self, is_triangle: bool) -> None:
        """Give each row a first threshold from a few pairs. They are forgotten, and found again later."""
        sides = [(self._rows, self._others), (self._others, self._rows)][: 1 + bool(self._search.boundary)]
        for own, others in sides:
            right = None if is_triangle else self._postings(others[: self._size])
            for run in _runs(own, self._size):
                seeders = min(self._nominees.groups, self._threads)
                self._nominate(self._tile(run), right or self._postings(run), seeders)
                self._nominees.admit(keep=False)

    def _sweep(self, tiles: list[Tile], right: Postings, offer: Callable[[Candidates], None]) -> None:
        """The thresholds rise after 1, 2, 4 and more tiles. If too many pairs pass, they rise after each tile again."""
        step = 1
        while tiles:
            for tile in tiles[:step]:
                self._nominate(tile, right, 0)
            tiles, step = (tiles[step:], 2 * step) if self._nominees.admit() else (tiles, 1)
            self._nominees.make_room(offer)

    def _tile(self, run: range) -> Tile:
        return self._held.get(run) or self._layout.tile(self._search.left, run)

    def _postings(self, run: range) -> Postings:
        is_left = self._search.right is self._search.left
        return self._layout.postings(
            self._tile(run) if is_left else self._layout.tile(self._search.right, run), self._size
        )

    def _nominate(self, left: Tile, right: Postings, seeders: int) -> None:
        check_wanted()
        found, products = self._nominees, self._products[: len(left.common)]
        multiply(left.common, right.common, products)
        arguments = (
            products.ravel(), left.starts, left.columns, left.values, right.starts, right.rows, right.values,
            left.first, right.first, right.stop, self._search.self_join, seeders, *self._layout.errors,
            found.left.scales, found.left.thresholds, found.left.cuts,
            found.right.scales, found.right.thresholds, found.right.cuts,
            found.pairs, found.bounds, found.counter,
        )  # fmt: skip
        kernels.nominating(self._threads)((len(products),), (self._threads,), arguments)


@contextmanager
def gpu_plan(
    search: PairSearch, k: int | None, thresholds: Array, report: Callable[[float], None]
) -> Iterator[GpuPlan]:
    """A plan whose memory goes back to the card afterwards."""
    plan = GpuPlan(search, k, thresholds, report)
    try:
        yield plan
    finally:
        vars(plan).clear()
        cupy.get_default_memory_pool().free_all_blocks()


def free_bytes() -> int:
    """What CuPy may still take, within the limit that CUPY_GPU_MEMORY_LIMIT sets."""
    pool = cupy.get_default_memory_pool()
    free = cupy.cuda.runtime.memGetInfo()[0] + pool.free_bytes()
    return int(min(free, pool.get_limit() - pool.used_bytes()) if pool.get_limit() else free)


def _sizes(search: PairSearch, layout: Layout, k: int | None) -> tuple[int, int]:
    """The threads of a block, and how many tiles the card can hold. Raises MemoryError if not even one small tile."""
    rows = max(len(search.left), len(search.right))
    free = 0.85 * free_bytes() - _BYTES_A_ROW * rows - _BYTES_A_COLUMN * search.left.sparse.shape[1]
    free -= 4 * group_count(search, k) * len(search.left)
    for threads in _THREADS:
        size = threads * kernels.CELLS
        # While a tile is made, it takes about ten times its own memory.
        tiles = int((free - _BYTES_A_CELL * size**2) / (size * layout.bytes_a_row)) - 12
        if threads == _THREADS[-1] or (size < 2 * len(search.right) and tiles >= min(_TILES_IN_A_STREAM, rows / size)):
            break
    if tiles < 1:
        raise MemoryError
    return threads, tiles


def _runs(rows: range, size: int) -> list[range]:
    return [rows[at : at + size] for at in range(0, len(rows), size)]
