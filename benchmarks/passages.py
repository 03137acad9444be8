"""`passages` on public data: what it finds, and its time and memory beside `neighbors`."""

import re
import string
import tempfile
from pathlib import Path

import numpy as np
import polars as pl
from common import LIKEWISE, REVIEWS, process, reviews, run_cases
from sklearn.metrics import roc_auc_score

import likewise

PAN = "pan13/docs.jsonl.gz"


def _met(spans, others):
    """For each span, the share of its characters in the others that meet it in both texts, and how many those are."""
    shared = np.minimum(spans[:, None, 1::2], others[:, 1::2]) - np.maximum(spans[:, None, ::2], others[:, ::2])
    meet = (shared > 0).all(axis=2)
    shares = (shared.sum(axis=2) * meet).sum(axis=1) / (spans[:, 1::2] - spans[:, ::2]).sum(axis=1)
    return np.column_stack([shares.clip(0, 1), meet.sum(axis=1)])


def pan(data):
    """Plagdet is the F1 of characters, over log2(1 + the pieces that a case is found in)."""
    documents, cases = pl.read_ndjson(data / PAN), pl.read_csv(data / "pan13/passages.csv", infer_schema_length=None)
    found = likewise.passages(*(documents.filter(kind=kind)["id", "text"] for kind in ("suspicious", "source")))
    by_pair = {pair: own[:, 2:6].to_numpy() for pair, own in found.group_by("id", "other_id")}
    innocent = cases.filter(pl.col("offset").is_null())["suspicious", "source"].rows()
    print(f"innocent pairs reported: {np.mean([pair in by_pair for pair in innocent]):.3f}")
    for (kind,), own in cases.drop_nulls().sort("kind").group_by("kind", maintain_order=True):
        given, true = [], []
        for pair, rows in own.group_by("suspicious", "source"):
            spans = rows["offset", "length", "source_offset", "source_length"].to_numpy().copy()
            spans[:, 1::2] += spans[:, ::2]
            given.append(_met(by_pair.get(pair, spans[:0]), spans))
            true.append(_met(spans, by_pair.get(pair, spans[:0])))
        precision, (recalls, pieces) = np.vstack(given)[:, 0].mean(), np.vstack(true).T
        f1 = 2 / (1 / precision + 1 / recalls.mean())
        print(f"{kind}: plagdet {f1 / np.log2(1 + pieces[pieces > 0].mean()):.3f}")


def short_answers(data):
    """Each answer's share that is found in its task's source."""
    texts = pl.read_ndjson(data / "short_answers/docs.jsonl.gz")
    answers, sources = texts.remove(category="orig"), texts.filter(category="orig")
    found = likewise.passages(answers, sources, text="text", same="task", summary=True)
    shares = answers["id"].replace_strict(found["id"], found["share"], default=0.0)
    print(f"AUC {roc_auc_score(answers['category'] != 'non', shares):.3f}")
    original = answers.filter(category="non")
    print("pairs of original answers reported:", len(likewise.passages(original, text="text", summary=True)))


def planted(data):
    """Each of 100 reviews lies in the middle of four times as much news text."""
    texts, news, at = reviews(data), " ".join(pl.read_ndjson(data / "bbc/docs.jsonl.gz")["text"]), 0
    hosts = []
    for text in texts[:100]:
        before, after = news[at : (at := at + 2 * len(text))], news[at : (at := at + 2 * len(text))]
        hosts.append(f"{before} {text} {after}")
    found = likewise.passages(texts + hosts).filter(pl.col("other_id") == pl.col("id") + len(texts))
    print("found", found["id"].n_unique(), "of 100")


def speed(data):
    """The larger set is ten copies. Each has the letters of its long words shifted, so that it is new text."""
    texts, letters = pl.read_ndjson(data / PAN)["text"].to_list(), string.ascii_lowercase
    shifts = [str.maketrans(letters, letters[step:] + letters[:step]) for step in range(10)]
    with tempfile.TemporaryDirectory() as folder:
        source, out = Path(folder, "documents.parquet"), Path(folder, "out.csv")
        print(
            "neighbors of the reviews: {:.1f} s, {:.0f} MB".format(
                *process(*LIKEWISE, "neighbors", data / REVIEWS, "--text", "text", "-o", out)
            )
        )
        print(
            "passages of the reviews: {:.1f} s, {:.0f} MB".format(
                *process(*LIKEWISE, "passages", data / REVIEWS, "--text", "text", "-o", out)
            )
        )
        for some in (shifts[:1], shifts):
            copies = [
                re.sub(r"\w{4,}", lambda word, s=shift: word[0].translate(s), text) for shift in some for text in texts
            ]
            pl.DataFrame({"text": copies}).write_parquet(source)
            took, peak = process(*LIKEWISE, "passages", source, "--language", "english", "-o", out)
            print(f"passages of {len(copies):,} documents: {took:.1f} s, {peak:.0f} MB")


if __name__ == "__main__":
    run_cases(__doc__, pan, short_answers, planted, speed)
