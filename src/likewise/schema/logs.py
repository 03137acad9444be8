"""Tell the columns of a log: who, what, and a rating, a count or neither. Values decide where the names do not."""

from collections.abc import Collection
from typing import NamedTuple

import numpy as np
import polars as pl

from likewise.errors import LikewiseError
from likewise.schema import headers
from likewise.schema.kinds.amount import Amount
from likewise.schema.kinds.date import YEAR, Date
from likewise.schema.profile import Profile
from likewise.values.columns import column_named, first_column, name_words
from likewise.values.frames import as_text

_SAMPLE = 200_000  # rows
_MOST_STEPS = 21  # of a scale: from 0 to 10 in halves
_EPOCH = r"^[1-9]\d{8,9}(?:\d{3})?(?:\.\d+)?$"  # seconds or milliseconds since 1970


class LogColumns(NamedTuple):
    """Any of them may be missing. With no `user`, the rows are one person's."""

    user: str | None
    item: str | None
    value: str | None
    is_count: bool
    time: str | None


def log_columns(frame: pl.DataFrame, given: str | None, item: str | None = None) -> LogColumns:
    """`given` is the value of `--rating-columns`. `item` is the column that `--on` names."""
    sample = frame.head(_SAMPLE)
    profiles = {column.name: Profile(column) for column in sample if not column.dtype.is_nested()}
    times = [name for name, own in profiles.items() if _holds_times(own)]
    time = min(times, key=lambda name: not _is_named(name, headers.TIME_WORDS), default=None)
    if given:
        names = [column_named(name.strip(), frame.columns) for name in given.split(",")]
        if len(set(names)) != len(names) or len(names) not in (2, 3):
            raise LikewiseError(f"`--rating-columns` takes USER,ITEM or USER,ITEM,VALUE; not {given!r}.")
        value = names[2] if names[2:] else None
        return LogColumns(names[0], names[1], value, bool(value and _holds_counts(sample[value])), time)
    value = _named_value(sample, [name for name in profiles if name not in times and name != item], profiles)
    keys = [
        name for name, own in profiles.items() if name not in (*times, value) and 2 * own.share(r"^-?\d*\.\d*[1-9]") < 1
    ]
    user, item = _user_and_item(sample, keys, item)
    if value is None and item:
        numbers = (name for name, own in profiles.items() if name not in (user, item, *times) and _may_be_value(own))
        # A number that is the same in all of an item's rows, such as its year, describes the item.
        value = next(
            (name for name in numbers if frame.width <= 2 + bool(user) or (user and _varies(sample, name, item))), None
        )
    return LogColumns(user, item, value, bool(value and _holds_counts(sample[value])), time)


def _is_named(name: str, words: Collection[str]) -> bool:
    return any(word in words or word.removesuffix("id") in words for word in name_words(name))


def _holds_times(profile: Profile) -> bool:
    is_hinted = _is_named(profile.name, headers.TIME_WORDS)
    if profile.share(_EPOCH) == 1 and len(profile.cells):
        is_id = _is_named(profile.name, {"id", "isbn", *headers.USER_WORDS, *headers.ITEM_WORDS})
        return is_hinted or (not is_id and profile.share(r"^1") > profile.share(r"^[2-8]") * len(profile.cells))
    is_number = profile.share(r"^\d+(?:\.\d+)?$") == 1
    return (is_hinted and is_number and not profile.share(YEAR)) or (
        not is_number and Date.recognises(profile) and not profile.share(YEAR)
    )


def _may_be_value(profile: Profile) -> bool:
    is_other = _is_named(profile.name, {"id", "year", "price", "cost"})
    return Amount.recognises(profile) and not is_other and 2 * profile.share(YEAR) < 1


