"""Sees which keys of the project's caches and registries are used."""

from __future__ import annotations

import sys
from collections.abc import Callable
from typing import Any

import tevprober_log as log


def _key_name(key: object) -> str | None:
    """A key as text that equal keys share in every process, if there is such a text."""
    if type(key) is str:
        return key
    if type(key) in (int, bool):
        return str(int(key))  # type: ignore[call-overload]
    if type(key) is tuple:
        parts = [_key_name(part) for part in key]
        return None if None in parts else repr(parts)
    return None


class KeyedDict(dict[Any, Any]):
    """A table that logs which of its keys are used, so that one entry need not stand for all."""

    __slots__ = ("home",)
    home: tuple[str, str]

    def __new__(cls, *args: Any, **kwargs: Any) -> Any:
        # Whatever copies a table by its class gets a plain one.
        return dict(*args, **kwargs)

    def __reduce_ex__(self, protocol: object) -> Any:
        return dict, (), None, None, iter(self.items())


def _logging(method: str, kinds: tuple[str, ...], keyed: bool) -> Callable[..., Any]:
    plain = getattr(dict, method)

    def logged(self: KeyedDict, /, *args: Any, **kwargs: Any) -> Any:
        key = _key_name(args[0]) if keyed and args else None
        for kind in kinds:
            log.note(kind, *self.home, key)
        if key is not None and not dict.__contains__(self, args[0]) and "get" in kinds:
            log.note("absent", *self.home)
        return plain(self, *args, **kwargs)

    return logged


for _methods, _kinds, _keyed in (
    ("__getitem__ __contains__ get", ("get",), True),
    ("__setitem__ __delitem__", ("set",), True),
    ("setdefault pop", ("get", "set"), True),
    ("__iter__ __reversed__ __len__ __repr__ __eq__ __ne__ __or__ __ror__", ("get",), False),
    ("keys values items copy", ("get",), False),
    ("update clear popitem __ior__", ("get", "set"), False),
):
    for _method in _methods.split():
        setattr(KeyedDict, _method, _logging(_method, _kinds, _keyed))


def key_tables(namespace: Any, path: str, names: list[str]) -> None:
    """Replace the named tables with logging ones, while they are empty and nothing holds them."""
    if type(namespace) is not dict:
        return
    for name in names:
        if type(namespace.get(name)) is dict and not namespace[name]:
            fresh: dict[str, dict[Any, Any]] = {name: {}}
            if sys.getrefcount(namespace[name]) == sys.getrefcount(fresh[name]):
                table = namespace[name] = dict.__new__(KeyedDict)
                table.home = (path, name)
                log.number_of("table", path, name)
