"""Read a folder or pattern of text, Markdown, HTML, Word and PDF files: an item for each file."""

import codecs
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

import polars as pl

from likewise.errors import LikewiseError
from likewise.io.formats import MARKDOWN, PDF
from likewise.io.read.extraction import extracted
from likewise.io.read.fingerprints import ParsedDocuments, Parts
from likewise.io.read.folders import is_document, needs_extraction
from likewise.io.read.front_matter import Fields, as_jekyll_reads, columns_of, split_front_matter
from likewise.io.read.outlines import Outline
from likewise.io.read.pages import PAGE_SUFFIXES, read_page
from likewise.io.read.sites import Sites
from likewise.io.read.streams import encoding_of, open_bytes
from likewise.notices import counted, log, progress
from likewise.values import limits
from likewise.values.frames import frame_of, in_batches

_KINDS = "text, Markdown, HTML, Word or PDF"


def read_documents(
    folder: Path, paths: list[Path], encoding: str | None, parsed: ParsedDocuments | None = None
) -> Iterator[pl.DataFrame]:
    """The columns id (the relative path), folder and text; and title, code_and_links and front matter, if any.

    A Word or PDF file that gives no text is no item. A notice names each, with the cause.
    """
    parsed = parsed or ParsedDocuments()
    files = sorted((path.relative_to(folder).as_posix(), path) for path in paths)
    has_pages = any(path.suffix.lower() in PAGE_SUFFIXES for path in paths)
    sites = Sites(folder, lambda path: split_front_matter(_read(path, encoding) or "", path)[0])
    others: list[str] = []
    drafts: list[str] = []
    downloads: list[str] = []
    unread: list[str] = []

    def items() -> Iterator[dict[str, Any]]:
        with progress("Reading files", len(files)) as report:
            for done, (name, path) in enumerate(files):
                report(done)
                if needs_extraction(path) and has_pages and sites.is_in_site(name):
                    downloads.append(name)
                    continue
                if is_document(path) and not sites.reads(name):
                    drafts.append(name)
                    continue
                if needs_extraction(path) or (is_document(path) and _is_pdf(path)):
                    try:
                        with open_bytes(path) as opened:
                            item = _item(name, {}, extracted(opened, parsed))
                    except LikewiseError as error:
                        unread.append(error.template)
                    else:
                        yield item
                    continue
                text = _read(path, encoding) if is_document(path) else None
                if text is None:
                    others.append(name)
                    continue
                suffix = path.suffix.lower()
                fields, body = split_front_matter(text, path) if suffix in PAGE_SUFFIXES else ({}, text)
                if not sites.publishes(name, fields):
                    drafts.append(name)
                    continue
                columns = columns_of(as_jekyll_reads(fields) if sites.is_jekyll(name) else fields)
                if suffix in PAGE_SUFFIXES:
                    title, body, code = parsed.parts(suffix, text, partial(_page_parts, columns, body, suffix))
                    columns |= {"title": title or None} | ({"code_and_links": code} if code else {})
                yield _item(name, columns, body)

    for batch in in_batches(items(), lambda item: len(item["text"]) + len(item.get("code_and_links", ""))):
        if not batch and unread:
            raise LikewiseError("\n".join([f"No document in {folder} can be read.", *unread]))
        if not batch and drafts:
            raise LikewiseError(f"The folder {folder} holds only drafts and other unpublished pages.")
        if not batch:
            raise LikewiseError(f"The folder {folder} holds no {_KINDS} files. Name a file in it.")
        yield frame_of(batch, str(folder))
    for cause in unread:
        log.warning("Skipped a file: %s", cause)
    if downloads:
        log.warning("Skipped %s of the site, such as %s.", counted(len(downloads), "download"), downloads[0])
    if others:
        others.sort(key=lambda name: not is_document(Path(name)))
        count = counted(len(others), "file")
        log.warning("Skipped %s in %s, such as %s: not %s.", count, folder, others[0], _KINDS)
    if drafts:
        log.warning("Skipped %s (not published), such as %s.", counted(len(drafts), "draft"), drafts[0])


def page_text(source: str, path: Path, is_markdown: bool) -> str:
    """The text that a Markdown or HTML file has as an item of a folder."""
    return read_page(split_front_matter(source, path)[1], is_markdown).text


def _is_pdf(path: Path) -> bool:
    with suppress(OSError), path.open("rb") as file:  # `_read` reports the error
        return file.read(len(PDF.magic)) == PDF.magic
    return False


def _read(path: Path, encoding: str | None) -> str | None:
    """A file's text, or None for a binary file: one with a zero byte that is no part of a character."""
    try:
        with path.open("rb") as file:
            content = file.read(min(path.stat().st_size, 4 * limits.ITEM_CHARACTERS + 1))
        if len(content) > 4 * limits.ITEM_CHARACTERS and b"\0" not in content:
            raise limits.item_too_large(str(path))
        text = content.decode(chosen := encoding or encoding_of(content))
    except OSError as error:
        raise LikewiseError(f"{path} cannot be read: {error.strerror}.") from None
    except LookupError:
        raise LikewiseError(f"There is no encoding {encoding!r}. Try utf-8, utf-16 or cp1252.") from None
    except UnicodeError:
        is_utf16 = content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
        if b"\0" in content and not is_utf16 and path.suffix.lower() not in PAGE_SUFFIXES:
            return None
        raise LikewiseError(f"{path} is not {chosen} text. Save it as UTF-8, or set `--encoding` to its own.") from None
    if "\0" in text and path.suffix.lower() not in PAGE_SUFFIXES:
        return None
    if len(text) > limits.ITEM_CHARACTERS:
        raise limits.item_too_large(str(path))
    return text.removeprefix("\ufeff")


def _page_parts(columns: Fields, body: str, suffix: str) -> tuple[Parts, Outline]:
    title, text, code_and_links, outline = read_page(body, suffix in MARKDOWN.suffixes)
    return (str(columns.get("title") or title), text, code_and_links), outline


def _item(name: str, columns: Fields, text: str) -> dict[str, Any]:
    return {"id": name} | columns | {"id": name, "folder": name.rpartition("/")[0], "text": text}
