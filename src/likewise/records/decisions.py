"""Read a person's answers to "are these two rows the same thing?", as a spreadsheet saves them."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from likewise.arrays import Array
from likewise.errors import LikewiseError
from likewise.io.read.sources import is_path, name_of, read_table
from likewise.records.records import Records
from likewise.settings import Settings
from likewise.values.columns import find_column
from likewise.values.frames import as_text

COLUMNS = ("id", "other_id", "label")
_LABELS = dict.fromkeys(("yes", "y", "1", "1.0", "true"), True) | dict.fromkeys(("no", "n", "0", "0.0", "false"), False)
_UNDECIDED = ("", "?", "skip", "maybe", "unsure")


class Decisions(NamedTuple):
    """The answered pairs, each once. With two tables, `others` count on from the last left row."""

    rows: Array
    others: Array
    same: Array


class _Answer(NamedTuple):
    same: bool
    where: str


def read_decisions(given: Any, sides: Sequence[Records], one_to_one: bool = False) -> Decisions:
    """`given` is None, a source, or a list of paths. Answers that contradict each other are refused."""
    is_list = isinstance(given, list | tuple) and all(map(is_path, given))
    answers: dict[tuple[int, int], _Answer] = {}
    for source in given if is_list else [] if given is None else [given]:
        for pair, answer in _answers_in(source, sides):
            if (earlier := answers.setdefault(pair, answer)).same != answer.same:
                raise _contradiction(earlier, answer)
    if len(sides) == 1:
        _check_chains(answers)
    elif one_to_one:
        _check_single(answers)
    rows, others = np.array(list(answers), np.int64).reshape(-1, 2).T
    return Decisions(rows, others, np.array([answer.same for answer in answers.values()], bool))


def _answers_in(source: Any, sides: Sequence[Records]) -> list[tuple[tuple[int, int], _Answer]]:
    if isinstance(source, list | tuple) and isinstance(source[0], list | tuple):
        source = [dict(zip(COLUMNS, row, strict=False)) for row in source]
    frame, name = read_table(source, Settings.of({"text": COLUMNS})), name_of(source)
    names = [column for own in COLUMNS if (column := find_column(own, frame.columns))]
    if len(names) < 3:
        raise LikewiseError(f"`--decisions` needs the columns id, other_id and label; {name} lacks one of them.")
    cells = pl.DataFrame(as_text(frame[own]).fill_null("").str.strip_chars() for own in names)
    left, right = _Ids(sides[0], cells[:, 0]), _Ids(sides[-1], cells[:, 1])
    found = []
    # In a file the header is row 1, as a spreadsheet shows it.
    for number, (first, second, label) in enumerate(cells.iter_rows(), 1 + is_path(source)):
        where = f"row {number} of {name}"
        if label.lower() in _UNDECIDED:
            continue
        if label.lower() not in _LABELS:
            raise LikewiseError(f"The label {label!r} in {where} is neither yes nor no. Correct or clear it.")
        row, other = left.position(first, where), right.position(second, where) + len(sides[0]) * (len(sides) - 1)
        if row == other:
            raise LikewiseError(f"In {where}, both ids are of the same row.")
        found.append(((min(row, other), max(row, other)), _Answer(_LABELS[label.lower()], where)))
    return found


class _Ids:
    """A spreadsheet saves the id 007 as 7, and 1.10 as 1.1."""

    def __init__(self, records: Records, names: pl.Series) -> None:
        self._ids = records.spelled_ids.str.strip_chars()
        named = (self._ids.is_in(names.implode()) & self._ids.is_first_distinct()).arg_true()
        self._positions: dict[str, int] = dict(zip(self._ids.gather(named), named, strict=True))

    def position(self, name: str, where: str) -> int:
        if (found := self._positions.get(name)) is not None:
            return found
        number = pl.Series([name]).cast(pl.Float64, strict=False)[0]
        # It also rounds a long number, and what is left may be the id of another row.
        if number is not None and abs(number) < 1e11 and "e" not in name.lower():
            alike = (self._ids.cast(pl.Float64, strict=False) == number).arg_true()
            if len(alike) == 1:
                return int(alike[0])
        hint = " If a spreadsheet has changed it, review in an .xlsx file, where ids stay text." * (number is not None)
        raise LikewiseError(f"In {where}, {name!r} is not the id of one row.{hint}")


def _contradiction(*answers: _Answer) -> LikewiseError:
    listed = "; ".join(f"{'yes' if answer.same else 'no'} in {answer.where}" for answer in answers)
    return LikewiseError(f"These answers contradict each other: {listed}. Correct or clear one of them.")


def _check_chains(answers: dict[tuple[int, int], _Answer]) -> None:
    """A row cannot differ from one that a chain of yeses makes it the same as."""
    same: dict[int, list[tuple[int, _Answer]]] = defaultdict(list)
    for (row, other), answer in answers.items():
        if answer.same:
            same[row].append((other, answer))
            same[other].append((row, answer))
    for (row, other), answer in answers.items():
        paths, waiting = {row: [answer]}, [row] * (not answer.same)
        for reached in waiting:
            for further, step in same[reached]:
                if further not in paths:
                    paths[further] = [*paths[reached], step]
                    waiting.append(further)
        if other in paths:
            raise _contradiction(*paths[other])


def _check_single(answers: dict[tuple[int, int], _Answer]) -> None:
    """One to one, a row has one partner at most."""
    partners: dict[int, _Answer] = {}
    for pair, answer in answers.items():
        for row in pair if answer.same else ():
            if partners.setdefault(row, answer) is not answer:
                raise _contradiction(partners[row], answer)
