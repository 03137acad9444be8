"""The query that `--table` or `--sql` asks for."""

import shlex
from collections.abc import Iterable
from typing import NamedTuple

from likewise.errors import LikewiseError, unknown
from likewise.notices import log
from likewise.settings import Settings

ONLY_SELECT = "`--sql` takes one SELECT query, since likewise only reads."


class Table(NamedTuple):
    """A table or a view of a database."""

    schema: str
    name: str
    is_view: bool
    is_in_default_schema: bool

    @property
    def full_name(self) -> str:
        return f"{self.schema}.{self.name}"

    @property
    def short_name(self) -> str:
        return self.name if self.is_in_default_schema else self.full_name


def query_for(database: str, rows: Iterable[Iterable[object]], settings: Settings) -> str:
    """The user's query, or one for a whole table. `rows` has the fields of each `Table`."""
    if settings.sql is not None:
        if settings.table is not None:
            raise LikewiseError("Give `--table` or `--sql`, not both.")
        return settings.sql
    tables = sorted(map(Table._make, rows))
    if not tables:
        raise LikewiseError(f"The database {database} has no tables.")
    table = _only(database, tables) if settings.table is None else _named(database, tables, settings.table)
    return f"SELECT * FROM {quoted(table.schema)}.{quoted(table.name)}"


def quoted(name: str) -> str:
    """A name as an identifier of SQL."""
    return '"' + name.replace('"', '""') + '"'


def failed(database: str, reason: object, settings: Settings) -> LikewiseError:
    """The error for what a database has refused."""
    advice = "" if settings.sql is None else f" {ONLY_SELECT}"
    return LikewiseError(f"The database {database} cannot be read: {str(reason).strip().rstrip('.')}.{advice}")


def _only(database: str, tables: list[Table]) -> Table:
    stored = [table for table in tables if not table.is_view] or tables
    if len(stored) > 1:
        names = ", ".join(table.short_name for table in tables)
        raise LikewiseError(f"The database {database} has several tables. Choose one with `--table`: {names}.")
    log.warning("Reading %s with `--table %s`.", database, shlex.quote(stored[0].short_name))
    return stored[0]


def _named(database: str, tables: list[Table], name: str) -> Table:
    for spelled in (str, str.casefold):
        found = [table for table in tables if spelled(name) in (spelled(table.short_name), spelled(table.full_name))]
        if len(found) == 1:
            return found[0]
    raise LikewiseError(f"In {database}: {unknown('table', name, (table.short_name for table in tables))}")
