"""What each column of a table holds, and what its rows are. Values decide, and a header is only a hint."""

from collections.abc import Iterable, Sequence
from functools import cached_property

import polars as pl

from likewise.errors import LikewiseError, unknown
from likewise.schema.headers import EVENT_WORDS, VECTOR_WORDS
from likewise.schema.kinds import KINDS
from likewise.schema.kinds.base import MOSTLY, Kind
from likewise.schema.kinds.coordinate import POINT, Coordinate
from likewise.schema.kinds.date import YEAR, are_births, are_changes
from likewise.schema.kinds.person import Person, holds_family_names
from likewise.schema.profile import Profile, filled_cells
from likewise.settings import Settings
from likewise.text.ignoring import without_matches
from likewise.values.columns import column_named, find_column, name_words
from likewise.values.vectors import holds_vectors

IGNORE = "ignore"
_PLACEHOLDER_RATIO = 10


def is_embedding(column: pl.Series) -> bool:
    """Whether a column plainly holds vectors."""
    return holds_vectors(column, bool(VECTOR_WORDS & set(name_words(column.name))))


def given_kinds(settings: Settings, columns: Sequence[str], strict: bool = True) -> dict[str, str]:
    """What `--kind` says of these columns. Unless `strict`, it may name others too."""
    kinds = {}
    for name, colon, kind in (spec.rpartition(":") for spec in settings.kind):
        if not colon:
            raise LikewiseError(f"`--kind` takes COL:KIND, such as born:date; not {kind!r}.")
        if kind.lower() not in (*KINDS, IGNORE):
            raise unknown("kind", kind, [*sorted(KINDS), IGNORE])
        if strict or find_column(name, columns):
            kinds[column_named(name, columns)] = kind.lower()
    return kinds


def parsed(column: pl.Series, kind: type[Kind], settings: Settings) -> pl.Series:
    """A column's values, each parsed once. Null stands for no value."""
    cells = filled_cells(column)
    if settings.ignore:
        cells = filled_cells(without_matches(cells.fill_null(""), settings.ignore))
    distinct = cells.drop_nulls().unique(maintain_order=True)
    if not len(distinct):
        return cells
    values = kind.parse(distinct.clone()).replace("", None)
    values = cells.replace_strict(distinct, values, default=None, return_dtype=pl.String)
    return without_placeholders(values) if kind.has_placeholders else values


def without_placeholders(values: pl.Series) -> pl.Series:
    """A value such as noemail@example.com is found by being far commoner than the column's tenth commonest."""
    counts = values.drop_nulls().alias("value").value_counts(name="count").top_k(_PLACEHOLDER_RATIO, by="count")
    if len(counts) < _PLACEHOLDER_RATIO:
        return values
    common = counts.filter(pl.col("count") >= _PLACEHOLDER_RATIO * pl.col("count").min())["value"]
    return values.set(values.is_in(common.implode()).fill_null(False), None)


class Schema:
    """The kinds of one table's columns. They are recognised when they are first asked for."""

    def __init__(self, frame: pl.DataFrame, settings: Settings) -> None:
        self._frame, self._entity = frame, settings.entity
        self.columns = frame.columns
        self.given = given_kinds(settings, frame.columns, strict=False)
        self._profiles: dict[str, Profile] = {}
        self._rough_kinds: dict[str, str] = {}

    def profile(self, name: str) -> Profile:
        """A sample of a column."""
        if name not in self._profiles:
            self._profiles[name] = Profile(self._frame[name])
        return self._profiles[name]

    def rough_kind(self, name: str) -> str:
        """As `kind`, but people are names or categories. Telling them apart means loading lists of names."""
        if name not in self._rough_kinds:
            kinds = (kind for kind in KINDS.values() if kind is not Person)
            self._rough_kinds[name] = self.given.get(name) or self._recognised(name, kinds)
        return self._rough_kinds[name]

    def _recognised(self, name: str, kinds: Iterable[type[Kind]]) -> str:
        if is_embedding(self._frame[name]) or not len((profile := self.profile(name)).cells):
            return IGNORE
        found = (kind for kind in kinds if kind.recognises(profile))
        return next(kind.name for kind in found if kind is not Coordinate or self._has_other_half(name))

    def _has_other_half(self, name: str) -> bool:
        beside = map(self.profile, self._beside(name))
        return self.profile(name).share(POINT) > 0 or any(map(Coordinate.recognises, beside))

    def _beside(self, name: str) -> list[str]:
        at, names = self._frame.columns.index(name), self._frame.columns
        return [*names[max(at - 1, 0) : at], *names[at + 1 : at + 2]]

    @cached_property
    def kinds(self) -> dict[str, str]:
        """The kind of each column."""
        kinds = {name: self.rough_kind(name) for name in self._frame.columns}
        wordy = [name for name, kind in kinds.items() if kind in ("name", "category") and name not in self.given]
        people = [name for name in wordy if Person.recognises(self.profile(name))]
        # Towns are often named as families are, so a family name counts only beside a first name.
        firsts = [name for name in people if self.profile(name).words < 1.5]
        people += [
            own
            for name in firsts
            for own in self._beside(name)
            if own in wordy and holds_family_names(self.profile(own))
        ]
        return kinds | dict.fromkeys(people, Person.name)

    @cached_property
    def entity(self) -> str:
        """What a row is: a person, a thing or an event."""
        if self._entity:
            return self._entity
        if EVENT_WORDS.intersection(name_words(" ".join(self._frame.columns[:2]))):
            return "event"
        people = [own for own in self._profiles_of("person") if len(own.parts) < 2 * len(own.cells) and own.words < 5]
        titles = [own for own in self._profiles_of("name", "text") if own.words > 2]
        dates = [own for own in self._profiles_of("date") if own.share(YEAR) < 0.5 and not are_births(own)]
        dates = [own for own in dates if not are_changes(own.name)]
        is_measured = self._profiles_of("amount") or any(own.share(r"\d:\d\d") > 0.5 for own in dates)
        # A list of people or things has columns that name each row. A list of events repeats its names.
        naming = [
            own for own in [*people, *titles, *self._profiles_of("email", "phone")] if own.distinct_share > MOSTLY
        ]
        if dates and is_measured and len(naming) < 2:
            return "event"
        if not people:
            return "thing"
        # The people of a film or a paper repeat more than its title does.
        most_distinct = max(own.distinct_share for own in people)
        has_title = any(own.distinct_share >= most_distinct or own.words > 6 for own in titles)
        is_person = self._profiles_of("email", "phone") or (most_distinct > 0.1 and not has_title)
        return "person" if is_person else "thing"

    def _profiles_of(self, *kinds: str) -> list[Profile]:
        return [self.profile(name) for name, kind in self.kinds.items() if kind in kinds]
