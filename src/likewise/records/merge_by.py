"""`--merge-by`: rows that share a value become one item."""

import polars as pl

from likewise.schema.roles import Roles
from likewise.values.frames import as_text, without_columns
from likewise.values.tags import tag_lists


def merged_rows(frame: pl.DataFrame, roles: Roles) -> pl.DataFrame:
    """One row for each id: texts joined, tags pooled, numbers that differ averaged, and else the first value."""
    assert roles.id is not None
    kinds = {column: field.kind for field in roles.fields for column in field.columns}
    columns, rules = [frame[roles.id]], []
    for column in without_columns(frame, [roles.id]):
        cells = pl.selectors.by_name(column.name).as_expr()
        if kinds.get(column.name) == "text" and column.name != roles.title:
            column, rule = as_text(column), cells.drop_nulls().str.join("\n")
        elif kinds.get(column.name) == "tags":
            column, rule = tag_lists(column), cells.explode().drop_nulls().unique(maintain_order=True)
        elif column.name != roles.title and _are_numbers_that_differ(column, frame[roles.id]):
            column, rule = column.cast(pl.Float64), cells.mean()
        else:
            rule = cells.drop_nulls().first()
        columns.append(column)
        rules.append(rule)
    return pl.DataFrame(columns).group_by(pl.selectors.by_name(roles.id), maintain_order=True).agg(rules)


def _are_numbers_that_differ(column: pl.Series, keys: pl.Series) -> bool:
    if not (column.dtype.is_numeric() or column.dtype == pl.String):
        return False
    pairs = pl.DataFrame({"key": keys, "value": column.cast(pl.Float64, strict=False)}).drop_nulls("value")
    return len(pairs) == column.count() and pairs.n_unique() > pairs["key"].n_unique()
