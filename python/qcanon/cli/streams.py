"""Standard streams that are closed, or cannot be written.

Messages on stderr are dropped then, and never change a command's result or exit code. A closed
stdout is an error only for a command that was to write a file's content there.
"""

from __future__ import annotations

import io
import os
import sys
from typing import Any, BinaryIO

from qcanon.errors import QcanonError


class _BestEffort(io.FileIO):
    def write(self, data: Any, /) -> int:
        try:
            return super().write(data)
        except OSError:
            return len(data)


def prepare_streams() -> None:
    """Makes stderr safe to write. Call it before any file is opened."""
    # A file that got the descriptor of a closed stream would receive what libraries print there.
    while (descriptor := os.open(os.devnull, os.O_RDWR)) <= 2:
        os.set_inheritable(descriptor, True)
    os.close(descriptor)
    stderr = sys.stderr
    if stderr is sys.__stderr__ and not (stderr and stderr.isatty()):
        file = io.BufferedWriter(_BestEffort(2, "w", closefd=False))
        encoding = stderr.encoding if stderr else "utf-8"
        sys.stderr = io.TextIOWrapper(file, encoding, "backslashreplace", line_buffering=True)


def binary_stdout() -> BinaryIO:
    """Standard output, for a file's content. Call it before a long run, too, as a check."""
    if sys.stdout is None:
        raise QcanonError("io", "is closed; write to a file instead", "<stdout>")
    return sys.stdout.buffer


def flush_stdout() -> None:
    """Raises now, while an exit code can still be chosen, what writing the output would raise."""
    if sys.stdout is not None:
        sys.stdout.flush()


def abandon_stdout() -> None:
    """Keeps the interpreter's last flush from failing on what could not be written."""
    if sys.stdout is not None:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
