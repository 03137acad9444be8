"""Choose the columns that tell records apart, and pair those of two tables."""

import shlex
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import polars as pl

from likewise.errors import unknown
from likewise.parallel import in_order
from likewise.records.records import Records
from likewise.schema.headers import BODY_WORDS, KEY_WORDS
from likewise.schema.inference import name_columns
from likewise.schema.kinds import KINDS
from likewise.schema.kinds.date import are_births, are_changes
from likewise.schema.kinds.text import LONGEST_NAME
from likewise.schema.profile import Profile, holds_remarks, is_constant
from likewise.schema.roles import Roles
from likewise.schema.table import IGNORE, Schema, parsed
from likewise.settings import Settings
from likewise.values.columns import find_column, name_words
from likewise.values.frames import as_text

_ARTICLE_WORDS = 80  # a longer text is the item itself, whatever stands beside it
_NAMING = ("name", "address", "email", "phone")
_SAMPLE = 20_000  # rows, by whose words the columns of two tables are paired
# Two columns with different names are paired if this share of one's words is in the other.
_SHARED_WORDS = 0.25
_NEARLY_ALL = 0.9  # row numbers may have a few gaps
_FEW_ROWS = 10  # do not show how far their dates spread
_WORDY = {"person", "name", "category", "address", "text"}

# For each table, the columns that make up one attribute.
Group = tuple[tuple[str, ...], ...]


class Attribute(NamedTuple):
    """Something that is compared: its columns in each table, and its values for the rows of all tables."""

    kind: str
    columns: Group
    written: pl.Series
    values: pl.Series

    @property
    def name(self) -> str:
        """Such as 'phone', 'first+last' or 'supplier=name'."""
        return "=".join(dict.fromkeys("+".join(names) for names in self.columns))


class Description(NamedTuple):
    """What the rows of one table or two are, and what is compared."""

    entity: str
    attributes: list[Attribute]

    def as_options(self) -> str:
        """The options that give this entity and these kinds."""
        kinds = (f"{name}:{each.kind}" for each in self.attributes for names in each.columns for name in names)
        return " ".join([f"--entity {self.entity}", *(f"--kind {shlex.quote(own)}" for own in dict.fromkeys(kinds))])


def is_named_as_prose(roles: Roles) -> bool:
    """Whether the first text that is compared is named as the body of a text is."""
    first = next((field.columns for field in roles.fields if field.kind == "text"), ())
    return any(name_words(name)[-1] in BODY_WORDS for name in first)


def is_prose(records: Records) -> bool:
    """Whether the items are texts, whose duplicates are copies, and not records that describe things.

    Sentences are a part of a record if they are short, and another column names each row.
    """
    schema = Schema(records.frame, Settings())
    texts = [name for name in records.roles.texts if not holds_remarks(schema.profile(name).column)]
    if any(name_words(name)[-1] in BODY_WORDS for name in texts or records.roles.texts):
        return True
    prose = [schema.profile(name) for name in texts or records.roles.texts if schema.rough_kind(name) == "text"]
    if not prose or any(2 * own.share(rf"^(?:\S+\s+){{{_ARTICLE_WORDS}}}") > 1 for own in prose):
        return bool(prose)
    naming = (name for name in records.frame.columns if name != records.roles.id and schema.rough_kind(name) in _NAMING)
    return not any(2 * schema.profile(name).distinct_share > 1 for name in naming)


