"""The routes that offer pairs to review, take the answers, and give the result."""

import io
from collections.abc import Callable
from typing import Annotated, Literal

from fastapi import Depends, HTTPException, Request, Response
from pydantic import BaseModel, Field
from starlette.background import BackgroundTask

from likewise import ItemNotFoundError, LikewiseError
from likewise.api.reviewing import Reviewed
from likewise.api.serve import Served
from likewise.io.formats import CSV, XLSX, call
from likewise.io.read.uploads import Upload
from likewise.linkage.review.decisions import Decisions, read_decisions
from likewise.linkage.review.differences import marked_differences
from likewise.linkage.review.questions import Pair, Question, Review
from likewise.linkage.review.standing import RECENT
from likewise.notices import shortened
from likewise.schema.headers import ANSWER_COLUMNS
from likewise.server import messages
from likewise.server.answers import AnswerFile
from likewise.server.guard import FILE_BYTES
from likewise.server.review_state import MOST_ITEMS
from likewise.server.reviewing import Given, reviewing_of
from likewise.server.same_origin import check_own_page
from likewise.server.service import Router, Service, respond
from likewise.settings import Settings

MOST_SKIPPED, MOST_ANSWERS, MOST_SHOWN = 1000, 5000, 20_000
_LISTED_CHARACTERS = 200
_Ids = tuple[messages.Name, messages.Name]
_WORKBOOK = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"
router = Router()


class AnswersRequest(messages.Request):
    """A service with no file of answers keeps none, so the caller sends them."""

    answers: Annotated[list[Given], Field(max_length=MOST_ANSWERS)] = Field([], description="The oldest first.")


class ReviewRequest(AnswersRequest):
    """Pairs are given as [id, other_id]."""

    skipped: Annotated[list[_Ids], Field(max_length=MOST_SKIPPED)] = Field([], description="Pairs to pass over.")
    again: _Ids | None = Field(None, description="A pair to ask about first, if no answer has settled it.")


class UndoRequest(messages.Request):
    """A pair, and who answered it."""

    id: messages.Name
    other_id: messages.Name
    answered_by: str = Field(pattern=r"^[A-Za-z][A-Za-z0-9_.-]{0,63}$", description="A name that only you use.")
    digest: messages.Name | None = Field(None, description="The pair's, as it was shown. Other rows are then refused.")
    replace: bool = Field(False, description="Also change an answer that someone else gave.")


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
    decisions: str | None = Field(description="The name of the service's file of answers, if it has one.")
    command: str = Field(description="How to use the answers, or how to start the service with a file for them.")


class Standing(BaseModel):
    """How much is settled. With two tables, the rows are the left table's."""

    rows: int
    settled: int = Field(description="The rows whose place in the result no doubtful pair could change.")
    result: int = Field(description="The rows that a merge leaves, or the rows that have a match.")
    recent: int = Field(RECENT, description="How many answers `changed` is about.")
    changed: int | None = Field(description="The other pairs that the last answers made or unmade.")
    may_stop: bool


class Answered(Given):
    """An earlier answer, with the start of each row."""

    row: str
    other_row: str


class Answers(BaseModel):
    """The oldest first."""

    answers: list[Answered]


class Saved(BaseModel):
    """The change is on the disk."""

    saved: bool = True


def _writable_file(request: Request) -> AnswerFile:
    reviewing = reviewing_of(request)
    check_own_page(request, reviewing.access)
    if reviewing.file is None:
        raise HTTPException(403, "This service writes nothing. Start it with --decisions FILE.")
    return reviewing.file


_File = Annotated[AnswerFile, Depends(_writable_file)]


async def _with_answers(
    request: Request, asked: AnswersRequest, work: Callable[[Reviewed, Decisions], str | Response], slow: bool = True
) -> Response:
    reviewing = reviewing_of(request)
    return await respond(
        request, reviewing.run(lambda own: work(own, reviewing.decisions(own.review, asked.answers)), slow=slow)
    )


@router.post("/review", response_model=Progress)
async def next_pair(request: Request, asked: ReviewRequest) -> Response:
    """The pair that is most worth a look, given the answers so far. It changes nothing."""
    reviewing = reviewing_of(request)

    def work(reviewed: Reviewed, decisions: Decisions) -> str:
        review = reviewed.review
        skipped = [pair for ids in asked.skipped if (pair := review.pair(*ids))]
        question = review.question(decisions, skipped, review.pair(*asked.again) if asked.again else None)
        if pair := question.pair:
            reviewing.ahead.waiting.append(lambda: review.prepare(decisions, pair))
        progress = Progress(
            pair=_asked(review, question),
            yes=int(decisions.same.sum()),
            no=int((~decisions.same).sum()),
            doubts=question.doubts,
            job="duplicates" if len(review.sides) == 1 else "match",
            decisions=reviewing.file.path.name if reviewing.file else None,
            command=reviewing.command,
        )
        return progress.model_dump_json()

    # With no file, the first fit is made for this request, and not as the service starts.
    response = await _with_answers(request, asked, work, slow=reviewing.file is None and not asked.answers)
    response.background = BackgroundTask(reviewing.ahead.run)
    return response


