"""What differs between two catalogs."""

import json
from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from enum import StrEnum
from typing import Any

from quotum.plans.catalog.model import Catalog, OneOffPrice, Overage, Price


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
    """The order of plans, of packs and of prices counts; that of other keys does not."""
    before = _outline(old) if old else {"dimensions": {}, "plans": {}, "add_ons": {}, "packs": {}}
    found = list(_compare((), before, _outline(new)))
    if old:
        found = [_with_consequence(change, old, new) for change in found]
        found += _reordered("plans", old.plans, new.plans)
        found += _reordered("packs", old.packs, new.packs)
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
        case _, ("packs", _, "grants", _) | ("packs", _, "expires_after_days"):
            return replace(change, detail=f"{change.detail}, for purchases from now on")
    return change


def _reordered(section: str, old: Collection[str], new: Collection[str]) -> Iterator[Change]:
    if [key for key in old if key in new] != [key for key in new if key in old]:
        yield Change(ChangeKind.CHANGED, (section,), f"order {', '.join(old)} -> {', '.join(new)}")


def _outline(catalog: Catalog) -> dict[str, Any]:
    """Nested dicts whose leaves are text, in which true and 1 differ as they do not in Python."""
    outline: dict[str, Any] = _spell(catalog.model_dump(mode="json", exclude_none=True))
    for key, dimension in catalog.dimensions.items():
        outline["dimensions"][key]["costs"] = dimension.model_dump()["costs"]
    for section in ("plans", "add_ons"):
        for key, sold in getattr(catalog, section).items():
            outline[section][key] |= {
                "prices": _spell_prices(sold.prices),
                "limits": {
                    dimension: "unlimited" if limit is None else str(limit)
                    for dimension, limit in sold.limits.items()
                },
            }
    for key, plan in catalog.plans.items():
        overage = {dimension: _spell_price(price) for dimension, price in plan.overage.items()}
        outline["plans"][key]["overage"] = overage
    for key, pack in catalog.packs.items():
        outline["packs"][key]["prices"] = _spell_prices(pack.prices)
    return outline


def _spell(value: object) -> Any:
    if isinstance(value, dict):
        return {key: _spell(each) for key, each in value.items()}
    return json.dumps(value, ensure_ascii=False)


def _spell_prices(prices: Collection[OneOffPrice]) -> str:
    return f"[{', '.join(map(_spell_price, prices))}]"


def _spell_price(price: OneOffPrice) -> str:
    spelled = f"{price.amount_minor} {price.currency}"
    if isinstance(price, Price):
        spelled += f"/{price.interval}"
    elif isinstance(price, Overage):
        spelled += f" per {price.per}"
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
