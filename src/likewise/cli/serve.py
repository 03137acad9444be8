import logging
import os
import re
import shlex
import signal
import socket
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from likewise.cli.command import Given, argument, takes
from likewise.cli.terminal import say
from likewise.errors import LikewiseError, flag, needing_extra
from likewise.io.addresses import hidden, is_address
from likewise.keywords import Option, as_tuple, declared
from likewise.notices import log
from likewise.options import CompareHidden, Comparing, Match, Merge
from likewise.server.offers import Offers
from likewise.server.uploads.limits import Limits
from likewise.settings import READING, Settings

if TYPE_CHECKING:
    from fastapi import FastAPI

    from likewise.server.guard import Access

_HOST, _PORT = "127.0.0.1", 8000
_MAY_BE_PATHS = ("stop_words", "vectors", "model", "embedding")
_SECONDS_TO_FINISH = 2  # for requests that are under way when the service is stopped


@takes(Comparing)
def serve(
    given: Given,
    source: Annotated[
        str | None, argument("[SOURCE]", "A file, a folder or a saved index. With none, the page takes files.")
    ] = None,
    port: Annotated[int, typer.Option(min=0, max=65535, metavar="N", help="The port; 0 for any free one.")] = _PORT,
    host: Annotated[
        str, Option(None, "ADDRESS", "Where to listen. Any but loopback needs a token or --public.")
    ] = _HOST,
    token: Annotated[str | None, Option(None, "SECRET", "Require it of every call. Default: LIKEWISE_TOKEN.")] = None,
    public: Annotated[bool, Option(None, None, "Let in anyone who can reach --host, with no token.", bool)] = False,
    allow_host: Annotated[Any, Option(None, "NAME", "A further host name to answer to.", list)] = None,
    allow_origin: Annotated[Any, Option(None, "URL", "A site whose pages may call the API.", list)] = None,
    show: Annotated[Any, Option(None, "COL", "Serve and compare only these columns. Default: all.", list)] = None,
    compare_hidden: CompareHidden = None,
    decisions: Annotated[
        str | None, Option(None, "FILE", "Review pairs in the page, and keep the answers in this file.")
    ] = None,
    match: Annotated[str | None, Option(None, "OTHER", "Review matches with this table, not duplicates.")] = None,
    pictures: Annotated[
        str | None, Option(None, "COL", "Show the pictures at this column's addresses, which calls other hosts.")
    ] = None,
    upload_size: Annotated[
        int | None, typer.Option(min=1, metavar="MB", help=f"The limit on a job's files. Default: {Limits.size}.")
    ] = None,
    upload_memory: Annotated[
        int | None, typer.Option(min=1, metavar="MB", help=f"The limit on all jobs' memory. Default: {Limits.memory}.")
    ] = None,
    upload_idle: Annotated[
        float | None,
        typer.Option(min=0.01, metavar="MINUTES", help=f"When an unused job is removed. Default: {Limits.idle:g}."),
    ] = None,
) -> None:
    """Clean, match and check files in the browser. With a SOURCE, explore that, and serve an HTTP API for it."""
    with needing_extra("serve", "Serving"):
        import uvicorn

        from likewise.server.guard import Access
        from likewise.server.uploads.app import create_uploads_app
    origins = tuple(origin.rstrip("/") for origin in allow_origin or ())
    access = Access(host, token or os.environ.get("LIKEWISE_TOKEN"), public, tuple(allow_host or ()), origins)
    comparing = given.of(Comparing)
    shown = {"show": show, "compare_hidden": compare_hidden, "pictures": pictures}
    limits = {"size": upload_size, "memory": upload_memory, "idle": upload_idle}
    limits = {name: value for name, value in limits.items() if value is not None}
    if source is None:
        unused = comparing | shown | {"decisions": decisions, "match": match, "allow_origin": allow_origin}
        if name := next((name for name, value in unused.items() if value), None):
            raise LikewiseError(f"`{flag(name)}` has no effect without a SOURCE.")
        app = create_uploads_app(access, Limits(**limits))  # type: ignore[arg-type]
    elif limits:
        raise LikewiseError(f"`--upload-{next(iter(limits))}` has no effect with a SOURCE, which takes no uploads.")
    else:
        listening = {"host": host != _HOST and host, "port": port not in (0, _PORT) and port, "public": public}
        listening |= {"allow_host": allow_host, "allow_origin": allow_origin}
        restart = _spelled(comparing | shown | listening) + ['--token "${LIKEWISE_TOKEN:?}"'] * bool(token)
        command = _command(
            [source, *filter(None, [match])], decisions, comparing, restart, access.is_local and not show
        )
        reading = {name: comparing[name] for name in READING if name in comparing}
        offers = Offers(tuple(show or ()), Path(decisions) if decisions else None, match, pictures, command, reading)
        app = _collection_app(source, as_tuple(compare_hidden), comparing, access, offers)
    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        raise LikewiseError(
            f"Cannot listen on {host} port {port}: {error.strerror}. Try another --port or --host."
        ) from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    address = f"http://{f'[{host}]' if ':' in host else host}:{listener.getsockname()[1]}/"
    say(f"Serving at {address}{'#token=YOUR_TOKEN' if access.token else ''} until Ctrl-C.")
    log.setLevel(logging.ERROR)  # notices would put the contents of requests in the log
    config = uvicorn.Config(app, log_level="warning", access_log=False, timeout_graceful_shutdown=_SECONDS_TO_FINISH)
    if hasattr(signal, "SIGHUP") and signal.getsignal(signal.SIGHUP) is signal.SIG_DFL:
        signal.signal(signal.SIGHUP, lambda *_: signal.raise_signal(signal.SIGTERM))  # the terminal was closed
    uvicorn.Server(config).run([listener])


