"""Plain pytest with one mutant in place. The arguments are a `Patch`, and then those of pytest."""

from __future__ import annotations

import sys
from importlib.util import decode_source
from pathlib import Path

import pytest

from qcanon.source.workers.patches import Patch, Sources
from qcanon.source.workers.session import InOneProcess

if __name__ == "__main__":
    path, start, end, replacement, *arguments = sys.argv[1:]
    patch = Patch(path, int(start), int(end), replacement)
    Sources({path: patch.applied_to(decode_source(Path(path).read_bytes()))})
    sys.exit(pytest.main(arguments, plugins=[InOneProcess()]))
