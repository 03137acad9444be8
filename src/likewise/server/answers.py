"""The decisions file that reviewers share. It is the only file that the service changes."""

import os
import zipfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

import polars as pl
from filelock import FileLock, Timeout

from likewise.errors import LikewiseError
from likewise.io.read.folders import table_files, would_be_read
from likewise.io.write.editing import SUFFIXES, Editable, editable
from likewise.io.write.writing import replacing
from likewise.linkage.review.answered_cells import OWN_COLUMNS, REVIEWER, UNSEEN, cells_of
from likewise.linkage.review.answered_rows import may_renumber
from likewise.linkage.review.decisions import Decisions, read_answers, read_decisions, rows_in
from likewise.linkage.review.questions import Pair, Review
from likewise.schema.headers import ANSWER_COLUMNS
from likewise.store.container import is_index
from likewise.values.columns import find_column

_SECONDS_TO_WAIT = 20


class AnswerFile:
    """Each change reads the file anew under a lock that other services take too, and replaces it whole."""

    def __init__(self, path: Path, sources: Sequence[str], hides: bool, hidden_id: str | None, is_live: bool) -> None:
        """The file may not be one of the `sources`, and gets no wider permissions than they have.

        The service `hides` columns or not. `hidden_id` is the column of ids that it has replaced by row numbers.
        If the collection `is_live`, rows may leave it, and the answers about them are passed over.
        """
        _check_target(path, sources)
        self.path, self._sources, self._hides, self._hidden_id = path, sources, hides, hidden_id
        self._is_live, target = is_live, path.resolve()
        self._lock = FileLock(target.with_name(f".{target.name}.lock"), timeout=_SECONDS_TO_WAIT)

    @property
    def is_new(self) -> bool:
        """Whether nothing has been written to it yet."""
        return not (self.path.exists() and self.path.stat().st_size)

    def check(self, review: Review) -> Decisions:
        """As `read`, but it also refuses a file that cannot be edited."""
        with self._locked():
            decisions = self.read(review)
            self._table()
            return decisions

    def read(self, review: Review) -> Decisions:
        """The answers so far."""
        with self._locked():
            return self._decisions(None if self.is_new else self.path, review)

    def answer(self, review: Review, pair: Pair, reviewer: str, same: bool, replace: bool) -> None:
        """Save an answer to disk: in the pair's row if that is unlabelled or this reviewer's, or else in a new row.

        Only with `replace` does it take the place of another reviewer's answer that differs.
        """
        with self._locked():
            expected = self.read(review).by_pair()
            table, header = self._table(), self._header()
            rows = _rows_of(table, header, review, pair)
            if expected.get(pair, same) != same:
                if not replace and any(label and by != reviewer for label, by in rows.values()):
                    raise LikewiseError(
                        f"That contradicts the answer {'no' if same else 'yes'} that this pair was given elsewhere, "
                        "as in another tab. It can be changed among the earlier answers."
                    )
                _clear(table, rows)
                rows = dict.fromkeys(rows, ("", ""))
            review.decisions(expected | {pair: same})
            free = [at for at, (label, by) in rows.items() if by == reviewer]
            free += [at for at, (label, by) in rows.items() if not (label or by)]
            row = free[0] if free else len(table.rows(()))
            ids = {} if free else dict(zip(ANSWER_COLUMNS, review.ids(pair), strict=False))
            table.put(row, ids | {"label": "yes" if same else "no", REVIEWER: reviewer})
            if any(map(may_renumber, review.sides)):
                self._keep_cells(table, header, row, review, pair)
            self._save(table, review, expected | {pair: same})

    def undo(self, review: Review, ids: tuple[str, str], reviewer: str, replace: bool) -> bool:
        """Clear this reviewer's answer to a pair, or with `replace` anyone's, and say whether there was one."""
        with self._locked():
            pair, table = review.pair(*ids), self._table()
            expected = {own: same for own, same in self.read(review).by_pair().items() if own != pair}
            rows = _rows_of(table, self._header(), review, pair) if pair else _rows_named(table, ids)
            own_rows = [at for at, (label, by) in rows.items() if by == reviewer or (replace and label)]
            if own_rows:
                _clear(table, own_rows)
                self._save(table, review, expected)
            return bool(own_rows)

    def _table(self) -> Editable:
        if not self.is_new and zipfile.is_zipfile(self.path):
            with zipfile.ZipFile(self.path) as book:
                if any(name.startswith("xl/drawings/drawing") for name in book.namelist()):
                    raise LikewiseError(
                        f"{self.path.name} has pictures or charts, which saving an answer could lose. "
                        "Use a copy without them."
                    )
        return editable(self.path, self.is_new, ANSWER_COLUMNS)

    def _header(self) -> list[str]:
        return list(ANSWER_COLUMNS) if self.is_new else read_answers(self.path).columns

    def _keep_cells(self, table: Editable, header: list[str], row: int, review: Review, pair: Pair) -> None:
        """Write the pair's cells into a row that has none, so that it can be found after the table has changed."""
        ids, pair_ids = table.rows(ANSWER_COLUMNS[:2])[row], [each.strip() for each in review.ids(pair)]
        positions = review.positions(pair)[:: -1 if len(review.sides) == 1 and ids == pair_ids[::-1] else 1]
        cells = cells_of(header, review.sides, positions)
        if not any(table.rows(list(cells))[row]):
            others = [name for name in header if self._hides and not find_column(name, OWN_COLUMNS)]
            unseen = {name: UNSEEN for name, cell in zip(others, table.rows(others)[row], strict=True) if not cell}
            table.put(row, unseen | {name: _as_plain_text(cell) for name, cell in cells.items()})

    def _save(self, table: Editable, review: Review, expected: dict[Pair, bool]) -> None:
        """Write a new file. It replaces the old one only if the `expected` answers can be read back from it."""
        if self.path.exists() and not os.access(self.path, os.W_OK):
            raise LikewiseError(f"{self.path.name} is read-only.")
        with replacing(self.path, self._sources) as draft:
            table.save(draft)
            if not expected.items() <= self._decisions(draft, review).by_pair().items():
                raise LikewiseError(f"{self.path.name} would lose an answer if it were changed. Use a plain CSV file.")
        if os.name == "posix":  # the new name is durable only once its folder is
            folder = os.open(self.path.resolve().parent, os.O_RDONLY)
            try:
                os.fsync(folder)
            finally:
                os.close(folder)

    def _decisions(self, path: Path | None, review: Review) -> Decisions:
        try:
            return read_decisions(path, review.sides, hidden_id=self._hidden_id, may_be_gone=self._is_live)
        except LikewiseError as error:
            raise LikewiseError(error.template.replace(str(path), self.path.name)) from None

    @contextmanager
    def _locked(self) -> Iterator[None]:
        try:
            with self._lock:
                yield
        except Timeout:
            raise LikewiseError(f"Another service is holding {self.path.name}. Try again.") from None
        except OSError as error:
            raise LikewiseError(f"{self.path.name} cannot be used: {error.strerror}.") from None


