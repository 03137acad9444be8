"""Read the fields at the top of a page, in YAML, TOML or JSON."""

import datetime
import json
import re
import tomllib
from pathlib import Path
from typing import Any

import yaml

from likewise.errors import LikewiseError

Fields = dict[str, Any]

# After a blank line, a fence may be just a horizontal rule. There it counts only if a field follows.
_FENCED = re.compile(
    r"""(?:\s+(?=[-+]{3}\s+(?:#.*?\n\s*)?["'\[]*[\w.-]+["']?[ \t]*[:=\]]))?"""
    r"(---|\+\+\+)[ \t]*\r?\n((?s:.*?))^(?:\1|\.\.\.)[ \t]*\r?$",
    re.MULTILINE,
)


def split_front_matter(text: str, path: Path) -> tuple[Fields, str]:
    """The fields, and the rest of the text."""
    if fenced := _FENCED.match(text):
        fields = parsed(fenced[2], fenced[1] == "+++", f"The front matter of {path}")
        if fields is None or isinstance(fields, dict):
            return lowered(fields), text[fenced.end() :]
    elif opening := re.match(r'\s*(?=\{\s*")', text):
        try:
            fields, end = json.JSONDecoder().raw_decode(text, opening.end())
        except (ValueError, RecursionError):
            return {}, text
        if text[end:].strip() or lowered(fields).keys() & {"title", "draft", "cascade", "headless", "build"}:
            return lowered(fields), text[end:]
    return {}, text


def parsed(block: str, is_toml: bool, what: str) -> Any:
    """The value that some TOML or YAML stands for."""
    try:
        return tomllib.loads(block) if is_toml else yaml.safe_load(block)
    except (ValueError, yaml.YAMLError, RecursionError) as error:
        raise LikewiseError(f"{what} cannot be read: {' '.join(str(error).split())}") from None


def lowered(fields: Any) -> Fields:
    """A mapping with its names in lower case, as Hugo reads it. Anything else has no fields."""
    return {str(name).lower(): value for name, value in fields.items()} if isinstance(fields, dict) else {}


def columns_of(fields: Fields) -> Fields:
    """The plain values and flat lists. YAML's aliases can make nested ones endless."""
    fields = fields | lowered(fields.get("taxonomies"))  # where Zola keeps tags
    plain = str | int | float | datetime.date
    return {
        name: [str(part) for part in value] if isinstance(value, list) else value
        for name, value in fields.items()
        if isinstance(value, plain) or (isinstance(value, list) and all(isinstance(part, plain) for part in value))
    }
