"""Read dates in their common spellings."""

import calendar
import datetime
import re

from likewise.errors import LikewiseError

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
DATE_LIKE = (
    rf"(?i)^\d{{1,4}}[-/]\d{{1,2}}[-/]\d{{1,4}}|^\d{{1,4}}\. ?\d{{1,2}}\. ?\d{{1,4}}\b|^\d{{4}}-\d\d$"
    rf"|(?:^|[^a-z])(?:{'|'.join(_MONTHS)})(?:uary|ruary|ch|il|e|y|ust|t|tember|ober|ember)?(?:[^a-z]|$)"
)
_TIME = re.compile(r"(?:t|\b)(\d{1,2}):(\d\d)(?::(\d\d(?:\.\d+)?))?\s*([ap]m)?\s*(?:z|utc|gmt|([+-]\d\d):?(\d\d)?)?")


def days_of(cells: list[str], name: str) -> list[float]:
    """Days since 1970. Where day and month could be either way round, the column must show which."""
    earliest = _earliest_year(cells)
    readings = {
        order: [_day(cell.lower(), order, earliest) for cell in cells] for order in ("day first", "month first")
    }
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


def _earliest_year(cells: list[str]) -> int:
    """Two-digit years are put in the shortest span that holds them all, which begins from 1930 to 2029."""
    found = (_year_month_day(_TIME.sub(" ", cell.lower()), "day first") for cell in cells)
    years = sorted({int(parts[0]) for parts in found if parts and len(parts[0]) <= 2}) or [0]
    first = max(zip(years, years[-1:] + years, strict=False), key=lambda pair: (pair[0] - pair[1]) % 100)[0]
    return first + (1900 if first >= 30 else 2000)


def _day(cell: str, order: str, earliest: int) -> float | None:
    hours = 0.0
    if time := _TIME.search(cell):
        cell = cell[: time.start()] + " " + cell[time.end() :]
        hour = int(time[1]) % 12 + 12 * (time[4] == "pm") if time[4] else int(time[1])
        zone = int(time[5] or 0) + int(time[6] or 0) / 60 * (-1 if (time[5] or "").startswith("-") else 1)
        hours = hour + int(time[2]) / 60 + float(time[3] or 0) / 3600 - zone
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
    if named and len(numbers) in (1, 2):
        year, *day = numbers if year_first else numbers[::-1]
        return year, named[0], day[0] if day else "1"
    if year_first and len(numbers) <= 3:
        year, month, day_of_month = [*numbers, "1", "1"][:3]
        return year, month, day_of_month
    if len(numbers) == 3:
        # Dates with points are day first wherever they are used.
        day_first = order == "day first" or "." in cell
        return numbers[2], numbers[day_first], numbers[not day_first]
    return None
