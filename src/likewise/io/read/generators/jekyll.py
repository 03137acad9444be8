"""Which files Jekyll 4 publishes. The rules are those of its Reader, EntryFilter and Publisher."""

import datetime
import os
import re
from collections.abc import Callable
from fnmatch import fnmatchcase
from pathlib import Path, PurePosixPath
from typing import Any

from likewise.io.read.front_matter import Fields, lowered
from likewise.io.read.generators.base import Site, first_time, listed, now, read_config, time_zone

_DATED_NAME = re.compile(r"(\d{2,4}-\d\d?-\d\d?)-.*\.[^.]+")
_SPECIAL = (".", "_", "#", "~")
_ALWAYS_EXCLUDED = (
    *("gemfiles", "Gemfile", "node_modules"),
    *(f"vendor/{name}/" for name in ("bundle", "cache", "gems", "ruby")),
)


class Jekyll(Site):
    """A file that Jekyll copies as it is counts as published, since GitHub Pages makes a page of it."""

    def __init__(self, root: Path, config: Fields | None, fields_of: Callable[[Path], Fields]) -> None:
        super().__init__(root, config, fields_of)
        config = self._config
        self._source = (root / str(config.get("source") or "")).resolve()
        self._destination = (root / str(config.get("destination") or "_site")).resolve()
        self._container = PurePosixPath(str(config.get("collections_dir") or ""))
        self._included = list(map(str, listed(config.get("include"))))
        excluded = [*map(str, listed(config.get("exclude"))), *_ALWAYS_EXCLUDED]
        self._excluded = [pattern for pattern in excluded if pattern not in self._included]
        collections = config.get("collections")
        self._written = [
            self._container / f"_{label}"
            for label, options in (collections.items() if isinstance(collections, dict) else ())
            if lowered(options).get("output") and label != "posts"
        ]

    @classmethod
    def at(cls, folder: Path, fields_of: Callable[[Path], Fields]) -> "Jekyll | None":
        """The site that is configured in this folder, if any."""
        for path in (folder / f"_config.{suffix}" for suffix in ("yml", "yaml", "toml")):
            if os.path.isfile(path):  # noqa: PTH113 (it does not raise where access is denied)
                config = read_config(path)
                return None if "source_dir" in config else cls(folder, config, fields_of)  # that setting is Hexo's
        return None

    @classmethod
    def guessed(cls, folder: Path, fields_of: Callable[[Path], Fields]) -> "Jekyll | None":
        """The site that has this folder as its `_posts`. Other generators use the name too, but with no dates."""
        is_posts = folder.name == "_posts" and any(_DATED_NAME.fullmatch(path.name) for path in folder.rglob("*"))
        return cls(folder.parent, None, fields_of) if is_posts else None

    def enters(self, folder: Path) -> bool:
        if not folder.is_relative_to(self._source):
            return folder in self._source.parents
        name = self._name(folder)
        return bool(self._collection(name / "page")) or self._is_walked(name)

    def reads(self, file: Path) -> bool:
        if not file.is_relative_to(self._source):
            return False
        name = self._name(file)
        if not (collection := self._collection(name)):
            return self._is_walked(name) or str(name) in self._included
        if collection.name == "_posts" and not _DATED_NAME.fullmatch(name.name):
            return False
        entry = name.relative_to(collection)
        return self._accepts(entry, collection.name / entry if collection in self._written else name)

    def publishes(self, file: Path, fields: Fields) -> bool:
        name = self._name(file)
        if collection := self._collection(name):
            fields = self._defaults(name, collection.name[1:]) | fields
        if fields.get("published", True) in (False, None) and not self._config.get("unpublished"):
            return False
        if not collection or self._config.get("future"):
            return True
        date, dated = fields.get("date"), _DATED_NAME.fullmatch(name.name)
        if isinstance(date, datetime.datetime) and not date.tzinfo:  # a YAML timestamp is in UTC
            date = date.replace(tzinfo=datetime.UTC)
        start = first_time([date, dated and dated[1]], time_zone(self._config.get("timezone")))
        return not start or start <= now()

    def _name(self, path: Path) -> PurePosixPath:
        return PurePosixPath(*path.relative_to(self._source).parts)

    def _collection(self, name: PurePosixPath) -> PurePosixPath | None:
        """The folder of posts, or of another collection with output, that holds this file."""
        post_folders = ("_posts", "_drafts") if self._config.get("show_drafts") else ("_posts",)
        for folder in reversed(name.parents):
            is_posts = folder.name in post_folders and self._container in folder.parents
            if folder in self._written or (is_posts and self._is_walked(folder.parent)):
                return folder
        return None

    def _is_walked(self, name: PurePosixPath) -> bool:
        """Whether the search for plain pages reaches this path."""
        steps = [step for step in (name, *name.parents) if step.name]
        return all(self._accepts(PurePosixPath(step.name), step) for step in steps) and not (
            self._source / name
        ).is_relative_to(self._destination)

    def _accepts(self, entry: PurePosixPath, name: PurePosixPath) -> bool:
        """`entry` is the path from the folder that Jekyll lists, and `name` is the path in the site."""
        if _is_among(str(entry), self._included) or _is_among(entry.name, self._included):
            return True
        is_special = str(entry).startswith(_SPECIAL) or entry.name.startswith(_SPECIAL) or entry.name.endswith("~")
        return not is_special and not _is_among(str(name), self._excluded)

    def _defaults(self, name: PurePosixPath, kind: str) -> Fields:
        """The fields that a document of a collection inherits. A longer path wins, then a type, then a later rule."""
        rules = [(lowered(rule.get("scope")), rule) for rule in map(lowered, listed(self._config.get("defaults")))]
        rules.sort(key=lambda pair: (len(str(pair[0].get("path") or "")), "type" in pair[0]))
        fields: Fields = {}
        for scope, rule in rules:
            if scope.get("type", kind) in (kind, kind.removesuffix("s")) and self._is_in_scope(name, scope.get("path")):
                fields |= lowered(rule.get("values"))
        return fields

    def _is_in_scope(self, name: PurePosixPath, path: Any) -> bool:
        glob = str(path or "").lstrip("/").removeprefix(f"{self._container}/")
        return fnmatchcase(str(name.relative_to(self._container)), f"{glob}*")


def _is_among(name: str, patterns: list[str]) -> bool:
    """A pattern is a glob, or the start of a path."""
    return any(
        fnmatchcase(name, pattern) or f"{name}/".startswith(pattern)
        for pattern in (each.lstrip("/") for each in patterns)
    )
