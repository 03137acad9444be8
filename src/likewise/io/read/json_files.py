"""Read JSON and JSON Lines."""

import json
from collections.abc import Iterator
from typing import Any

import polars as pl

from likewise.errors import LikewiseError
from likewise.io.read.streams import Content
from likewise.values import limits
from likewise.values.frames import frame_of, in_batches, too_deep


def _float_or_text(spelled: str) -> float | str:
    """1.10 stays text: as an id it is not 1.1."""
    return float(spelled) if repr(float(spelled)) == spelled else spelled


_DECODER = json.JSONDecoder(parse_float=_float_or_text, strict=False)


def _parsed(text: str, where: str, first_line: int) -> Any:
    try:
        if text.startswith("{"):  # the usual line, without the decoder's search for white space
            value, end = _DECODER.raw_decode(text)
            if not text[end:].strip():
                return value
        return _DECODER.decode(text)
    except RecursionError:
        raise too_deep(f"The JSON from line {first_line} of {where}") from None
    except ValueError as error:
        line = first_line + min(getattr(error, "lineno", 1) - 1, text.rstrip().count("\n"))
        raise LikewiseError(f"Line {line} of {where} is not valid JSON: {getattr(error, 'msg', error)}.") from None


def holds_json_lines(sample: list[str]) -> bool:
    """Whether there are several lines, and the first is a whole object."""
    lines = [line for line in sample if line.strip()]
    try:
        return len(lines) > 1 and isinstance(_parsed(lines[0], "the sample", 1), dict)
    except LikewiseError:
        return False


def holds_one_array(sample: list[str]) -> bool:
    """Whether the lines begin one array, and do not each hold their own."""
    lines = [line.strip() for line in sample if line.strip()]
    return bool(lines) and lines[0].startswith("[") and (len(lines) == 1 or not lines[0].endswith("]"))


def read_json_lines(content: Content) -> Iterator[pl.DataFrame]:
    """An item from each line that is not blank."""
    where = content.opened.name
    numbered = ((number, line) for number, line in enumerate(content.lines, 1) if not line.isspace())
    for batch in in_batches(numbered, lambda pair: len(pair[1])):
        yield frame_of([_parsed(line, where, number) for number, line in batch], where)


def read_json(content: Content) -> Iterator[pl.DataFrame]:
    """A list of items, an object around one such list, an object of columns, or an object of items by id."""
    where, parts, size = content.opened.name, [], 0
    for line in content.lines:
        parts.append(line)
        if (size := size + len(line)) > limits.JSON_CHARACTERS:
            raise LikewiseError(f"{where} is past the limit of {limits.JSON_CHARACTERS:,} characters. Use JSON Lines.")
    document = _parsed("".join(parts), where, 1)
    if not isinstance(document, list | dict):
        raise LikewiseError(f"{where} must hold a list of texts or objects.")
    yield frame_of(document if isinstance(document, list) else items_of(document, where), where)


def items_of(document: dict[Any, Any], where: str) -> list[Any]:
    """The items that a mapping stands for."""
    values = list(document.values())
    lists = {key: value for key, value in document.items() if isinstance(value, list | tuple)}
    tables = [key for key, value in lists.items() if value and isinstance(value[0], dict)]
    if len(tables) > 1:
        raise LikewiseError(f"{where} holds several lists of items ({', '.join(map(str, tables))}). Keep one.")
    if tables:
        return list(lists[tables[0]])
    if values and len(lists) == len(values):
        if len(set(map(len, values))) > 1:
            raise LikewiseError(f"The columns of {where} differ in length.")
        return [dict(zip(document, row, strict=True)) for row in zip(*values, strict=True)]
    if all(isinstance(value, dict) for value in values):
        # pandas writes {column: {row number: value}}.
        if values and all(value and all(str(key).isdecimal() for key in value) for value in values):
            return [{name: column.get(row) for name, column in document.items()} for row in values[0]]
        return [{"id": key, **value} for key, value in document.items()]
    if all(isinstance(value, str) for value in values) and not {"id", "text"} & set(document):
        return [{"id": key, "text": value} for key, value in document.items()]
    return [document]
