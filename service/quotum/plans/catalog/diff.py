"""What differs between two catalogs."""

import json
from collections.abc import Iterator
from dataclasses import dataclass, replace
from enum import StrEnum
from typing import Any

from quotum.plans.catalog.model import Catalog, Price


class ChangeKind(StrEnum):
    ADDED = "+"
    REMOVED = "-"
    CHANGED = "~"


@dataclass(frozen=True)
class Change:
    kind: ChangeKind
    path: tuple[str, ...]
    detail: str = ""

    def __str__(self) -> str:
        line = f"{self.kind} {'.'.join(self.path)}"
        return f"{line}: {self.detail}" if self.detail else line


def changes(old: Catalog | None, new: Catalog) -> list[Change]:
    """The order of plans and of a plan's prices counts; that of other keys does not."""
    before = _outline(old) if old else {"dimensions": {}, "plans": {}, "add_ons": {}, "packs": {}}
    found = list(_compare((), before, _outline(new)))
    if old:
        found = [_with_consequence(change, old, new) for change in found]
    if old and _shared_plans(old, new) != _shared_plans(new, old):
        detail = f"order {', '.join(old.plans)} -> {', '.join(new.plans)}"
        found.append(Change(ChangeKind.CHANGED, ("plans",), detail))
    return found


def _with_consequence(change: Change, old: Catalog, new: Catalog) -> Change:
    """What a change means for the windows that are open, where that could surprise."""
    match change.kind, change.path:
        case ChangeKind.ADDED, ("dimensions", key) if capped := new.dimensions[key].caps:
            if capped in old.dimensions:
                detail = f"caps {capped}. It counts from now on, without the use so far."
                if (cap := new.dimensions[key]).per and not cap.optional:
                    detail += f" Where a plan limits it, every use must name its {cap.per}."
                return replace(change, detail=detail)
        case ChangeKind.ADDED | ChangeKind.CHANGED, ("dimensions", _, "costs", _):
            return replace(change, detail=f"{change.detail}, for use from now on")
    return change


def _shared_plans(catalog: Catalog, other: Catalog) -> list[str]:
    return [key for key in catalog.plans if key in other.plans]


def _outline(catalog: Catalog) -> dict[str, Any]:
    """Nested dicts whose leaves are text, in which true and 1 differ as they do not in Python."""
    outline: dict[str, Any] = _spell(catalog.model_dump(mode="json", exclude_none=True))
    for key, dimension in catalog.dimensions.items():
        outline["dimensions"][key]["costs"] = dimension.model_dump()["costs"]
    for section in ("plans", "add_ons"):
        for key, sold in getattr(catalog, section).items():
            outline[section][key] |= {
                "prices": f"[{', '.join(map(_spell_price, sold.prices))}]",
                "limits": {
                    dimension: "unlimited" if limit is None else str(limit)
                    for dimension, limit in sold.limits.items()
                },
            }
    return outline


def _spell(value: object) -> Any:
    if isinstance(value, dict):
        return {key: _spell(each) for key, each in value.items()}
    return json.dumps(value, ensure_ascii=False)


def _spell_price(price: Price) -> str:
    spelled = f"{price.amount_minor} {price.currency}/{price.interval}"
    return f"{spelled} ({price.stripe_price_id})" if price.stripe_price_id else spelled


def _compare(path: tuple[str, ...], old: dict[str, Any], new: dict[str, Any]) -> Iterator[Change]:
    for key in new | old:
        here = (*path, key)
        if key not in old:
            yield Change(ChangeKind.ADDED, here, _leaf(new[key]))
        elif key not in new:
            yield Change(ChangeKind.REMOVED, here, _leaf(old[key]))
        elif isinstance(new[key], dict):
            yield from _compare(here, old[key], new[key])
        elif old[key] != new[key]:
            yield Change(ChangeKind.CHANGED, here, f"{old[key]} -> {new[key]}")


def _leaf(value: object) -> str:
    return value if isinstance(value, str) else ""
