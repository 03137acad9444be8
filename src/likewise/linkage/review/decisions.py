"""Read a person's answers to "are these two rows the same thing?", as a spreadsheet saves them."""

import shlex
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from likewise.arrays import Array
from likewise.errors import LikewiseError
from likewise.io.read.sources import is_path, name_of, read_table
from likewise.linkage.review.answered_rows import AnsweredRows
from likewise.notices import counted, log
from likewise.pairs.labels import read_labels
from likewise.records.records import Records
from likewise.schema.headers import ANSWER_COLUMNS
from likewise.settings import Settings
from likewise.values.columns import column_named, find_column
from likewise.values.frames import as_text


class Decisions(NamedTuple):
    """The answered pairs, each once. With two tables, `others` count on from the last left row."""

    rows: Array
    others: Array
    same: Array

    def by_pair(self) -> dict[tuple[int, int], bool]:
        """Each pair's answer, in the order in which they were given."""
        return {(row, other): same for row, other, same in zip(*(own.tolist() for own in self), strict=True)}


class Answer(NamedTuple):
    """A yes or a no, and what a message calls the place where it was given."""

    same: bool
    where: str


def read_decisions(
    given: Any,
    sides: Sequence[Records],
    one_to_one: bool = False,
    hidden_id: str | None = None,
    may_be_gone: bool = False,
) -> Decisions:
    """`given` is None, a source, or a list of paths. Answers that contradict each other are refused.

    `hidden_id` is a column of ids that row numbers have replaced, so that a bare number may mean either.
    With `may_be_gone`, an answer whose row is not found is left out, with a notice.
    """
    is_list = isinstance(given, list | tuple) and all(map(is_path, given))
    answers: dict[tuple[int, int], Answer] = {}
    for source in given if is_list else [] if given is None else [given]:
        for pair, answer in _answers_in(source, sides, hidden_id, may_be_gone):
            if (earlier := answers.setdefault(pair, answer)).same != answer.same:
                raise _contradiction(earlier, answer)
    return consistent(answers, len(sides), one_to_one)


def consistent(answers: dict[tuple[int, int], Answer], tables: int, one_to_one: bool = False) -> Decisions:
    """The answers about the rows of one table or two. It refuses answers that contradict each other."""
    if tables == 1:
        _check_chains(answers)
    elif one_to_one:
        _check_single(answers)
    rows, others = np.array(list(answers), np.int64).reshape(-1, 2).T
    return Decisions(rows, others, np.array([answer.same for answer in answers.values()], bool))


def read_answers(source: Any) -> pl.DataFrame:
    """A table of answers, which has the columns id, other_id and label."""
    if isinstance(source, list | tuple) and isinstance(source[0], list | tuple):
        source = [dict(zip(ANSWER_COLUMNS, row, strict=False)) for row in source]
    frame = read_table(source, Settings.of({"text": ANSWER_COLUMNS}))
    if not all(find_column(name, frame.columns) for name in ANSWER_COLUMNS):
        raise LikewiseError(
            f"`--decisions` needs the columns id, other_id and label; {name_of(source)} lacks one of them."
        )
    return frame


def rows_in(frame: pl.DataFrame, sides: Sequence[Records]) -> AnsweredRows:
    """The rows of the tables that a table of answers is about."""
    ids = [
        as_text(frame[column_named(name, frame.columns)]).fill_null("").str.strip_chars() for name in ANSWER_COLUMNS[:2]
    ]
    return AnsweredRows(frame, ids, sides)


def _answers_in(
    source: Any, sides: Sequence[Records], hidden_id: str | None, may_be_gone: bool
) -> list[tuple[tuple[int, int], Answer]]:
    # In a file the header is row 1, as a spreadsheet shows it.
    frame, name, first_row = read_answers(source), name_of(source), 1 + is_path(source)
    labels, rows = read_labels(frame[column_named("label", frame.columns)], name, first_row), rows_in(frame, sides)
    places = {row: f"row {row + first_row} of {name}" for row in np.flatnonzero(~np.isnan(labels)).tolist()}
    unchecked = [where for row, where in places.items() if rows.is_by_number_alone(row)] if is_path(source) else []
    if unchecked and hidden_id:
        raise LikewiseError(
            f"The answer in {unchecked[0]} may go by the ids in {hidden_id!r}, which are hidden. "
            f"Add `--id {shlex.quote(hidden_id)}`, or name a new file."
        )
    found = []
    for row, where in places.items():
        with suppress(*[LikewiseError] * may_be_gone):
            found.append((rows.pair(row, where), Answer(bool(labels[row]), where)))
    if gone := len(places) - len(found):
        log.warning("Left out %s of %s, whose rows are gone or have changed.", counted(gone, "answer"), name)
    if unchecked:
        log.warning(
            "%s has %s with row numbers and no cells. They hold only if no row has moved since.",
            name,
            counted(len(unchecked), "answer"),
        )
    return found


def _contradiction(*answers: Answer) -> LikewiseError:
    listed = "; ".join(f"{'yes' if answer.same else 'no'} in {answer.where}" for answer in answers)
    return LikewiseError(f"These answers contradict each other: {listed}. Correct or clear one of them.")


def _check_chains(answers: dict[tuple[int, int], Answer]) -> None:
    """Refuse a no between two rows that a chain of yes answers connects."""
    same: dict[int, list[tuple[int, Answer]]] = defaultdict(list)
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


def _check_single(answers: dict[tuple[int, int], Answer]) -> None:
    """Refuse answers that give a row two partners, which `--one-to-one` forbids."""
    partners: dict[int, Answer] = {}
    for pair, answer in answers.items():
        for row in pair if answer.same else ():
            if partners.setdefault(row, answer) is not answer:
                raise _contradiction(partners[row], answer)
