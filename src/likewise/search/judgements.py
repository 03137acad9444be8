"""Read a file of queries, and the judgements that say which items answer them."""

from typing import Any, NamedTuple

import numpy as np
import polars as pl

from likewise.errors import LikewiseError
from likewise.io.read.sources import name_of, read_table
from likewise.notices import counted, log
from likewise.records.records import Records
from likewise.schema import headers
from likewise.settings import Settings
from likewise.values.columns import first_column
from likewise.values.frames import as_text
from likewise.values.numbers import read_numbers

# These names tell the reader that a first line with one of them is a header.
_HEADERS = Settings.of({"text": (*headers.QUERY_IDS, *headers.QUERY_TEXTS, *headers.DOCUMENT_IDS, "relevance")})


class Queries(NamedTuple):
    """With no column of ids, they are positions from 0."""

    ids: pl.Series
    texts: list[str]


def read_queries(source: Any) -> Queries:
    """One query a line, or a table with a column of texts, and perhaps one of ids."""
    frame = read_table(source, _HEADERS)
    if frame.is_empty():
        raise LikewiseError(f"There are no queries in {name_of(source)}.")
    ids, texts = first_column(frame, (*headers.QUERY_IDS, "id")), first_column(frame, headers.QUERY_TEXTS)
    if texts is None:
        others = [column for column in frame if ids is None or column.name != ids.name]
        if len(others) != 1:
            raise LikewiseError(
                f"In {name_of(source)}, name a column 'query' or 'text'. It has: {', '.join(frame.columns)}."
            )
        texts = others[0]
    if ids is None:
        ids = pl.int_range(len(frame), eager=True)
    elif len(wrong := (ids.is_null() | ~ids.is_first_distinct()).arg_true()):
        raise LikewiseError(f"In row {wrong[0] + 1} of {name_of(source)}, the {ids.name} is empty or repeated.")
    return Queries(ids, as_text(texts).fill_null("").to_list())


def read_judgements(source: Any, queries: Queries, records: Records) -> pl.DataFrame:
    """query, item, gain: the positions of each relevant pair. An item that the collection lacks is at -1."""
    frame, name = read_table(source, _HEADERS), name_of(source)
    asked, items = first_column(frame, headers.QUERY_IDS), first_column(frame, headers.DOCUMENT_IDS)
    grades = first_column(frame, headers.RELEVANCES)
    if asked is None or items is None:
        raise LikewiseError(f"{name} needs the columns query_id and id. It has: {', '.join(frame.columns)}.")
    gains = np.ones(len(frame)) if grades is None else read_numbers(grades).values
    if np.isnan(gains).any():
        raise LikewiseError(f"In row {np.isnan(gains).argmax() + 1} of {name}, the relevance is not a number.")
    judged = pl.DataFrame(
        {
            "query": as_text(asked).replace_strict(as_text(queries.ids), np.arange(len(queries.ids)), default=-1),
            "item": as_text(items).replace_strict(records.spelled_ids, np.arange(len(records)), default=-1),
            "id": as_text(items),
            "gain": gains,
        }
    )
    judged = judged.unique(["query", "id"], keep="last", maintain_order=True)
    judged = judged.filter(pl.col("query") >= 0, pl.col("gain") > 0).drop("id")
    if (lacking := int((judged["item"] < 0).sum())) == len(judged):
        raise LikewiseError(f"No row of {name} has a query's id, an item's id and a relevance above 0.")
    if lacking:
        log.warning("The collection lacks the item of %s. Those count as not found.", counted(lacking, "judgement"))
    return judged
