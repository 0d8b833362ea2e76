"""Rules that span several entries of a catalog file.

They read the tree, not the model, so that they are reported together with any other problem.
"""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import product
from typing import NamedTuple, TypeVar

from pydantic import BaseModel, ValidationError

from quotum.plans.catalog import relations, scalars
from quotum.plans.catalog.document import Mapping, Node, Sequence
from quotum.plans.catalog.explaining import locate
from quotum.plans.catalog.model import Dimension, Plan
from quotum.plans.catalog.problems import KeyPath, Problem, dotted, nearest
from quotum.plans.catalog.scalars import Scalar

Entry = TypeVar("Entry", bound=BaseModel)
_BY_DIMENSION = ("limits", "limits_per_seat", "included", "rollover")

Sold = dict[tuple[str, str], Node]
"""The plans and add-ons, by their paths."""


def inconsistencies(root: Node) -> Iterator[Problem]:
    plans = _child(root, "plans")
    if isinstance(plans, Mapping):
        yield from _unusable_default_plan(_child(root, "default_plan"), plans)
    sold = {
        (section, key): entry
        for section in ("plans", "add_ons")
        if isinstance(entries := _child(root, section), Mapping)
        for key, entry in entries.items()
    }
    yield from _unknown_dimensions(_child(root, "dimensions"), sold)
    yield from _repeated_price_ids(_sold_price_ids(sold))
    yield from _repeated_price_ids(_metered_price_ids(_child(root, "dimensions")))
    if isinstance(dimensions := _child(root, "dimensions"), Mapping):
        yield from _missing_kinds(dimensions)
        written = _valid(Dimension, dimensions)
        for path, message in relations.faults(written, dimensions, _valid(Plan, plans)):
            yield Problem(locate(root, path, is_about_key=len(path) > 3), path, message)


def _valid(kind: type[Entry], entries: Node | None) -> dict[str, Entry]:
    valid = {}
    for key, entry in entries.items() if isinstance(entries, Mapping) else ():
        with suppress(ValidationError):  # The model reports it.
            valid[key] = kind.model_validate(entry)
    return valid


def _missing_kinds(dimensions: Mapping) -> Iterator[Problem]:
    for key, entry in dimensions.items():
        caps = _child(entry, "caps")
        is_cap = caps is not None and not (isinstance(caps, Scalar) and caps.is_null)
        if isinstance(entry, Mapping) and not ("kind" in entry or is_cap or entry.get("costs")):
            place = dimensions.key_places[key]
            yield Problem(place, ("dimensions", key, "kind"), "is missing. Add it.")


def _unusable_default_plan(default: Node | None, plans: Mapping) -> Iterator[Problem]:
    if not isinstance(default, Scalar) or default.is_null:
        return
    if default.text not in plans:
        fix = nearest(default.text, plans, "Write a key from plans.")
        yield Problem(default.place, ("default_plan",), f"{default} is not a plan. {fix}")
    elif _is_true(_child(plans[default.text], "test_only")):
        message = f"{default} is test-only. Choose a plan that production may use."
        yield Problem(default.place, ("default_plan",), message)


def _unknown_dimensions(dimensions: Node | None, sold: Sold) -> Iterator[Problem]:
    known = dimensions.keys() if isinstance(dimensions, Mapping) else ()
    for (owner, entry), field in product(sold.items(), _BY_DIMENSION):
        limits = _child(entry, field)
        if not isinstance(limits, Mapping):
            continue
        for key, place in limits.key_places.items():
            if key not in known:
                fix = nearest(key, known, "Add it under dimensions, or remove the limit.")
                yield Problem(place, (*owner, field, key), f"is not a dimension. {fix}")


class _PriceUse(NamedTuple):
    price_id: Node | None
    path: KeyPath
    user: KeyPath
    event_name: str = ""


def _sold_price_ids(sold: Sold) -> Iterator[_PriceUse]:
    for owner, entry in sold.items():
        for index, price in _numbered(_child(entry, "prices")):
            user = (*owner, "prices", index)
            yield _PriceUse(_child(price, "stripe_price_id"), (*user, "stripe_price_id"), user)


def _metered_price_ids(dimensions: Node | None) -> Iterator[_PriceUse]:
    for key, dimension in dimensions.items() if isinstance(dimensions, Mapping) else ():
        meter, user = _child(dimension, "meter"), ("dimensions", key, "meter")
        name = _child(meter, "event_name")
        for index, price_id in _numbered(_child(meter, "stripe_price_ids")):
            event_name = name.text if isinstance(name, Scalar) else ""
            yield _PriceUse(price_id, (*user, "stripe_price_ids", index), user, event_name)


def _repeated_price_ids(uses: Iterable[_PriceUse]) -> Iterator[Problem]:
    """Dimensions that report to one meter share its prices."""
    first_uses: dict[str, _PriceUse] = {}
    for use in uses:
        if not isinstance(price_id := use.price_id, Scalar) or price_id.is_null:
            continue
        first = first_uses.setdefault(price_id.text, use)
        is_shared = use.event_name and use.event_name == first.event_name and use.user != first.user
        if first is not use and not is_shared:
            message = f"{price_id} is already used by {dotted(first.user)}. Give each its own id."
            yield Problem(price_id.place, use.path, message)


def _numbered(node: Node | None) -> Iterable[tuple[int, Node]]:
    return enumerate(node if isinstance(node, Sequence) else ())


def _child(node: Node | None, key: str) -> Node | None:
    return node.get(key) if isinstance(node, Mapping) else None


def _is_true(node: Node | None) -> bool:
    with suppress(ValueError):  # The model reports it.
        return isinstance(node, Scalar) and scalars.boolean(node)
    return False
