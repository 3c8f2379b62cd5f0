"""The tests of one program, as the core chooses them."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from decimal import ROUND_FLOOR, Context
from functools import cached_property
from typing import Any, NamedTuple, TypeVar

from qcanon import _core
from qcanon.errors import QcanonError
from qcanon.options import Equivalence, Level
from qcanon.suite.noise import Device, Noise, NoiseLike, Rates, noise_of

_Value = TypeVar("_Value")

DEFAULT_SHOTS = 10_000
DEFAULT_RISK = 0.01
_MOST_SHOTS = 100_000_000
_LEAST_RISK, _MOST_RISK = 1e-9, 0.5
_NO_DIFFERENCE = "no test that was tried shows a difference"
_HIDDEN = "the noise can hide its difference"
_UNBOUNDED = "its errors have no bound: it has a while loop, or a gate that the device cannot run"
_UNDECIDED = "it may be equivalent: it is undecided, and no test that was tried shows a difference"


@dataclass(frozen=True)
class Check:
    """Bounds on the number of shots whose outcome is in a set."""

    outcomes: tuple[str, ...]
    """The set, unless it is given by `odd`."""
    odd: str | None
    """The set is all outcomes with an odd number of ones in the digits marked `*`."""
    probability: float
    """That of the set, in the original and without noise."""
    least: int
    most: int

    def to_dict(self) -> dict[str, Any]:
        """As in `suite.json`."""
        event = {"outcomes": list(self.outcomes)} if self.odd is None else {"odd": self.odd}
        return {**event, "probability": self.probability, "least": self.least, "most": self.most}


@dataclass(frozen=True)
class SuiteTest:
    """One test. It passes if all its checks do. Strings have their highest qubit first."""

    input: str
    basis: str
    """`X`, `Y` or `Z` for each qubit; `Z` too where the test has no choice, or does not look."""
    shots: int
    checks: tuple[Check, ...] = field(repr=False)
    kills: tuple[str, ...] = field(repr=False)
    """Each passes the test with a probability of at most the risk."""
    parameters: Mapping[str, float]

    def to_dict(self) -> dict[str, Any]:
        """As in `suite.json`."""
        return {
            "input": self.input,
            "basis": self.basis,
            "shots": self.shots,
            **({"parameters": dict(self.parameters)} if self.parameters else {}),
            "checks": [check.to_dict() for check in self.checks],
            "kills": list(self.kills),
        }


class View(NamedTuple):
    """The digits of an outcome, lowest first: the `qubits` that a test measures, then `bits`."""

    qubits: tuple[int, ...] = ()
    bits: tuple[int, ...] = ()
    keeps_measurements: bool = False
    """Whether the circuit's final measurements are carried out, or taken off."""
    idle: tuple[int, ...] = ()
    """Qubits that the original leaves alone, if mutants use many such. A last digit is 1 if any of
    them has changed."""


class Hidden(NamedTuple):
    """What it would take to kill a mutant whose difference the noise can hide."""

    share: float
    """Of each rate of error."""
    rates: Rates | None
    """That share of the rates, unless they are a device's."""
    shots: int

    @classmethod
    def at(cls, share: float, shots: float, noise: Noise | None) -> Hidden:
        """With the share rounded down to two digits."""
        share = float(Context(2, ROUND_FLOOR).create_decimal(share))
        scaled = (
            [float(f"{share * rate:.9g}") for rate in noise] if isinstance(noise, Rates) else []
        )
        return cls(share, Rates(*scaled) if scaled else None, math.ceil(shots))

    def __str__(self) -> str:
        rates = f"{100 * self.share:g}% of the rates"
        if self.rates is not None:
            rates = f"--noise {','.join(f'{rate:g}' for rate in self.rates)}"
        return f"could be killed at {rates}, within {self.shots:,} shots"


