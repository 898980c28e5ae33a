"""Sees through the caches in which Django keeps settings, templates, URLs and migrations."""

from __future__ import annotations

import sys
from contextlib import suppress
from functools import wraps
from importlib.machinery import ModuleSpec, PathFinder
from types import ModuleType
from typing import Any
from weakref import WeakKeyDictionary

import tevprober_log as log
import tevprober_names as names
from tevprober_files import note_path
from tevprober_places import PROJECT, caller, owner_of

# Django applies these to the whole process as it starts.
_PROCESS_SETTINGS = frozenset({"TIME_ZONE", "LOGGING", "LOGGING_CONFIG", "INSTALLED_APPS"})

# pytest-django gives these to every test.
_AMBIENT_FIXTURES = frozenset({"django_test_environment", "django_db_blocker", "_django_db_marker"})

_settings_files: list[str] = []


def shows_use(fixture: str) -> bool:
    """Whether having a plugin's fixture means using its library. Private ones go to every test."""
    return fixture not in _AMBIENT_FIXTURES and (not fixture.startswith("_") or "db" in fixture)


def _file_of(module: object) -> str | None:
    found = names.watchers.get(type(sys.modules.get(module) if type(module) is str else module))
    return found[0] if found else None


def _follow_settings(conf: Any) -> None:
    if conf.settings.configured:
        return
    # Django copies every setting at once; who reads the copies is what counts.
    names.replaced_readers.add(conf.__name__)
    load = conf.Settings.__init__
    get = conf.LazySettings.__getattribute__

    def loaded(self: object, module: str) -> None:
        load(self, module)
        # A child such as `python -m django` uses the library with no import that can be read.
        log.note("plugin fixture", "settings")
        if path := _file_of(module):
            _settings_files.append(path)
            for name in dir(conf.global_settings):
                if name in _PROCESS_SETTINGS:
                    log.note("name", path, name)
                elif name.isupper():
                    _note_library_read(path, name)

    def read(self: object, name: str) -> object:
        try:
            return get(self, name)
        finally:
            if name.isupper():
                by_project = owner_of(caller(1)) == PROJECT
                for path in _settings_files:
                    log.note("name", path, name) if by_project else _note_library_read(path, name)

    conf.Settings.__init__ = loaded
    conf.LazySettings.__getattribute__ = read


def _note_library_read(path: str, name: str) -> None:
    """A library may keep what it made from a setting, for any test that uses libraries."""
    log.number_of("library reads", path, name)


def _follow_templates(cached: Any) -> None:
    get = cached.Loader.get_template

    def get_template(self: Any, name: str, *args: Any, **kwargs: Any) -> object:
        # Every place where it could be, for a new file in an earlier one takes over.
        for origin in self.get_template_sources(name):
            note_path("read", origin.name)
        _note_tag_libraries(self.engine)
        return get(self, name, *args, **kwargs)

    cached.Loader.get_template = get_template


def _note_tag_libraries(engine: Any) -> None:
    for module in (*getattr(engine, "libraries", {}).values(), *getattr(engine, "builtins", ())):
        if path := _file_of(module):
            log.note("name", path, "register")
            log.note("name", path, "__spec__")


def _follow_tag_libraries(engines: Any) -> None:
    """An engine loads them all once, for whoever compiles or renders a template later."""
    render = engines.Template.render

    def read(engine: Any) -> object:
        _note_tag_libraries(engine)
        return vars(engine)["template_libraries"]

    def write(engine: Any, value: object) -> None:
        vars(engine)["template_libraries"] = value

    @wraps(render)
    def rendered(self: Any, *args: Any, **kwargs: Any) -> object:
        _note_tag_libraries(getattr(self, "engine", None))
        return render(self, *args, **kwargs)

    engines.Engine.template_libraries = property(read, write)
    engines.Template.render = rendered


def _url_files(resolver: Any) -> set[str]:
    """The project's modules that hold a resolver's patterns, and those that they include."""
    included = [each for each in resolver.url_patterns if hasattr(each, "urlconf_name")]
    own = _file_of(resolver.urlconf_module)
    return {path for each in included for path in _url_files(each)} | ({own} if own else set())


def _follow_urls(resolvers: Any) -> None:
    get = resolvers._get_cached_resolver
    files: WeakKeyDictionary[object, list[str]] = WeakKeyDictionary()

    def get_resolver(urlconf: object = None) -> object:
        resolver = get(urlconf)
        if path := _file_of(resolver.urlconf_module):
            log.note("name", path, "__dict__")
            log.note("name", path, "__spec__")
        if resolver not in files:
            # Whatever is wrong with the patterns is for Django to report, when it needs them.
            with suppress(Exception):
                files[resolver] = sorted(_url_files(resolver))
        for path in files.get(resolver, ()):
            log.note("name", path, "urlpatterns")
        return resolver

    get_resolver.__dict__.update(cache_clear=get.cache_clear, cache_info=get.cache_info)
    resolvers._get_cached_resolver = get_resolver


def _follow_migrations(loader: Any) -> None:
    """A database that is kept between runs holds their work without their running."""
    load = loader.MigrationLoader.load_disk

    def load_disk(self: Any) -> None:
        load(self)
        for migration in self.disk_migrations.values():
            if path := _file_of(type(migration).__module__):
                log.note("read", path)

    loader.MigrationLoader.load_disk = load_disk


_FOLLOWERS = {
    "django.conf": _follow_settings,
    "django.db.migrations.loader": _follow_migrations,
    "django.template.engine": _follow_tag_libraries,
    "django.template.loaders.cached": _follow_templates,
    "django.urls.resolvers": _follow_urls,
}


class _Finder:
    """Has each of those modules followed as soon as it has run, and changes nothing else."""

    @staticmethod
    def find_spec(name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        spec = PathFinder.find_spec(name, path, target) if name in _FOLLOWERS else None
        if spec is not None:
            loader: Any = spec.loader
            run = loader.exec_module

            def exec_module(module: ModuleType) -> None:
                run(module)
                _FOLLOWERS[name](module)

            loader.exec_module = exec_module
        return spec


def start() -> None:
    """Follow Django, whether it is loaded already, later or never."""
    for name, follow in _FOLLOWERS.items():
        if name in sys.modules:
            follow(sys.modules[name])
    sys.meta_path.insert(0, _Finder)
