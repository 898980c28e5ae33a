"""Starts the bundle with the Deno that was installed beside it."""

import os
import sys

from deno import find_deno_bin

# The user's folders may hold a deno.json or a package.json, and neither is meant for this program.
ISOLATION = ["--no-config", "--no-lock", "--no-npm", "--no-remote", "--no-prompt"]
PERMISSIONS = ["--allow-read", "--allow-write", "--allow-env", "--allow-run"]


def main() -> None:
    entry = os.path.join(os.path.dirname(__file__), "bundle", "entry.js")
    command = [find_deno_bin(), "run", *ISOLATION, *PERMISSIONS, entry, *sys.argv[1:]]
    # Deno would otherwise ask the network for its latest version.
    os.environ["DENO_NO_UPDATE_CHECK"] = "1"
    if sys.platform != "win32":
        os.execv(command[0], command)

    # Windows has no exec that keeps the exit code. Ctrl-C reaches Deno too, which then reports.
    import signal
    import subprocess

    signal.signal(signal.SIGINT, lambda *_: None)
    sys.exit(subprocess.call(command))


if __name__ == "__main__":
    main()
