"""The workers' tasks that turn files into features and vectors. A task may run twice if its worker dies."""

import pickle
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from likewise.arrays import Array
from likewise.corpus.corpus import stacked_features
from likewise.corpus.space import Space
from likewise.corpus.vectors import Vectors
from likewise.errors import LikewiseError
from likewise.fields.base import Field
from likewise.fields.features import Features
from likewise.io.read.sources import read_files
from likewise.io.write.writing import replacing
from likewise.values.frames import without_columns


class Shard(NamedTuple):
    """A batch of items whose features are in a file, with each field's summary of them."""

    path: Path
    size: int
    summaries: dict[str, Any]


class Block(NamedTuple):
    """A run of items: each shard's path with the rows that it takes from it, and the path of its vectors."""

    pieces: tuple[tuple[Path, int, int], ...]
    path: Path


def save(path: Path, value: Any) -> Path:
    """Pass a value to other tasks. Only this user can write to the folder, so pickle is as safe as Dask's own."""
    with replacing(path) as draft, draft.open("wb") as file:
        pickle.dump(value, file, pickle.HIGHEST_PROTOCOL)
    return path


def load(path: Path) -> Any:
    """A value that a task has saved."""
    with path.open("rb") as file:
        return pickle.load(file)


def count_file(
    file: str, columns: list[str], fields: dict[str, Field[Any]], held: Collection[str], stem: Path
) -> list[tuple[Shard, pl.DataFrame]]:
    """Each batch of a file as a shard, with the columns that the client holds."""
    found = []
    for number, batch in enumerate(read_files([file], next(iter(fields.values())).settings, columns)):
        features = {name: own.complete(own.extract(own.cells(batch), None), None) for name, own in fields.items()}
        shard = save_shard(fields, features, len(batch), stem.with_name(f"{stem.name}-{number}"))
        found.append((shard, without_columns(batch, [name for name in batch.columns if name not in held])))
    return found


def save_shard(fields: Mapping[str, Field[Any]], features: Mapping[str, Features], size: int, path: Path) -> Shard:
    """Save the features of some items."""
    if not all(field.splits for field in fields.values()):
        raise LikewiseError("This measure depends on the order of all rows, so it cannot run on a cluster.")
    return Shard(save(path, features), size, {name: own.gather(features[name])[0] for name, own in fields.items()})


def vectors_of(block: Block, space: Space) -> Vectors:
    """A block's vectors, with all that explains them."""
    pieces = [{name: own.take(np.arange(*run)) for name, own in load(path).items()} for path, *run in block.pieces]
    return space.encode(stacked_features(pieces))


def weigh_block(block: Block, space: Space) -> Array:
    """Save a block's rows for the engine. Returns the positions of its empty items."""
    vectors = vectors_of(block, space)
    save(block.path, vectors.rows)
    return np.flatnonzero(~vectors.masses.any(axis=1))
