"""Describes the environment, for the runner to compare with a trace's. PYTEST_DONT_REWRITE"""

from __future__ import annotations

import contextlib
import functools
import hashlib
import os
import platform
import sys
import warnings
from collections.abc import Iterable
from importlib import metadata
from pathlib import Path
from types import ModuleType
from typing import Any

import pytest
from tevprober_session import MODULES, REQUEST, SETTINGS, emit

_STANDARD = os.path.dirname(os.__file__)
_INSTALLED = ("site-packages", "dist-packages")

_starting_path: list[str] = []


@functools.cache
def _versions() -> dict[str, str]:
    """Installed versions, from the names of their folders: reading each would be slow."""
    found: dict[str, str] = {}
    for folder in sys.path:
        if os.path.basename(folder) in _INSTALLED and os.path.isdir(folder):
            for entry in sorted(os.listdir(folder)):
                if entry.endswith((".dist-info", ".egg-info")):
                    name, _, version = entry.rpartition(".")[0].partition("-")
                    found.setdefault(_normal(name), version)
    return found


def _normal(name: str) -> str:
    return name.lower().replace("-", "_").replace(".", "_")


def _location(name: str) -> str | None:
    """Where a top-level module would come from."""
    for finder in sys.meta_path:
        with contextlib.suppress(Exception):
            if spec := finder.find_spec(name, None):
                return next(iter(spec.submodule_search_locations or ()), spec.origin or "")
    return None


def _source_hash(name: str) -> str | None:
    """For a package outside site-packages, whose files change while its version does not."""
    location = _location(name)
    if not location:
        return None
    digest = hashlib.sha256()
    for file in sorted(Path(location).rglob("*.py")) or [Path(location)]:
        if file.is_file():
            digest.update(file.read_bytes().replace(b"\r\n", b"\n"))
    return digest.hexdigest()[:16]


def describe_imports(missing: Iterable[str], own: list[tuple[ModuleType, str]]) -> dict[str, Any]:
    """The libraries that this process imported, and those that it could not."""
    project = {id(module) for module, _ in own}
    installed, loose, loaded = set(), set(), set()
    for name, module in list(sys.modules.items()):
        if id(module) in project or not issubclass(type(module), ModuleType):
            continue
        top = name.partition(".")[0]
        file = object.__getattribute__(module, "__dict__").get("__file__")
        if type(file) is not str or top.startswith(("tevprober_", "__", "sitecustomize")):
            continue
        loaded.add(top)
        if any(mark in file for mark in _INSTALLED):
            installed.add(top)
        elif not file.startswith((_STANDARD, MODULES)) and top not in sys.stdlib_module_names:
            loose.add(top)
    versions = _versions()
    # Most distributions are named after their package, and asking about the others is slow.
    unnamed = {top for top in installed if _normal(top) not in versions} - {"_pytest", "py"}
    owners = metadata.packages_distributions() if unnamed else {}
    names = {_normal(owner) for top in installed for owner in owners.get(top, [top])}
    # A later run looks for them as its session starts, so only what shows then can be compared.
    sys.path, path = _starting_path, sys.path
    sources = {name: found for name in loose if (found := _source_hash(name))}
    absent = [name for name in list(missing) if "." not in name and _location(name) is None]
    sys.path = path
    return {
        "packages": {name: versions[name] for name in names if name in versions},
        "sources": sources,
        "missing": absent,
        "loaded": sorted(loaded),
        "standard": sorted(sys.stdlib_module_names),
    }


def _compile_error(path: str) -> str | None:
    try:
        with open(path, "rb") as file, warnings.catch_warnings():
            warnings.simplefilter("ignore")
            compile(file.read(), path, "exec", dont_inherit=True)
    except (SyntaxError, ValueError) as error:
        return f"{type(error).__name__}: {error}"
    except OSError:
        pass
    return None


def _python() -> str:
    """The interpreter, with those of its options that can change a result."""
    options = {
        "-" + "O" * sys.flags.optimize: sys.flags.optimize,
        "-X dev": sys.flags.dev_mode,
        **{f"-W {option}": True for option in sys.warnoptions},
    }
    version = platform.python_version() + getattr(sys, "abiflags", "")
    return " ".join([sys.implementation.name, version, *filter(options.get, options)])


def _installed_copies(packages: list[str]) -> dict[str, str]:
    locations = {name: _location(name.removesuffix(".py")) or "" for name in packages}
    return {name: at for name, at in locations.items() if any(mark in at for mark in _INSTALLED)}


@pytest.hookimpl(trylast=True)
def pytest_sessionstart(session: pytest.Session) -> None:
    config = session.config
    _starting_path[:] = sys.path
    # A job poses as an xdist worker, but has no controller to speak for it.
    if hasattr(config, "workerinput") and not REQUEST["job"]:
        return
    asked = SETTINGS.get("environment", {})
    plugins = {id(found): found for _, found in config.pluginmanager.list_plugin_distinfo()}
    variables = {name: os.environ.get(name) for name in asked.get("variables", ())}
    inifile = config.inipath and os.path.relpath(config.inipath, config.rootpath)
    emit(
        "environment",
        {
            "python": _python(),
            "platform": f"{sys.platform} {platform.machine()}",
            "plugins": sorted({_normal(found.metadata["name"]) for found in plugins.values()}),
            "configuration": inifile,
            "packages": {name: _versions().get(name) for name in asked.get("packages", ())},
            "sources": {name: _source_hash(name) for name in asked.get("sources", ())},
            "found": [name for name in asked.get("missing", ()) if _location(name) is not None],
            "variables": {
                name: None if value is None else hashlib.sha256(os.fsencode(value)).hexdigest()
                for name, value in variables.items()
            },
            "copies": _installed_copies(asked.get("copies", [])),
            "errors": {
                path: error for path in asked.get("compile", ()) if (error := _compile_error(path))
            },
        },
    )
