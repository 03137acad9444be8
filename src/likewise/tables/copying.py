"""Copy some rows of a JSON or text file as they stand. Through a table, nested values would come out as text."""

import json
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import IO

from likewise.errors import LikewiseError
from likewise.tables import limits
from likewise.tables.delimited import sample_of
from likewise.tables.json_files import holds_json_lines, items_of
from likewise.tables.streams import open_bytes, text_lines


def row_copier(source: str, encoding: str | None, form: str) -> Callable[[Iterable[bool], IO[bytes]], None] | None:
    """A function that writes the rows marked true in this form, if the source can be read again as such rows."""
    suffix = ""
    if source != "-" and Path(source).expanduser().is_file():
        with open_bytes(source) as opened:
            suffix = opened.suffix
    if suffix not in ((".txt",) if form == "txt" else (".json", ".jsonl", ".ndjson")):
        if form == "txt":
            raise LikewiseError("Only a .txt source can be written as .txt. Use .csv, .jsonl or .parquet.")
        return None

    def copy(kept: Iterable[bool], stream: IO[bytes]) -> None:
        before, between, after = (b"[\n", b",\n", b"\n]\n") if form == "json" else (b"", b"\n", b"\n")
        rows = (row for row, keep in _paired(_rows(source, encoding), kept) if keep)
        stream.write(before)
        for place, row in enumerate(rows):
            stream.write(between * bool(place) + row.encode(errors="backslashreplace"))
        stream.write(after)

    return copy


def _paired(rows: Iterable[str], kept: Iterable[bool]) -> Iterator[tuple[str, bool]]:
    try:
        yield from zip(rows, kept, strict=True)
    except ValueError:
        raise LikewiseError("The source does not have one item a line. Write .csv or .parquet instead.") from None


def _rows(source: str, encoding: str | None) -> Iterator[str]:
    with open_bytes(source) as opened:
        sample, lines = sample_of(text_lines(opened, encoding, limits.JSON_CHARACTERS))
        if opened.suffix != ".json" or holds_json_lines(sample):
            yield from (line.rstrip("\r\n") for line in lines if line.strip())
        else:
            document = json.loads("".join(lines), strict=False)
            items = document if isinstance(document, list) else items_of(document, source)
            yield from (json.dumps(item, ensure_ascii=False) for item in items)
