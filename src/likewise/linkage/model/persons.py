"""What each attribute of a table of people says about a person."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import polars as pl

from likewise.arrays import Array
from likewise.linkage.model.attributes import Attribute
from likewise.linkage.model.blocking import combined
from likewise.linkage.model.evidence import Values
from likewise.schema.kinds.date import are_births
from likewise.schema.kinds.person import nickname_places
from likewise.schema.profile import Profile, mean_words

_TITLES = r"^(?:(?:mr|mrs|ms|miss|dr|prof) )+|(?: (?:jr|sr|phd|md))+$"


class Trait(NamedTuple):
    """An attribute, or a part of one that holds a whole name."""

    attribute: int
    role: str  # given, family, born, email, phone, address, place or other
    is_words: bool
    values: pl.Series


def traits_of(attributes: Sequence[Attribute]) -> list[Trait] | None:
    """None unless the rows have more to them than a name."""
    traits = [
        Trait(at, _role(own), own.kind not in ("email", "phone", "date", "code", "amount"), own.values)
        for at, own in enumerate(attributes)
    ]
    names = [at for at, own in enumerate(attributes) if own.kind == "person"]
    parts = [at for at in names if mean_words(attributes[at].values.head(2000)) < 1.5]
    if not names or len(names) == len(attributes):
        return None
    if len(parts) > 1 or parts == names:
        for at, role in zip(parts, ("given", "family"), strict=False):
            traits[at] = traits[at]._replace(role=role)
        return [own for own in traits if own.attribute in parts or own.attribute not in names]
    whole = next(at for at in names if at not in parts)
    words = attributes[whole].values.str.replace_all(_TITLES, "").str.split(" ")
    given, family = words.list.first().set(words.list.len().fill_null(0) < 2, None), words.list.last()
    traits[whole : whole + 1] = Trait(whole, "given", True, given), Trait(whole, "family", True, family)
    return traits


def nickname_keys(names: Values) -> Array:
    """The combined codes of each English first name and nickname that are both in the column, in either order."""
    name, nickname = nickname_places(pl.concat([pl.Series([""]), names.cells.drop_nulls().unique().sort()]))
    return np.setdiff1d([combined(name, nickname), combined(nickname, name)], [0])


def _role(attribute: Attribute) -> str:
    if attribute.kind in ("email", "phone", "address"):
        return attribute.kind
    profile = Profile(attribute.values)
    if attribute.kind == "date" and are_births(profile):
        return "born"
    return "place" if attribute.kind in ("name", "category", "code") and profile.distinct_share < 0.6 else "other"
