"""Read a person's labels of pairs, and tell whether a file holds any."""

import re
from pathlib import Path

import numpy as np
import polars as pl

from likewise.arrays import Array
from likewise.errors import LikewiseError
from likewise.io.formats import XLSX, format_of
from likewise.io.read.sources import read_batches
from likewise.notices import silenced
from likewise.schema import headers
from likewise.settings import Settings
from likewise.values.columns import column_key, find_column, first_column
from likewise.values.frames import as_text, without_columns

_YES = ("yes", "y", "true", "t", "match", "same", "duplicate")
_NO = ("no", "n", "false", "f", "no match", "non-match", "different", "distinct")
_UNDECIDED = ("", "?", "skip", "maybe", "unsure")
_HEAD_BYTES = 1 << 16


def label_column(frame: pl.DataFrame) -> pl.Series | None:
    """The column of labels. One with a twin, such as `match` beside `other_match`, belongs to the items."""
    return first_column(
        without_columns(frame, [n for n in frame.columns if f"other_{n}" in frame.columns]), headers.LABELS
    )


def as_digits(labels: pl.Series) -> pl.Series:
    """The labels as text, with 1 for a yes, 0 for a no, and null where nothing is decided."""
    digits = dict.fromkeys(_YES, "1") | dict.fromkeys(_NO, "0") | dict.fromkeys(_UNDECIDED)
    return as_text(labels).str.strip_chars().str.to_lowercase().replace(digits)


def read_labels(labels: pl.Series, name: str, first_row: int, graded: bool = False) -> Array:
    """1 for a yes, 0 for a no and NaN for neither, or with `graded` also another number. Other labels are refused."""
    digits = as_digits(labels)
    values = digits.str.replace(",", ".").cast(pl.Float64, strict=False).to_numpy()
    is_known = np.isfinite(values) if graded else np.isin(values, (0, 1))
    for row in np.flatnonzero(~is_known & digits.is_not_null().to_numpy()).tolist():
        raise LikewiseError(
            f"The label {as_text(labels)[row].strip()!r} in row {row + first_row} of {name} is neither yes nor no. "
            "Correct or clear it."
        )
    return values


def holds_answers(path: Path) -> bool:
    """Whether a file, or any sheet of it, is a table of id and other_id in which a pair has a label."""
    form = format_of(path.suffix.lower())
    if not path.is_file():
        return False
    if form.is_text or not form.reader:
        with path.open("rb") as stream:  # a result may be large, so it is read only if it starts as answers do
            head = re.sub(rb"[^a-z]", b"", stream.read(_HEAD_BYTES).lower())
        if b"otherid" not in head or not any(column_key(name).encode() in head for name in headers.LABELS):
            return False
    with silenced():
        for sheet in _sheets(path) if form is XLSX else [None]:
            try:
                if _table_holds_answers(path, sheet):
                    return True
            except LikewiseError:  # an empty sheet, or answers with a slip such as an open quote
                if form.is_text:
                    return True
    return False


def _sheets(path: Path) -> list[str]:
    import fastexcel

    try:
        return fastexcel.read_excel(path).sheet_names
    except fastexcel.FastExcelError:
        return []


def _table_holds_answers(path: Path, sheet: str | None) -> bool:
    for batch in read_batches(path, Settings.of({"text": ("other_id", "label"), "sheet": sheet})):
        labels, other_id = label_column(batch), find_column("other_id", batch.columns)
        if labels is None or other_id is None:
            return False
        # In another place than `--review` gives it, the column may be the items' own, which `--show` has added.
        is_in_place = batch.get_column_index(labels.name) == batch.get_column_index(other_id) + 1
        if (as_text(labels).str.strip_chars() != "" if is_in_place else as_digits(labels).is_in(["0", "1"])).any():
            return True
    return False
