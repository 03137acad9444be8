"""Read a folder of text, Markdown and HTML files: an item for each file."""

import datetime
import re
import tomllib
from collections.abc import Iterator
from html.parser import HTMLParser
from pathlib import Path
from typing import Any

import polars as pl
import yaml
from markdown_it import MarkdownIt

from likewise.errors import LikewiseError
from likewise.notices import counted, log, progress
from likewise.tables import limits
from likewise.tables.frames import frame_of, in_batches
from likewise.tables.streams import encoding_of

_MARKDOWN, _HTML = (".md", ".markdown", ".mdx"), (".html", ".htm")
_SUFFIXES = (*_MARKDOWN, *_HTML, ".txt", ".text", ".rst", "")
_FRONT_MATTER = re.compile(r"(---|\+\+\+)[ \t]*\r?\n(.*?)^(?:\1|\.\.\.)[ \t]*\r?$", re.DOTALL | re.MULTILINE)
# Hugo's and Jekyll's: a highlighted block with its code, and else just the tag.
_SHORTCODES = r"(?s)\{(?:%-?|\{[<%])\s*highlight\b.*?(?:end|/\s*)highlight\s*(?:-?%|[>%]\})\}|\{\{.*?\}\}|\{%.*?%\}"
_MARKDOWN_PARSER = MarkdownIt("commonmark").enable("table")


class _Page(HTMLParser):
    """Collects the title, and the text that a reader would see, but for menus and code blocks."""

    _UNSEEN = ("script", "style", "template", "nav", "pre", "title")
    _INLINE = ("a", "b", "code", "em", "i", "mark", "small", "span", "strong", "sub", "sup", "u")

    def __init__(self, html: str) -> None:
        super().__init__()
        self.title = self.heading = ""
        self._pieces: list[str] = []
        self._open: set[str] = set()
        self.feed(html)
        self.close()
        self.text = " ".join("".join(self._pieces).split())

    def handle_starttag(self, tag: str, attrs: Any) -> None:
        if not (tag == "h1" and self.heading):
            self._open.add(tag)
        self._pieces.append("" if tag in self._INLINE else " ")

    def handle_endtag(self, tag: str) -> None:
        self._open.discard(tag)
        self._pieces.append("" if tag in self._INLINE else " ")

    def handle_data(self, data: str) -> None:
        self.title += data if "title" in self._open else ""
        self.heading += data if "h1" in self._open else ""
        if self._open.isdisjoint(self._UNSEEN):
            self._pieces.append(data)


def read_folder(folder: Path, encoding: str | None) -> Iterator[pl.DataFrame]:
    """The columns id (the relative path), folder and text, with a title and front matter where there are any."""
    files = sorted(
        (path.relative_to(folder).as_posix(), path)
        for path in folder.rglob("*")
        if path.is_file() and not any(part.startswith((".", "__MACOSX")) for part in path.relative_to(folder).parts)
    )
    skipped = {"file": 0, "draft": 0}

    def items() -> Iterator[dict[str, Any]]:
        with progress("Reading files", len(files)) as report:
            for done, (name, path) in enumerate(files):
                report(done)
                text = _read(path, encoding) if path.suffix.lower() in _SUFFIXES else None
                item = None if text is None else _item(name, text, path)
                if item is None:
                    skipped["file" if text is None else "draft"] += 1
                else:
                    yield item

    for batch in in_batches(items(), lambda item: len(item["text"])):
        if not batch:
            raise LikewiseError(f"The folder {folder} holds no text, Markdown or HTML files. Name a file in it.")
        yield frame_of(batch, str(folder))
    if skipped["file"]:
        log.warning("Skipped %s in %s: not text, Markdown or HTML.", counted(skipped["file"], "file"), folder)
    if skipped["draft"]:
        log.warning("Skipped %s.", counted(skipped["draft"], "draft"))


def _read(path: Path, encoding: str | None) -> str | None:
    """None for a binary file."""
    try:
        with path.open("rb") as file:
            content = file.read(min(path.stat().st_size, 4 * limits.ITEM_CHARACTERS + 1))
        text = content.decode(encoding or encoding_of(content))
    except OSError as error:
        raise LikewiseError(f"{path} cannot be read: {error.strerror}.") from None
    except (UnicodeError, LookupError):
        if b"\0" in content or not (path.suffix and encoding):
            return None
        raise LikewiseError(f"{path} is not {encoding} text. Change --encoding, or leave it out.") from None
    if "\0" in text:
        return None
    if len(text) > limits.ITEM_CHARACTERS:
        raise limits.item_too_large(str(path))
    return text.removeprefix("\ufeff")


def _item(name: str, text: str, path: Path) -> dict[str, Any] | None:
    """None for a draft."""
    suffix, fields = path.suffix.lower(), {}
    if suffix in (*_MARKDOWN, *_HTML):
        if match := _FRONT_MATTER.match(text):
            fields, text = _front_matter(match[1], match[2], path), text[match.end() :]
        is_draft = str(fields.get("draft")).lower() == "true" or str(fields.get("published")).lower() == "false"
        if is_draft or "_drafts" in name.split("/"):
            return None
        text = pl.Series([text]).str.replace_all(_SHORTCODES, " ").item()
        page = _Page(_MARKDOWN_PARSER.render(text) if suffix in _MARKDOWN else text)
        text = re.sub(r"https?://\S+", "", page.text)
        fields["title"] = str(fields.get("title") or " ".join((page.title or page.heading).split())) or None
    return {"id": name} | fields | {"id": name, "folder": name.rpartition("/")[0], "text": text}


def _front_matter(fence: str, block: str, path: Path) -> dict[str, Any]:
    try:
        fields = tomllib.loads(block) if fence == "+++" else yaml.safe_load(block)
    except (ValueError, yaml.YAMLError, RecursionError) as error:
        raise LikewiseError(f"The front matter of {path} cannot be read: {' '.join(str(error).split())}") from None
    if not isinstance(fields, dict):
        return {}
    if isinstance(taxonomies := fields.get("taxonomies"), dict):  # where Zola keeps tags
        fields |= taxonomies
    # Only plain values and flat lists: YAML's aliases can make nested ones endless.
    plain = str | int | float | datetime.date
    return {
        str(key).lower(): [str(part) for part in value] if isinstance(value, list) else value
        for key, value in fields.items()
        if isinstance(value, plain) or (isinstance(value, list) and all(isinstance(part, plain) for part in value))
    }
