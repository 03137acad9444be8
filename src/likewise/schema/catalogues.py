"""The fields of a catalogue that has titles but no descriptions.

A title has few words, so one that two titles share by chance makes up much of their cosine. A shared author or series
says more. In a list of people or companies it is the other way round: the name counts, and the town is chance.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import polars as pl

from likewise.schema.headers import TRADE_WORDS
from likewise.schema.kinds.person import Person
from likewise.schema.legal_forms import without_legal_forms
from likewise.schema.roles import FieldSpec
from likewise.schema.table import Schema

_MOST_TEXT_WEIGHT = 1.0  # no text gets more by default
_CONTACT_KINDS = {"address", "coordinate", "email", "phone"}
_LEAST_COMPANIES = 0.2  # the share of names with a legal form
# Tags are narrow if their rarity is above the first, and at least the second times that of the rarest column.
_BROAD, _NEAR_RAREST = 0.5, 0.75


def catalogue_fields(fields: Sequence[FieldSpec], titles: Sequence[str], schema: Schema) -> list[FieldSpec]:
    """The fields, with the columns of titles as one text, and each field of narrow tags weighing as much as that can.

    They are unchanged if no tags are narrow, or if the rows are people, companies or places.
    """
    rarities = {field: _rarity(field, schema) for field in fields if field.kind == "tags"}
    least = _NEAR_RAREST * max(rarities.values(), default=0)
    narrow = [field for field, rarity in rarities.items() if rarity > _BROAD and rarity >= least]
    if not titles or not narrow or not _holds_works(titles[0], schema):
        return list(fields)
    tagged = {name for field in rarities for name in field.columns}
    titles = [name for name in titles if name not in tagged]
    others = [field for field in fields if field.columns[0] not in titles]
    weighed = [replace(field, weight=_MOST_TEXT_WEIGHT) if field in narrow else field for field in others]
    return [FieldSpec("text", tuple(titles)), *weighed]


def _rarity(field: FieldSpec, schema: Schema) -> float:
    """The mean idf of a field's tags in its filled rows, over the largest possible. 0 if they cannot link items."""
    profiles = [schema.profile(name) for name in field.columns]
    counts = pl.concat([own.parts for own in profiles]).unique_counts().to_numpy()
    if counts.max(initial=0) < 2 or profiles[0].is_named(TRADE_WORDS):
        return 0.0
    size = max(len(own.cells) for own in profiles) + 1
    return float(np.average(np.log(size / counts), weights=counts) / np.log(size))


def _holds_works(title: str, schema: Schema) -> bool:
    """Whether the rows are books, films and the like: they have no contact details, nor names of people or firms."""
    if _CONTACT_KINDS.intersection(map(schema.rough_kind, schema.columns)):
        return False
    profile = schema.profile(title)
    names = profile.cells.str.replace_all(r"\W+", " ").str.strip_chars()
    if (without_legal_forms(names) != names).sum() > _LEAST_COMPANIES * len(names):
        return False
    return not Person.recognises(profile)