def describe(sides: Sequence[Records], settings: Settings) -> Description:
    """If the user has chosen the fields, only their columns are compared."""
    schemas, chosen = [Schema(side.frame, settings) for side in sides], bool(settings.fields)
    every = [name for side in sides for name in side.frame.columns]
    for name in (spec.rpartition(":")[0] for spec in settings.kind):
        if not any(find_column(name, side.frame.columns) for side in sides):
            raise unknown("column", name, dict.fromkeys(every))
    kinds = [_compared_kinds(side, schema, chosen) for side, schema in zip(sides, schemas, strict=True)]
    if len(sides) == 1:
        groups: list[Group] = [((name,),) for name in kinds[0]]
    else:
        groups = _paired_fields(sides) if chosen else _paired_columns(sides, kinds, settings)

    def attribute(group: Group) -> Attribute:
        cells = [joined_cells(side.frame, names) for side, names in zip(sides, group, strict=True)]
        both = pl.concat(cells).rename(group[0][0])
        own = [(schema, name) for schema, names in zip(schemas, group, strict=True) for name in names]
        given = {schema.given[name] for schema, name in own if name in schema.given}
        found = given or {schema.kinds[name] for schema, name in own}
        kind = min(found) if len(found) == 1 else Schema(both.to_frame(), Settings()).kinds[both.name]
        # A short sentence, such as a title that ends in a full stop, names a thing.
        is_title = kind == "text" and not given and Profile(both).words <= LONGEST_NAME
        kind = "name" if kind == IGNORE or is_title else kind
        return Attribute(kind, group, both, pl.concat([parsed(each, KINDS[kind], settings) for each in cells]))

    found = list(in_order(attribute, _with_points(groups, kinds[0]), settings.threads))
    if not found:  # with nothing to compare, nothing matches
        empty = pl.Series([], dtype=pl.String).clear(sum(map(len, sides)))
        found = [Attribute("name", tuple(side.roles.fields[0].columns for side in sides), empty, empty)]
    telling = [each for each in found if each.values.count() > 1 and not is_constant(each.values)]
    telling = [each for each in telling if chosen or not (_is_key(each) or _is_date_of_change(each))]
    entities = {schema.entity for schema in schemas}
    return Description(min(entities) if len(entities) == 1 or "event" in entities else "thing", telling or found)


def _compared_kinds(records: Records, schema: Schema, chosen: bool) -> dict[str, str]:
    named = dict.fromkeys(name for field in records.roles.fields for name in field.columns)
    names = named if chosen else [name for name in records.frame.columns if name != records.roles.id]
    return {name: schema.kinds[name] for name in names if schema.kinds[name] != IGNORE}


def _with_points(groups: list[Group], kinds: dict[str, str]) -> list[Group]:
    """A latitude and a longitude are one attribute."""
    halves = [group for group in groups if [kinds.get(name) for name in group[0]] == ["coordinate"]]
    if len(halves) != 2:
        return groups
    point = tuple(first + second for first, second in zip(*halves, strict=True))
    return [point if group == halves[0] else group for group in groups if group != halves[1]]


def joined_cells(frame: pl.DataFrame, names: Sequence[str]) -> pl.Series:
    """The cells of these columns as one text."""
    cells = [
        pl.lit(c.list.join(", ") if c.dtype == pl.List(pl.String) else as_text(c)) for c in map(frame.get_column, names)
    ]
    return pl.select(
        pl.concat_str(cells, separator=" ", ignore_nulls=True).replace("", None).alias(names[0])
    ).to_series()


def _is_key(attribute: Attribute) -> bool:
    """Whether it is a database's own key or a row number, which no two rows share."""
    values = attribute.values.drop_nulls()
    if attribute.kind != "code":
        return False
    numbers = values.cast(pl.Int64, strict=False).to_numpy()
    counts_rows = len(values) > 2 and (np.diff(np.sort(numbers)) == 1).sum() > _NEARLY_ALL * (len(values) - 1)
    return counts_rows or (name_words(attribute.columns[0][0])[-1] in KEY_WORDS and values.is_unique().all())


def _is_date_of_change(attribute: Attribute) -> bool:
    return attribute.kind == "date" and any(are_changes(name) for names in attribute.columns for name in names)


def paired_columns(sides: Sequence[Records], settings: Settings) -> list[Group]:
    """The columns of two tables that hold the same thing."""
    kinds = [_compared_kinds(side, Schema(side.frame, settings), chosen=False) for side in sides]
    return _paired_columns(sides, kinds, settings)


