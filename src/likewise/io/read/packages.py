"""The parts of a Word or Excel file, which is a zip archive of XML files that link to each other."""

import copy
import posixpath
import zipfile
from functools import partial
from typing import IO
from urllib.parse import unquote
from xml.etree import ElementTree

from likewise.io.read.streams import is_plain_member


class _Builder(ElementTree.TreeBuilder):
    def doctype(self, name: str, public: str | None, system: str | None) -> None:
        """Office files have none, and its entities could expand a small part to gigabytes."""
        raise ElementTree.ParseError("it declares a document type")


def parse_xml(xml: bytes) -> ElementTree.Element:
    """The root element of a part."""
    return ElementTree.fromstring(xml, ElementTree.XMLParser(target=_Builder()))


def part_bytes(archive: zipfile.ZipFile, part: str) -> bytes:
    """A part, up to the size that the archive states. `ZipFile.read` would unpack all that a false size hides."""
    member = archive.getinfo(part)
    with _opened(archive, member) as file:
        return file.read(member.file_size)


def check_sizes(archive: zipfile.ZipFile) -> None:
    """Raise if a part is larger than the archive states, before another library unpacks it."""
    for member in map(copy.copy, archive.infolist()):
        member.file_size += 1
        with _opened(archive, member) as file:
            if sum(map(len, iter(partial(file.read, 1 << 20), b""))) == member.file_size:
                raise zipfile.BadZipFile(f"{member.filename} is larger than its stated size")


def _opened(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> IO[bytes]:
    if not is_plain_member(member):
        raise zipfile.BadZipFile("it has a password or an unusual compression")
    return archive.open(member)


def related(archive: zipfile.ZipFile, part: str, kind: str = "") -> dict[str, str]:
    """The parts that a part links to, by their ids: all, or those of one kind. The part '' is the file itself."""
    folder, name = posixpath.split(part)
    members = {unquote(member).lower(): member for member in archive.namelist()}
    links = members.get(posixpath.join(folder, "_rels", f"{name}.rels").lower())
    return {
        link.attrib["Id"]: members[path]
        for link in (parse_xml(part_bytes(archive, links)) if links else ())
        if link.attrib["Type"].endswith(kind)
        and (path := posixpath.normpath(posixpath.join(folder, unquote(link.attrib["Target"]))).lstrip("/").lower())
        in members
    }
