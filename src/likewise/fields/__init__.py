"""A class for each kind of field."""

from collections.abc import Sequence
from pkgutil import resolve_name
from typing import Any

from likewise.fields.base import Field, SharedTools
from likewise.schema.roles import FieldSpec
from likewise.settings import Settings

# By measure or role. A module is imported on first use, since some load large libraries.
_CLASSES = {
    "tfidf": "tfidf:TextField",
    "chars": "chars:CharsField",
    "context": "context:ContextField",
    "soft": "soft:SoftField",
    "gensim": "gensim:GensimField",
    "semantic": "semantic:SemanticField",
    "tags": "tags:TagsField",
    "number": "number:NumberField",
    "embedding": "embedding:EmbeddingField",
}


def fields_of(specs: Sequence[FieldSpec], settings: Settings) -> dict[str, Field[Any]]:
    """The fields of one collection, by name. The measure decides the kind of a text field."""
    settings.check_measure()
    measure = "gensim" if settings.measure_name == "soft" and settings.preset == "gensim" else settings.measure_name
    shared, fields = SharedTools(settings, len(specs)), {}
    for spec in specs:
        kind = resolve_name(f"{__name__}.{_CLASSES[measure if spec.kind == 'text' else spec.kind]}")
        fields[spec.name] = kind(spec, shared)
    return fields
