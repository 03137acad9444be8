"""Read a column as numbers or dates, however people spelled them."""

import re
from typing import NamedTuple

import numpy as np
import polars as pl

from likewise.arrays import Array
from likewise.errors import LikewiseError
from likewise.notices import counted, log
from likewise.tables.dates import DATE_LIKE, days_of
from likewise.tables.frames import as_text

_AMOUNT = re.compile(r"([^\d+.,-]*)([+-]?)([^\d+.,-]*)((?:\d[\d.,' ]*\d|\d|[.,]\d+)(?:e[+-]?\d+)?)(\D*)")
_PLAIN = r"^[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?$"
_SPREADSHEET_ERROR = r"^#.*/0!$|^Err:\d+$"  # those that hold a digit, such as #DIV/0!
# For each decimal mark, the numbers that can be read with it.
_FORMS = {
    ".": re.compile(r"(\d*|[1-9]\d{0,2}([,' ]\d{2,3})*[,' ]\d{3})(\.\d+)?(e[+-]?\d+)?"),
    ",": re.compile(r"(\d*|[1-9]\d{0,2}([.' ]\d{3})+)(,\d+)?(e[+-]?\d+)?"),
}


class Numbers(NamedTuple):
    """NaN stands for an empty cell. Dates are days since 1970."""

    values: Array
    are_dates: bool = False


def read_numbers(column: pl.Series, quiet: bool = False) -> Numbers:
    """The whole column decides between 1,5 and 1,500, or day and month. What it leaves open is refused."""
    if column.dtype in (pl.Date, pl.Datetime):
        return Numbers(column.cast(pl.Datetime("us")).dt.epoch("s").cast(pl.Float64).to_numpy() / 86400, True)
    if column.dtype.is_numeric() or column.dtype == pl.Boolean:
        return Numbers(_finite(column))
    cells = as_text(column).str.normalize("NFKC").str.strip_chars()
    is_value = (cells.str.contains("[0-9]") & ~cells.str.contains(_SPREADSHEET_ERROR)).fill_null(False)
    words = cells.filter(~is_value & (cells != ""))
    if len(words) and not is_value.any():
        raise LikewiseError(f"The column {column.name!r} holds no numbers or dates, but values like {words[0]!r}.")
    if len(words) and not quiet:
        log.warning("Took %s of %r, such as %r, as empty.", counted(len(words), "cell"), column.name, words[0])
    cells = cells.set(~is_value, None)
    _refuse_if_thousands_or_decimals(cells.drop_nulls())
    if cells.str.contains(_PLAIN).all():
        return Numbers(_finite(cells))
    distinct = cells.drop_nulls().unique(maintain_order=True)
    are_dates = bool(distinct.str.contains(DATE_LIKE).any())
    values = (days_of if are_dates else _amounts)(distinct.to_list(), column.name)
    return Numbers(_finite(cells.replace_strict(distinct, values, default=None, return_dtype=pl.Float64)), are_dates)


def _refuse_if_thousands_or_decimals(cells: pl.Series) -> None:
    """1.234 beside 950 may be thousands, and 1,234 beside 2 may be decimals."""
    digits = cells.str.extract(r"(\d[\d.,]*)")
    marked = digits.filter(digits.str.contains(r"[.,]\d"))
    bare = digits.filter(~digits.str.contains(r"[.,]\d")).str.len_chars().to_numpy()
    for mark, suspicious in (("[.]", (bare == 3).any() and bare.max() == 3), (",", len(bare) and bare.max() == 1)):
        if suspicious and len(marked) and marked.str.contains(rf"^[1-9]\d{{0,2}}{mark}\d{{3}}$").all():
            raise LikewiseError(
                f"{marked[0]!r} in the column {cells.name!r} is ambiguous: thousands or decimals? "
                "Write thousands with no separator."
            )


def _finite(column: pl.Series) -> Array:
    values = column.cast(pl.Float64, strict=False).to_numpy()
    return np.where(np.isfinite(values), values, np.nan)


def _amounts(cells: list[str], name: str) -> list[float]:
    signs, digits = [], []
    units: dict[str, str] = {}
    bare = ""
    for cell in cells:
        plain = " ".join(cell.lower().replace("−", "-").replace("’", "'").split())
        match = _AMOUNT.fullmatch(f"-{plain[1:-1]}" if plain[0] + plain[-1] == "()" and "." in plain else plain)
        if not match:
            raise LikewiseError(f"{cell!r} in the column {name!r} is not a number or a date. Mend or empty that cell.")
        signs.append(-1 if match[2] == "-" else 1)
        digits.append(match[4])
        if unit := (match[1] + match[3] + match[5]).strip(" .()").removesuffix("s"):
            units.setdefault(unit, cell)
        else:
            bare = cell
    # A bare 90 beside 90 min is minutes too, but a bare 900 beside 1.2k is not thousands.
    if bare and any(re.fullmatch(r"\W*(k|m|bn?|[mb]illion)\W*", unit) for unit in units):
        units[""] = bare
    if len(units) > 1:
        examples = " and ".join(map(repr, list(units.values())[:2]))
        raise LikewiseError(f"The column {name!r} mixes units: {examples}. Bring them to one unit.")
    mark = _decimal_mark(digits, name)
    return [s * float(re.sub(rf"[^\de+\-{mark}]", "", d).replace(",", ".")) for s, d in zip(signs, digits, strict=True)]


def _decimal_mark(digits: list[str], name: str) -> str:
    misfits = {mark: next((d for d in digits if not form.fullmatch(d)), None) for mark, form in _FORMS.items()}
    if misfits["."] and misfits[","]:
        examples = " and ".join(map(repr, dict.fromkeys(misfits.values())))
        raise LikewiseError(f"The column {name!r} has no one way to write numbers: {examples}. Spell them alike.")
    if misfits["."] or misfits[","]:
        return "," if misfits["."] else "."
    # Every mark has three digits after it. A point is then taken for decimals, and a comma for thousands.
    marks = {mark for number in digits for mark in ".," if mark in number}
    if len(marks) > 1:
        raise LikewiseError(f"In the column {name!r}, either the point or the comma may mark decimals. Use only one.")
    return "."
