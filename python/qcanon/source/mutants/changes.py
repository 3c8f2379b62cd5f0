"""The lines that have changed since a git revision, for `--diff`.

Git gives only the old texts. The lines are compared here, so no setting of the user's `git diff`,
and no difference in line ends, can change the result.
"""

from __future__ import annotations

import os
import subprocess
from collections.abc import Sequence
from difflib import SequenceMatcher

from qcanon.errors import QcanonError
from qcanon.source.mutants.files import SourceFile


def _git(revision: str, *arguments: str) -> bytes:
    try:
        return subprocess.run(["git", *arguments], capture_output=True, check=True).stdout
    except (OSError, subprocess.CalledProcessError) as error:
        cause = os.fsdecode(getattr(error, "stderr", b"")).partition("\n")[0] or error
        message = (
            f"git cannot compare with {revision!r} ({cause}); name a revision that shares history "
            "with this one, and in CI fetch that history, as with fetch-depth: 0"
        )
        raise QcanonError("option", message) from None


def changed_lines(files: Sequence[SourceFile], revision: str) -> dict[str, set[int]]:
    """By file name, the lines that are new since the current branch left `revision`.

    Raises:
        QcanonError: If this is no git checkout, or it lacks the revision.
    """

    def git(*arguments: str) -> str:
        return os.fsdecode(_git(revision, *arguments)).removesuffix("\n")

    root = os.path.realpath(git("rev-parse", "--show-toplevel"))
    base = git("merge-base", "--end-of-options", revision, "HEAD")
    known = set(git("ls-tree", "-rz", "--name-only", "--full-tree", base).split("\0"))
    edited = set(git("-C", root, "diff", "-z", "--name-only", base, "--").split("\0"))
    moves = git("-C", root, "diff", "-zM", "--name-status", "--diff-filter=R", base, "--")
    old_names = dict(zip(moves.split("\0")[2::3], moves.split("\0")[1::3], strict=True))
    changed = {}
    for file in files:
        name = os.path.relpath(file.path, root)
        if name in edited or name not in known:
            name = old_names.get(name, name)
            old = _git(revision, "cat-file", "blob", f"{base}:{name}") if name in known else b""
            old_lines = [line.decode(file.encoding, "replace") for line in old.splitlines()]
            blocks = SequenceMatcher(None, old_lines, file.lines, autojunk=False).get_opcodes()
            changed[file.name] = {
                line + 1 for tag, *_, a, b in blocks if tag != "equal" for line in range(a, b)
            }
    return changed
