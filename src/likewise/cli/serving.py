"""The command that starts the web page and the HTTP API."""

import logging
import os
import socket
from pathlib import Path
from typing import Annotated, Any

import typer

import likewise
from likewise.cli.options import COLLECTION, Source, given, takes
from likewise.cli.terminal import say
from likewise.errors import LikewiseError, missing_extra
from likewise.notices import log

_SECONDS_TO_FINISH = 2  # for requests that are under way when the service is stopped


@takes(COLLECTION)
def serve(
    source: Source,
    port: Annotated[int, typer.Option(min=0, max=65535, metavar="N", help="The port; 0 for any free one.")] = 8000,
    host: Annotated[
        str, typer.Option(metavar="ADDRESS", help="Any but loopback needs a token or --public.")
    ] = "127.0.0.1",
    token: Annotated[
        str | None, typer.Option(metavar="SECRET", help="Require it of every call. Default: LIKEWISE_TOKEN.")
    ] = None,
    public: Annotated[
        bool, typer.Option("--public", help="Let anyone who can reach --host in, with no token.")
    ] = False,
    allow_host: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="A host name to answer to; repeatable.")
    ] = None,
    allow_origin: Annotated[
        list[str] | None, typer.Option(metavar="URL", help="A site whose pages may call the API; repeatable.")
    ] = None,
    show: Annotated[
        list[str] | None,
        typer.Option(metavar="COL", help="Serve only the ids and these columns; repeatable. Default: all."),
    ] = None,
    **options: Any,
) -> None:
    """Explore a collection in the browser, and serve an HTTP API."""
    try:
        import uvicorn

        from likewise.server.app import create_app
        from likewise.server.guard import Access
    except ImportError:
        raise missing_extra("serve", "Serving") from None
    origins = tuple(origin.rstrip("/") for origin in allow_origin or ())
    access = Access(host, token or os.environ.get("LIKEWISE_TOKEN"), public, tuple(allow_host or ()), origins)

    def load() -> likewise.Collection:
        collection = likewise.Collection(source, **given(options, COLLECTION))
        return collection.with_columns(show) if show else collection

    app = create_app(load, Path(source).name, access)
    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        raise LikewiseError(
            f"Cannot listen on {host} port {port}: {error.strerror}. Try another --port or --host."
        ) from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    address = f"http://{f'[{host}]' if ':' in host else host}:{listener.getsockname()[1]}/"
    say(f"Serving at {address}{'#token=YOUR_TOKEN' if access.token else ''} until Ctrl-C.")
    log.setLevel(logging.ERROR)  # what callers ask is not for the log
    config = uvicorn.Config(app, log_level="warning", access_log=False, timeout_graceful_shutdown=_SECONDS_TO_FINISH)
    uvicorn.Server(config).run([listener])
