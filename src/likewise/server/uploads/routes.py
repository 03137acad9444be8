"""The routes of jobs. A browser makes up a secret key, and sees only the jobs that were made with it."""

import time
from collections.abc import AsyncIterator
from dataclasses import asdict
from typing import Annotated, Any, Literal
from urllib.parse import quote

import httpx
from fastapi import APIRouter, Depends, Header, Query, Request, Response
from fastapi.responses import FileResponse
from pydantic import BaseModel, Field
from starlette.requests import ClientDisconnect

from likewise.errors import LikewiseError
from likewise.server import messages
from likewise.server.base_app import PROBLEMS
from likewise.server.service import respond
from likewise.server.uploads.job import REPORT, Job, Wanted
from likewise.server.uploads.jobs import Jobs
from likewise.server.uploads.tasks import TASKS, TaskName

router = APIRouter(responses=PROBLEMS)
_MOST_COLUMNS = 1000
Owner = Annotated[str, Header(alias="likewise-key", pattern=r"^[0-9a-f]{32,64}$", description="A random secret.")]


async def _jobs(request: Request) -> Jobs:
    return request.state.jobs  # type: ignore[no-any-return]


AllJobs = Annotated[Jobs, Depends(_jobs)]


async def _own_job(id: str, owner: Owner, jobs: AllJobs) -> Job:
    return jobs.find(id, owner)


OwnJob = Annotated[Job, Depends(_own_job)]


class NewJob(messages.Request):
    """What to do."""

    task: TaskName


class Choices(messages.Request):
    """Corrections of the preview, as the options of the same names."""

    kind: Annotated[list[messages.Name], Field(max_length=_MOST_COLUMNS)] = Field([], description="Each is COL:KIND.")
    entity: Literal["person", "thing", "event"] | None = None
    sheet: messages.Name | None = Field(
        None, description="One for each file, joined by =. An empty one is the default."
    )


class State(BaseModel):
    """A job."""

    id: str
    task: TaskName
    files: list[tuple[str, int]] = Field(description="The name and the bytes of each.")
    options: Choices
    step: str | None = Field(None, description="What is under way, if anything is.")
    done: float | None = Field(None, description="The share of the step that is done, if that is known.")
    seconds: float = Field(description="Since the work began.")
    problem: str | None = Field(None, description="Why the last work failed.")
    notices: list[str] = []
    tables: list[dict[str, Any]] | None = Field(None, description="The first rows, and the kinds of the columns.")
    sheets: list[list[str]] = Field([], description="The names of each file's sheets, once `tables` is there.")
    result: dict[str, Any] | None = Field(None, description="Present once it is ready. It lists copied passages.")


class Listing(BaseModel):
    """This browser's jobs, and what the service takes."""

    jobs: list[State]
    limits: dict[str, float] = Field(description="`size` and `memory` in megabytes, `idle` in minutes, and `jobs`.")
    tasks: dict[str, dict[str, Any]] = Field(description="The `fewest` and `most` files, and their `suffixes`.")


def _state(job: Job) -> State:
    seconds, files = time.monotonic() - job.started_at, list(job.files.items())
    return State(id=job.id, task=job.task, files=files, options=Choices(**job.options), seconds=seconds, **job.made)


@router.get("/api/jobs")
async def listing(owner: Owner, jobs: AllJobs) -> Listing:
    """This browser's jobs, and the limits."""
    tasks = {name: {"fewest": own.fewest, "most": own.most, "suffixes": own.suffixes} for name, own in TASKS.items()}
    return Listing(jobs=list(map(_state, jobs.of(owner))), limits=asdict(jobs.limits), tasks=tasks)  # type: ignore[arg-type]


@router.post("/api/jobs")
async def create(asked: NewJob, owner: Owner, jobs: AllJobs) -> State:
    """Begin a job."""
    return _state(jobs.create(asked.task, owner))


