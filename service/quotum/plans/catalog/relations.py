"""How actions, pools and caps may refer to each other, and which dimensions can roll over."""

from collections import Counter
from collections.abc import Collection, Iterator, Mapping

from quotum.plans.catalog.model import (
    MAX_CAPS,
    AppliesTo,
    Dimension,
    DimensionKind,
    Plan,
    completed,
)
from quotum.plans.catalog.problems import KeyPath, nearest
from quotum.plans.catalog.windows import Window, is_short

Fault = tuple[KeyPath, str]
Dimensions = Mapping[str, Dimension]


def faults(
    written: Dimensions, known: Collection[str], plans: Mapping[str, Plan]
) -> Iterator[Fault]:
    """`known` also has the dimensions that are too faulty to be among those `written`."""
    dimensions = completed(written)
    caps = Counter[str]()
    for key, dimension in written.items():
        found = _of_action(dimension, dimensions, known)
        if dimension.caps is not None:
            caps[dimension.caps] += 1
            found = _of_cap(dimension, dimensions, known, caps[dimension.caps])
        for path, message in (*found, *_of_meter(dimensions[key])):
            yield ("dimensions", key, *path), message
    for key, plan in plans.items():
        for name in plan.rollover:
            if name in dimensions and (why := _cannot_roll_over(name, dimensions[name], plan)):
                yield ("plans", key, "rollover", name), why


def _of_action(
    action: Dimension, dimensions: Dimensions, known: Collection[str]
) -> Iterator[Fault]:
    windows = set()
    for key in action.costs:
        if key not in known:
            yield ("costs", key), f"is not a dimension. {_unknown(key, known)}"
        elif (pool := dimensions.get(key)) is None:
            continue
        elif pool.costs:
            pools = ", ".join(each for each in pool.costs if each != key)
            fix = f"Write its pool instead: {pools}." if pools else "Name the pool that it spends."
            yield ("costs", key), f"is an action, and an action can cost only a pool. {fix}"
        elif pool.caps:
            yield ("costs", key), f"is a cap, not a pool. Write {pool.caps} instead."
        elif pool.kind is DimensionKind.STOCK:
            yield ("costs", key), "is a stock, and a pool is a flow. Name a flow."
        else:
            windows.add(pool.window)
            if pool.meter and action.meter:
                message = f"would bill its use twice, since {key} has a meter too. Remove one."
                yield ("meter",), message
    if action.window is None and len(windows) > 1:
        yield ("costs",), "names pools with different windows. Give the action a window of its own."


def _of_cap(
    cap: Dimension, dimensions: Dimensions, known: Collection[str], count: int
) -> Iterator[Fault]:
    key = cap.caps or ""
    if key not in known:
        yield ("caps",), f"{key!r} is not a dimension. {_unknown(key, known)}"
    elif (capped := dimensions.get(key)) is None:
        return
    elif capped.caps:
        fix = f"Write caps: {capped.caps}." if capped.caps != key else "Name what it limits."
        yield ("caps",), f"{key!r} is a cap, and a cap is never capped. {fix}"
    elif cap.kind not in (None, capped.kind):
        yield ("kind",), f"differs from that of {key}, which it caps. Remove the kind."
    elif capped.kind is DimensionKind.STOCK and cap.window:
        yield ("window",), f"{key} is a stock, so its cap has no window. Remove the window."
    elif cap.applies_to is AppliesTo.ALLOWANCE and (capped.meter or not capped.window):
        cause = "is metered" if capped.meter else "is a stock"
        yield ("applies_to",), f"{key} {cause}, so its caps apply to all. Remove applies_to."
    elif count == MAX_CAPS + 1:
        yield ("caps",), f"{key} has more than {MAX_CAPS} caps. Remove some."


def _of_meter(dimension: Dimension) -> Iterator[Fault]:
    if dimension.meter and is_short(dimension.window):
        yield ("meter",), "needs a window of a day or longer. Put the short window on a cap."


def _cannot_roll_over(key: str, dimension: Dimension, plan: Plan) -> str | None:
    if dimension.window in (None, Window.LIFETIME):
        return "has no window that ends, so nothing can roll over. Remove it."
    if is_short(dimension.window):
        return "has a short window. Rollover needs a window of a day or longer."
    if dimension.per:
        return "counts for each entity, and those carry nothing. Roll over what it caps."
    if key not in plan.limits:
        return "has no limit in this plan. Add one under limits, or remove the rollover."
    return None


def _unknown(key: str, known: Collection[str]) -> str:
    return nearest(key, known, "Add it under dimensions.")
