"""Puts the bundle into the wheel."""

import os
import subprocess
import tempfile
from importlib.metadata import files
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


def pinned_deno() -> str:
    """The package's own find_deno_bin() does not look in pip's isolated build environment."""
    [program] = [file for file in files("deno") or [] if file.name in ("deno", "deno.exe")]
    return os.path.normpath(program.locate())


class BundleHook(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if version == "editable":
            raise RuntimeError(
                "Cannot install TEVProber as editable, since the wheel holds a bundle. "
                "Leave out -e, or run the source with `deno task tevprober`"
            )
        self._bundle = tempfile.TemporaryDirectory(prefix="tevprober-bundle-")
        script = ["run", "--frozen", "--allow-all", "scripts/packaging/bundle.ts"]
        subprocess.run(
            [pinned_deno(), *script, self._bundle.name],
            cwd=self.root,
            env={**os.environ, "DENO_NO_UPDATE_CHECK": "1"},
            check=True,
        )
        build_data["force_include"][self._bundle.name] = "tevprober/bundle"

    def finalize(self, version: str, build_data: dict[str, Any], artifact_path: str) -> None:
        self._bundle.cleanup()
