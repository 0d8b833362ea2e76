"""What an audit finds."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from enum import StrEnum, auto
from typing import NamedTuple

MAX_EVIDENCE = 20


class Priority(StrEnum):
    P0 = "P0"
    P1 = "P1"
    P2 = "P2"
    P3 = "P3"

    @property
    def severity(self) -> str:
        return {"P0": "critical", "P1": "high", "P2": "medium", "P3": "low"}[self]


P0, P1, P2, P3 = Priority


class Verdict(StrEnum):
    READY = auto()
    READY_WITH_CAVEATS = auto()
    NOT_READY = auto()


class Status(StrEnum):
    PASSED = auto()
    FAILED = auto()
    NOT_RUN = auto()
    NOT_APPLICABLE = auto()


class Flaw(NamedTuple):
    evidence: str
    command: str = ""
    """A command or SQL that mends this one."""
    stands_for: int = 1


@dataclass(slots=True)
class Tally:
    """Keeps the first few flaws. The last of them stands for all that come after."""

    flaws: list[Flaw] = field(default_factory=list)

    def add(self, flaw: Flaw) -> None:
        if len(self.flaws) < MAX_EVIDENCE:
            self.flaws.append(flaw)
        else:
            last = self.flaws[-1]
            self.flaws[-1] = last._replace(stands_for=last.stands_for + flaw.stands_for)


class CannotRun(Exception):
    """Its message says what would let the check run."""


class NotApplicable(Exception):
    """The deployment does not use what is checked."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Finding:
    """Only `evidence` and `commands` can hold users' text."""

    id: str
    pillar: str
    title: str
    priority: Priority
    confidence: str
    effort: str
    location: str
    count: int
    evidence: Sequence[str]
    """The first few of `count`."""
    impact: str
    advice: str
    commands: Sequence[str]
    verify: str


@dataclass(frozen=True, slots=True)
class Outcome:
    id: str
    pillar: str
    title: str
    status: Status
    reason: str = ""
    """Why it does not apply, or did not run to its end."""
    finding: Finding | None = None


class Phase(NamedTuple):
    name: str
    findings: list[Finding]
    unfinished: list[Outcome]


_PHASES = {P0: "Before charging", P1: "This week", P2: "This month", P3: "When convenient"}


@dataclass(frozen=True, slots=True)
class Report:
    made_at: datetime
    state: Mapping[str, str]
    outcomes: Sequence[Outcome]

    @property
    def findings(self) -> list[Finding]:
        found = (each.finding for each in self.outcomes if each.finding)
        return sorted(found, key=lambda finding: finding.priority)

    @property
    def unfinished(self) -> list[Outcome]:
        """Those that did not run, or that stopped short after finding something."""
        return [e for e in self.outcomes if e.reason and e.status is not Status.NOT_APPLICABLE]

    @property
    def verdict(self) -> Verdict:
        priorities = {finding.priority for finding in self.findings}
        if P0 in priorities:
            return Verdict.NOT_READY
        return Verdict.READY_WITH_CAVEATS if priorities - {P3} or self.unfinished else Verdict.READY

    @property
    def plan(self) -> list[Phase]:
        """What was not checked could hide anything, so it belongs to the first phase."""
        phases = (
            Phase(
                name,
                [each for each in self.findings if each.priority is priority],
                self.unfinished if priority is P0 else [],
            )
            for priority, name in _PHASES.items()
        )
        return [phase for phase in phases if phase.findings or phase.unfinished]
