"""Dates, times and years."""

from functools import cached_property

import numpy as np
import polars as pl

from likewise.arrays import Array
from likewise.schema.headers import CHANGE_WORDS
from likewise.schema.kinds.base import MOSTLY, Comparison, Kind, closeness
from likewise.schema.profile import Profile
from likewise.values.columns import name_words
from likewise.values.dates import COMPACT_DATE, DATE_LIKE, in_english, readings_of

YEAR = r"^\(?(?:1[5-9]|20)\d\d(?:\.0|[.,)]+)?$"
_LONGEST = 7  # words
_YEARS_OF_EVENTS = 15
_FAR = 365  # days
_FIRST_SHORT_YEAR = (1930 - 1970) * 365.25  # a year of two digits is from 1930 to 2029


def are_births(profile: Profile) -> bool:
    """Whether a column's dates spread over more years than the events in one table do."""
    years = profile.cells.str.extract(r"(1[5-9]\d\d|20\d\d)").drop_nulls().cast(pl.Int32).to_numpy()
    return bool(len(years) and np.ptp(np.quantile(years, [0.1, 0.9])) > _YEARS_OF_EVENTS)


def are_changes(name: str) -> bool:
    """Whether a column's dates say when each row was last changed. Only its name can tell."""
    return not CHANGE_WORDS.isdisjoint(name_words(name))


class Date(Kind):
    """A value is written as 2024-03-25 14:00:00, without the parts that it lacks."""

    name = "date"
    hints = frozenset({"date", "dob", "birthdate", "birthday", "born", "year"})

    @classmethod
    def recognises(cls, profile: Profile) -> bool:
        if profile.words > _LONGEST or profile.share(r"\d") <= MOSTLY:
            return False
        if profile.share(YEAR) > MOSTLY:
            return not profile.is_named({"price", "cost", "count", "votes", "id", "postcode", "zip"})
        cells = in_english(profile.cells).str.replace(
            r"^\d\d?([-/.])\d\d?[-/.]\d{3}$|^\d{3}[-/.].*|^(\d+[-/.]){3}.*", ""
        )
        dated = cells.str.contains(rf"(?:{DATE_LIKE})|{COMPACT_DATE}|^\d\d?:\d\d") & cells.str.contains(r"\d")
        return dated.sum() > MOSTLY * len(cells) or (profile.is_named(cls.hints) and profile.share(r"\d\d") > MOSTLY)

    @classmethod
    def parse(cls, cells: pl.Series) -> pl.Series:
        """Where the column does not show the order, the day comes first. `compare` allows for that."""
        cells = (
            cells.str.to_lowercase().str.replace(COMPACT_DATE, "$1-$2-$3").str.replace(r"^\W*(\d{4})(?:\.0|\W+)$", "$1")
        )
        odd = (~cells.str.contains(r"^\d{4}(?:-\d\d-\d\d(?: \d\d:\d\d:\d\d)?)?$")).arg_true()
        days = [
            min((day for day in own if day >= _FIRST_SHORT_YEAR), default=min(own, default=None))
            for own in readings_of(cells.gather(odd))
        ]
        seconds = (pl.Series(days, dtype=pl.Float64) * 86400).round().cast(pl.Int64)
        spelled = (seconds * 1000).cast(pl.Datetime("ms")).dt.strftime("%Y-%m-%d %H:%M:%S")
        return cells.scatter(odd, spelled.fill_null(cells.gather(odd))).str.strip_suffix(" 00:00:00")

    def compare(self, first: Array, second: Array) -> Comparison:
        """`close` goes by the days between them. `partial` is for a wrong digit or two, or day and month swapped."""
        days, swapped = self._days
        is_swapped = swapped[first] == swapped[second]
        edits = np.where(is_swapped, 1, self.spelling.edits(first, second))
        years = self.spelling.lengths[[first, second]].max(axis=0) <= 4
        close = np.where(
            years,
            closeness(days[first] - days[second], _FAR, 5 * _FAR) / 2,
            closeness(days[first] - days[second], 1, _FAR),
        )
        return Comparison(np.minimum(close, 0.9), (edits <= 2) / edits * ~years, (edits > 1) | years)

    @cached_property
    def _days(self) -> tuple[Array, Array]:
        """For each value its day, and a number that it shares with the date that has day and month swapped."""
        dates = self.distinct.str.replace(r"^(\d{4})$", "$1-01-01").str.head(10).str.to_date("%Y-%m-%d", strict=False)
        turned = self.distinct.str.replace(r"^(\d{4})-(\d\d)-(\d\d)", "$1-$3-$2")
        either = turned.zip_with(turned < self.distinct, self.distinct).rank("dense")
        return dates.cast(pl.Int32).cast(pl.Float64).to_numpy(), either.to_numpy()
