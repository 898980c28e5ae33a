"""Collects only the files that hold requested tests, and keeps only those tests."""

from __future__ import annotations

import os
import sys
from collections.abc import Generator, Iterable, Iterator
from pathlib import Path
from types import ModuleType
from typing import Any

import pytest
from tevprober_session import COLLECTED_ID, id_of, send


def _lineage(path: str) -> Iterator[str]:
    """A path and the folders above it, ending with the root, which is empty."""
    while path:
        yield path
        path = path.rpartition("/")[0]
    yield ""


def _with_folders(paths: Iterable[str]) -> set[str]:
    return {step for path in paths for step in _lineage(path)}


def _file_of(test_id: str) -> str:
    return test_id.partition("::")[0]


def _groups(items: list[pytest.Item], distribution: str) -> dict[str, str]:
    """The tests that the project tells xdist to keep in one process."""
    if distribution == "loadfile":
        return {id_of(item): id_of(item).partition("::")[0] for item in items}
    if distribution == "loadscope":
        return {id_of(item): item.parent.nodeid for item in items if item.parent}
    marks = ((item, item.get_closest_marker("xdist_group")) for item in items)
    return {
        id_of(item): str(mark.args[0] if mark.args else mark.kwargs.get("name", "default"))
        for item, mark in marks
        if mark
    }


def _shuffle(items: list[pytest.Item], seed: int) -> None:
    """Keep each folder, file and class together. Any subset gets the same relative order."""
    from hashlib import sha256

    ranks: dict[str, bytes] = {}

    def rank(name: str) -> bytes:
        if name not in ranks:
            ranks[name] = sha256(f"{seed} {name}".encode(errors="replace")).digest()
        return ranks[name]

    def place(item: pytest.Item) -> list[bytes]:
        file, _, rest = id_of(item).partition("::")
        classes = rest.partition("[")[0].split("::")[:-1]
        inner = ["::".join([file, *classes[: depth + 1]]) for depth in range(len(classes))]
        return list(map(rank, [*reversed(list(_lineage(file))), *inner, id_of(item)]))

    items.sort(key=place)


