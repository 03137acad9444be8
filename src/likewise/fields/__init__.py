"""A class for each kind of field. The measure or role NAME is the class FIELD in the module NAME."""

from collections.abc import Sequence
from importlib import import_module
from typing import Any

from likewise.fields.base import Field, Shared
from likewise.schema.roles import FieldSpec
from likewise.settings import Settings


def fields_of(specs: Sequence[FieldSpec], settings: Settings) -> dict[str, Field[Any]]:
    """The fields of one collection, by name. The measure decides the kind of a text field."""
    settings.check_measure()
    shared, fields = Shared(settings, len(specs)), {}
    for spec in specs:
        kind = import_module(f"{__name__}.{settings.measure_name if spec.kind == 'text' else spec.kind}").FIELD
        fields[spec.name] = kind.variant(settings)(spec, shared)
    return fields
