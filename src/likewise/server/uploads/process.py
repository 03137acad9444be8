"""The process of one job, so that its work can be stopped at once and its memory measured and freed.

It runs in the job's folder. It reads an order on each line, as JSON, and writes a line for each change of the job's
state. It ends when its input does.
"""

import json
import logging
import os
import secrets
import socket
import sys
import threading
import time
import traceback
from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path
from typing import Any

import fastexcel
import uvicorn
from fastapi import FastAPI

import likewise
from likewise.api.previews import match_preview, merge_preview
from likewise.api.reviewing import Reviewed, matching, merging
from likewise.errors import LikewiseError, RepeatedIdError, for_command
from likewise.io.formats import XLSX, format_of
from likewise.keywords import checked, declared
from likewise.notices import log, progress_watchers, recorded
from likewise.options import Comparing
from likewise.server.app import create_app, create_review_app
from likewise.server.guard import Access
from likewise.server.uploads.job import FILES, REPORT
from likewise.settings import Settings
from likewise.values.frames import writable

Tell = Callable[..., None]
_PAIRS_LISTED, _PASSAGE_CHARACTERS = 200, 160
_SECONDS_BETWEEN_STEPS = 0.2
_FOR_THE_COMMAND = ("Using ", "Deciding by ")  # how the notices start that only repeat options


def _preview(task: str, files: list[str], options: Mapping[str, Any]) -> dict[str, Any]:
    """It shows what is found with no corrections, so of the options only those that choose the rows count."""
    settings = Settings.of({name: options[name] for name in options.keys() & {"sheet", "id"}})
    previews = match_preview(files, settings) if task == "match" else merge_preview(files, settings)
    return {
        "tables": [own._asdict() | {"columns": [each._asdict() for each in own.columns]} for own in previews],
        "sheets": list(map(_sheet_names, files)),
    }


def _sheet_names(file: str) -> list[str]:
    is_workbook = format_of(Path(file).suffix).reader == XLSX.reader
    return fastexcel.read_excel(Path(file).read_bytes()).sheet_names if is_workbook else []


def _result(task: str, files: list[str], options: Mapping[str, Any], tell: Tell) -> dict[str, Any]:
    if task == "passages":
        pairs = likewise.passages(FILES, report=REPORT, summary=True)
        listed = pairs.head(_PAIRS_LISTED)
        listed = listed.with_columns(listed["longest_passage"].str.head(_PASSAGE_CHARACTERS))
        return {"result": {"count": len(pairs), "pairs": writable(listed).to_dicts()}}
    access = Access(token=secrets.token_hex())
    if task == "explore":
        app = create_app(partial(likewise.Collection, files[0], **options), Path(files[0]).name, access)
    else:
        options = checked(options, declared(Comparing))
        reviewed: Reviewed = matching(files[0], files[1], options) if task == "match" else merging(files, options)
        app = create_review_app(reviewed, access)
        tell(step="Comparing", done=None)
        reviewed.review.question(reviewed.review.decisions({}))
    return {"result": {}, "service": [_serve(app), access.token]}


def _serve(app: FastAPI) -> int:
    """Serve on a thread, and return the port."""
    listener = socket.create_server(("127.0.0.1", 0))
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    server = uvicorn.Server(uvicorn.Config(app, log_level="error", access_log=False))
    threading.Thread(target=server.run, args=([listener],), daemon=True).start()
    return int(listener.getsockname()[1])


def _obey(order: Mapping[str, Any], tell: Tell) -> None:
    files, last = [f"{FILES}/{name}" for name in order["files"]], 0.0

    def watch(step: str, done: float | None) -> None:
        nonlocal last
        if time.monotonic() > last + _SECONDS_BETWEEN_STEPS:
            last = time.monotonic()
            tell(step=step, done=done)

    def plain(message: str) -> str:
        return message.replace(f"{FILES}/", "").replace(f"{FILES}{os.sep}", "").replace(FILES, "your files")

    progress_watchers[:] = [watch]
    with recorded() as notices:
        try:
            make = partial(_result, tell=tell) if order["wants"] == "result" else _preview
            try:
                made = make(order["task"], files, order["options"])
            except RepeatedIdError:  # the page has no `--id`, and the result keeps the column
                made = make(order["task"], files, order["options"] | {"id": "none"})
        except LikewiseError as error:
            made = {"problem": plain(for_command(error.template))}
        except Exception:
            traceback.print_exc()
            made = {"problem": "The work failed, by a fault of likewise. The service's terminal has the details."}
    progress_watchers.clear()
    kept = [
        plain(notice.partition(" --sheet picks")[0])
        for notice in dict.fromkeys(notices)
        if not notice.startswith(_FOR_THE_COMMAND)
    ]
    tell(**made, notices=kept, step=None)


def main() -> None:
    """Obey orders, each on a thread, so that the end of the input is seen at once."""
    lines = os.fdopen(os.dup(sys.stdout.fileno()), "w")
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())  # what a library prints must not pass for a change of state
    log.addHandler(logging.NullHandler())

    def tell(**changes: Any) -> None:
        lines.write(json.dumps(changes) + "\n")
        lines.flush()

    for line in sys.stdin:
        threading.Thread(target=_obey, args=(json.loads(line), tell), daemon=True).start()
    os._exit(0)


if __name__ == "__main__":
    main()
