"""The columns that a file may have, and the ways in which a header may spell them."""

import re
import unicodedata
from collections.abc import Callable, Collection, Sequence
from functools import partial

from quotum.accounts.tenants.model import CHANGEABLE
from quotum.admin.imports.problems import Problems, letters
from quotum.plans.catalog.problems import nearest
from quotum.plans.catalog.scalars import quote
from quotum.plans.subscriptions.model import Gateway

TENANT_ID = "tenant_id"
INSTANTS = (
    "started_at",
    "trial_ends_at",
    "current_period_start",
    "current_period_end",
    "past_due_since",
    "cancel_at",
    "ended_at",
)
OF_SUBSCRIPTION = (
    "plan",
    "status",
    "interval",
    "quantity",
    "valid_until",
    *INSTANTS,
    "stripe_subscription_id",
    "asaas_subscription_id",
)
USAGE_PREFIX = "usage_"

_ALIASES = {
    "id": TENANT_ID,
    "trial_end": "trial_ends_at",
    "period_start": "current_period_start",
    "period_end": "current_period_end",
}
_FIXED = (TENANT_ID, *CHANGEABLE, *OF_SUBSCRIPTION)
_FILLER = re.compile(r"[\s_.:-]+")


def squeezed(name: str) -> str:
    """What `Time Zone`, `time_zone` and `timezone` have in common."""
    return _FILLER.sub("", unicodedata.normalize("NFKC", name)).lower()


_BY_SPELLING = {squeezed(name): _ALIASES.get(name, name) for name in (*_FIXED, *_ALIASES)}


class Names:
    """Finds a name however it is spelt, unless two names share that spelling."""

    def __init__(self, names: Collection[str]) -> None:
        self.all = frozenset(names)
        self._by_spelling: dict[str, str | None] = {}
        for name in self.all:
            spelling = squeezed(name)
            self._by_spelling[spelling] = None if spelling in self._by_spelling else name

    def find(self, written: str) -> str | None:
        return written if written in self.all else self._by_spelling.get(squeezed(written))


def likeness_to_header(cells: Sequence[str]) -> int:
    """How many columns the row names, or 0 if the tenant's id is not among them."""
    named = {_BY_SPELLING.get(squeezed(cell)) for cell in cells} - {None}
    return len(named) if TENANT_ID in named else 0


def read_header(
    row: int,
    cells: Sequence[str],
    dimensions: Collection[str],
    fits: Callable[[int, str], bool],
    problems: Problems,
) -> dict[str, int]:
    """The position of each column. `fits` says if the values at a position suit a column."""
    usage = Names([USAGE_PREFIX + dimension for dimension in dimensions])
    positions: dict[str, int] = {}
    for position, cell in enumerate(cells):
        if not cell:
            continue
        name = _BY_SPELLING.get(squeezed(cell)) or usage.find(cell)
        if name is None:
            problems.add(row, position, _unknown(cell, usage, partial(fits, position)))
        elif name in positions:
            first = letters(positions[name])
            problems.add(row, position, f"column {first} is {name} already. Remove one of them.")
        else:
            positions[name] = position
    return positions


def _unknown(cell: str, usage: Names, fits: Callable[[str], bool]) -> str:
    if squeezed(cell).startswith(squeezed(USAGE_PREFIX)):
        problem = f"{quote(cell)} names no dimension of the catalog."
        known, fix = sorted(usage.all), "Add it to the catalog, or remove the column."
    else:
        problem = f"there is no column {quote(cell)}."
        # Any count would fit a usage column, so the name must be the dimension's own.
        counted = usage.find(USAGE_PREFIX + cell)
        known = [*_FIXED, *filter(None, [counted])]
        fix = f"Remove it, or rename it to one of: {', '.join(_FIXED)}, {USAGE_PREFIX}DIMENSION."
        cell = counted or cell
    fitting = list(filter(fits, known))
    # The gateways' ids look alike, so only the user knows whose these are.
    are_gateway_ids = {each.partition("_")[0] for each in fitting} == set(Gateway)
    if are_gateway_ids and not any(each in cell.lower() for each in Gateway):
        return f"{problem} Did you mean {' or '.join(map(quote, fitting))}?"
    by_last_word = nearest(_FILLER.split(cell)[-1], fitting, fix)
    return f"{problem} {nearest(cell, fitting, by_last_word)}"
