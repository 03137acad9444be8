"""What a worker does. Each task holds at most two blocks of items, and may be run twice if its worker dies."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from likewise.arrays import Array, sparse_rows
from likewise.corpus.corpus import Corpus
from likewise.corpus.space import Space
from likewise.corpus.survey import Survey, survey
from likewise.corpus.vectors import Vectors
from likewise.engine.exact.join import nearest, nearest_both_ways, pairs_above
from likewise.engine.rescoring import best_of_each
from likewise.engine.rows import Hits, Rows
from likewise.fields.features import Features
from likewise.io.read.sources import read_batches
from likewise.io.write.writing import replacing
from likewise.jobs.pairs.restrictions import Allowed
from likewise.jobs.results.explain import explain
from likewise.records.cells import cells_of
from likewise.records.roles import Field, Roles
from likewise.settings import Settings
from likewise.store.index import Index, save
from likewise.values.frames import conformed


class Part(NamedTuple):
    """A batch of a file's items. Its features are in `path`."""

    path: Path
    frame: pl.DataFrame  # the few columns that results need
    surveys: dict[str, Survey]


@dataclass(frozen=True)
class Block:
    """A run of items: the rows of parts that it is made of, its number fields, and where its vectors are."""

    pieces: tuple[tuple[Path, int, int], ...]
    numbers: dict[str, tuple[Array, pl.Series]]
    path: Path


class Side(NamedTuple):
    """Some of a block's items, as positions in it, with their restrictions."""

    path: Path
    start: int
    chosen: Array | None
    allowed: Allowed


def count_file(
    file: str, columns: list[str], fields: dict[str, Field], kept: Sequence[str], settings: Settings, stem: Path
) -> list[Part]:
    """Read and count one file. `fields` has, under the name that each field goes by, its columns in this file."""
    roles = Roles.of_joined({name: field for name, field in fields.items() if field.kind != "number"})
    parts = []
    for number, batch in enumerate(read_batches(file, settings)):
        batch = conformed(batch, columns, file)
        cells = pl.DataFrame({field.name: cells_of(batch, fields[field.name]) for field in roles.fields})
        corpus = Corpus.of([cells], roles, settings, kept=())
        frame = batch.drop(name for name in batch.columns if name not in kept)
        parts.append(keep_part(corpus, frame, stem.with_name(f"{stem.name}-{number}")))
    return parts


def keep_part(corpus: Corpus, frame: pl.DataFrame, path: Path) -> Part:
    """Save a corpus's features."""
    save(corpus, path, overwrite=True)
    fields = [field for field in corpus.records.roles.fields if field.kind != "number"]
    surveys = {field.name: survey(field, corpus.features, corpus.settings, True)[0] for field in fields}
    return Part(path, frame, surveys)


def _vectors(block: Block, space: Space) -> Vectors:
    parts = [Index(path, Settings()).load(())[1].features.take(np.arange(*run)) for path, *run in block.pieces]
    return space.encode(
        Features.stacked(parts), sum(stop - start for _, start, stop in block.pieces), numbers=block.numbers
    )


def weigh_block(block: Block, space: Space) -> Array:
    """Save a block's vectors. Returns the positions of its empty items."""
    vectors = _vectors(block, space)
    rows = vectors.rows
    _save(
        block.path,
        rows.sparse.data,
        rows.sparse.indices,
        rows.sparse.indptr,
        rows.sparse.shape[1],
        rows.dense,
        rows.mass,
    )
    return np.flatnonzero(~vectors.masses.any(axis=1))


def _save(path: Path, *arrays: Any) -> Path:
    with replacing(path) as draft, draft.open("wb") as file:
        np.savez(file, *arrays)
    return path


def _load(path: Path) -> list[Array]:
    with np.load(path) as file:
        return list(file.values())


def load_hits(path: Path) -> Hits:
    """Hits that a task has saved."""
    return Hits(*_load(path))


def _rows(side: Side) -> tuple[Rows, Array]:
    values, columns, starts, width, dense, mass = _load(side.path)
    rows = Rows(sparse_rows(values, columns, starts, int(width)), dense, mass)
    return (
        (rows, side.start + np.arange(len(rows)))
        if side.chosen is None
        else (rows.take(side.chosen), side.start + side.chosen)
    )


def fingerprint_block(side: Side) -> Array:
    """The fingerprints of a block's vectors."""
    return _rows(side)[0].fingerprints()


class Tile(NamedTuple):
    """Two sides to join, and what is asked. `out` is for the left side's results."""

    left: Side
    right: Side
    k: int | None
    min_score: float | None
    threads: int
    out: Path

    def options(self, own_places: Array, other_places: Array, one_set: bool) -> dict[str, Any]:
        """For the engine. With `one_set` it is given just one side, and so knows to pair no item with itself."""
        left, right = self.left, self.right

        def rule(rows: Array, others: Array) -> Array:
            rows, others = own_places[rows], other_places[others]
            allowed = left.allowed.between(rows - left.start, right.allowed, others - right.start)
            return np.asarray(allowed & (rows != others))

        needs_rule = left.allowed.values or (left.path == right.path and not one_set)
        return {"min_score": self.min_score, "threads": self.threads, "rule": rule if needs_rule else None}


def join_tile(tile: Tile, each_pair_once: bool) -> Path:
    """Each left item's best right items; or, with `each_pair_once`, the pairs that reach the minimum."""
    if tile.out.exists():  # Dask asks again for what a dead worker had done
        return tile.out
    one_set = tile.left.path == tile.right.path and np.array_equal(tile.left.chosen, tile.right.chosen)  # type: ignore[arg-type]
    own, own_places = _rows(tile.left)
    others, other_places = (None, own_places) if one_set else _rows(tile.right)
    options = tile.options(own_places, other_places, one_set)
    if each_pair_once:
        found = Hits.joined(list(pairs_above(own, others, **options)))
    else:
        found = nearest(own, others, k=tile.k, **options)
    return _save(tile.out, *found.renumbered(own_places, other_places))


def join_both_ways(tile: Tile, back: Path, *within: Path) -> None:
    """Two blocks' best in each other. `within` has each one's best in itself, which set the scores to beat."""
    if tile.out.exists():
        return
    (own, own_places), (others, other_places) = _rows(tile.left), _rows(tile.right)
    floors = [
        load_hits(path).scores_at(tile.k or 0, places[-1] + 1)[places]
        for path, places in zip(within, (own_places, other_places), strict=True)
    ]
    options = tile.options(own_places, other_places, one_set=False)
    found, returned = nearest_both_ways(own, others, np.concatenate(floors), k=tile.k, **options)
    _save(back, *returned.renumbered(other_places, own_places))
    _save(tile.out, *found.renumbered(own_places, other_places))


def merge_tiles(paths: Sequence[Path], k: int | None, each_pair_once: bool, out: Path, *finished: Any) -> Path:
    """Write one block's part of the result, from its tiles."""
    if each_pair_once:
        return _save(out, *Hits.joined([load_hits(path) for path in paths]).as_pairs())
    hits = Hits.joined([])
    for path in paths:
        hits = best_of_each(Hits.joined([hits, load_hits(path)]), k)
    return _save(out, *hits)


def explain_tile(left: Block, right: Block, space: Space, hits: Hits) -> pl.Series:
    """The reasons of pairs, whose positions count from the start of each block."""
    return explain(_vectors(left, space), _vectors(right, space), hits)
