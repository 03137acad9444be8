from typing import Any, Unpack, overload

import polars as pl

from likewise import options as o
from likewise.api.base import Items, PandasLike, PandasTable, Table, as_callers, corpus_or_source
from likewise.api.signatures import public
from likewise.corpus.corpus import Corpus
from likewise.corpus.reading import first_rows, read_settings
from likewise.schema.summary import summary


@overload
def columns(source: Items[Table], **options: Unpack[o.Comparing]) -> Table: ...
@overload
def columns(source: PandasLike, **options: Unpack[o.Comparing]) -> PandasTable: ...
@overload
def columns(source: o.Source, **options: Unpack[o.Comparing]) -> pl.DataFrame: ...
@public
def columns(source: Any, **options: Unpack[o.Comparing]) -> Any:
    """Say what each column holds, and how it is used.

    >>> columns({"a": ["Ann Lee", "Bo Fox"], "b": ["ann@example.com", "bo@example.com"]})["kind"].to_list()
    ['person', 'email']

    Args:
        source: Any source, or a `Collection`, whose roles then hold.

    Returns: A table: column, kind, role, example.
    Raises: `LikewiseError` if an option names a column or a kind that does not exist.
    """
    own = corpus_or_source(source)
    if isinstance(own, Corpus):
        found = own.records.frame, own.records.roles, read_settings(own.settings.given() | options)
    else:
        found = first_rows(own, read_settings(options))
    return as_callers(summary(*found), source, {})
