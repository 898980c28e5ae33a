"""Starts the tracer as Python starts, then steps aside for any other sitecustomize."""

import os
import sys


def _start_tracer(token: str, folder: str) -> None:
    entries = os.environ.pop("PYTHONPATH", folder).split(os.pathsep)
    kept = [entry for entry in entries if entry != folder]
    if kept:
        os.environ["PYTHONPATH"] = os.pathsep.join(kept)
    sys.path.insert(0, folder)
    try:
        # A child process may be an older Python than pytest is.
        if sys.version_info >= (3, 10):  # noqa: UP036
            import tevprober_tracer

            tevprober_tracer.start(token)
    finally:
        sys.path[:] = [entry for entry in sys.path if entry != folder]


def _start_the_next() -> None:
    path, this = sys.path, sys.modules.pop("sitecustomize")
    others = [entry for entry in path if entry != os.path.dirname(__file__)]
    sys.path = others[:]
    try:
        import sitecustomize  # noqa: F401
    except ImportError:
        sys.modules["sitecustomize"] = this
    finally:
        sys.path += [entry for entry in path if entry not in others]


if "TEVPROBER_TRACE" in os.environ:
    _start_tracer(*os.environ.pop("TEVPROBER_TRACE").split(" ", 1))
_start_the_next()
