"""classify beside scikit-learn's TF-IDF and linear SVM, file to file."""

import sys
import tempfile
from pathlib import Path

import polars as pl
from common import LIKEWISE, REVIEWS, THREADS, process, report, run_cases

PIPELINE = """
import sys, pandas as pd
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC
known, new = (pd.read_csv(name) for name in sys.argv[1:3])
model = make_pipeline(TfidfVectorizer(sublinear_tf=True), LinearSVC()).fit(known.text, known.label)
new[["id"]].assign(label=model.predict(new.text)).to_csv(sys.argv[3], index=False)
"""


def compared(name, known, new):
    with tempfile.TemporaryDirectory() as folder:
        files = [Path(folder, f"{own}.csv") for own in ("known", "new", "out")]
        known["text", "label"].write_csv(files[0])
        new.select("text").with_row_index("id").write_csv(files[1])
        times = []
        for command in (
            (*LIKEWISE, "classify", *files[:2], "--threads", THREADS, "-o"),
            (sys.executable, "-c", PIPELINE, *files[:2]),
        ):
            times.append(min(process(*command, files[2])[0] for _ in range(2)))
            found = pl.read_csv(files[2])
            is_right = found["label"] == new["label"]
            sure = (
                f"; of those at 0.9 or more, {is_right.filter(found['probability'] >= 0.9).mean():.3f}"
                if len(times) == 1
                else ""
            )
            print(f"{'likewise' if sure else 'scikit-learn'}: accuracy {is_right.mean():.3f}{sure}")
        report(name, times[0], **{"scikit-learn": times[1]})


def reviews(data):
    rows = pl.read_ndjson(data / REVIEWS).sample(fraction=1, shuffle=True, seed=0)
    compared("50,000 reviews", rows.filter(split="train"), rows.filter(split="test"))


def questions(data):
    known, new = (
        pl.read_csv(data / f"banking77/{part}.csv.gz").rename({"category": "label"}) for part in ("train", "test")
    )
    compared(
        "Ten examples of 77 labels", known.sample(fraction=1, shuffle=True, seed=0).group_by("label").head(10), new
    )
    compared("All their examples", known, new)


if __name__ == "__main__":
    run_cases(__doc__, reviews, questions)
