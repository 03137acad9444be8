"""The errors that a user can cause, and cure."""

from collections.abc import Iterable
from difflib import get_close_matches


class LikewiseError(ValueError):
    """A mistake in the input or the options. The message names the cause and the cure."""


class ItemNotFoundError(LikewiseError):
    """No item has the given id or title."""


class AmbiguousItemError(LikewiseError):
    """Several items have the given id or title."""


def did_you_mean(name: str, known: Iterable[str]) -> str:
    """A sentence with the known names nearest to `name`, or nothing when none is near."""
    spellings = {other.casefold(): other for other in known}
    near = get_close_matches(name.casefold(), spellings, n=3)
    return f" Did you mean {' or '.join(repr(spellings[word]) for word in near)}?" if near else ""


def unknown(kind: str, name: object, known: Iterable[str]) -> LikewiseError:
    """The error for a name that is not one of a short list."""
    names = list(known)
    listed = ", ".join(names[:40]) + (", ..." if len(names) > 40 else "")
    return LikewiseError(f"There is no {kind} {name!r}.{did_you_mean(str(name), names)} Choose from: {listed}.")


def check_switches(**switches: object) -> None:
    """Refuse a value such as "no" for an option that is on or off: Python would take it for True."""
    for name, value in switches.items():
        if value not in (True, False, None):
            raise LikewiseError(f"{name} must be True or False, not {value!r}.")


def missing_extra(extra: str, purpose: str) -> LikewiseError:
    """The error for a feature whose optional packages are not installed."""
    return LikewiseError(
        f"{purpose} needs the extra '{extra}'. In a clone of likewise, run: pip install \".[{extra}]\""
    )
