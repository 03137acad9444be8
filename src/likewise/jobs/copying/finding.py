"""From the wording of documents to their shared passages."""

import polars as pl

from likewise.arrays import Array
from likewise.engine.exact.candidates import PairRule
from likewise.jobs.copying.chains import BY_WORDS, LEVELS, find_chains
from likewise.jobs.copying.edges import Edge, aligned
from likewise.jobs.copying.seeds import find_seeds
from likewise.jobs.copying.wording import Wording

SPAN = ("start", "end", "other_start", "other_end")
EXCERPTS = ("passage", "other_passage")
_SCHEMA = dict.fromkeys(("document", "other", *SPAN), pl.Int64) | dict.fromkeys(EXCERPTS, pl.String)


def find_passages(wording: Wording, chosen: Array | None = None, rule: PairRule | None = None) -> pl.DataFrame:
    """document, other, SPAN, EXCERPTS and score, in the order of those columns. See `find_seeds` for the arguments."""
    levels, found = LEVELS.get(wording.settings.measure_name, BY_WORDS), []
    for seeds in find_seeds(wording, chosen, rule, levels.faint, levels.paraphrase):
        last, text, other_text = -1, "", ""
        chains = find_chains(wording, seeds, levels).sort("pair", "row", "other")
        for pair, row, row_end, other, other_end, is_verbatim in chains.iter_rows():
            documents = divmod(pair, 1 << 32)
            if pair != last:
                last, (text, other_text) = pair, (wording.texts[at] for at in documents)
            firsts = _edge(wording, text, row, -1), _edge(wording, other_text, other, -1)
            lasts = _edge(wording, text, row_end - 1, 1), _edge(wording, other_text, other_end - 1, 1)
            (start, other_start), (end, other_end) = (
                aligned(*edges) if is_verbatim else [edge.trimmed for edge in edges] for edges in (firsts, lasts)
            )
            excerpts = text[start:end], other_text[other_start:other_end]
            found += [(*documents, start, end, other_start, other_end, *excerpts)] * all(excerpts)
    table = pl.DataFrame(found, _SCHEMA, orient="row")
    return table.with_columns(score=wording.scores(*table.select(EXCERPTS)))


def _edge(wording: Wording, text: str, sentence: int, outward: int) -> Edge:
    """An edge may move within its own sentence and the next one out, unless that is common text."""
    sentences, beyond = wording.sentences, sentence + outward
    owner = sentences.owners[sentence]
    if not sentences.firsts[owner] <= beyond < sentences.firsts[owner + 1] or wording.is_common[beyond]:
        beyond = sentence
    outer, inner = (sentences.ends, sentences.starts) if outward > 0 else (sentences.starts, sentences.ends)
    return Edge(text, int(outer[beyond]), int(outer[sentence]), int(inner[sentence]))
