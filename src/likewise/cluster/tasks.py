"""What a worker does. Each task holds at most two blocks of items, and may be run twice if its worker dies."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from likewise.arrays import Array, sparse_rows
from likewise.engine.join import nearest, nearest_both_ways, pairs_above
from likewise.engine.rescoring import best_of_each
from likewise.engine.rows import Hits, Rows
from likewise.jobs.explain import explain
from likewise.jobs.restrictions import Allowed
from likewise.measures.corpus import Corpus
from likewise.measures.features import Features
from likewise.measures.space import Space
from likewise.measures.survey import Survey, survey
from likewise.measures.vectors import Vectors
from likewise.settings import Settings
from likewise.store.index import Index, save
from likewise.tables.cells import cells_of
from likewise.tables.frames import conformed
from likewise.tables.roles import Field, Roles
from likewise.tables.sources import read_batches
from likewise.tables.writing import replacing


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


def _save(path: Path, *arrays: Any) -> None:
    with replacing(path) as draft, draft.open("wb") as file:
        np.savez(file, *arrays)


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


def join_tile(
    left: Side, right: Side, k: int | None, min_score: float | None, job: str, threads: int, out: Sequence[Path]
) -> None:
    """Join two blocks. The job is 'pairs'; 'nearest'; or 'both ways', where `out` has a file for each block."""
    (own, own_places), same = _rows(left), left.path == right.path and job != "nearest"
    others, other_places = (own, own_places) if same else _rows(right)

    def rule(rows: Array, columns: Array) -> Array:
        rows, columns = own_places[rows], other_places[columns]
        return np.asarray(
            left.allowed.between(rows - left.start, right.allowed, columns - right.start) & (rows != columns)
        )

    options: dict[str, Any] = {"min_score": min_score, "threads": threads}
    options["rule"] = rule if left.allowed.values or (job == "nearest" and left.path == right.path) else None
    if job == "pairs":
        found = Hits.joined(list(pairs_above(own, None if same else others, **options)))
    elif job == "nearest" or same:
        found = nearest(own, None if same else others, k=k, **options)
    else:
        found, back = nearest_both_ways(own, others, k=k, **options)
        _save(out[1], *back.renumbered(other_places, own_places))
    _save(out[0], *found.renumbered(own_places, other_places))


def merge_tiles(paths: Sequence[Path], k: int | None, job: str, out: Path, *finished: None) -> Path:
    """Write one block's part of the result, from its tiles."""
    hits = Hits.joined([])
    for path in paths:
        hits = Hits.joined([hits, load_hits(path)])
        hits = hits if job == "pairs" else best_of_each(hits, k)
    _save(out, *(hits.as_pairs() if job == "pairs" else hits))
    return out


def explain_tile(left: Block, right: Block, space: Space, hits: Hits) -> pl.Series:
    """The reasons of pairs, whose positions count from the start of each block."""
    return explain(_vectors(left, space), _vectors(right, space), hits)
