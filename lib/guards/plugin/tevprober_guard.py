"""Observes which files a guard test uses, and whether it fails in an import. PYTEST_DONT_REWRITE"""

from __future__ import annotations

import contextlib
import gc
import os
import sys
import time
import traceback
import warnings
from collections.abc import Generator
from typing import Any

import pytest
from tevprober_session import SETTINGS, emit, id_of

EDITED: list[str] = SETTINGS["guard_files"]
NAMES = tuple(map(os.path.basename, EDITED))

executed: set[str] = set()
opened: set[str] = set()
deselected: list[str] = []


def _note(path: object, files: set[str]) -> None:
    if isinstance(path, (str, bytes, os.PathLike)) and (name := os.fsdecode(path)).endswith(NAMES):
        files.add(os.path.abspath(name))


def _audit(event: str, arguments: tuple[Any, ...]) -> None:
    # An error here would be raised in the code under test.
    if event == "open":
        with contextlib.suppress(Exception):
            _note(arguments[0], opened)
    elif event == "exec":
        with contextlib.suppress(Exception):
            _note(arguments[0].co_filename, executed)


def _syntax_error(path: str) -> str | None:
    try:
        with open(path, "rb") as source, warnings.catch_warnings():
            warnings.simplefilter("ignore")
            compile(source.read(), os.path.basename(path), "exec", dont_inherit=True)
    except (SyntaxError, ValueError) as error:
        return f"{type(error).__name__}: {error}"
    return None


def _arose_in_import(error: BaseException) -> bool:
    return isinstance(error, ImportError) or any(
        frame.f_code.co_name == "<module>"
        and frame.f_globals.get("__name__") != "__main__"
        and frame.f_code.co_filename == getattr(frame.f_globals.get("__spec__"), "origin", None)
        for frame, _ in traceback.walk_tb(error.__traceback__)
    )


def _with_causes(error: BaseException | None) -> list[BaseException]:
    chain: dict[int, BaseException] = {}
    while error is not None and id(error) not in chain:
        chain[id(error)] = error
        error = error.__cause__
    return list(chain.values())


@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_makereport(
    item: pytest.Item, call: pytest.CallInfo[None]
) -> Generator[None, Any, None]:
    # Read afterwards, because pytest's unittest support fills it in during this hook.
    yield
    if call.excinfo and any(map(_arose_in_import, _with_causes(call.excinfo.value))):
        emit("guard_import_failure", id_of(item))


def pytest_deselected(items: list[pytest.Item]) -> None:
    if SETTINGS["guard_watch"]:
        deselected.extend(map(id_of, items))


@pytest.hookimpl(tryfirst=True)
def pytest_sessionfinish() -> None:
    for module in list(sys.modules.values()):
        # Plain attribute access would make a lazy module load itself.
        with contextlib.suppress(Exception):
            _note(object.__getattribute__(module, "__dict__").get("__file__"), executed)
    seen = {
        "executed": sorted(map(os.path.realpath, executed)),
        "opened": sorted(map(os.path.realpath, list(opened))),
        "search_path": [os.path.abspath(entry) for entry in sys.path],
        "standard_library": os.path.dirname(os.path.realpath(os.__file__)),
        "deselected": deselected,
    }
    unproven = [path for path in EDITED if path.endswith(".py") and path not in seen["executed"]]
    errors = {path: error for path in unproven if (error := _syntax_error(path))}
    emit("guard_seen", {**seen, "syntax_errors": errors})
    if not SETTINGS["guard_watch"]:
        # Every test has its result, and searching all objects for cycles is most of what is left.
        gc.freeze()


# The runner is still reading the tree until it removes this folder.
while os.path.exists(SETTINGS["guard_gate"]):
    time.sleep(0.002)

if SETTINGS["guard_watch"]:
    sys.addaudithook(_audit)
