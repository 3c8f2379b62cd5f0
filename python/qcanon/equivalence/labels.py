"""Input states by their labels, from a list or from a file with one on each line.

A label is what Qiskit's `Statevector.from_label` takes: a letter of `01+-rl` for each qubit, the
highest first. It may stand in quotes or in a ket, as it does when copied from code or a paper.
"""

from __future__ import annotations

import re
import reprlib
from collections.abc import Iterable

from qcanon.errors import QcanonError
from qcanon.read.files_read import note
from qcanon.read.limits import FILE_BYTES
from qcanon.read.text import open_text

_LETTERS = "01+-rl"
_HOW = "give a letter of 0, 1, +, -, r and l for each qubit, the highest first, as in 01+"
_COMMENT = re.compile(r"#|//")
_QUOTES = "\"'‘’“”"
_KET = re.compile(r"[|∣]\s*(.*?)\s*[>⟩〉]")


def _bare(text: str) -> str:
    """A label without what surrounds it."""
    text = text.strip().rstrip(",;").strip().strip(_QUOTES).strip()
    ket = _KET.fullmatch(text)
    return (ket[1] if ket else text).lower().replace("−", "-")


def _checked(text: str, first: str | None) -> str:
    """The label in `text`, which must be as long as the `first` one."""
    label, shown = _bare(text), reprlib.repr(text.strip())
    if len(re.split(r"[\s,;]+", label)) > 1:
        message = f"{shown} has several parts; give one input at a time, with no gaps in it"
        raise QcanonError("option", message)
    if not label or label.strip(_LETTERS):
        raise QcanonError("option", f"{shown} is not an input state; {_HOW}")
    if first is not None and len(label) != len(first):
        message = (
            f"the input {shown} has length {len(label)}, but the first has length {len(first)}; "
            "give a letter for every qubit, leading zeros included"
        )
        raise QcanonError("option", message)
    return label


def listed_labels(texts: Iterable[object]) -> set[str]:
    """The different labels in a list.

    Raises:
        QcanonError: If there is none, one is not a label, or their lengths differ.
    """
    labels: list[str] = []
    for text in texts:
        if not isinstance(text, str):
            raise QcanonError("option", f"the input {reprlib.repr(text)} is not text; {_HOW}")
        labels.append(_checked(text, labels[0] if labels else None))
    if not labels:
        raise QcanonError("option", "the list of inputs is empty; give at least one, as in 01+")
    return set(labels)


def read_labels(path: str) -> set[str]:
    """The different labels in a file. Blank lines and comments are passed over.

    Raises:
        OSError: If the file cannot be read.
        QcanonError: If it has no label, a line is not one, or their lengths differ.
    """
    note([path])
    with open(path, "rb") as file:
        content = file.read(FILE_BYTES.most + 1)
    if len(content) > FILE_BYTES.most:
        raise FILE_BYTES.refusal().in_file(path)
    labels: list[str] = []
    for number, line in enumerate(open_text(content), 1):
        if text := _COMMENT.split(line, maxsplit=1)[0].strip():
            try:
                labels.append(_checked(text, labels[0] if labels else None))
            except QcanonError as error:
                raise error.at(number, None).in_file(path) from None
    if not labels:
        raise QcanonError("option", "has no inputs; write one on each line, as in 01+", path)
    return set(labels)
