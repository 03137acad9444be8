"""Read DuckDB."""

import re
from collections.abc import Iterator
from typing import Any

import polars as pl

from likewise.errors import LikewiseError, needing_extra
from likewise.io.read.arrow_types import plain_types
from likewise.io.read.databases.cursors import BATCH_ROWS
from likewise.io.read.databases.files import plain_path
from likewise.io.read.databases.queries import ONLY_SELECT, failed, query_for, quoted
from likewise.io.read.streams import Content
from likewise.values.frames import distinct_names

_TABLES = """
    SELECT table_schema, table_name, table_type = 'VIEW', table_schema = 'main' FROM information_schema.tables
    WHERE table_catalog = current_database()
"""
# No other file is read or written, and nothing is downloaded.
_CONFIG: dict[str, Any] = {
    "temp_directory": "",
    "autoinstall_known_extensions": False,
    "autoload_known_extensions": False,
}
# These cannot be in `_CONFIG`: DuckDB applies that in any order, and then refuses the rest.
_LOCK = "SET enable_external_access = false; SET lock_configuration = true"
# polars lacks these types, or would get them as bytes.
_READ_AS_TEXT = re.compile(r"\b(INTERVAL|UNION|BIT|BIGNUM|VARIANT|GEOMETRY|UHUGEINT|TIME WITH TIME ZONE|ENUM)\b")


def read(content: Content) -> Iterator[pl.DataFrame]:
    """The table or the query's result, in batches."""
    name, path = content.opened.name, plain_path(content.opened)
    with needing_extra("duckdb", f"The DuckDB database {name}"):
        import duckdb
    try:
        with duckdb.connect(f"duckdb:{path}", read_only=True, config=_CONFIG) as connection:
            connection.execute(_LOCK)
            query = query_for(name, connection.execute(_TABLES).fetchall(), content.settings)
            if [each.type for each in connection.extract_statements(query)] != [duckdb.StatementType.SELECT]:
                raise LikewiseError(ONLY_SELECT)
            # It becomes a subquery, which may not end in a semicolon. The tokens' places count bytes.
            text = query.encode()
            end = next((place for place, _ in duckdb.tokenize(query) if text.startswith(b";", place)), None)
            if (rows := connection.sql(text[:end].decode())) is None:
                raise LikewiseError(ONLY_SELECT)
            columns = (
                f"#{place}{'::VARCHAR' if _READ_AS_TEXT.search(str(kind)) else ''} AS {quoted(column)}"
                for place, (column, kind) in enumerate(zip(distinct_names(rows.columns), rows.types, strict=True), 1)
            )
            frame = plain_types(pl.DataFrame(rows.project(", ".join(columns))))
    except (duckdb.Error, pl.exceptions.PolarsError, UnicodeError) as error:
        raise failed(name, str(error).split("\n\n")[0], content.settings) from None
    for start in range(0, max(len(frame), 1), BATCH_ROWS):
        yield frame.slice(start, BATCH_ROWS)
