"""`--previous`: find an earlier result's rows again, with their entities and the answers about them."""

import json
from collections.abc import Callable
from typing import Any

import numpy as np
import polars as pl

from likewise.arrays import Array
from likewise.errors import LikewiseError
from likewise.io.read.sources import is_path, name_of, read_table
from likewise.linkage.merge.stack import OWN_COLUMNS, Stack
from likewise.linkage.review.answered_cells import exact_keys
from likewise.linkage.review.decisions import Decisions
from likewise.settings import Settings
from likewise.values.frames import as_text

ROWS_SHEET = "Rows"

# Gives the positions of the rows of two tables that are surely the same thing.
Matcher = Callable[[pl.DataFrame, pl.DataFrame], tuple[Array, Array]]


class Previous:
    """`places` has, for each earlier row, its position among today's rows, or -1 if it is gone."""

    def __init__(self, source: Any, stack: Stack) -> None:
        is_workbook = is_path(source) and str(source).lower().endswith(".xlsx")
        self._frame = frame = read_table(source, Settings(sheet=ROWS_SHEET if is_workbook else None))
        if not {"entity", "id"} <= {*frame.columns} or frame["entity"].null_count():
            raise LikewiseError(
                "`--previous` takes an earlier result of `--rows`, or its workbook. "
                f"{name_of(source)} does not give each row an entity and an id."
            )
        self._stack, self.entities, self._ids = stack, as_text(frame["entity"]), as_text(frame["id"])
        self._columns = [name for name in stack.frame.columns if name in frame.columns and name not in OWN_COLUMNS]
        self.places = self._places()

    def _sources(self) -> Array:
        """The number of each earlier row's source today. Files that have new names are paired in their order."""
        names = as_text(self._frame["source"]) if "source" in self._frame.columns else self._ids.clear(len(self._ids))
        earlier, today = names.fill_null("").unique(maintain_order=True).to_list(), list(self._stack.names)
        gone, new = [own for own in earlier if own not in today], [own for own in today if own not in earlier]
        numbers = {name: at for at, name in enumerate(today)}
        if len(gone) == len(new):
            numbers |= {old: numbers[name] for old, name in zip(gone, new, strict=True)}
        return np.asarray(names.fill_null("").replace_strict(numbers, default=-1, return_dtype=pl.Int64).to_numpy())

    def _places(self) -> Array:
        """By id and cells; by a source's own id; by cells; and by a row number with most of the cells."""
        stack, places, sources = self._stack, np.full(len(self._ids), -1), self._sources()
        cells = [
            pl.DataFrame({"source": own, "id": exact_keys(ids)}).with_columns(
                exact_keys(frame[name]).alias(str(at)) for at, name in enumerate(self._columns)
            )
            for frame, ids, own in ((self._frame, self._ids, sources), (stack.frame, stack.ids, stack.source_of))
        ]
        values = cells[0].columns[2:]

        def pairs(keys: list[str]) -> Array:
            is_free = places < 0, ~np.isin(np.arange(len(stack.ids)), places)
            turn = pl.int_range(pl.len()).over(keys).alias("turn")  # copies are paired in their order
            sides = (
                own.with_row_index().filter(free).select("index", *keys, turn)
                for own, free in zip(cells, is_free, strict=True)
            )
            return np.asarray(next(sides).join(next(sides), [*keys, "turn"])["index", "index_right"].to_numpy().T)

        def settle(found: Array) -> None:
            places[found[0]] = found[1]

        def are_alike(found: Array) -> Array:
            own, other = (side[values][rows].to_numpy() for side, rows in zip(cells, found, strict=True))
            both = (own != "") & (other != "")
            return np.asarray(2 * (both & (own == other)).sum(axis=1) > both.sum(axis=1))

        if not values:
            raise LikewiseError("`--previous` has none of the sources' columns, so it is the result of another job.")
        settle(pairs(["source", "id", *values]))
        by_id = pairs(["source", "id"])
        settle(by_id[:, ~np.array(stack.renumber)[stack.source_of[by_id[1]]]])
        settle(pairs(values))
        by_number = pairs(["source", "id"])
        settle(by_number[:, are_alike(by_number)])
        return places

    def votes(self, entities: Array, match: Matcher) -> pl.DataFrame:
        """`entity` and `earlier` for each row that is still there. `entities` has today's number for each row.

        An entity with no such row may have been typed anew, so the rows that are left over are matched.
        """
        earlier, now = np.flatnonzero(self.places >= 0), self.places[self.places >= 0]
        gone = np.flatnonzero(~self.entities.is_in(self.entities.gather(earlier).implode()))
        new = np.flatnonzero(~np.isin(entities, entities[now]))
        if len(gone) and len(new):
            parts = [name for own in self._stack.parts.values() for name in own]
            names = [name for name in self._columns if name not in parts]
            old_rows, new_rows = match(self._frame[gone, names], self._stack.frame[new, names])
            earlier, now = np.append(earlier, gone[old_rows]), np.append(now, new[new_rows])
        return pl.DataFrame({"entity": entities[now], "earlier": self.entities.gather(earlier)})

    def with_answers(self, given: Decisions) -> Decisions:
        """The earlier answers whose rows are still there, and today's, which overrule them."""
        if "answers" not in self._frame.columns:
            return given
        keys = as_text(self._frame["source"]) + ":" + self._ids if "source" in self._frame.columns else self._ids
        places, answers = dict(zip(keys, self.places.tolist(), strict=True)), dict[tuple[int, int], bool]()
        for place, cell in zip(self.places.tolist(), self._frame["answers"], strict=True):
            try:
                own = [(sorted((place, places.get(key, -1))), label) for key, label in json.loads(cell or "{}").items()]
            except (ValueError, AttributeError):
                raise LikewiseError(f"The column answers of `--previous` was changed, and holds {cell!r}.") from None
            answers |= {(row, other): label == "yes" for (row, other), label in own if row >= 0}
        answers |= {(row, other): same for row, other, same in zip(*(own.tolist() for own in given), strict=True)}
        rows, others = np.array(list(answers), np.int64).reshape(-1, 2).T
        return Decisions(rows, others, np.array(list(answers.values()), bool))


def answers_column(stack: Stack, decisions: Decisions) -> pl.Series:
    """For each row that was answered about: a JSON object from the other rows to yes or no."""
    answers: dict[int, dict[str, str]] = {}
    for row, other, same in zip(*(own.tolist() for own in decisions), strict=True):
        answers.setdefault(row, {})[stack.keys[other]] = "yes" if same else "no"
    cells = pl.Series("answers", [], pl.String).clear(len(stack.ids))
    return cells.scatter(list(answers), [json.dumps(own, ensure_ascii=False) for own in answers.values()])
