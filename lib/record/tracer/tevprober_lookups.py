"""Sees what only a stand-in can: attributes asked for by a computed name, and signal handlers.

A test could tell the stand-ins from the real things, so only the second pass has them.
"""

from __future__ import annotations

import builtins
import sys
from collections.abc import Callable
from types import FunctionType, MethodType
from typing import Any

import tevprober_log as log
from tevprober_names import watchers
from tevprober_places import PROJECT, RUNNER, caller, owner_of, source_path

_seen: set[str] = set()


def _observed(function: Callable[..., Any]) -> Callable[..., Any]:
    polls, changes = log.before_fact, function.__name__ in ("setattr", "delattr")

    def observed(owner: object, name: Any, /, *rest: object) -> Any:
        if type(name) is str and (polls or name not in _seen) and owner_of(caller(1)) != RUNNER:
            log.note("looked up", name)
            _seen.add(name)
        if changes and type(owner) in watchers and owner_of(caller(1)) == PROJECT:
            log.note("set name", watchers[type(owner)][0], str(name))
        return function(owner, name, *rest)

    # A pickled method names the function that finds it again.
    observed.__module__, observed.__qualname__ = "builtins", function.__name__
    observed.__name__ = function.__name__
    return observed


def _follow_signals() -> None:
    signals: Any = sys.modules["_signal"]
    install = signals.signal

    def followed(number: int, handler: Any) -> object:
        function = handler.__func__ if type(handler) is MethodType else handler
        file = function.__globals__.get("__file__") if type(function) is FunctionType else None
        if type(file) is not str or source_path(file) is None:
            return install(number, handler)
        # A signal can arrive while the tracer itself is running, when no code is followed.
        return install(number, lambda *arguments: sys.call_tracing(handler, arguments))

    signals.signal = followed


def start() -> None:
    """Put the stand-ins in place."""
    log.on_restart.append(_seen.clear)
    for name in ("getattr", "hasattr", "setattr", "delattr"):
        vars(builtins)[name] = _observed(vars(builtins)[name])
    _follow_signals()
