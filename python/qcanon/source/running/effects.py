"""What code does beside computing: it draws random numbers, or uses what other processes share."""

from __future__ import annotations

import os
import random
import sys
from typing import Any

_PROGRAMS = ("subprocess.Popen", "os.system", "os.posix_spawn")
_WRITES = ("os.mkdir", "os.rename", "os.symlink", "os.truncate", "sqlite3.connect")


def module_files() -> dict[str, str]:
    """The file of each module that has been imported."""
    found = ((k, getattr(one, "__dict__", {}).get("__file__")) for k, one in [*sys.modules.items()])
    return {name: path for name, path in found if isinstance(path, str)}


def is_installed(path: str) -> bool:
    """Whether a file is Python's or that of an installed package."""
    places = "/site-packages/", "/dist-packages/", os.path.dirname(os.__file__)
    return any(place in path for place in places)


def outside_effect(event: str, arguments: tuple[Any, ...], private: tuple[str, ...]) -> str | None:
    """In words, what an audit event of Python does outside its process and `private` folders."""
    if event in _PROGRAMS:
        return "starts a program"
    if event in ("socket.bind", "socket.connect"):
        address = arguments[1]
        is_own = address[1] == 0 if isinstance(address, tuple) else str(address).startswith(private)
        return None if is_own else "uses a port"
    is_write = event == "open" and arguments[2] & (os.O_WRONLY | os.O_RDWR)
    if (is_write or event in _WRITES) and not isinstance(arguments[0], int):
        path = os.path.abspath(name := os.fsdecode(arguments[0]))
        if not path.startswith((*private, "/dev/")) and "__pycache__" not in path:
            return None if name == ":memory:" else f"writes {name}"
    return None


class Randomness:
    """Watches Python's and NumPy's global generators, and the seeds that new generators get."""

    def __init__(self) -> None:
        self._seeds_given, self._source = 0, os.urandom
        # `secrets`, and through it `numpy.random.default_rng()`, take their seeds from here.
        vars(random)["_urandom"] = self._give_seed

    def _give_seed(self, size: int) -> bytes:
        self._seeds_given += 1
        return self._source(size)

    def seed(self, seed: int | None) -> None:
        """Makes all that is drawn from now on depend on this number, or with None on nothing."""
        self._source = os.urandom if seed is None else random.Random(seed).randbytes
        random.seed(seed)
        if numpy := sys.modules.get("numpy.random"):
            numpy.seed(random.getrandbits(32))

    def state(self) -> object:
        """Something that changes whenever a random number is drawn."""
        numpy = sys.modules.get("numpy.random")
        key, position = numpy.get_state()[1:3] if numpy else (b"", 0)
        return self._seeds_given, hash(random.getstate()), bytes(key), position
