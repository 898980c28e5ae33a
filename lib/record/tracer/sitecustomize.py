"""Starts the tracer as Python starts, then steps aside for any other sitecustomize."""

import os
import sys


def _start() -> None:
    here = os.path.dirname(os.path.abspath(__file__))
    token = os.environ.pop("TEVPROBER_TRACE", None)
    entries = os.environ.pop("PYTHONPATH", here).split(os.pathsep)
    kept = [entry for entry in entries if entry != here]
    if kept:
        os.environ["PYTHONPATH"] = os.pathsep.join(kept)
    try:
        if token and sys.version_info >= (3, 10):
            import tevprober_tracer

            tevprober_tracer.start(token)
    finally:
        sys.path[:] = [entry for entry in sys.path if entry != here]
    this = sys.modules.pop("sitecustomize")
    try:
        import sitecustomize  # noqa: F401
    except ImportError:
        sys.modules["sitecustomize"] = this


_start()