@dataclass(frozen=True)
class ProgramSuite:
    """The tests of one program. Mutants that are equivalent to it appear nowhere."""

    program: str
    tests: tuple[SuiteTest, ...] = ()
    shots_needed: Mapping[str, int] = field(default_factory=dict, repr=False)
    """The mutants that survive for want of shots, with a limit under which each would die."""
    obstacles: Mapping[str, str] = field(default_factory=dict, repr=False)
    """The others that survive, with the reason."""
    dominators: tuple[str, ...] = field(default=(), repr=False)
    """Of the tests that were tried, any that can kill these can kill all the others."""
    tried: int = 0
    """How many choices of input and basis were tried."""
    tried_all: bool = True
    at_least_among_tried: int = 0
    """No fewer tests with those kill the same mutants, whatever their checks."""
    has_fewest_shots: bool = True
    """Whether no other choice of as many is estimated to take fewer shots."""
    view: View = field(default=View(), repr=False)
    final_measurements: Mapping[int, int] | None = field(default=None, repr=False)
    """The qubit of each bit, if the first test asserts them because a mutant has others."""
    is_dynamic: bool = field(default=False, repr=False)
    noise: Noise | None = field(default=None, repr=False)
    """The errors that the tests allow for."""
    hidden: Mapping[str, Hidden] = field(default_factory=dict, repr=False)
    """Those among the `obstacles` whose difference that noise can hide."""

    @property
    def killed(self) -> set[str]:
        """The mutants that some test kills."""
        return {name for test in self.tests for name in test.kills}

    @property
    def unkilled(self) -> list[str]:
        """The mutants that were to be killed, and that no test kills."""
        return [*self.shots_needed, *self.obstacles]

    @property
    def shots(self) -> int:
        """Those of all its tests."""
        return sum(test.shots for test in self.tests)

    @property
    def at_least(self) -> int:
        """No fewer tests kill the same mutants, whatever their inputs and bases."""
        return self.at_least_among_tried if self.tried_all else min(1, len(self.tests))

    @property
    def smallest(self) -> bool:
        """Whether it is proved that no fewer tests would do."""
        return len(self.tests) <= self.at_least

    def to_dict(self) -> dict[str, Any]:
        """As in `suite.json`."""
        readout = self.final_measurements
        return {
            "program": self.program,
            "tests": [test.to_dict() for test in self.tests],
            "unkilled": self.unkilled,
            "shots_needed": dict(self.shots_needed),
            "obstacles": dict(self.obstacles),
            "hidden": {name: one._asdict() for name, one in self.hidden.items()},
            "dominators": list(self.dominators),
            "smallest": self.smallest,
            "at_least": self.at_least,
            "at_least_among_tried": self.at_least_among_tried,
            "tried": self.tried,
            "has_fewest_shots": self.has_fewest_shots,
            "measured_qubits": list(self.view.qubits),
            "measured_bits": list(self.view.bits),
            "idle_qubits": list(self.view.idle),
            "keeps_measurements": self.view.keeps_measurements,
            "final_measurements": None if readout is None else list(map(list, readout.items())),
        }


def check_shots_and_risk(shots: int, risk: float) -> None:
    """Refuses values that are out of range."""
    if not (isinstance(shots, int) and 1 <= shots <= _MOST_SHOTS):
        message = f"the shots are {shots}; give a whole number, 1 to {_MOST_SHOTS:,}"
        raise QcanonError("option", message)
    if not _LEAST_RISK <= risk <= _MOST_RISK:
        message = f"the risk is {risk}; give {_LEAST_RISK} to {_MOST_RISK}, as 0.01 for 1%"
        raise QcanonError("option", message)


class Target(NamedTuple):
    """Mutants to kill that are equivalent. Under noise they must have the same gates, too."""

    mutant: int
    """The number in the corpus of the member that stands for it."""
    names: Sequence[str]
    is_distinct: bool = True
    """Whether it is proved to differ from the original."""


