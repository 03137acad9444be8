"""Tell which files of a folder Hugo, Jekyll or Zola would not publish.

In a site with a configuration file, its generator's rules apply. Elsewhere, front matter such as `draft` applies,
but not a plain `date` or a file's location, so that a folder of notes loses nothing.
"""

import os
import re
from collections.abc import Callable
from functools import cache
from pathlib import Path

from likewise.io.read.front_matter import Fields
from likewise.io.read.generators import hugo
from likewise.io.read.generators.base import Site, read_config, spells
from likewise.io.read.generators.jekyll import Jekyll
from likewise.io.read.generators.zola import Zola
from likewise.io.read.pages import PAGE_SUFFIXES

_CONFIGS = [
    f"{folder}{name}{suffix}"
    for folder in ("", "config/_default/")
    for name in ("hugo", "zola", "config")
    for suffix in hugo.CONFIG_SUFFIXES
]


class Sites:
    """The sites that a folder holds or lies in, if any. `fields_of` reads the front matter of a file."""

    def __init__(self, folder: Path, fields_of: Callable[[Path], Fields]) -> None:
        self._folder, self._fields_of = folder.resolve(), cache(fields_of)
        self._site = cache(self._find_site)

    def reads(self, name: str) -> bool:
        """Whether the file with this relative path may be published. If not, there is no need to open it."""
        path = self._folder / name
        site = self._site(path.parent)
        return not site or site.reads(path)

    def publishes(self, name: str, fields: Fields) -> bool:
        """Whether the file with this relative path and this front matter is published."""
        path = self._folder / name
        site, is_page = self._site(path.parent), path.suffix.lower() in PAGE_SUFFIXES
        if not self.reads(name):
            return False
        if (not site or site.is_guessed) and is_page and _is_draft(name, fields):
            return False
        return not site or site.publishes(path, fields if is_page or site.is_guessed else self._fields_of(path))

    def is_jekyll(self, name: str) -> bool:
        """Whether the file with this relative path lies in a Jekyll site."""
        return isinstance(self._site((self._folder / name).parent), Jekyll)

    def is_in_site(self, name: str) -> bool:
        """Whether the file with this relative path lies in a site or in its project."""
        return bool(self._site((self._folder / name).parent))

    def _find_site(self, folder: Path) -> Site | None:
        """The nearest site. A folder that the user names is a plain one if the site around it does not use it."""
        outer = self._site(folder.parent) if folder != folder.parent else None
        if outer and not outer.enters(folder):
            if self._folder in folder.parents:
                return outer
            outer = None
        if outer and not isinstance(outer, Jekyll) and not outer.is_guessed:
            return outer
        return self._configured(folder) or outer or self._guessed(folder)

    def _configured(self, folder: Path) -> Site | None:
        for path in (folder / name for name in _CONFIGS):
            generator = os.path.isfile(path) and _generator(path, folder)  # noqa: PTH113 (access may be denied)
            if generator == "hugo":
                config = hugo.full_config(folder, read_config(path))
                return hugo.Hugo(folder, config, self._fields_of)
            if generator == "zola":
                return Zola(folder, read_config(path), self._fields_of)
        return Jekyll.at(folder, self._fields_of)

    def _guessed(self, folder: Path) -> Site | None:
        if site := Jekyll.guessed(folder, self._fields_of):
            return site
        if not folder.is_relative_to(self._folder):
            return None
        indexes = ((hugo.index_kind(path), self._fields_of(path)) for path in hugo.index_files(folder))
        is_hugo = (folder == self._folder and folder.name == "content") or any(
            fields and (kind == "_index" or "headless" in fields or hugo.build_options(fields))
            for kind, fields in indexes
        )
        return hugo.Hugo(self._folder, None, self._fields_of) if is_hugo else None


def _generator(config: Path, folder: Path) -> str | None:
    """The generator that a file configures. One named config needs content beside it, and an address or templates."""
    if config.stem != "config":
        return config.stem
    words = set(re.findall(rb"\w+", config.read_bytes().lower()))
    if b"contentdir" not in words and not (folder / "content").is_dir():
        return None
    if b"base_url" in words:
        return "zola"
    has_templates = any((folder / name).is_dir() for name in ("archetypes", "layouts", "themes"))
    return "hugo" if has_templates or words & {b"baseurl", b"ignorefiles"} else None


def _is_draft(name: str, fields: Fields) -> bool:
    """Whether a page says, in the terms of any generator, that it is not published."""
    stated = {key: fields[key] for key in fields.keys() - {"date", "lastmod", "modified", "pubdate", "published"}}
    is_unpublished = spells(fields.get("published"), "false") or hugo.is_held_back(stated, {}, Path(name))
    return is_unpublished or "_drafts" in name.split("/")
