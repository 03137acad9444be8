"""Keep what is derived from an object for as long as the object lives."""

from collections.abc import Callable
from functools import wraps
from typing import Any, TypeVar

Derived = TypeVar("Derived")


def cached_on_owner(derive: Callable[..., Derived]) -> Callable[..., Derived]:
    """Cache `derive(owner, *arguments)` in the owner. `functools.cache` would keep every owner alive."""

    @wraps(derive)
    def cached(owner: Any, *arguments: Any) -> Derived:
        kept: dict[Any, Derived] = vars(owner).setdefault("_derived", {})
        if (derive, *arguments) not in kept:
            kept[derive, *arguments] = derive(owner, *arguments)
        return kept[derive, *arguments]

    return cached
