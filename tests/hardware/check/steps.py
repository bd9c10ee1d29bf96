"""Runs commands against a deadline. Whatever one does, the caller gets a Step."""

import contextlib
import json
import os
import signal
import subprocess
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

CORES = len(os.sched_getaffinity(0))
POLL_SECONDS = 0.1


@dataclass
class Step:
    status: int | None  # None if it was stopped, or never started
    stdout: str = ""
    stderr: str = ""
    cut_short: bool = False  # by the section's deadline, which says nothing against the step
    seconds: float = 0

    def lines(self):
        return json_lines(self.stdout)

    def json(self):
        """The one object that whet prints, or an empty one."""
        with contextlib.suppress(ValueError):
            return json.loads(self.stdout)
        return {}

    def trouble(self):
        if self.status is None:
            how = "it hung, and was stopped"
        elif self.status < 0:
            how = f"it died of signal {-self.status}"
        else:
            how = f"exit status {self.status}"
        return f"{how}: {self.stderr.strip()[-500:]}".removesuffix(": ")


def json_lines(text):
    """A process that was killed may have left half a line."""
    found = []
    for line in text.splitlines():
        with contextlib.suppress(ValueError):
            found.append(json.loads(line))
    return found


class Steps:
    def __init__(self):
        self.deadline = 0.0
        self.environment = dict(os.environ)

    def left(self):
        return self.deadline - time.monotonic()

    def run(self, *command, seconds=float("inf"), stalled=lambda: False, environment=None):
        """Stops the command, with its children, at the deadline, after `seconds`, or once `stalled` says so."""
        if self.left() <= 0:
            return Step(None, cut_short=True)
        start = time.monotonic()
        # Unlike pipes, files do not make us wait for a grandchild that still holds them.
        with tempfile.TemporaryFile() as stdout, tempfile.TemporaryFile() as stderr:
            try:
                process = subprocess.Popen(
                    [str(word) for word in command],
                    stdin=subprocess.DEVNULL,
                    stdout=stdout,
                    stderr=stderr,
                    env=self.environment | (environment or {}),
                    start_new_session=True,
                )
            except OSError as error:
                return Step(127, stderr=str(error))
            status = self._wait(process, lambda: time.monotonic() > start + seconds or stalled())
            cut_short = status is None and self.left() <= 0
            return Step(status, _read(stdout), _read(stderr), cut_short, time.monotonic() - start)

    def _wait(self, process, has_hung):
        try:
            while self.left() > 0 and not has_hung():
                with contextlib.suppress(subprocess.TimeoutExpired):
                    return process.wait(POLL_SECONDS)
            return None
        finally:
            if process.returncode is None:
                os.killpg(process.pid, signal.SIGKILL)
                # A process that is stuck in the driver may not die for a long time.
                with contextlib.suppress(subprocess.TimeoutExpired):
                    process.wait(1)

    def each(self, function, items, jobs=CORES):
        with ThreadPoolExecutor(jobs) as pool:
            try:
                return list(pool.map(function, items))
            except BaseException:
                self.deadline = 0.0
                raise


def _read(file):
    file.seek(0)
    return file.read().decode(errors="replace")
