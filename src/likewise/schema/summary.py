"""The table that `columns` gives."""

import polars as pl

from likewise.notices import log
from likewise.schema.profile import filled_cells
from likewise.schema.roles import Roles
from likewise.schema.table import Schema, given_kinds
from likewise.settings import Settings

_LONGEST_EXAMPLE = 60  # characters


def summary(frame: pl.DataFrame, roles: Roles, settings: Settings) -> pl.DataFrame:
    """column, kind, role, example. The role is none if the column has no part in a score."""
    given_kinds(settings, frame.columns)
    schema, rows = Schema(frame, settings), []
    held = [("id", [roles.id]), ("title", [roles.title]), *((field.kind, field.columns) for field in roles.fields)]
    for name, kind in schema.kinds.items():
        role = ", ".join(dict.fromkeys(role for role, names in held if name in names)) or "none"
        example = " ".join("".join(filled_cells(schema.profile(name).column).drop_nulls().head(1)).split())
        cut = example if len(example) <= _LONGEST_EXAMPLE else example[: _LONGEST_EXAMPLE - 1] + "…"
        rows.append((name, kind, role, cut))
    log.warning("A row is taken for `--entity %s`.", schema.entity)
    return pl.DataFrame(rows, dict.fromkeys(("column", "kind", "role", "example"), pl.String), orient="row")
