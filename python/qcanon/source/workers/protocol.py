"""What passes between a run and its workers."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable
from enum import Enum
from typing import TYPE_CHECKING, Any, NamedTuple

from qcanon.source.workers.patches import Patch, Sources

if TYPE_CHECKING:
    from qcanon.source.workers.session import Session

Send = Callable[[object], None]


class Setup(NamedTuple):
    """What a server is told first."""

    texts: dict[str, str]
    """The source files, by their paths."""
    arguments: list[str]
    """Those of pytest."""
    is_collected: bool
    """Whether it collects the tests once, or each job does so afresh."""
    modules: list[str]
    """Installed modules to import ahead, so that no job has to."""


class Limit(NamedTuple):
    """A job's promise to send its next message within this time."""

    seconds: float | None


class Ending(Enum):
    """How a job ended."""

    FINISHED = "finished"
    CRASHED = "crashed"
    TIMED_OUT = "timed out"
    NEEDS_IMPORT = "needs a fresh import"
    NOT_COLLECTED = "pytest did not get as far as the tests"


class Reply(NamedTuple):
    """All that a job has sent, whether or not it finished."""

    messages: list[Any]
    ending: Ending


class Job(ABC):
    """Work for a process of its own, which ends with it."""

    patch: Patch | None = None
    """The mutant that the whole job runs under."""
    import_limit: float | None = None
    """The seconds that collecting the tests may take, if it has to."""

    def prepare(self, sources: Sources) -> list[object]:
        """Called before anything is imported, if the job collects afresh. Gives pytest plugins."""
        return []

    @abstractmethod
    def run(self, session: Session, sources: Sources, send: Send) -> None:
        """Does the work, once the tests are collected."""