def _named_value(sample: pl.DataFrame, names: list[str], profiles: dict[str, Profile]) -> str | None:
    if (exact := first_column(sample, headers.RATINGS)) is not None:
        return exact.name
    own = [
        name
        for name in names
        if not _is_named(name, headers.SUMMARY_WORDS) and profiles[name].share(r"^-?[\d.,]+$") > 1 / 2
    ]
    named = [name for words in (headers.RATING_WORDS, headers.COUNT_WORDS) for name in own if _is_named(name, words)]
    return next((name for name in named if name_words(name)[-1] != "id"), None)


def _varies(sample: pl.DataFrame, name: str, within: str) -> bool:
    """Whether a column differs among the rows that share a value of another, and not just here and there."""
    distinct = sample[within].n_unique()
    return 2 * (sample[[name, within]].n_unique() - distinct) > min(len(sample) - distinct, distinct) / 2 > 0


def _user_and_item(sample: pl.DataFrame, keys: list[str], item: str | None) -> tuple[str | None, str | None]:
    """With no telling names, the user is the key whose rows stand together, or else the first."""
    user = getattr(first_column(sample, headers.USERS), "name", None)
    if user is None and first_column(sample, ("title",)) is not None:
        user = getattr(first_column(sample, ("name",)), "name", None)
    hinted = [name for name in keys if _is_named(name, headers.USER_WORDS) and name != item]
    # A customer's many orders tell more together than each does alone.
    user = user or min(
        hinted,
        key=lambda name: sample[name].n_unique() if _is_named(name, {"id", "no", "number"}) else np.inf,
        default=None,
    )
    keys = [name for name in keys if name not in (user, *hinted)]
    listed = first_column(sample[keys], (*headers.ITEM_IDS[:-1], *headers.TITLES)) if keys else None
    item = (
        item
        or getattr(listed, "name", None)
        or next((name for name in keys if _is_named(name, headers.ITEM_WORDS)), None)
    )
    rest = [name for name in keys if name != item]
    # A column that numbers the rows is neither.
    rest = [name for name in rest if sample[name].n_unique() < len(sample)] or rest
    if user or not rest:
        return user, item or next(iter(rest), None)
    if item is None:
        if (
            len(rest) > 1
            and _varies(sample, rest[0], rest[1])
            and not (sample.width == 2 and _is_scale(sample[rest[1]]))
        ):
            first, second = (int((own != own.shift()).sum()) for own in map(as_text, sample[rest[:2]]))
            return (
                (rest[1], rest[0])
                if 2 * second < first and sample[rest[0]].n_unique() > _MOST_STEPS
                else (rest[0], rest[1])
            )
        return None, keys[0] if sample.width <= 2 else None
    rest = [name for name in rest if not sample[name].has_nulls() and Profile(sample[name]).share(YEAR) < 1]
    people = (
        name for name in rest if _varies(sample, name, item) and (keys.index(name) == 0 or not _is_scale(sample[name]))
    )
    return next(people, None), item


def _is_scale(column: pl.Series) -> bool:
    numbers = as_text(column).str.replace(",", ".").cast(pl.Float64, strict=False).drop_nulls()
    return 2 * len(numbers) > column.count() and numbers.n_unique() <= _MOST_STEPS and (numbers.abs() <= 10).all()


def _holds_counts(column: pl.Series) -> bool:
    """Counts are commonest at their lowest, or have more values than a scale."""
    if _is_named(column.name, headers.RATING_WORDS) or _is_named(column.name, headers.COUNT_WORDS):
        return not _is_named(column.name, headers.RATING_WORDS)
    numbers = as_text(column).str.replace(",", ".").cast(pl.Float64, strict=False).drop_nulls().to_numpy()
    values, counts = np.unique(numbers, return_counts=True)
    if len(values) < 2 or values[0] < 0 or values[-1] <= 1:
        return False
    falls = (
        counts.argmax() == 0
        and 2 * counts[0] > len(numbers) / 2
        and np.median(numbers[numbers > values[0]]) < (values[0] + values[-1]) / 2 + 1
    )
    is_skewed = np.median(numbers) < values[-1] / 3
    return bool(falls or (is_skewed and not _is_scale(column)))
