"""What requests and responses hold. No request has a place for a file or a model."""

import math
from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, create_model

from likewise import LikewiseError
from likewise.keywords import Option, declared
from likewise.options import Query, Search, Similar, To

MOST_RESULTS = 1000
MOST_CHARACTERS = 100_000
MOST_EXPLAINED = 12_000
ANSWER_BYTES = 50_000_000
Name = Annotated[
    str, Field(max_length=1000), BeforeValidator(lambda value: str(value) if type(value) is int else value)
]
Text = Annotated[str, Field(max_length=MOST_CHARACTERS)]
Count = Annotated[int, Field(ge=1, le=MOST_RESULTS)]
_LISTED = BeforeValidator(lambda value: value if isinstance(value, list) else [value])
Names = Annotated[list[Name], Field(max_length=50), _LISTED]
Texts = Annotated[list[Text], Field(max_length=50), _LISTED]


class Request(BaseModel):
    """Unknown names are refused."""

    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)


class ItemsRequest(Request):
    """A look-up."""

    q: Name | None = Field(None, description="An id, or all or part of a title. Without it, the first items.")
    k: Count = 10
    show: Names = Field([], description="Columns to add.")


def option_field(option: Option) -> Any:
    """The type and default of a declared option, within the service's limits."""
    least, most = (bound if math.isfinite(bound) else None for bound in option.bounds)
    kinds: dict[type, Any] = {
        list: Texts if option.metavar == "TEXT" else Names,
        str: Name | None,
        int: Count,
        float: Annotated[float, Field(ge=least, le=most)] | None,
        bool: bool,
    }
    return kinds[option.kind], Field([] if option.kind is list else option.default, description=option.description)


_SIMILAR = {"to": To.__metadata__[0], **declared(Similar)}  # type: ignore[attr-defined]
_ALIASES = {alias: name for name, option in _SIMILAR.items() for alias in option.aliases if alias != name}
_SimilarOptions: Any = create_model(
    "SimilarOptions",
    __base__=Request,
    **{name: option_field(_SIMILAR[_ALIASES.get(name, name)]) for name in (*_SIMILAR, *_ALIASES)},
)


class SimilarRequest(_SimilarOptions):
    """At least one `to` or `query`."""

    def keywords(self) -> Any:
        """The request as keywords of `Collection.similar`."""
        self._check_size()
        given = self.model_dump()
        for alias, name in _ALIASES.items():
            given[name] += given.pop(alias)
        return given

    def _check_size(self) -> None:
        """Refuse values that are each within their limit, but together too much work."""
        if sum(map(len, self.query)) > MOST_CHARACTERS:
            raise LikewiseError(f"The queries together are past the limit of {MOST_CHARACTERS:,} characters.")
        if self.why and self.k * (len(self.to) + len(self.query) + len(self.unlike)) > MOST_EXPLAINED:
            raise LikewiseError(
                f"With why, k times the number of items and queries is past the limit of {MOST_EXPLAINED:,}. Lower k."
            )


_SEARCH: dict[str, Any] = {name: option_field(option) for name, option in declared(Search).items() if name != "queries"}
_SearchOptions: Any = create_model("SearchOptions", __base__=Request, **_SEARCH)


class SearchRequest(_SearchOptions):
    """One query."""

    query: Name = Field(description=Query.__metadata__[0].description)  # type: ignore[attr-defined]


class CompareRequest(Request):
    """Two texts, weighed by the collection's frequencies."""

    a: Text
    b: Text
    why: bool = False


class Passage(Request):
    """A text, and the terms of some reasons."""

    text: Text
    terms: list[Name] = Field(max_length=500)


class MarkRequest(Request):
    """Texts to mark."""

    passages: list[Passage] = Field(max_length=200)


class Part(BaseModel):
    """The shares of a score add up to it."""

    field: str
    term: str
    other_term: str | None
    share: float
    because: str | None = None


class Item(BaseModel):
    """Shown columns come under their own names."""

    model_config = ConfigDict(extra="allow")
    id: Any = Field(description="In the source's own type.")
    ref: str = Field(description="Names just this item in a request. JavaScript would round a long numeric id.")
    title: str | None = None


class Result(Item):
    """An item that was found."""

    rank: int
    score: float
    why: list[Part] | None = None


class Items(BaseModel):
    """Exact matches come first."""

    results: list[Item]


class Results(BaseModel):
    """Best first."""

    results: list[Result]


class Comparison(BaseModel):
    """The score of two texts."""

    score: float
    why: list[Part] | None = None


class Marked(BaseModel):
    """Each text in pieces. Every second piece, from the second, is a matching word."""

    passages: list[list[str]]


class FieldFacts(BaseModel):
    """Something that is compared."""

    name: str
    kind: str
    columns: list[str]
    weight: float


class Facts(BaseModel):
    """What is served."""

    name: str
    items: int
    title: str | None
    columns: list[str]
    fields: list[FieldFacts]
    screens: list[str] = Field(description="What the page offers for this data.")
    show: list[str] = Field(description="The columns that the owner chose to serve. Empty if all are served.")
    pictures: str | None = Field(description="The column of picture addresses, if the owner has named one.")


class Problem(BaseModel):
    """The cause of an error, and what to do."""

    detail: str
