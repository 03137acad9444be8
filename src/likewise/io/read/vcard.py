"""Read the contacts of a vCard file."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import Any

import polars as pl
import vobject

from likewise.errors import LikewiseError
from likewise.io.read.record_rows import Record, table_of
from likewise.io.read.streams import Content, text_lines
from likewise.notices import counted, log

_FIRST = ("name", "email", "phone", "address", "company")
_COLUMNS = {
    "FN": "name", "TEL": "phone", "ADR": "address", "ORG": "company", "TITLE": "job_title", "BDAY": "birthday",
    "REV": "updated", "ID": "record_id",
}  # fmt: skip
_NUMBERED = ("email", "phone", "address")  # a second one goes to email_2, since a cell is compared as one value
_OF_THE_FILE = ("VERSION", "PRODID")
_NAME_PARTS = ("prefix", "given", "additional", "family", "suffix")
_ADDRESS_PARTS = ("box", "extended", "street", "city", "region", "code", "country")


def read(content: Content) -> Iterator[pl.DataFrame]:
    """A row for each contact."""
    name, cards = content.opened.name, []
    lines = content.lines or text_lines(content.opened, content.settings.encoding)
    text = "".join(map(_tidy, lines))
    try:
        for card in vobject.readComponents(text, allowQP=True):
            if card.name != "VCARD" or any(card.components()):
                raise ValueError("it must be between one BEGIN:VCARD and one END:VCARD")
            cards.append([line for line in card.lines() if line.name not in _OF_THE_FILE])
    except (vobject.base.VObjectError, ValueError, LookupError) as error:
        reason = str(error)[:200].strip().rstrip(".")
        raise LikewiseError(f"Contact {len(cards) + 1} of {name} is broken: {reason}.") from None
    if not cards:
        raise LikewiseError(f"{name} has no contacts. Each must start with BEGIN:VCARD.")
    if attached := sum(_is_attachment(line) for card in cards for line in card):
        log.warning("Left out %s of %s, such as photos.", counted(attached, "attachment"), name)
    yield table_of(map(_record, cards), _FIRST, name)


def _tidy(line: str) -> str:
    """Without the stray spaces that vobject refuses. Other spaces may belong to a value that is folded."""
    line = line.lstrip("\ufeff").rstrip("\r\n")
    if line.isspace():
        return ""
    return (line.rstrip() if line.upper().startswith(("BEGIN:", "END:", "VERSION:")) else line) + "\n"


def _is_attachment(line: Any) -> bool:
    return isinstance(line.value, bytes) or bool(re.match(r"data:[\w/+.-]*;base64", str(line.value)))


def _record(lines: list[Any]) -> Record:
    counts = Counter[str]()
    shown = " ".join(line.value for line in lines if line.name == "FN" and not _is_attachment(line)).strip()
    for line in lines:
        if _is_attachment(line):
            continue
        column = _COLUMNS.get(line.name, line.name.lower().removeprefix("x-").replace("-", "_"))
        value = _text(line)
        if line.name == "N":
            if set(re.findall(r"\w+", value)) <= set(re.findall(r"\w+", shown)):
                continue  # the shown name says it all
            column = "full_name" if shown else "name"
        if column in _NUMBERED and value:
            counts[column] += 1
            column += f"_{counts[column]}" if counts[column] > 1 else ""
            labels = [*line.params.get("TYPE", ()), *line.singletonparams]
            yield "labels", f"{column}: {' '.join(labels).lower()}" if labels else ""
        yield "record_id" if column == "id" else column, value


def _text(line: Any) -> str:
    if isinstance(line.value, vobject.vcard.Name):
        return _joined([getattr(line.value, part) for part in _NAME_PARTS], " ")
    if isinstance(line.value, vobject.vcard.Address):
        return _joined([getattr(line.value, part) for part in _ADDRESS_PARTS], ", ").replace("\n", ", ")
    text = _joined(line.value, ", ")
    return text.removeprefix("tel:") if line.name == "TEL" else text


def _joined(value: Any, separator: str) -> str:
    if isinstance(value, list):
        return separator.join(filter(None, (_joined(part, separator) for part in value)))
    return str(value).strip()