@router.post("/review/standing", response_model=Standing)
async def standing(request: Request, asked: AnswersRequest) -> Response:
    """How much is settled, and whether more answers are worth giving."""
    return await _with_answers(
        request, asked, lambda own, decisions: Standing(**own.review.standing(decisions)._asdict()).model_dump_json()
    )


@router.post("/review/answered", response_model=Answers)
async def answered(request: Request, asked: AnswersRequest) -> Response:
    """The answers that hold, with their rows."""
    return await _with_answers(request, asked, lambda own, decisions: _listed(own.review, decisions))


@router.post("/review/result", response_class=Response)
async def result(request: Request, asked: AnswersRequest) -> Response:
    """The workbook that `merge`, or `match --join`, writes for the answers so far."""

    def work(reviewed: Reviewed, decisions: Decisions) -> Response:
        reviewed.write(decisions, stream := io.BytesIO())
        return Response(stream.getvalue(), media_type=_WORKBOOK)

    return await _with_answers(request, asked, work)


@router.post("/review/decisions", response_class=Response)
async def decisions_file(request: Request, asked: AnswersRequest) -> Response:
    """The answers as a file for `--decisions`: CSV, or a workbook if CSV cannot hold an id as text."""

    def work(reviewed: Reviewed, decisions: Decisions) -> Response:
        table, kind = reviewed.review.answers_table(decisions), "text/csv"
        try:
            call(CSV.writer, [table], stream := io.BytesIO(), True)
        except LikewiseError:
            call(XLSX.writer, [table], stream := io.BytesIO(), True)
            kind = _WORKBOOK
        return Response(stream.getvalue(), media_type=kind)

    return await _with_answers(request, asked, work)


@router.post("/review/read", response_model=Answers)
async def read(request: Request) -> Response:
    """The answers in the body, which is a CSV file for `--decisions`. It is not kept."""
    upload = Upload(await request.body(), ".csv", FILE_BYTES, MOST_ANSWERS)

    def work(reviewed: Reviewed) -> str:
        table = upload.table(Settings.of({"text": ANSWER_COLUMNS}))
        return _listed(reviewed.review, read_decisions(table, reviewed.review.sides))

    return await respond(request, reviewing_of(request).run(work, slow=True))


@router.post("/review/answer", response_model=Saved, responses={403: {"model": messages.Problem}})
async def answer(request: Request, asked: AnswerRequest, file: _File) -> Response:
    """Save an answer in the decisions file. One that contradicts the others is refused."""

    def work(reviewed: Reviewed) -> str:
        if (pair := _shown_pair(reviewed.review, asked)) is None:
            raise ItemNotFoundError(f"{asked.id!r} and {asked.other_id!r} are not the ids of two rows.")
        file.answer(reviewed.review, pair, asked.answered_by, asked.label == "yes", asked.replace)
        return Saved().model_dump_json()

    return await respond(request, reviewing_of(request).run(work))


@router.post("/review/undo", response_model=Saved, responses={403: {"model": messages.Problem}})
async def undo(request: Request, asked: UndoRequest, file: _File) -> Response:
    """Take back an answer, even if one of its rows is gone."""

    def work(reviewed: Reviewed) -> str:
        _shown_pair(reviewed.review, asked)
        if not file.undo(reviewed.review, (asked.id, asked.other_id), asked.answered_by, asked.replace):
            raise ItemNotFoundError("The file holds no answer of yours to this pair.")
        return Saved().model_dump_json()

    return await respond(request, reviewing_of(request).run(work))


def screens(service: Service, collection: Served) -> list[str]:
    """The page offers a review for records. For prose it does so only with `--decisions` or `--match`."""
    if service.offers.decisions or service.offers.match:
        return ["review"]
    suits = 1 < len(collection) <= MOST_ITEMS and collection.suits_review()
    return ["review"] if suits else []


def _shown_pair(review: Review, asked: UndoRequest) -> Pair | None:
    pair = review.pair(asked.id, asked.other_id)
    if pair and asked.digest not in (None, review.digest(pair)):
        raise LikewiseError("The table has changed since this pair was shown. Reload the page.")
    return pair


def _listed(review: Review, decisions: Decisions) -> str:
    answers = []
    for pair, same in decisions.by_pair().items():
        cells, (own_id, other_id) = review.cells(pair), review.ids(pair)
        row, other = (shortened(" · ".join(own[at] for own in cells if own[at]), _LISTED_CHARACTERS) for at in (1, 2))
        given = {"id": own_id, "other_id": other_id, "label": "yes" if same else "no", "digest": review.digest(pair)}
        answers.append(given | {"row": row, "other_row": other})
    return Answers.model_validate({"answers": answers}).model_dump_json()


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
