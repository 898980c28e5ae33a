"""What both ways of following code share: imports, and the calls that store their result."""

from __future__ import annotations

import json
import os
import sys
import threading
import time
from types import CodeType, FrameType, ModuleType
from typing import Any

import tevprober_log as log
import tevprober_names as names
import tevprober_state as state
import tevprober_survivors as survivors
from tevprober_places import source_path

_CO_NEWLOCALS = 0x2
_CALLS_IN_EACH_TEST = 2
_active_threads, _sleep = threading.active_count, time.sleep

# The frames of the modules being imported, innermost last, each with its file and scope.
importing: list[tuple[FrameType, str, int]] = []
# The open scope of each frame that is about to store something.
_storing: dict[FrameType, int] = {}
# Each site's calls in this test, and each function's in all tests beyond the first few of each.
_openings: dict[int, int] = {}
_spent: dict[tuple[str, int], int] = {}
_overflowing: set[tuple[str, int]] = set()
_sites: dict[str, Any] | None = None
_moved: dict[str, str | None] = {}

# Every name that library code mentions, for it may look them up on the project's objects.
library_names: set[str] = set()


def sites_of(path: str) -> dict[str, Any]:
    """What to look at in a file. The runner works that out while pytest starts."""
    global _sites
    while _sites is None:
        try:
            with open(log.SETTINGS["sites"], "rb") as file:
                _sites = json.load(file)
        except FileNotFoundError:
            _sleep(0.005)
    found: dict[str, Any] = _sites.get(path, {})
    return found


def is_function(code: CodeType) -> bool:
    """Whether code is not the body of a module or class."""
    return bool(code.co_flags & _CO_NEWLOCALS)


def lines_of(code: CodeType) -> list[int]:
    """The lines that have instructions."""
    return [line for _, _, line in code.co_lines() if line] or [code.co_firstlineno]


def discover(code: CodeType, frame: FrameType) -> str | None:
    """The project's file of code that runs for the first time."""
    filename = code.co_filename
    if code.co_name == "<module>":
        # pytest's cached bytecode keeps the old name of a folder that was moved or copied.
        actual = frame.f_globals.get("__file__")
        if type(actual) is str and os.path.basename(actual) == os.path.basename(filename):
            _moved[filename] = source_path(actual)
    path = _moved[filename] if filename in _moved else source_path(filename)
    # Code that is given to exec or eval is made for the occasion, as a template's is.
    if path is None and (is_function(code) or not filename.endswith(".py")):
        library_names.update(code.co_names)
        library_names.update(
            [text for text in code.co_consts if type(text) is str and text.isidentifier()]
        )
    return path


def _module_run_by(frame: FrameType) -> object:
    name = frame.f_globals.get("__name__")
    module = sys.modules.get(name) if type(name) is str else None
    try:
        return module if object.__getattribute__(module, "__dict__") is frame.f_globals else None
    except AttributeError:
        return None


def enter_module(frame: FrameType, path: str) -> None:
    """A module's body starts."""
    name = frame.f_globals.get("__name__")
    module = None if name == "__main__" else _module_run_by(frame)
    names.watch(module, path)
    log.note("name", path, "__spec__")
    if names.is_watched(module):
        survivors.share()
        importing.append((frame, path, log.begin("module", path, name, _active_threads() > 1)))
    else:
        # A script, or a module that only its loader holds: all of it is the work of its caller.
        log.note("name", path, "__dict__")


def leave_module(frame: FrameType) -> None:
    """A module's body has ended, perhaps by raising."""
    for entry in reversed(importing):
        if entry[0] is frame:
            _, path, scope = entry
            state.scan(path, frame.f_globals)
            # It may have put a module of its own class in its place, as lazy packages do.
            module = sys.modules.get(frame.f_globals.get("__name__", ""))
            if type(module) is not ModuleType:
                names.watch(module, path)
            if names.watchers.get(type(module), ("",))[0] != path:
                log.number_of("unwatched", path)
            importing.remove(entry)
            survivors.share(memos=False)
            log.end(scope)
            log.restart()
            return


def probe(frame: FrameType, probes: list[tuple[list[str], str, bool]]) -> None:
    """Look at what a statement is about to change."""
    for module, path, _ in importing[-1:]:
        state.scan(path, module.f_globals)
    for each in probes:
        state.probe(frame, *each)


def open_store(frame: FrameType, site: int, path: str, line: int, budget: int) -> bool:
    """Open a scope for work whose result is stored. Says whether to stop at this site again."""
    if frame in _storing:
        return True
    function = (path, line)
    count = _openings[site] = _openings.get(site, 0) + 1
    if count <= _CALLS_IN_EACH_TEST or _spent.get(function, 0) < budget:
        _spent[function] = _spent.get(function, 0) + (count > _CALLS_IN_EACH_TEST)
        _storing[frame] = log.begin("store", path, line)
        return True
    if budget and function not in _overflowing:
        # A memo too busy to follow call by call: all the rest of this test counts as beneath it.
        _overflowing.add(function)
        log.begin("store", path, line)
    return False


def close_store(frame: FrameType) -> None:
    """A function that may have opened a scope has ended."""
    if _storing and (scope := _storing.pop(frame, None)) is not None:
        log.end(scope)


def has_open_scopes() -> bool:
    """Whether the end of any frame matters."""
    return bool(importing or _storing)


def begin(*scope: object) -> int:
    """Open the scope of a test, a fixture or a collector."""
    _openings.clear()
    _overflowing.clear()
    return log.begin_timed(*scope)
