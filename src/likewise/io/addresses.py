"""The URL of a database server, which is shown without its password."""

import os
import re
from typing import Any, Self

from likewise.options import INPUT_FILES

# The parameters, of commands and of functions, that may name a source.
_SOURCES = {"source", "left", "right", "other", "match", "index", "file", "path", "log", "examples", *INPUT_FILES}
_START = re.compile(r"(?i)\s*(jdbc:)?postgres[\w+]*:/")
_MAY_HAVE_PASSWORD = re.compile(r"(?is)\w\w:.*@|password\s*=")
_HOST = r"(?:[\w.%-]*|\[[\w:.%]+\])(?::\d+)?"
# In this form, no part of a password can be taken for a user, a host or a database, which messages name.
_URL = re.compile(
    rf"(?P<scheme>postgres(?:ql)?://)(?:(?P<user>[\w.%+$-]*)(?::[^@/]*)?@)?"
    rf"(?P<place>{_HOST}(?:,{_HOST})*(?:/[\w.%+$-]*)?)(?:\?[^@]*)?"
)


class Address(str):
    """As text, a URL without its password and parameters. So any code may print it, or take it for a path."""

    url: str | None  # the whole URL, or None if it is malformed

    def __new__(cls, url: str) -> Self:
        if isinstance(url, cls):
            return url
        parts = _URL.fullmatch(url)
        user = f"{parts['user']}@" if parts and parts["user"] else ""
        address = super().__new__(cls, parts["scheme"] + user + parts["place"] if parts else "postgresql://(hidden)")
        address.url = url if parts else None
        return address

    def __reduce__(self) -> tuple[Any, ...]:
        return str, (str(self),)  # a pickle gets no password either


def is_address(source: Any) -> bool:
    """Whether a source is meant as the URL of a server, even if it is malformed."""
    if not isinstance(source, str):
        return False
    is_likely = _START.match(source) or _MAY_HAVE_PASSWORD.search(source[:2000])
    return bool(is_likely) and not os.path.lexists(os.path.expanduser(source))  # noqa: PTH111


def hidden(source: Any) -> Any:
    """A URL as an `Address`, and any other source as it is."""
    return Address(source) if is_address(source) else source


def hidden_argument(name: str, value: Any) -> Any:
    """The value of a parameter, with an `Address` for each source that is a URL."""
    if name == "sources" and isinstance(value, list | tuple):
        return type(value)(map(hidden, value))
    return hidden(value) if name in _SOURCES else value
