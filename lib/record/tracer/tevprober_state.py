"""Sees where a statement stores things: in a module, in a class, or in an object that lasts."""

from __future__ import annotations

import contextlib
import gc
import sys
import weakref
from abc import ABCMeta
from collections.abc import Callable, Mapping
from itertools import islice
from types import FrameType, FunctionType, MemberDescriptorType, ModuleType
from typing import Any, Generic

import tevprober_log as log
from tevprober_names import watchers

_MISSING = object()
_CONSTRUCTORS = frozenset({"__init__", "__post_init__"})
_CONSTRUCTOR_DEPTH = 6
# pytest keeps an object of these classes for each test, which no other test sees.
_ONE_TEST = {"_pytest.nodes": "Item", "unittest.case": "TestCase"}
_CONSTANT = frozenset({str, bytes, int, float, bool, tuple, frozenset, type(None)})

# Where each of the project's module and class values lives: namespace, key, file, top-level name.
_homes: dict[int, list[tuple[Mapping[str, Any], str, str, str]]] = {}
_scanned: dict[int, int] = {}
_pending: list[tuple[weakref.ref[object], int, str]] = []

_class_members: Callable[[type], Mapping[str, Any]] = type.__dict__["__dict__"].__get__
_class_order: Callable[[type], tuple[type, ...]] = type.__dict__["__mro__"].__get__


def _is_class(value: object) -> bool:
    # isinstance would wake a lazy proxy, by asking for its __class__.
    return issubclass(type(value), type)


def _is_unnoticed(derived: type) -> bool:
    """Whether no metaclass or hook heard of a class as it was made."""
    return type(derived) in (type, ABCMeta) and not any(
        "__init_subclass__" in _class_members(base)
        for base in _class_order(derived)[1:-1]
        if base is not Generic
    )


def _add_home(namespace: Mapping[str, Any], key: str, value: Any, path: str, name: str) -> None:
    if type(value) not in _CONSTANT and not issubclass(type(value), (FunctionType, ModuleType)):
        _homes.setdefault(log.identity(value), []).append((namespace, key, path, name))


def scan(path: str, namespace: dict[str, Any]) -> None:
    """Learn the values that a module has gained since the last call."""
    known = _scanned.get(log.identity(namespace), 0)
    if known == len(namespace):
        return
    _scanned[log.identity(namespace)] = len(namespace)
    for name, value in list(islice(namespace.items(), known, None)):
        if type(name) is not str or name == "__builtins__":
            continue
        if not _is_class(value):
            _add_home(namespace, name, value, path, name)
        elif (members := _class_members(value)).get("__module__") == namespace.get("__name__"):
            if _is_unnoticed(value):
                log.number_of("unnoticed", path, name)
            for key, member in members.items():
                _add_home(members, key, member, path, name)


def _attribute(owner: Any, name: str) -> object:
    """An attribute, found without running any of the project's code."""
    if _is_class(owner):
        namespaces = [_class_members(base) for base in _class_order(owner)]
    else:
        namespaces = [_class_members(base) for base in _class_order(type(owner))]
        with contextlib.suppress(AttributeError):
            namespaces.insert(0, object.__getattribute__(owner, "__dict__"))
    if name == "__class__":
        return type(owner)
    if name == "__dict__":
        return owner
    for namespace in namespaces:
        if name in namespace:
            found = namespace[name]
            if type(found) is MemberDescriptorType and not _is_class(owner):
                try:
                    return found.__get__(owner)
                except AttributeError:
                    break
            # A model's field or relation stands for a value that the instance holds.
            if not _is_class(owner) and type(found).__module__.startswith("django.db.models."):
                break
            return found
    return _MISSING


def _note_home(value: Any, attribute: str) -> bool:
    """Log the names that hold a value, and say whether there are any."""
    if type(value) in watchers:
        log.note("store", watchers[type(value)][0], attribute)
        return True
    if type(value) is FunctionType or _is_class(value):
        members = _class_members(value) if _is_class(value) else {"__module__": value.__module__}
        module = members.get("__module__")
        home = watchers.get(type(sys.modules.get(module))) if type(module) is str else None
        name = type.__getattribute__(value, "__qualname__") if _is_class(value) else None
        name = name or value.__qualname__
        if home is None or "<" in name:
            return False
        log.note("store", home[0], name.partition(".")[0])
        return True
    found = False
    for namespace, key, path, name in _homes.get(log.identity(value), ()):
        if namespace.get(key) is value:
            log.note("store", path, name)
            found = True
    return found


def _is_for_one_test(base: type) -> bool:
    module = _class_members(base).get("__module__")
    return type(module) is str and _ONE_TEST.get(module) == base.__name__


def _is_private(value: object, frame: FrameType | None) -> bool:
    """Whether an object is one test's own, or reaches others only as its maker's result."""
    if type(value) is FunctionType:
        return True
    if not _is_class(value) and any(map(_is_for_one_test, _class_order(type(value)))):
        return True
    for _ in range(_CONSTRUCTOR_DEPTH):
        if frame is None:
            break
        if frame.f_code.co_name in _CONSTRUCTORS and frame.f_locals.get("self") is value:
            return True
        frame = frame.f_back
    return False


def probe(frame: FrameType, chain: list[str], attribute: str) -> None:
    """Log where the object lives that a statement is about to change."""
    steps = [frame.f_locals.get(chain[0], _MISSING)]
    for name in chain[1:]:
        if steps[-1] is not _MISSING:
            steps.append(_attribute(steps[-1], name))
    if type(steps[-1]) is KeyedDict:
        return
    lasting = None
    for depth in reversed(range(len(steps))):
        step = steps[depth]
        if step is _MISSING or type(step) in _CONSTANT:
            continue
        if _note_home(step, chain[depth + 1] if depth + 1 < len(chain) else attribute):
            return
        if lasting is None and type(step).__weakrefoffset__:
            lasting = step
    if lasting is not None and not _is_private(lasting, frame):
        _pending.append((weakref.ref(lasting), log.position() - 1, attribute))


def forget_the_dead() -> None:
    """Drop probes whose objects are gone."""
    _pending[:] = [entry for entry in _pending if entry[0]() is not None]


def report_survivors(last: bool = False) -> None:
    """Log the probes whose objects are still alive, and whether garbage was collected first."""
    forget_the_dead()
    sure = last or log.SETTINGS["second"]
    if _pending and sure:
        gc.collect()
        forget_the_dead()
        if not last:
            # What has survived is not searched again, which keeps each collection short.
            gc.freeze()
    for _, position, attribute in _pending:
        log.define("lasted", position, attribute, sure)
    _pending.clear()


def forget_probes() -> None:
    """For a forked child, in whose log the parent's positions mean nothing."""
    _pending.clear()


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
