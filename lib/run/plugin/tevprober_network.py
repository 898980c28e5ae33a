"""Refuses connections, datagrams and name look-ups that would leave the machine."""

from __future__ import annotations

import functools
import ipaddress
import socket
import sys
from collections.abc import Callable
from typing import Any

SENDING = {"socket.connect", "socket.sendto", "socket.sendmsg"}
FORWARD_LOOKUPS = {"socket.getaddrinfo", "socket.gethostbyname"}
WATCHED = SENDING | FORWARD_LOOKUPS | {"socket.gethostbyaddr", "socket.getnameinfo"}
OWN_NAME = socket.gethostname().lower()


class NetworkBlockedError(OSError):
    """An OSError, so that code which copes with being offline still does."""


def _address(host: str) -> ipaddress.IPv4Address | ipaddress.IPv6Address | None:
    try:
        address = ipaddress.ip_address(host.partition("%")[0])
    except ValueError:
        return None
    return getattr(address, "ipv4_mapped", None) or address


def is_loopback(host: str) -> bool:
    address = _address(host)
    if address is None:
        return host.rstrip(".").rpartition(".")[2] in ("", "localhost")
    return address.is_loopback or address.is_unspecified


def _name(host: object) -> str:
    text = host.decode(errors="replace") if isinstance(host, (bytes, bytearray)) else host
    return str(text or "").lower()


class NetworkGuard:
    """Raises in the calling code, before anything is sent, unless it is `open`."""

    def __init__(self, remedy: str) -> None:
        self.open = False
        self.remedy = remedy
        sys.addaudithook(self._audit)
        # These resolve a host's name before they raise their audit event.
        for name in ("connect", "connect_ex", "sendto"):
            setattr(socket.socket, name, self._checking(getattr(socket.socket, name)))

    def _checking(self, method: Callable[..., Any]) -> Callable[..., Any]:
        @functools.wraps(method)
        def checked(sock: socket.socket, *arguments: Any) -> Any:
            if arguments:
                self._audit("socket.connect", (sock, arguments[-1]))
            return method(sock, *arguments)

        return checked

    def _audit(self, event: str, arguments: tuple[Any, ...]) -> None:
        if event not in WATCHED or self.open:
            return
        __tracebackhide__ = True
        if event in SENDING:
            sock, target = arguments
            internet = sock.family in (socket.AF_INET, socket.AF_INET6)
            if not (internet and isinstance(target, tuple) and target):
                return
            host = _name(target[0])
        else:
            host = _name(arguments[0][0] if event == "socket.getnameinfo" else arguments[0])
            # A number needs no name server, and servers ask for their own machine's name.
            if host == OWN_NAME or (event in FORWARD_LOOKUPS and _address(host)):
                return
        if not is_loopback(host):
            raise NetworkBlockedError(f"A hermetic run may not reach {host!r}. {self.remedy}")
