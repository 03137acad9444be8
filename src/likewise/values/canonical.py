"""One spelling for the cells of a column that hold the same value. Two different values never get the same one."""

from collections.abc import Callable
from contextlib import suppress

import polars as pl

from likewise.errors import LikewiseError
from likewise.values.dates import COMPACT_DATE, DATE_LIKE, in_english, readings_of
from likewise.values.frames import as_text
from likewise.values.markup import without_html
from likewise.values.numbers import read_numbers
from likewise.values.phones import NOT_A_PHONE, PHONE_LIKE, phone_parts

# What people and programs write where they have no value. "None", "Na" and "Nan" can be an option or a name.
_PLACEHOLDER = r"^(?:NA|NaN|nan|(?i:#?n/a|null|unknown|tbd)|[-?.]+)$"
# A float holds 15 digits exactly.
_AMOUNT = r"^[-+(\p{Sc} ]*(?:\d[.,' ]?){0,14}\d[-)%\p{Sc} ]*$"
_LONGEST_DATE = 60  # characters
# In an e-mail address, a link or a path, every mark counts.
LOCATOR = r"^\S*(?:@|\w/\w\S*/|^/|\\)\S*$"
# It stands between the readings of a date such as 3/4/2024, if the column does not show which is meant.
EITHER = "\n"


def folded(column: pl.Series) -> pl.Series:
    """The cells as a reader sees them, in lower case and with single spaces. Null stands for no value.

    A placeholder such as n/a is no value among longer, mostly distinct values. Among categories or signs it is one of
    them. A link or code that mixes letter cases keeps them.
    """
    cells = as_text(column)
    if column.dtype == pl.String:
        cells = (
            without_html(cells)
            .str.replace_all(r"(\d)([⁰¹²³⁴-⁹])", "$1^$2")
            .str.normalize("NFKC")
            .str.replace_all(r"\p{Cf}", "")
        )
    cells = cells.str.replace_all(r"\s{2,}|[^\S ]", " ").str.strip_chars()
    is_empty = (cells == "").fill_null(True)
    is_placeholder = cells.str.contains(_PLACEHOLDER).fill_null(False)
    if is_placeholder.any():
        values = cells.filter(~is_empty & ~is_placeholder)
        if 2 * values.n_unique() > len(values) and 2 * (values.str.len_chars() > 3).sum() > len(values):
            is_empty |= is_placeholder
    # By way of upper case, ß meets SS, and the Turkish ı meets I.
    is_cased = cells.str.contains(r"^[^\s@]*[a-z][^\s@]*[A-Z][^\s@]*$") & cells.str.contains(r"[\d/].*[a-z]|[a-z].*/")
    cells = cells.zip_with(is_cased.fill_null(False), cells.str.to_uppercase().str.to_lowercase()).set(is_empty, None)
    return cells.str.replace_all(r"[\p{Pd}−]", "-").str.replace_many(["’", "i\u0307", "ς"], ["'", "i", "σ"])


def canonical(cells: pl.Series, are_codes: bool = False) -> pl.Series:
    """For `folded` cells: the same text for one date, amount or phone number, or for the same letters and digits.

    Among codes, 1.10 is not 1.1, and 0123 is not 123.
    """
    distinct = cells.drop_nulls().unique()
    # Among cells that are all written alike, a difference in the digits is a difference in the value.
    if distinct.str.replace_all(r"\d", "9").n_unique() <= 1:
        return cells
    spelled = distinct.clear(len(distinct))
    parsers: tuple[Callable[[pl.Series], pl.Series], ...] = (_moments, _phones, _amounts)[: 3 - are_codes]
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
    dated = in_english(cells).str.contains(rf"{DATE_LIKE}|{COMPACT_DATE}|^\d\d?:\d\d|^\d\d? \d\d? \d{{4}}$")
    dated &= cells.str.len_bytes() <= _LONGEST_DATE
    if 2 * dated.sum() <= len(cells):
        return cells.clear(len(cells))
    choices = readings_of(cells.filter(dated))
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
    digits, national, trunk = phone_parts(
        cells.set(~cells.str.contains(PHONE_LIKE) | cells.str.contains(NOT_A_PHONE), None)
    )
    at_home = digits.filter(national.is_null()).drop_nulls().implode()
    for form in (national, trunk + national):
        pairs = pl.DataFrame({"old": digits, "new": form}).filter(pl.col("new").is_in(at_home)).unique()
        # If two countries have the number, it is not known which one is meant.
        digits = digits.replace(*pairs.filter(pl.col("old").str.head(2).n_unique().over("new") == 1))
    return "tel " + digits
