"""Bounds a planted fault's processor time and memory, and says which files a suite used."""

import contextlib
import math
import os
import sys
from typing import Any

import pytest
from tevprober_session import SETTINGS, emit

GIBIBYTE = 1024**3


def set_limit(name: str, soft: int) -> None:
    """Sets a limit where the system has it. Elsewhere the session's time limit must do."""
    if sys.platform != "win32":
        import resource

        which = getattr(resource, name)
        with contextlib.suppress(ValueError, OSError):
            resource.setrlimit(which, (soft, resource.getrlimit(which)[1]))


class Watch:
    """Times each step of a session: its collection, a test, or its end."""

    def __init__(self) -> None:
        self.opened: set[str] = set()
        self.longest = 0.0
        self.started = 0.0

    def note_open(self, event: str, args: tuple[Any, ...]) -> None:
        if event == "open" and isinstance(args[0], str):
            self.opened.add(args[0])

    def begin_step(self) -> None:
        times = os.times()
        now = sum(times[:4])
        self.longest = max(self.longest, now - self.started)
        self.started = now
        # Processor time, unlike the clock's, does not depend on how busy the machine is.
        if "step_seconds" in SETTINGS:
            set_limit("RLIMIT_CPU", math.ceil(sum(times[:2]) + SETTINGS["step_seconds"]))

    def report(self) -> None:
        modules = {}
        for name, module in list(sys.modules.items()):
            # Asking a lazy module for an attribute would load it.
            try:
                file = object.__getattribute__(module, "__dict__").get("__file__")
            except AttributeError:
                continue
            if isinstance(file, str) and name.partition(".")[0] not in sys.stdlib_module_names:
                modules[name] = os.path.realpath(file)
        usage = {
            "modules": modules,
            "opened": [os.path.abspath(path) for path in list(self.opened)],
            "search_path": [os.path.realpath(path) for path in sys.path if isinstance(path, str)],
            "longest_step_seconds": self.longest,
        }
        emit("audit_usage", usage)


WATCH = Watch()
if sys.platform != "win32":
    MEMORY = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
    set_limit("RLIMIT_DATA", max(4 * GIBIBYTE, MEMORY // 4))
set_limit("RLIMIT_CORE", 0)
WATCH.begin_step()
if SETTINGS.get("usage"):
    sys.addaudithook(WATCH.note_open)


@pytest.hookimpl(tryfirst=True)
def pytest_runtest_logstart() -> None:
    WATCH.begin_step()


@pytest.hookimpl(tryfirst=True)
def pytest_sessionfinish() -> None:
    WATCH.begin_step()
    if SETTINGS.get("usage"):
        WATCH.report()
