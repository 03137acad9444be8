"""Tell which columns of text hold amounts. Readers give every cell as text, and a workbook should get numbers back."""

import re

import polars as pl

from likewise.errors import LikewiseError
from likewise.values.numbers import read_numbers

# With no zero or plus in front, as codes and phone numbers have. 192.168.100.200 is not among them.
_DIGITS = (
    r"(?:0|[1-9][0-9]*)(?:[.,][0-9]+)?|\.[0-9]+|[1-9](?:\.[0-9]+)?e-[0-9]+"
    r"|[1-9][0-9]{0,2}(?:,[0-9]{2,3})*,[0-9]{3}(?:\.[0-9]+)?|[1-9][0-9]{0,2}(?:[. \xa0\u202f'][0-9]{3})+[.,][0-9]{1,2}"
)
_AMOUNT = rf"^(?:-?(?:\p{{Sc}} ?-?)?(?:{_DIGITS})(?:\s?\p{{Sc}})?|\(\p{{Sc}}?[0-9,]+\.[0-9]{{2}}\))$"
_EXCEL_DIGITS, _FLOAT_DIGITS = 15, 17
# Values cannot tell a postcode from a salary, so the last of these words in the column's name decides.
_TEXT_NAMES = r"""ids?|no|nr|num|number|ref|reference|key|\w*code|zip|zip5|postal|plz|cp|cep|pin|\w*phone|tel|telefono?
    |mobile|cell|fax|sku|isbn\d*|ean|upc|gtin|ssn|iban|account|version|title|name|text|term|label|canonical"""
_AMOUNT_NAMES = r"""amount|total|sum|price|cost|value|balance|salary|income|revenue|sales|budget|gross|population
    |count|quantity|qty|votes|(?:no|num|number)[ ]of"""
_NAME_HINT = re.compile(rf"(?x)\b(?:{_AMOUNT_NAMES}|(?P<text>{_TEXT_NAMES}))\b")
_CODE_DIGITS, _PHONE_DIGITS = 5, 7


def amounts(column: pl.Series) -> pl.DataFrame | None:
    """For a column of amounts: each cell's `number`, and the number `format` that shows it as it was written.

    Other cells, such as n/a, have no number. Among whole numbers, one code such as 007 or A12 makes them all codes.
    """
    words = re.sub(r"(?<=[a-z])(?=[A-Z])|[\W_]+", " ", column.name.replace("#", " no ")).lower()
    hint = [None, *_NAME_HINT.finditer(words)][-1]
    cells = column.str.strip_chars()
    fits = cells.str.contains(_AMOUNT).fill_null(False)
    spelled, others = cells.filter(fits), cells.filter(~fits & (cells != ""))
    if (hint and hint["text"]) or len(spelled) < max(len(others), 1):
        return None
    is_evident = hint or 2 * spelled.str.contains(r"^\d+$").sum() < len(spelled)
    if not is_evident and (others.str.contains(r"\d").any() or _are_codes(spelled)):
        return None
    try:
        numbers = read_numbers(cells.set(~fits, None), quiet=True)
    except LikewiseError:
        return None
    values = pl.Series("number", numbers.values, nan_to_null=True)
    digits = spelled.str.replace_all(r"e.*|\D", "").str.strip_chars("0").str.len_bytes()
    if numbers.are_dates or (values.abs() >= 10**_EXCEL_DIGITS).any() or (digits > _FLOAT_DIGITS).any():
        return None
    return pl.DataFrame([values, _formats(cells, values)])


def _are_codes(cells: pl.Series) -> bool:
    """Whether whole numbers have one width, as postcodes do, or are all as long as phone numbers; and are not round."""
    widths = cells.str.len_bytes()
    is_shaped = (widths >= (_CODE_DIGITS if widths.n_unique() == 1 else _PHONE_DIGITS)).all()
    return is_shaped and cells.str.contains(r"^\d+$").all() and not cells.str.ends_with("00").all()


def _formats(cells: pl.Series, numbers: pl.Series) -> pl.Series:
    """The currency, the thousands and the zeros after the point are kept. Null stands for Excel's General."""
    cell, size = pl.lit(cells).str, pl.lit(numbers).abs()
    whole_digits = size.floor().cast(pl.Int64).cast(pl.String).str.len_bytes()
    decimals = (cell.count_matches(r"\d").cast(pl.Int64) - whole_digits + cell.contains(r"^\D*\.\d")).clip(0, 30)
    is_grouped = (size >= 1000) & ~cell.contains(r"^\D*\d{4}")
    before, after = (
        ('"' + cell.extract(each) + '"').fill_null("") for each in (r"(\p{Sc} ?)-?\.?\d", r"\d(\s?\p{Sc})")
    )
    places = pl.when(decimals > 0).then(pl.lit(".").str.pad_end(decimals + 1, "0")).otherwise(pl.lit(""))
    code = before + pl.when(is_grouped).then(pl.lit("#,##0")).otherwise(pl.lit("0")) + places + after
    is_plain = cell.contains(r"^-?\d{1,11}(?:[.,]\d*[1-9])?$|e") & ~is_grouped  # General shows 12 digits as 1.2E+11
    return pl.select(format=pl.when(~is_plain).then(code)).to_series()
