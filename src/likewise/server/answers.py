"""The decisions file that reviewers share. It is the only file that the service changes."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from likewise.errors import LikewiseError
from likewise.io.read.folders import table_files, would_be_read
from likewise.io.write.editing import SUFFIXES, Editable, editable
from likewise.io.write.writing import replacing
from likewise.jobs.reviewing import Pair, Review
from likewise.records.decisions import COLUMNS, Decisions, read_decisions
from likewise.store.container import is_index

_REVIEWER = "answered_by"
_SECONDS_TO_WAIT = 20


class AnswerFile:
    """Each change reads the file anew under a lock that other services take too, and replaces it whole."""

    def __init__(self, path: Path, sources: Sequence[str]) -> None:
        """The file may not be one of the `sources`, and gets no wider permissions than they have."""
        _check_target(path, sources)
        self.path, self._sources = path, sources
        target = path.resolve()
        self._lock = FileLock(target.with_name(f".{target.name}.lock"), timeout=_SECONDS_TO_WAIT)

    @property
    def is_new(self) -> bool:
        """Whether nothing has been written to it yet."""
        return not (self.path.exists() and self.path.stat().st_size)

    def check(self, review: Review) -> None:
        """Refuse a file that the command would refuse, or that cannot be edited."""
        with self._locked():
            self.read(review)
            editable(self.path, self.is_new, COLUMNS)

    def read(self, review: Review) -> Decisions:
        """The answers so far."""
        with self._locked():
            return self._decisions(None if self.is_new else self.path, review)

    def answer(self, review: Review, pair: Pair, reviewer: str, same: bool) -> None:
        """Label the pair's row if it is free, or else add a row. It is on the disk when this returns."""
        with self._locked():
            expected = _by_pair(self.read(review))
            table = editable(self.path, self.is_new, COLUMNS)
            rows = _rows_of(table, review, pair)
            free = [at for at, (label, by) in rows.items() if by == reviewer]
            free += [at for at, (label, by) in rows.items() if not (label or by)]
            cells = {"label": "yes" if same else "no", _REVIEWER: reviewer}
            if free:
                table.put(free[0], cells)
            else:
                table.put(len(table.rows(())), dict(zip(COLUMNS, review.ids(pair), strict=False)) | cells)
            self._save(table, review, expected | {pair: same})

    def undo(self, review: Review, pair: Pair, reviewer: str) -> bool:
        """Clear this reviewer's answer to a pair, and say whether there was one."""
        with self._locked():
            expected = {own: same for own, same in _by_pair(self.read(review)).items() if own != pair}
            table = editable(self.path, self.is_new, COLUMNS)
            own_rows = [at for at, (_, by) in _rows_of(table, review, pair).items() if by == reviewer]
            for at in own_rows:
                table.put(at, {"label": "", _REVIEWER: ""})
            if own_rows:
                self._save(table, review, expected)
            return bool(own_rows)

    def _save(self, table: Editable, review: Review, expected: dict[Pair, bool]) -> None:
        """The new file takes the place of the old only if the command would read the `expected` answers in it."""
        if self.path.exists() and not os.access(self.path, os.W_OK):
            raise LikewiseError(f"{self.path.name} is read-only.")
        with replacing(self.path, self._sources) as draft:
            table.save(draft)
            if not expected.items() <= _by_pair(self._decisions(draft, review)).items():
                raise LikewiseError(f"{self.path.name} would lose an answer if it were changed. Use a plain CSV file.")
        if os.name == "posix":  # the new name is durable only once its folder is
            folder = os.open(self.path.resolve().parent, os.O_RDONLY)
            try:
                os.fsync(folder)
            finally:
                os.close(folder)

    def _decisions(self, path: Path | None, review: Review) -> Decisions:
        try:
            return read_decisions(path, review.sides)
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


def _by_pair(decisions: Decisions) -> dict[Pair, bool]:
    return {(row, other): same for row, other, same in zip(*(own.tolist() for own in decisions), strict=True)}


def _rows_of(table: Editable, review: Review, pair: Pair) -> dict[int, tuple[str, str]]:
    """The label and the reviewer in each row that is about a pair."""
    ids = [each.strip() for each in review.ids(pair)]
    orders = [ids] if len(review.sides) > 1 else [ids, ids[::-1]]
    return {at: (row[2], row[3]) for at, row in enumerate(table.rows((*COLUMNS, _REVIEWER))) if row[:2] in orders}
