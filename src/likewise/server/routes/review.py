"""The routes that offer pairs to review, and save the answers."""

from typing import Annotated, Literal

from fastapi import Depends, HTTPException, Request, Response
from pydantic import BaseModel, Field
from starlette.background import BackgroundTask

from likewise import ItemNotFoundError, LikewiseError
from likewise.api.serve import Served
from likewise.linkage.review.differences import marked_differences
from likewise.linkage.review.questions import Pair, Question, Review
from likewise.server import messages
from likewise.server.answers import AnswerFile
from likewise.server.review_state import MOST_ITEMS
from likewise.server.same_origin import check_own_page
from likewise.server.service import Router, Service, respond, service_of

MOST_SKIPPED, MOST_SHOWN = 1000, 20_000
_Ids = tuple[messages.Name, messages.Name]
router = Router()


class ReviewRequest(messages.Request):
    """Pairs are given as [id, other_id]."""

    skipped: Annotated[list[_Ids], Field(max_length=MOST_SKIPPED)] = Field([], description="Pairs to pass over.")
    again: _Ids | None = Field(None, description="A pair to ask about first, if no answer has settled it.")


class UndoRequest(messages.Request):
    """A pair, and who answered it."""

    id: messages.Name
    other_id: messages.Name
    answered_by: str = Field(pattern=r"^[A-Za-z][A-Za-z0-9_.-]{0,63}$", description="A name that only you use.")
    digest: messages.Name | None = Field(None, description="The pair's, as it was shown. Other rows are then refused.")


class AnswerRequest(UndoRequest):
    """Whether the two rows are the same thing."""

    label: Literal["yes", "no"]


class Compared(BaseModel):
    """A column's two values, in pieces. Every second piece, from the second, is where they differ."""

    name: str
    value: list[str]
    other_value: list[str]


class Asked(BaseModel):
    """A pair. The ids are text."""

    id: str
    other_id: str
    digest: str = Field(description="A hash of the two rows, to send with the answer.")
    probability: float
    columns: list[Compared]


class Progress(BaseModel):
    """The next pair, if any is left, and the answers of all reviewers so far."""

    pair: Asked | None
    yes: int
    no: int
    doubts: int = Field(description="The pairs that are neither surely a match nor surely none.")
    job: Literal["duplicates", "match"]
    decisions: str | None = Field(description="The name of the file of answers. With none, nothing can be answered.")
    command: str = Field(description="How to use the answers, or how to start the service with a file for them.")


class Saved(BaseModel):
    """The change is on the disk."""

    saved: bool = True


def _writable_file(request: Request) -> AnswerFile:
    service = service_of(request)
    check_own_page(request, service.access)
    if service.reviews.file is None:
        raise HTTPException(403, "This service writes nothing. Start it with --decisions FILE.")
    return service.reviews.file


_File = Annotated[AnswerFile, Depends(_writable_file)]


@router.post("/review", response_model=Progress)
async def next_pair(request: Request, asked: ReviewRequest) -> Response:
    """The pair that is most worth a look, given the answers so far. It changes nothing."""
    state = service_of(request).reviews

    def work(collection: Served) -> str:
        review = state.review(collection)
        decisions = state.decisions(review)
        skipped = [pair for ids in asked.skipped if (pair := review.pair(*ids))]
        question = review.question(decisions, skipped, review.pair(*asked.again) if asked.again else None)
        if state.file and (pair := question.pair):
            state.ahead.waiting.append(lambda: review.prepare(decisions, pair))
        progress = Progress(
            pair=_asked(review, question),
            yes=int(decisions.same.sum()),
            no=int((~decisions.same).sum()),
            doubts=question.doubts,
            job="duplicates" if state.other is None else "match",
            decisions=state.file.path.name if state.file else None,
            command=state.command(),
        )
        return progress.model_dump_json()

    # With no file, the first fit is made for this request, and not as the service starts.
    response = await respond(request, service_of(request).run(work, slow=state.file is None))
    response.background = BackgroundTask(state.ahead.run)
    return response


@router.post("/review/answer", response_model=Saved, responses={403: {"model": messages.Problem}})
async def answer(request: Request, asked: AnswerRequest, file: _File) -> Response:
    """Save an answer in the decisions file. One that contradicts the others is refused."""

    def work(collection: Served) -> str:
        review = service_of(request).reviews.review(collection)
        file.answer(review, _pair(review, asked), asked.answered_by, asked.label == "yes")
        return Saved().model_dump_json()

    return await respond(request, service_of(request).run(work))


@router.post("/review/undo", response_model=Saved, responses={403: {"model": messages.Problem}})
async def undo(request: Request, asked: UndoRequest, file: _File) -> Response:
    """Take back one of your own answers."""

    def work(collection: Served) -> str:
        review = service_of(request).reviews.review(collection)
        if not file.undo(review, _pair(review, asked), asked.answered_by):
            raise ItemNotFoundError("The file holds no answer of yours to this pair.")
        return Saved().model_dump_json()

    return await respond(request, service_of(request).run(work))


def screens(service: Service, collection: Served) -> list[str]:
    """The page offers a review for records. For prose it does so only with `--decisions` or `--match`."""
    if service.offers.decisions or service.offers.match:
        return ["review"]
    suits = 1 < len(collection) <= MOST_ITEMS and collection.suits_review()
    return ["review"] if suits else []


def _pair(review: Review, asked: UndoRequest) -> Pair:
    if (pair := review.pair(asked.id, asked.other_id)) is None:
        raise ItemNotFoundError(f"{asked.id!r} and {asked.other_id!r} are not the ids of two rows.")
    if asked.digest not in (None, review.digest(pair)):
        raise LikewiseError("The table has changed since this pair was shown. Reload the page.")
    return pair


def _asked(review: Review, question: Question) -> Asked | None:
    if question.pair is None or question.probability is None:
        return None
    columns = []
    for name, *values in review.cells(question.pair):
        own, other = marked_differences(*(text[:MOST_SHOWN] + "…" * (len(text) > MOST_SHOWN) for text in values))
        columns.append(Compared(name=name, value=own, other_value=other))
    own_id, other_id = review.ids(question.pair)
    return Asked(
        id=own_id,
        other_id=other_id,
        digest=review.digest(question.pair),
        probability=question.probability,
        columns=columns,
    )
