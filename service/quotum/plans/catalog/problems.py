"""How the faults of a catalog file are shown: one a line, each with its place and its fix."""

import re
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from difflib import SequenceMatcher, get_close_matches
from heapq import nlargest
from itertools import islice

from quotum.base.errors import Invalid
from quotum.plans.catalog.model import KEY_PATTERN, MAX_DIMENSIONS, MAX_KEY_LENGTH
from quotum.plans.catalog.scalars import Place, quote

MAX_PROBLEMS = 50
START = Place(1, 1)

KeyPath = tuple[str | int, ...]


@dataclass(frozen=True, slots=True)
class Problem:
    place: Place
    path: KeyPath
    message: str

    def __str__(self) -> str:
        subject = dotted(self.path) or "catalog"
        return f"{self.place.line}:{self.place.column}: {subject}: {self.message}"


class InvalidCatalog(Invalid):
    def __init__(self, source: str, problems: Iterable[Problem]) -> None:
        ordered = sorted(problems, key=lambda problem: problem.place)
        lines = [f"{source}:{problem}" for problem in ordered[:MAX_PROBLEMS]]
        if len(ordered) > MAX_PROBLEMS:
            lines.append(f"{source}: there are more problems. Fix these, and check again.")
        super().__init__("INVALID_CATALOG", "\n".join(lines))


def dotted(path: KeyPath) -> str:
    return "".join(map(_step, path)).removeprefix(".")


def nearest(word: str, known: Collection[str], otherwise: str) -> str:
    """The fix for an unknown word: the known one it resembles, if there is one."""
    word = word[:MAX_KEY_LENGTH].lower()
    spellings = {each[:MAX_KEY_LENGTH].lower(): each for each in islice(known, MAX_DIMENSIONS)}
    # The full comparison would take seconds over a thousand long names.
    likely = nlargest(10, spellings, key=lambda each: SequenceMatcher(a=each, b=word).quick_ratio())
    matches = get_close_matches(word, likely, n=1)
    return f"Did you mean {quote(spellings[matches[0]])}?" if matches else otherwise


def _step(part: str | int) -> str:
    if isinstance(part, int):
        return f"[{part}]"
    return f".{part if re.fullmatch(KEY_PATTERN, part) else quote(part)}"
