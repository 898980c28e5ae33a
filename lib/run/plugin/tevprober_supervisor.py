"""Ends pytest, and every process under it, when the run is over.

The runner may lack the permission to signal anything but its own child, and may itself be killed.
"""

from __future__ import annotations

import contextlib
import os
import signal
import sys
import threading
import time
from typing import NoReturn

POLL_SECONDS = 0.05


def supervise(stop_file: str, runner_pid: int, grace_seconds: float, interactive: bool) -> None:
    """Return in the process that goes on as pytest."""
    if sys.platform == "win32":
        _join_job()
    else:
        # Linux hands orphans to the supervisor. Elsewhere only a process group can find them,
        # but a group of its own would cut pytest off from the terminal.
        grouped = sys.platform != "linux" and not interactive
        pytest_pid = _split()
        if pytest_pid:
            Supervisor(pytest_pid, stop_file, runner_pid, grace_seconds, grouped).watch()
        if grouped:
            os.setpgid(0, 0)


if sys.platform == "win32":

    def _join_job() -> None:
        """Join a job object, whose processes Windows ends when this one does."""
        import ctypes

        kernel = ctypes.WinDLL("kernel32")
        kernel.CreateJobObjectW.restype = ctypes.c_void_p
        job = ctypes.c_void_p(kernel.CreateJobObjectW(None, None))
        # JOBOBJECT_EXTENDED_LIMIT_INFORMATION, with JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE.
        limits = (ctypes.c_uint32 * (36 if sys.maxsize > 2**32 else 28))()
        limits[4] = 0x2000
        kernel.SetInformationJobObject(job, 9, limits, ctypes.sizeof(limits))
        kernel.AssignProcessToJobObject(job, ctypes.c_void_p(-1))

else:

    def _split() -> int:
        """Fork, and give pytest's process id in the supervisor and 0 in pytest."""
        sys.stdout.flush()
        sys.stderr.flush()
        if threading.active_count() == 1:
            return os.fork()
        # An earlier plugin started threads, which would not survive in a child.
        import warnings

        pid = os.getpid()
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            return 0 if os.fork() else pid

    def _parents() -> dict[int, int]:
        """The parent of every living process."""
        parents = {}
        if sys.platform == "linux":
            for name in filter(str.isdigit, os.listdir("/proc")):
                with contextlib.suppress(OSError, ValueError):
                    with open(f"/proc/{name}/stat", "rb") as stat:
                        state, parent = stat.read().rpartition(b")")[2].split()[:2]
                    if state != b"Z":
                        parents[int(name)] = int(parent)
        else:
            with os.popen("ps -A -o pid= -o ppid=") as listing:
                parents = {int(pid): int(parent) for pid, parent in map(str.split, listing)}
        return parents

    def _descendants(ancestor: int) -> set[int]:
        parents = _parents()
        found = {ancestor}
        while more := {pid for pid, parent in parents.items() if parent in found} - found:
            found |= more
        return found - {ancestor, os.getpid()}

    def _signal(pid: int, number: int) -> bool:
        try:
            os.kill(pid, number)
        except OSError:
            return False
        return True

    class Supervisor:
        """Waits for pytest, stops it on request, and ends as pytest ended."""

        def __init__(
            self, pid: int, stop_file: str, runner_pid: int, grace_seconds: float, grouped: bool
        ) -> None:
            self.pid = pid
            self.stop_file = stop_file
            self.runner_pid = runner_pid
            self.grace_seconds = grace_seconds
            self.grouped = grouped
            self.is_parent = os.getppid() != pid
            # A wrapper may run pytest where the runner's process id means nothing.
            self.sees_runner = _signal(runner_pid, 0)
            self.interrupted = False
            self.terminated = False
            self.deadline: float | None = None
            self.strays: set[int] = set()

        def watch(self) -> NoReturn:
            code = 1
            try:
                for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
                    signal.signal(number, self._note)
                if sys.platform == "linux":
                    with contextlib.suppress(ImportError):
                        import ctypes

                        ctypes.CDLL(None).prctl(36, 1, 0, 0, 0)  # PR_SET_CHILD_SUBREAPER
                signal.signal(signal.SIGALRM, self._poll)
                signal.setitimer(signal.ITIMER_REAL, POLL_SECONDS, POLL_SECONDS)
                code = self._wait()
                signal.setitimer(signal.ITIMER_REAL, 0)
                self._sweep()
            finally:
                os._exit(code if code >= 0 else 128 - code)

        def _note(self, number: int, _frame: object) -> None:
            if number == signal.SIGINT:
                self.interrupted = not self.grouped
            else:
                self.terminated = True

        def _poll(self, _number: int, _frame: object) -> None:
            if self.deadline is None:
                orphaned = self.sees_runner and not _signal(self.runner_pid, 0)
                if orphaned or self.terminated or os.path.exists(self.stop_file):
                    self.deadline = time.monotonic() + self.grace_seconds
                    if sys.platform != "linux" or not self.is_parent:
                        self.strays = _descendants(self.pid)
                    # Ctrl-C has reached pytest too, and a second one would cut its teardown short.
                    if not self.interrupted:
                        _signal(self.pid, signal.SIGINT)
            elif time.monotonic() > self.deadline:
                _signal(self.pid, signal.SIGKILL)

        def _wait(self) -> int:
            while self.is_parent:
                pid, status = os.wait()
                if pid == self.pid:
                    return os.waitstatus_to_exitcode(status)
            while os.getppid() == self.pid:
                signal.pause()
            return 0

        def _sweep(self) -> None:
            for pid in self.strays | ({-self.pid} if self.grouped else set()):
                _signal(pid, signal.SIGKILL)
            # Waiting raises once no child is left, which is at once after most runs.
            with contextlib.suppress(ChildProcessError):
                deadline = time.monotonic() + self.grace_seconds
                while time.monotonic() < deadline:
                    if os.waitpid(-1, os.WNOHANG)[0] == 0:
                        for pid in _descendants(os.getpid()):
                            _signal(pid, signal.SIGKILL)
                        time.sleep(0.005)
