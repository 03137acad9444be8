"""Recognise a document that was parsed before by its content, whatever its name, size and time of change."""

import hashlib
from collections.abc import Callable, Mapping
from functools import cache
from importlib.metadata import version

import polars as pl

from likewise.io.read.outlines import Outline
from likewise.values.frames import as_text

# What parsing gives. A part that a document lacks is an empty string.
Parts = tuple[str, str, str]
_COLUMNS = ("title", "text", "code_and_links")


class ParsedDocuments:
    """Collects `fingerprints`: for the hash of each parsed document, the hash of its parts.

    The parts are not stored twice. They are looked up among the `rows` that an `earlier` reading gave, by their hash,
    so a row that was replaced or removed since then is not found. It also collects `outlines`, by their `text_key`.
    """

    def __init__(
        self,
        earlier: Mapping[str, str] | None = None,
        rows: pl.DataFrame | None = None,
        outlines: Mapping[str, Outline] | None = None,
    ) -> None:
        self.outlines: dict[str, Outline] = {}
        self._earlier_outlines = outlines or {}
        self.fingerprints: dict[str, str] = {}
        self._earlier = earlier or {}
        self._parts: dict[str, Parts] = {}
        if earlier and rows is not None:
            columns = [as_text(rows[n]).fill_null("") if n in rows.columns else [""] * len(rows) for n in _COLUMNS]
            self._parts = {_hash(*parts): parts for parts in zip(*columns, strict=True)}

    def parts(self, suffix: str, content: str | bytes, parse: Callable[[], tuple[Parts, Outline]]) -> Parts:
        """The title, the text, and the code and links of a document. `parse` is called only if they are not known."""
        document = _hash(_release(), suffix, content)
        parts = self._parts.get(self._earlier.get(document, ""))
        outline = None if parts is None else self._earlier_outlines.get(text_key(parts[1]))
        if parts is None or outline is None:
            parts, outline = parse()
        self.fingerprints[document] = _hash(*parts)
        self.outlines[text_key(parts[1])] = outline
        return parts


def text_key(text: str) -> str:
    """What a text's outline is kept under. So an outline follows its text, whatever happens to the rows."""
    return _hash(text)


@cache
def _release() -> str:
    """Another release may parse a document differently."""
    return version("likewise")


def _hash(*pieces: str | bytes) -> str:
    digest = hashlib.sha256()
    for piece in pieces:
        data = piece.encode(errors="surrogatepass") if isinstance(piece, str) else piece
        digest.update(len(data).to_bytes(8))
        digest.update(data)
    return digest.hexdigest()
