"""What the rules of all site generators share: the interface, and how settings and dates are read."""

import datetime
import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

import regex

from likewise.errors import LikewiseError
from likewise.io.read.front_matter import Fields, lowered, parse_settings


class Site(ABC):
    """A project in the folder `root`. `fields_of` reads the front matter of a file.

    `config` is None for a site that has no configuration file, and was guessed from its layout.
    """

    def __init__(self, root: Path, config: Fields | None, fields_of: Callable[[Path], Fields]) -> None:
        self.root, self.is_guessed = root, config is None
        self._config, self._fields_of = config or {}, fields_of

    @abstractmethod
    def enters(self, folder: Path) -> bool:
        """Whether the generator looks for pages in this folder."""

    @abstractmethod
    def reads(self, file: Path) -> bool:
        """Whether the generator takes a file at this path for a page, whatever the file holds."""

    @abstractmethod
    def publishes(self, file: Path, fields: Fields) -> bool:
        """Whether it publishes a file that it `reads`, which has this front matter."""


def read_config(path: Path) -> Fields:
    """The settings in a TOML, YAML or JSON file, with their names in lower case."""
    text = path.read_text("utf-8-sig", errors="replace")
    return lowered(
        parse_settings(text.expandtabs() if path.suffix == ".json" else text, path.suffix == ".toml", str(path))
    )


def listed(value: Any) -> list[Any]:
    """A setting that may be a list, one value or absent, as a list."""
    return value if isinstance(value, list) else [value] if value else []


def spells(value: Any, *spellings: str) -> bool:
    """Whether a plain value is one of these, in any case."""
    return isinstance(value, str | int) and str(value).lower() in spellings


def now() -> datetime.datetime:
    """The time of the build."""
    return datetime.datetime.now(datetime.UTC)


def time_zone(name: Any) -> datetime.tzinfo:
    """The zone with this IANA name. With no name, it is this machine's."""
    from dateutil import tz

    if (zone := tz.gettz(str(name)) if name else tz.tzlocal()) is None:
        raise LikewiseError(f"The site's time zone {name!r} is unknown. Give a name such as Europe/Oslo.")
    return zone


def first_time(values: Iterable[Any], zone: datetime.tzinfo) -> datetime.datetime | None:
    """The first value that is a date. One with no offset is in `zone`."""
    from dateutil import parser

    for text in (str(value) for value in values if isinstance(value, str | datetime.date)):
        try:
            time = parser.parse(
                text,
                dayfirst=bool(re.match(r"\d\d?[/.]", text)),
                yearfirst=bool(re.match(r"\d+-\d+-", text)),
                tzinfos=lambda name, offset: (_american_offset(name) or zone) if offset is None else offset,
            )
            time.utcoffset()  # raises for an offset of more than a day
        except (ValueError, OverflowError):
            continue
        if not text.startswith("0001"):  # Hugo writes the year 1 for no date
            return time if time.tzinfo else time.replace(tzinfo=zone)
    return None


def _american_offset(abbreviation: str | None) -> int | None:
    """Seconds from UTC. Ruby knows the same abbreviations as e-mail does, such as PST."""
    from email.utils import parsedate_tz

    time = parsedate_tz(f"1 Jan 2000 00:00 {abbreviation}")
    return time[9] if time else None


def matches(glob: str, value: str, star: str = "[^/]*") -> bool:
    """Whether a glob fits, in any case. ** is any text, {a,b} is either, and * is the regular expression `star`."""
    if choice := re.search(r"\{([^{}]*)\}", glob):
        return any(matches(glob.replace(choice[0], one, 1), value, star) for one in choice[1].split(","))
    wild = {"**": ".*", "*": star, "?": "[^/]"}
    parts = re.findall(r"\*\*|\[!?(?:\w-\w|\w)+\]|.", glob)
    pattern = "".join(wild.get(part) or (part.replace("!", "^") if part[1:] else re.escape(part)) for part in parts)
    return is_found(rf"(?i)\A{pattern}\Z", value)


def is_found(pattern: str, text: str) -> bool:
    """Whether a regular expression of the site's occurs in the text."""
    try:
        return bool(regex.search(pattern, text))
    except regex.error as error:
        raise LikewiseError(f"The site's pattern {pattern!r} cannot be read: {error}.") from None
