"""Copy JSON as it was written: no number is converted, so 1.10 and 1e400 stay as they are."""

import json
import re
from collections.abc import Iterator, Sequence
from itertools import compress
from typing import IO, Any, NamedTuple

from likewise.io.read.json_files import items_of
from likewise.io.write.source_file import SourceFile


class _Member(NamedTuple):
    """A part of an array or object. It begins at `start`, with its key if it has one, and its value at `value`."""

    key: Any
    start: int
    value: int
    end: int


class _Spelled:
    """A number as it was written."""

    def __init__(self, spelling: str) -> None:
        self.spelling = spelling


_DECODER = json.JSONDecoder(parse_float=_Spelled, parse_int=_Spelled, parse_constant=_Spelled, strict=False)
parsed = _DECODER.decode  # numbers keep their spelling
_GAP = re.compile(r"[\s,:]*")


def items_in(text: str, where: str) -> list[Any]:
    """The items of a document."""
    document = parsed(text)
    return document if isinstance(document, list) else items_of(document, where)


def dumped(value: Any) -> str:
    """The JSON of a parsed value, on one line."""
    if isinstance(value, dict):
        return "{" + ", ".join(f"{dumped(key)}: {dumped(part)}" for key, part in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(map(dumped, value)) + "]"
    return value.spelling if isinstance(value, _Spelled) else json.dumps(value, ensure_ascii=False)


def as_cells(item: Any) -> Any:
    """An item with text in place of each value."""
    if isinstance(item, dict):
        return {key: dumped(value) if isinstance(value, dict) else as_cells(value) for key, value in item.items()}
    return item if item is None or isinstance(item, str) else dumped(item)


def copy(file: SourceFile, kept: Sequence[bool], stream: IO[bytes], utf8: bool) -> None:
    """Write a document with only the kept items. All else stays, down to the white space."""
    text = "".join(file.lines(None if utf8 else file.encoding))
    body = text.removeprefix("\ufeff")
    text = text[: len(text) - len(body)] + _with_only(body, kept, file.name)
    stream.write(text.encode("utf-8" if utf8 else file.encoding))


def _with_only(text: str, kept: Sequence[bool], where: str) -> str:
    document, start = parsed(text), _past_gap(text, 0)
    if isinstance(document, list):
        return _cut(text, [(start, dict(enumerate(kept)))])
    items = items_of(document, where)
    places = {member.key: member.value for member in _members(text, start)}
    lists = {key: value for key, value in document.items() if isinstance(value, list)}
    holders = [key for key, value in lists.items() if value and value[0] is items[0]]
    if holders or len(lists) == len(document):  # an object around the list, or columns
        return _cut(text, [(places[key], dict(enumerate(kept))) for key in holders or lists])
    if len(items) == 1:
        return text
    first = next(iter(document.values()))
    if isinstance(first, dict) and list(items[0]) == list(document):  # as pandas writes it: column, then row
        return _cut(text, [(place, dict(zip(first, kept, strict=True))) for place in places.values()])
    return _cut(text, [(start, dict(zip(document, kept, strict=True)))])


def _cut(text: str, containers: list[tuple[int, dict[Any, bool]]]) -> str:
    """Each container is given by where it opens, and says by position or key which of its members stay."""
    pieces, done = [], 0
    for opening, kept in sorted(containers, key=lambda container: container[0]):
        if not (members := list(_members(text, opening))):
            continue
        pieces.append(text[done : members[0].start])
        # A member takes along the comma after it, and the last one that stays does without.
        stay = list(compress(range(len(members)), (kept.get(member.key, True) for member in members)))
        pieces += (text[members[at].start : members[at + 1].start] for at in stay[:-1])
        pieces += (text[members[at].start : members[at].end] for at in stay[-1:])
        done = members[-1].end
    return "".join(pieces) + text[done:]


def _members(text: str, opening: int) -> Iterator[_Member]:
    end, count = opening + 1, 0
    while text[start := _past_gap(text, end)] not in "]}":
        key, end = _DECODER.raw_decode(text, start) if text[opening] == "{" else (count, start)
        value = _past_gap(text, end)
        end, count = _DECODER.raw_decode(text, value)[1], count + 1
        yield _Member(key, start, value, end)


def _past_gap(text: str, place: int) -> int:
    return gap.end() if (gap := _GAP.match(text, place)) else place
