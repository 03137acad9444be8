"""Write the fingerprints of parsed documents as a blob, and read them back. The manifest calls it `documents`."""

from collections.abc import Mapping

import polars as pl

from likewise.store.chunks import packed, unpacked
from likewise.store.container import Container


def write_fingerprints(container: Container, fingerprints: Mapping[str, str]) -> str | None:
    """Store them, if there are any, and return the blob's digest."""
    table = pl.DataFrame({"document": list(fingerprints), "parts": list(fingerprints.values())})
    return container.put(packed(table)) if fingerprints else None


def read_fingerprints(container: Container, digest: str) -> dict[str, str]:
    """The reverse of `write_fingerprints`."""
    return dict(unpacked(container.get(digest)).select("document", "parts").cast(pl.String).iter_rows())
