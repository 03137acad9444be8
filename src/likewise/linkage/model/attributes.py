"""Choose the columns that tell records apart, and pair those of two tables."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import polars as pl

from likewise.records.records import Records
from likewise.schema.inference import holds_remarks, is_constant, is_embedding, mean_words, name_columns
from likewise.schema.old_kinds import filled_cells, kind_of, normalized
from likewise.schema.roles import Roles
from likewise.settings import Settings
from likewise.text.ignoring import without_matches
from likewise.values.columns import column_key, name_words
from likewise.values.frames import as_text

_BODY_WORDS = {"text", "body", "content", "review", "message", "comment", "article", "question", "answer", "tweet"}
_KEY_WORDS = {"id", "uuid", "guid", "key", "index", "row", "unnamed"}
# Items are prose if a text has more words than this: the first figure if they have no title, and else the second.
_SENTENCE_WORDS, _ARTICLE_WORDS = 8, 80
_SAMPLE, _PROSE_SAMPLE = 20_000, 1000
# Two columns with different names are paired if this share of one's words is in the other.
_SHARED_WORDS = 0.25


class Attribute(NamedTuple):
    """Something that is compared: its columns in each table, and its values for the rows of all tables."""

    kind: str
    columns: tuple[tuple[str, ...], ...]
    written: pl.Series
    values: pl.Series

    @property
    def name(self) -> str:
        """Such as 'phone', 'first+last' or 'supplier=name'."""
        return "=".join(dict.fromkeys("+".join(names) for names in self.columns))


def is_named_as_prose(roles: Roles) -> bool:
    """Whether the first text that is compared is named as the body of a text is."""
    first = next((field.columns for field in roles.fields if field.kind == "text"), ())
    return any(name_words(name)[-1] in _BODY_WORDS for name in first)


def is_prose(records: Records) -> bool:
    """Whether the items are texts, whose duplicates are copies, and not records that describe things."""
    step, most = len(records) // _PROSE_SAMPLE + 1, _ARTICLE_WORDS if records.roles.title else _SENTENCE_WORDS
    texts = [as_text(records.frame[name].gather_every(step)) for name in records.roles.texts]
    texts = [own for own in texts if not holds_remarks(own)] or texts
    return any(name_words(own.name)[-1] in _BODY_WORDS or mean_words(own) > most for own in texts)


def attributes_of(sides: Sequence[Records], settings: Settings) -> list[Attribute]:
    """What to compare in one table or two. If the user has chosen the fields, only their columns are."""
    chosen = bool(settings.fields)
    kinds = [{column.name: kind for column in _columns(side, chosen) if (kind := kind_of(column))} for side in sides]
    groups: list[tuple[tuple[str, ...], ...]]
    if len(sides) == 1:
        groups = [((name,),) for name in kinds[0]]
    elif chosen:
        groups = []
        for own, other in zip(*(side.roles.fields for side in sides), strict=True):
            alike = len(own.columns) == len(other.columns)
            groups += (
                [((a,), (b,)) for a, b in zip(own.columns, other.columns, strict=True)]
                if alike
                else [(own.columns, other.columns)]
            )
    else:
        groups = _paired(sides, kinds)
    found = []
    for group in groups:
        cells = [_joined(side.frame, names) for side, names in zip(sides, group, strict=True)]
        if kind := kind_of(pl.concat(cells)):
            values = pl.concat([normalized(without_matches(own.fill_null(""), settings.ignore), kind) for own in cells])
            found.append(Attribute(kind, group, pl.concat(cells), values))
    if not found:  # with nothing to compare, nothing matches
        empty = pl.Series([], dtype=pl.String).clear(sum(map(len, sides)))
        return [Attribute("name", tuple(side.roles.fields[0].columns for side in sides), empty, empty)]
    return [each for each in found if not is_constant(each.values) and (chosen or not _is_key(each))] or found


def _columns(records: Records, chosen: bool) -> list[pl.Series]:
    if chosen:
        return [
            records.frame[name] for name in dict.fromkeys(n for field in records.roles.fields for n in field.columns)
        ]
    return [column for column in records.frame if column.name != records.roles.id and not is_embedding(column)]


def _joined(frame: pl.DataFrame, names: Sequence[str]) -> pl.Series:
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
    steps = values.head(1000).cast(pl.Int64, strict=False).diff()
    counts_rows = len(values) > 2 and (steps == 1).sum() > 0.9 * (len(steps) - 1)
    return counts_rows or (name_words(attribute.columns[0][0])[-1] in _KEY_WORDS and values.is_unique().all())


def _paired(sides: Sequence[Records], kinds: Sequence[dict[str, str]]) -> list[tuple[tuple[str, ...], ...]]:
    """By name, and then by values. Several columns may go with one, as a first and a last name with a full name."""
    names = {column_key(name).replace("_", ""): name for name in kinds[1]}
    groups = [([name], [names.pop(key)]) for name in kinds[0] if (key := column_key(name).replace("_", "")) in names]
    free = [
        [name for name in own if not any(name in group[place] for group in groups)] for place, own in enumerate(kinds)
    ]
    words = [
        {name: _word_sample(side.frame[name], own[name]) for name in rest}
        for side, own, rest in zip(sides, kinds, free, strict=True)
    ]
    offers = []
    for a, own in words[0].items():
        for b, other in words[1].items():
            wordy = {kinds[0][a], kinds[1][b]} <= {"name", "address", "text"}
            if wordy or kinds[0][a] == kinds[1][b]:
                inside = float(own.is_in(other.implode()).mean() or 0), float(other.is_in(own.implode()).mean() or 0)  # type: ignore[arg-type]
                sole = kinds[0][a] in ("email", "phone") or bool(set(name_words(a)) & set(name_words(b)) - {"name", ""})
                offers.append(
                    (float(np.mean(inside)) + 0.3 * sole + 0.1 * (kinds[0][a] == kinds[1][b]), inside, sole, a, b)
                )
    for _, inside, sole, a, b in sorted(offers, reverse=True):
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


def _word_sample(column: pl.Series, kind: str) -> pl.Series:
    """The distinct words of a column's first cells."""
    cells = filled_cells(column.head(_SAMPLE)) if kind == "text" else normalized(column.head(_SAMPLE), kind)
    return cells.str.split(" ").explode().drop_nulls().unique()


def _completes(words: dict[str, pl.Series], name: str, taken: list[str], whole: pl.Series) -> bool:
    """Whether a column holds a part of another table's column that the columns `taken` lack."""
    rest = whole.filter(~whole.is_in(pl.concat([words[each] for each in taken]).implode()))
    own = words[name]
    return bool(own.is_in(rest.implode()).sum() >= max(_SHARED_WORDS * len(own), 0.05 * len(whole)))
