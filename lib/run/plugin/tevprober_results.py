"""Reports what pytest says about each test, from the process that runs it."""

from __future__ import annotations

import os
from typing import IO, Any

import pytest
from tevprober_session import id_of, send

TEXT_LIMIT = 64 * 1024
TEXT_BUDGET = 16 * 1024 * 1024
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
    """Cut the middle out of huge captured output before pytest reads it all into memory."""
    manager: Any = config.pluginmanager.getplugin("capturemanager")
    # pytest has no public way to its spool files. Without them, output is merely not cut.
    capture = getattr(manager, "_global_capturing", None)
    streams = (getattr(capture, name, None) for name in ("out", "err"))
    spools: list[IO[bytes]] = [
        stream.tmpfile.buffer for stream in streams if stream and hasattr(stream, "tmpfile")
    ]
    if not spools:
        return
    read = manager.read_global_capture

    def read_bounded() -> object:
        for spool in spools:
            if not spool.closed and spool.tell() > limit:
                spool.seek(0)
                head = spool.read(limit // 2)
                spool.seek(-(limit // 2), os.SEEK_END)
                tail = spool.read(limit // 2)
                spool.seek(0)
                spool.truncate()
                spool.write(_join_ends(head, tail))
        return read()

    manager.read_global_capture = read_bounded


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
        self.pytest_runtest_logfinish(nodeid)
        self._start(nodeid)

    def _start(self, nodeid: str) -> dict[str, Any]:
        test_id = self.ids.get(nodeid, nodeid)
        send({"type": "start", "id": test_id})
        event = self.running[nodeid] = {"type": "end", "id": test_id, "phases": [], "seconds": 0}
        return event

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        event = self.running.get(report.nodeid) or self._start(report.nodeid)
        outcome: str = report.outcome
        if hasattr(report, "wasxfail"):
            outcome = {"passed": "xpassed", "skipped": "xfailed"}.get(outcome, outcome)
        if type(report).__name__.lower() == "subtestreport":
            if outcome != "failed":
                return
            event["phases"].append("subtest failed")
        else:
            event["phases"].append(f"{report.when} {outcome}")
            event["seconds"] += report.duration
        if outcome != "passed":
            event.setdefault("details", []).append({"outcome": outcome, **self._explain(report)})

    def pytest_runtest_logfinish(self, nodeid: str) -> None:
        if event := self.running.pop(nodeid, None):
            send(event)

    def pytest_sessionfinish(self) -> None:
        for nodeid in list(self.running):
            self.pytest_runtest_logfinish(nodeid)
