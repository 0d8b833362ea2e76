from pathlib import Path

import pytest

from quotum.plans.catalog.diff import changes
from quotum.plans.catalog.reading import parse_catalog

SAMPLE = (Path(__file__).parents[2] / "catalog.yaml").read_text(encoding="utf-8")


def lines(old: str | None, new: str) -> list[str]:
    before = None if old is None else parse_catalog(old.encode(), "old.yaml")
    return [str(change) for change in changes(before, parse_catalog(new.encode(), "new.yaml"))]


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("seats: 10\n", "seats: 5\n", "~ plans.pro.limits.seats: 10 -> 5"),
        ("seats: 10\n", "seats: unlimited\n", "~ plans.pro.limits.seats: 10 -> unlimited"),
        ("      projects: unlimited\n", "", "- plans.enterprise.limits.projects: unlimited"),
        ("emails: 0", "emails: 0\n      tokens: 0", "+ plans.free.limits.tokens: 0"),
        ("sso: true", "sso: 1", "~ plans.enterprise.features.sso: true -> 1"),
        ("sso: true", "sso: 'true'", '~ plans.enterprise.features.sso: true -> "true"'),
        ("name: Free", "name: Grátis", '~ plans.free.name: "Free" -> "Grátis"'),
        ("    visible: false\n", "", "~ plans.sandbox.visible: false -> true"),
        ("    test_only: true\n", "", "~ plans.sandbox.test_only: true -> false"),
        ("trial_days: 14", "trial_days: 7", "~ plans.pro.trial_days: 14 -> 7"),
        ("  pro:", "  team: {}\n  pro:", "+ plans.team"),
        ("default_plan: free", "default_plan: pro", '~ default_plan: "free" -> "pro"'),
        ("default_plan: free", "", '- default_plan: "free"'),
        ("[1, 3, 5]", "[2]", "~ policy.dunning_days: [1, 3, 5] -> [2]"),
        ("window: day", "window: year", '~ dimensions.emails.window: "day" -> "year"'),
        ("dimensions:", "dimensions:\n  gpus: {kind: stock}", "+ dimensions.gpus"),
        (
            "99900",
            "89900",
            "~ plans.enterprise.prices: [99900 BRL/month (price_enterprise)]"
            " -> [89900 BRL/month (price_enterprise)]",
        ),
    ],
)
def test_one_edit_is_one_readable_line(old: str, new: str, expected: str) -> None:
    assert lines(SAMPLE, SAMPLE.replace(old, new)) == [expected]


def test_the_order_of_plans_is_a_change() -> None:
    assert lines("plans: {a: {}, b: {}}", "plans: {b: {}, a: {}}") == [
        "~ plans: order a, b -> b, a"
    ]


def test_the_order_of_prices_is_a_change() -> None:
    usd, eur = (f"{{amount_minor: 1, currency: {code}, interval: year}}" for code in ("USD", "EUR"))
    assert lines(
        f"plans: {{a: {{prices: [{usd}, {eur}]}}}}", f"plans: {{a: {{prices: [{eur}, {usd}]}}}}"
    ) == ["~ plans.a.prices: [1 USD/year, 1 EUR/year] -> [1 EUR/year, 1 USD/year]"]


def test_removing_a_plan_does_not_reorder_the_others() -> None:
    assert lines("plans: {a: {}, b: {}, c: {}}", "plans: {a: {}, c: {}}") == ["- plans.b"]


def test_catalogs_that_mean_the_same_have_no_changes() -> None:
    terse = "plans: {a: {features: {x: 1, y: 2}}}"
    spelled_out = "policy: {grace_days: 7}\nplans: {a: {name: a, features: {y: 2, x: 1}}}"
    assert lines(terse, spelled_out) == []


def test_everything_in_a_first_catalog_is_added() -> None:
    first = "default_plan: a\ndimensions: {d: {kind: stock}}\nplans: {a: {}}"
    assert lines(None, first) == ['+ default_plan: "a"', "+ policy", "+ dimensions.d", "+ plans.a"]
