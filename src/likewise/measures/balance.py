"""The weights of fields that were given none."""

from collections.abc import Mapping, Sequence

from likewise.errors import LikewiseError
from likewise.tables.roles import Field

# A field has full weight once a cell tells as much as this many terms that no other item has.
_FULL_INFORMATION = 2.5
# Tags and numbers together weigh at most this many times the text.
_MOST_BESIDE_TEXT = 3.0


def field_weights(fields: Sequence[Field], information: Mapping[str, float]) -> dict[str, float]:
    """A field weighs in step with what it tells, up to 1. Fields given a weight of 0 are left out."""
    weights = {field.name: max(0.01, min(1.0, information[field.name] / _FULL_INFORMATION)) for field in fields}
    text = sum(weights[field.name] for field in fields if field.kind == "text" and information[field.name])
    rest = sum(weights[field.name] for field in fields if field.kind != "text")
    if text and rest > _MOST_BESIDE_TEXT * text:
        weights |= {f.name: weights[f.name] * _MOST_BESIDE_TEXT * text / rest for f in fields if f.kind != "text"}
    weights = {field.name: round(weights[field.name], 3) if field.weight is None else field.weight for field in fields}
    if not any(weights.values()):
        raise LikewiseError("At least one field needs a weight above 0.")
    return {name: weight for name, weight in weights.items() if weight}