class Selector:
    """Obeys the request's selection and order."""

    def __init__(self, config: pytest.Config, request: dict[str, Any]) -> None:
        selection = request["selection"]
        self.root = os.path.join(config.rootpath, "")
        self.order: list[str] | None = request["order"]
        self.seed: int | None = request["order_seed"]
        self.collect_only: bool = request["collect_only"]
        share = selection["share"]
        self.towards_share = _with_folders(share["files"]) if share else None
        self.foreign: set[str] = set(share["foreign"] if share else ())
        self.whole: bool = selection["whole"]
        self.named_paths: set[str] = {
            "" if path == "." else path for path in selection["named_paths"]
        }
        self.named_tests: set[str] = set(selection["named_tests"])
        self.exact: set[str] = set(selection["exact"])
        self.recollect = {entry["path"]: set(entry["spared"]) for entry in selection["recollect"]}
        self.unless_imported: dict[str, list[str]] = {
            entry["path"]: entry["unless_imported"] for entry in selection["recollect"]
        }
        self.imported: set[str | None] = set()
        self.named_files = set(map(_file_of, self.named_tests))
        self.towards_named = _with_folders(self.named_files)
        self.towards = self.towards_named | _with_folders(
            {*self.named_paths, *self.recollect, *map(_file_of, self.exact)}
        )
        # What is collected only for a named test's sake is no part of the default suite.
        self.forced_paths: set[str] = set()
        self.forced_modules: list[pytest.Collector] = []
        self.inner_starts: set[str] = set()
        self.overlapping = False

    def _relative(self, path: str | Path) -> str | None:
        text = os.path.join(path, "")
        if not text.startswith(self.root):
            return None
        return text[len(self.root) : -1].replace(os.sep, "/")

    def _in_named_path(self, path: str) -> bool:
        return bool(self.named_paths) and not self.named_paths.isdisjoint(_lineage(path))

    def _is_forced(self, path: str) -> bool:
        return bool(self.forced_paths) and not self.forced_paths.isdisjoint(_lineage(path))

    def _in_share(self, path: str) -> bool:
        return self.towards_share is None or path in self.towards_share

    def _is_wanted(self, path: str) -> bool:
        if not self._in_share(path):
            return False
        if path in self.towards_named:
            return True
        wanted = self.whole or path in self.towards or self._in_named_path(path)
        return wanted and not self._is_forced(path)

    def starting_points(self, defaults: list[str]) -> list[str]:
        """The project's own that lead to a requested test, and named paths outside them all."""
        starts: dict[str, str | None] = {}
        for argument in defaults:
            location, separator, rest = argument.partition("::")
            path = self._relative(os.path.abspath(location))
            if path is None or not os.path.exists(location):
                if (self.whole or self.towards) and self._in_share(""):
                    starts[argument] = None
            elif self._is_wanted(path):
                starts[f"./{path}{separator}{rest}"] = path
        own = {path for path in starts.values() if path is not None}
        starts.update({f"./{path}": path for path in self._named_outside(own)})
        # Given one start inside another, pytest 8 loses the rest of the outer one.
        paths = set(starts.values())
        arguments = []
        for argument, path in starts.items():
            nested = path and not paths.isdisjoint(_lineage(path.rpartition("/")[0]))
            if path and nested and os.path.isdir(path):
                if path in own:
                    self.inner_starts.update(_lineage(path))
            elif not nested or path in own:
                arguments.append(argument)
        self.overlapping = len(arguments) > 1
        return arguments

    def _named_outside(self, starts: set[str]) -> Iterator[str]:
        above = _with_folders(starts)
        for path in sorted(self.named_paths | self.named_files):
            if path in above or not starts.isdisjoint(_lineage(path)) or not self._in_share(path):
                continue
            if self._relative(os.path.abspath(path)) != path or not os.path.exists(path or "."):
                continue
            if not self._in_named_path(path):
                self.forced_paths.add(path)
            # pytest reads a bracket in an argument as the start of parameters.
            yield next(step for step in _lineage(path) if "[" not in step)

    @pytest.hookimpl(tryfirst=True)
    def pytest_ignore_collect(self, collection_path: Path) -> bool | None:
        path = self._relative(collection_path)
        if path is None or self._is_wanted(path):
            return None
        # pytest 7 reaches a package's modules through this file.
        if collection_path.name == "__init__.py" and pytest.version_tuple < (8,):
            return None
        return True

    @pytest.hookimpl(hookwrapper=True, tryfirst=True, specname="pytest_ignore_collect")
    def pytest_reach_named_tests(self, collection_path: Path) -> Generator[None, Any, None]:
        outcome = yield
        reaches = self.towards_named or self.inner_starts
        if reaches and not outcome.excinfo and outcome.get_result():
            path = self._relative(collection_path)
            if path is None or not self._in_share(path):
                return
            if path in self.inner_starts:
                outcome.force_result(False)
            elif path in self.towards_named:
                self.forced_paths.add(path)
                outcome.force_result(False)

    @pytest.hookimpl(hookwrapper=True)
    def pytest_collect_file(
        self, file_path: Path, parent: pytest.Collector
    ) -> Generator[None, Any, None]:
        """Read a named test's module even if `python_files` does not match it."""
        outcome = yield
        if outcome.excinfo or self._relative(file_path) not in self.named_files:
            return
        collectors = outcome.get_result()
        if file_path.suffix != ".py" or any(
            isinstance(found, pytest.Module) and "Doctest" not in type(found).__name__
            for found in collectors
        ):
            return
        module = parent.ihook.pytest_pycollect_makemodule(module_path=file_path, parent=parent)
        self.forced_modules.append(module)
        collectors.append(module)

    def _are_imported(self, paths: list[str]) -> bool:
        if not self.imported.issuperset(paths):
            # Asking a module itself could wake a lazy one.
            modules = [each for each in list(sys.modules.values()) if type(each) is ModuleType]
            files = [vars(module).get("__file__") for module in modules]
            self.imported = {self._relative(file) for file in files if type(file) is str}
        return self.imported.issuperset(paths)

    @pytest.hookimpl(tryfirst=True)
    def pytest_make_collect_report(
        self, collector: pytest.Collector
    ) -> pytest.CollectReport | None:
        path = collector.nodeid
        modules = self.unless_imported.get(path)
        if not modules or self.whole or path in self.named_files or self._in_named_path(path):
            return None
        if isinstance(collector, pytest.Module) and self._are_imported(modules):
            return pytest.CollectReport(path, "passed", None, [])
        return None

    @pytest.hookimpl(tryfirst=True)
    def pytest_itemcollected(self, item: pytest.Item) -> None:
        item.stash[COLLECTED_ID] = item.nodeid

    def _is_named(self, test_id: str) -> bool:
        if not self.named_tests or _file_of(test_id) not in self.named_files:
            return False
        file, _, rest = test_id.partition("::")
        prefix = file
        for name in rest.partition("[")[0].split("::"):
            prefix = f"{prefix}::{name}"
            if prefix in self.named_tests:
                return True
        return test_id in self.named_tests

    def _is_selected(self, item: pytest.Item) -> bool:
        test_id = id_of(item)
        if self._is_named(test_id):
            return True
        file = _file_of(test_id)
        if self._is_forced(file):
            return False
        if self.forced_modules and item.getparent(pytest.Module) in self.forced_modules:
            return False
        return (
            self.whole
            or test_id in self.exact
            or (file in self.recollect and test_id not in self.recollect[file])
            or self._in_named_path(file)
        )

    def _distinct(self, items: list[pytest.Item]) -> list[pytest.Item]:
        """Drop what overlapping arguments collect twice, but not two tests that share an id."""
        if not self.overlapping:
            return items
        distinct: dict[object, pytest.Item] = {}
        for item in items:
            key: object = id(item)
            if isinstance(item, (pytest.Function, pytest.DoctestItem)):
                indices = item.callspec.indices if hasattr(item, "callspec") else {}
                key = (id_of(item), type(item), *indices.values())
            distinct.setdefault(key, item)
        return list(distinct.values())

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_collection_modifyitems(
        self, config: pytest.Config, items: list[pytest.Item]
    ) -> Generator[None, Any, None]:
        chosen = self._distinct([item for item in items if self._is_selected(item)])
        if len(chosen) < len(items):
            kept = set(map(id, chosen))
            config.hook.pytest_deselected(items=[item for item in items if id(item) not in kept])
        items[:] = chosen
        outcome = yield
        if outcome.excinfo:
            return
        # The project's hooks have filtered and ordered, and may have repeated or added tests.
        known = set(map(id, chosen))
        final = {id(item): item for item in items if id(item) in known or self._is_selected(item)}
        present = set(map(id_of, final.values()))
        dropped = [item for item in chosen if id_of(item) not in present]
        items[:] = [*final.values(), *(item for item in dropped if self._is_named(id_of(item)))]
        deselected = [test_id for test_id in map(id_of, dropped) if not self._is_named(test_id)]
        self._arrange(items)
        job: Any = config.pluginmanager.getplugin("tevprober-job")
        distribution = vars(config.known_args_namespace).get("dist", "no")
        groups = _groups(items, distribution) if job or self.collect_only else {}
        if job:
            items[:] = job.share_of(items, groups)
        ids = list(map(id_of, items))
        send({"type": "collected", "ids": ids, "deselected": deselected, "groups": groups})

    def _arrange(self, items: list[pytest.Item]) -> None:
        if self.towards_share is not None:
            items[:] = [
                item
                for item in items
                if id_of(item) not in self.foreign and self._in_share(_file_of(id_of(item)))
            ]
        if self.seed is not None:
            _shuffle(items, self.seed)
        if self.order:
            places = {test_id: place for place, test_id in enumerate(self.order)}
            items.sort(key=lambda item: places.get(id_of(item), len(places)))