def _check_target(path: Path, sources: Sequence[str]) -> None:
    files = [Path(file).expanduser() for source in sources for file in table_files(source) or [source]]
    is_read = path.exists() and any(file.exists() and file.samefile(path) for file in files)
    if is_read or is_index(path) or any(would_be_read(path, source) for source in sources):
        raise LikewiseError(f"`--decisions` is written to, so {path} may not be a source or an index. Name another.")
    if path.suffix.lower() not in SUFFIXES or (path.exists() and not path.is_file()):
        raise LikewiseError(f"The page cannot write to {path}. `--decisions` takes a file in {', '.join(SUFFIXES)}.")
    if not path.parent.is_dir():
        raise LikewiseError(f"There is no folder {str(path.parent)!r} for `--decisions`. Make it first.")


def _clear(table: Editable, rows: Iterable[int]) -> None:
    for at in rows:
        table.put(at, {"label": "", REVIEWER: ""})


def _as_plain_text(cell: str) -> str:
    """The cell, with a quote in front if a spreadsheet would run it as a formula."""
    return "'" + cell if cell.startswith(tuple("=+-@")) else cell


def _rows_of(table: Editable, header: list[str], review: Review, pair: Pair) -> dict[int, tuple[str, str]]:
    """The label and the reviewer in each row that is about a pair."""
    answered = rows_in(pl.DataFrame(table.rows(header), dict.fromkeys(header, pl.String), orient="row"), review.sides)
    found = {}
    for at, (label, reviewer) in enumerate(table.rows(("label", REVIEWER))):
        with suppress(LikewiseError):  # a row with no label may be about rows that are gone
            if answered.pair(at, "") == pair:
                found[at] = label, reviewer
    return found


def _rows_named(table: Editable, ids: tuple[str, str]) -> dict[int, tuple[str, str]]:
    """As `_rows_of`, for a pair of which a row is gone."""
    rows = enumerate(table.rows((*ANSWER_COLUMNS, REVIEWER)))
    return {at: (label, by) for at, (own, other, label, by) in rows if {own, other} == set(ids)}
