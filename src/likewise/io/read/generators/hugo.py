"""Which files Hugo publishes and lists."""

import datetime
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path, PurePosixPath
from typing import Any, NamedTuple

from likewise.io.read.front_matter import Fields, lowered
from likewise.io.read.generators.base import (
    Site,
    first_time,
    is_found,
    listed,
    matches,
    now,
    read_config,
    spells,
    time_zone,
)

CONFIG_SUFFIXES = (".toml", ".yaml", ".yml", ".json")
_CONTENT = re.compile(r"(?i)\.(md|markdown|mdown|html?|adoc|asciidoc|ad|pandoc|pdc|rst|org)")
_INDEX = re.compile(r"(_?index)(?:\.[a-z]{2,3}(?:-\w+)?)?")  # with a language, as in index.fr.md
_DEFAULT_DATES = {
    "date": ["date", "publishdate", "lastmod"],
    "publishdate": ["publishdate", "date"],
    "expirydate": ["expirydate"],
}
_DATE_ALIASES = {"publishdate": ["pubdate", "published"], "expirydate": ["unpublishdate"], "lastmod": ["modified"]}


class _Mount(NamedTuple):
    """A folder of content, its path in the site, and its settings."""

    source: Path
    target: PurePosixPath
    options: Fields


class Hugo(Site):
    """The build is that for production, with no flags."""

    def __init__(self, root: Path, config: Fields | None, fields_of: Callable[[Path], Fields]) -> None:
        super().__init__(root, config, fields_of)
        self._languages = {code: lowered(own) for code, own in lowered(self._config.get("languages")).items()}
        self._default_language = str(self._config.get("defaultcontentlanguage") or "en").lower()
        self._mounts = sorted(self._find_mounts(), key=lambda mount: -len(mount.source.parts))
        self._indexes = cache(lambda folder: [path for path in index_files(folder) if self._index_kind(path)])

    def _find_mounts(self) -> list[_Mount]:
        mounts = [
            own
            for own in map(lowered, listed(lowered(self._config.get("module")).get("mounts")))
            if str(own.get("target")).split("/")[0] == "content"
        ]
        shared = "" if self.is_guessed else self._config.get("contentdir", "content")
        mounts = mounts or [
            {"source": own.get("contentdir", shared), "target": "content"}
            | ({"lang": code} if "contentdir" in own else {})
            for code, own in (self._languages or {"": {}}).items()
        ]
        return [
            _Mount((self.root / str(own.get("source"))).resolve(), PurePosixPath("/", own["target"][8:]), own)
            for own in mounts
        ]

    def enters(self, folder: Path) -> bool:
        return any(folder in mount.source.parents for mount in self._mounts) or bool(self._mount(folder))

    def reads(self, file: Path) -> bool:
        if not (mount := self._mount(file)) or not (self.is_guessed or _CONTENT.fullmatch(file.suffix)):
            return False
        options, name = mount.options, "/" + file.relative_to(mount.source).as_posix()
        globs = [str(glob) for key in ("files", "includefiles") for glob in listed(options.get(key))]
        wanted = [glob for glob in globs if not glob.startswith("! ")]
        unwanted = [glob[2:] for glob in globs if glob not in wanted] + listed(options.get("excludefiles"))
        if _is_among(name, unwanted) or (wanted and not _is_among(name, wanted)):
            return False
        for folder in _folders(mount, file)[:-1]:
            is_leaf = "index" in map(index_kind, self._indexes(folder))
            if is_leaf and (folder != file.parent or self._index_kind(file) != "index"):
                return False  # a resource of a leaf bundle
        language = self._language(mount, file)
        disabled = [str(code).lower() for code in listed(self._config.get("disablelanguages"))]
        return language not in disabled and not self._languages.get(language, {}).get("disabled")

    def publishes(self, file: Path, fields: Fields) -> bool:
        mount = self._mount(file)
        assert mount  # `reads` found it
        language = self._language(mount, file)
        config = self._config | self._languages.get(language, {})
        page = _described(mount, file, self._index_kind(file)) | {"lang": language, "environment": "production"}
        if page["kind"] in listed(config.get("disablekinds")):
            return False
        for cascade in self._cascades(mount, file, language, config):
            target = lowered(cascade.get("target") or cascade.get("_target"))
            if all(matches(str(target[key]), value) for key, value in page.items() if key in target):
                fields = cascade | fields
        return not is_held_back(fields, config, file)

    def _mount(self, path: Path) -> _Mount | None:
        """The folder of content that holds a path, unless Hugo ignores the path or a folder on the way."""
        mount = next((mount for mount in self._mounts if path.is_relative_to(mount.source)), None)
        patterns = list(map(str, listed(self._config.get("ignorefiles"))))
        for step in (step for step in (path, *path.parents) if mount and mount.source in step.parents):
            if step.name.startswith("#") or step.name.endswith("~"):
                return None
            if any(is_found(pattern, step.as_posix()) for pattern in patterns):
                return None
        return mount

    def _index_kind(self, file: Path) -> str | None:
        """index.fr.md is an index only in a site that has that language."""
        code = Path(file.stem).suffix[1:].lower()
        return index_kind(file) if self.is_guessed or code in ("", self._default_language, *self._languages) else None

    def _language(self, mount: _Mount, file: Path) -> str:
        code = Path(file.stem).suffix[1:].lower()
        return code if code in self._languages else str(mount.options.get("lang", self._default_language))

    def _cascades(self, mount: _Mount, file: Path, language: str, config: Fields) -> Iterator[Fields]:
        """The rules that may give a page some fields, the nearest first."""
        sections = [
            self._fields_of(index)
            for folder in _folders(mount, file)
            for index in self._indexes(folder)
            if index_kind(index) == "_index" and self._language(mount, index) == language
        ]
        return (lowered(cascade) for own in (*sections, config) for cascade in listed(own.get("cascade")))


