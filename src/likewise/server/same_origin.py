"""Keep other sites' pages from changing anything, even those that may read."""

import ipaddress
from urllib.parse import urlsplit

from fastapi import HTTPException, Request

from likewise.server.guard import Access


def check_own_page(request: Request, access: Access) -> None:
    """Let through the service's own page, and programs that are no browser."""
    host, origin, site = (request.headers.get(name) for name in ("host", "origin", "sec-fetch-site"))
    # Browsers send Sec-Fetch-Site only over HTTPS and to loopback. It stays right if a proxy changes the Host.
    is_own = site == "same-origin" if site else origin in (None, f"http://{host}", f"https://{host}")
    if not is_own:
        raise HTTPException(403, "Only the service's own page may change the answers.")
    # No form can send this type.
    if request.headers.get("content-type", "").partition(";")[0].strip().lower() != "application/json":
        raise HTTPException(403, "An answer must be sent as application/json.")
    if not (access.token or _is_known(host or "", access)):
        raise HTTPException(403, "To answer under this host name, start the service with --allow-host NAME or a token.")


def _is_known(host: str, access: Access) -> bool:
    """A site can point its own name at the service, and is then the same origin. It cannot do so with an address."""
    try:
        name = urlsplit(f"//{host}").hostname or ""
        return name in ("localhost", *map(str.lower, access.hosts)) or bool(ipaddress.ip_address(name))
    except ValueError:
        return False
