"""Find what is alike in a collection of texts or records."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from likewise.errors import AmbiguousItemError, ItemNotFoundError, LikewiseError
from likewise.parallel import watch_forks

if TYPE_CHECKING:
    from likewise.api.collection import Collection, open
    from likewise.api.functions import compare, compare_pairs, match
    from likewise.api.vectorizer import Vectorizer
    from likewise.engine.matrices import cosine, top_k
    from likewise.fields.gensim import soft_cosine

__all__ = [
    "AmbiguousItemError",
    "Collection",
    "ItemNotFoundError",
    "LikewiseError",
    "Vectorizer",
    "compare",
    "compare_pairs",
    "cosine",
    "match",
    "open",
    "soft_cosine",
    "top_k",
]

# Loaded on first use, so that `likewise --help` waits for neither NumPy nor numba.
_HOMES = {
    "Collection": "api.collection",
    "compare": "api.functions",
    "compare_pairs": "api.functions",
    "cosine": "engine.matrices",
    "match": "api.functions",
    "open": "api.collection",
    "soft_cosine": "fields.gensim",
    "top_k": "engine.matrices",
    "Vectorizer": "api.vectorizer",
}

watch_forks()


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'likewise' has no attribute {name!r}")
    return getattr(import_module(f"likewise.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