def _may_pair(first: pl.Series, second: pl.Series, kind: str) -> bool:
    """Any two flags have the same values, and any two columns of dates look alike."""
    profiles = Profile(first), Profile(second)
    if kind == "date":
        is_clash = are_changes(first.name) != are_changes(second.name) and any(map(are_births, profiles))
        return not is_clash and (
            are_births(profiles[0]) == are_births(profiles[1]) or min(map(len, (first, second))) < _FEW_ROWS
        )
    return not any(own.is_flag for own in profiles)


def _paired_fields(sides: Sequence[Records]) -> list[Group]:
    groups: list[Group] = []
    for own, other in zip(*(side.roles.fields for side in sides), strict=True):
        if len(own.columns) == len(other.columns):
            groups += [((a,), (b,)) for a, b in zip(own.columns, other.columns, strict=True)]
        else:
            groups.append((own.columns, other.columns))
    return groups


def _paired_columns(sides: Sequence[Records], kinds: Sequence[dict[str, str]], settings: Settings) -> list[Group]:
    """By name, and then by values. Several columns may go with one, as a first and a last name with a full name."""
    named = {find_column(name, list(kinds[1])): name for name in reversed(kinds[0])}
    groups = [([name], [other]) for other, name in named.items() if other]
    free = [
        [name for name in own if not any(name in group[place] for group in groups)] for place, own in enumerate(kinds)
    ]
    words = [
        {name: _word_sample(side.frame[name], own[name], settings) for name in rest}
        for side, own, rest in zip(sides, kinds, free, strict=True)
    ]
    offers = []
    for a, own in words[0].items():
        for b, other in words[1].items():
            wordy = {kinds[0][a], kinds[1][b]} <= _WORDY
            if (wordy or kinds[0][a] == kinds[1][b]) and _may_pair(sides[0].frame[a], sides[1].frame[b], kinds[0][a]):
                inside = float(own.is_in(other.implode()).mean() or 0), float(other.is_in(own.implode()).mean() or 0)  # type: ignore[arg-type]
                sole = kinds[0][a] in ("email", "phone", "date") or bool(
                    set(name_words(a)) & set(name_words(b)) - {"name", ""}
                )
                offers.append(
                    (float(np.mean(inside)) + _SHARED_WORDS * sole, kinds[0][a] == kinds[1][b], inside, sole, a, b)
                )
    for *_, inside, sole, a, b in sorted(offers, reverse=True):
        of_a, of_b = (next((g for g in groups if name in g[place]), None) for place, name in enumerate((a, b)))
        if of_a is None and of_b is None and (sole or max(inside) >= _SHARED_WORDS):
            groups.append(([a], [b]))
        elif of_a is None and of_b and len(of_b[1]) == 1 and _completes(words[0], a, of_b[0], words[1][b]):
            of_b[0].append(a)
        elif of_b is None and of_a and len(of_a[0]) == 1 and _completes(words[1], b, of_a[1], words[0][a]):
            of_a[1].append(b)
    main = [name_columns(side.frame, side.roles) for side in sides]
    if not any(set(group[place]) & set(main[place]) for group in groups for place in (0, 1)):
        groups.insert(0, (list(main[0]), list(main[1])))
    ordered = [
        tuple(tuple(sorted(own, key=side.frame.columns.index)) for own, side in zip(group, sides, strict=True))
        for group in groups
    ]
    return sorted(ordered, key=lambda group: sides[0].frame.columns.index(group[0][0]))


def _word_sample(column: pl.Series, kind: str, settings: Settings) -> pl.Series:
    """The distinct words of a column's first cells."""
    return parsed(column.head(_SAMPLE), KINDS[kind], settings).str.split(" ").explode().drop_nulls().unique()


def _completes(words: dict[str, pl.Series], name: str, taken: list[str], whole: pl.Series) -> bool:
    """Whether a column holds a part of another table's column that the columns `taken` lack."""
    rest = whole.filter(~whole.is_in(pl.concat([words[each] for each in taken]).implode()))
    own = words[name]
    return bool(own.is_in(rest.implode()).sum() >= max(_SHARED_WORDS * len(own), _SHARED_WORDS**2 * len(whole)))
