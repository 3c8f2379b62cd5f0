"""Files that are written whole or not at all: to a sibling first, which is then renamed."""

from __future__ import annotations

import errno
import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import BinaryIO

from qcanon.errors import QcanonError


@contextmanager
def _reporting(path: str | os.PathLike[str]) -> Iterator[None]:
    try:
        yield
    except BrokenPipeError:
        raise
    except OSError as error:
        message = f"cannot be written: {error.strerror or error}"
        raise QcanonError("io", message, os.fspath(path)) from error


def _existing_mode(path: str | os.PathLike[str]) -> int | None:
    """The mode of the file, if there is one. Renaming would ignore a write protection."""
    if os.fspath(path).endswith(("/", os.sep)) or os.path.isdir(os.path.realpath(path)):
        raise OSError(errno.EISDIR, "it is a folder; name a file")
    if not os.path.exists(path):
        return None
    if not os.access(path, os.W_OK):
        raise OSError(errno.EACCES, os.strerror(errno.EACCES))
    return os.stat(path).st_mode


@contextmanager
def _sibling(target: str) -> Iterator[BinaryIO]:
    name = os.path.join(os.path.dirname(target), f".qcanon-{os.urandom(8).hex()}.tmp")
    try:
        with open(name, "xb") as file:
            yield file
    finally:
        with suppress(OSError):
            os.unlink(name)


def check_writable(path: str | os.PathLike[str]) -> None:
    """Raises now, before a long run, the `QcanonError` that opening `path` would raise after."""
    with _reporting(path):
        mode = _existing_mode(path)
        if mode is None or stat.S_ISREG(mode):
            with _sibling(os.path.realpath(path)):
                pass


@contextmanager
def atomic_write(path: str | os.PathLike[str]) -> Iterator[BinaryIO]:
    """A binary file that replaces `path` if the block ends well.

    A symbolic link is followed, and permissions are kept. A device or pipe is written directly.
    """
    with _reporting(path):
        mode = _existing_mode(path)
        if mode is not None and not stat.S_ISREG(mode):
            with open(path, "wb") as stream:
                yield stream
            return
        target = os.path.realpath(path)
        with _sibling(target) as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
            file.close()
            if mode is not None:
                os.chmod(file.name, stat.S_IMODE(mode))
            os.replace(file.name, target)
