"""Follows child processes: a fork keeps the tracer, and a new Python loads it as it starts."""

from __future__ import annotations

import os
import subprocess
import sys
import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from types import FrameType
from typing import Any

import tevprober_log as log
from tevprober_files import audit_handlers
from tevprober_places import PROJECT, library_is_loading, module_of, owner_of

TOKEN = "TEVPROBER_TRACE"
_putenv, _unsetenv, _environment = os.putenv, os.unsetenv, os.environ
# The position of `env` in subprocess's own call, on every system.
_ENV_ARGUMENT = 6
# The tokens of a process that is pytest itself, and of one that only forks others.
PYTEST, SERVER = "pytest", "server"
_MORE_PYTEST = ("execnet", "tevprober_supervisor")
_FORK_SERVER = "multiprocessing.forkserver"
# These start processes that run none of the project's code.
_INCIDENTAL = ("platform", "ctypes.util", "multiprocessing.resource_tracker")

_starting = threading.local()
_fork_token = ""


def _announce() -> str:
    """Log a child that is about to start, and give its token; "" if it concerns no test."""
    frame: FrameType | None = sys._getframe(1)
    while frame is not None and owner_of(frame) != PROJECT:
        module = module_of(frame)
        if module.startswith(_MORE_PYTEST):
            return PYTEST
        if module.startswith(_INCIDENTAL):
            return ""
        if module == _FORK_SERVER and frame.f_code.co_name == "ensure_running":
            return f"{log.name}.{SERVER}"
        frame = frame.f_back
    if library_is_loading():
        return ""
    token = log.new_token()
    log.note("child", token, frame is not None)
    return token


def _is_python(program: str, variables: Mapping[Any, Any], folder: Any) -> bool:
    if os.path.basename(program).lower().startswith(("python", "pypy")):
        return True
    folders = [folder or ""] if os.path.dirname(program) else os.get_exec_path(variables)
    for candidate in folders:
        try:
            with open(os.path.join(candidate, program), "rb") as file:
                start = file.readline(1024)
        except OSError:
            continue
        return start.startswith(b"#!") and b"python" in start
    return False


def _tracing(token: str, variables: Mapping[Any, Any]) -> dict[str, str]:
    folder = os.path.dirname(__file__)
    earlier = variables.get("PYTHONPATH")
    return {
        TOKEN: f"{token} {folder}",
        "PYTHONPATH": folder if earlier is None else folder + os.pathsep + earlier,
    }


@contextmanager
def _inherited(extra: Mapping[str, str]) -> Iterator[None]:
    """Set variables for a child without the tests seeing them in os.environ."""
    _starting.active = True
    for name, value in extra.items():
        _putenv(name, value)
    try:
        yield
    finally:
        _starting.active = False
        for name in extra:
            if name in _environment:
                _putenv(name, _environment[name])
            else:
                _unsetenv(name)


def _follow_subprocess() -> None:
    popen: Any = subprocess.Popen
    execute = popen._execute_child

    def followed(self: object, *arguments: Any) -> object:
        extra: dict[str, str] = {}
        command, executable, _, _, _, folder, variables = arguments[: _ENV_ARGUMENT + 1]
        if token := _announce():
            words = [command] if isinstance(command, (str, bytes, os.PathLike)) else command
            chosen = _environment if variables is None else variables
            if isinstance(words, (list, tuple)) and words:
                program = os.fsdecode(executable or words[0])
                if _is_python(program, chosen, folder and os.fsdecode(folder)):
                    extra = _tracing(token, chosen)
        if variables is not None and extra:
            variables, extra = {**variables, **extra}, {}
        with _inherited(extra):
            before, after = arguments[:_ENV_ARGUMENT], arguments[_ENV_ARGUMENT + 1 :]
            return execute(self, *before, variables, *after)

    popen._execute_child = followed


def _follow_multiprocessing() -> None:
    """It starts Python through this function, not through subprocess."""
    owner, name = (
        (sys.modules["_winapi"], "CreateProcess")
        if os.name == "nt"
        else (sys.modules["_posixsubprocess"], "fork_exec")
    )
    create = getattr(owner, name)

    def followed(*arguments: Any) -> object:
        if getattr(_starting, "active", False):
            return create(*arguments)
        token = _announce()
        with _inherited(_tracing(token, _environment) if token else {}):
            return create(*arguments)

    setattr(owner, name, followed)


def _on_unfollowed(_: object) -> None:
    if not getattr(_starting, "active", False):
        _announce()


def _before_fork() -> None:
    global _fork_token
    _fork_token = "" if getattr(_starting, "active", False) else _announce()
    # The child's log leans on the definitions so far.
    log.flush()


def start(restart: Callable[[str, str], None], finish: Callable[[], None]) -> None:
    """Start following children. A fork calls `restart`, and any child `finish` as it exits."""
    _follow_subprocess()
    _follow_multiprocessing()
    for event in ("os.system", "os.posix_spawn", "os.spawn", "os.exec", "os.startfile"):
        audit_handlers[event] = _on_unfollowed
    if hasattr(os, "register_at_fork"):
        os.register_at_fork(
            before=_before_fork,
            after_in_child=lambda: restart(_fork_token, log.name),
        )
    leave = os._exit

    def finish_and_leave(status: int) -> Any:
        try:
            finish()
        finally:
            leave(status)

    os._exit = finish_and_leave
