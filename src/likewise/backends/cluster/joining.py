"""The workers' tasks that compare items. Each holds at most two blocks, and may run twice if its worker dies."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from likewise.arrays import Array
from likewise.backends.cluster.counting import Block, load, vectors_of
from likewise.backends.cluster.hit_files import read_hits, side_by_side, write_hits
from likewise.corpus.space import Space
from likewise.engine.exact.candidates import PairSearch, search_of
from likewise.engine.exact.join import k_best, nearest_both_ways, pairs_above
from likewise.engine.rescoring import best_of_each
from likewise.engine.rows import Hits, Rows
from likewise.notices import silenced
from likewise.pairs.restrictions import Allowed
from likewise.results.explain import explain


class Subset(NamedTuple):
    """Some of a block's items, as positions in it, with their restrictions."""

    path: Path
    start: int
    chosen: Array | None
    allowed: Allowed


def _rows(side: Subset) -> tuple[Rows, Array]:
    rows = load(side.path)
    if side.chosen is None:
        return rows, side.start + np.arange(len(rows))
    return rows.take(side.chosen), side.start + side.chosen


def fingerprint_block(side: Subset) -> Array:
    """The fingerprints of a block's vectors."""
    return _rows(side)[0].fingerprints()


class TileTask(NamedTuple):
    """Two subsets to join, and what is asked. `out` is for the left side's results.

    The task searches for `rows_at_once` left items at a time, approximately if there is a `recall`.
    """

    left: Subset
    right: Subset
    k: int | None
    min_score: float | None
    threads: int
    out: Path
    rows_at_once: int
    recall: float | None

    def options(self, own_places: Array, other_places: Array, one_set: bool) -> dict[str, Any]:
        """The engine's options. With `one_set` it is given one side only, and then pairs no item with itself."""
        left, right = self.left, self.right

        rule = left.allowed.rule_between(right.allowed, own_places, other_places, (left.start, right.start))
        needs_rule = left.allowed.values or (left.path == right.path and not one_set)
        return {"min_score": self.min_score, "threads": self.threads, "rule": rule if needs_rule else None}


def join_tile(tile: TileTask, each_pair_once: bool) -> Path:
    """Each left item's best right items; or, with `each_pair_once`, the pairs that reach the minimum."""
    if tile.out.exists():  # Dask asks again for what a dead worker had done
        return tile.out
    one_set = tile.left.path == tile.right.path and np.array_equal(tile.left.chosen, tile.right.chosen)  # type: ignore[arg-type]
    own, own_places = _rows(tile.left)
    one_set = one_set and (each_pair_once or tile.k is not None)
    others, other_places = (None, own_places) if one_set else _rows(tile.right)
    options = tile.options(own_places, other_places, one_set)
    if tile.k is None:
        found = pairs_above(own, others, **options)
    else:
        found = _best_in_runs(search_of(own, others, tile.min_score, options["rule"]), tile)
    return write_hits(tile.out, (hits.renumbered(own_places, other_places) for hits in found))


def _best_in_runs(search: PairSearch, tile: TileTask) -> Iterator[Hits]:
    size = len(search.left)
    for run in np.array_split(np.arange(size), -(-size // tile.rows_at_once)):
        yield _best(search if len(run) == size else search.of_left(run), tile).renumbered(run, None)


def _best(search: PairSearch, tile: TileTask) -> Hits:
    """A tile's k best. Its own recall is not reported, since the client measures that of the whole result."""
    if not tile.recall:
        return k_best(search, tile.k, tile.threads)
    from likewise.engine.approximate.search import approximately_best

    with silenced():
        return approximately_best(search, tile.k, tile.recall, tile.threads)


def join_both_ways(tile: TileTask, back: Path, *within: Path) -> None:
    """Join two blocks in both directions. `within` has each block's results with itself, as the scores to beat."""
    if tile.out.exists():
        return
    (own, own_places), (others, other_places) = _rows(tile.left), _rows(tile.right)
    floors = [
        Hits.joined(list(read_hits(path))).scores_at(tile.k or 0, places[-1] + 1)[places]
        for path, places in zip(within, (own_places, other_places), strict=True)
    ]
    options = tile.options(own_places, other_places, one_set=False)
    found, returned = nearest_both_ways(own, others, np.concatenate(floors), k=tile.k, **options)
    write_hits(back, [returned.renumbered(other_places, own_places)])
    write_hits(tile.out, [found.renumbered(own_places, other_places)])


def merge_tiles(paths: Sequence[Path], k: int | None, each_pair_once: bool, out: Path, *finished: Any) -> Path:
    """Write one block's part of the result, from its tiles."""
    runs = side_by_side(paths)
    return write_hits(out, (hits.as_pairs() if each_pair_once else best_of_each(hits, k) for hits in runs))


def explain_tile(left: Block, right: Block, space: Space, hits: Hits) -> pl.Series:
    """The reasons of pairs, whose positions count from the start of each block."""
    return explain(vectors_of(left, space), vectors_of(right, space), hits)
