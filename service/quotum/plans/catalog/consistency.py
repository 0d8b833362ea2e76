"""Rules that span several entries of a catalog file.

They read the tree, not the model, so that they are reported together with any other problem.
"""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain, product
from typing import NamedTuple, TypeVar

from pydantic import BaseModel, ValidationError

from quotum.plans.catalog import purchases, relations, scalars
from quotum.plans.catalog.document import Mapping, Node, Sequence
from quotum.plans.catalog.explaining import locate
from quotum.plans.catalog.model import Dimension, Overage, Pack, Plan
from quotum.plans.catalog.problems import KeyPath, Problem, dotted, nearest
from quotum.plans.catalog.scalars import Scalar

Entry = TypeVar("Entry", bound=BaseModel)
# The fields whose keys are dimensions, and what each entry of them is.
_BY_DIMENSION = {
    **dict.fromkeys(("limits", "limits_per_seat", "included", "included_per_seat"), "limit"),
    "rollover": "rollover",
    "overage": "price",
    "grants": "grant from the pack",
}

Sold = dict[tuple[str, str], Node]
"""The plans, add-ons and packs, by their paths."""


def inconsistencies(root: Node) -> Iterator[Problem]:
    plans = _child(root, "plans")
    if isinstance(plans, Mapping):
        yield from _unusable_default_plan(_child(root, "default_plan"), plans)
    sold = {
        (section, key): entry
        for section in ("plans", "add_ons", "packs")
        if isinstance(entries := _child(root, section), Mapping)
        for key, entry in entries.items()
    }
    yield from _unknown_dimensions(_child(root, "dimensions"), sold)
    yield from _misused_price_ids(_child(root, "dimensions"), sold)
    if isinstance(dimensions := _child(root, "dimensions"), Mapping):
        yield from _missing_kinds(dimensions)
        written = _valid(Dimension, dimensions)
        valid_plans, packs = _valid(Plan, plans), _valid(Pack, _child(root, "packs"))
        for path, message in chain(
            relations.faults(written, dimensions, valid_plans),
            purchases.faults(written, valid_plans, packs),
        ):
            yield Problem(locate(root, path, is_about_key=len(path) == 4), path, message)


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
                fix = f"Add it under dimensions, or remove the {_BY_DIMENSION[field]}."
                fix = nearest(key, known, fix)
                yield Problem(place, (*owner, field, key), f"is not a dimension. {fix}")


class _PriceUse(NamedTuple):
    price_id: Node | None
    path: KeyPath
    user: KeyPath
    event_name: str = ""
    overage: Overage | None = None

    def can_share_with(self, other: "_PriceUse") -> bool:
        """Those that bill one meter share its prices, if they agree on what each costs."""
        agree = self.overage == other.overage or None in (self.overage, other.overage)
        return agree and self.user != other.user and "" != self.event_name == other.event_name


def _misused_price_ids(dimensions: Node | None, sold: Sold) -> Iterable[Problem]:
    """The price of a plan or an add-on can itself be metered, so a meter may list it too."""
    bought, overage = list(_sold_price_ids(sold)), list(_overage_price_ids(dimensions, sold))
    of_packs = [use for use in bought if use.user[0] == "packs"]
    found = chain(
        _repeated_price_ids([*bought, *overage]),
        _repeated_price_ids([*_metered_price_ids(dimensions), *of_packs, *overage]),
    )
    return {problem.path: problem for problem in found}.values()


def _sold_price_ids(sold: Sold) -> Iterator[_PriceUse]:
    for owner, entry in sold.items():
        for index, price in _numbered(_child(entry, "prices")):
            user = (*owner, "prices", index)
            yield _PriceUse(_child(price, "stripe_price_id"), (*user, "stripe_price_id"), user)


def _metered_price_ids(dimensions: Node | None) -> Iterator[_PriceUse]:
    for key, dimension in dimensions.items() if isinstance(dimensions, Mapping) else ():
        meter, user = _child(dimension, "meter"), ("dimensions", key, "meter")
        event_name = _event_name(dimension)
        for index, price_id in _numbered(_child(meter, "stripe_price_ids")):
            yield _PriceUse(price_id, (*user, "stripe_price_ids", index), user, event_name)


def _overage_price_ids(dimensions: Node | None, sold: Sold) -> Iterator[_PriceUse]:
    for owner, entry in sold.items():
        prices = _child(entry, "overage")
        for key, overage in _valid(Overage, prices).items():
            price_id, user = (
                _child(_child(prices, key), "stripe_price_id"),
                (*owner, "overage", key),
            )
            event_name = _event_name(_child(dimensions, key))
            yield _PriceUse(price_id, (*user, "stripe_price_id"), user, event_name, overage)


def _event_name(dimension: Node | None) -> str:
    name = _child(_child(dimension, "meter"), "event_name")
    return name.text if isinstance(name, Scalar) else ""


def _repeated_price_ids(uses: Iterable[_PriceUse]) -> Iterator[Problem]:
    first_uses: dict[str, _PriceUse] = {}
    for use in uses:
        if not isinstance(price_id := use.price_id, Scalar) or price_id.is_null:
            continue
        first = first_uses.setdefault(price_id.text, use)
        if first is not use and not use.can_share_with(first):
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
