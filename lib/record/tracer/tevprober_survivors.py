"""Sees which of the objects that a test changed are still there after it.

The first pass gives the verdict, so it leaves the garbage collector alone and only guesses. The
second freezes all that is alive between tests. That keeps a collection after each test short, and
tells the objects that a test made from those that it was given.
"""

from __future__ import annotations

import gc
import weakref

import tevprober_log as log

_TESTS_BETWEEN_SWEEPS = 64

# Each object, the place in the log of the line that changed it, the attribute, and if it is a memo.
_pending: list[tuple[weakref.ref[object], int, str, bool]] = []
_tests = 0


def watch(value: object, attribute: str, memo: bool) -> None:
    """The line that was logged last changes this object."""
    _pending.append((weakref.ref(value), log.position() - 1, attribute, memo))


def forget() -> None:
    """For a forked child, in whose log the parent's positions mean nothing."""
    _pending.clear()


def _sweep() -> None:
    _pending[:] = [entry for entry in _pending if entry[0]() is not None]


def _log_lasting(sure: bool, memos: bool = True) -> None:
    _sweep()
    new = set(map(log.identity, gc.get_objects())) if sure and _pending else ()
    for reference, position, attribute, memo in _pending:
        # What was made here reaches others only as a result, unless they look it up first.
        if (memo and memos) or log.identity(reference()) not in new:
            log.define("lasted", position, attribute, sure)
    _pending.clear()


def share(memos: bool = True) -> None:
    """Any later test may be given what exists. An import answers for the memos that it filled."""
    if log.SETTINGS["second"]:
        _log_lasting(True, memos)
        gc.freeze()


def report(last: bool = False) -> None:
    """Log the changes to objects that are still alive."""
    second = log.SETTINGS["second"]
    if second or (last and _pending):
        gc.collect()
    _log_lasting(second)
    if second:
        gc.unfreeze() if last else gc.freeze()


def start() -> None:
    """Mark each collection in the log: the finalizers that it runs are no work of the session's."""
    marks = {phase: log.number_of("collecting", phase == "start") for phase in ("start", "stop")}
    gc.callbacks.append(lambda phase, _: log.append(marks[phase]))


def end_test() -> None:
    """A test has ended."""
    global _tests
    _tests += 1
    if log.SETTINGS["second"]:
        report()
    elif _tests % _TESTS_BETWEEN_SWEEPS == 0:
        _sweep()
