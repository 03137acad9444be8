"""Read the references of a RIS file."""

import re
from collections.abc import Iterable, Iterator

import polars as pl
import rispy

from likewise.errors import LikewiseError
from likewise.io.read.record_rows import REFERENCE_COLUMNS, Record, table_of
from likewise.io.read.streams import Content, text_lines
from likewise.notices import counted, log

# Programs differ in their tags for these columns. The first that a reference has gives the column.
_ALTERNATIVES = {
    "title": ("TI", "T1"),
    "authors": ("AU", "A1"),
    "year": ("PY", "Y1"),
    "journal": ("JF", "T2", "JO", "JA", "J2"),
    "abstract": ("AB", "N2"),
}
_COLUMNS = rispy.TAG_KEY_MAPPING | {
    "TY": "type", "ID": "key", "IS": "issue", "SP": "pages", "UR": "url", "A2": "editors", "Y1": "primary_date",
    "JO": "journal_2", "JA": "journal_3", "J2": "journal_4",
}  # fmt: skip
# A tag as an editor may leave it. In files that were joined, each has its byte-order mark.
_TAG = re.compile(r"^\ufeff?([A-Z][A-Z0-9])\s{1,2}[-–—](?:\s|$)")
_LISTS = ("AU", "A1", "A2", "A3", "A4", "KW", "UR")  # a further line of these is a further value


def read(content: Content) -> Iterator[pl.DataFrame]:
    """A row for each reference."""
    name = content.opened.name
    lines = content.lines or text_lines(content.opened, content.settings.encoding)
    yield table_of(map(_record, _references(lines, name)), REFERENCE_COLUMNS, name)


def _references(lines: Iterable[str], name: str) -> Iterator[dict[str, list[str]]]:
    """The values of each reference by tag. `rispy.load` would drop one that has no end, and repeated tags."""
    parser, tags, last = rispy.RisParser(), dict[str, list[str]](), ""
    start = skipped = 0
    for number, line in enumerate(lines, 1):
        tag, value = parser.parse_line(_TAG.sub(r"\1  - ", line))
        if tag == "TY" and tags:
            break
        if tag == "TY":
            start = number
        elif tag and not tags:
            raise LikewiseError(f"Line {number} of {name} is outside a reference. Each must start with 'TY  - '.")
        if tag == "ER":
            yield tags
            tags = {}
        elif tag or (tags and last in _LISTS):
            last = tag or last
            tags.setdefault(last, []).append(value)
        elif tags:
            tags[last][-1] = f"{tags[last][-1]} {value}".strip()
        elif value and not value.rstrip(".").isdecimal():  # some programs number the references
            skipped += 1
    if tags:
        raise LikewiseError(f"The reference at line {start} of {name} has no end. Add the line 'ER  - ' after it.")
    if not start:
        raise LikewiseError(f"{name} has no RIS references. Each must start with 'TY  - '.")
    if skipped:
        log.warning("Left out %s between the references of %s.", counted(skipped, "line"), name)


def _record(tags: dict[str, list[str]]) -> Record:
    tags = {tag: values for tag, values in tags.items() if any(values)}
    if len(tags.get("SP", ())) == len(tags.get("EP", ())) == 1:
        tags["SP"] = [f"{tags['SP'][0]}-{tags.pop('EP')[0]}"]
    for column, alternatives in _ALTERNATIVES.items():
        values = next((tags.pop(tag) for tag in alternatives if tag in tags), [])
        for value in values:
            if column == "year" and (date := re.fullmatch(r"(\d{4})/(.*)", value)):  # as in 2019/05/14/
                yield "year", date[1]
                if date[2].strip("/"):
                    tags.setdefault("DA", []).append(value.rstrip("/"))
            else:
                yield column, value
        for tag in alternatives:
            if tags.get(tag) == values:
                del tags[tag]
    for tag, values in tags.items():
        yield from ((_COLUMNS.get(tag, tag), value) for value in values)
