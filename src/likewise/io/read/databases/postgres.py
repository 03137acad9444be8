"""Read PostgreSQL."""

from collections.abc import Iterator
from contextlib import closing
from typing import Any

import polars as pl

from likewise.errors import LikewiseError, needing_extra
from likewise.io.addresses import Address
from likewise.io.read.databases.cursors import batches_of
from likewise.io.read.databases.queries import failed, query_for
from likewise.settings import Settings

_TABLES = """
    SELECT nspname, relname, relkind IN ('v', 'm') OR relispartition, pg_table_is_visible(pg_class.oid)
    FROM pg_class JOIN pg_namespace ON pg_namespace.oid = relnamespace
    WHERE relkind IN ('r', 'p', 'f', 'v', 'm') AND nspname !~ '^(pg_|information_schema$)'
"""
_SECONDS_TO_CONNECT = 10
_TYPES = {
    "bool": pl.Boolean, "int2": pl.Int16, "int4": pl.Int32, "int8": pl.Int64, "float4": pl.Float32,
    "float8": pl.Float64, "date": pl.Date, "timestamp": pl.Datetime("us"), "timestamptz": pl.Datetime("us", "UTC"),
}  # fmt: skip
# Python's own types would change these: an interval would lose its months.
_READ_AS_TEXT = ("json", "jsonb", "interval", "timetz", "uuid")


def read(address: Address, settings: Settings) -> Iterator[pl.DataFrame]:
    """The table or the query's result, in batches."""
    parameters = _parameters(address)
    import psycopg
    from psycopg.types.string import TextLoader

    try:
        # Closing commits nothing.
        with closing(psycopg.connect(**parameters)) as connection:
            connection.read_only = True
            for kind in _READ_AS_TEXT:
                connection.adapters.register_loader(kind, TextLoader)
            query = query_for(address, connection.execute(_TABLES).fetchall(), settings)
            # A named cursor is declared on the server, which takes only one query for it, and none that writes.
            with connection.cursor("likewise") as cursor:
                cursor.execute(query.encode())
                known = {connection.adapters.types[name].oid: dtype for name, dtype in _TYPES.items()}
                yield from batches_of(cursor, [known.get(column.type_code) for column in cursor.description or ()])
    except (psycopg.Error, UnicodeError) as error:
        reason = str(error).partition("\n")[0]
    else:
        return
    # Raised here, it has no link to the driver's error, which holds the password.
    raise failed(address, reason, settings)


def _parameters(address: Address) -> dict[str, Any]:
    """The parts of a URL. libpq's message for a malformed one would quote the password."""
    if address.url is not None:
        with needing_extra("postgres", "A PostgreSQL database"):
            import psycopg
        try:
            given = psycopg.conninfo.conninfo_to_dict(address.url)
            return {"connect_timeout": _SECONDS_TO_CONNECT, **given, "client_encoding": "utf8"}
        except (psycopg.Error, UnicodeError):
            pass
    raise LikewiseError(
        "The source is no file, and no valid PostgreSQL URL. It is not shown, since it may hold a password. "
        "Write postgresql://USER:PASSWORD@HOST:PORT/DATABASE. In a name or password, write @ as %40, / as %2F, "
        "& as %26, a space as %20 and % as %25."
    )
