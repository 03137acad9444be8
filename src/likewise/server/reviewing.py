"""What the routes of a review work with, whether it is of a served collection or of uploaded files."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Literal, TypeVar

from fastapi import Request
from pydantic import Field

from likewise.api.reviewing import Reviewed
from likewise.errors import LikewiseError
from likewise.linkage.review.decisions import Decisions
from likewise.linkage.review.questions import Review
from likewise.server import messages
from likewise.server.answers import AnswerFile
from likewise.server.guard import Access
from likewise.server.workers import Ahead, Workers

Result = TypeVar("Result")


class Given(messages.Request):
    """An answer that the caller keeps."""

    id: messages.Name
    other_id: messages.Name
    label: Literal["yes", "no"]
    digest: messages.Name | None = Field(None, description="The pair's. If its rows have changed, it is passed over.")


@dataclass
class Reviewing:
    """`current` gives the review of the latest rows. With no `file`, each caller keeps their own answers."""

    current: Callable[[], Reviewed]
    access: Access
    workers: Workers
    file: AnswerFile | None = None
    command: str = ""
    ahead: Ahead = field(default_factory=Ahead)

    async def run(self, work: Callable[[Reviewed], Result], *, slow: bool = False) -> Result:
        """Call `work` with the current review, on a worker thread."""
        return await self.workers.run(lambda: work(self.current()), slow=slow)

    def decisions(self, review: Review, given: Sequence[Given]) -> Decisions:
        """The answers in the file, or else those of the caller's whose rows are as they were."""
        if self.file:
            if given:
                raise LikewiseError(f"This service keeps the answers in {self.file.path.name}. Leave `answers` out.")
            return self.file.read(review)
        found = ((review.pair(each.id, each.other_id), each) for each in given)
        return review.decisions(
            {pair: each.label == "yes" for pair, each in found if pair and each.digest in (None, review.digest(pair))}
        )


def reviewing_of(request: Request) -> Reviewing:
    """The review of the application that got a request."""
    return request.app.state.reviewing  # type: ignore[no-any-return]
