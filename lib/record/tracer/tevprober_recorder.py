"""Marks where each test, fixture and collector begins and ends. PYTEST_DONT_REWRITE"""

from __future__ import annotations

import os
import sys
from collections.abc import Generator
from importlib import import_module
from itertools import islice
from typing import Any

import pytest
from tevprober_environment import describe_imports
from tevprober_session import FOLDER, id_of

sys.path.insert(0, FOLDER)
try:
    import tevprober_frames as frames
    import tevprober_log as log
    import tevprober_survivors as survivors
    import tevprober_tracer as tracer
    from tevprober_django import shows_use
    from tevprober_files import MissingModules
    from tevprober_places import installed_part
finally:
    del sys.path[0]


def _is_plugins(definition: Any) -> bool:
    """Whether a fixture comes from an installed plugin other than pytest."""
    module = getattr(definition.func, "__module__", None) or ""
    file = getattr(sys.modules.get(module), "__file__", None) or ""
    return not module.startswith("_pytest") and installed_part(file) is not None


def _requested(request: Any) -> list[str]:
    """The fixtures of a test so far, with those that it asked for while it ran."""
    return list(getattr(request, "fixturenames", ()))


def _deal(scheduler: Any, shares: list[int]) -> None:
    """Give each xdist worker its stretch of the tests at once, and the last one all the rest."""
    scheduler.collection = next(iter(scheduler.node2collection.values()))
    scheduler.maxschedchunk = len(scheduler.collection)
    places, counts = iter(range(len(scheduler.collection))), iter(shares)
    for node in scheduler.nodes:
        share = list(islice(places, None if node is scheduler.nodes[-1] else next(counts, 0)))
        scheduler.node2pending[node].extend(share)
        if share:
            node.send_runtest_some(share)
        node.shutdown()


class Recorder:
    """Opens a scope in the log for each piece of pytest's work."""

    def __init__(self) -> None:
        # The keys of the live fixtures that outlast a test, by name.
        self.shared: dict[str, list[str]] = {}
        self.tearing_down: dict[object, tuple[str, int]] = {}

    def _note_fixtures(self, fixtures: list[str]) -> None:
        for name in fixtures:
            log.note("fixture name", name)
            for key in self.shared.get(name, ()):
                log.note("fixture", key)

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_make_collect_report(self, collector: Any) -> Generator[None, Any, None]:
        if collector.getparent(pytest.File) is None or collector.path.is_dir():
            yield
            return
        scope = frames.begin("collector", collector.nodeid.partition("::")[0])
        if not isinstance(collector, (pytest.Module, pytest.Class)) or (
            collector.path.suffix != ".py"
        ):
            log.note("read", collector.nodeid.partition("::")[0])
        yield
        log.end(scope)
        log.restart()
        survivors.share()

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_runtest_protocol(self, item: pytest.Item) -> Generator[None, Any, None]:
        scope = frames.begin("test", id_of(item))
        followed = tracer.is_following()
        yield
        if not (tracer.is_following() and followed):
            log.note("displaced")
        log.end(scope)
        log.restart()
        survivors.end_test()

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_teardown(self, item: pytest.Item) -> None:
        self._note_fixtures(_requested(getattr(item, "_request", None) or item))

    @pytest.hookimpl(hookwrapper=True)
    def pytest_fixture_setup(self, fixturedef: Any, request: Any) -> Generator[None, Any, None]:
        name = fixturedef.argname
        key = f"{fixturedef.baseid}::{name}"
        # Outside a class, a fixture of class scope lasts for one test too.
        scope = None if isinstance(request.node, pytest.Item) else frames.begin("fixture", key)
        before = set(_requested(request)) if scope is not None else set()
        # The imports of a doctest, or of a test that is not Python, cannot be read from its source.
        is_opaque = scope is None and not isinstance(request.node, pytest.Function)
        if _is_plugins(fixturedef) and (is_opaque or shows_use(name)):
            log.note("plugin fixture", name)
        yield
        if scope is None:
            return
        self._note_fixtures([*fixturedef.argnames, *(set(_requested(request)) - before)])
        log.end(scope)
        log.restart()
        self.shared.setdefault(name, []).append(key)
        survivors.share()

        def begin_teardown() -> None:
            if not _is_plugins(fixturedef):
                survivors.report()
            self.tearing_down[fixturedef] = (key, frames.begin("fixture", key))

        # The last finalizer to be added is the first to run.
        request.addfinalizer(begin_teardown)

    def pytest_fixture_post_finalizer(self, fixturedef: Any) -> None:
        if entry := self.tearing_down.pop(fixturedef, None):
            self.shared[fixturedef.argname].remove(entry[0])
            log.end(entry[1])
            log.restart()

    @pytest.hookimpl(tryfirst=True)
    def pytest_configure(self, config: pytest.Config) -> None:
        """The second pass only observes: it stops for nothing and leaves the first's reports."""
        if log.SETTINGS["second"]:
            vars(config.option).update(xmlpath=None, htmlpath=None, maxfail=0, usepdb=False)
            if coverage := getattr(config.pluginmanager.getplugin("_cov"), "options", None):
                coverage.cov_report.clear()

    @pytest.hookimpl(tryfirst=True, optionalhook=True)
    def pytest_xdist_make_scheduler(self, config: pytest.Config) -> object:
        """In the second pass, tests share a worker with those that they did in the first."""
        if not log.SETTINGS["shares"]:
            return None
        scheduler = import_module("xdist.scheduler").LoadScheduling(config)
        usual = scheduler.schedule

        def schedule() -> None:
            first, *others = scheduler.node2collection.values()
            if scheduler.collection is None and all(other == first for other in others):
                _deal(scheduler, log.SETTINGS["shares"])
            else:
                usual()

        scheduler.schedule = schedule
        return scheduler

    @pytest.hookimpl(trylast=True)
    def pytest_unconfigure(self) -> None:
        log.define("imports", describe_imports(MissingModules.names, tracer.project_modules()))
        tracer.finish()


def pytest_addoption(pluginmanager: pytest.PytestPluginManager) -> None:
    pluginmanager.register(Recorder(), "tevprober-recorder")


# It has started already, unless another sitecustomize came first or a launcher took its token.
os.environ.pop("TEVPROBER_TRACE", None)
tracer.start("pytest")