def full_config(root: Path, main: Fields) -> Fields:
    """The settings of the main file, under those of the folder `config`. A file there may hold one setting."""
    for environment in ("_default", "production"):
        for path in sorted((root / "config" / environment).glob("*")):
            if path.stem in ("hugo", "config") and path.suffix in CONFIG_SUFFIXES:
                main = _merged(main, read_config(path))
            elif path.stem in ("cascade", "frontmatter", "languages", "module") and path.suffix in CONFIG_SUFFIXES:
                own = read_config(path)
                main = _merged(main, own if own.keys() == {path.stem} else {path.stem: own})
    return main


def _merged(old: Any, new: Any) -> Any:
    if not isinstance(old, dict) or not isinstance(new, dict):
        return new
    return lowered(old) | {name: _merged(lowered(old).get(name), value) for name, value in lowered(new).items()}


def is_held_back(fields: Fields, config: Fields, file: Path) -> bool:
    """Whether front matter keeps a page off the site, or off its lists."""
    is_draft = spells(fields.get("draft", spells(fields.get("published"), "false")), "true", "t", "1")
    if (is_draft and not config.get("builddrafts")) or spells(fields.get("headless"), "true", "t", "1"):
        return True
    build = build_options(fields)
    if spells(build.get("render"), "never", "link", "false") or spells(build.get("list"), "never", "false"):
        return True
    fields = fields | {"date": fields.get("date") or _date("date", fields, config, file)}
    start, end = (_date(name, fields, config, file) for name in ("publishdate", "expirydate"))
    is_early, is_late = start and start > now(), end and end < now()
    return bool((is_early and not config.get("buildfuture")) or (is_late and not config.get("buildexpired")))


def _date(name: str, fields: Fields, config: Fields, file: Path) -> datetime.datetime | None:
    """One of a page's dates, from the fields that the setting `frontmatter` names for it."""
    chosen = [str(key).lower() for key in listed(lowered(config.get("frontmatter")).get(name))] or [":default"]
    keys = [key for each in chosen for key in (_DEFAULT_DATES[name] if each == ":default" else [each])]
    dated = re.match(r"\d{4}-\d\d-\d\d", file.parent.name if index_kind(file) else file.name)
    fields = fields | {":filename": dated and dated[0]}
    values = [fields[alias] for key in keys for alias in (key, *_DATE_ALIASES.get(key, ())) if fields.get(alias)]
    return first_time(map(_as_hugo_reads, values), time_zone(config.get("timezone") or "UTC")) if values else None


def _as_hugo_reads(date: Any) -> Any:
    """A number is seconds since 1970. The name of a zone is ignored, even if it is GMT."""
    if type(date) is int:
        with suppress(OverflowError, OSError, ValueError):
            return datetime.datetime.fromtimestamp(date, datetime.UTC)
    return re.sub(r"(?<=:\d\d) [A-Z]{3,4}\b", "", date) if isinstance(date, str) else date


def build_options(fields: Fields) -> Fields:
    """The options `render` and `list`, if a page has them."""
    options = lowered(fields.get("build") or fields.get("_build"))
    return {name: options[name] for name in ("render", "list") if name in options}


def index_kind(file: Path) -> str | None:
    """'_index' for the file of a section, 'index' for that of a leaf bundle, or else None."""
    match = _INDEX.fullmatch(file.stem.lower())
    return match[1] if match and _CONTENT.fullmatch(file.suffix) else None


def index_files(folder: Path) -> list[Path]:
    """The files that make a folder a section or a leaf bundle."""
    return [path for path in sorted(folder.glob("*[iI]ndex.*")) if index_kind(path) and path.is_file()]


def _folders(mount: _Mount, file: Path) -> list[Path]:
    """From the file's folder up to the mounted one."""
    return [folder for folder in file.parents if folder.is_relative_to(mount.source)]


def _described(mount: _Mount, file: Path, index: str | None) -> dict[str, str]:
    """The path and kind by which a cascade's target names a page."""
    name = file.parent if index else file.with_name(file.name.split(".")[0] or file.name)
    path = str(mount.target.joinpath(*name.relative_to(mount.source).parts)).replace(" ", "-")
    return {"path": path, "kind": "page" if index != "_index" else "home" if path == "/" else "section"}


def _is_among(name: str, globs: list[Any]) -> bool:
    """Whether a glob fits a path, or a folder on its way."""
    steps = [name, *map(str, PurePosixPath(name).parents[:-1])]
    return any(matches("/" + str(glob).lstrip("/"), step) for glob in globs for step in steps)
