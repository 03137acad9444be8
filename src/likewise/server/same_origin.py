"""Refuse writes from the pages of other sites (CSRF), even of sites that may read."""

import ipaddress
from urllib.parse import urlsplit

from fastapi import HTTPException, Request

from likewise.server.guard import Access


def check_own_page(request: Request, access: Access) -> None:
    """Refuse a request unless it comes from the service's own page, or from a program that is not a browser."""
    host, origin, site = (request.headers.get(name) for name in ("host", "origin", "sec-fetch-site"))
    # Browsers send Sec-Fetch-Site only over HTTPS and to loopback. It stays right if a proxy changes the Host.
    is_own = site == "same-origin" if site else origin in (None, f"http://{host}", f"https://{host}")
    if not is_own:
        raise HTTPException(403, "Only the service's own page may change the answers.")
    # An HTML form cannot send this type.
    if request.headers.get("content-type", "").partition(";")[0].strip().lower() != "application/json":
        raise HTTPException(403, "An answer must be sent as application/json.")
    if not (access.token or _is_known(host or "", access)):
        raise HTTPException(403, "To answer under this host name, start the service with --allow-host NAME or a token.")


def _is_known(host: str, access: Access) -> bool:
    """Whether the host is an IP address or an allowed name. With any other, DNS rebinding could fake the origin."""
    try:
        name = urlsplit(f"//{host}").hostname or ""
        return name in ("localhost", *map(str.lower, access.hosts)) or bool(ipaddress.ip_address(name))
    except ValueError:
        return False
