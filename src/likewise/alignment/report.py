"""The report of `passages`: pairs of documents side by side, with the passages that they share marked."""

from collections.abc import Sequence
from typing import IO, Any

from likewise.io.write.report import write_report


def write_passage_report(
    stream: IO[bytes],
    documents: list[dict[str, Any]],
    pairs: list[dict[str, Any]],
    *,
    searched: int,
    omitted: int = 0,
    notes: Sequence[str] = (),
) -> None:
    """Write the report as one HTML file. Offsets count code points, and an end is exclusive.

    Args:
        stream: Where to write.
        documents: Each has `id`, `title` (or None), `text`, and `common`: the `[start, end]` of text that was left out.
            `compared` is the text with its look-alike letters undone, if it has any.
        pairs: Each has `document` and `other` (indexes), `share`, `other_share`, `longest` and `passages`.
            `matched` and `other_matched` have the `[start, end]` of the text that has a counterpart, which is marked.
        searched: The number of documents that were searched.
        omitted: The number of further pairs that are not in the report.
        notes: Sentences to show at the top.

    A passage is `[start, end, other_start, other_end, score]`. Pairs are listed in the order given.
    """
    write_report(
        stream,
        "Shared passages",
        {"documents": documents, "pairs": pairs, "searched": searched, "omitted": omitted, "notes": list(notes)},
        styles=("theme.css", "passages.css", "passage-report.css"),
        scripts=("dom.js", "shared-words.js", "passages.js", "passage-report.js"),
    )
