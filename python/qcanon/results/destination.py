"""A folder or zip archive that receives a corpus, whole or not at all."""

from __future__ import annotations

import os
import tempfile
import zipfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, suppress
from pathlib import Path
from typing import TypeAlias

from qcanon.errors import QcanonError
from qcanon.results.output import atomic_write

ORIGINALS = "Origin_programs"
MUTANTS = "Mutated_programs"
LOOSE = "Circuits"
"""The folder of circuits that have no original."""
RESULTS = "results.csv"

Put: TypeAlias = Callable[[str, bytes], None]
"""Stores a file, given its path within the corpus and its content."""


@contextmanager
def _archive(path: str) -> Iterator[Put]:
    """An archive whose bytes depend on its files alone, since they all carry one date."""
    with atomic_write(path) as file, zipfile.ZipFile(file, "w") as archive:

        def put(name: str, content: bytes) -> None:
            member = zipfile.ZipInfo(name)
            member.external_attr = 0o644 << 16
            archive.writestr(member, content, zipfile.ZIP_DEFLATED, compresslevel=1)

        yield put


@contextmanager
def _folder(path: str, beside: Sequence[str]) -> Iterator[Put]:
    for part in (ORIGINALS, MUTANTS, *beside):
        if os.path.lexists(os.path.join(path, part)):
            held = part if part in beside else "a corpus, which would mix with the new one"
            raise QcanonError("io", f"already holds {held}; remove it, or write elsewhere", path)
    if os.path.isfile(path):
        raise QcanonError("io", "is a file; name a folder, or an archive that ends in .zip", path)
    existed = os.path.isdir(path)
    try:
        os.makedirs(path, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=".qcanon-", dir=path) as staging:

            def put(name: str, content: bytes) -> None:
                file = Path(staging, name)
                file.parent.mkdir(parents=True, exist_ok=True)
                file.write_bytes(content)

            yield put
            for part in os.listdir(staging):
                os.rename(os.path.join(staging, part), os.path.join(path, part))
    except OSError as error:
        raise QcanonError("io", f"cannot be written: {error.strerror or error}", path) from error
    finally:
        if not existed:
            # This succeeds only if a failure left the folder empty.
            with suppress(OSError):
                os.rmdir(path)


def destination(path: str, beside: Sequence[str] = ()) -> AbstractContextManager[Put]:
    """An archive if the path ends in `.zip`, and otherwise a folder. That must hold no corpus yet,
    and nothing with a name that is to go `beside` it."""
    if path == "-" or path.lower().endswith((".tar", ".gz", ".tgz", ".zst", ".qasm")):
        message = "mutants go to a folder or a zip archive; name a folder, or end the name in .zip"
        raise QcanonError("option", message, path)
    return _archive(path) if path.lower().endswith(".zip") else _folder(path, beside)
