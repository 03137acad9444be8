"""Keep what is derived from an object for as long as the object lives."""

from collections.abc import Callable
from functools import wraps
from typing import Any, TypeVar, cast

Function = TypeVar("Function", bound=Callable[..., Any])


def cached_on_owner(derive: Function) -> Function:
    """Cache `derive(owner, *arguments)` in the owner. `functools.cache` would keep every owner alive."""

    @wraps(derive)
    def cached(owner: Any, *arguments: Any) -> Any:
        kept = vars(owner).setdefault("_derived", {})
        if (derive, *arguments) not in kept:
            kept[derive, *arguments] = derive(owner, *arguments)
        return kept[derive, *arguments]

    return cast(Function, cached)
