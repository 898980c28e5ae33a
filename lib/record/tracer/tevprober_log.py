"""The log of one traced process: a stream of numbers, and what each number stands for.

Nothing here knows what depends on what. docs/trace-format.md describes the stream.
"""

from __future__ import annotations

import json
import os
import time
from array import array
from collections.abc import Callable
from itertools import count
from typing import Any

# Bound now, because tests patch these.
_open, _write, _close, _getpid = os.open, os.write, os.close, os.getpid
_encode = json.JSONEncoder(separators=(",", ":")).encode
_now = time.time
_FLAGS = os.O_WRONLY | os.O_CREAT | os.O_APPEND | getattr(os, "O_BINARY", 0)
_FLUSH_AT = 1 << 18

# Unlike id(), this raises no audit event.
identity: Callable[[object], int] = object.__hash__

SETTINGS: dict[str, Any] = {}

entries = array("I")
append = entries.append

# Called when a stretch of the log begins, so that all that happens in it is logged again.
on_restart: list[Callable[[], None]] = []
# Called before a fact is logged, where the place in an import is known only by asking.
before_fact: list[Callable[[], None]] = []

_ids: dict[tuple[object, ...], int] = {}
_seen: set[int] = set()
_definitions: list[tuple[object, ...]] = []
_blocks = count()
_serials = count()
_flushed = 0
_base = ""
name = ""


def define(*definition: object) -> int:
    """A new number for a definition."""
    number = next(_blocks)
    _definitions.append((number, *definition))
    return number


def define_range(size: int, *definition: object) -> int:
    """The first of `size` consecutive new numbers."""
    # One call into C, so that no other thread takes a number in between.
    first = min(zip(range(size), _blocks, strict=False))[1]
    _definitions.append((first, *definition))
    return first


def number_of(*fact: object) -> int:
    """The one number of a fact that can recur."""
    number = _ids.get(fact)
    if number is None:
        number = _ids[fact] = define(*fact)
    return number


def note(*fact: object) -> None:
    """Log a fact, once in each stretch."""
    for callback in before_fact:
        callback()
    number = number_of(*fact)
    if number not in _seen:
        _seen.add(number)
        append(number)


def position() -> int:
    """Where the next entry goes."""
    return _flushed + len(entries)


def restart() -> None:
    """Forget what has been logged."""
    _seen.clear()
    for callback in on_restart:
        callback()


def begin(*scope: object) -> int:
    """Open a scope. The result closes it."""
    for callback in before_fact:
        callback()
    number = define("begin", *scope)
    append(number)
    restart()
    return number


def begin_timed(*scope: object) -> int:
    """Open a scope that processes can be matched with by the clock."""
    return begin(*scope, _now())


def end(scope: int) -> None:
    """Close a scope."""
    append(define("end", scope))
    if len(entries) > _FLUSH_AT:
        flush()


def new_token() -> str:
    """A name that no other process or child has."""
    return f"{name}.{next(_serials)}"


def _add_to(suffix: str, data: bytes) -> None:
    # Opened each time, because tests close descriptors that they do not know.
    file = _open(_base + suffix, _FLAGS)
    try:
        while data:
            data = data[_write(file, data) :]
    finally:
        _close(file)


def flush() -> None:
    """Write what is in memory."""
    global _flushed
    batch, definitions = entries[:], _definitions[:]
    del entries[: len(batch)], _definitions[: len(definitions)]
    _flushed += len(batch)
    _add_to(".jsonl", (_encode(definitions) + "\n").encode())
    _add_to(".log", batch.tobytes())


def start(token: str, parent: str | None = None) -> None:
    """Begin this process's log. After a fork, `parent` has the earlier definitions."""
    global _base, _flushed, name
    name = f"{_getpid()}-{os.urandom(4).hex()}"
    _base = os.path.join(SETTINGS["logs"], name)
    _flushed = 0
    del entries[:], _definitions[:]
    define("process", token, parent, _now())
    flush()
    restart()


def finish(complete: bool) -> None:
    """Mark the log as whole. Without this mark nothing may be concluded from its silence."""
    define("finished", complete, _now())
    flush()