def _collection_app(
    source: str, compare_hidden: tuple[str, ...], comparing: dict[str, Any], access: "Access", offers: Offers
) -> "FastAPI":
    from likewise.api.serve import open_view
    from likewise.server.app import create_app
    from likewise.server.pictures import picture_column

    own = Settings.of(offers.reading).for_reading(0).given() if offers.match else {}
    load = partial(open_view, source, offers.show, compare_hidden, comparing | own)
    app = create_app(load, Path(source).name, access, offers)
    if offers.pictures is None and (column := picture_column(app.state.service.live.current())):
        log.warning(
            "To show pictures, add `--pictures %s`. Browsers then call the hosts named there.", shlex.quote(column)
        )
    return app


def _command(
    sources: list[str], decisions: str | None, comparing: dict[str, Any], restart: list[str], whole_paths: bool
) -> str:
    """The command that makes the result from the file of answers, or that starts the service with such a file.

    With `whole_paths`, the first runs in any folder. They are for a service that hides nothing from its callers.
    """

    def named(path: str) -> str:
        is_whole = decisions and whole_paths and not is_address(path)
        return shlex.quote(str(Path(path).expanduser().absolute()) if is_whole else Path(str(hidden(path))).name)

    files = list(map(named, sources))
    if not decisions:
        return " ".join(["likewise serve", " --match ".join(files), *restart, "--decisions answers.csv"])
    job = ["match", *files, "--join -o matched.xlsx"] if files[1:] else ["merge", *files, "-o cleaned.xlsx"]
    taken = declared(Match if files[1:] else Merge)
    options = _spelled({name: value for name, value in comparing.items() if name in taken})
    return " ".join(["likewise", *job, "--decisions", named(decisions), *options])


def _spelled(options: dict[str, Any]) -> list[str]:
    """The options as words for a shell. The service's clients see them, so a file is named without its folder."""
    words = []
    for name, values in options.items():
        for value in () if values is False else as_tuple(values):
            is_file = name in _MAY_BE_PATHS and Path(re.sub(r":[\d.]*$", "", value)).expanduser().exists()
            words += (
                [flag(name)]
                if value is True
                else [flag(name), shlex.quote(Path(value).name if is_file else str(value))]
            )
    return words
