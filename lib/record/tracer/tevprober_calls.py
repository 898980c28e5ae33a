"""Follows the project's code function by function, where there is no sys.monitoring.

It uses the profiler's hook, so that coverage can keep the tracer's.
"""

from __future__ import annotations

import sys
import threading
from types import CodeType, FrameType
from typing import Any

import tevprober_frames as frames
import tevprober_log as log

_identity, _append = log.identity, log.append
_CO_COROUTINE = 0x80 | 0x200

# By each code object's identity: its number in the log, or -1 for a library's.
_numbers: dict[int, int] = {}
_kept: list[CodeType] = []
# Code that needs more than logging: its file, its probes, and how to open a scope.
_special: dict[int, tuple[str, Any, Any]] = {}
_seen: set[int] = set()
_probed: set[int] = set()
# The module and class bodies that are running, innermost last.
_bodies: list[tuple[FrameType, str]] = []
_place: object = None


def _note_place() -> None:
    """Log the line that an import has come to, if it has moved."""
    global _place
    if _bodies and frames.importing:
        frame, path = _bodies[-1]
        place = (path, frame.f_lineno)
        if place != _place:
            _place = place
            log.restart()
            _append(log.number_of("lines", path, frame.f_lineno + 1, 1, False))


def _forget() -> None:
    _seen.clear()
    _probed.clear()


def _adopt(code: CodeType, frame: FrameType) -> int:
    _kept.append(code)
    path = frames.discover(code, frame)
    if path is None:
        return -1
    lines = sorted(set(frames.lines_of(code)))
    number = log.define("call", path, lines, frames.is_function(code))
    if not frames.is_function(code):
        _special[number] = (path, None, None)
    elif sites := frames.sites_of(path):
        probes = [probe for line in lines for probe in sites.get("probes", {}).get(str(line), ())]
        stores = [
            site for site in sites.get("stores", {}).values() if site[0] == code.co_firstlineno
        ]
        if probes or stores:
            _special[number] = (path, probes, max(stores, default=None))
    return number


def _enter(frame: FrameType, number: int) -> None:
    global _place
    path, probes, store = _special[number]
    if probes is None:
        if frame.f_code.co_name == "<module>":
            frames.enter_module(frame, path)
        _bodies.append((frame, path))
        _place = None
    elif store:
        frames.open_store(frame, number, path, *store)


def _leave(frame: FrameType, number: int) -> None:
    global _place
    _, probes, _ = _special[number]
    if probes is None:
        _bodies[:] = [body for body in _bodies if body[0] is not frame]
        _place = None
        frames.leave_module(frame)
        return
    if probes and number not in _probed:
        _probed.add(number)
        _append(number)
        frames.probe(frame, probes)
    # A coroutine seems to return at each await, so its scope lasts until the test ends.
    if not frame.f_code.co_flags & _CO_COROUTINE:
        frames.close_store(frame)


def _on_event(frame: FrameType, event: str, _argument: object) -> None:
    if event == "call":
        code = frame.f_code
        number = _numbers.get(_identity(code))
        if number is None:
            number = _numbers[_identity(code)] = _adopt(code, frame)
        if number >= 0:
            if _bodies:
                _note_place()
            if number in _special:
                _enter(frame, number)
            if number not in _seen:
                _seen.add(number)
                _append(number)
    elif event == "return":
        number = _numbers.get(_identity(frame.f_code), -1)
        if number in _special:
            _leave(frame, number)


def start() -> bool:
    """Start following code."""
    log.number_of("coarse")
    log.on_restart.append(_forget)
    log.before_fact.append(_note_place)
    threading.setprofile(_on_event)
    sys.setprofile(_on_event)
    return True


def check() -> bool:
    """Whether code is still being followed. If not, it is from now on."""
    if sys.getprofile() is _on_event and threading.getprofile() is _on_event:
        return True
    if sys.getprofile() is None:
        threading.setprofile(_on_event)
        sys.setprofile(_on_event)
    return False
