"""Read dates in their common spellings."""

import calendar
import datetime
import re
from collections import defaultdict
from collections.abc import Sequence
from functools import cache

import polars as pl

from likewise.errors import LikewiseError

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_MONTH = rf"(?:{'|'.join(_MONTHS)})(?:uary|ruary|ch|il|e|y|ust|t|tember|ober|ember)?"
_WEEKDAY = r"(?:mon|tue|wed|thu|fri|sat|sun)(?:[a-z]{0,3}day)?"
DATE_LIKE = (
    rf"(?i)^\d{{1,4}}[-/]\d{{1,2}}[-/]\d{{1,4}}|^\d{{1,4}}\. ?\d{{1,2}}\. ?\d{{1,4}}\b|^\d{{4}}-\d\d$"
    r"|^\d\d?\.\d\d?\.$"
    rf"|(?:^|[^a-z]){_MONTH}(?:[^a-z]|$)"
)
COMPACT_DATE = r"^(1[5-9]\d\d|20\d\d)([01]\d)([0-3]\d)$"
_TIME = re.compile(
    r"(?:t|\b)(?P<hour>\d\d?)(?::(?P<minute>[0-5]\d)(?::(?P<second>[0-6]\d(?:[.,]\d+)?))?|(?=\s*[ap]\.?m\b))"
    r"\s*(?:(?P<half>[ap])\.?m\b\.?)?"
    # Any word after a time is its zone, unless it begins the date.
    rf"\s*(?:[(\[]?(?!(?:{_MONTH}|{_WEEKDAY}|on)\b)(?P<zone>[^\W\d]+(?:/[^\W\d]+)*)[)\]]?)?"
    r"\s*(?:(?P<sign>[+-])(?P<hours>\d\d?):?(?P<minutes>\d\d)?\b)?"
)
_NUMBER = r"(?:\d\d?(?:st|nd|rd|th)?|\d{4})"
_GAP = r"[-/., ]+"
_FULL_DATE = re.compile(
    rf"(?:{_WEEKDAY}{_GAP})?"
    rf"(?:{_MONTH}{_GAP}{_NUMBER}|{_NUMBER}{_GAP}{_MONTH}|{_NUMBER}[-/. ] ?{_NUMBER}(?=[-/. ])){_GAP}{_NUMBER}[., ]*"
)
_ORDERS = ("day first", "month first")
# Hours ahead of UTC.
_ZONES = {"z": 0, "utc": 0, "gmt": 0, "bst": 1, "cet": 1, "cest": 2, "eet": 2, "eest": 3}
_ZONES |= {"est": -5, "edt": -4, "cst": -6, "cdt": -5, "mst": -7, "mdt": -6, "pst": -8, "pdt": -7}


def days_of(cells: list[str], name: str) -> list[float]:
    """Days since 1970. Where day and month could be either way round, the column must show which."""
    _refuse_if_no_year(cells, name)
    _refuse_if_unknown_zone(cells, name)
    earliest = _earliest_year(cells)
    readings = {order: [_day(cell.lower(), order, earliest) for cell in cells] for order in _ORDERS}
    whole = [days for days in readings.values() if None not in days]
    if not whole:
        misfits = dict.fromkeys(cells[days.index(None)] for days in readings.values())
        raise LikewiseError(
            f"The dates in the column {name!r} cannot all be read one way: {' and '.join(map(repr, misfits))}. "
            "Write them as 2024-12-31."
        )
    for cell, one, other in zip(cells, whole[0], whole[-1], strict=True):
        if one != other:
            raise LikewiseError(
                f"The date {cell!r} in the column {name!r} is ambiguous: day first or month first? "
                "Write the dates as 2024-12-31."
            )
    return [day for day in whole[0] if day is not None]


def check_comparable(time: str, cell: str, name: str) -> None:
    """Refuse to compare a time with a column's cell across an unknown zone. With no zone, it is in the column's."""
    if (found := _TIME.search(time.lower())) and (found["zone"] or found["sign"]):
        _refuse_if_unknown_zone([time, cell if _TIME.search(cell.lower()) else f"{cell} 00:00"], name)


def in_english(cells: pl.Series) -> pl.Series:
    """Cells in lower case, with English for the month names that ICU knows, and 1980-03-25 for 1980年3月25日."""
    cells = cells.str.replace(r"(\d+)\s*[年년]\s*(\d+)\s*[月월]\s*(\d+)\s*[日일]", "$1-$2-$3")
    spelled = r"^(?:\p{L}+\.?,? )?\d\d?\.? (?:de )?(\p{L}{3,})\.?,? (?:de )?\d{4}"
    words = [word for word in cells.str.extract(spelled).drop_nulls().unique() if not re.fullmatch(_MONTH, word)]
    for word in words:
        if month := _month_names().get(word):
            cells = cells.str.replace(
                rf"^(?:\p{{L}}+\.?,? )?(\d+)\.? (?:de )?{word}\.?,? (?:de )?(\d+)(?: г\.)?", f"$1 {month} $2"
            )
    return cells


@cache
def _month_names() -> dict[str, str]:
    """The names of months in the languages that ICU has, but for those that mean two different months."""
    import icu

    meanings = defaultdict(set)
    for locale in {own.getLanguage() for own in icu.Locale.getAvailableLocales().values()}:
        symbols = icu.DateFormatSymbols(icu.Locale(f"{locale}@calendar=gregorian"))
        for names in (symbols.getMonths(), symbols.getShortMonths()):
            for name, month in zip(names, _MONTHS, strict=False):
                meanings[name.lower().rstrip(".")].add(month)
    return {name: months.pop() for name, months in meanings.items() if len(months) == 1}


