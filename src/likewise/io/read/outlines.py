"""Where a document's headings and pages are in its text."""

import html
from collections.abc import Iterable
from itertools import accumulate, pairwise
from typing import NamedTuple

import polars as pl

from likewise.values.markup import protected


class Place(NamedTuple):
    """A heading from `start` to `stop`; or with a `page`, where text of that page starts. Pages count from 1."""

    start: int
    stop: int
    page: int = 0


Outline = tuple[Place, ...]


class Outlined(NamedTuple):
    """A text and its places, in order. They count characters."""

    text: str
    outline: Outline = ()

    def protected(self) -> "Outlined":
        """Escaped where it would be taken for HTML."""
        has_markup = "<" in self.text or "&" in self.text
        if not has_markup or (text := protected(pl.Series([self.text])).item()) == self.text:
            return self
        edges = sorted({0, *(edge for place in self.outline for edge in place[:2])})
        lengths = (len(html.escape(self.text[start:stop], quote=False)) for start, stop in pairwise(edges))
        moved = dict(zip(edges, accumulate(lengths, initial=0), strict=True))
        return Outlined(text, tuple(Place(moved[start], moved[stop], page) for start, stop, page in self.outline))


def joined(pieces: Iterable[tuple[str, bool]], gap: str) -> Outlined:
    """Join the pieces that are not empty. Each comes with whether it is a heading."""
    texts, places, start = [], [], 0
    for text, is_heading in pieces:
        if text:
            texts.append(text)
            places += [Place(start, start + len(text))] * is_heading
            start += len(text) + len(gap)
    return Outlined(gap.join(texts), tuple(places))
