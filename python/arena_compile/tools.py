"""Runs other programs, and ends this one with a message."""

import subprocess
import sys
from pathlib import Path


class Error(SystemExit):
    """Ends the program with a message for the user, and no traceback."""

    def __init__(self, message: str):
        super().__init__(f"error: {message}")


def run(*command: str | Path, stdin: bytes = b"") -> subprocess.CompletedProcess[bytes]:
    try:
        done = subprocess.run(command, input=stdin, capture_output=True, check=False)
    except OSError as error:
        raise Error(f"cannot run {command[0]}: {error.strerror}") from None
    if done.returncode:
        # A diagnostic may quote a line that holds a whole tensor of weights.
        lines = [line[:300] for line in done.stderr.decode(errors="replace").splitlines()[:20]]
        sys.exit("\n".join([*lines, f"error: {Path(command[0]).name} failed"]))
    return done
