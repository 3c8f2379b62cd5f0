"""The one exception for faults in the input, and the one warning. The Rust core uses both."""

from __future__ import annotations


class QcanonError(ValueError):
    """What is wrong with an input, where, and what to do about it.

    It prints as `path:line:column: message`, leaving out what is not known.

    Attributes:
        code: The kind of fault, stable across releases: `io`, `syntax`, `invalid`, `limit`,
            `corpus` or `option`.
        message: What was found, what was needed, and the way out.
        path: The file at fault, or the name of a circuit in memory.
        line: Counted from 1.
        column: Counted from 1.
    """

    def __init__(
        self,
        code: str,
        message: str,
        path: str | None = None,
        line: int | None = None,
        column: int | None = None,
    ) -> None:
        # Unpickling calls the class with `args`, so they must be these five.
        super().__init__(code, message, path, line, column)
        self.code = code
        self.message = message
        self.path = path
        self.line = line
        self.column = column

    def __str__(self) -> str:
        parts = (self.path, self.line, self.column)
        place = ":".join(str(part) for part in parts if part is not None)
        return f"{place}: {self.message}" if place else self.message

    def in_file(self, path: str) -> QcanonError:
        """The same error in `path`, unless it already names a file."""
        return QcanonError(self.code, self.message, self.path or path, self.line, self.column)

    def at(self, line: int | None, column: int | None) -> QcanonError:
        """The same error at this position, unless it already has one or names a file."""
        if self.line is not None or self.path is not None:
            return self
        return QcanonError(self.code, self.message, None, line, column)


class QcanonWarning(UserWarning):
    """An input was read, but perhaps not as its author meant. The text says where, and why."""
