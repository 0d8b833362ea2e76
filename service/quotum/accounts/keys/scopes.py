"""What an API key may do."""

from collections.abc import Iterable
from enum import StrEnum

from quotum.base import fields
from quotum.base.caller import Caller
from quotum.base.errors import Forbidden, Invalid


class Scope(StrEnum):
    READ = "read"
    CONSUME = "consume"
    RECORD = "record"
    PROVISION = "provision"
    BUDGET = "budget"
    GATEWAY = "gateway"
    ORDERS_READ = "orders.read"
    ORDERS_WRITE = "orders.write"
    ORDERS_DELETE = "orders.delete"
    SUPPORT = "support"
    ADMIN = "admin"


BINDABLE = (
    Scope.READ,
    Scope.CONSUME,
    Scope.BUDGET,
    Scope.ORDERS_READ,
    Scope.ORDERS_WRITE,
    Scope.ORDERS_DELETE,
)

_INCLUDED = {Scope.ADMIN: tuple(Scope), Scope.SUPPORT: (Scope.READ, Scope.ORDERS_READ)}


def parse_scopes(names: Iterable[str]) -> list[Scope]:
    choice = f"Choose from: {', '.join(Scope)}."
    scopes = set()
    for name in names:
        try:
            scopes.add(Scope(fields.line("scopes", name)))
        except ValueError:
            raise Invalid("UNKNOWN_SCOPE", f"There is no scope {name!r}. {choice}") from None
    if not scopes:
        raise Invalid("MISSING_FIELD", f"scopes is required. {choice}")
    return sorted(scopes)


def with_included(names: Iterable[str]) -> frozenset[str]:
    return frozenset(each for name in names for each in (name, *_INCLUDED.get(Scope(name), ())))


def require(caller: Caller, *any_of: Scope) -> None:
    if caller.scopes.isdisjoint(any_of):
        raise Forbidden("MISSING_SCOPE", f"This call needs the scope {' or '.join(any_of)}.")


def other_tenant() -> Forbidden:
    return Forbidden("OTHER_TENANT", "This API key is bound to a tenant, and reaches no other.")
