"""What an import made, changed and left alone."""

from collections import Counter
from dataclasses import dataclass, field
from enum import StrEnum

MAX_NOTES = 20


class Kind(StrEnum):
    TENANTS = "Tenants"
    SUBSCRIPTIONS = "Subscriptions"
    MEMBERSHIPS = "Memberships"
    USAGE = "Usage counts"


class Fate(StrEnum):
    MADE = "made"
    CHANGED = "changed"
    LEFT_ALONE = "left alone"


@dataclass(slots=True)
class Summary:
    counts: Counter[tuple[Kind, Fate]] = field(default_factory=Counter)
    differences: int = 0
    """How often the file says otherwise than what was left alone."""
    notes: list[str] = field(default_factory=list)
    """The first of those differences."""

    def count(self, kind: Kind, fate: Fate) -> None:
        self.counts[kind, fate] += 1

    def note(self, difference: str) -> None:
        self.add(Summary(differences=1, notes=[difference]))

    def add(self, other: "Summary") -> None:
        self.counts.update(other.counts)
        self.differences += other.differences
        self.notes += other.notes[: MAX_NOTES - len(self.notes)]
