"""On whose behalf work is done."""

import random
from collections.abc import Mapping
from dataclasses import dataclass, field


def new_correlation_id() -> str:
    """Short, since every ledger entry stores one."""
    return f"{random.getrandbits(64):016x}"


@dataclass(frozen=True, slots=True)
class Caller:
    actor: str
    correlation_id: str = field(default_factory=new_correlation_id)
    bound_tenant: str = ""
    """The only tenant that it may reach. Empty reaches all."""
    scopes: frozenset[str] = frozenset()
    bound_entities: Mapping[str, str] = field(default_factory=dict, repr=False, compare=False)
    """By kind. It sees only the usage that named them all."""
