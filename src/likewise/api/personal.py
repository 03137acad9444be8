"""One person's `recommend` in two steps, so that they can correct the join in between. Nothing of theirs is kept."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import polars as pl

from likewise import options as o
from likewise.api.asking import Asking
from likewise.io.read.uploads import Upload
from likewise.keywords import checked, declared, picked
from likewise.ranking.ranker import Steering
from likewise.recommend.join_report import account_of
from likewise.recommend.rating_matrix import Audience
from likewise.recommend.ratings import Ratings
from likewise.recommend.recommender import recommend
from likewise.results.tables import Wanted


def joined(collection: Asking[Any], upload: Upload, on: str | None, scale: str | None) -> dict[str, Any]:
    """The fields of an `Account`, with each item as its ref, title and year."""
    records = collection._backend.records
    account = account_of(upload, records, on, scale)

    def item(position: int) -> dict[str, Any]:
        year = records.finder.years[position]
        ref, title = f"id:{records.spelled_ids[position]}", records.name(position)
        return {"ref": ref, "title": title, "year": None if np.isnan(year) else int(year)}

    return account._asdict() | {
        "rated": [item(each.item) | {"liking": each.liking} for each in account.rated],
        "unjoined": [each._asdict() | {"nearest": list(map(item, each.nearest))} for each in account.unjoined],
    }


def recommended(
    collection: Asking[Any], likings: Mapping[str, float], options: Mapping[str, Any]
) -> tuple[pl.DataFrame, list[str]]:
    """The list for some likings by ref, and the refs that name no item now. `options` are those of `Ranking`."""
    backend, options = collection._backend, checked(dict(options), declared(o.Ranking))
    corpus = backend.corpus
    items = ("id:" + corpus.records.spelled_ids).to_frame("ref").with_row_index("item")
    given = pl.DataFrame({"ref": list(likings), "liking": list(likings.values())})
    found = given.join(items, on="ref", how="left", maintain_order="left")
    gone, found = found.filter(pl.col("item").is_null())["ref"].to_list(), found.drop_nulls()
    ratings = Ratings(
        pl.Series("user", ["you"]), np.zeros(len(found), np.int64), found["item"].to_numpy(), found["liking"].to_numpy()
    )
    audience = Audience(corpus, ratings, collection._last_fit.taste(backend, corpus))
    return recommend(audience, [0], picked(Steering, options), picked(Wanted, options))[:, 1:], gone
