"""All the jobs: whose each is, and the limits that they share. Only the event loop uses this."""

import asyncio
import hmac
import secrets
import tempfile
import time
from collections.abc import AsyncIterable, AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path

from likewise.errors import ItemNotFoundError, LikewiseError
from likewise.server.uploads.job import Job, safe_name
from likewise.server.uploads.limits import MEGABYTE, Limits
from likewise.server.uploads.tasks import TASKS, TaskName

_SECONDS_BETWEEN_CHECKS = 0.2
_PROCESS_BYTES = 200 * MEGABYTE  # about what a process takes before it has read anything


class Jobs:
    """The jobs, by id, and the private folder that holds their files."""

    def __init__(self, limits: Limits, folder: Path) -> None:
        self.limits, self._folder, self._jobs = limits, folder, dict[str, Job]()
        self._memory: dict[Job, int] = {}  # at the last check

    @classmethod
    @asynccontextmanager
    async def running(cls, limits: Limits) -> AsyncIterator["Jobs"]:
        """Jobs that are held to the limits, and that are all removed at the end."""
        with tempfile.TemporaryDirectory(prefix="likewise-uploads-", ignore_cleanup_errors=True) as folder:
            watching = asyncio.create_task((jobs := cls(limits, Path(folder)))._watch())
            try:
                yield jobs
            finally:
                watching.cancel()
                for job in list(jobs._jobs.values()):
                    jobs.remove(job)

    def of(self, owner: str) -> list[Job]:
        """One browser's jobs."""
        return [job for job in self._jobs.values() if hmac.compare_digest(job.owner, owner)]

    def find(self, id: str, owner: str) -> Job:
        """A job, which now counts as used. Another browser's is not told from one that does not exist."""
        if (job := self._jobs.get(id)) not in self.of(owner) or job is None:
            raise ItemNotFoundError(
                "This browser has no such job. Its files are removed on request, "
                f"after {self.limits.idle:g} minutes without use, and when the service stops."
            )
        job.used_at = time.monotonic()
        return job

    def create(self, task: TaskName, owner: str) -> Job:
        """A new job, with no files."""
        if len(self._jobs) >= self.limits.jobs:
            raise LikewiseError(f"The service is at its limit of {self.limits.jobs} jobs. Remove one, or try later.")
        self.check_room(_PROCESS_BYTES)
        job = Job(task, owner, self._folder)
        self._jobs[job.id] = job
        job.start()
        return job

    def remove(self, job: Job) -> None:
        """End a job, and delete its files."""
        self._jobs.pop(job.id).remove()

    def check_room(self, more: int) -> None:
        """Refuse so many more bytes if they would be past the limit on memory."""
        if sum(job.memory() for job in self._jobs.values()) + more > self.limits.memory * MEGABYTE:
            raise LikewiseError(f"{self._full} Remove a job, or try later.")

    @property
    def _full(self) -> str:
        return f"All jobs together may take {self.limits.memory:,} MB of memory, and this would take more."

    async def receive(self, job: Job, name: str, size: int, content: AsyncIterable[bytes]) -> None:
        """Add a file of `size` bytes to a job. What can be refused without its content is refused first."""
        TASKS[job.task].check_name(name := safe_name(name))
        if job.size + size > self.limits.size * MEGABYTE:
            raise LikewiseError(f"With {name}, the files are past the limit of {self.limits.size:,} MB for one job.")
        self.check_room(size)
        draft = self._folder / secrets.token_hex()
        job.arriving += size
        try:
            with draft.open("wb") as stream:
                async for chunk in content:
                    stream.write(chunk)
                    job.used_at = time.monotonic()
            self.find(job.id, job.owner).add(name, draft)
        except OSError as error:
            raise LikewiseError(f"{name} cannot be stored: {error.strerror}.") from None
        finally:
            job.arriving -= size
            draft.unlink(missing_ok=True)

    async def _watch(self) -> None:
        while True:
            await asyncio.sleep(_SECONDS_BETWEEN_CHECKS)
            for job in list(self._jobs.values()):
                if time.monotonic() > job.used_at + 60 * self.limits.idle:
                    self.remove(job)
            earlier, self._memory = self._memory, {job: job.memory() for job in self._jobs.values()}
            if sum(self._memory.values()) > self.limits.memory * MEGABYTE:
                growing = max(self._memory, key=lambda job: self._memory[job] - earlier.get(job, 0))
                growing.stop(f"{self._full} Use smaller files, remove another job, or run the command instead.")
