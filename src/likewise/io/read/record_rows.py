"""Make a table of records whose fields may repeat, as in RIS, BibTeX and vCard."""

from collections.abc import Iterable, Sequence

import polars as pl

from likewise.values.frames import frame_of

Record = Iterable[tuple[str, str]]  # each field's column and value
REFERENCE_COLUMNS = ("key", "title", "authors", "year", "journal", "volume", "issue", "pages", "doi")


def table_of(records: Iterable[Record], first: Sequence[str], where: str) -> pl.DataFrame:
    """A row for each record, with the columns `first` in front. The values of a repeated field are joined by '; '."""
    rows = []
    for record in records:
        values: dict[str, list[str]] = {}
        for column, value in record:
            if value.strip():
                values.setdefault(column, []).append(value.strip())
        rows.append({column: "; ".join(own) for column, own in values.items()})
    frame = frame_of(rows, where)
    order = dict.fromkeys([*(name for name in first if name in frame.columns), *frame.columns])
    return pl.DataFrame([frame[name] for name in order])
