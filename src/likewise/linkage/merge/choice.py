"""Choose the value that stands for each entity in each column, and list the values that conflict."""

from collections.abc import Sequence
from functools import cached_property
from typing import get_args

import numpy as np
import polars as pl

from likewise.arrays import Array
from likewise.errors import LikewiseError, unknown
from likewise.linkage.merge.stack import Stack
from likewise.options import Preference
from likewise.parallel import in_order
from likewise.schema.headers import PLACE_WORDS
from likewise.schema.inference import name_parts
from likewise.schema.kinds import KINDS
from likewise.schema.kinds.date import YEAR, Date, are_births, are_changes
from likewise.schema.profile import filled_cells
from likewise.schema.roles import Roles
from likewise.schema.table import Schema, parsed, without_placeholders
from likewise.settings import Settings
from likewise.values.canonical import canonical, folded
from likewise.values.columns import column_named
from likewise.values.frames import as_text

_SEPARATOR = "; "  # between the values that the rule `all` keeps
_AFTER_A_STREET = 2  # columns, which hold its town and postcode whatever they are called


def read_preferences(specs: Sequence[str], columns: Sequence[str]) -> dict[str, str]:
    """The rule that `--prefer` gives each column. A rule with no column is for all the others."""
    named = [spec.rpartition(":") for spec in specs]
    for _, _, rule in named:
        if rule.lower() not in get_args(Preference):
            raise unknown("rule", rule, get_args(Preference))
    general = {column: rule.lower() for name, _, rule in named if not name for column in columns}
    return general | {column_named(name, columns): rule.lower() for name, _, rule in named if name}


