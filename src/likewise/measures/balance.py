"""The weights of fields that were given none."""

from collections.abc import Mapping, Sequence
from math import sqrt
from typing import NamedTuple

from likewise.errors import LikewiseError
from likewise.tables.roles import Field

# The weight of a field whose cells hold one term that no other item has.
_ONE_RARE_TERM = 0.3
# So that tags and numbers do not drown the prose, each weighs at most this share of it, and all this multiple.
_EACH_BESIDE_TEXT, _ALL_BESIDE_TEXT = 0.6, 3.0


class Richness(NamedTuple):
    """Of a field's average filled cell: its terms, and their summed idf in units of the largest possible idf."""

    terms: float
    information: float


def field_weights(fields: Sequence[Field], richness: Mapping[str, Richness]) -> dict[str, float]:
    """Fields given a weight of 0 are left out.

    A field with few distinct values tells little. And a cell of one tag matches whole, where one of many
    matches in part, so the same information needs less weight in fewer terms.
    """
    weights = {name: min(1.0, max(0.01, _ONE_RARE_TERM * sqrt(n * bits))) for name, (n, bits) in richness.items()}
    if text := sum(weights[field.name] for field in fields if field.kind == "text" and richness[field.name].terms):
        rest = {f.name: min(weights[f.name], _EACH_BESIDE_TEXT * text) for f in fields if f.kind != "text"}
        weights |= {name: w * min(1.0, _ALL_BESIDE_TEXT * text / sum(rest.values())) for name, w in rest.items()}
    weights = {field.name: round(weights[field.name], 3) if field.weight is None else field.weight for field in fields}
    if not any(weights.values()):
        raise LikewiseError("At least one field needs a weight above 0.")
    return {name: weight for name, weight in weights.items() if weight}
