"""Makes this session one of several that share a selection. PYTEST_DONT_REWRITE"""

from __future__ import annotations

import contextlib
import json
import os
import shutil
import time
from collections.abc import Generator, Iterator
from typing import Any

import pytest
from tevprober_session import REQUEST, id_of, send

COVERAGE_PREFIX = "coverage-"

# Bound now, because tests patch this module.
_make_folder = os.mkdir
_access = os.access


class Job:
    """Gives the session what an xdist worker has, and runs the tests that the runner assigns."""

    def __init__(self, job: dict[str, Any]) -> None:
        self.job = job
        self.name = f"gw{job['index']}"
        self.assignment: dict[str, Any] = {}
        os.environ["PYTEST_XDIST_WORKER"] = self.name
        os.environ["PYTEST_XDIST_WORKER_COUNT"] = str(job["count"])
        os.environ["PYTEST_XDIST_TESTRUNUID"] = job["run_id"]

    def _shared(self, name: str) -> str:
        return os.path.join(self.job["folder"], name)

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_load_initial_conftests(
        self, early_config: pytest.Config
    ) -> Generator[None, Any, None]:
        if vars(early_config.known_args_namespace).get("cov_source"):
            os.environ["COVERAGE_FILE"] = self._shared(COVERAGE_PREFIX + self.name)
        yield

    @pytest.hookimpl(tryfirst=True)
    def pytest_cmdline_main(self, config: pytest.Config) -> None:
        options = vars(config.option)
        # Fixtures share files between workers through the parent, which must be new in each run.
        given = options.get("basetemp")
        parent = os.path.join(given, self.job["run_id"][:8]) if given else self._shared("tmp")
        os.makedirs(parent, exist_ok=True)
        options["basetemp"] = os.path.join(parent, f"popen-{self.name}")
        if options.get("xmlpath"):
            stem, extension = os.path.splitext(options["xmlpath"])
            options["xmlpath"] = f"{stem}-{self.name}{extension}"

    @pytest.hookimpl(trylast=True)
    def pytest_sessionstart(self, session: pytest.Session) -> None:
        # Any earlier, plugins would look for an xdist controller to talk to.
        vars(session.config).update(
            workeroutput={},
            workerinput={
                "workerid": self.name,
                "workercount": self.job["count"],
                "testrunuid": self.job["run_id"],
            },
        )
        if session.config.getoption("maxfail"):
            session.config.pluginmanager.register(Halter(session, self._shared("halt")))

    def share_of(self, items: list[pytest.Item], groups: dict[str, str]) -> list[pytest.Item]:
        """Offer the collection to the runner, and wait for its answer."""
        send({"type": "offered", "ids": list(map(id_of, items)), "groups": groups})
        path = self._shared(f"job-{self.job['index']}.json")
        while not os.path.exists(path):
            time.sleep(0.002)
        with open(path, "rb") as file:
            self.assignment = json.load(file)
        if "ids" in self.assignment:
            mine = set(self.assignment["ids"])
            return [item for item in items if id_of(item) in mine]
        return items if self.assignment["turns"] else []

    def _claimed(self, items: list[pytest.Item]) -> Iterator[pytest.Item]:
        by_id: dict[str, list[pytest.Item]] = {}
        for item in items:
            by_id.setdefault(id_of(item), []).append(item)
        for turn in self.assignment["turns"]:
            try:
                _make_folder(self._shared(f"batch-{turn}"))
            except FileExistsError:
                continue
            for test_id in self.assignment["batches"][turn]:
                yield from by_id.get(test_id, ())

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtestloop(self, session: pytest.Session) -> bool | None:
        if "turns" not in self.assignment:
            return None
        queue = self._claimed(session.items)
        item = next(queue, None)
        while item is not None:
            following = next(queue, None)
            item.config.hook.pytest_runtest_protocol(item=item, nextitem=following)
            if session.shouldfail:
                raise session.Failed(session.shouldfail)
            if session.shouldstop:
                raise session.Interrupted(session.shouldstop)
            item = following
        return True


class Halter:
    """Stops every job once one has reached --maxfail."""

    def __init__(self, session: pytest.Session, mark: str) -> None:
        self.session = session
        self.mark = mark

    def pytest_runtest_logfinish(self) -> None:
        if self.session.shouldfail:
            with contextlib.suppress(FileExistsError):
                _make_folder(self.mark)
        elif _access(self.mark, os.F_OK):
            self.session.shouldfail = "stopping after a failure in another job"


class CoverageGatherer:
    """Puts the jobs' data where pytest-cov combines it, in a session that runs no test."""

    def __init__(self, folder: str) -> None:
        self.folder = folder

    def pytest_collection_finish(self, session: pytest.Session) -> None:
        plugin: Any = session.config.pluginmanager.getplugin("_cov")
        target = os.path.abspath(plugin.cov_controller.cov.config.data_file)
        os.makedirs(os.path.dirname(target), exist_ok=True)
        for name in os.listdir(self.folder):
            if name.startswith(COVERAGE_PREFIX):
                shutil.copyfile(os.path.join(self.folder, name), f"{target}.{name}")


def pytest_addoption(pluginmanager: pytest.PytestPluginManager) -> None:
    if REQUEST["job"]:
        pluginmanager.register(Job(REQUEST["job"]), "tevprober-job")
    else:
        pluginmanager.register(CoverageGatherer(REQUEST["coverage_folder"]))
