"""Keeps tests from the user's credentials, home, git identity and network. PYTEST_DONT_REWRITE"""

from __future__ import annotations

import contextlib
import functools
import os
import re
import site
import sys
from collections.abc import Generator
from typing import Any

import pytest
from tevprober_network import NetworkGuard
from tevprober_session import REQUEST, SESSION

RULES: dict[str, Any] = REQUEST["hermetic"]
KEPT = frozenset(RULES["kept"])
REMOVED_NAME = re.compile(RULES["removed_name"], re.IGNORECASE)
REMOVED_VALUE = re.compile(RULES["removed_value"])

# Bound now, because tests patch this module.
_make_folder = os.mkdir
_remove_folder = os.rmdir


@functools.lru_cache(maxsize=4096)
def _is_removed(name: str, value: str) -> bool:
    if name in KEPT or value.lower() in ("true", "false"):
        return False
    return bool(REMOVED_NAME.search(name) or REMOVED_VALUE.search(value))


def _remove_credentials() -> None:
    for name in [name for name, value in os.environ.items() if _is_removed(name, value)]:
        del os.environ[name]


class Home:
    """An empty home folder, with the XDG folders in it."""

    def __init__(self, path: str) -> None:
        self.variables = {
            name: f"{path}{os.sep}{folder}" if folder else path
            for name, folder in RULES["folders"].items()
            if name not in KEPT
        }
        self.folders = sorted(set(self.variables.values()) - {path})
        for folder in (path, *self.folders):
            _make_folder(folder, 0o700)

    def enter(self) -> None:
        os.environ.update(self.variables)

    def tidy(self) -> None:
        """What was written stays until the run ends, since a library may remember its path."""
        for folder in self.folders:
            with contextlib.suppress(OSError):
                _remove_folder(folder)


class Hermetic:
    """Gives each test a home of its own. Collection and wider fixtures share the suite's."""

    def __init__(self) -> None:
        self.prefix = os.path.join(SESSION, f"home-{os.getpid()}-")
        self.count = 0
        self.suite = self.current = Home(f"{self.prefix}suite")
        self.guard = NetworkGuard(RULES["network_remedy"])
        # A proxy on loopback would carry a request past the guard.
        names = [name for name in os.environ if name.lower() in RULES["proxies"]]
        self.proxies = {name: os.environ[name] for name in names if name not in KEPT}
        if site.USER_BASE and site.USER_SITE in sys.path:
            os.environ["PYTHONUSERBASE"] = site.USER_BASE
        git_config = f"{self.prefix}gitconfig"
        with open(git_config, "w", encoding="utf-8") as file:
            file.write(RULES["git_config"])
        os.environ["GIT_CONFIG_SYSTEM"] = git_config
        os.environ["GIT_TERMINAL_PROMPT"] = "0"
        self._isolate(self.suite, False)

    def _isolate(self, home: Home, online: bool) -> None:
        _remove_credentials()
        self.current = home
        home.enter()
        self.guard.open = online
        for name, value in self.proxies.items():
            if online:
                os.environ[name] = value
            else:
                os.environ.pop(name, None)

    def pytest_configure(self, config: pytest.Config) -> None:
        for marker in RULES["network_markers"]:
            config.addinivalue_line("markers", f"{marker}: may use the network in a hermetic run")

    @pytest.hookimpl(tryfirst=True)
    def pytest_sessionstart(self, session: pytest.Session) -> None:
        _remove_credentials()
        if session.config.pluginmanager.has_plugin("dsession"):
            # xdist's workers need them for the tests that may use the network.
            os.environ.update(self.proxies)

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_runtest_setup(self, item: pytest.Item) -> Generator[None, Any, None]:
        self.count += 1
        online = any(map(item.get_closest_marker, RULES["network_markers"]))
        self._isolate(Home(f"{self.prefix}{self.count}"), online)
        yield

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_fixture_setup(self, request: pytest.FixtureRequest) -> Generator[None, Any, None]:
        if request.scope == "function":
            yield
            return
        # It outlives the test that happens to come first, which must get no more than the others.
        before = {name: os.environ[name] for name in self.suite.variables if name in os.environ}
        present = set(os.environ)
        self.suite.enter()
        yield
        request.addfinalizer(self.suite.enter)
        os.environ.update(before)
        for name in set(os.environ) - present:
            if _is_removed(name, os.environ[name]):
                del os.environ[name]

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_runtest_teardown(self) -> Generator[None, Any, None]:
        yield
        if self.current is not self.suite:
            self.current.tidy()
        self._isolate(self.suite, False)


def pytest_addoption(pluginmanager: pytest.PytestPluginManager) -> None:
    pluginmanager.register(Hermetic(), "tevprober-hermetic")
