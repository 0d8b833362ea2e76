"""What a check is: a search for flaws, with what to say if it finds any."""

from collections.abc import AsyncIterator, Callable
from dataclasses import dataclass
from typing import Literal, NamedTuple

from quotum.admin.audit.model import Flaw, Priority
from quotum.admin.audit.site import Site

MIGRATE = "quotum migrate"

Flaws = AsyncIterator[Flaw]
Search = Callable[[Site], Flaws]


@dataclass(frozen=True, slots=True, kw_only=True)
class Concern:
    """As a decorator, it makes a check of a search. Ids are for good: people filter on them."""

    id: str
    priority: Priority
    expects: str
    problem: str
    location: str
    impact: str
    advice: str
    verify: str = ""
    confidence: Literal["high", "medium"] = "high"
    effort: Literal["small", "medium", "large"] = "small"

    @property
    def pillar(self) -> str:
        return self.id.partition(".")[0]

    def __call__(self, search: Search) -> "Check":
        return Check(self, search)


class Check(NamedTuple):
    concern: Concern
    search: Search
