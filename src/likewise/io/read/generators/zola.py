"""Which files Zola publishes."""

from pathlib import Path

from likewise.io.read.front_matter import Fields
from likewise.io.read.generators.base import Site, listed, matches, spells


class Zola(Site):
    """Zola publishes a page whatever its date."""

    def enters(self, folder: Path) -> bool:
        return folder == self.root or folder.is_relative_to(self.root / "content")

    def reads(self, file: Path) -> bool:
        globs = [str(glob).replace("**/", "{,*/}") for glob in listed(self._config.get("ignored_content"))]
        is_ignored = any(matches(glob, file.as_posix(), star=".*") for glob in globs)
        return file.suffix == ".md" and file.is_relative_to(self.root / "content") and not is_ignored

    def publishes(self, file: Path, fields: Fields) -> bool:
        indexes = [folder / "_index.md" for folder in file.parents if self.root in folder.parents]
        pages = [fields, *(self._fields_of(index) for index in indexes if index.is_file())]
        return not spells(fields.get("render"), "false") and not any(spells(own.get("draft"), "true") for own in pages)
