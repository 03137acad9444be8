"""Read a column as numbers or dates, however people spelled them."""

import re
from typing import NamedTuple

import numpy as np
import polars as pl

from likewise.arrays import Array
from likewise.errors import LikewiseError
from likewise.notices import counted, log
from likewise.values.dates import DATE_LIKE, days_of
from likewise.values.frames import as_text

_AMOUNT = re.compile(r"([^\d.,]*)((?:\d[\d.,' ]*\d|\d|[.,]\d+)(?:e[+-]?\d+)?)(\D*)")
_DASHES = r"[\p{Pd}−˗➖]"
# A bare 90 beside 90 min is minutes too. These units change a number's size or sign, so a bare one cannot share them.
_SIZE_OR_SIGN = re.compile(
    r"\b(k|mn?|mio|bn?|thousand|(m|b|tr)illion|lakh|crore|cr|dr|db|credit|debit|minu|neg|negative)\b|[千万萬億亿△▲▼]|<.*>"
)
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
    """The whole column decides between 1,5 and 1,500, or day and month. Ambiguous columns are refused."""
    if column.dtype in (pl.Date, pl.Datetime):
        return Numbers(column.cast(pl.Datetime("us")).dt.epoch("s").cast(pl.Float64).to_numpy() / 86400, True)
    if column.dtype.is_numeric() or column.dtype == pl.Boolean:
        return Numbers(_finite(column))
    cells = as_text(column).str.normalize("NFKC").str.replace_all(_DASHES, "-").str.strip_chars()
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


class _Amount(NamedTuple):
    digits: str
    unit: str
    minus: bool  # before the digits
    accounting: bool  # parentheses around the digits, or a minus after them


def _amount(cell: str, name: str) -> _Amount:
    match = _AMOUNT.fullmatch(" ".join(cell.lower().replace("’", "'").split()))
    if not match or len(re.findall("[+-]", match[1])) > 1:
        raise LikewiseError(f"{cell!r} in the column {name!r} is not a number or a date. Correct or clear that cell.")
    before, digits, after = match.groups()
    after = re.sub(r"^[.,]-+", "", after)  # 700,- is 700 with no cents
    after, trailing = re.subn(r"^-(?!\w)|-$", "", after)  # but 5-star is no negative number
    enclosed = before.count("(") > before.count(")") and ")" in after
    unit = " ".join(re.sub(r"[()+.-]", " ", f"{before} {after}").split()).removesuffix("s")
    return _Amount(digits, unit, "-" in before, enclosed or bool(trailing))


def _amounts(cells: list[str], name: str) -> list[float]:
    amounts = [_amount(cell, name) for cell in cells]
    units: dict[str, str] = {}
    for cell, amount in zip(cells, amounts, strict=True):
        units.setdefault(amount.unit, cell)
    if not any(map(_SIZE_OR_SIGN.search, units)):
        units.pop("", None)
    if len(units) > 1:
        examples = " and ".join(map(repr, list(units.values())[:2]))
        raise LikewiseError(f"The column {name!r} mixes units: {examples}. Bring them to one unit.")
    # Film lists write a year as (1995), and a series that still runs as 2019-.
    marked = next((cell for cell, amount in zip(cells, amounts, strict=True) if amount.accounting), None)
    are_years = not units and all(re.fullmatch(r"(18|19|20)\d\d", amount.digits) for amount in amounts)
    if marked and are_years and not re.search("year|date|release", name.lower()):
        raise LikewiseError(
            f"{marked!r} in the column {name!r} is ambiguous: a year or a negative amount? "
            "Write it as plain digits, with a minus in front if it is negative."
        )
    mark = _decimal_mark([amount.digits for amount in amounts], name)
    sizes = [float(re.sub(rf"[^\de+\-{mark}]", "", amount.digits).replace(",", ".")) for amount in amounts]
    return [
        -size if amount.minus or (amount.accounting and not are_years) else size
        for size, amount in zip(sizes, amounts, strict=True)
    ]


def _decimal_mark(digits: list[str], name: str) -> str:
    misfits = {mark: next((d for d in digits if not form.fullmatch(d)), None) for mark, form in _FORMS.items()}
    if misfits["."] and misfits[","]:
        examples = " and ".join(map(repr, dict.fromkeys(misfits.values())))
        raise LikewiseError(f"The column {name!r} mixes number formats: {examples}. Use one format.")
    if misfits["."] or misfits[","]:
        return "," if misfits["."] else "."
    # Every mark has three digits after it. A point is then taken for decimals, and a comma for thousands.
    marks = {mark for number in digits for mark in ".," if mark in number}
    if len(marks) > 1:
        raise LikewiseError(f"In the column {name!r}, either the point or the comma may mark decimals. Use only one.")
    return "."
