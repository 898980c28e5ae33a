"""Sees the files, folders, variables and modules that code asks for, found or not."""

from __future__ import annotations

import functools
import linecache
import os
import sys
from collections.abc import Callable
from stat import S_ISDIR
from types import FunctionType
from typing import Any

import tevprober_log as log
from tevprober_places import PROJECT, RUNNER, asker, caller, module_of, project_paths, source_path

_fspath, _fsdecode, _stat = os.fspath, os.fsdecode, os.stat

# What these read is no data: source for messages, and the versions of installed packages.
_EXEMPT = ("linecache", "importlib.metadata", "importlib_metadata", "zipimport")
_SHOWING_SOURCE = ("warnings", "_py_warnings", "doctest", "asyncio", "tracemalloc")
_IMPORTERS = ("importlib._bootstrap", "_frozen_importlib")
# These call stat only to learn whether something is there.
_EXISTENCE = frozenset(
    [
        "exists",
        "lexists",
        "isfile",
        "isdir",
        "islink",
        "is_file",
        "is_dir",
        "is_symlink",
        "realpath",
        "_joinrealpath",
        "resolve",
        "check_eloop",
        "samefile",
        "getsourcefile",
        "getmodule",
    ]
)

audit_handlers: dict[str, Callable[[tuple[Any, ...]], None]] = {}


def note_path(kind: str, target: Any, exempt: tuple[str, ...] = _EXEMPT) -> None:
    """Log a use of a path, if it is the project's and not the runner's doing."""
    if type(target) is not str:
        if not isinstance(target, (str, bytes, os.PathLike)) or "mock" in type(target).__module__:
            return
        target = str.__str__(_fsdecode(_fspath(target)))
    paths = project_paths(target)
    if paths and asker(exempt) != RUNNER:
        for path in paths:
            log.note(kind, path)


def _by_importer() -> bool:
    return module_of(caller(3)).startswith(_IMPORTERS)


def _is_folder(target: Any) -> bool:
    try:
        return S_ISDIR(_stat(target).st_mode)
    except OSError:
        return False


def _on_callback(_: object) -> None:
    """No tracer sees the code that runs inside another's callback."""
    if asker() == PROJECT:
        log.note("displaced")


def _on_open(arguments: tuple[Any, ...]) -> None:
    target, mode, flags = arguments
    is_code = type(target) is str and target.endswith((".py", ".pyc"))
    # pkgutil.get_data reads through the importer too.
    if is_code and _by_importer() and caller(3).f_code.co_name != "get_data":
        return
    access = (flags or 0) & (os.O_WRONLY | os.O_RDWR)
    if (access != os.O_WRONLY and not flags & os.O_TRUNC) or flags & os.O_APPEND:
        note_path("read", target)
    if access:
        note_path("write", target)
    elif mode is None and _is_folder(target):
        # What is then opened or listed through the descriptor has no path that can be seen.
        note_path("below", target)


def _on_list(arguments: tuple[Any, ...]) -> None:
    if not _by_importer():
        note_path("list", "." if arguments[0] is None else arguments[0])


def _on_connect(arguments: tuple[Any, ...]) -> None:
    target = arguments[0]
    if type(target) is str and target.startswith("file:"):
        target = target[len("file:") :].partition("?")[0]
    if target not in ("", ":memory:"):
        note_path("read", target)


def _on_use(arguments: tuple[Any, ...]) -> None:
    note_path("read", arguments[0])


def _on_inspection(function: FunctionType) -> None:
    """A function's code or defaults are read, as they are to learn its signature."""
    file = function.__globals__.get("__file__")
    if type(file) is not str or (path := source_path(file)) is None:
        return
    # Reading the code here is heard of as well.
    if caller(2).f_globals is not globals() and asker() != RUNNER:
        log.note("inspected", path, function.__code__.co_firstlineno)


def _on_audit(event: str, arguments: tuple[Any, ...]) -> None:
    if event == "object.__getattr__":
        if type(arguments[0]) is FunctionType:
            _on_inspection(arguments[0])
    elif event in audit_handlers:
        try:
            audit_handlers[event](arguments)
        except Exception:
            # Raising here would fail the call that is only being watched.
            log.note("displaced")


class _Observed:
    """Stands in for a function that raises no audit event. As that, it binds to no instance."""

    def __init__(self, function: Callable[..., Any], kind: str | None) -> None:
        functools.update_wrapper(self, function)
        self._function = function
        self._kind = kind

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        kind = self._kind
        if kind is None:
            frame = caller(1)
            if frame.f_code.co_name in ("stat", "lstat") and frame.f_back:
                frame = frame.f_back
            kind = "exists" if frame.f_code.co_name in _EXISTENCE else "read"
        note_path(kind, args[0] if args else kwargs.get("path"))
        return self._function(*args, **kwargs)

    def __reduce__(self) -> str:
        return str(self._function.__name__)


def _observe(owner: Any, name: str, kind: str | None) -> None:
    function = getattr(owner, name, None)
    if type(function) is not type(len):
        return
    observed = _Observed(function, kind)
    observed.__module__ = getattr(owner, "__name__", "os")
    setattr(owner, name, observed)
    for support in ("dir_fd", "fd", "follow_symlinks", "effective_ids"):
        if function in (functions := getattr(os, f"supports_{support}")):
            functions.add(observed)


def _observe_paths() -> None:
    import glob
    import pathlib

    # Some versions of pathlib and glob keep their own references.
    holders = [os, getattr(pathlib, "_NormalAccessor", None), getattr(glob, "_StringGlobber", None)]
    for holder in holders:
        _observe(holder, "stat", None)
        _observe(holder, "lstat", "exists")
        _observe(holder, "lexists", "exists")
    _observe(os, "access", "read")
    _observe(os, "readlink", "read")
    # On Windows these are written in C.
    for name in ("exists", "lexists", "isfile", "isdir", "islink"):
        _observe(os.path, name, "exists")


def _observe_source() -> None:
    getlines = linecache.getlines

    @functools.wraps(getlines)
    def observed(filename: str, *args: Any, **kwargs: Any) -> list[str]:
        if type(filename) is str and not filename.startswith("<"):
            note_path("read", filename, _SHOWING_SOURCE)
        return getlines(filename, *args, **kwargs)

    linecache.getlines = observed


def _observe_variables() -> None:
    table: Any = type(os.environ)
    get = table.__getitem__

    def observed(self: object, key: Any) -> object:
        if type(key) is str or type(key) is bytes:
            log.note("variable", _fsdecode(key))
        return get(self, key)

    table.__getitem__ = observed


class MissingModules:
    """The last finder on sys.meta_path, which hears of every import that fails."""

    names: set[str] = set()  # noqa: RUF012

    @classmethod
    def find_spec(cls, name: str, *_: object, **__: object) -> None:
        cls.names.add(name)
        log.note("missing", name)


def start() -> None:
    """Start observing."""
    audit_handlers.update(
        {
            "open": _on_open,
            "os.listdir": _on_list,
            "os.scandir": _on_list,
            "sqlite3.connect": _on_connect,
            "ctypes.dlopen": _on_use,
            "shutil.copyfile": _on_use,
            "os.link": _on_use,
            "sys.setprofile": _on_callback,
            "sys.settrace": _on_callback,
            "os.chdir": lambda arguments: note_path("exists", arguments[0]),
        }
    )
    _observe_paths()
    _observe_source()
    _observe_variables()
    sys.meta_path.append(MissingModules)
    sys.addaudithook(_on_audit)
