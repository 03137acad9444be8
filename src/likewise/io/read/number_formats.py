"""Spell a workbook's numbers where their format is part of the value: codes such as 00501, times and durations.

A format that only rounds a number, or adds a currency or a unit to it, is ignored.
"""

import re

import polars as pl

# Quoted or escaped text, a bracket, padding, or one character.
_TOKEN = re.compile(r'"[^"]*"|\[[^\]]*\]|[\\_*].|AM/PM|A/P|.', re.IGNORECASE)
_DAYS_OF_A_DURATION = 3650  # a larger number that is shown as a time of day is taken for a date


def spelled(numbers: pl.Series, code: str) -> pl.Series:
    """The text for each number under a format code, or null where its plain value will do."""
    if short := re.fullmatch(r"\[<=(\d+)\]([^;]*);(.*)", code):  # a phone number, without and with its area code
        return spelled(numbers, short[2]).zip_with(numbers <= int(short[1]), spelled(numbers, short[3]))
    tokens = [*_TOKEN.findall(code), ";"]
    tokens = tokens[: tokens.index(";")]
    marks = "".join(token.lower() for token in tokens if re.fullmatch(r"(?i).|\[[hms]+\]", token))
    number = pl.lit(numbers)
    if re.search("[hs]|\\[m", marks) and not re.search("[yde]", marks):
        text = _time(number, marks)
    elif re.fullmatch(r"[0#()+\- :]*(?<!##0)", marks) and re.search(r"00|[0#][^0#]+[0#]", "".join(map(_shape, tokens))):
        text = _code(number, tokens)
    else:
        return pl.Series(dtype=pl.String).clear(len(numbers))
    return pl.select(pl.when(number < 0).then(pl.lit("-")).otherwise(pl.lit("")) + text).to_series()


def _shape(token: str) -> str:
    return token if token in "0#" else "-"


def _time(days: pl.Expr, marks: str) -> pl.Expr:
    """Hours, minutes and seconds, and milliseconds if there are any. The hours go on past 24."""
    total = (days.abs() * 86_400_000).round().cast(pl.Int64, strict=False)
    hours = total // 3_600_000, 1 if "[" in marks and "hh" not in marks else 2
    parts = hours, (total // 60_000 % 60, 2), (total // 1000 % 60, 2), (total % 1000, 3)
    text = pl.format("{}:{}:{}.{}", *(part.cast(pl.String).str.zfill(width) for part, width in parts))
    return pl.when((days < _DAYS_OF_A_DURATION) | ("[" in marks)).then(text.str.strip_suffix(".000"))


def _code(number: pl.Expr, tokens: list[str]) -> pl.Expr:
    """A whole number's digits fill the places from the right, and the first place takes those left over."""
    places = [token for token in tokens if token in "0#"]
    width, left = len("".join(places).lstrip("#")), len(places)
    digits = number.abs().cast(pl.Int64, strict=False).cast(pl.String).str.zfill(width).str.pad_start(left, "#")
    parts = []
    for token in tokens:
        if token in "0#":
            is_first, left = left == len(places), left - 1
            part = digits.str.head(digits.str.len_bytes() - left) if is_first else digits.str.slice(-left - 1, 1)
            parts.append(part.str.strip_prefix("#"))
        elif token[0] not in "[_*":
            parts.append(pl.lit(token[1:] if token[0] == "\\" else token.strip('"')))
    return pl.when(number == number.round()).then(pl.concat_str(parts))
