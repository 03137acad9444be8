"""Access control: the allowed hosts, the token, and the limit on the size of a request."""

import hmac
import ipaddress
import re
from asyncio import CancelledError
from contextlib import suppress
from dataclasses import dataclass
from urllib.parse import urlsplit

from starlette.datastructures import Headers
from starlette.middleware.body_limit import RequestBodyLimitMiddleware
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from likewise import LikewiseError

BODY_BYTES = 1_000_000
FILE_BYTES = 20_000_000  # where the body is a person's whole export, or their answers
_API = re.compile(r"(/jobs/[^/]*)?/api/")
_TAKES_FILE = re.compile(rf"{_API.pattern}(ratings/|review/read)")
_TAKES_UPLOAD = re.compile(r"/api/jobs/[^/]*/files")
_POLICY = b"default-src 'self'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'"
_PICTURES = b"; img-src 'self' http: https:"
_NO_STORE = (b"cache-control", b"no-store")  # so that no browser or proxy keeps a copy of the data
_SAFETY_HEADERS = [
    (b"x-content-type-options", b"nosniff"),
    (b"referrer-policy", b"no-referrer"),
]


def _is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


@dataclass(frozen=True)
class Access:
    """`hosts` are further names that the Host header may give, and `origins` the sites that may call from a browser."""

    address: str = "127.0.0.1"
    token: str | None = None
    public: bool = False
    hosts: tuple[str, ...] = ()
    origins: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        if not (_is_loopback(self.address) or self.token or self.public):
            raise LikewiseError(
                f"`--host {self.address}` lets other machines read the collection. "
                "Set LIKEWISE_TOKEN or `--token`, or give `--public` if that is meant."
            )

    @property
    def is_local(self) -> bool:
        """Whether only this machine can call."""
        return _is_loopback(self.address) and not self.hosts

    def admits_host(self, header: str) -> bool:
        """Whether a Host header is allowed. This stops DNS rebinding, where a site points its name at loopback."""
        if not _is_loopback(self.address) and not self.hosts:
            return True
        try:
            name = urlsplit(f"//{header}").hostname or ""
        except ValueError:
            return False
        return "@" not in header and (_is_loopback(name) or name in (host.lower() for host in self.hosts))

    def admits_token(self, header: str) -> bool:
        """Whether an Authorization header has the token, if one is required."""
        return not self.token or hmac.compare_digest(header.encode("latin-1"), f"Bearer {self.token}".encode())


class Guard:
    """Middleware that applies an `Access`, and the limit on bodies. `pictures` allows other hosts' images."""

    def __init__(self, app: ASGIApp, access: Access, pictures: bool, upload_bytes: int) -> None:
        self._app, self._access, self._upload_bytes = app, access, upload_bytes
        self._headers = [(b"content-security-policy", _POLICY + _PICTURES * pictures), *_SAFETY_HEADERS]

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)

        is_api = bool(_API.match(scope["path"]))

        async def send_safely(message: Message) -> None:
            if message["type"] == "http.response.start":
                message["headers"] = [*message.get("headers", ()), *self._headers, *[_NO_STORE] * is_api]
            await send(message)

        async def refuse(status: int, detail: str) -> None:
            challenge = {"www-authenticate": "Bearer"} if status == 401 else None
            await JSONResponse({"detail": detail}, status, challenge)(scope, receive, send_safely)

        headers = Headers(scope=scope)
        if not self._access.admits_host(headers.get("host", "")):
            return await refuse(400, "This host name is not allowed. Start the service with --allow-host NAME.")
        if is_api and not self._access.admits_token(headers.get("authorization", "")):
            return await refuse(401, "This needs the service's token, in the header 'Authorization: Bearer TOKEN'.")
        too_large, limit = False, FILE_BYTES if _TAKES_FILE.match(scope["path"]) else BODY_BYTES
        limit = max(limit, self._upload_bytes) if _TAKES_UPLOAD.fullmatch(scope["path"]) else limit

        async def send_answer(message: Message) -> None:
            """Starlette's own refusal is plain text, and does not name the limit."""
            nonlocal too_large
            too_large |= message.get("status") == 413
            if not too_large:
                await send_safely(message)

        with suppress(CancelledError):  # the service is stopping, which is not worth a traceback
            await RequestBodyLimitMiddleware(self._app, limit)(scope, receive, send_answer)
        if too_large:
            return await refuse(413, f"The body is past the limit of {limit:,} bytes.")
        return None
