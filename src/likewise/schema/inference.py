"""Settle the roles: take those that are given, and infer the rest from a sample of rows."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import polars as pl

from likewise.errors import LikewiseError, NothingToCompareError
from likewise.notices import log
from likewise.schema.catalogues import catalogue_fields
from likewise.schema.headers import BODY_WORDS, LINK_WORDS, TITLE_WORDS, TRADE_WORDS
from likewise.schema.kinds.base import MOSTLY
from likewise.schema.kinds.category import LONGEST_TAG, Category
from likewise.schema.kinds.code import ID_WORDS, LINK
from likewise.schema.kinds.date import YEAR
from likewise.schema.kinds.person import NAME_PARTS, Person
from likewise.schema.kinds.text import PROSE_WORDS, Text
from likewise.schema.profile import SAMPLE_ROWS, holds_remarks, is_constant, mean_words
from likewise.schema.roles import FieldSpec, Roles, parse_field
from likewise.schema.table import IGNORE, Schema, given_kinds, is_embedding
from likewise.settings import Settings
from likewise.text.detection import detected_language
from likewise.values.columns import column_key, column_named, find_column, name_words
from likewise.values.frames import as_text, without_columns
from likewise.values.numbers import read_numbers

_LANGUAGE_ROWS = 300
_LONGEST_TITLE = 12  # words


def settle(frame: pl.DataFrame, settings: Settings) -> tuple[Roles, Settings]:
    """The roles of a table's columns, and the settings with its language. What was inferred is announced."""
    given_kinds(settings, frame.columns)
    roles = settle_roles(frame, settings)
    settled = with_language(settings, [frame[name] for name in roles.texts])
    language = f" --language {settled.language}" * (settled.language != settings.language)
    # Beside given fields, a column named id or title needs no mention.
    named = {"id", "title", *(str(name).lower() for name in (settings.id, settings.title, settings.merge_by))}
    guessed = [name for name in (roles.id, roles.title) if name and name.lower() not in named]
    if language or (frame.columns != ["text"] and (guessed or not settings.fields)):
        (log.info if settings.fields and not language else log.warning)("Using `%s`", roles.as_options() + language)
    if roles.title and not settings.merge_by:
        _suggest_merging(frame.head(SAMPLE_ROWS), roles.title)
    return roles, settled


