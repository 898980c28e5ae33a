"""Sees which names of the project's modules are read from outside them."""

from __future__ import annotations

import types
from contextlib import suppress
from importlib import import_module
from types import ModuleType
from typing import Any

import tevprober_log as log
from tevprober_places import RUNNER, asker, caller, module_of

_get, _resolve = object.__getattribute__, ModuleType.__getattribute__
_LAZY = getattr(types, "LazyImportType", None)

# These take a whole namespace only to handle names that they also ask for one by one.
_BULK_READERS = frozenset({"get_original", "_handle_fromlist", "exec_module", "_exec"})
# These take it as the globals of the methods that they write, which use none of its names.
_CLASS_MAKERS = frozenset({"dataclasses", "attr._make"})
_BOOKKEEPING = frozenset(
    f"__{name}__"
    for name in ["name", "file", "path", "loader", "package", "cached", "warningregistry"]
)

# Modules whose reads another observer accounts for, or that only search for clocks to replace.
replaced_readers: set[str] = {"freezegun.api"}

# Each watching class, with its module's file and namespace.
watchers: dict[type, tuple[str, dict[str, Any]]] = {}

_touched: list[set[str]] = []


def _forget() -> None:
    while _touched:
        _touched.pop().clear()


log.on_restart.append(_forget)


def _note_read(path: str, name: str) -> bool:
    """Log a read if it counts, and say whether it did."""
    frame = caller(2)
    if module_of(frame) in replaced_readers or asker() == RUNNER:
        return False
    if name == "__dict__" and module_of(frame) in _CLASS_MAKERS:
        return False
    if name == "__dict__" and frame.f_code.co_name in _BULK_READERS:
        if frame.f_code.co_name == "get_original":
            log.note("name", path, str(frame.f_locals.get("name")))
        return False
    log.note("name", path, name)
    if name not in frame.f_code.co_names and not name.startswith("__"):
        log.note("unspelled")
    return True


def is_watched(module: object) -> bool:
    """Whether the reads of a module are logged."""
    return type(module) in watchers


def watch(module: object, path: str) -> None:
    """Give a module a class that logs its reads."""
    base: Any = type(module)
    if not issubclass(base, ModuleType) or base in watchers:
        return
    namespace = _get(module, "__dict__")
    get = _get if base is ModuleType else base.__getattribute__
    seen: set[str] = set()
    polls = log.before_fact

    def read(self: ModuleType, name: str) -> object:
        if polls:
            polls[0]()
        if name not in seen:
            if name == "__class__":
                return base
            if name in _BOOKKEEPING or _note_read(path, name):
                if not seen:
                    _touched.append(seen)
                seen.add(name)
        value = get(self, name)
        return _resolve(self, name) if type(value) is _LAZY else value

    members: dict[str, object] = {
        "__slots__": (),
        "__module__": base.__module__,
        "__getattribute__": read,
        "__reduce__": lambda _: (import_module, (namespace["__name__"],)),
    }
    if base is ModuleType:
        # A module's own __getattr__ is then called from C, and sees its true caller.
        members["__getattr__"] = ModuleType.__getattribute__
    # A class that cannot be derived from or swapped leaves its module unwatched.
    with suppress(TypeError):
        watcher = type(base.__name__, (base,), members)
        object.__setattr__(module, "__class__", watcher)
        watchers[watcher] = (path, namespace)
