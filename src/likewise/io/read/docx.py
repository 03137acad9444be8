"""The text of a Word file, through mammoth."""

import io
import re
import zipfile
from typing import Any

import mammoth.docx
from mammoth import documents

from likewise.errors import LikewiseError
from likewise.values import limits

_OLE = b"\xd0\xcf\x11\xe0"  # the container of .doc files, which Word also uses for an encrypted .docx
_WITHOUT_BODY_TEXT = re.compile(r"word/(styles|numbering|comments|header|footer|theme|charts|glossary)")
_HYPHENS = str.maketrans({"\u00ad": None, "\u2011": "-"})  # optional and non-breaking


def extract(content: bytes, name: str) -> str:
    """The body with tracked changes accepted, then the footnotes and endnotes. Each paragraph is a line."""
    if content.startswith(_OLE):
        raise LikewiseError(f"{name} has a password, or is an old .doc file. Save it as .docx with no password.")
    try:
        document = mammoth.docx.read(_text_parts(content, name)).value
        references: list[Any] = []
        parts = [_text(document.children, references)]
        parts += [_text(document.notes.resolve(reference).body, []) for reference in references]
    except LikewiseError:
        raise
    except Exception:  # mammoth has no error type of its own
        raise LikewiseError(f"{name} is damaged, or is not a Word file. Open it in Word, and save it again.") from None
    text = "\n".join(filter(None, map(str.strip, "\n".join(parts).translate(_HYPHENS).split("\n"))))
    if not text:
        raise LikewiseError(f"{name} has no text. If it holds pictures of text, run text recognition (OCR) on them.")
    return text


def _text_parts(content: bytes, name: str) -> io.BytesIO:
    """A copy of the archive with only the XML that is needed. mammoth would spend most of its time on the styles."""
    copy, tags = io.BytesIO(), 0
    with zipfile.ZipFile(io.BytesIO(content)) as archive, zipfile.ZipFile(copy, "w") as kept:
        limits.check_document_unpacked(name, sum(part.file_size for part in archive.infolist()), len(content))
        for part in dict.fromkeys(archive.namelist()):
            if part.endswith((".xml", ".rels")) and not _WITHOUT_BODY_TEXT.match(part):
                kept.writestr(part, xml := archive.read(part))
                if (tags := tags + xml.count(b"<")) > limits.DOCX_TAGS:
                    raise limits.document_too_large(name, f"{limits.DOCX_TAGS:,} XML tags")
    return copy


def _text(elements: list[Any], references: list[Any]) -> str:
    """The text of some elements. The notes that they refer to are added to `references`."""
    parts = []
    for element in elements:
        if isinstance(element, documents.Text):
            parts.append(element.value)
        elif isinstance(element, documents.Tab):
            parts.append("\t")
        elif isinstance(element, documents.NoteReference):
            references.append(element)
        else:
            parts.append(_text(getattr(element, "children", []), references))
        if isinstance(element, documents.Paragraph | documents.Break):
            parts.append("\n")
    return "".join(parts)
