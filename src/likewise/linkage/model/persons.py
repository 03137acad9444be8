"""Tell whether a table lists people, and what each of its attributes says about a person."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import polars as pl
from nicknames import name_triplets

from likewise.arrays import Array
from likewise.linkage.model.attributes import Attribute
from likewise.linkage.model.blocking import combined
from likewise.linkage.model.evidence import Values
from likewise.schema.inference import mean_words
from likewise.values.columns import name_words

_ROLES = {
    "given": r"(first|given|fore|christian|f) ?name( .*)?|first|vorname|prénom|prenom",
    "family": r"(last|family|sur|l) ?name( .*)?|last|nachname|apellidos?",
    "born": r".*(birth|\bborn|\bdob\b|geburt|naissance).*",
    "place": r".*\b(city|town|suburb|zip|zipcode|post|postal|postcode|state|county|country|street|plz|ort)\b.*",
}
_PERSON = r"(full|contact|person|patient|member|employee|student)( ?name)?"
# In a list of people from Europe or the Americas, a tenth or more have one of these first names.
_COMMON_NAMES = """
    james john robert michael william david richard joseph thomas charles christopher daniel matthew anthony mark paul
    steven andrew peter kevin brian george edward jason ryan eric stephen jack oliver harry tom bob jon mike bill jim
    mary patricia jennifer linda elizabeth barbara susan jessica sarah karen lisa nancy margaret sandra ashley emily
    michelle laura anna ann anne emma olivia sophie jane alice julia helen kate amy rachel hannah claire maria ana
    jose juan luis carlos antonio manuel carmen joao pedro jean pierre marie hans klaus andreas stefan jan marco
    giuseppe ivan olga elena mohammed muhammad ahmed ali fatima wei priya
"""
_TITLES = r"^(?:(?:mr|mrs|ms|miss|dr|prof) )+|(?: (?:jr|sr|phd|md))+$"


class Trait(NamedTuple):
    """An attribute, or a part of one that holds a whole name."""

    attribute: int
    role: str  # given, family, born, email, phone, address, place or other
    is_words: bool
    values: pl.Series


def traits_of(attributes: Sequence[Attribute]) -> list[Trait] | None:
    """None unless the rows are people with more to them than a name."""
    roles = [_role(attribute) for attribute in attributes]
    traits = [
        Trait(place, role, each.kind in ("name", "address", "text"), each.values)
        for place, (each, role) in enumerate(zip(attributes, roles, strict=True))
    ]
    if "given" in roles:
        return traits if len(traits) > 1 + ("family" in roles) else None
    if not {"born", "email", "phone", "address"} & set(roles):
        return None
    whole = next((place for place, each in enumerate(attributes) if _is_whole_name(each, "born" in roles)), None)
    if whole is None:
        return None
    words = attributes[whole].values.str.replace_all(_TITLES, "").str.split(" ")
    first, last = words.list.first().set(words.list.len().fill_null(0) < 2, None), words.list.last()
    # "Smith, John" begins with the family name.
    turned = attributes[whole].written.str.contains(r"^[^,\s]+,").fill_null(False) & first.is_not_null()
    given, family = words.list.get(1, null_on_oob=True).zip_with(turned, first), first.zip_with(turned, last)
    traits[whole : whole + 1] = Trait(whole, "given", True, given), Trait(whole, "family", True, family)
    return traits


def nickname_keys(names: Values) -> Array:
    """The combined codes of each English first name and nickname that are both in the column, in either order."""
    distinct = names.cells.drop_nulls().unique().sort()
    known = pl.DataFrame([(each.name1, each.name2) for each in name_triplets()], orient="row")
    name, nickname = (own.replace_strict(distinct, range(1, len(distinct) + 1), default=0).to_numpy() for own in known)
    return np.setdiff1d([combined(name, nickname), combined(nickname, name)], [0])


def _role(attribute: Attribute) -> str:
    if attribute.kind in ("email", "phone", "address"):
        return attribute.kind
    names = [" ".join(name_words(own[0])) for own in attribute.columns if len(own) == 1]
    if len(names) < len(attribute.columns):
        return "other"
    return next(
        (role for role, pattern in _ROLES.items() if any(re.fullmatch(pattern, name) for name in names)), "other"
    )


def _is_whole_name(attribute: Attribute, has_birth_date: bool) -> bool:
    sample = attribute.values.drop_nulls().gather_every(len(attribute.values) // 2000 + 1)
    if attribute.kind != "name" or not 1.5 <= mean_words(sample) <= 3.5:
        return False
    names = [" ".join(name_words(name)) for own in attribute.columns for name in own]
    if any(re.fullmatch(f"{_PERSON}|{_ROLES['given']}", name) or (has_birth_date and name == "name") for name in names):
        return True
    known = sample.str.contains(rf"^(?:\w+ )?(?:{'|'.join(_COMMON_NAMES.split())})\b").sum()
    return bool(known > 0.1 * len(sample))
