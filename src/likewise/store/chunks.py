"""Write a run of items as blobs, and read it back. What is read is validated, since kernels check no bounds."""

import io
from collections.abc import Collection, Iterator
from dataclasses import replace
from itertools import pairwise
from typing import Any

import numpy as np
import polars as pl

from likewise.arrays import Array, sparse_rows, starts_of
from likewise.corpus.corpus import Corpus
from likewise.fields.features import NEAR_WORDS, Data, Embeddings, Features, RawValues, Thesaurus
from likewise.store.container import Container
from likewise.text.counts import Counts
from likewise.values.frames import as_text
from likewise.values.limits import ITEM_CHARACTERS

# The manifest's entry for a chunk: the digests of its blobs, by what they hold.
Entry = dict[str, Any]

# A change rewrites the chunks that it touches, and each chunk lists its own terms. This size keeps both cheap.
_CHUNK_BYTES = 12 << 20


def write_chunks(container: Container, corpus: Corpus) -> list[Entry]:
    """Store the items, in as many chunks as their size calls for."""
    sizes = np.full(len(corpus), 100 + 4 * sum(found.rows.shape[1] for found in data_of(corpus, Embeddings).values()))
    for column in corpus.records.frame:
        sizes += column.str.len_bytes().fill_null(0).to_numpy() if column.dtype == pl.String else 16
    bounds = np.flatnonzero(np.diff(np.cumsum(sizes) // _CHUNK_BYTES, prepend=-1, append=-1))
    return [_write(container, corpus.take(np.arange(start, stop))) for start, stop in pairwise(bounds)]


def data_of(corpus: Corpus, kind: type[Data]) -> dict[str, Data]:
    """The features of one type, for each field that has them."""
    return {name: found for name, features in corpus.features.items() if (found := features.get(kind)) is not None}


def _write(container: Container, corpus: Corpus) -> Entry:
    put, counted = container.put, data_of(corpus, Counts)
    entry: Entry = {
        "size": len(corpus),
        "ids": put(packed(corpus.records.ids.to_frame("id"))),
        "columns": {column.name: put(packed(column.to_frame("cell"))) for column in corpus.records.frame},
        "counts": {
            name: {
                "terms": put(packed(counts.terms.to_frame("term"))),
                "lengths": put(packed_array(np.diff(counts.matrix.indptr))),
                "columns": put(packed_array(counts.matrix.indices)),
                "counts": put(packed_array(counts.matrix.data)),
            }
            for name, counts in counted.items()
        },
        "embeddings": {name: put(packed_array(own.rows)) for name, own in data_of(corpus, Embeddings).items()},
    }
    if thesauri := data_of(corpus, Thesaurus):  # one table serves all fields
        words = pl.concat([counted[name].terms for name in thesauri])
        table = Thesaurus.stacked(list(thesauri.values())).table
        entry["near"] = put(packed(table.filter(pl.col("word").is_in(words.implode())).sort("word")))
    return entry


def digests(entry: Any) -> Iterator[str]:
    """The blobs that an entry uses."""
    if isinstance(entry, str):
        yield entry
    for part in entry.values() if isinstance(entry, dict) else ():
        yield from digests(part)


def read_column(container: Container, entry: Entry, name: str) -> pl.Series:
    """One column of a chunk's records. One that came with a later change is empty here."""
    if name not in entry["columns"]:
        return pl.Series(name, []).clear(entry["size"])
    column = unpacked(container.get(entry["columns"][name]))["cell"].alias(name)
    _require(len(column) == entry["size"], "a column has the wrong length")
    return column


def read_ids(container: Container, entry: Entry) -> pl.Series:
    """A chunk's ids."""
    ids = unpacked(container.get(entry["ids"]))["id"]
    _require(len(ids) == entry["size"] and not ids.null_count(), "ids are missing")
    return ids


def read_near(container: Container, entry: Entry) -> pl.DataFrame:
    """A chunk's near words."""
    near = unpacked(container.get(entry["near"])).select(NEAR_WORDS.names()).cast(NEAR_WORDS)
    cosines = near["cosine"].explode().drop_nulls()
    same_lengths = near["near"].list.len().equals(near["cosine"].list.len())
    _require(same_lengths and cosines.is_between(0, 1).all() and near["word"].is_unique().all(), "bad near words")
    return near


def read_chunk(container: Container, entry: Entry, template: Corpus, held: Collection[str] | None = None) -> Corpus:
    """The items of a chunk. Columns that are not `held` are left empty, and never read."""
    size = entry["size"]
    frame = pl.DataFrame(
        read_column(container, entry, name) if held is None or name in held else pl.Series(name, []).clear(size)
        for name in template.records.frame.columns
    )

    def read(name: str, empty: Any) -> Any:
        if isinstance(empty, Counts):
            return _read_counts(container, entry["counts"][name], size)
        if isinstance(empty, Thesaurus):
            return empty._replace(table=read_near(container, entry))
        if isinstance(empty, RawValues):
            return RawValues(template.fields[name].cells(frame))
        rows = unpacked_array(container.get(entry["embeddings"][name]))
        shape = size, empty.rows.shape[1]
        _require(rows.dtype == np.float32 and rows.shape == shape and np.isfinite(rows).all(), "bad embeddings")
        return empty._replace(rows=rows)

    features = {name: Features(*(read(name, empty) for empty in own)) for name, own in template.features.items()}
    return Corpus(replace(template.records, frame=frame, ids=read_ids(container, entry)), features, template.settings)


def _read_counts(container: Container, entry: Entry, size: int) -> Counts:
    terms = unpacked(container.get(entry["terms"]))["term"]
    _require(terms.dtype == pl.String and not terms.null_count(), "bad terms")
    lengths, columns, counts = arrays = [
        unpacked_array(container.get(entry[n])) for n in ("lengths", "columns", "counts")
    ]
    _require(all(a.ndim == 1 and a.dtype.kind == "u" and a.itemsize <= 4 for a in arrays), "counts of the wrong type")
    _require(len(lengths) == size and lengths.sum() == len(columns) == len(counts), "counts of the wrong length")
    in_range = not len(columns) or (
        columns.max() < len(terms) and counts.min() >= 1 and counts.max() <= ITEM_CHARACTERS
    )
    _require(in_range, "counts out of range")
    return Counts(terms, sparse_rows(counts.astype(np.int32), columns, starts_of(lengths), len(terms)))


def _require(holds: Any, fault: str) -> None:
    if not holds:
        raise ValueError(fault)


def packed(frame: pl.DataFrame) -> bytes:
    """A table as Parquet."""
    buffer = io.BytesIO()
    frame = frame.with_columns(as_text(column) for column in frame if column.dtype == pl.Object)
    frame.write_parquet(buffer, compression="zstd", compression_level=1, statistics=False)
    return buffer.getvalue()


def unpacked(data: bytes) -> pl.DataFrame:
    """The reverse of `packed`."""
    return pl.read_parquet(io.BytesIO(data))


def packed_array(array: Array) -> bytes:
    """An array as `.npy`. Whole numbers take the smallest type that holds them."""
    buffer = io.BytesIO()
    np.save(buffer, array if array.dtype.kind == "f" else array.astype(np.min_scalar_type(array.max(initial=0))))
    return buffer.getvalue()


def unpacked_array(data: bytes) -> Array:
    """The reverse of `packed_array`."""
    return np.asarray(np.load(io.BytesIO(data), allow_pickle=False))
