"""One job: its files, what the person has chosen, and the process that works on them. Only the event loop uses it."""

import asyncio
import filecmp
import json
import secrets
import shutil
import subprocess
import sys
import threading
import time
from contextlib import suppress
from pathlib import Path
from typing import Any, Literal

import psutil
from pathvalidate import sanitize_filename

from likewise.errors import LikewiseError
from likewise.notices import counted
from likewise.server.uploads.tasks import TASKS, TaskName, check_content

FILES, REPORT = "uploaded-files", "report.html"  # in the job's folder
_NAME_BYTES, _HEAD_BYTES = 200, 100
Wanted = Literal["tables", "result"]


def safe_name(name: str) -> str:
    """A name that this system can store, and that no reader takes for a hidden file."""
    stem, suffix = (sanitize_filename(part, "_", "auto", _NAME_BYTES) for part in (Path(name).stem, Path(name).suffix))
    return (stem.lstrip("._~$ ") or "file") + suffix[:20]


class Job:
    """`made` has what the process has reported: tables, sheets, result, service, notices, problem, step and done."""

    def __init__(self, task: TaskName, owner: str, parent: Path) -> None:
        self.id, self.task, self.owner = secrets.token_hex(16), task, owner
        self.folder = parent / self.id
        (self.folder / FILES).mkdir(parents=True)
        self.files: dict[str, int] = {}  # the bytes of each, in the order in which they came
        self.options: dict[str, Any] = {}
        self.made: dict[str, Any] = {}
        self.arriving = 0  # bytes of files that are still on their way
        self.used_at = self.started_at = time.monotonic()
        self._process: subprocess.Popen[str] | None = None
        self._wants: Wanted | None = None

    @property
    def size(self) -> int:
        """The bytes of its files."""
        return sum(self.files.values()) + self.arriving

    def memory(self) -> int:
        """The bytes of its processes and its files, since a temporary folder may be in memory."""
        total = self.size
        for process in self._processes():
            with suppress(psutil.Error):
                total += process.memory_info().rss
        return total

    def _processes(self) -> list[psutil.Process]:
        with suppress(psutil.Error):
            if self._process:
                own = psutil.Process(self._process.pid)
                return [own, *own.children(recursive=True)]
        return []

    def add(self, name: str, draft: Path) -> None:
        """Take a file. The same file again changes nothing, and another of the same name gets a number."""
        with draft.open("rb") as stream:
            check_content(name, stream.read(_HEAD_BYTES))
        (stem, dot, suffixes), number = name.partition("."), 1
        while (target := self.folder / FILES / name).exists():
            if filecmp.cmp(draft, target, shallow=False):
                return
            name = f"{stem} ({(number := number + 1)}){dot}{suffixes}"
        if len(self.files) == (most := TASKS[self.task].most):
            raise LikewiseError(f"This job takes at most {counted(most, 'file')}. Remove one first.")
        self.files[name] = draft.replace(target).stat().st_size
        self._files_changed()

    def remove_file(self, name: str) -> None:
        """Nothing happens if it is gone already."""
        if self.files.pop(name, None) is not None:
            self._files_changed()
            (self.folder / FILES / name).unlink()

    def reverse(self) -> None:
        """Swap the order of the files."""
        self.files = dict(reversed(self.files.items()))
        self._files_changed()

    def _files_changed(self) -> None:
        if self._wants == "result" or self.made.get("step"):
            self.stop()
        self.options, self.made = {}, {}

    def choose(self, options: dict[str, Any]) -> None:
        """Set the options. What was made with others is dropped."""
        if options.get("sheet") != self.options.get("sheet"):
            self._files_changed()
        elif options != self.options and self._wants == "result":
            self.stop()
        self.options = options

    def make(self, wanted: Wanted) -> None:
        """Start to make the preview of the tables or the result, unless that is made or under way."""
        if len(self.files) < (fewest := TASKS[self.task].fewest):
            raise LikewiseError(f"This job needs at least {counted(fewest, 'file')}.")
        if wanted in self.made or (self._wants == wanted and self.made.get("step")):
            return
        if self.made.get("step"):
            self.stop()
        self._wants, self.started_at = wanted, time.monotonic()
        self.made |= {"step": "Reading", "done": None, "problem": None}
        order = {"task": self.task, "wants": wanted, "files": list(self.files), "options": self.options}
        with suppress(OSError):  # the end of its output reports a process that has failed
            print(json.dumps(order), file=self.start().stdin, flush=True)

    def start(self) -> "subprocess.Popen[str]":
        """The process. It can be started early, since it takes a while to load."""
        if self._process is None:
            # With -P, no module is imported from the job's folder. In its own session, Ctrl-C does not reach it.
            command, pipe = [sys.executable, "-P", "-m", "likewise.server.uploads.process"], subprocess.PIPE
            self._process = subprocess.Popen(
                command, stdin=pipe, stdout=pipe, text=True, cwd=self.folder, start_new_session=True
            )
            threading.Thread(target=self._listen, args=(self._process, asyncio.get_running_loop()), daemon=True).start()
        return self._process

    def _listen(self, process: "subprocess.Popen[str]", loop: asyncio.AbstractEventLoop) -> None:
        def changed(changes: dict[str, Any] | None) -> None:
            if process is self._process and changes is None:
                self.stop("The work ended before it was done. The machine may have run out of memory.")
            elif process is self._process and changes:
                self.made |= changes

        with suppress(RuntimeError, OSError, ValueError), process:  # the loop has ended, or a last line is cut short
            for line in process.stdout or ():
                loop.call_soon_threadsafe(changed, json.loads(line))
        with suppress(RuntimeError):
            loop.call_soon_threadsafe(changed, None)

    def stop(self, problem: str | None = None) -> None:
        """End the process, with its work and its result. The files and the preview stay."""
        for process in (running := self._processes()):
            with suppress(psutil.Error):
                process.kill()
        if running and self._process:
            self._process.wait()
        self._process = self._wants = None
        self.made = {name: self.made[name] for name in ("tables", "sheets", "notices") if name in self.made}
        self.made["problem"] = problem

    def remove(self) -> None:
        """End the process, and delete the files."""
        self.stop()
        shutil.rmtree(self.folder, ignore_errors=True)
