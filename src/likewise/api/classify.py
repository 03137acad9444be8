from typing import Any, Unpack, overload

import polars as pl

from likewise import options as o
from likewise.api.base import Items, PandasLike, PandasTable, Table, as_callers, corpus_or_source, rows_of
from likewise.api.match import match_settings
from likewise.api.signatures import public
from likewise.corpus.corpus import Corpus
from likewise.errors import LikewiseError
from likewise.io.read.folders import is_documents
from likewise.io.read.objects import is_pandas
from likewise.io.read.sources import is_path, read_table
from likewise.keywords import as_tuple
from likewise.schema.inference import document_defaults
from likewise.values.columns import column_named, find_column


@overload
def classify(examples: Items[Table], new: o.Source | None = None, **options: Unpack[o.Classify]) -> Table: ...
@overload
def classify(examples: PandasLike, new: o.Source | None = None, **options: Unpack[o.Classify]) -> PandasTable: ...
@overload
def classify(examples: o.Source, new: o.Source | None = None, **options: Unpack[o.Classify]) -> pl.DataFrame: ...
@public
def classify(examples: Any, new: o.Source | None = None, **options: Unpack[o.Classify]) -> Any:
    """Give each new item a label and a probability, from examples.

    >>> known = {"text": ["my card was declined", "the parcel is late"], "team": ["billing", "shipping"]}
    >>> classify(known, ["late parcel"], label="team")["label"].to_list()
    ['shipping']

    Args:
        examples: Items with labels: any source, or a `Collection`, whose settings are then used.
        new: The items to label. Default: those of `examples` whose label is empty.

    Returns: A table: id, label, probability. With `why`, also the nearest example: nearest_id, nearest.
    Raises: `LikewiseError` if there are fewer than two labels, or if the new items lack the examples' columns.
    """
    from likewise.classifier import tables
    from likewise.classifier.items import items_of

    source = corpus_or_source(examples)
    settings = match_settings([source], options)
    frame = source.records.frame_with_ids if isinstance(source, Corpus) else read_table(source, settings.for_reading(0))
    is_folder = is_path(source) and is_documents(str(source))
    name = options.get("label") or find_column("label", frame.columns) or find_column("folder", frame.columns)
    if not name:
        raise LikewiseError(f"Name the column of labels with `--label`: {', '.join(frame.columns)}.")
    label = column_named(name, frame.columns)
    if is_folder:
        settings = document_defaults(frame.drop(label), settings)
    rows = None if new is None else read_table(rows_of(new), settings.for_reading(1))
    table = tables.classify(
        items_of(frame, label, rows, settings), options.get("why", False), as_tuple(options.get("show"))
    )
    labelled = examples if new is None else new
    return as_callers(table, labelled if is_pandas(labelled) else examples, {"id": labelled})
