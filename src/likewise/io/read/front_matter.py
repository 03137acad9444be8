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
    text = re.sub(r"\r(?!\n)", "\n", text)
    if fenced := _FENCED.match(text):
        fields = parse_settings(fenced[2], fenced[1] == "+++", f"The front matter of {path}")
        if isinstance(fields, dict) and fenced[1] == "---":
            fields = _with_words(fields, fenced[2])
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


def _with_words(fields: Fields, block: str) -> Fields:
    """YAML reads No as false and 1.10 as 1.1. A title or a tag stays as it was typed."""
    changed = [
        name
        for name, value in fields.items()
        if str(name).lower() in ("title", "tag", "tags", "category", "categories")
        and any(isinstance(part, int | float) for part in (value if isinstance(value, list) else [value]))
    ]
    typed = yaml.load(block, yaml.BaseLoader) if changed else {}
    return fields | {name: typed[name] for name in changed if name in typed}


def as_jekyll_reads(fields: Fields) -> Fields:
    """`tags` and `categories` are split at spaces, unless they have commas. `tag` and `category` add one each."""
    fields = dict(fields)
    for one, many in (("tag", "tags"), ("category", "categories")):
        if isinstance(value := fields.get(many), str):
            fields[many] = [part.strip() for part in value.split("," if "," in value else None)]
        if (single := fields.pop(one, None)) is not None:
            others = fields[many] if isinstance(fields.get(many), list) else []
            fields[many] = [*(single if isinstance(single, list) else [single]), *others]
    return fields


def parse_settings(block: str, is_toml: bool, what: str) -> Any:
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
