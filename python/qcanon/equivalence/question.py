"""From the options as users give them to the one `Equivalence` that a run asks about.

Inputs and observed qubits become text in one spelling, with a file's labels in place of its path.
So a checkpoint's key, a worker's task and a results file each hold the whole question.
"""

from __future__ import annotations

import os
import reprlib
from collections.abc import Iterable, Mapping
from numbers import Integral
from typing import Any, TypeAlias

from qcanon import _core
from qcanon.equivalence.labels import listed_labels, read_labels
from qcanon.errors import QcanonError
from qcanon.options import Equivalence, Level, Measurements

QubitsLike: TypeAlias = str | int | Iterable[int | str]
"""Text such as `0-3,7`, one qubit's number, or several. Where bits may be named, `c2` is bit 2."""
PairsLike: TypeAlias = Mapping[Any, int | str] | tuple[Iterable[int | str], Iterable[int | str]]
"""For each output of A, the output of B that stands for it: as a mapping, or as two lists."""
InputsLike: TypeAlias = str | os.PathLike[str] | tuple[str, QubitsLike] | Iterable[str]
"""The text of `--inputs`, a file's path, a pair such as `("basis", [0, 1])`, or labels."""

_FORMS = "zero, basis, basis:QUBITS, any, any:QUBITS, or a file with one input on each line"
_SETS = ("basis", "any")


def _entry(value: object, option: str) -> str:
    if isinstance(value, str):
        return value
    if isinstance(value, Integral) and not isinstance(value, bool) and int(value) >= 0:
        return str(int(value))
    message = f"{option} names the qubit {reprlib.repr(value)}; give whole numbers, from 0"
    raise QcanonError("option", message)


def _listed(qubits: QubitsLike, option: str) -> str:
    """A list as text, for the core to read."""
    several = qubits if isinstance(qubits, Iterable) and not isinstance(qubits, str) else [qubits]
    return ",".join(_entry(qubit, option) for qubit in several)


def qubit_set(qubits: QubitsLike, option: str) -> set[int]:
    """The qubits that an option names, which must be one or more."""
    return set(_core.Options.qubit_list(_listed(qubits, option), option))


def _set_text(word: str, qubits: QubitsLike) -> str:
    spelled, _ = _core.Options.spelled(f"{word}:{_listed(qubits, '--inputs')}", None)
    return f"{word}:{spelled}"


def _observe_text(observe: QubitsLike | PairsLike) -> str | None:
    if isinstance(observe, Mapping):
        observe = list(observe), list(observe.values())
    items: list[Any] = list(observe) if isinstance(observe, list | tuple) else []
    has_lists = any(isinstance(item, Iterable) and not isinstance(item, str) for item in items)
    lists: list[Any] = items if has_lists and len(items) == 2 else [observe]
    return _core.Options.spelled(None, ":".join(_listed(one, "--observe") for one in lists))[1]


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
        return _set_text(word, rest)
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
        return _set_text(items[0].lower(), items[1])
    return _states(listed_labels(items))


def question(
    level: Level | str,
    relabel: bool,
    measurements: Measurements | str,
    tolerance: float,
    inputs: InputsLike | None = None,
    observe: QubitsLike | PairsLike | None = None,
    *,
    is_of_two: bool = False,
) -> Equivalence:
    """What equivalent is to mean, checked. A file of inputs is read here, and never again.

    Only a question that `is_of_two` circuits may observe other outputs in each.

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
        None if observe is None else _observe_text(observe),
    )
    if ":" in (asked.observe or "") and not is_of_two:
        message = "--observe has a list for each of two circuits, which only compare takes"
        raise QcanonError("option", f"{message}; give one list")
    if asked.scope.has_only_bits and asked.level is not Level.OUTCOME:
        # The state of some bits is their distribution.
        asked._replace(observe=None).for_core()
        inputs = asked.inputs or ("any" if asked.level is Level.UNITARY else None)
        asked = asked._replace(level=Level.OUTCOME, inputs=inputs)
    asked.for_core()
    # All zeros is the default wherever it is allowed, and shares the default's checkpoints.
    return asked._replace(inputs=None) if asked.inputs == "zero" else asked
