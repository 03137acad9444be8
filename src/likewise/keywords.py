"""What an option is, and how its value is checked. options.py declares the options."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cache
from numbers import Integral, Real
from typing import Any, Literal, TypeVar, get_args, get_origin

from likewise.errors import LikewiseError, flag, unknown

Group = TypeVar("Group")


@dataclass(frozen=True)
class Option:
    """The declaration of an option. The command, the HTTP API, the docstrings and the reference come from it."""

    panel: str | None  # its heading in --help
    metavar: str | None  # None for an option that only Python has, and for a switch
    help: str
    kind: type = str  # of its value on the command line: str, int, float, bool, or list if it can be repeated
    default: Any = None
    choices: tuple[str, ...] = ()  # `option_in` takes them from the `Literal` in the option's type
    bounds: tuple[float, float] = (-math.inf, math.inf)
    aliases: tuple[str, ...] = ()
    only_for: tuple[str, ...] = ()  # the measures that use it, if not all do

    @property
    def description(self) -> str:
        """The help text, with the choices and the measures that it is for."""
        choices = f" One of: {', '.join(self.choices)}." if self.choices and self.kind is str else ""
        return self.help + choices + (f" For {' and '.join(self.only_for)} only." if self.only_for else "")

    def checked(self, name: str, value: Any) -> Any:
        """The value in its normal form. A repeatable option gives a tuple, and a mapping's entries become KEY:VALUE."""
        if self.kind is list and self.metavar == "FILE":  # a table in Python is one value, though it is iterable
            return value
        if self.kind is list:
            return tuple(f"{k}:{v}" for k, v in value.items()) if isinstance(value, Mapping) else as_tuple(value)
        if self.kind is float:
            return in_range(f"`{flag(name)}`", value, *self.bounds)
        if self.kind is int and not (isinstance(value, Integral) and int(value) >= 1):
            raise LikewiseError(f"`{flag(name)}` must be a whole number from 1 up, not {value!r}.")
        if self.kind is bool and value not in (True, False, *self.choices):  # Python would take "no" for True
            raise LikewiseError(
                f"{name} must be {' or '.join(map(repr, (True, False, *self.choices)))}, not {value!r}."
            )
        if self.kind is str and self.choices:
            if str(value).lower() not in self.choices:
                raise unknown(f"`{flag(name)}`", value, self.choices)
            return str(value).lower()
        return int(value) if self.kind is int else value


def option_in(annotation: Any) -> Option | None:
    """The option that an annotated type declares, if any."""
    option = next((each for each in getattr(annotation, "__metadata__", ()) if isinstance(each, Option)), None)
    if option is None:
        return None
    literals = (each for each in get_args(annotation.__origin__) if get_origin(each) is Literal)
    return replace(option, choices=get_args(next(literals, None)))


@cache
def declared(*groups: type) -> dict[str, Option]:
    """The options of some TypedDicts, by name."""
    types = {name: annotation for group in groups for name, annotation in group.__annotations__.items()}
    return {name: option for name, annotation in types.items() if (option := option_in(annotation))}


def checked(given: Mapping[str, Any], known: Mapping[str, Option]) -> dict[str, Any]:
    """Keywords in their normal form. None means the default, except that k=None means no limit."""
    for name in given.keys() - known.keys():
        raise unknown("option", name, known)
    values = {name: known[name].checked(name, value) for name, value in given.items() if value is not None}
    return values | ({"k": None} if given.get("k", 0) is None else {})


def picked(group: type[Group], options: Mapping[str, Any], **more: Any) -> Group:
    """A dataclass that is filled with those of the options that it has a field for."""
    names = group.__dataclass_fields__  # type: ignore[attr-defined]
    return group(**{name: value for name, value in options.items() if name in names} | more)


def as_tuple(value: Any) -> tuple[Any, ...]:
    """The values of an option that takes one value or several."""
    if value is None:
        return ()
    return tuple(value) if isinstance(value, Iterable) and not isinstance(value, str | bytes) else (value,)


def in_range(subject: str, value: Any, least: float, most: float) -> float:
    """The value, if it is a finite number in the range."""
    if not (isinstance(value, Real) and math.isfinite(value) and least <= float(value) <= most):
        span = f" from {least:g} to {most:g}" if math.isfinite(most) else ""
        raise LikewiseError(f"{subject} must be a number{span}, not {value!r}.")
    return float(value)
