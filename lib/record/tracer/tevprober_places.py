"""Tells the project's files from the others, and whose code is asking for something."""

from __future__ import annotations

import os
import sys
from functools import cache
from types import FrameType

import tevprober_log as log

# Bound now, because tests patch these.
_getcwd, _lstat, _readlink = os.getcwd, os.lstat, os.readlink
_normpath, _join, _isabs, _split = os.path.normpath, os.path.join, os.path.isabs, os.path.split

_STANDARD = _join(os.path.dirname(os.__file__), "")
_TRACER = _join(os.path.dirname(__file__), "")
_INSTALLED = tuple(f"{os.sep}{name}-packages{os.sep}" for name in ("site", "dist"))
_SYMLINK = 0o120000
_MAX_LINKS = 40

# These work for pytest, not for a test: what they read says nothing about any result.
_RUNNER = frozenset({"_pytest", "pluggy", "xdist", "execnet", "coverage", "pytest_cov"})
_FOR_TESTS = frozenset(f"_pytest.{m}" for m in ("doctest", "monkeypatch", "outcomes", "pytester"))

PROJECT, LIBRARY, RUNNER, STANDARD = "project", "library", "runner", "standard"


@cache
def _real(path: str, links: int = 0) -> str:
    """As os.path.realpath, which would call back into whatever a test has patched."""
    folder, name = _split(path)
    if not name:
        return path
    path = _normpath(_join(_real(folder, links), name))
    try:
        if links < _MAX_LINKS and _lstat(path).st_mode & 0o170000 == _SYMLINK:
            return _real(_join(_split(path)[0], _readlink(path)), links + 1)
    except (OSError, ValueError):
        pass
    return path


def installed_part(path: str) -> str | None:
    """The path below site-packages, if it is there."""
    for mark in _INSTALLED:
        if mark in path:
            return path.rpartition(mark)[2].replace(os.sep, "/")
    return None


def _source_of_copy(path: str, part: str) -> str | None:
    folder: str | None = log.SETTINGS["packages"].get(part.partition("/")[0])
    if folder is None or "__pycache__" in part:
        return None
    log.number_of("copy", folder + part, path)
    return folder + part


def _relative(path: str) -> str | None:
    root: str = log.SETTINGS["root"]
    inside = _join(path, "").startswith(_join(root, ""))
    # Only what follows the root counts: the root itself may lie in a site-packages.
    part = installed_part(path[len(root) :] if inside else path)
    if part is not None:
        return _source_of_copy(path, part)
    if path.startswith((_STANDARD, _TRACER)) or "__pycache__" in path:
        return None
    if inside:
        return path[len(root) + 1 :].replace(os.sep, "/")
    folder, steps = root, ""
    for _ in range(log.SETTINGS["depth"]):
        folder, steps = _split(folder)[0], steps + "../"
        if path.startswith(_join(folder, "")):
            return steps + path[len(_join(folder, "")) :].replace(os.sep, "/")
    return None


@cache
def _project_paths(path: str) -> tuple[str, ...]:
    found = (_relative(_real(path)), _relative(_normpath(path)))
    return tuple({step: None for step in found if step is not None})


def project_paths(path: str) -> tuple[str, ...]:
    """A path from the root with its links followed, then as written. Empty if it is outside."""
    try:
        return _project_paths(path if _isabs(path) else _join(_getcwd(), path))
    except OSError:
        return ()


@cache
def source_path(filename: str) -> str | None:
    """The project's file that code was compiled from."""
    paths = () if filename.startswith("<") else project_paths(filename)
    return paths[0] if paths else None


@cache
def _owner(filename: str, module: str) -> str:
    if source_path(filename) is not None:
        return PROJECT
    # pytest's own kind of path is a tool like pathlib's, which acts for whoever uses it.
    if module.startswith(("_pytest._py.", "_pytest.legacypath")):
        return STANDARD
    is_plugin = module.startswith("tevprober_") and not filename.startswith(_TRACER)
    if module.partition(".")[0] in _RUNNER or is_plugin:
        return LIBRARY if module in _FOR_TESTS else RUNNER
    # As a decorator, a patch acts for a test while only pytest is beneath it.
    if module == "unittest.mock":
        return LIBRARY
    if installed_part(filename) is None and filename.startswith((_STANDARD, _TRACER, "<frozen")):
        return STANDARD
    return LIBRARY


def caller(depth: int) -> FrameType:
    """As sys._getframe, but the outermost frame where C code has called from no deeper."""
    frame = sys._getframe(1)
    for _ in range(depth):
        frame = frame.f_back or frame
    # The stand-in for getattr acts for whoever called it.
    return (frame.f_back or frame) if module_of(frame) == "tevprober_lookups" else frame


def module_of(frame: FrameType) -> str:
    """The name of the module that a frame runs in."""
    name = frame.f_globals.get("__name__")
    return name if type(name) is str else ""


def owner_of(frame: FrameType) -> str:
    """Whose code a frame runs."""
    return _owner(frame.f_code.co_filename, module_of(frame))


def asker(exempt: tuple[str, ...] = ()) -> str:
    """Whose code called into the standard library. An `exempt` module on the way is the runner."""
    frame: FrameType | None = caller(2)
    while frame is not None:
        if exempt and module_of(frame).startswith(exempt):
            return RUNNER
        owner = owner_of(frame)
        if owner != STANDARD:
            return owner
        frame = frame.f_back
    return STANDARD


def library_is_loading() -> bool:
    """Whether a library is being imported, with none of the project's code beneath it."""
    frame: FrameType | None = sys._getframe(1)
    while frame is not None and owner_of(frame) != PROJECT:
        if frame.f_code.co_name == "<module>" and module_of(frame) != "__main__":
            return module_of(frame) in sys.modules
        frame = frame.f_back
    return False
