"""Find where in a text the terms of a reason stand."""

from collections.abc import Iterable

import polars as pl

from likewise.corpus.corpus import Corpus
from likewise.fields.base import SharedTools
from likewise.fields.tfidf import TextField
from likewise.schema.roles import FieldSpec
from likewise.text.languages import stems
from likewise.text.words import segments
from likewise.values.markup import without_html


def mark(corpus: Corpus, text: str, terms: Iterable[str]) -> list[str]:
    """The text as a reader sees it, in pieces. Every second piece is a word that gives one of the terms."""
    fields = corpus.fields_like(TextField)
    field = next(iter(fields.values())) if fields else TextField(FieldSpec("text", ()), SharedTools(corpus.settings, 1))
    seen = without_html(pl.Series([text]), gap="\n").item()
    wanted = {word for term in terms for word in term.split()}
    if not wanted:
        return [seen]
    pieces = segments(seen)
    found = {piece: field.counter.terms_of(piece) for piece in set(pieces)}
    words = pl.Series(list(wanted.union(*found.values())), dtype=pl.String)
    stem_of = dict(zip(words, stems(words, field.language), strict=True))
    wanted = {stem_of[word] for word in wanted}
    marked = [""]
    for piece in pieces:
        if any(stem_of[word] in wanted for word in found[piece]):
            marked += [piece, ""]
        else:
            marked[-1] += piece
    return marked
