"""A review of `merge` or `match`, with the workbook that the command would write for its answers."""

from collections.abc import Callable, Mapping, Sequence
from typing import IO, Any, NamedTuple

from likewise.api.base import joining
from likewise.api.match import match_batches, match_settings
from likewise.api.merge import merge_sheets, read_stack
from likewise.backends.opening import Scale, open_two
from likewise.corpus.corpus import Corpus
from likewise.corpus.reading import read_settings
from likewise.io.formats import XLSX, call
from likewise.linkage.review.decisions import Decisions
from likewise.linkage.review.questions import Review
from likewise.pairs.restrictions import Restrictions


class Reviewed(NamedTuple):
    """`write` writes the result for some answers, as xlsx."""

    review: Review
    write: Callable[[Decisions, IO[bytes]], None]


def as_option(review: Review, decisions: Decisions) -> dict[str, Any]:
    """The answers as the option `decisions`, which is left out if there are none."""
    rows = [(*review.ids(pair), "yes" if same else "no") for pair, same in decisions.by_pair().items()]
    return {"decisions": rows} if rows else {}


def merging(sources: Sequence[Any], options: Mapping[str, Any], corpus: Corpus | None = None) -> Reviewed:
    """For `merge SOURCES -o FILE.xlsx`. `corpus` has the rows of the one source, if it has been read."""
    if corpus is None:
        settings = read_settings(options)
        corpus = Corpus(read_stack(sources, settings).records(settings), {}, settings)
    review = Review([corpus.records], corpus, joining(Restrictions(), Scale()))

    def write(decisions: Decisions, stream: IO[bytes]) -> None:
        from likewise.io.write.xlsx import write_sheets

        sheets = merge_sheets(sources, {**options, **as_option(review, decisions)})
        write_sheets({name: [table] for name, table in sheets.items()}, stream)

    return Reviewed(review, write)


def matching(left: Any, right: Any, options: Mapping[str, Any]) -> Reviewed:
    """For `match LEFT RIGHT --join -o FILE.xlsx`. Each side is a source or a corpus."""
    tables, backend = open_two(left, right, match_settings((left, right), options), Scale(), (), None)
    review = Review(tables.sides, backend.corpus, joining(Restrictions(), Scale()))

    def write(decisions: Decisions, stream: IO[bytes]) -> None:
        batches = match_batches(left, right, {**options, "join": True, **as_option(review, decisions)})
        call(XLSX.writer, batches, stream, True)

    return Reviewed(review, write)