@router.get("/api/jobs/{id}")
async def state(job: OwnJob) -> State:
    """How far a job is."""
    return _state(job)


@router.post("/api/jobs/{id}/files")
async def add_file(
    request: Request,
    name: Annotated[messages.Name, Query()],
    content_length: Annotated[int, Header(ge=0)],
    job: OwnJob,
    jobs: AllJobs,
) -> State:
    """Add the file that is the body."""
    if "transfer-encoding" in request.headers:
        raise LikewiseError("Send the file whole, with its Content-Length.")
    try:
        await jobs.receive(job, name, content_length, request.stream())
    except ClientDisconnect:
        raise LikewiseError("The upload was cancelled.") from None
    return _state(job)


@router.post("/api/jobs/{id}/example")
async def add_example(job: OwnJob, jobs: AllJobs) -> State:
    """Add the files of the task's example."""

    async def whole(content: bytes) -> AsyncIterator[bytes]:
        yield content

    for file in TASKS[job.task].example_files():
        await jobs.receive(job, file.name, file.stat().st_size, whole(file.read_bytes()))
    return _state(job)


@router.post("/api/jobs/{id}/remove-file")
async def remove_file(name: Annotated[messages.Name, Query()], job: OwnJob) -> State:
    """Delete one file."""
    job.remove_file(name)
    return _state(job)


@router.post("/api/jobs/{id}/reverse")
async def reverse(job: OwnJob) -> State:
    """Reverse the order of the files. Of two tables, the first is the left one."""
    job.reverse()
    return _state(job)


@router.post("/api/jobs/{id}/options")
async def choose(asked: Choices, job: OwnJob) -> State:
    """Correct what the columns and the rows are taken to be."""
    job.choose(asked.model_dump(exclude_defaults=True))
    return _state(job)


@router.post("/api/jobs/{id}/make/{wanted}")
async def make(wanted: Wanted, job: OwnJob) -> State:
    """Start to make the preview or the result, unless that is made or under way."""
    if wanted == "tables" and job.task not in ("clean", "match"):
        raise LikewiseError("Only a list to clean and tables to match have a preview.")
    job.make(wanted)
    return _state(job)


@router.post("/api/jobs/{id}/cancel")
async def cancel(job: OwnJob) -> State:
    """Stop what is under way. The files stay."""
    if job.made.get("step"):
        job.stop()
    return _state(job)


@router.post("/api/jobs/{id}/remove")
async def remove(job: OwnJob, jobs: AllJobs) -> dict[str, bool]:
    """End a job, and delete its files."""
    jobs.remove(job)
    return {"removed": True}


@router.post("/api/jobs/{id}/report", response_class=Response)
async def report(job: OwnJob) -> Response:
    """The report of copied passages."""
    if job.task != "passages" or "result" not in job.made:
        raise _not_ready(job)
    return FileResponse(job.folder / REPORT, filename=REPORT)


@router.api_route("/jobs/{id}/api/{path:path}", methods=["GET", "POST"], include_in_schema=False)
async def forward(request: Request, path: str, job: OwnJob) -> Response:
    """Pass a request on to the job's process, which serves its review or its collection."""
    if "service" not in job.made:
        raise _not_ready(job)
    (port, token), content = job.made["service"], await request.body()
    address = httpx.URL(f"http://127.0.0.1:{port}", path=f"/api/{quote(path)}", query=request.scope["query_string"])
    headers = {"authorization": f"Bearer {token}", "content-type": request.headers.get("content-type", "")}

    async def forwarded() -> Response:
        try:
            answer = await request.state.client.request(request.method, address, content=content, headers=headers)
        except httpx.TransportError:
            raise _not_ready(job) from None
        return Response(answer.content, answer.status_code, media_type=answer.headers.get("content-type"))

    return await respond(request, forwarded())


def _not_ready(job: Job) -> LikewiseError:
    return LikewiseError(job.made.get("problem") or "The result is not ready. Open the job from the first page.")
