"""Results in the shared folder. A file holds small batches of whole rows, in order, and is never read at once."""

import pickle
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from pathlib import Path

import numpy as np

from likewise.engine.rows import Hits
from likewise.io.write.writing import replacing
from likewise.values.frames import in_batches

_HITS_PER_BATCH, _HITS_IN_CLIENT = 16_000, 200_000


def write_hits(path: Path, batches: Iterable[Hits]) -> Path:
    """`batches` must be in order of row, with no row in two of them."""
    with replacing(path) as draft, draft.open("wb") as file:
        for hits in batches:
            cuts = np.unique(np.searchsorted(hits.rows, hits.rows[::_HITS_PER_BATCH]))
            for start, stop in pairwise([*cuts, len(hits.rows)]):
                pickle.dump(hits.where(np.arange(start, stop)), file, pickle.HIGHEST_PROTOCOL)
    return path


def read_hits(path: Path) -> Iterator[Hits]:
    """Yield a file's batches. It is closed in between, since a merge may read more files than can be open."""
    place, size = 0, path.stat().st_size
    while place < size:
        with path.open("rb") as file:
            file.seek(place)
            hits, place = pickle.load(file), file.tell()
        yield hits


def side_by_side(paths: Sequence[Path]) -> Iterator[Hits]:
    """Read the files in step, and yield all their hits for one range of rows after another."""
    readers = [read_hits(path) for path in paths]
    heads = {reader: hits for reader in readers if (hits := next(reader, None))}
    while heads:
        last = min(hits.rows[-1] for hits in heads.values())
        yield Hits.joined([hits.where(hits.rows <= last) for hits in heads.values()])
        heads = {
            reader: rest
            for reader, hits in heads.items()
            if (rest := hits.where(hits.rows > last) if hits.rows[-1] > last else next(reader, None))
        }


def read_batched(paths: Iterable[Path]) -> Iterator[Hits]:
    """The files one after another, in batches of a little over `_HITS_IN_CLIENT`."""
    parts = (hits for path in paths for hits in read_hits(path))
    return (Hits.joined(some) for some in in_batches(parts, lambda hits: len(hits.rows), _HITS_IN_CLIENT) if some)
