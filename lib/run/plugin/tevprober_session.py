"""The request of this pytest session, and the channel that carries its events back.

Extra plugins may import `emit`, `id_of`, `SETTINGS` and `FOLDER`.
"""

from __future__ import annotations

import json
import os
import shutil
from typing import Any

import pytest

MODULES = os.path.dirname(os.path.abspath(__file__))
SESSION = os.path.dirname(MODULES)


def _await_request() -> dict[str, Any]:
    """The runner may start pytest early. It closes standard input once it is ready, or by dying."""
    path = os.path.join(SESSION, "request.json")
    if not os.path.exists(path):
        os.read(0, 1)
        if not os.path.exists(path):
            shutil.rmtree(SESSION, ignore_errors=True)
            os._exit(2)
    with open(path, "rb") as file:
        request: dict[str, Any] = json.load(file)
    return request


REQUEST = _await_request()
SETTINGS: dict[str, Any] = REQUEST["plugin_settings"]
FOLDER: str = REQUEST["plugin_folder"]
COLLECTED_ID = pytest.StashKey[str]()

# Bound now, because tests patch these modules.
_write = os.write
_encode = json.JSONEncoder(separators=(",", ":")).encode

# A file for each process, because appending is not atomic on every system.
_events = os.open(
    os.path.join(SESSION, "events", str(os.getpid())),
    os.O_WRONLY | os.O_CREAT | os.O_APPEND | getattr(os, "O_BINARY", 0),
)


def send_line(encoded: str) -> None:
    """Write one event's JSON unbuffered, so that it outlives a crash."""
    line = f"{encoded}\n".encode()
    while line:
        line = line[_write(_events, line) :]


def send(event: dict[str, Any]) -> None:
    send_line(_encode(event))


def emit(name: str, data: object) -> None:
    """Send an extra plugin's own event."""
    send({"type": "plugin", "name": name, "data": data})


def id_of(item: pytest.Item) -> str:
    """The id that a test was collected under, before xdist or a conftest renamed it."""
    return item.stash.get(COLLECTED_ID, None) or item.nodeid
