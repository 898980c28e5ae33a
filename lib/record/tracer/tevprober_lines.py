"""Follows the project's code line by line with sys.monitoring, on Python 3.12 and later."""

from __future__ import annotations

import sys
from types import CodeType
from typing import Any

import tevprober_frames as frames
import tevprober_log as log
from tevprober_tables import key_tables

_monitoring: Any = getattr(sys, "monitoring", None)
_NAME = "tevprober"
# The first have no owner by convention; 1 is left to coverage.
_TOOLS = (4, 3, 5, 2)
_CO_GENERATOR = 0x20
_frame_at, _identity, _append = sys._getframe, log.identity, log.append

_tool = -1
_DISABLE = _monitoring and _monitoring.DISABLE

# By each code object's identity: what to add to a line for its number in the log.
_offsets: dict[int, int] = {}
# The object itself, kept so that its identity stays its own, and its events.
_armed: dict[int, tuple[CodeType, int]] = {}
# The file of each module or class body.
_bodies: dict[int, str] = {}
# Lines that need more than logging: the file, the probes, and how to open a scope.
_special: dict[int, tuple[str, Any, Any]] = {}
_fired: set[int] = set()
_fire = _fired.add


def _rearm() -> None:
    # Far cheaper than restart_events, which would have all of pytest instrumented again.
    set_events = _monitoring.set_local_events
    while _fired:
        code, events = _armed[_fired.pop()]
        set_events(_tool, code, 0)
        set_events(_tool, code, events)


def _adopt(code: CodeType, path: str) -> None:
    kinds = _monitoring.events
    key = _identity(code)
    lines = frames.lines_of(code)
    first, last = min(code.co_firstlineno, *lines), max(lines)
    function = frames.is_function(code)
    # One more number at the start, for the line 0 at which some modules begin.
    size = last - first + 2
    offset = _offsets[key] = (
        log.define_range(size, "lines", path, first, size, function) + 1 - first
    )
    events = kinds.LINE
    if not function:
        _bodies[key] = path
        events |= kinds.PY_RETURN
    elif sites := frames.sites_of(path):
        probes, stores = sites.get("probes", {}), sites.get("stores", {})
        for line in set(lines):
            probe, store = probes.get(str(line)), stores.get(str(line))
            if store and store[0] != code.co_firstlineno:
                store = None
            if probe or store:
                _special[offset + line] = (path, probe, store)
            if store:
                events |= kinds.PY_RETURN | (kinds.PY_YIELD if code.co_flags & _CO_GENERATOR else 0)
    _armed[key] = (code, events)
    _monitoring.set_local_events(_tool, code, events)


def _on_start(code: CodeType, _offset: int) -> object:
    frame = _frame_at(1)
    path = frames.discover(code, frame)
    if path is None:
        return _DISABLE
    if _identity(code) not in _offsets:
        _adopt(code, path)
    if code.co_name != "<module>":
        return _DISABLE
    frames.enter_module(frame, path)
    return None


def _on_body_line(key: int, number: int) -> None:
    log.restart()
    _append(number)
    path = _bodies[key]
    if tables := frames.sites_of(path).get("tables"):
        key_tables(_frame_at(2).f_locals, path, tables)


def _on_special_line(key: int, number: int) -> object:
    path, probes, store = _special[number]
    frame = _frame_at(2)
    again = store is not None and frames.open_store(frame, number, path, *store)
    _fire(key)
    _append(number)
    if probes:
        frames.probe(frame, probes)
    return None if again else _DISABLE


def _on_line(code: CodeType, line: int) -> object:
    key = _identity(code)
    number = _offsets[key] + line
    if number in _special:
        return _on_special_line(key, number)
    if key in _bodies:
        if not frames.importing:
            _fire(key)
            _append(number)
            return _DISABLE
        # Never disabled: a body can run again, and each line may start another statement.
        if line:
            _on_body_line(key, number)
        return None
    _fire(key)
    _append(number)
    return _DISABLE


def _on_leave(code: CodeType, _offset: int, _value: object) -> None:
    if not frames.has_open_scopes():
        return
    key = _identity(code)
    if key not in _bodies:
        frames.close_store(_frame_at(1))
        return
    # What follows a class body, such as its metaclass, belongs to the class statement.
    _on_body_line(key, _offsets[key] + code.co_firstlineno)
    if code.co_name == "<module>":
        frames.leave_module(_frame_at(1))


def _on_raise(_code: CodeType, _offset: int, error: BaseException) -> None:
    # A call that does not fit a function's parameters never enters it.
    if type(error) is TypeError:
        log.note("misfit")


def start() -> bool:
    """Start following code, and say whether that is possible."""
    global _tool
    free = [tool for tool in _TOOLS if _monitoring and _monitoring.get_tool(tool) is None]
    if not free:
        return False
    _tool = free[0]
    kinds = _monitoring.events
    _monitoring.use_tool_id(_tool, _NAME)
    _monitoring.register_callback(_tool, kinds.PY_START, _on_start)
    _monitoring.register_callback(_tool, kinds.LINE, _on_line)
    for kind in (kinds.PY_RETURN, kinds.PY_YIELD, kinds.PY_UNWIND):
        _monitoring.register_callback(_tool, kind, _on_leave)
    _monitoring.register_callback(_tool, kinds.RAISE, _on_raise)
    _monitoring.set_events(_tool, kinds.PY_START | kinds.PY_UNWIND | kinds.RAISE)
    log.on_restart.append(_rearm)
    return True


def check() -> bool:
    """Whether code is still being followed."""
    return bool(_monitoring.get_tool(_tool) == _NAME and _monitoring.get_events(_tool))
