"""Sees where a statement stores things: in a module, in a class, or in an object that lasts."""

from __future__ import annotations

import contextlib
import sys
from abc import ABCMeta
from collections.abc import Callable, Mapping
from itertools import islice
from types import FrameType, FunctionType, MemberDescriptorType, ModuleType
from typing import Any, Generic

import tevprober_log as log
import tevprober_survivors as survivors
from tevprober_names import watchers
from tevprober_tables import KeyedDict

_MISSING = object()
_CONSTRUCTORS = frozenset({"__init__", "__post_init__"})
_CONSTRUCTOR_DEPTH = 6
# pytest keeps an object of these classes for each test, which no other test sees.
_ONE_TEST = {"_pytest.nodes": "Item", "unittest.case": "TestCase"}
_CONSTANT = frozenset({str, bytes, int, float, bool, tuple, frozenset, type(None)})

# Where each of the project's module and class values lives: namespace, key, file, top-level name.
_homes: dict[int, list[tuple[Mapping[str, Any], str, str, str]]] = {}
_scanned: dict[int, int] = {}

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
    if type(value) is FunctionType or any(map(_is_for_one_test, _class_order(type(value)))):
        return True
    for _ in range(_CONSTRUCTOR_DEPTH):
        if frame is None:
            break
        if frame.f_code.co_name in _CONSTRUCTORS and frame.f_locals.get("self") is value:
            return True
        frame = frame.f_back
    return False


def probe(frame: FrameType, chain: list[str], attribute: str, memo: bool) -> None:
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
        survivors.watch(lasting, attribute, memo)
