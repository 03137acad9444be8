"""`search` beside bm25s and tantivy: the same scores from the same tokens, and the time for many queries or one."""

import re

import bm25s
import numpy as np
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
    """Both stem, and keep the stop words."""
    texts, queries = reviews(data), _queries(reviews(data))

    def tokens(some):
        return bm25s.tokenize(some, stopwords=None, stemmer=Stemmer.Stemmer("english"), show_progress=False)

    peer, ours = bm25s.BM25(backend="numba"), []

    def build():
        ours[:] = [likewise.Collection(texts, language="english", threads=THREADS)]
        ours[0].search("film")

    report(
        "index 50,000 reviews, seconds",
        seconds(build, 2),
        bm25s=seconds(lambda: peer.index(tokens(texts), show_progress=False), 1),
    )
    report(
        "5,000 queries, seconds",
        seconds(lambda: ours[0].search(queries=queries)),
        bm25s=seconds(lambda: peer.retrieve(tokens(queries), k=10, n_threads=THREADS, show_progress=False)),
    )


def single(data):
    """One call for each query, from its text to its ten best. tantivy gives addresses only, and bm25s positions."""
    texts, queries, stemmer = reviews(data), _queries(reviews(data), 1000), Stemmer.Stemmer("english")
    peer, tokenizer = bm25s.BM25(backend="numba"), bm25s.tokenization.Tokenizer(stemmer=stemmer, stopwords=None)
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


if __name__ == "__main__":
    run_cases(__doc__, equal, speed, single)
