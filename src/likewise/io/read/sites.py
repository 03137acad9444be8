"""Tell which files of a folder Hugo, Jekyll or Zola would not publish.

Front matter such as `draft` applies in any folder. Rules about a plain `date` or a file's location apply only
in a site, so that a folder of notes loses nothing.
"""

import datetime
import os
import re
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from fnmatch import fnmatch
from pathlib import Path
from typing import Any

from likewise.io.read.front_matter import Fields, lowered, parsed
from likewise.io.read.pages import PAGE_SUFFIXES

_CONFIGS = [
    f"{folder}{name}.{suffix}"
    for folder in ("", "config/_default/")
    for name in ("hugo", "zola", "config")
    for suffix in ("toml", "yaml", "yml", "json")
]
# Folders at the top of a site that hold templates or output.
_NOT_CONTENT = {
    "hugo": ("archetypes", "layouts", "public", "resources", "themes"),
    "zola": ("public", "templates", "themes"),
    "jekyll": ("_includes", "_layouts", "_site"),
}
_INDEX = re.compile(r"(_?index)(?:\.[a-z]{2,3}(?:-\w+)?)?")  # with a language, as in index.fr.md


@dataclass(frozen=True)
class _Place:
    """The rules for the files of one folder."""

    generator: str | None = None
    root: Path = Path()  # where the site's paths start
    config: Fields = field(default_factory=dict)
    cascades: tuple[Fields, ...] = ()  # the nearest first
    bundle: Path | None = None  # the Hugo leaf bundle that the folder is, or lies in
    hidden: bool = False


class Sites:
    """The sites that a folder holds or lies in, if any. `fields_of` reads the front matter of a file."""

    def __init__(self, folder: Path, fields_of: Callable[[Path], Fields]) -> None:
        self._folder, self._fields_of = folder.resolve(), fields_of
        self._places: dict[Path, _Place] = {}
        self._now = datetime.datetime.now(datetime.UTC)

    def publishes(self, name: str, fields: Fields) -> bool:
        """Whether the file with this relative path and this front matter is published."""
        path = self._folder / name
        place = self._place(path.parent)
        is_resource = place.bundle and (path.parent != place.bundle or _index_name(path) != "index")
        if place.hidden or is_resource or (place.generator == "jekyll" and _is_excluded(path, place)):
            return False
        if "_drafts" in name.split("/") and path.suffix.lower() in PAGE_SUFFIXES:
            return False
        return not self._holds_back(path, fields, place)

    def is_jekyll(self, name: str) -> bool:
        """Whether the file with this relative path lies in a Jekyll site."""
        return self._place((self._folder / name).parent).generator == "jekyll"

    def is_in_site(self, name: str) -> bool:
        """Whether the file with this relative path lies in a site or in its project."""
        return bool(self._place((self._folder / name).parent).generator or _configured(self._folder)[0])

    def _holds_back(self, path: Path, fields: Fields, place: _Place) -> bool:
        for defaults in _defaults(path, place):
            fields = defaults | fields
        build = _build_options(fields)
        if _is(fields.get("draft"), "true", "1") or _is(fields.get("headless"), "true"):
            return True
        if _is(build.get("render"), "never", "link", "false") or _is(build.get("list"), "never", "false"):
            return True
        if _is(fields.get("published"), "false") or (place.generator and _is(fields.get("render"), "false")):
            return True
        starts = [fields.get("publishdate")]
        if place.generator == "hugo":
            starts += [fields.get(name) for name in ("pubdate", "published", "date")]
        elif place.generator == "jekyll" and "_posts" in path.parts:
            starts = [fields.get("date"), path.name[:10]]
        start, end = _first_time(starts), _first_time([fields.get("expirydate"), fields.get("unpublishdate")])
        if start and start > self._now and not (place.config.get("buildfuture") or place.config.get("future")):
            return True
        return bool(end and end < self._now and not place.config.get("buildexpired"))

    def _place(self, folder: Path) -> _Place:
        if folder not in self._places:
            self._places[folder] = _Place() if folder == folder.parent else self._enter(folder)
        return self._places[folder]

    def _enter(self, folder: Path) -> _Place:
        place = self._place(folder.parent)
        is_inside = self._folder in folder.parents
        if place.hidden or place.bundle:
            return place
        if is_inside and self._is_not_content(folder, place):
            return replace(place, hidden=True)
        place = self._site_at(folder, place) or place
        if place.generator == "jekyll" or not (place.generator or is_inside or folder == self._folder):
            return place
        indexes = {_index_name(path): path for path in sorted(folder.glob("*index.*"))}
        if not (index := indexes.get("_index") or indexes.get("index")):
            return place
        fields, is_section = self._fields_of(index), "_index" in indexes
        if not place.generator and fields and (is_section or "headless" in fields or _build_options(fields)):
            place = _Place("hugo", self._folder)
        if is_section:
            place = replace(place, cascades=_cascades(fields) + place.cascades)
            return replace(place, hidden=place.generator == "zola" and _is(fields.get("draft"), "true"))
        return replace(place, bundle=folder) if place.generator == "hugo" and folder != place.root else place

    def _site_at(self, folder: Path, outer: _Place) -> _Place | None:
        """The site whose pages start in this folder."""
        if outer.generator in ("hugo", "zola"):
            return None
        if os.path.isfile(folder / "_config.yml"):  # noqa: PTH113 (it does not raise where access is denied)
            return _Place("jekyll", folder, _read_config(folder / "_config.yml"))
        if folder.name == "_posts" and not outer.generator:
            return _Place("jekyll", folder.parent)
        generator, config = _configured(folder.parent)
        if generator and folder.name == str(config.get("contentdir", "content")).split("/")[0]:
            return _Place(generator, folder, config, _cascades(config))
        if folder.name == "content" and folder == self._folder and not outer.generator:
            return _Place("hugo", folder)
        return None

    def _is_not_content(self, folder: Path, outer: _Place) -> bool:
        if outer.generator == "jekyll":
            return folder.name in _NOT_CONTENT["jekyll"]
        return folder.name in _NOT_CONTENT.get(_configured(folder.parent)[0] or "", ())


