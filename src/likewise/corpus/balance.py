"""The default weights of fields."""

from collections.abc import Mapping
from math import sqrt
from typing import Any

from likewise.errors import LikewiseError
from likewise.fields.base import Field, Richness

# The weight of a field whose cells hold one term that no other item has.
_ONE_RARE_TERM = 0.3
_FULL_VARIETY = 0.8
# So that tags and numbers do not drown the prose, each weighs at most this share of it, and all this multiple.
_EACH_BESIDE_TEXT, _ALL_BESIDE_TEXT = 0.6, 3.0
# A field is broad if its average term has at most this share of the largest idf, as genres, countries and years have.
_BROAD, _BROAD_AT_FULL_WEIGHT = 0.5, 2


def field_weights(fields: Mapping[str, Field[Any]], richness: Mapping[str, Richness]) -> dict[str, float]:
    """The weight of each field, as given or else by default. Those with a weight of 0 are left out.

    A field with few distinct values tells little. And a cell of one tag matches whole, where one of many
    matches in part, so the same information needs less weight in fewer terms.
    """
    weights = {
        name: max(0.01, min(1.0, _ONE_RARE_TERM * sqrt(terms * information), varied / _FULL_VARIETY))
        for name, (terms, information, varied) in richness.items()
    }
    # Many items agree in all the broad fields by chance, so with more of them they would outvote every telling match.
    broad = [n for n, own in richness.items() if not fields[n].is_text and 0 < own.information <= _BROAD * own.terms]
    weights |= {name: max(0.01, weights[name] * min(1, _BROAD_AT_FULL_WEIGHT / len(broad)) ** 2) for name in broad}
    if text := sum(weights[name] for name, field in fields.items() if field.is_text and richness[name].terms):
        rest = {name: min(weights[name], _EACH_BESIDE_TEXT * text) for name in fields if not fields[name].is_text}
        weights |= {name: w * min(1.0, _ALL_BESIDE_TEXT * text / sum(rest.values())) for name, w in rest.items()}
    given = {name: field.spec.weight for name, field in fields.items() if field.spec.weight is not None}
    weights = {name: given.get(name, round(weights[name], 3)) for name in fields}
    if not any(weights.values()):
        raise LikewiseError("At least one field needs a weight above 0.")
    return {name: weight for name, weight in weights.items() if weight}
