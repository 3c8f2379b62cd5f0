"""The test that killed each mutant last time. It is tried first, and decides nothing else."""

from __future__ import annotations

import json
import os
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from qcanon.errors import QcanonError
from qcanon.results.output import atomic_write

_FILE = "killers.json"


def read_killers(folder: str | os.PathLike[str] | None) -> dict[str, str]:
    """The key of a test for each mutant's id. A missing or damaged file has none."""
    with suppress(OSError, ValueError, TypeError, AttributeError):
        stored = json.loads(Path(folder, _FILE).read_bytes())  # type: ignore[arg-type]
        return {name: str(key) for name, key in stored.items()}
    return {}


def write_killers(folder: str | os.PathLike[str] | None, killers: Mapping[str, str]) -> list[str]:
    """Replaces the file, in a folder that git ignores. Gives a warning if it cannot."""
    if folder is None or not killers:
        return []
    try:
        with suppress(FileExistsError):
            os.makedirs(folder)
            Path(folder, ".gitignore").write_text("*\n")
        with atomic_write(Path(folder, _FILE)) as file:
            file.write(json.dumps(killers).encode())
    except (OSError, QcanonError) as error:
        return [f"Nothing is kept for the next run: {error}"]
    return []
