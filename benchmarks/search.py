"""`search` beside bm25s and tantivy: the same scores from the same tokens, and the time for many queries or one."""

import re
import tempfile
from pathlib import Path

import bm25s
import numpy as np
import polars as pl
import Stemmer
import tantivy
from common import THREADS, report, reviews, run_cases, seconds

import likewise


def _queries(texts, count=5000):
    return [" ".join(re.findall("[a-z]+", text.lower())[10:18]) or "film" for text in texts[:count]]


def equal(data):
    """The textbook preset splits at spaces, so both sides have the same tokens."""
    texts, peer = reviews(data)[:5000], bm25s.BM25(dtype="float64")
    peer.index([text.lower().split() for text in texts], show_progress=False)
    queries = _queries(texts, 200)
    found = likewise.Collection(texts, preset="textbook").search(queries=queries)
    _, scores = peer.retrieve([query.split() for query in queries], k=10, show_progress=False)
    print(f"largest difference from bm25s: {np.abs(found['score'].to_numpy() - scores[scores > 0]).max():.1e}")


def speed(data):
    """Both stem. bm25s drops its default stop words, which halves its time, and it ignores phrases."""
    texts, queries = reviews(data), _queries(reviews(data))

    def tokens(some):
        return bm25s.tokenize(some, stemmer=Stemmer.Stemmer("english"), show_progress=False)

    peer, ours = bm25s.BM25(backend="numba"), []

    def build():
        ours[:] = [likewise.Collection(texts, language="english", threads=THREADS)]
        ours[0].search("film")

    report(
        "index 50,000 reviews, seconds",
        seconds(build, 2),
        bm25s=seconds(lambda: peer.index(tokens(texts), show_progress=False), 1),
    )
    quoted = [
        re.sub(r"^(\w+ \w+ )(\w+ \w+)", r'\1"\2"', own) if at % 28 == 0 else own for at, own in enumerate(queries)
    ]
    for label, some in (("5,000 queries", queries), ("The same, with a phrase in one of 28", quoted)):
        first = seconds(lambda some=some: ours[0].search(queries=some), 1)
        report(
            f"{label} (the first time {first:.2f} s)",
            seconds(lambda some=some: ours[0].search(queries=some)),
            bm25s=seconds(lambda some=some: peer.retrieve(tokens(some), k=10, n_threads=THREADS, show_progress=False)),
        )


def single(data):
    """One call for each query, from its text to its ten best. tantivy gives addresses only, and bm25s positions."""
    texts, queries, stemmer = reviews(data), _queries(reviews(data), 1000), Stemmer.Stemmer("english")
    peer, tokenizer = bm25s.BM25(backend="numba"), bm25s.tokenization.Tokenizer(stemmer=stemmer)
    peer.index(tokenizer.tokenize(texts, show_progress=False), show_progress=False)
    index = tantivy.Index(
        tantivy.SchemaBuilder().add_text_field("text", tokenizer_name="en_stem", index_option="freq").build()
    )
    writer = index.writer(1_000_000_000, 1)
    for text in texts:
        writer.add_document(tantivy.Document(text=text))
    writer.commit()
    index.reload()
    searcher, ours = index.searcher(), likewise.Collection(texts, threads=THREADS)

    def each(call):
        return seconds(lambda: [call(query) for query in queries]) / len(queries)

    peers = {
        "bm25s": each(
            lambda query: peer.retrieve(
                tokenizer.tokenize([query], update_vocab=False, show_progress=False), k=10, show_progress=False
            )
        ),
        "tantivy": each(lambda query: searcher.search(index.parse_query(query, ["text"]), 10, count=False).hits),
    }
    report("One `search` call", each(ours.search), **peers)
    report("One `similar` call", each(lambda query: ours.similar(query=query)), **peers)


def sections(data):
    """Cranfield's abstracts, joined into 28 Markdown files. A heading is an abstract's title, with its id."""
    abstracts, queries = (pl.read_ndjson(data / "cranfield" / f"{name}.jsonl") for name in ("docs", "queries"))
    judged = pl.read_csv(data / "cranfield/qrels.csv").filter(pl.col("relevance") > 0)
    with tempfile.TemporaryDirectory() as folder:
        for number, some in enumerate(abstracts.iter_slices(50)):
            rows = ([" ".join(cell.split()) for cell in row] for row in some.select("id", "title", "text").rows())
            text = "".join(f"## {title} a{key}\n\n{text.removeprefix(title).strip()}\n\n" for key, title, text in rows)
            Path(folder, f"{number}.md").write_text(text)
        found = likewise.Collection(folder).search(queries=queries.select("id", "text"), sections=True)
    found = found.with_columns(doc_id=pl.col("heading").str.extract(r"a(\d+)$").cast(int))
    gains = {(query, item): gain for query, item, gain in judged.select("query_id", "doc_id", "relevance").rows()}
    scores = []
    for (query,), own in judged.group_by("query_id"):
        listed = [gains.get((query, item), 0) for item in found.filter(pl.col("query_id").cast(int) == query)["doc_id"]]
        best = own["relevance"].sort(descending=True)[:10]
        actual, ideal = (np.sum(np.array(each) / np.log2(np.arange(len(each)) + 2)) for each in (listed, best))
        scores.append(actual / ideal)
    print(f"nDCG@10 of the sections: {np.mean(scores):.3f}")


if __name__ == "__main__":
    run_cases(__doc__, equal, speed, single, sections)
