"""Draws the catalogs of a program."""

import copy

from tests.model.answers import INT64_MAX, UNLIMITED
from tests.model.waiting import MOST_TIMES_CARRIED

CALENDAR = ["day", "week", "month", "quarter", "year"]
ENDING = [*CALENDAR, "billing_period", "billing_month"]
FLOWS = [*ENDING, "lifetime"]
STOCKS = ["seats", "projects"]
METERED = "billing_period"
ACTIONS = ["token", "image"]
DIMENSIONS = FLOWS + STOCKS + ACTIONS
SHORT_CAPS = ["clock_cap", "rolling_cap", "session_cap"]
FLOW_CAPS = ["long_cap", *SHORT_CAPS, "member_cap", "workspace_cap"]
CAPS = [*FLOW_CAPS, "stock_cap", "workspace_stock_cap"]
ENTITIES = {"member": ["m1", "m2"], "workspace": ["w1", "m1"]}  # An id says nothing of its kind.
RATES = ["0.000000001", "0.003", "0.25", "0.7", "1", "1.5", "4"]
# None is in the usual test catalog, so each starts at version 1.
PLANS = ["entry", "testing", "basic", "hidden", "plus", "top"]
# Each has its own text feature, since no rule says whose text wins.
ADD_ONS = {
    "pack": {"rooms": 2, "sso": False},
    "boost": {"rooms": 1, "sso": True, "tier": "boosted"},
}


def first_catalog(random, has_rollover=False):
    dimensions = {name: {"kind": "flow", "window": name} for name in FLOWS}
    dimensions |= {name: {"kind": "stock"} for name in STOCKS}
    dimensions |= _pricing(random)
    dimensions[random.choice(DIMENSIONS + CAPS)]["observe"] = True
    dimensions[METERED]["meter"] = {"event_name": "units"}
    for name in [*random.sample(FLOWS + STOCKS, 5), *dimensions["image"]["costs"], "workspace_cap"]:
        dimensions[name]["alert_at_percent"] = sorted(random.sample([1, 50, 75, 100, 120], 2))
        dimensions[name]["alert_below"] = random.choice([1, 3, 8])
    return {
        "default_plan": "entry",
        "dimensions": dimensions,
        "plans": {
            name: {
                "visible": name != "hidden",
                "test_only": name == "testing",
                "features": {"tier": name, "sso": name in ("basic", "top")},
                **_limits(random, name, has_rollover),
            }
            for name in PLANS
        },
        "add_ons": {
            name: {"features": dict(features), "limits": _extras(random, 0, UNLIMITED)}
            for name, features in ADD_ONS.items()
        },
        "packs": {
            name: {"grants": dict.fromkeys(random.sample(FLOWS + STOCKS, 7), size)}
            for name, size in (("large", 12), ("small", 2))
        },
        "policy": {"warn_at_percent": 80},
    }


def next_catalog(random, before):
    data = copy.deepcopy(before)
    has_rollover = any(plan["rollover"] for plan in data["plans"].values())
    for name in random.sample(PLANS, random.choice([0, 3, 3])):
        data["plans"][name] |= _limits(random, name, has_rollover)
    name = random.choice(PLANS)
    kinds = ["visible", "features", "policy", "observe"]
    if not has_rollover:  # The service keeps no history of these, so idle windows would differ.
        kinds += ["default", "default", "order", "add_on"]
    for action in ACTIONS:
        costs = data["dimensions"][action]["costs"]
        costs[random.choice(list(costs))] = random.choice(RATES)
    for kind in random.sample(kinds, 2):
        match kind:
            case "default":
                if not data.pop("default_plan", None) or random.random() < 0.5:
                    data["default_plan"] = random.choice(["entry", "basic"])
            case "order":
                data["plans"][name] = data["plans"].pop(name)
            case "visible":
                data["plans"][name]["visible"] ^= True
            case "features":
                data["plans"][name]["features"]["rooms"] = random.randint(1, 9)
            case "policy":
                data["policy"]["warn_at_percent"] = random.choice([1, 33, 80, 100])
            case "add_on":
                data["add_ons"][random.choice(list(ADD_ONS))]["limits"] = _extras(
                    random, 0, UNLIMITED
                )
            case "observe":
                for dimension in data["dimensions"].values():
                    dimension["observe"] = random.random() < 0.15
    return data


def _pricing(random):
    """Two actions that share a pool, and caps on whatever they reach."""
    pool, other = random.sample(["day", "week", "month", "billing_month", "billing_period"], 2)
    windows = {
        "long_cap": random.choice(["day", "week"]),
        "clock_cap": random.choice(["minute", "hour"]),
        "rolling_cap": {"rolling": random.choice(["60s", "1h", "2d"])},
        "session_cap": {"session": random.choice(["90s", "5h", "3d"])},
    }
    windows["member_cap"] = random.choice(["lifetime", *ENDING[-2:], *windows.values()])
    windows["workspace_cap"] = random.choice(ENDING)
    caps = {}
    for name, window in windows.items():
        capped = random.choice([pool, pool, pool, other, "image"])
        # The service counts an undone draw for the reservation's entity, not for the draw's.
        is_on_all = capped == METERED or name.partition("_")[0] in ENTITIES
        applies_to = "all" if is_on_all else random.choice(["all", "allowance"])
        caps[name] = {"caps": capped, "window": window, "applies_to": applies_to}
    caps["workspace_stock_cap"] = {"caps": "projects"}
    for name in caps:
        if (kind := name.partition("_")[0]) in ENTITIES:
            caps[name] |= {"per": kind, "optional": random.random() < 0.4}
    both = {name: random.choice(RATES[2:]) for name in FLOWS if name in (pool, other)}
    return {
        "token": {"costs": {pool: random.choice(RATES[:4])}},
        "image": {"costs": both, "window": "month"},
        **caps,
        "stock_cap": {"caps": "projects"},
    }


def _limits(random, plan, has_rollover):
    usual = 10 * (1 + PLANS.index(plan))
    choices = [usual] * 9 + [usual + 3, 7, 1, 0, None, None, UNLIMITED, UNLIMITED, INT64_MAX]
    drawn = {name: random.choice(choices) for name in DIMENSIONS}
    drawn |= {name: random.choice(choices) for name in CAPS}
    drawn |= {name: None for name in ACTIONS + CAPS if random.random() < 0.5}
    limits = {name: limit for name, limit in drawn.items() if limit is not None}
    rules = [
        {"windows": 1},
        {"windows": MOST_TIMES_CARRIED},
        {"max": 25},
        {"windows": 2, "max": 45},
    ]
    rolling_over = [name for name in ENDING if name in limits and random.random() < 0.6]
    is_priced = limits.get(METERED) == usual
    price = {
        "amount_minor": random.choice([1, 10]),
        "per": random.choice([1, 3]),
        "currency": "USD",
    }
    return {
        "limits": limits,
        "limits_per_seat": _extras(random),
        "included": {METERED: 6} if is_priced else {},
        "included_per_seat": {METERED: 1} if is_priced and random.random() < 0.5 else {},
        "overage": {METERED: price} if is_priced else {},
        "rollover": {name: dict(random.choice(rules)) for name in rolling_over if has_rollover},
    }


def _extras(random, *others):
    choices = [1, 2, 3, 5, 5, 10, INT64_MAX // 2, *others]
    return {name: random.choice(choices) for name in random.sample(FLOWS + STOCKS, 3)}
