"""Reports what pytest says about each test, from the process that runs it."""

from __future__ import annotations

import contextlib
import json
import os
from collections.abc import Callable
from json.encoder import encode_basestring_ascii as quote
from typing import Any

import pytest
from tevprober_session import id_of, send, send_line

TEXT_LIMIT = 64 * 1024
TEXT_BUDGET = 16 * 1024 * 1024
PASSED = ["setup passed", "call passed", "teardown passed"]
PASSED_LINE = f'{{"type":"end","id":%s,"phases":{json.dumps(PASSED)},"seconds":%.6f}}'
CUT = "... cut by tevprober ...\n"


def _join_ends(head: bytes, tail: bytes) -> bytes:
    """Keep whole lines only: half of a secret could no longer be recognised and redacted."""
    return head[: head.rfind(b"\n") + 1] + CUT.encode() + tail.partition(b"\n")[2]


def _clip(text: str) -> str:
    if len(text) <= TEXT_LIMIT:
        return text
    half = TEXT_LIMIT // 2
    head, tail = (part.encode(errors="replace") for part in (text[:half], text[-half:]))
    return _join_ends(head, tail).decode()


def bound_capture(config: pytest.Config, limit: int) -> None:
    """Leave the middle of huge captured output out when pytest reads it into memory."""
    manager = config.pluginmanager.getplugin("capturemanager")
    # pytest has no public way to its spool files. Without them, output is merely not cut.
    capture = getattr(manager, "_global_capturing", None)
    for name in ("out", "err"):
        with contextlib.suppress(AttributeError):
            _bound_reads(getattr(capture, name).tmpfile.buffer, limit)


def _bound_reads(spool: Any, limit: int) -> None:
    read: Callable[[int], bytes] = spool.read

    def read_bounded(size: int = -1) -> bytes:
        if size >= 0:
            return read(size)
        first = read(1)
        if not first:
            return first
        head = first + read(limit // 2)
        rest = spool.tell()
        if spool.seek(0, os.SEEK_END) <= limit:
            spool.seek(rest)
            return head + read(-1)
        spool.seek(-(limit // 2), os.SEEK_END)
        return _join_ends(head, read(limit // 2))

    spool.read = read_bounded


class Reporter:
    """Sends one event when a test starts and one when it ends."""

    def __init__(self) -> None:
        self.ids: dict[str, str] = {}
        self.running: dict[str, dict[str, Any]] = {}
        self.budget = TEXT_BUDGET

    def _explain(self, report: pytest.TestReport | pytest.CollectReport) -> dict[str, str]:
        if hasattr(report, "wasxfail"):
            return {"message": _clip(str(report.wasxfail)), "text": ""}
        if isinstance(report.longrepr, tuple):
            return {"message": _clip(str(report.longrepr[2])), "text": ""}
        if self.budget <= 0:
            return {"message": "", "text": CUT}
        text = report.longreprtext
        crash = getattr(report.longrepr, "reprcrash", None)
        message = crash.message if crash else text.rstrip().rpartition("\n")[2]
        sections = (f"{f' {title} ':-^70}\n{_clip(content)}" for title, content in report.sections)
        text = _clip("\n".join([_clip(text), *sections]))
        self.budget -= len(text)
        return {"message": _clip(message).partition("\n")[0], "text": text}

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        if not report.passed:
            event = {"type": "collector", "id": report.nodeid, "outcome": report.outcome}
            send({**event, **self._explain(report)})

    def pytest_collection_finish(self, session: pytest.Session) -> None:
        self.ids = {item.nodeid: id_of(item) for item in session.items}

    def pytest_runtest_logstart(self, nodeid: str) -> None:
        if nodeid in self.running:
            send(self.running.pop(nodeid))
        self._start(nodeid)

    def _start(self, nodeid: str) -> dict[str, Any]:
        test_id = self.ids.get(nodeid, nodeid)
        send_line(f'{{"type":"start","id":{quote(test_id)}}}')
        event = self.running[nodeid] = {"type": "end", "id": test_id, "phases": [], "seconds": 0}
        return event

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        event = self.running.get(report.nodeid) or self._start(report.nodeid)
        outcome: str = report.outcome
        if hasattr(report, "wasxfail"):
            outcome = {"passed": "xpassed", "skipped": "xfailed"}.get(outcome, outcome)
        if type(report).__name__ in ("SubtestReport", "SubTestReport"):
            if outcome != "failed":
                return
            event["phases"].append("subtest failed")
        else:
            event["phases"].append(f"{report.when} {outcome}")
            event["seconds"] += report.duration
        if outcome != "passed":
            event.setdefault("details", []).append({"outcome": outcome, **self._explain(report)})

    def pytest_runtest_logfinish(self, nodeid: str) -> None:
        event = self.running.pop(nodeid, None)
        if event and event["phases"] == PASSED:
            # Most tests end here, and this takes a fraction of the general encoder's time.
            send_line(PASSED_LINE % (quote(event["id"]), event["seconds"]))
        elif event:
            send(event)

    def pytest_sessionfinish(self) -> None:
        for nodeid in list(self.running):
            self.pytest_runtest_logfinish(nodeid)
