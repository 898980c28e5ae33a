"""The plugin that pytest loads with -p. It observes and obeys. PYTEST_DONT_REWRITE"""

from __future__ import annotations

import contextlib
import importlib.util
import os
import sys
import threading
from collections.abc import Generator
from typing import Any

import pytest
from tevprober_results import Reporter, bound_capture
from tevprober_selection import Selector
from tevprober_session import MODULES, REQUEST, SESSION, send
from tevprober_supervisor import supervise

IS_WORKER = "PYTEST_XDIST_WORKER" in os.environ and not REQUEST["job"]


def _drop_stale_bytecode(sources: list[str]) -> None:
    """Python and pytest both trust bytecode after an edit of the same size in the same second."""
    listings: dict[str, list[str]] = {}
    for source in sources:
        with contextlib.suppress(OSError):
            status = os.stat(source)
            folder = os.path.dirname(importlib.util.cache_from_source(os.path.abspath(source)))
            if folder not in listings:
                listings[folder] = os.listdir(folder)
            stem = os.path.basename(source).removesuffix("py")
            for name in listings[folder]:
                if name.startswith(stem):
                    cached = os.path.join(folder, name)
                    if os.stat(cached).st_mtime_ns <= max(status.st_mtime_ns, status.st_ctime_ns):
                        os.remove(cached)


def _hide_modules() -> None:
    sys.path[:] = [entry for entry in sys.path if entry != MODULES]
    entries = os.environ.pop("PYTHONPATH", MODULES).split(os.pathsep)
    if kept := [entry for entry in entries if entry != MODULES]:
        os.environ["PYTHONPATH"] = os.pathsep.join(kept)


class Session:
    """Sets pytest's options as requested, and registers the selector and the reporter."""

    def __init__(self, parser: pytest.Parser) -> None:
        self.parser = parser

    def _options_set_by(self, arguments: list[str]) -> set[str]:
        if not arguments:
            return set()
        defaults = vars(self.parser.parse_known_args([]))
        given = vars(self.parser.parse_known_args(arguments))
        return {name for name, value in given.items() if value != defaults.get(name)}

    def _set_options(self, config: pytest.Config) -> None:
        options = vars(config.option)
        kept = self._options_set_by(REQUEST["explicit_arguments"]) & set(REQUEST["keepable"])
        for name, value in REQUEST["options"].items():
            if name in options and name not in kept:
                options[name] = value
        if options.get("dist") == "each":
            options["dist"] = "load"
        if options.get("randomly_seed") in ("default", "last"):
            options["randomly_seed"] = REQUEST["seed"]

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_cmdline_main(self, config: pytest.Config) -> Generator[None, Any, None]:
        self._set_options(config)
        coverage = getattr(config.pluginmanager.getplugin("_cov"), "options", None)
        threshold = getattr(coverage, "cov_fail_under", None)
        if coverage and not REQUEST["keep_coverage_threshold"]:
            coverage.cov_fail_under = 0
        if not IS_WORKER:
            plugins = config.pluginmanager.list_plugin_distinfo()
            distributions = {id(found): found for _, found in plugins}.values()
            metadata = [found.metadata for found in distributions]
            send(
                {
                    "type": "configured",
                    "plugins": {str(entry["name"]): str(entry["version"]) for entry in metadata},
                    "coverage": bool(coverage and not coverage.no_cov),
                    "coverage_threshold": bool(threshold),
                }
            )
        outcome = yield
        if not IS_WORKER:
            code = 3 if outcome.excinfo else int(outcome.get_result() or 0)
            threads = sum(not thread.daemon for thread in threading.enumerate()) - 1
            send({"type": "finished", "code": code, "threads": threads})

    @pytest.hookimpl(tryfirst=True)
    def pytest_configure(self) -> None:
        if refused := self._options_set_by(REQUEST["passthrough"]) & set(REQUEST["refused"]):
            send({"type": "refused", "options": sorted(refused)})
            raise pytest.UsageError("the arguments after -- would change which tests run")

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_collection(self, session: pytest.Session) -> Generator[None, Any, None]:
        config = session.config
        # xdist's controller collects nothing, and needs the path to restart a crashed worker.
        if not config.pluginmanager.has_plugin("dsession"):
            _hide_modules()
            bound_capture(config, REQUEST["capture_limit"])
            selector = Selector(config, REQUEST)
            config.args = selector.starting_points(config.args)
            # Registered this late, the selector's wrappers enclose those of other plugins.
            config.pluginmanager.register(selector, "tevprober-selector")
            config.pluginmanager.register(Reporter(), "tevprober-reporter")
        yield

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtestloop(self) -> bool | None:
        return True if REQUEST["collect_only"] else None


def pytest_addoption(parser: pytest.Parser, pluginmanager: pytest.PytestPluginManager) -> None:
    pluginmanager.register(Session(parser), "tevprober-session")


if not IS_WORKER:
    # One stream keeps the order of pytest's output, and the runner's stdout is for documents.
    os.dup2(*((2, 1) if REQUEST["interactive"] else (1, 2)))
    supervise(
        os.path.join(SESSION, "stop"),
        REQUEST["runner_pid"],
        REQUEST["grace_seconds"],
        REQUEST["interactive"],
    )
    _drop_stale_bytecode(REQUEST["edited_sources"])
    send(
        {
            "type": "loaded",
            "python": sys.version.split()[0],
            "pytest": pytest.__version__,
            "optimized": bool(sys.flags.optimize),
        }
    )
