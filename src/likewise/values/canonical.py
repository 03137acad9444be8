"""One spelling for the cells of a column that hold the same value. Two different values never get the same one."""

from collections.abc import Callable
from contextlib import suppress

import polars as pl

from likewise.errors import LikewiseError
from likewise.values.dates import DATE_LIKE, moments_of
from likewise.values.frames import as_text
from likewise.values.markup import without_html
from likewise.values.numbers import read_numbers

# What people and programs write where they have no value. "None", "Na" and "Nan" can be an option or a name.
_PLACEHOLDER = r"^(?:NA|NaN|nan|(?i:#?n/a|null|unknown|tbd)|[-?.]+)$"
# A float holds 15 digits exactly.
_AMOUNT = r"^[-+(\p{Sc} ]*(?:\d[.,' ]?){0,14}\d[-)%\p{Sc} ]*$"
_PHONE = r"^(?:\+ ?|\(\+?)?(?:\d[-./() ]{0,3}){6,16}\d(?: ?(?:x|ext\.?) ?\d+)?$"
# Such a cell is not a phone number, even if it has enough digits: a decimal number or an IP address.
_NOT_A_PHONE = r"^\+?\d+\.\d+$|^\d{1,3}(?:\.\d{1,3}){3}$"
_COUNTRY_CODE_DIGITS = (1, 2, 3)
_LONGEST_DATE = 60  # characters
# In an e-mail address, a link or a path, every mark counts.
LOCATOR = r"^\S*(?:@|\w/\w\S*/|^/|\\)\S*$"
# It stands between the readings of a date such as 3/4/2024, if the column does not show which is meant.
EITHER = "\n"


def folded(column: pl.Series) -> pl.Series:
    """The cells as a reader sees them, in lower case and with single spaces. Null stands for no value.

    A placeholder such as n/a is no value in a column of mostly distinct values. Among categories it is one of them.
    """
    cells = as_text(column)
    if column.dtype == pl.String:
        cells = without_html(cells).str.normalize("NFKC").str.replace_all(r"\p{Cf}", "")
    cells = cells.str.replace_all(r"\s{2,}|[^\S ]", " ").str.strip_chars()
    is_empty = (cells == "").fill_null(True)
    is_placeholder = cells.str.contains(_PLACEHOLDER).fill_null(False)
    if is_placeholder.any():
        values = cells.filter(~is_empty & ~is_placeholder)
        if 2 * values.n_unique() > len(values):
            is_empty |= is_placeholder
    # By way of upper case, ß meets SS, and the Turkish ı meets I.
    cells = cells.set(is_empty, None).str.to_uppercase().str.to_lowercase()
    return cells.str.replace_all(r"[\p{Pd}−]", "-").str.replace_many(["’", "i\u0307", "ς"], ["'", "i", "σ"])


def canonical(cells: pl.Series) -> pl.Series:
    """For `folded` cells: the same text for one date, amount or phone number, or for the same letters and digits."""
    distinct = cells.drop_nulls().unique()
    # Among cells that are all written alike, a difference in the digits is a difference in the value.
    if distinct.str.replace_all(r"\d", "9").n_unique() <= 1:
        return cells
    spelled = distinct.clear(len(distinct))
    parsers: tuple[Callable[[pl.Series], pl.Series], ...] = _moments, _phones, _amounts
    if 2 * distinct.str.contains(r"\d").sum() > len(distinct):
        for parse in parsers:
            if 2 * (parsed := parse(distinct)).count() > len(distinct):
                spelled = parsed
                break
    plain = distinct.zip_with(distinct.str.contains(LOCATOR), unspaced(without_punctuation(distinct)))
    return cells.replace_strict(distinct, spelled.fill_null(plain), default=None, return_dtype=pl.String)


def without_punctuation(cells: pl.Series) -> pl.Series:
    """With a space for each mark that only separates words. Those of 1.5, 1,5, -5 and A- stay."""
    cells = cells.str.replace_all(r"(\p{L})'+", "$1").str.replace_all(r"[.,]+(\D|$)", " $1")
    for _ in range(2):  # the matches in a-b-c overlap
        cells = cells.str.replace_all(r"([\p{L}\p{M}])[-,](\w)|(\d)-(\p{L})", "${1}${3} ${2}${4}")
    return cells


def unspaced(cells: pl.Series) -> pl.Series:
    """Without spaces, except between two digits."""
    return cells.str.replace_all(r" +(\D|$)", "$1").str.replace_all(r"(^|\D) +", "$1")


def _moments(cells: pl.Series) -> pl.Series:
    """The dates and times. The column decides between day first and month first, and between two centuries."""
    dated = cells.str.contains(rf"{DATE_LIKE}|^\d\d?:\d\d|^(?:1[5-9]|20)\d\d[01]\d[0-3]\d$")
    dated &= cells.str.len_bytes() <= _LONGEST_DATE
    if 2 * dated.sum() <= len(cells):
        return cells.clear(len(cells))
    readings = [moments_of(cell) for cell in cells.filter(dated)]
    shown = [any(own[order] and not own[1 - order] for own in readings) for order in (0, 1)]
    orders = [order for order in (0, 1) if shown[order] or not any(shown)]
    choices = [set().union(*(own[order] for order in orders)) for own in readings]
    certain = {day for days in choices if len(days) == 1 for day in days}
    # A cell that can be read in several ways takes the one that the column also has in a plain form.
    spelled = [EITHER.join(f"day {day}" for day in sorted(days & certain or days)) or None for days in choices]
    return cells.clear(len(cells)).scatter(dated.arg_true(), pl.Series(spelled, dtype=pl.String))


def _amounts(cells: pl.Series) -> pl.Series:
    """The numbers, if the column reads as amounts of one unit."""
    amounts = cells.set(~cells.str.contains(_AMOUNT), None)
    with suppress(LikewiseError):
        values, are_dates = read_numbers(amounts, quiet=True)
        if not are_dates:
            return "= " + as_text(pl.Series(values + 0.0))
    return cells.clear(len(cells))


def _phones(cells: pl.Series) -> pl.Series:
    """The digits of phone numbers. A country code is left out if the column has that number without one too."""
    phones = cells.set(~cells.str.contains(_PHONE) | cells.str.contains(_NOT_A_PHONE), None)
    digits = phones.str.replace("(0)", "", literal=True).str.replace_all(r"[^\dx]", "").str.strip_chars_start("0")
    is_abroad = phones.str.contains(r"^\(?(?:\+|00)").fill_null(False)
    at_home = digits.filter(~is_abroad).drop_nulls().implode()
    national = digits.clear(len(digits))
    for length in _COUNTRY_CODE_DIGITS if is_abroad.any() else ():
        rest = digits.str.slice(length).str.strip_chars_start("0")
        national = national.fill_null(rest.set(~(is_abroad & rest.is_in(at_home)).fill_null(False), None))
    # If two countries have the number, it is not known which one is meant.
    pairs = pl.DataFrame({"digits": digits, "national": national}).drop_nulls().unique()
    pairs = pairs.filter(pl.col("national").is_unique())
    return "tel " + digits.replace(pairs["digits"], pairs["national"])