def readings_of(cells: pl.Series) -> list[set[float]]:
    """For cells in lower case, the days since 1970 that each can stand for. Unlike `days_of`, this refuses nothing.

    There is none unless the whole cell is a full date, a time, or both. There are several for a year of two digits,
    and where the column does not show whether the day or the month comes first.
    """
    readings = [_readings(cell) for cell in in_english(cells).str.replace(COMPACT_DATE, "$1-$2-$3")]
    shown = [any(own[order] and not own[1 - order] for own in readings) for order in (0, 1)]
    orders = [order for order in (0, 1) if shown[order] or not any(shown)]
    return [set().union(*(own[order] for order in orders)) for own in readings]


def _readings(cell: str) -> Sequence[set[float]]:
    """If read day first, and if read month first."""
    time = _TIME.search(cell)
    if time and time["zone"] and time["zone"] not in _ZONES:
        return set(), set()
    if time and time[0] == cell:
        return {_hours(time) / 24}, {_hours(time) / 24}
    if not _FULL_DATE.fullmatch(cell.replace(time[0], " ", 1).strip() if time else cell):
        return set(), set()
    return [{day for century in (1900, 2000) if (day := _day(cell, order, century)) is not None} for order in _ORDERS]


def _refuse_if_no_year(cells: list[str], name: str) -> None:
    """The number in 15-Mar or Mar-15 is a year only if the column shows that it is no day."""
    dates = {cell: _TIME.sub(" ", cell.lower()).strip() for cell in cells}
    short = {cell: found for cell, date in dates.items() if (found := re.fullmatch(r"(\D*)(\d\d?)(\D*)", date))}
    numbers = {int(found[2]) for found in short.values()}
    one_year = len(numbers) == 1 and len(short) == len(cells) > 1  # as spreadsheets write months: Jan-24, Feb-24
    for cell, found in short.items():
        is_year = found[1].endswith(("'", "’")) or not 1 <= int(found[2]) <= 31
        is_month_first = bool(re.fullmatch("[a-z]+-", found[1]))
        if not (is_year or (is_month_first and (one_year or min(numbers) == 0 or max(numbers) > 31))):
            raise LikewiseError(
                f"The date {cell!r} in the column {name!r} lacks a year or a day. Write the dates as 2024-12-31."
            )


def _refuse_if_unknown_zone(cells: list[str], name: str) -> None:
    """A zone that all the times share moves them all alike, so it need not be known."""
    times = {cell: time for cell in cells if (time := _TIME.search(cell.lower()))}
    if len({time["zone"] for time in times.values()}) > 1:
        for cell, time in times.items():
            if time["zone"] and time["zone"] not in _ZONES and not time["sign"]:
                raise LikewiseError(
                    f"The time zone of {cell!r} in the column {name!r} is not known. Write it as an offset: +05:30."
                )


def _hours(time: re.Match[str]) -> float:
    """Hours since midnight, in UTC."""
    hour = int(time["hour"]) % 12 + 12 * (time["half"] == "p") if time["half"] else int(time["hour"])
    zone: float = _ZONES.get(time["zone"], 0)
    if time["sign"]:
        zone = (int(time["hours"]) + int(time["minutes"] or 0) / 60) * (-1 if time["sign"] == "-" else 1)
    return hour + int(time["minute"] or 0) / 60 + float((time["second"] or "0").replace(",", ".")) / 3600 - zone


def _earliest_year(cells: list[str]) -> int:
    """Two-digit years are put in the shortest span that holds them all, which begins from 1930 to 2029."""
    found = (_year_month_day(_TIME.sub(" ", cell.lower()), "day first") for cell in cells)
    years = sorted({int(parts[0]) for parts in found if parts and len(parts[0]) <= 2}) or [0]
    first = max(zip(years, years[-1:] + years, strict=False), key=lambda pair: (pair[0] - pair[1]) % 100)[0]
    return first + (1900 if first >= 30 else 2000)


def _day(cell: str, order: str, earliest: int) -> float | None:
    hours = 0.0
    if time := _TIME.search(cell):
        if int(time["hour"]) > 24:
            return None
        cell, hours = cell[: time.start()] + " " + cell[time.end() :], _hours(time)
    parts = _year_month_day(cell, order)
    if parts is None:
        return None
    year, month, day = map(int, parts)
    if len(parts[0]) <= 2:
        year = earliest + (year - earliest) % 100
    if not (1 <= year <= 9999 and 1 <= month <= 12 and 1 <= day <= calendar.monthrange(year, month)[1]):
        return None
    return (datetime.date(year, month, day) - datetime.date(1970, 1, 1)).days + hours / 24


def _year_month_day(cell: str, order: str) -> tuple[str, str, str] | None:
    numbers = re.findall(r"[0-9]{1,8}", cell)
    named = [str(_MONTHS.index(word[:3]) + 1) for word in re.findall("[a-z]+", cell) if word[:3] in _MONTHS]
    year_first = bool(numbers) and len(numbers[0]) == 4
    if named and (len(named) > 1 or len(numbers) not in (1, 2)):
        return None
    if named:
        year, *day = numbers if year_first else numbers[::-1]
        return year, named[0], day[0] if day else "1"
    if year_first and len(numbers) <= 3:
        year, month, day_of_month = [*numbers, "1", "1"][:3]
        return year, month, day_of_month
    if len(numbers) == 3:
        # Dates with points are day first wherever they are used.
        day_first = order == "day first" or bool(re.search(r"\d\. ?\d", cell))
        return numbers[2], numbers[day_first], numbers[not day_first]
    return None
