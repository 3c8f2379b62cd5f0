"""From the options as users give them to the one `Equivalence` that a run asks about.

Inputs and observed qubits become text in one spelling, with a file's labels in place of its path.
So a checkpoint's key, a worker's task and a results file each hold the whole question.
"""

from __future__ import annotations

import os
import re
import reprlib
from collections.abc import Iterable
from itertools import groupby
from numbers import Integral
from typing import Any, TypeAlias

from qcanon import _core
from qcanon.equivalence.labels import listed_labels, read_labels
from qcanon.errors import QcanonError
from qcanon.options import Equivalence, Level, Measurements
from qcanon.read.limits import QUBITS

QubitsLike: TypeAlias = str | int | Iterable[int]
"""Text such as `0-3,7`, one qubit's number, or several."""
InputsLike: TypeAlias = str | os.PathLike[str] | tuple[str, QubitsLike] | Iterable[str]
"""The text of `--inputs`, a file's path, a pair such as `("basis", [0, 1])`, or labels."""

_FORMS = "zero, basis, basis:QUBITS, any, any:QUBITS, or a file with one input on each line"
_SETS = ("basis", "any")
_RANGE = re.compile(r"([0-9]{1,9})(?:\s*-\s*([0-9]{1,9}))?")


def _number(value: object, option: str) -> int:
    if isinstance(value, Integral) and not isinstance(value, bool) and int(value) >= 0:
        if int(value) < QUBITS.most:
            return int(value)
        raise QcanonError("option", f"{option} names qubit {value}; give 0 to {QUBITS.most - 1}")
    message = f"{option} names the qubit {reprlib.repr(value)}; give whole numbers, from 0"
    raise QcanonError("option", message)


def _parsed(text: str, option: str) -> set[int]:
    qubits: set[int] = set()
    for part in text.split(",") if text.strip() else ():
        found = _RANGE.fullmatch(part.strip())
        if not found or int(found[2] or found[1]) < int(found[1]):
            message = (
                f"{option} has {reprlib.repr(part.strip())} in its list of qubits; "
                "give numbers and rising ranges with commas between, as in 0-3,7"
            )
            raise QcanonError("option", message)
        qubits.update(range(int(found[1]), _number(int(found[2] or found[1]), option) + 1))
    return qubits


def qubit_set(qubits: QubitsLike, option: str) -> set[int]:
    """The qubits that an option names, which must be one or more."""
    if isinstance(qubits, str):
        numbers = _parsed(qubits, option)
    else:
        several = qubits if isinstance(qubits, Iterable) else [qubits]
        numbers = {_number(qubit, option) for qubit in several}
    if not numbers:
        raise QcanonError("option", f"{option} names no qubit; give a list, as in 0-3,7")
    return numbers


def _qubits_text(qubits: QubitsLike, option: str) -> str:
    """A set of qubits in rising order, with each run of neighbours as a range."""
    numbers = qubit_set(qubits, option)
    neighbours = groupby(enumerate(sorted(numbers)), lambda pair: pair[1] - pair[0])
    runs = ([qubit for _, qubit in run] for _, run in neighbours)
    return ",".join(f"{run[0]}-{run[-1]}" if len(run) > 1 else str(run[0]) for run in runs)


def _states(labels: Iterable[str]) -> str:
    return "states:" + ",".join(sorted(labels))


def _from_file(path: str) -> str:
    try:
        return _states(read_labels(path))
    except FileNotFoundError:
        message = f"--inputs {path!r} is no known word and no file; give {_FORMS}"
        raise QcanonError("option", message) from None
    except OSError as error:
        message = f"cannot be read as a file of inputs: {error.strerror or error}"
        raise QcanonError("io", message, path) from error


def _from_text(text: str) -> str:
    word, colon, rest = text.partition(":")
    word = word.strip().lower()
    if not colon and word in ("zero", *_SETS):
        return word
    if word in _SETS:
        return f"{word}:{_qubits_text(rest, '--inputs')}"
    if colon and word == "states":
        return _states(listed_labels(rest.split(",")))
    return _from_file(text)


def _inputs_text(inputs: InputsLike) -> str:
    if isinstance(inputs, str):
        return _from_text(inputs)
    if isinstance(inputs, os.PathLike):
        return _from_file(os.fspath(inputs))
    if not isinstance(inputs, Iterable):
        message = f"--inputs is {reprlib.repr(inputs)}; give a list of labels, {_FORMS}"
        raise QcanonError("option", message)
    items: list[Any] = list(inputs)
    if len(items) == 2 and isinstance(items[0], str) and items[0].lower() in _SETS:
        return f"{items[0].lower()}:{_qubits_text(items[1], '--inputs')}"
    return _states(listed_labels(items))


def question(
    level: Level | str,
    relabel: bool,
    measurements: Measurements | str,
    tolerance: float,
    inputs: InputsLike | None = None,
    observe: QubitsLike | None = None,
) -> Equivalence:
    """What equivalent is to mean, checked. A file of inputs is read here, and never again.

    Raises:
        QcanonError: If an option is out of range or does not go with another, or the file of
            inputs cannot be read.
    """
    # The core's refusal of an unknown word lists the choices, where the enum's would not.
    _core.Options(level, relabel, measurements, tolerance)
    asked = Equivalence(
        Level(level),
        relabel,
        Measurements(measurements),
        tolerance,
        None if inputs is None else _inputs_text(inputs),
        None if observe is None else _qubits_text(observe, "--observe"),
    )
    asked.for_core()
    # All zeros is the default wherever it is allowed, and shares the default's checkpoints.
    return asked._replace(inputs=None) if asked.inputs == "zero" else asked
