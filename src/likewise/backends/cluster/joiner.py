"""Hand out the tasks of a join, from the client or the lead."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import combinations, pairwise, product
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from likewise.arrays import Array, starts_of
from likewise.backends.cluster import counting, joining
from likewise.backends.cluster.hit_files import read_batched
from likewise.backends.cluster.workers import DaskWorkers
from likewise.corpus.corpus import notice_empty
from likewise.corpus.space import Space
from likewise.engine.rows import Hits
from likewise.fields import fields_of
from likewise.pairs.joiner import Joiner
from likewise.pairs.restrictions import Allowed, Restrictions
from likewise.records.records import Records
from likewise.results.explain import NO_REASONS
from likewise.settings import Settings

_HITS_IN_TASK = 2_000_000  # the most results that a task holds, which take 32 MB
_BLOCK_ITEMS = 200_000  # so that a task can hold the ten best of all its items


class ClusterJoiner(Joiner):
    """Items are cut into blocks, and each pair of blocks is a task. With a `recall`, `nearest` is approximate."""

    streams = True

    def __init__(
        self,
        workers: DaskWorkers,
        shards: Sequence[counting.Shard],
        records: Records,
        settings: Settings,
        restrictions: Restrictions,
        recall: float | None,
    ) -> None:
        self.records, self._workers, self._recall = records, workers, recall
        self.allowed = Allowed(restrictions, records)
        space = Space.of(fields_of(records.roles.fields, settings), [shard.summaries for shard in shards])
        entries = sum(statistics.entries for statistics in space.statistics.values())
        blocks = max(workers.blocks_for(entries), -(-len(records) // _BLOCK_ITEMS))
        self._bounds = np.unique(np.linspace(0, len(records), blocks + 1).astype(np.int64))
        starts = starts_of(np.array([shard.size for shard in shards])).tolist()
        self._blocks = []
        for start, stop in pairwise(self._bounds.tolist()):
            runs = zip(shards, pairwise(starts), strict=True)
            pieces = [(shard.path, max(start, a) - a, min(stop, b) - a) for shard, (a, b) in runs]
            self._blocks.append(counting.Block(tuple(p for p in pieces if p[1] < p[2]), workers.new_path()))
        self._space = workers.shared(space)
        empty = workers.gather(
            "Weighing",
            [workers.submit(counting.weigh_block, block, self._space, in_turn=True) for block in self._blocks],
        )
        notice_empty(records, np.concatenate([[], *map(np.add, empty, self._bounds)]).astype(np.int64))

    def _sides(self, items: Array | None) -> list[joining.Subset]:
        sides = []
        for block, (start, stop) in zip(self._blocks, pairwise(self._bounds.tolist()), strict=True):
            chosen = None if items is None else items[(items >= start) & (items < stop)] - start
            if chosen is None or len(chosen):
                sides.append(joining.Subset(block.path, start, chosen, self.allowed.take(slice(start, stop))))
        return sides

    def _parts(
        self,
        left: Array | None,
        right: Array | None,
        k: int | None,
        min_score: float | None,
        each_pair_once: bool = False,
        recall: float | None = None,
    ) -> list[Path]:
        """The files of the result, in order."""
        largest = int(np.diff(self._bounds).max(initial=1))
        rows_at_once = max(1, _HITS_IN_TASK // min(k or 1, largest))
        workers, lefts = self._workers, self._sides(left)
        # For each left side: the file of each of its tiles, and the task that writes it.
        written: dict[int, dict[Path, Any]] = {side.start: {} for side in lefts}

        def tile_of(own: joining.Subset, other: joining.Subset) -> joining.TileTask:
            return joining.TileTask(own, other, k, min_score, workers.threads, workers.new_path(), rows_at_once, recall)

        def one_way(own: joining.Subset, other: joining.Subset) -> Any:
            tile = tile_of(own, other)
            task = written[own.start][tile.out] = workers.submit(joining.join_tile, tile, each_pair_once)
            return task

        if left is None and right is None and k and largest <= rows_at_once and not recall:
            within = {side.start: one_way(side, side) for side in lefts}
            for own, other in combinations(lefts, 2):
                tile, back = tile_of(own, other), workers.new_path()
                task = workers.submit(joining.join_both_ways, tile, back, within[own.start], within[other.start])
                written[own.start][tile.out] = written[other.start][back] = task
        else:
            for own, other in product(lefts, self._sides(right)):
                if own.start <= other.start or not each_pair_once:
                    one_way(own, other)
        merges = [
            workers.submit(joining.merge_tiles, list(files), k, each_pair_once, workers.new_path(), *files.values())
            for files in written.values()
        ]
        return workers.gather("Comparing", merges)

    def _nearest(
        self, left: Array | None, right: Array | None, k: int | None, min_score: float | None
    ) -> Iterator[Hits]:
        parts = self._approximate_parts(left, right, k, min_score, self._recall) if k and self._recall else None
        yield from read_batched(parts or self._parts(left, right, k, min_score))

    def _approximate_parts(
        self, left: Array | None, right: Array | None, k: int, min_score: float | None, goal: float
    ) -> list[Path] | None:
        """Search approximately, and again with a higher aim if the recall falls short. None if exact is no slower."""
        from likewise.engine.approximate.search import ground_truth, measured_recall, report_recall

        def exact(sample: Array) -> Hits:
            return Hits.joined(list(read_batched(self._parts(sample, right, k, min_score))))

        items = np.arange(len(self.records)) if left is None else left
        # With another seed than the tiles use, so that they are not judged on the rows that they were tuned on.
        if goal < 1 and (truth := ground_truth(items, exact, seed=1)):
            for aim in (goal, 1 - (1 - goal) / 4):
                parts = self._parts(left, right, k, min_score, recall=aim)
                sampled = [hits.where(np.isin(hits.rows, truth.rows)) for hits in read_batched(parts)]
                least, measured = measured_recall(Hits.joined(sampled), truth)
                if least >= goal:
                    report_recall(len(items), truth, measured)
                    return parts
        report_recall(len(items))
        return None

    def _pairs(self, min_score: float, among: Array | None) -> Iterator[Hits]:
        chosen = None if among is None else np.sort(among)
        found = read_batched(self._parts(chosen, chosen, None, min_score, each_pair_once=True))
        if among is None or (np.diff(among) > 0).all():
            yield from found
        else:
            places = np.empty(len(self.records), np.int32)
            places[among] = np.arange(len(among))
            yield Hits.joined(list(found)).renumbered(places, places).as_pairs().renumbered(among, among)

    def _fingerprints(self) -> Array:
        futures = [self._workers.submit(joining.fingerprint_block, side) for side in self._sides(None)]
        return np.concatenate([np.empty((0, 3)), *self._workers.gather("Finding copies", futures)])

    def explain(self, hits: Hits) -> pl.Series:
        own, other = (np.searchsorted(self._bounds, side, "right") - 1 for side in (hits.rows, hits.others))
        tiles = own * len(self._blocks) + other
        local = Hits(hits.rows - self._bounds[own], hits.others - self._bounds[other], hits.scores)
        futures = [
            self._workers.submit(
                joining.explain_tile,
                self._blocks[a],
                self._blocks[b],
                self._space,
                local.where(tiles == tile),
                in_turn=True,
            )
            for tile in np.unique(tiles)
            for a, b in [divmod(tile, len(self._blocks))]
        ]
        reasons = pl.concat([NO_REASONS, *self._workers.gather("Explaining", futures)])
        return reasons.gather(np.argsort(np.argsort(tiles, kind="stable")))
