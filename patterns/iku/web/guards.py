"""What keeps other web sites away from the board: checks of Host and Origin, and headers that confine the page."""

import ipaddress
import re

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

HEADERS = {
    "content-security-policy": (
        "default-src 'self'; img-src 'self' data:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
    ),
    "x-content-type-options": "nosniff",
    "cross-origin-resource-policy": "same-origin",
    # A browser must not mix the scripts of two releases.
    "cache-control": "no-cache",
}
_HOST = re.compile(r"(?:\[([0-9a-f:.]+)\]|([a-z0-9._-]+))(?::[0-9]{1,5})?")


def is_loopback(name: str) -> bool:
    address = _address(name)
    return address.is_loopback if address else name == "localhost"


def accepts_host(header: str, listening: str) -> bool:
    """A site can point a name of its own at this machine, but it cannot own `localhost` or a numeric address.

    Any port will do, since a tunnel may change it.
    """
    found = _HOST.fullmatch(header.lower())
    if not found:
        return False
    name = found[1] or found[2]
    return is_loopback(name) or name == listening.lower() or bool(_address(name) and not is_loopback(listening))


class Guard:
    """Middleware. `listening` is the name or address that the server was given."""

    def __init__(self, app: ASGIApp, listening: str) -> None:
        self.app, self.listening = app, listening

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_confined(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(HEADERS)
            await send(message)

        fault = self._fault(Headers(scope=scope))
        await (PlainTextResponse(fault, 403) if fault else self.app)(scope, receive, send_confined)

    def _fault(self, headers: Headers) -> str:
        host = headers.get("host", "")
        if not accepts_host(host, self.listening):
            return "iku does not answer to this host name: use the address that `iku serve` printed"
        # Browsers name the origin of every POST, so a request without one comes from no web page.
        if any(origin.lower() != f"http://{host}".lower() for origin in headers.getlist("origin")):
            return "iku answers only its own page"
        return ""


def _address(name: str) -> ipaddress.IPv4Address | ipaddress.IPv6Address | None:
    try:
        return ipaddress.ip_address(name)
    except ValueError:
        return None
