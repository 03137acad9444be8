"""The application that takes files."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any

import httpx
from fastapi import FastAPI

from likewise.errors import LikewiseError
from likewise.server.base_app import add_page, guarded_app
from likewise.server.guard import Access
from likewise.server.uploads import routes
from likewise.server.uploads.jobs import Jobs
from likewise.server.uploads.limits import MEGABYTE, Limits


def create_uploads_app(access: Access, limits: Limits) -> FastAPI:
    """Make the application. Its jobs last while it runs."""
    if not (access.is_local or access.token):
        raise LikewiseError(
            "With no SOURCE the service takes files, so beyond this machine it needs a token, even with `--public`. "
            "Set LIKEWISE_TOKEN or `--token`."
        )

    @asynccontextmanager
    async def lifespan(app: FastAPI) -> AsyncIterator[dict[str, Any]]:
        async with Jobs.running(limits) as jobs, httpx.AsyncClient(trust_env=False, timeout=None) as client:
            yield {"jobs": jobs, "client": client}

    app = guarded_app(access, upload_bytes=limits.size * MEGABYTE, lifespan=lifespan)
    app.include_router(routes.router)
    add_page(app, "", "jobs.html")
    add_page(app, "/jobs/{id}", "index.html")
    return app
