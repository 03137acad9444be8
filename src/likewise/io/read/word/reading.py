"""Open a Word file within the limits, follow the links between its parts, and name what cannot be read."""

import email
import email.policy
import io
import posixpath
import zipfile
from collections import Counter
from functools import partial
from xml.etree.ElementTree import Element, ParseError

import polars as pl

from likewise.errors import LikewiseError
from likewise.io.read.outlines import Outlined, joined
from likewise.io.read.packages import parse_xml, part_bytes, related
from likewise.io.read.streams import READ_ERRORS, encoding_of
from likewise.io.read.word.body import Body
from likewise.io.read.word.headings import HEADING_MARK, HeadingStyles
from likewise.io.read.word.styles import HidingStyles, attribute
from likewise.notices import counted, log
from likewise.values import limits
from likewise.values.markup import without_html

_OLE = b"\xd0\xcf\x11\xe0"  # the container of .doc files, which Word also uses for an encrypted .docx
_HYPHENS = str.maketrans({"\u00ad": None, "\u2011": "-"})  # optional and non-breaking
_FAULTS = (*READ_ERRORS, ParseError, LookupError, ValueError, RuntimeError)
_NAMES = {
    "altChunk": "inserted file",
    "relIds": "diagram",
    "chart": "chart",
    "OLEObject": "embedded object",
    "subDoc": "linked document",
    "control": "ActiveX control",
    "footnoteReference": "missing footnote",
    "endnoteReference": "missing endnote",
}


def extract(content: bytes, name: str) -> Outlined:
    """The body, then the footnotes and endnotes. Each paragraph is a line. A notice names what is left out."""
    if content.startswith(_OLE):
        raise LikewiseError(f"{name} has a password, or is an old .doc file. Save it as .docx with no password.")
    tally = _Tally(name, len(content))
    try:
        text = _Document(content, tally).text()
    except LikewiseError:
        raise
    except _FAULTS:
        raise LikewiseError(f"{name} is damaged, or is not a Word file. Open it in Word, and save it again.") from None
    lines = text.translate(_HYPHENS).split("\n")
    found = joined(((line.replace(HEADING_MARK, "").strip(), HEADING_MARK in line) for line in lines), "\n")
    unread = ", ".join(counted(count, kind) for kind, count in tally.unread.items())
    advice = f"has text that is not read, in {unread}. To include it, export the file as PDF."
    if not found.text:
        advice = advice if unread else "has no text. If it holds pictures of text, run text recognition (OCR) on them."
        raise LikewiseError(f"{name} {advice}")
    if unread:
        log.warning("%s %s", name, advice)
    return found


class _Tally:
    """What a file has expanded to so far, with the files inside it. Content counts each time that it is used."""

    def __init__(self, name: str, packed: int) -> None:
        self._name, self._packed, self._size, self._tags = name, packed, 0, 0
        self.unread: Counter[str] = Counter()

    def add(self, size: int, tags: int = 0) -> None:
        self._size, self._tags = self._size + size, self._tags + tags
        limits.check_document_unpacked(self._name, self._size, self._packed)
        if self._tags > limits.DOCX_TAGS:
            raise limits.document_too_large(self._name, f"{limits.DOCX_TAGS:,} XML tags")


class _Document:
    """A Word file, or one that is inserted in another."""

    def __init__(self, content: bytes, tally: _Tally) -> None:
        self._archive, self._tally = zipfile.ZipFile(io.BytesIO(content)), tally
        tally.add(sum(part.file_size for part in self._archive.infolist()))
        self._links: dict[str, dict[str, str]] = {}  # by the part that has them
        self._notes: dict[str, dict[str | None, Element | str]] = {}  # by kind and id; text, once it is read
        self._closing: list[str] = []  # the notes in the order of their use
        self._used: set[str] = set()
        self._main = next(iter(related(self._archive, "", "officeDocument").values()), "word/document.xml")
        self._note_parts = {kind: self._beside(f"{kind}s") for kind in ("footnote", "endnote")}
        styles = self._beside("styles")
        xml = part_bytes(self._archive, styles) if styles else b""
        # Most files have no hidden styles, and their styles are more XML than their text.
        self._styles = HidingStyles(self._root(styles) if styles and b"vanish" in xml.replace(b"\0", b"") else None)
        self._headings = HeadingStyles(xml)

    def text(self) -> str:
        root = self._root(self._main)
        if root.find("{*}body") is None:
            raise ParseError("no body")
        return "\n".join([self._text(self._main, root), *self._closing])

    def _linked(self, part: str, key: str) -> str | None:
        if part not in self._links:
            self._tally.add(0, len(self._archive.infolist()))  # `related` goes through the whole list of parts
            self._links[part] = related(self._archive, part)
        return self._links[part].get(key)

    def _beside(self, kind: str) -> str | None:
        """The part with the styles, footnotes or endnotes."""
        usual = f"word/{kind}.xml" if f"word/{kind}.xml" in self._archive.namelist() else None
        return next(iter(related(self._archive, self._main, f"/{kind}").values()), usual)

    def _root(self, part: str) -> Element:
        xml = part_bytes(self._archive, part)
        self._tally.add(0, xml.count(b"<"))
        return parse_xml(xml)

    def _text(self, part: str, root: Element) -> str:
        return Body(self._styles, self._headings, partial(self._follow, part)).text(root)

    def _follow(self, part: str, name: str, link: Element) -> str:
        """The text that stands in the place of a link. That of a note is kept for the end."""
        text = None
        if name.endswith("Reference"):
            if part != self._main:
                return ""
            if (text := self._note(name.removesuffix("Reference"), attribute(link, "id"))) is not None:
                self._tally.add(len(text))
                self._closing.append(text)
                return ""
        elif name in ("altChunk", "relIds"):
            target = self._linked(part, attribute(link, "id") or attribute(link, "dm") or "")
            if target in self._used:
                self._tally.add(self._archive.getinfo(target).file_size)
            if target:
                self._used.add(target)
                text = self._inserted(target) if name == "altChunk" else self._text(target, self._root(target))
        if text is None:
            self._tally.unread[_NAMES[name]] += 1
        return f"\n{text}\n" if text else ""

    def _note(self, kind: str, number: str | None) -> str | None:
        if kind not in self._notes:
            part = self._note_parts[kind]
            self._notes[kind] = {attribute(note, "id"): note for note in self._root(part)} if part else {}
        if isinstance(note := self._notes[kind].get(number), Element):
            note = self._notes[kind][number] = self._text(self._note_parts[kind] or "", note)
        return note

    def _inserted(self, part: str) -> str | None:
        """The text of a file that Word merges into the body on opening. None for a format that is not read."""
        content, suffix = part_bytes(self._archive, part), posixpath.splitext(part.lower())[1]
        if content.startswith(b"PK"):
            return _Document(content, self._tally).text()
        if suffix in (".mht", ".mhtml"):
            page = email.message_from_bytes(content, policy=email.policy.default).get_body(("html", "plain"))
            return None if page is None else _seen(page.get_content())
        if suffix not in (".htm", ".html", ".xhtml", ".txt"):
            return None
        text = content.decode(encoding_of(content))
        return text if suffix == ".txt" else _seen(text)


def _seen(page: str) -> str:
    return str(without_html(pl.Series([" ".join(page.split())]), "\n").item())
