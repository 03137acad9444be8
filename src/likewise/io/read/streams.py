"""Open a file, plain or compressed, as bytes or as lines of text."""

import codecs
import io
import re
import sys
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from itertools import islice
from pathlib import Path, PurePosixPath
from typing import IO, Any, NamedTuple

import chardet
from isal import igzip, igzip_lib

from likewise.errors import LikewiseError, did_you_mean
from likewise.io.addresses import hidden, is_address
from likewise.io.formats import Format, format_of
from likewise.io.read import letterboxd
from likewise.notices import log
from likewise.settings import Settings
from likewise.values import limits

HIDDEN = (".", "__MACOSX")  # how the names of files and folders to ignore begin
_HEAD_BYTES, _SMALL_READ_BYTES = 32 << 20, 64 << 10
_SAMPLE_LINES, _SAMPLE_BYTES = 2000, 200_000
# chardet alone takes much Western text for a Baltic or Central European code page. So another encoding must lead by
# the first score, plus the second divided by the number of different bytes past ASCII.
_COMMONEST, _LEAST_LEAD, _LEAD_FOR_ONE_BYTE = "cp1252", 0.035, 0.04
READ_ERRORS: Any = (OSError, EOFError, zlib.error, igzip_lib.IsalError, zipfile.BadZipFile)


class Opened(NamedTuple):
    """A file's content. `suffix` is that of the content: '.csv' for 'films.csv.gz'."""

    name: str
    suffix: str
    stream: "io.BufferedReader[Any]"
    head: bytes  # the first megabytes; the stream still starts at 0
    path: Path | None  # None for a pipe or a compressed file


class Content(NamedTuple):
    """What a reader is given. CSV, JSON and plain text come as `lines`, and CSV with its `delimited.TableLayout`."""

    format: Format
    opened: Opened
    settings: Settings
    lines: Iterable[str] = ()
    layout: Any = None


class _SmallReads(io.RawIOBase):
    """Limits read-ahead, so that `tell` is close to the number of compressed bytes used so far."""

    def __init__(self, file: Any) -> None:
        self._file, self._size = file, 0

    def readinto(self, buffer: Any) -> int:
        size: int = self._file.readinto(memoryview(buffer)[:_SMALL_READ_BYTES])
        self._size += size
        return size

    def tell(self) -> int:
        return self._size


class _Unpacking(io.RawIOBase):
    """Fills each read whole, and refuses a file that grows past the limit."""

    def __init__(self, name: str, content: Any, packed: IO[bytes] | None) -> None:
        self._name, self._content, self._packed, self._size = name, content, packed, 0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        size: int = self._content.readinto(buffer)
        self._size += size
        if self._packed:
            limits.check_unpacked(self._name, self._size, self._packed.tell())
        return size


def existing(path: str | Path) -> Path:
    """The path. Raises if it does not exist."""
    if not str(path):
        raise LikewiseError("The name of a file is empty.")
    if is_address(str(path)):
        raise LikewiseError(f"A file is needed here, not a URL such as {hidden(str(path))}.")
    path = Path(path).expanduser()
    try:
        if path.exists():
            return path
        beside = [str(other) for other in path.parent.iterdir()][:5000] if path.parent.is_dir() else []
    except (OSError, ValueError):
        beside = []
    raise LikewiseError(f"There is no file {str(path)[:200]!r}.{did_you_mean(str(path), beside)}")


@contextmanager
def open_bytes(path: str | Path) -> Iterator[Opened]:
    """Open a path, or standard input for '-'. Errors in reading it name the file."""
    name = "standard input" if str(path) == "-" else str(path)
    inner = PurePosixPath(Path(path).name.lower())
    try:
        with ExitStack() as stack:
            file: Any = sys.stdin.buffer if str(path) == "-" else stack.enter_context(existing(path).open("rb"))
            content, magic = file, file.peek(4)[:4]
            is_gzip = magic[:2] == b"\x1f\x8b"
            is_zip = magic == b"PK\x03\x04" and not format_of(inner.suffix).is_zip
            if is_gzip:
                file = _SmallReads(file)
                content = stack.enter_context(igzip.open(file))
            elif is_zip:
                file = file if file.seekable() else io.BytesIO(file.read())
                archive = stack.enter_context(zipfile.ZipFile(file))
                members = wanted_members(name, archive)
                content = stack.enter_context(archive.open(members[0]))
                inner = PurePosixPath(members[0].filename.lower())
                if len(members) > 1:
                    content = io.BytesIO(letterboxd.films_seen(name, archive))
            suffix = PurePosixPath(inner.stem).suffix if inner.suffix == ".gz" else inner.suffix
            unpacking = _Unpacking(name, content, file if is_gzip or is_zip else None)
            stream = io.BufferedReader(unpacking, _HEAD_BYTES)
            plain = not (is_gzip or is_zip or str(path) == "-") and existing(path).is_file()
            yield Opened(name, suffix, stream, stream.peek(), existing(path).absolute() if plain else None)
    except READ_ERRORS as error:
        raise LikewiseError(f"{name} cannot be read: {getattr(error, 'strerror', None) or error}.") from None


