"""Which dimensions can be billed as overage, and which a pack can grant."""

from collections.abc import Iterator, Mapping

from quotum.plans.catalog.model import Dimension, Pack, Plan
from quotum.plans.catalog.relations import Dimensions, Fault


def faults(
    dimensions: Dimensions, plans: Mapping[str, Plan], packs: Mapping[str, Pack]
) -> Iterator[Fault]:
    for key, plan in plans.items():
        for path, message in (*_unmetered(plan, dimensions), *_mixed_currencies(plan)):
            yield ("plans", key, *path), message
    for key, pack in packs.items():
        for name in pack.grants:
            if name in dimensions and (why := why_not_grantable(dimensions[name])):
                yield ("packs", key, "grants", name), why


def _unmetered(plan: Plan, dimensions: Dimensions) -> Iterator[Fault]:
    for field in ("included_per_seat", "overage"):
        for name in getattr(plan, field):
            if name in dimensions and not dimensions[name].meter:
                yield (field, name), f"has no meter, so it is not billed. {_fix(name, dimensions)}"


def _fix(name: str, dimensions: Dimensions) -> str:
    dimension = dimensions[name]
    for other in (dimension.caps or "", *dimension.costs):
        if other in dimensions and dimensions[other].meter:
            return f"Write {other} instead."
    if dimension.caps or not (dimension.window or dimension.costs):
        return "Name a flow that has one."
    return f"Add a meter to dimensions.{name}, or remove this."


def _mixed_currencies(plan: Plan) -> Iterator[Fault]:
    """A spend cap is one sum of money."""
    first = next(iter(plan.overage), "")
    for name, price in plan.overage.items():
        if price.currency != (currency := plan.overage[first].currency):
            message = f"differs from that of {first}. Price all of a plan's overage in {currency}."
            yield ("overage", name, "currency"), message


def why_not_grantable(dimension: Dimension) -> str | None:
    if dimension.caps:
        return f"is a cap, and a cap takes no grants. Grant {dimension.caps} instead."
    if dimension.costs:
        pools = ", ".join(dimension.costs)
        return f"is an action, and an action takes no grants. Grant its pool instead: {pools}."
    return None
