"""A folder of finished pieces of work.

A key names everything that some results depend on, and has a subfolder. Each piece in it is a
mapping that is written once, whole, and never changed, so runs can share a folder without locks.
"""

from __future__ import annotations

import json
import os
import zlib
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import xxhash

from qcanon import _core
from qcanon.errors import QcanonError
from qcanon.execution.revisions import REVISION
from qcanon.options import DEFAULT_TOLERANCE, Level, Measurements
from qcanon.results.output import atomic_write, check_writable

# Part of every key, so raising it discards all earlier work. `revisions` discards only some.
FORMAT = 1


def _scheme() -> str:
    options = _core.Options(Level.STATE, False, Measurements.KEEP, DEFAULT_TOLERANCE)
    return _core.Canonical(_core.Circuit(1, 0, []), options).hash().partition(":")[0]


def _header(key: str, body: bytes) -> bytes:
    return f"qcanon-checkpoint {FORMAT} {key} {xxhash.xxh3_128_hexdigest(body)}".encode()


def _make(folder: Path) -> None:
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        message = f"cannot be made a checkpoint folder: {error.strerror or error}"
        raise QcanonError("io", message, str(folder)) from error


def content_keys(corpus: _core.Corpus, program: int, mutants: Sequence[int]) -> list[str]:
    """What identifies the original and then each of these mutants, wherever the corpus lies.

    That is the content and the file's name, which may decide its format. What cannot be read has
    an empty key, and the original of circuits that need none has the key `none`.
    """
    part = corpus.select([(program, mutants)])
    paths = [part.programs()[0][1], *part.paths(0)]
    return [
        "none" if path is None else f"{digest} {os.path.basename(path)}" if digest else ""
        for digest, path in zip(part.digests(0), paths, strict=True)
    ]


class Checkpoint:
    """The pieces in one folder, which is made if need be.

    Raises:
        QcanonError: If the folder, or later a piece, cannot be written.
    """

    def __init__(self, folder: str | os.PathLike[str]) -> None:
        if not os.fspath(folder):
            raise QcanonError("option", "the checkpoint's path is empty; name a folder")
        self._folder = Path(folder)
        self._versions = (FORMAT, _scheme())
        _make(self._folder)
        check_writable(self._folder / "piece")

    def key(self, *parts: object) -> str:
        """The key of results that depend on these JSON values and on the format version."""
        return xxhash.xxh3_128_hexdigest(json.dumps([self._versions, parts]).encode())

    def load(self, key: str) -> dict[str, Any]:
        """The entries of every sound piece under `key`. Other pieces there are deleted.

        Where pieces differ the latest revision wins, and the entry `revision` is its number.
        """
        return {name: entry for name, (_, entry) in self.load_with_revisions(key).items()}

    def load_with_revisions(self, key: str) -> dict[str, tuple[int, Any]]:
        """As `load`, with the revision that wrote each entry before it."""
        pieces: list[dict[str, Any]] = []
        for path in sorted((self._folder / key).glob("*.piece")):
            with suppress(OSError):
                header, _, body = path.read_bytes().partition(b"\n")
                if header == _header(key, body):
                    pieces.append({"revision": 0, **json.loads(zlib.decompress(body))})
                else:
                    path.unlink()
        pieces.sort(key=lambda piece: piece["revision"])
        return {name: (one["revision"], entry) for one in pieces for name, entry in one.items()}

    def save(self, key: str, entries: Mapping[str, object]) -> None:
        """Adds a piece under `key`, unless it would be empty."""
        if not entries:
            return
        piece = {"revision": REVISION, **entries}
        body = zlib.compress(json.dumps(piece, separators=(",", ":")).encode(), 1)
        _make(self._folder / key)
        with atomic_write(self._folder / key / f"{xxhash.xxh3_128_hexdigest(body)}.piece") as file:
            file.write(_header(key, body) + b"\n" + body)
