"""A saved index beside its source."""

import gzip
import tempfile
from pathlib import Path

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


if __name__ == "__main__":
    run_cases(__doc__, saved_index)
