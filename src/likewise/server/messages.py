"""The limits and the types that several routes share. No request can name a file or a model."""

import math
from collections.abc import Container
from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, create_model

from likewise import LikewiseError
from likewise.keywords import Option, declared, option_in
from likewise.options import INPUT_FILES, Cluster, Comparing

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


def request_model(*groups: type, without: Container[str] = (), **more: Any) -> Any:
    """A base class with the options of some groups, and `more`. Options for files and settings are left out."""
    options = {name: option for name, own in more.items() if (option := option_in(own))} | declared(*groups)
    fields = {
        name: _field(option)
        for name, option in options.items()
        if name not in without and name not in INPUT_FILES and name not in declared(Comparing, Cluster)
    }
    return create_model("Options", __base__=Request, **fields)


def _field(option: Option) -> Any:
    """The type and default of a declared option, within the service's limits."""
    least, most = (bound if math.isfinite(bound) else None for bound in option.bounds)
    kinds: dict[type, Any] = {
        list: Texts if option.metavar == "TEXT" else Names,
        str: Name | None,
        int: Count if option.default else Count | None,
        float: Annotated[float, Field(ge=least, le=most)] | None,
        bool: bool,
    }
    return kinds[option.kind], Field([] if option.kind is list else option.default, description=option.description)


def check_explained(asked: Any, count: int, what: str) -> None:
    """Refuse `why` if it would explain each of k results by too many items."""
    if asked.why and asked.k * count > MOST_EXPLAINED:
        raise LikewiseError(f"With why, k times the number of {what} is past the limit of {MOST_EXPLAINED:,}. Lower k.")


class Part(BaseModel):
    """A part of a score. The shares of all parts add up to the score."""

    field: str
    term: str
    other_term: str | None
    share: float
    because: str | None = None


class Item(BaseModel):
    """An item. The columns of `show` are further keys."""

    model_config = ConfigDict(extra="allow")
    id: Any = Field(description="In the source's own type.")
    ref: str = Field(description="Names just this item in a request. JavaScript would round a long numeric id.")
    title: str | None = None


class Result(Item):
    """An item that was found."""

    rank: int
    score: float
    why: list[Part] | None = None


class Results(BaseModel):
    """Best first."""

    results: list[Result]


class Table(BaseModel):
    """The rows that the Python interface returns."""

    results: list[dict[str, Any]]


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
