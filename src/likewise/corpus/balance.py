"""The weights of fields that were given none."""

from collections.abc import Mapping, Sequence
from math import sqrt
from typing import NamedTuple

import numpy as np

from likewise.arrays import Array
from likewise.errors import LikewiseError
from likewise.records.roles import Field

# The weight of a field whose cells hold one term that no other item has.
_ONE_RARE_TERM = 0.3
_FULL_VARIETY = 0.8
# So that tags and numbers do not drown the prose, each weighs at most this share of it, and all this multiple.
_EACH_BESIDE_TEXT, _ALL_BESIDE_TEXT = 0.6, 3.0


class Richness(NamedTuple):
    """Of a field's average filled cell: its terms, and their summed idf in units of the largest possible idf."""

    terms: float
    information: float
    # From 0 if all cells are the same to 1 if all differ. However long, a text that few cells differ in says little.
    variety: float = 1.0


def variety(values: Array) -> float:
    """The entropy of the values, as a share of the most that it could be."""
    shares = np.unique(values, return_counts=True)[1] / max(len(values), 1)
    return float(-shares @ np.log(shares) / np.log(len(values))) if len(values) > 1 else 1.0


def field_weights(fields: Sequence[Field], richness: Mapping[str, Richness]) -> dict[str, float]:
    """Fields given a weight of 0 are left out.

    A field with few distinct values tells little. And a cell of one tag matches whole, where one of many
    matches in part, so the same information needs less weight in fewer terms.
    """
    weights = {
        name: max(0.01, min(1.0, _ONE_RARE_TERM * sqrt(terms * information), varied / _FULL_VARIETY))
        for name, (terms, information, varied) in richness.items()
    }
    if text := sum(weights[field.name] for field in fields if field.kind == "text" and richness[field.name].terms):
        rest = {f.name: min(weights[f.name], _EACH_BESIDE_TEXT * text) for f in fields if f.kind != "text"}
        weights |= {name: w * min(1.0, _ALL_BESIDE_TEXT * text / sum(rest.values())) for name, w in rest.items()}
    weights = {field.name: round(weights[field.name], 3) if field.weight is None else field.weight for field in fields}
    if not any(weights.values()):
        raise LikewiseError("At least one field needs a weight above 0.")
    return {name: weight for name, weight in weights.items() if weight}