@dataclass(frozen=True)
class Planner:
    """What the core is asked for each program.

    Raises:
        QcanonError: If an option is out of range, or cannot be tested.
    """

    equivalence: Equivalence
    shots: int
    risk: float
    budget: float
    memory: int
    jobs: int | None = None
    noise: NoiseLike | None = None

    def __post_init__(self) -> None:
        check_shots_and_risk(self.shots, self.risk)
        _ = self._noise
        if self.equivalence.relabel and self.equivalence.level is not Level.OUTCOME:
            message = "a test names the qubits that it measures; leave out --relabel"
            raise QcanonError("option", message)

    @cached_property
    def _noise(self) -> Noise | None:
        return noise_of(self.noise)

    def _untested(self, name: str, targets: Sequence[Target], cause: str) -> ProgramSuite:
        names = (one for target in targets for one in target.names)
        return ProgramSuite(name, obstacles=dict.fromkeys(names, cause), noise=self._noise)

    def plan(
        self, corpus: _core.Corpus, index: int, name: str, targets: Sequence[Target], programs: int
    ) -> ProgramSuite:
        """The tests of one of so many programs, which share the risk of a false alarm equally."""
        if not targets:
            return ProgramSuite(name, noise=self._noise)
        # Two members of a class each lie within the tolerance of a third.
        slack = 2 * self.equivalence.tolerance * any(len(one.names) > 1 for one in targets)
        if isinstance(self._noise, Device) and (
            cause := self._noise.obstacle(corpus.circuit(index, None))
        ):
            return self._untested(name, targets, cause)
        found = _core.suite(
            corpus,
            index,
            [(target.mutant, target.is_distinct) for target in targets],
            self.equivalence.for_core(),
            (self.shots, self.risk / programs, self.risk, slack),
            None if self._noise is None else self._noise.chances,
            (self.budget, self.memory),
            self.jobs or 0,
        )
        if "obstacle" in found:
            return self._untested(name, targets, found["obstacle"])
        return _program_suite(name, found, targets, self._noise)


def _check(found: tuple[Any, ...], digits: int, shots: int) -> Check:
    odd, outcomes, probability, least, most = found
    probability = min(1.0, max(0.0, probability))
    if odd is not None:
        marks = f"{odd:0{digits}b}".replace("0", "-").replace("1", "*")
        return Check((), marks, probability, least, most)
    if 2 * len(outcomes) > 2**digits:
        outcomes = sorted(set(range(2**digits)).difference(outcomes))
        probability, least, most = 1 - probability, shots - most, shots - least
    return Check(tuple(f"{one:0{digits}b}" for one in outcomes), None, probability, least, most)


def _program_suite(
    name: str, found: Mapping[str, Any], targets: Sequence[Target], noise: Noise | None
) -> ProgramSuite:
    view = View(
        tuple(found["qubits"]),
        tuple(found["bits"]),
        found["keeps_measurements"],
        tuple(found["idle"]),
    )
    digits = len(view.qubits) + len(view.bits) + bool(view.idle)
    tests = (
        SuiteTest(
            input=test["input"],
            basis=test["basis"],
            shots=test["shots"],
            checks=tuple(_check(check, digits, test["shots"]) for check in test["checks"]),
            kills=tuple(one for at in test["kills"] for one in targets[at].names),
            parameters=test["parameters"],
        )
        for test in found["tests"]
    )

    def by_name(pairs: Iterable[tuple[int, _Value]]) -> dict[str, _Value]:
        return {one: value for at, value in pairs for one in targets[at].names}

    causes = [(at, _HIDDEN if needs else _UNBOUNDED) for at, needs in found["hidden"]]
    for at, cause in found["blocked"]:
        causes.append((at, cause or (_NO_DIFFERENCE if targets[at].is_distinct else _UNDECIDED)))
    return ProgramSuite(
        program=name,
        tests=tuple(tests),
        shots_needed=by_name((at, math.ceil(shots)) for at, shots in found["slight"]),
        obstacles=by_name(causes),
        dominators=tuple(targets[at].names[0] for at in sorted(found["dominators"])),
        tried=found["tried"],
        tried_all=found["tried_all"],
        at_least_among_tried=found["at_least"],
        has_fewest_shots=found["has_fewest_shots"],
        view=view,
        final_measurements=None if found["readout"] is None else dict(found["readout"]),
        is_dynamic=found["is_dynamic"],
        noise=noise,
        hidden=by_name(
            (at, Hidden.at(needs[0], needs[1], noise)) for at, needs in found["hidden"] if needs
        ),
    )
