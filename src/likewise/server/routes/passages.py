import polars as pl
from pydantic import BaseModel, Field

from likewise.alignment.passages import SharedPassages
from likewise.api.passages import read_wording
from likewise.api.serve import Served
from likewise.errors import LikewiseError
from likewise.pairs.restrictions import Restrictions
from likewise.server import messages
from likewise.server.results import as_json
from likewise.server.service import Router, Service
from likewise.values.frames import as_text

MOST_TEXT_BYTES, MOST_ITEM_BYTES = 150_000_000, 1_000_000
MOST_PAIRS = 100
_LONG_TEXT_BYTES = 600  # about five sentences
_ADVICE = "Use the command `likewise passages`."
router = Router()


class PassagesRequest(messages.Request):
    """One item."""

    to: messages.Name = Field(description="An item, by id or title.")
    k: int = Field(10, ge=1, le=MOST_PAIRS, description="How many other items to give.")
    min_score: float = Field(0, ge=0, le=1, description="Leave out passages that score less.")


class Document(BaseModel):
    """Offsets into `text` count code points."""

    id: str
    ref: str
    title: str | None
    text: str
    compared: str | None = Field(description="The text with its look-alike letters undone, if it has any.")
    common: list[tuple[int, int]] = Field(description="The start and end of text that very many items have.")


class Pair(BaseModel):
    """What the item shares with one other."""

    other: Document
    share: float
    other_share: float
    longest: int
    passages: list[tuple[int, int, int, int, float]] = Field(description="start, end, other_start, other_end, score.")
    matched: list[tuple[int, int]] = Field(description="The start and end of the item's text that has a counterpart.")
    other_matched: list[tuple[int, int]]


class Shared(BaseModel):
    """The pairs with the highest shares come first."""

    item: Document | None = Field(description="Null if it shares nothing.")
    results: list[Pair]
    omitted: int = Field(description="How many further items share passages with it.")


@router.answers("GET", "/passages", Shared)
async def passages(service: Service, asked: PassagesRequest) -> str:
    """Find the passages that one item shares with others."""
    run = service.workers.run
    collection = await run(lambda: _checked(service.live.current(), asked.to))
    sides, wording = await service.kept.get(
        collection, "wording", lambda: run(lambda: read_wording([collection], {}), slow=True)
    )
    return await run(
        lambda: _drawn(SharedPassages(sides, wording, [asked.to], Restrictions(), asked.min_score), asked.k), slow=True
    )


def screens(service: Service, collection: Served) -> list[str]:
    """The page offers passages if most texts are long. For short texts, the list of similar items is enough."""
    sizes = _text_sizes(collection)
    is_long = 2 * (sizes >= _LONG_TEXT_BYTES).sum() >= (sizes > 0).sum() > 1
    return ["passages"] if is_long and sizes.sum() <= MOST_TEXT_BYTES else []


def _text_sizes(collection: Served) -> pl.Series:
    """The bytes of each item in the column that is searched. Empty if no text is served."""
    records = collection.records
    sizes = (as_text(records.column(name)).str.len_bytes().cast(pl.Int64) for name in records.roles.texts)
    return max(sizes, key=pl.Series.sum, default=pl.Series(dtype=pl.Int64)).fill_null(0)


def _checked(collection: Served, to: str) -> Served:
    """The collection, if the request is within the limits. This is checked before any slow work."""
    position, sizes = collection.records.finder.one(to), _text_sizes(collection)
    if sizes.is_empty():
        raise LikewiseError("Passages are looked for in a text, and no text that is compared is shown.")
    limits = (sizes.sum(), MOST_TEXT_BYTES, "collection"), (sizes[int(position)], MOST_ITEM_BYTES, "item")
    for size, most, owner in limits:
        if size > most:
            raise LikewiseError(f"The {owner}'s text is past the service's limit of {most // 10**6} MB. {_ADVICE}")
    return collection


def _drawn(found: SharedPassages, k: int) -> str:
    documents, pairs, omitted = found.for_drawing()
    documents = [document | {"ref": f"id:{document['id']}"} for document in documents]
    item, results = None, pairs[:k]
    for pair in results:
        item, pair["other"] = documents[pair.pop("document")], documents[pair["other"]]
    return as_json({"item": item, "results": results, "omitted": omitted + len(pairs[k:])}, "Lower k.")
