"""Write the weights that were learned from ratings as blobs, and read them back. The manifest calls them `taste`."""

import numpy as np
import polars as pl
from scipy import sparse

from likewise.corpus.item_weights import ItemWeights, renamed_ids
from likewise.store.chunks import Entry, packed, packed_array, unpacked, unpacked_array
from likewise.store.container import Container


def write_item_weights(container: Container, learned: ItemWeights) -> Entry:
    """Store the model, and return its entry for the manifest."""
    links = learned.links.tocoo()
    return {
        "ids": container.put(packed(learned.ids.to_frame("id"))),
        "dense": container.put(packed_array(learned.dense)),
        "links": container.put(packed(pl.DataFrame({"row": links.row, "column": links.col, "weight": links.data}))),
        "fans": container.put(packed_array(learned.fans.astype(np.int64))),
        "recipe": container.put(packed(pl.DataFrame([learned.recipe]))),
    }


def read_item_weights(container: Container, entry: Entry) -> ItemWeights:
    """The reverse of `write_item_weights`."""
    ids, links = (unpacked(container.get(entry[name])) for name in ("ids", "links"))
    dense, weights = unpacked_array(container.get(entry["dense"])), links["weight"].to_numpy()
    named = ids["id"].dtype == pl.String and ids["id"].drop_nulls().is_unique().all()
    square = dense.dtype == np.float32 and dense.shape == (len(dense),) * 2 and len(dense) <= len(ids)
    fans = unpacked_array(container.get(entry["fans"])) if "fans" in entry else np.ones(len(ids), np.int64)
    recipe = next(unpacked(container.get(entry["recipe"])).iter_rows(named=True), {}) if "recipe" in entry else {}
    if not (named and square and fans.shape == (len(ids),) and np.isfinite(dense).all() and np.isfinite(weights).all()):
        raise ValueError("bad weights from ratings")
    cells = links["row"].to_numpy(), links["column"].to_numpy()
    return ItemWeights(ids["id"], dense, sparse.csr_array((weights, cells), shape=(len(ids), len(ids))), fans, recipe)


def item_weights_renamed(container: Container, entry: Entry, old: pl.Series, new: pl.Series) -> Entry:
    """The entry once only the items with the ids `old` are left, and have the ids `new`. The weights are not read."""
    own = unpacked(container.get(entry["ids"]))["id"]
    return entry | {"ids": container.put(packed(renamed_ids(own, old, new).to_frame("id")))}
