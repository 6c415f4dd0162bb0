"""Says what a long compile is doing."""

import contextlib
import os
import signal
import time
from collections.abc import Iterator

QUIET_SECONDS = 3
SECONDS_BETWEEN_LOG_LINES = 30


class Progress:
    """A terminal gets one line that changes. A log gets a line for each step that takes time."""

    def __init__(self) -> None:
        self.step = "Starting"
        self.start = time.monotonic()
        self.logged = ("", 0)

    def begin(self, step: str) -> None:
        self.step = step

    def print(self, *_: object) -> None:
        seconds = round(time.monotonic() - self.start)
        if os.isatty(2):
            os.write(2, f"\r{self.step}... ({seconds} s)\x1b[K".encode())
        elif self.step != self.logged[0] or seconds >= self.logged[1] + SECONDS_BETWEEN_LOG_LINES:
            os.write(2, f"{self.step}... ({seconds} s)\n".encode())
        else:
            return
        self.logged = (self.step, seconds)

    @contextlib.contextmanager
    def shown(self) -> Iterator[None]:
        # A timer and not a thread, since the importer forks.
        signal.signal(signal.SIGALRM, self.print)
        signal.setitimer(signal.ITIMER_REAL, QUIET_SECONDS, 1)
        try:
            yield
        finally:
            signal.setitimer(signal.ITIMER_REAL, 0)
            if self.logged[0] and os.isatty(2):
                os.write(2, b"\r\x1b[K")


progress = Progress()