class Choice:
    """`entities` numbers the entities from 0, in the order of their first rows."""

    def __init__(self, stack: Stack, entities: Array, rules: dict[str, str], settings: Settings) -> None:
        self._stack, self._entities, self._rules = stack, entities, rules
        self._schema = Schema(stack.frame, settings)
        self._kinds = self._schema.kinds
        self._firsts = np.unique(entities, return_index=True)[1]
        self._rows = np.flatnonzero(np.bincount(entities)[entities] > 1)
        self._owners, self._frame = entities[self._rows], stack.frame[self._rows]
        # A number for each value, the same for cells that mean the same. 0 stands for no value.
        self._codes = dict(
            zip(self._frame.columns, in_order(self._codes_of, self._frame.columns, settings.threads), strict=True)
        )
        self._fullness = np.sum([own > 0 for own in self._codes.values()], axis=0)
        self.date_of_change = self._date_of_change()
        if "newest" in rules.values() and not self.date_of_change:
            raise LikewiseError("The rule newest needs a date of change. Name that column with `--kind COL:date`.")

    def _codes_of(self, name: str) -> Array:
        """Names, amounts and codes are parsed with no loss, so that Ltd and GmbH conflict."""
        kind, cells = self._kinds[name], folded(self._frame[name])
        if kind in ("person", "address", "phone", "email"):
            if KINDS[kind].has_placeholders:
                cells = cells.set(
                    without_placeholders(filled_cells(self._stack.frame[name]))[self._rows].is_null(), None
                )
            values = parsed(self._frame[name], KINDS[kind], Settings()).fill_null(cells).set(cells.is_null(), None)
        else:
            values = canonical(cells, kind == "code")
        return np.asarray(values.rank("dense").fill_null(0).to_numpy(), np.int64)

    def _date_of_change(self) -> str | None:
        """A column that is named as one; or else the latest of the dates in which an entity's rows mostly differ."""
        profiles = [self._schema.profile(name) for name in self._frame.columns if self._kinds[name] == "date"]
        dates = [own for own in profiles if 2 * own.share(YEAR) < 1]
        if named := [own.name for own in dates if are_changes(own.name)]:
            return named[0]
        is_asked = "newest" in self._rules.values()
        found = [
            own.name
            for own in dates
            if (is_asked or 2 * self._conflicting(own.name).sum() > len(self._rows))
            and (own.name in self._schema.given or not (are_births(own) or self._schema.entity == "event"))
        ]
        return max(found, key=lambda name: (name in self._schema.given, str(self._dates(name).max())), default=None)

    def _dates(self, name: str) -> pl.Series:
        """Each source may have its own order of day and month."""
        ends = np.cumsum(self._stack.sizes)
        cells = (
            self._stack.frame[name][int(end - size) : int(end)]
            for end, size in zip(ends, self._stack.sizes, strict=True)
        )
        dates = pl.concat(parsed(own, Date, Settings()) for own in cells)[self._rows]
        return dates.set(~dates.str.contains(r"^\d{4}").fill_null(False), None)

    @cached_property
    def _newness(self) -> Array:
        if not self.date_of_change:
            return np.zeros(len(self._rows))
        return np.asarray(self._dates(self.date_of_change).rank("dense").fill_null(0).to_numpy(), np.int64)

    def _counts(self, name: str) -> Array:
        """How many rows of its entity have each row's value."""
        values = pl.DataFrame({"owner": self._owners, "code": self._codes[name]})
        return np.asarray(values.select(pl.len().over("owner", "code")).to_series().to_numpy(), np.int64)

    def _conflicting(self, name: str) -> Array:
        """Which rows have a value, while another row of their entity has another."""
        is_filled = self._codes[name] > 0
        return np.asarray(is_filled & (self._counts(name) < np.bincount(self._owners, is_filled)[self._owners]))

    def _best(self, name: str, *before: Array, as_written: bool = False) -> Array:
        """For each row, the place of its entity's best row: by `before`, by having a value, and then by the rule."""
        lengths = as_text(self._frame[name]).str.strip_chars().str.len_chars().fill_null(0).to_numpy().astype(np.int64)
        same_value = self._counts(name)
        keys = {
            "newest": [self._newness, same_value, self._fullness],
            "longest": [lengths, self._newness],
            "commonest": [same_value, self._newness, self._fullness],
        }.get(self._rules.get(name, "newest" if self.date_of_change else "commonest"), [])
        best = self._highest(*before, self._codes[name] > 0, lengths > 0, *keys)
        if as_written or self._rules.get(name) in ("longest", "first") or name == self.date_of_change:
            return best
        # Of the ways to write that value, the commonest stands, and else the first.
        cells = pl.DataFrame({"owner": self._owners, "cell": as_text(self._frame[name])})
        counts = cells.select(pl.len().over("owner", "cell")).to_series().to_numpy()
        return np.where(
            self._codes[name][best] > 0, self._highest(self._codes[name] == self._codes[name][best], counts), best
        )

    def _highest(self, *keys: Array) -> Array:
        """For each row, the place of the row of its entity that is highest by these keys."""
        order = np.lexsort([*(-np.asarray(key, np.int64) for key in reversed(keys)), self._owners])
        return np.asarray(order[np.searchsorted(self._owners[order], self._owners)])

    def _blocks(self) -> list[list[str]]:
        """The columns that stay together: the parts of each address, and those of a name. The first one leads."""
        blocks: list[list[str]] = []
        loose: list[str] = []  # places before the first street
        since = _AFTER_A_STREET
        for name in self._frame.columns:
            kind, profile = self._kinds[name], self._schema.profile(name)
            if kind == "address" and since:
                blocks, loose, since = [*blocks, [name, *loose]], [], 0
                continue
            follows = since < _AFTER_A_STREET and kind in ("name", "category", "code") and not profile.is_flag
            if follows or kind in ("address", "coordinate") or profile.is_named(PLACE_WORDS):
                (blocks[-1] if blocks else loose).append(name)
                since += kind != "address"
            else:
                since = _AFTER_A_STREET
        blocks += [loose, list(name_parts(self._frame.columns, Roles(None, None, ())))]
        blocks += [[whole, *parts] for whole, parts in self._stack.parts.items()]
        # A column with a rule of its own goes by that.
        alike = ([name for name in own if self._rules.get(name) in (None, self._rules.get(own[0]))] for own in blocks)
        return [own for own in alike if len(own) > 1]

    @cached_property
    def _chosen(self) -> dict[str, Array]:
        """For each column and row, the place of the row whose cell stands."""
        chosen = {name: self._best(name) for name in self._frame.columns}
        for block in self._blocks():
            codes = np.array([self._codes[name] for name in block])
            lead = self._best(block[0], codes[0] > 0, np.asarray(codes.any(axis=0)), as_written=True)
            # A gap is filled only from a row that differs in no part.
            agrees = ((codes == codes[:, lead]) | (codes == 0) | (codes[:, lead] == 0)).all(axis=0)
            for name, own in zip(block, codes, strict=True):
                chosen[name] = self._best(name, agrees, (own == own[lead]) & (own > 0))
        return chosen

    def merged(self) -> pl.DataFrame:
        """A row for each entity."""
        columns = []
        for name, best in self._chosen.items():
            rows = self._firsts.copy()
            rows[self._owners] = self._rows[best]
            column = self._stack.frame[name].gather(rows)
            columns.append(self._with_all(column) if self._rules.get(name) == "all" else column)
        return pl.DataFrame(columns)

    def _with_all(self, column: pl.Series) -> pl.Series:
        values = pl.DataFrame(
            {"owner": self._owners, "code": self._codes[column.name], "cell": as_text(self._frame[column.name])}
        )
        values = values.filter(pl.col("code") > 0).unique(["owner", "code"], keep="first", maintain_order=True)
        lists = values.group_by("owner").agg(pl.col("cell").str.join(_SEPARATOR))
        return as_text(column).clone().scatter(lists["owner"], lists["cell"])

    def conflicts(self) -> pl.DataFrame:
        """row, column, value, chosen: the cells in which an entity's rows differ, or that a gap in an address hides."""
        found = []
        for name, best in self._chosen.items():
            codes = self._codes[name]
            is_lost = (codes > 0) & (codes != codes[best])
            is_settled = name == self.date_of_change or self._rules.get(name) == "all"
            at = np.flatnonzero((codes > 0) & np.isin(self._owners, self._owners[is_lost]) & (not is_settled))
            cells = {
                "row": self._rows[at],
                "value": as_text(self._frame[name]).gather(at),
                "chosen": (codes == codes[best])[at],
            }
            found.append(pl.DataFrame(cells).with_columns(column=pl.lit(name)))
        table = pl.concat(found).select("row", "column", "value", "chosen")
        return table[np.argsort(self._entities[table["row"].to_numpy()], kind="stable")]
