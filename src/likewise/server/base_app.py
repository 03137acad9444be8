"""What every application has: the guard, the answers to errors, and the files of the page."""

import json
import mimetypes
from importlib.metadata import version
from pathlib import Path
from typing import Any

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.middleware.cors import CORSMiddleware
from fastapi.responses import FileResponse
from fastapi.staticfiles import StaticFiles

import likewise
from likewise import AmbiguousItemError, ItemNotFoundError, LikewiseError
from likewise.server.guard import Access, Guard
from likewise.server.messages import Problem

PROBLEMS: dict[Any, Any] = {status: {"model": Problem} for status in (400, 401, 404, 409, 413, 422)}
_STATIC = Path(__file__).parent / "static"
_WEB = Path(likewise.__file__).parent / "web"  # shared with the reports
# On Windows, Python takes these from the registry, where other programs change them.
_MEDIA_TYPES = {".js": "text/javascript", ".css": "text/css", ".html": "text/html", ".svg": "image/svg+xml"}
_STATUS = {ItemNotFoundError: 404, AmbiguousItemError: 409}


def guarded_app(access: Access, pictures: bool = False, upload_bytes: int = 0, lifespan: Any = None) -> FastAPI:
    """An application with no route but /health."""
    # FastAPI's documentation pages are off, because they load scripts from other hosts.
    app = FastAPI(title="likewise", version=version("likewise"), docs_url=None, redoc_url=None, lifespan=lifespan)
    app.add_exception_handler(LikewiseError, _refusal)
    app.add_exception_handler(RequestValidationError, _refusal)
    app.add_middleware(Guard, access=access, pictures=pictures, upload_bytes=upload_bytes)
    if access.origins:
        app.add_middleware(
            CORSMiddleware,
            allow_origins=access.origins,
            allow_methods=("GET", "POST"),
            allow_headers=("authorization",),
        )

    @app.get("/health")
    async def health() -> dict[str, str]:
        """Answers once the service is ready. It needs no token."""
        return {"status": "ok"}

    return app


def add_page(app: FastAPI, folder: str, file: str) -> None:
    """Serve a page at `folder`, with the scripts and styles that it names by relative addresses."""
    for suffix, media_type in _MEDIA_TYPES.items():
        mimetypes.add_type(media_type, suffix)
    app.mount(f"{folder}/static", StaticFiles(directory=_STATIC))
    app.mount(f"{folder}/web", StaticFiles(directory=_WEB))

    @app.get(f"{folder}/", include_in_schema=False)
    async def page() -> FileResponse:
        return FileResponse(_STATIC / file)


def _refusal(request: Request, error: Exception) -> Response:
    status, detail = _STATUS.get(type(error), 400), str(error)  # type: ignore[arg-type]
    if isinstance(error, RequestValidationError):
        status, detail = 422, "; ".join(f"{fault['loc'][-1]}: {fault['msg']}" for fault in error.errors()[:5])
    return Response(json.dumps({"detail": detail}), status, media_type="application/json")
