"""The errors that a user can cause and correct.

A message names an option as the command spells it, in backticks: "Give `--id none` or `--replace=True`."
Each interface then shows it in its own terms.
"""

import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from difflib import get_close_matches

_OPTIONS = re.compile(r"`(--?[a-z][^`]*)`")
_OPTION = re.compile(r"--?([a-z-]+)(?:=(True)| (?!--)('(?:[^']|'\"'\"')*'|.+?)(?= --|$))?")


def for_command(template: str) -> str:
    """A message with its options as flags: --id none."""
    return _OPTIONS.sub(lambda found: found[1].removesuffix("=True"), template)


def for_keywords(template: str) -> str:
    """A message with its options as keywords, as Python and HTTP name them: `id="none"`."""

    def keywords(found: re.Match[str]) -> str:
        values: dict[str, list[str]] = {}
        for name, switch, value in _OPTION.findall(found[1]):
            text = value[1:-1].replace("'\"'\"'", "'") if value.startswith("'") else value
            values.setdefault(name.replace("-", "_"), []).append(switch or (text and f'"{text}"'))
        spelled = {name: own[0] if len(own) == 1 else f"[{', '.join(own)}]" for name, own in values.items()}
        return "`" + ", ".join(f"{name}={value}" if value else name for name, value in spelled.items()) + "`"

    return _OPTIONS.sub(keywords, template)


def flag(name: str) -> str:
    """An option's name on the command line."""
    return "-k" if name == "k" else "--" + name.replace("_", "-")


class LikewiseError(ValueError):
    """A mistake in the input or the options. The message names the cause, and what to do."""

    def __init__(self, template: str) -> None:
        super().__init__(for_keywords(template))
        self.template = template


class ItemNotFoundError(LikewiseError):
    """No item has the given id or title."""


class AmbiguousItemError(LikewiseError):
    """Several items have the given id or title."""


class NothingToCompareError(LikewiseError):
    """No column could be inferred as a field."""


class RepeatedIdError(LikewiseError):
    """Two rows have one id."""


class UnknownNameError(LikewiseError):
    """A column or another name is not among those that exist."""


def did_you_mean(name: str, known: Iterable[str]) -> str:
    """A sentence with the known names nearest to `name`, or nothing when none is near."""
    spellings = {other.casefold(): other for other in known}
    near = get_close_matches(name.casefold(), spellings, n=3)
    return f" Did you mean {' or '.join(repr(spellings[word]) for word in near)}?" if near else ""


def unknown(kind: str, name: object, known: Iterable[str]) -> UnknownNameError:
    """The error for a name that is not one of a short list."""
    names = list(known)
    listed = ", ".join(names[:40]) + (", ..." if len(names) > 40 else "")
    return UnknownNameError(f"There is no {kind} {name!r}.{did_you_mean(str(name), names)} Choose from: {listed}.")


def missing_extra(extra: str, purpose: str) -> LikewiseError:
    """The error for a feature whose optional packages are not installed."""
    return LikewiseError(
        f"{purpose} needs the extra '{extra}'. In a clone of likewise, run: pip install \".[{extra}]\""
    )


@contextmanager
def needing_extra(extra: str, purpose: str) -> Iterator[None]:
    """Turn a failed import into `missing_extra`."""
    try:
        yield
    except ImportError:
        raise missing_extra(extra, purpose) from None
