import logging
import os
import re
import shlex
import socket
from functools import partial
from pathlib import Path
from typing import Annotated, Any

import typer

from likewise.cli.command import Given, Source, takes
from likewise.cli.terminal import say
from likewise.errors import LikewiseError, flag, missing_extra
from likewise.keywords import Option, as_tuple
from likewise.notices import log
from likewise.options import CompareHidden, Comparing
from likewise.server.offers import Offers
from likewise.settings import READING, Settings

_HOST, _PORT = "127.0.0.1", 8000
_MAY_BE_PATHS = ("stop_words", "vectors", "model", "embedding")
_SECONDS_TO_FINISH = 2  # for requests that are under way when the service is stopped


@takes(Comparing)
def serve(
    given: Given,
    source: Source,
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
) -> None:
    """Explore a collection in the browser, and serve an HTTP API."""
    try:
        import uvicorn

        from likewise.api.serve import open_view
        from likewise.server.app import create_app
        from likewise.server.guard import Access
        from likewise.server.pictures import picture_column
    except ImportError:
        raise missing_extra("serve", "Serving") from None
    origins = tuple(origin.rstrip("/") for origin in allow_origin or ())
    access = Access(host, token or os.environ.get("LIKEWISE_TOKEN"), public, tuple(allow_host or ()), origins)

    comparing = given.of(Comparing)
    own = {"show": show, "compare_hidden": compare_hidden, "pictures": pictures, "host": host != _HOST and host}
    own |= {
        "port": port not in (0, _PORT) and port,
        "public": public,
        "allow_host": allow_host,
        "allow_origin": allow_origin,
    }
    repeated = " ".join(_spelled(comparing | own) + ['--token "${LIKEWISE_TOKEN:?}"'] * bool(token))
    reading = {name: comparing[name] for name in READING if name in comparing}
    offers = Offers(tuple(show or ()), Path(decisions) if decisions else None, match, pictures, repeated, reading)
    if match:
        comparing |= Settings.of(reading).for_reading(0).given()
    load = partial(open_view, source, show or (), as_tuple(compare_hidden), comparing)
    app = create_app(load, Path(source).name, access, offers)
    if pictures is None and (column := picture_column(app.state.service.live.current())):
        log.warning(
            "To show pictures, add `--pictures %s`. Browsers then call the hosts named there.", shlex.quote(column)
        )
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
    uvicorn.Server(config).run([listener])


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
