"""Which column is the id, which the title, and which are compared."""

from __future__ import annotations

import math
import shlex
from collections.abc import Sequence
from dataclasses import dataclass

from likewise.errors import LikewiseError
from likewise.values.columns import column_named, find_column


@dataclass(frozen=True)
class FieldSpec:
    """One thing to compare, from one column or several. A weight or scale of None is taken from the data."""

    kind: str
    columns: tuple[str, ...]
    weight: float | None = None
    scale: float | None = None

    @property
    def name(self) -> str:
        """The field's name in results and in `weights=`."""
        return "+".join(self.columns)

    @property
    def spec(self) -> str:
        """The value of the option that gives this field."""
        figures = ["" if figure is None else f"{figure:.15g}" for figure in (self.weight, self.scale)]
        return ":".join([self.name, *figures]).rstrip(":")


@dataclass(frozen=True)
class Roles:
    """With no id column, ids are positions from 0."""

    id: str | None
    title: str | None
    fields: tuple[FieldSpec, ...]

    @property
    def columns(self) -> list[str]:
        """Every column that has a role."""
        named = [self.id, self.title, *(column for field in self.fields for column in field.columns)]
        return [name for name in dict.fromkeys(named) if name is not None]

    @property
    def texts(self) -> list[str]:
        """The columns that are compared as text."""
        return [name for field in self.fields if field.kind == "text" for name in field.columns]

    @property
    def has_embedding(self) -> bool:
        """Whether the user's own vectors are compared."""
        return any(field.kind == "embedding" for field in self.fields)

    def as_options(self) -> str:
        """The options that give these roles."""
        pairs = [("id", self.id), ("title", self.title), *((field.kind, field.spec) for field in self.fields)]
        return " ".join(f"--{option} {shlex.quote(value)}" for option, value in pairs if value)


def parse_field(kind: str, spec: str, columns: Sequence[str]) -> FieldSpec:
    """Read COL, COL:WEIGHT, A+B, or for numbers COL:WEIGHT:SCALE. A column's own name may hold ':' or '+'."""
    names = spec
    figures: list[str] = []
    while ":" in names and not find_column(names, columns) and len(figures) < 1 + (kind == "number"):
        names, last = names.rsplit(":", 1)
        figures.insert(0, last)
    parts = [names] if find_column(names, columns) else names.split("+")
    found = tuple(column_named(part, columns) for part in parts)
    if kind in ("number", "embedding") and len(found) > 1:
        raise LikewiseError(f"`--{kind}` takes one column at a time, not {names!r}.")
    field = FieldSpec(kind, found, *(_figure(figure, spec) for figure in figures))
    if field.scale == 0:
        raise LikewiseError(f"The scale in {spec!r} must be above 0.")
    return field


def _figure(figure: str, spec: str) -> float | None:
    if not figure:
        return None
    try:
        value = float(figure)
    except ValueError:
        value = math.nan
    if not 0 <= value < math.inf:
        raise LikewiseError(f"In {spec!r}, what follows the colon must be a number from 0 up.")
    return value