def is_plain_member(member: zipfile.ZipInfo) -> bool:
    """Whether a file in a zip archive has no password, and is stored or deflated. zipfile bounds no other method."""
    return not member.flag_bits & 1 and member.compress_type in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)


def wanted_members(name: str, archive: zipfile.ZipFile) -> list[zipfile.ZipInfo]:
    """The one file in a zip archive, or the two of a Letterboxd export.

    Raises if there are more, or if they cannot be unpacked safely.
    """
    members = [
        member
        for member in archive.infolist()
        if not member.is_dir() and not any(part.startswith(HIDDEN) for part in Path(member.filename).parts)
    ]
    names = {member.filename for member in members}
    if "word/document.xml" in names:
        raise LikewiseError(f"{name} is a Word file. End its name with .docx.")
    if names.issuperset(letterboxd.FILES):
        log.warning("Reading ratings.csv and watched.csv of the Letterboxd export %s.", name)
        members = [archive.getinfo(file) for file in letterboxd.FILES]
    elif len(members) != 1:
        listed = ", ".join(member.filename for member in members[:8])
        raise LikewiseError(f"{name} holds {len(members)} files ({listed}). Unzip it, and name a file or the folder.")
    if not all(map(is_plain_member, members)):
        raise LikewiseError(f"{name} has a password or an unusual compression. Unzip it first.")
    return members


def encoding_of(head: bytes) -> str:
    """The encoding of a text that begins with these bytes."""
    sample = head[:_SAMPLE_BYTES]
    if not re.search(rb"\0|\x1b\$", sample):  # UTF-16, UTF-32 and ISO 2022 cannot be cut at a separator
        # chardet judges by a few kilobytes, so it gets only the first line and the cells that are not plain ASCII.
        lines = b"".join(islice((line for line in io.BytesIO(head) if not line.isascii()), _SAMPLE_LINES))
        if _is_mainly_utf8(lines):
            return "utf-8-sig" if head.startswith(codecs.BOM_UTF8) else "utf-8"
        cells = (cell for cell in re.split(rb"[,;\t\r\n]", lines) if not cell.isascii())
        start = re.split(rb"[\r\n\x80-\xff]", head[:200])[0]
        sample = b"\n".join(dict.fromkeys([start, *cells]))
    found = chardet.detect_all(sample, ignore_threshold=True, prefer_superset=True, compat_names=False)
    lead = _LEAST_LEAD + _LEAD_FOR_ONE_BYTE / max(len(set(sample) - set(range(128))), 1)
    best = max(found, key=lambda each: each["confidence"] + lead * (each["encoding"] == _COMMONEST))
    return best["encoding"] or "utf-8"


def _is_mainly_utf8(content: bytes) -> bool:
    """Whether most non-ASCII bytes are valid UTF-8. chardet would rule it out for one stray byte."""
    text = content.decode(errors="ignore")
    return len(text) - len(text.encode("ascii", "ignore")) >= len(content) - len(text.encode())


def text_lines(opened: Opened, encoding: str | None, longest: int = limits.ITEM_CHARACTERS) -> Iterator[str]:
    """The lines, with their line ends, and without a byte-order mark."""
    chosen = encoding or encoding_of(opened.head)
    if not encoding and not chosen.startswith("utf"):
        log.warning("Reading %s with `--encoding %s`.", opened.name, chosen)
    number = 0
    try:
        text = io.TextIOWrapper(opened.stream, chosen, newline="")
        while line := text.readline(longest + 1):
            number += 1
            if len(line) > longest:
                raise limits.item_too_large(f"Line {number} of {opened.name}")
            if "\0" in line[:200] and number == 1:
                raise LikewiseError(f"{opened.name} is not text. If it is, name its encoding with `--encoding`.")
            yield line.removeprefix("\ufeff") if number == 1 else line
    except LookupError:
        raise LikewiseError(f"There is no encoding {encoding!r}. Try utf-8, utf-16 or cp1252.") from None
    except UnicodeError as error:
        if isinstance(error, UnicodeDecodeError):  # the decoder reads ahead, so count the lines that it had passed
            number += len(re.findall(r"\r\n?|\n", error.object[: error.start].decode(error.encoding, "ignore")))
        raise LikewiseError(
            f"Line {number + 1} of {opened.name} is not {chosen} text. "
            "Correct that line, or if the whole file has another encoding, name it with `--encoding`."
        ) from None