def with_language(settings: Settings, columns: Sequence[pl.Series]) -> Settings:
    """The settings with the language of the wordiest of these columns, if the measure needs one and none is given."""
    if settings.language or not settings.rules.own or settings.measure == "chars" or not columns:
        return settings
    samples = (as_text(column.gather_every(len(column) // _LANGUAGE_ROWS + 1)) for column in columns)
    return replace(settings, language=detected_language(max(samples, key=lambda own: own.str.len_bytes().sum())))


def settle_roles(frame: pl.DataFrame, settings: Settings) -> Roles:
    """The roles of a table's columns: those that are given, and the rest as inferred."""
    columns = frame.columns
    fields = tuple(parse_field(kind, spec, columns) for kind, spec in settings.fields)
    names = [field.name for field in fields]
    if repeated := [name for name in names if names.count(name) > 1]:
        raise LikewiseError(f"The field {repeated[0]!r} is given twice. Give it one role, and a weight if need be.")
    id_name = settings.merge_by or settings.id
    title = column_named(settings.title, columns) if settings.title else None
    by_position = settings.id == id_name == "none" and not find_column("none", columns)
    given = Roles(column_named(id_name, columns) if id_name and not by_position else None, title, fields)
    roles = replace(
        given, id=given.id or (None if by_position else id_column(frame, given)), title=title or title_column(frame)
    )
    if not fields:
        sample = frame.gather_every(len(frame) // SAMPLE_ROWS + 1)
        schema = Schema(sample, settings)
        roles = replace(roles, title=title or _title_by_values(sample, roles, schema) or roles.title)
        roles = replace(roles, fields=_fields(sample, roles, schema))
    for name in (name for field in fields if field.kind in ("text", "tags") for name in field.columns):
        if is_embedding(frame[name]):
            raise LikewiseError(f"The column {name!r} holds vectors. Give it as `--embedding {name}`.")
    return roles


def document_defaults(frame: pl.DataFrame, settings: Settings) -> Settings:
    """The default fields of a folder of documents: their text and tags, but not their author, date or layout."""
    if settings.fields:
        return settings
    text, tags = (
        "+".join(name for name in names if name in frame.columns)
        for names in (("title", "description", "summary", "text"), ("tags", "categories", "keywords"))
    )
    # Code and links tell two pages apart, but say little about their subject.
    code = "code_and_links:0.1" if "code_and_links" in frame.columns else ""
    return replace(settings, fields=tuple(pair for pair in (("text", text), ("text", code), ("tags", tags)) if pair[1]))


def id_column(frame: pl.DataFrame, given: Roles) -> str | None:
    """The column named id; or one of the first two, if it is named like an id and has distinct values."""
    if named := find_column("id", frame.columns):
        return named
    for column in frame[:, :2]:
        named_as_id = name_words(column.name)[-1] in {*ID_WORDS, "ids"} and column.name not in given.columns
        if named_as_id and as_text(column).drop_nulls().n_unique() == len(column):
            return column.name
    return None


def title_column(frame: pl.DataFrame) -> str | None:
    """The column that most likely holds what people call an item."""
    names = sorted(
        (column.name for column in frame if not column.dtype.is_nested()), key=lambda name: len(name_words(name))
    )
    named = [name for word in TITLE_WORDS for name in names if name_words(name)[-1] == word]
    named = [name for name in named if not is_embedding(frame[name])]
    # A column of "Mr" and "Ms" is called title too.
    distinct = {name: as_text(frame[name].head(SAMPLE_ROWS)).n_unique() for name in named}
    return next((name for name in named if distinct[name] >= 0.8 * max(distinct.values())), None)


def _title_by_values(sample: pl.DataFrame, roles: Roles, schema: Schema) -> str | None:
    """The first column of distinct, short texts beside longer prose, unless one that is named as a title will do."""
    if roles.title and sample[roles.title].drop_nulls().n_unique() > max(1, 0.3 * sample[roles.title].count()):
        return None
    words = {
        c.name: mean_words(c) for c in sample if c.dtype == pl.String and c.name != roles.id and not holds_remarks(c)
    }
    most = max(words.values(), default=0)
    for name, own in words.items():
        is_short = most >= PROSE_WORDS and own <= min(_LONGEST_TITLE, most / 2)
        is_distinct = sample[name].drop_nulls().n_unique() >= max(0.9 * len(sample), 2)
        if is_short and is_distinct and _use(schema, name) in ("short", "prose"):
            return name
    return None


def _suggest_merging(frame: pl.DataFrame, title: str) -> None:
    """A shop's export continues a product on further rows, which repeat its key and have no title."""
    key, untitled = as_text(frame.to_series()), as_text(frame[title]).fill_null("") == ""
    if untitled.any() and (untitled == (key == key.shift()).fill_null(False)).all():
        log.warning("The rows with no title continue the row above. `--merge-by %s` makes them one item.", key.name)


def name_columns(frame: pl.DataFrame, roles: Roles) -> tuple[str, ...]:
    """The columns that name an item: the parts of a person's name, or the title, or else the first thing compared."""
    return name_parts(frame.columns, roles) or (roles.title or roles.fields[0].columns[0],)


def name_parts(columns: Sequence[str], roles: Roles) -> tuple[str, ...]:
    """The columns of a first and a last name, unless another column is the title."""
    parts = tuple(name for name in columns if re.fullmatch(NAME_PARTS, "".join(name_words(name))))
    return parts if len(parts) > 1 and roles.title in (None, *parts) else ()


def _fields(sample: pl.DataFrame, roles: Roles, schema: Schema) -> tuple[FieldSpec, ...]:
    vectors = [
        FieldSpec("embedding", (column.name,))
        for column in sample
        if column.name not in (roles.title, *schema.given) and is_embedding(column)
    ]
    sample = without_columns(sample, [field.name for field in vectors])
    uses = {
        column.name: _use(schema, column.name)
        for column in sample
        if column.name not in (roles.id, roles.title) and not _repeats(column, sample, roles.title)
    }
    named = {use: [name for name in uses if uses[name] == use] for use in ("prose", "short", "tags", "year", "date")}
    remarks = [name for name in named["prose"] if holds_remarks(sample[name])]
    if remarks == named["prose"] and (roles.title or named["short"]):  # these are compared, but displace nothing
        named["prose"] = []
    else:
        remarks = []
    if named["prose"]:
        named["tags"] = [name for name in named["tags"] if not TRADE_WORDS & set(name_words(name))]
    texts = named["prose"] or named["short"]
    is_headline = roles.title and named["prose"] and mean_words(as_text(sample[roles.title])) >= PROSE_WORDS
    fields = (
        [FieldSpec("text", (roles.title, *texts) if roles.title and is_headline else tuple(texts))] if texts else []
    )
    if roles.title and not named["prose"]:
        fields.insert(0, FieldSpec("text", (roles.title,)))
    fields += [FieldSpec("text", (name,)) for name in remarks if not is_constant(sample[name])]
    groups = _numbered([name for name in uses if uses[name] in ("tags", "short") and name not in texts], texts)
    fields += [FieldSpec("tags", tuple(names)) for names in groups if set(names) & set(named["tags"])]
    if not (vectors or any(_describes(schema, name) for name in named["prose"])):
        titles = [name for name in (roles.title, *texts, *named["short"]) if name]
        fields = catalogue_fields(fields, list(dict.fromkeys(titles)), schema)
    fields += vectors
    if not fields:
        fields = [FieldSpec("text", (name,)) for name in uses if sample[name].dtype == pl.String and uses[name] is None]
    if not fields and sample.width == 1:
        fields = [FieldSpec("text", tuple(sample.columns))]
    if not (fields or named["date"]):
        raise NothingToCompareError(f"No column looks like text. Name one with `--text`: {', '.join(sample.columns)}.")
    return (*fields, *(FieldSpec("number", (name,)) for name in (named["year"] + named["date"])[:1]))


def _numbered(names: Sequence[str], texts: Sequence[str]) -> list[list[str]]:
    """Star1 to Star4 are one group. Column1 to Column4 are not, if a text is numbered among them."""
    stems = {name: re.sub(r"_?\d+", "", name) for name in (*names, *texts)}
    meaningless = {stems[name] for name in texts}
    groups: dict[str, list[str]] = {}
    for name in names:
        groups.setdefault(name if stems[name] in meaningless else stems[name], []).append(name)
    return list(groups.values())


def _describes(schema: Schema, name: str) -> bool:
    """Whether a column of prose holds descriptions, and not just long titles."""
    profile = schema.profile(name)
    is_named = profile.is_named(Text.hints | BODY_WORDS)
    return is_named or schema.rough_kind(name) == "text" or profile.words > _LONGEST_TITLE


def _repeats(column: pl.Series, sample: pl.DataFrame, title: str | None) -> bool:
    """Whether a column mostly repeats the title, as an original title does."""
    return title is not None and (as_text(column) == as_text(sample[title])).sum() > len(sample) / 2


def _use(schema: Schema, name: str) -> str | None:
    """How a column can be compared: as prose, short text, tags, a year or a date. A link or a number cannot."""
    kind, profile = schema.rough_kind(name), schema.profile(name)
    is_given = name in schema.given
    if kind == IGNORE and not (is_given or len(profile.cells)):
        return None
    if kind == IGNORE or (profile.is_named(LINK_WORDS | ID_WORDS) and not is_given):
        return "pointer"
    if column_key(name) in Text.hints and not is_given:
        return "prose"
    if kind == "date":
        # Of numbers only a year says what an item is like. Prices, votes and the rest say how big it is.
        is_usable = profile.share(r"\d{4}") > 0.9 and _reads_as_numbers(profile.column)
        return ("year" if profile.share(YEAR) > MOSTLY else "date") if is_usable else "number"
    if kind == "code":
        return "pointer" if profile.share(LINK) > 0.5 else None if profile.share(r"\p{L}") > 0.5 else "number"
    if kind in ("amount", "phone", "coordinate"):
        return "number"
    if kind == "text" or not len(parts := profile.parts):
        return "prose" if kind == "text" else None
    is_named = is_given or profile.is_named(Category.hints | Person.hints)
    are_tags = mean_words(parts) <= LONGEST_TAG and (is_named or parts.n_unique() < 0.9 * len(parts))
    if kind == "category" or profile.is_listed or (are_tags and not is_given):
        # A flag or a status: nearly all rows agree, or there are just two or three values.
        commonest = np.max(parts.unique_counts().to_numpy()) / len(profile.cells)
        is_flag = commonest > 0.8 or (parts.n_unique() <= 3 and len(parts) == len(profile.cells))
        return None if is_flag and not is_named else "tags"
    return "prose" if profile.words >= PROSE_WORDS else "short"


def _reads_as_numbers(column: pl.Series) -> bool:
    try:
        read_numbers(column, quiet=True)
    except LikewiseError:
        return False
    return True
