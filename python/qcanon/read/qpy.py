"""QPY files, which Qiskit loads: checked before, and mended after."""

from __future__ import annotations

import os
import threading
import warnings
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from typing import TYPE_CHECKING

from qcanon.errors import QcanonError, QcanonWarning
from qcanon.read.qpy_headers import check_headers

if TYPE_CHECKING:
    from qiskit import QuantumCircuit

_STDERR = 2
_STDERR_LOCK = threading.Lock()
_LONGEST_CAUSE = 200


@contextmanager
def _silence() -> Iterator[None]:
    """Qiskit's Rust prints a panic to the descriptor itself, before Python hears of it."""
    with _STDERR_LOCK, warnings.catch_warnings(), ExitStack() as undo:
        warnings.simplefilter("ignore")
        with suppress(OSError), open(os.devnull, "wb") as nowhere:
            saved = os.dup(_STDERR)
            undo.callback(os.close, saved)
            undo.callback(os.dup2, saved, _STDERR)
            os.dup2(nowhere.fileno(), _STDERR)
        yield


def _explain(error: BaseException) -> str:
    """Qiskit fails in the same ways on a broken file and on one that it cannot take."""
    cause = " ".join(str(getattr(error, "message", error)).split())
    if not isinstance(error, Exception) or not cause or "Backtrace" in cause:
        cause = "Qiskit fails on it; fetch it again, or export it as OpenQASM 3 where it was made"
    return f"cannot be read as QPY: {cause[:_LONGEST_CAUSE]}"


def read_qpy(content: bytes) -> QuantumCircuit:
    """The one circuit of a QPY file.

    Raises:
        QcanonError: If it is damaged or over a limit, or QPY has lost what one of its gates means.
    """
    check_headers(content)

    from qcanon.read.qpy_losses import restore
    from qcanon.read.qpy_old import load

    try:
        with _silence():
            circuit = load(content)
            undefined = restore(circuit, content)
    except (KeyboardInterrupt, SystemExit, QcanonError):
        raise
    except BaseException as error:  # A panic in Qiskit's Rust is not an `Exception`.
        raise QcanonError("syntax", _explain(error)) from error
    for name in sorted(undefined):
        message = (
            f"'{name}' has no definition in a QPY file, so all gates of that name and parameters "
            "are taken for one; if it had a matrix, which QPY drops, save it as a UnitaryGate"
        )
        warnings.warn(message, QcanonWarning, stacklevel=1)
    return circuit
