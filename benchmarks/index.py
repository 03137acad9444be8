"""A saved index beside its source."""

import gzip
import html
import json
import os
import random
import re
import shutil
import tempfile
import textwrap
import zipfile
from functools import partial
from pathlib import Path
from unittest.mock import patch

from common import LIKEWISE, REVIEWS, process, report, reviews, run_cases, seconds

import likewise


def saved_index(data):
    with tempfile.TemporaryDirectory() as folder:
        plain, path = Path(folder) / "reviews.jsonl", Path(folder) / "reviews.likewise"
        plain.write_bytes(gzip.decompress((data / REVIEWS).read_bytes()))
        build = seconds(lambda: likewise.Collection(plain, id="id", text="text").save(path, force=True))
        print(f"Size: {path.stat().st_size / plain.stat().st_size:.2f} times the plain source")
        ours, packed, unpacked = (
            min(
                process(*LIKEWISE, "similar", source, "--id", "id", "--text", "text", "--to", "train_neg_0")[0]
                for _ in range(5)
            )
            for source in (path, data / REVIEWS, plain)
        )
        report("`similar` from the index", ours, gzipped_source=packed)
        report("`similar` from the index", ours, plain_source=unpacked)
        report(
            "Adding 100 items", seconds(lambda: likewise.open(path, lazy=True).add(reviews(data)[:100])), build=build
        )


def uncached_seconds(work):
    """One run with an empty cache of embeddings."""
    with tempfile.TemporaryDirectory() as folder, patch.dict(os.environ, LIKEWISE_CACHE=folder):
        return seconds(work, repeats=1)


def compare_sync(label, source, change, **options):
    """Time a build of the source, and a sync after `change` has edited it."""
    path, copy = source.with_name("built.likewise"), source.with_name("synced.likewise")
    build = min(
        uncached_seconds(lambda: likewise.Collection(source, **options).save(path, force=True)) for _ in range(3)
    )
    change()
    times = []
    for _ in range(3):
        shutil.copy(path, copy)
        times.append(uncached_seconds(lambda: likewise.open(copy, lazy=True).sync(source)))
    print(f"{label}, 1% changed: sync {min(times):.3g} s, build {build:.3g} s: {min(times) / build:.2f} of the time")


def one_percent(items):
    return random.Random(0).sample(items, len(items) // 100)


def sync_table(data):
    rows = [json.loads(line) for line in gzip.decompress((data / REVIEWS).read_bytes()).splitlines()]
    for measure, size, spread in (
        ("tfidf", len(rows), "all over"),
        ("tfidf", len(rows), "at the end"),
        ("semantic", 300, "all over"),
    ):
        with tempfile.TemporaryDirectory() as folder:
            source = Path(folder) / "reviews.jsonl"

            def write(edited, source=source, size=size):
                lines = (
                    row | {"text": "Edited. " * (at in edited) + row["text"]} for at, row in enumerate(rows[:size])
                )
                source.write_text("".join(json.dumps(line) + "\n" for line in lines))

            write(())
            edited = one_percent(range(size)) if spread == "all over" else range(size - size // 100, size)
            label = f"{size:,} reviews, {measure}, edits {spread}"
            compare_sync(label, source, partial(write, set(edited)), id="id", text="text", measure=measure)


def write_document(path, paragraphs):
    """A small Markdown, Word or PDF file. The PDF has a page for each paragraph."""
    if path.suffix == ".md":
        path.write_text(f"---\ntitle: Reviews {path.stem}\n---\n" + "\n\n".join(paragraphs), encoding="utf-8")
    elif path.suffix == ".docx":
        body = "".join(f"<w:p><w:r><w:t>{html.escape(text)}</w:t></w:r></w:p>" for text in paragraphs)
        space = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"
        with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as package:
            package.writestr("word/document.xml", f'<w:document xmlns:w="{space}"><w:body>{body}</w:body></w:document>')
    else:
        kids = " ".join(f"{3 + 2 * at} 0 R" for at in range(len(paragraphs)))
        objects = ["<</Type/Catalog/Pages 2 0 R>>", f"<</Type/Pages/Kids[{kids}]/Count {len(paragraphs)}>>"]
        font = "/Resources<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>"
        for text in paragraphs:
            lines = "".join(f"({line})' " for line in textwrap.wrap(re.sub(r"[()\\]", "", text), 110))
            stream = f"BT /F 9 Tf 10 TL 40 800 Td {lines}ET"
            objects.append(f"<</Type/Page/Parent 2 0 R/MediaBox[0 0 595 842]{font}/Contents {len(objects) + 2} 0 R>>")
            objects.append(f"<</Length {len(stream)}>>stream\n{stream}\nendstream")
        body = "".join(f"{number} 0 obj\n{each}\nendobj\n" for number, each in enumerate(objects, 1))
        path.write_text(f"%PDF-1.4\n{body}trailer<</Root 1 0 R>>\n%%EOF", encoding="ascii")


def sync_folder(data):
    """Each document holds ten reviews."""
    texts = [re.sub(r"<br />|[^ -~]", " ", text) for text in reviews(data)[:9000]]
    with tempfile.TemporaryDirectory() as folder:
        (source := Path(folder) / "documents").mkdir()
        files = [(source / f"{n}.{('pdf', 'docx', 'md')[n % 3]}", texts[10 * n : 10 * n + 10]) for n in range(900)]
        for path, paragraphs in files:
            write_document(path, paragraphs)

        def change():
            for path, paragraphs in one_percent(files):
                write_document(path, ["Edited.", *paragraphs])

        compare_sync("900 PDF, Word and Markdown files", source, change)


if __name__ == "__main__":
    run_cases(__doc__, saved_index, sync_table, sync_folder)