def _configured(folder: Path) -> tuple[str | None, Fields]:
    """The generator and the configuration of the Hugo or Zola project in this folder."""
    for name in _CONFIGS:
        if not os.path.isfile(path := folder / name):  # noqa: PTH113
            continue
        if path.stem != "config":
            return path.stem, _read_config(path)
        # Many programs have a file of this name. A site's names its address, and has content beside it.
        address = (folder / "content").is_dir() and re.search(rb"(?i)\bbase(_?)url\b", path.read_bytes())
        if address:
            return "zola" if address[1] else "hugo", _read_config(path)
    return None, {}


def _read_config(path: Path) -> Fields:
    text = path.read_text("utf-8-sig", errors="replace")
    return lowered(parsed(text.expandtabs() if path.suffix == ".json" else text, path.suffix == ".toml", str(path)))


def _index_name(path: Path) -> str | None:
    match = _INDEX.fullmatch(path.stem.lower())
    return match[1] if match and path.suffix.lower() in PAGE_SUFFIXES and path.is_file() else None


def _build_options(fields: Fields) -> Fields:
    options = lowered(fields.get("build") or fields.get("_build"))
    return {name: options[name] for name in ("render", "list") if name in options}


def _cascades(fields: Fields) -> tuple[Fields, ...]:
    return tuple(map(lowered, _listed(fields.get("cascade"))))


def _defaults(path: Path, place: _Place) -> list[Fields]:
    """The fields that a page inherits, the strongest first: Jekyll's `defaults`, or Hugo's `cascade`."""
    if not place.generator:
        return []
    name = path.relative_to(place.root).as_posix()
    if place.generator == "jekyll":
        kind = next((part[1:] for part in name.split("/")[:-1] if part.startswith("_")), "pages")
        rules = [(lowered(rule.get("scope")), rule) for rule in map(lowered, _listed(place.config.get("defaults")))]
        rules.sort(key=lambda pair: len(str(pair[0].get("path") or "")))
        return [
            lowered(rule.get("values"))
            for scope, rule in reversed(rules)
            if _lies_in(name, scope.get("path") or "*") and scope.get("type", kind) == kind
        ]
    index = _index_name(path)
    logical = (path.parent if index else path.with_suffix("")).relative_to(place.root).as_posix().removeprefix(".")
    kind = "page" if index != "_index" else "section" if logical else "home"
    page = {"path": f"/{logical}", "kind": kind, "environment": "production"}
    targets = [lowered(cascade.get("target") or cascade.get("_target")) for cascade in place.cascades]
    return [
        cascade
        for cascade, target in zip(place.cascades, targets, strict=True)
        if all(_matches(str(target[key]), value) for key, value in page.items() if key in target)
    ]


def _matches(glob: str, value: str) -> bool:
    """Hugo's globs: * stays within a folder, ** does not, and {a,b} is either."""
    if choice := re.search(r"\{([^{}]*)\}", glob):
        return any(_matches(glob.replace(choice[0], one, 1), value) for one in choice[1].split(","))
    pattern = re.escape(glob).replace(r"\*\*", ".*").replace(r"\*", "[^/]*").replace(r"\?", "[^/]")
    return bool(re.fullmatch(pattern, value, re.IGNORECASE))


def _is_excluded(path: Path, place: _Place) -> bool:
    name = path.relative_to(place.root).as_posix()
    return any(_lies_in(name, pattern) for pattern in _listed(place.config.get("exclude")))


def _lies_in(name: str, pattern: Any) -> bool:
    glob = str(pattern).strip("/")
    return fnmatch(name, glob) or fnmatch(name, f"{glob}/*")


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value] if value else []


def _is(value: Any, *spellings: str) -> bool:
    return isinstance(value, str | int) and str(value).lower() in spellings


def _first_time(values: list[Any]) -> datetime.datetime | None:
    """The first value that is a date. With no time zone it is in UTC, as in Hugo."""
    for value in values:
        if isinstance(value, str | datetime.date):
            try:
                time = datetime.datetime.fromisoformat(re.sub(r" (?=[-+]\d)| [A-Z]{3,4}$", "", str(value)))
            except ValueError:
                continue
            if time.year > 1:  # Hugo writes the year 1 for no date
                return time if time.tzinfo else time.replace(tzinfo=datetime.UTC)
    return None
