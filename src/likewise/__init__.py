"""Find what is alike in a collection of texts or records."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from likewise.errors import AmbiguousItemError, ItemNotFoundError, LikewiseError
from likewise.parallel import watch_forks

if TYPE_CHECKING:
    from likewise.collection import Collection, open
    from likewise.engine.matrices import cosine, top_k
    from likewise.measures.term_matrix import soft_cosine
    from likewise.measures.vectorizer import Vectorizer
    from likewise.pairwise import compare, compare_pairs, match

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
    "Collection": "collection",
    "compare": "pairwise",
    "compare_pairs": "pairwise",
    "cosine": "engine.matrices",
    "match": "pairwise",
    "open": "collection",
    "soft_cosine": "measures.term_matrix",
    "top_k": "engine.matrices",
    "Vectorizer": "measures.vectorizer",
}

watch_forks()


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'likewise' has no attribute {name!r}")
    return getattr(import_module(f"likewise.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
