"""Starts and finishes all the observers, in pytest or in one of its children."""

from __future__ import annotations

import atexit
import json
import os
import sys
from collections.abc import Callable
from types import ModuleType

import tevprober_calls as calls
import tevprober_children as children
import tevprober_django as django
import tevprober_files as files
import tevprober_frames as frames
import tevprober_lines as lines
import tevprober_log as log
import tevprober_lookups as lookups
import tevprober_names as names
import tevprober_survivors as survivors
from tevprober_places import project_paths, source_path

_check: Callable[[], bool] = calls.check
_finished = False


def is_following() -> bool:
    """Whether the project's code is still being followed."""
    return _check()


def project_modules() -> list[tuple[ModuleType, str]]:
    """The loaded modules that come from the project, with their files."""
    found = []
    for module in list(sys.modules.values()):
        if issubclass(type(module), ModuleType):
            file = object.__getattribute__(module, "__dict__").get("__file__")
            if type(file) is str and (path := source_path(file)) is not None:
                found.append((module, path))
    return found


def finish() -> None:
    """End the log."""
    global _finished
    if _finished:
        return
    _finished = True
    survivors.report(last=True)
    for _, path in project_modules():
        if not path.endswith(".py"):
            log.number_of("extension", path)
    for entry in sys.path:
        for path in project_paths(entry or ".")[:1] if type(entry) is str else ():
            log.number_of("root", path)
    log.define("library names", sorted(frames.library_names))
    log.finish(is_following())


def _restart_in_fork(token: str, parent: str) -> None:
    global _finished
    _finished = False
    survivors.forget()
    log.start(token, parent)


def start(token: str) -> None:
    """Start tracing this process, unless that has begun."""
    global _check
    if log.SETTINGS:
        return
    with open(os.path.join(os.path.dirname(__file__), "settings.json"), "rb") as file:
        log.SETTINGS.update(json.load(file))
    log.start(token)
    for module, path in project_modules():
        if object.__getattribute__(module, "__dict__").get("__name__") != "__main__":
            log.number_of("unseen", path)
            names.watch(module, path)
    files.start()
    django.start()
    survivors.start()
    if log.SETTINGS["second"]:
        lookups.start()
    children.start(_restart_in_fork, finish)
    atexit.register(finish)
    if lines.start():
        _check = lines.check
    else:
        calls.start()
