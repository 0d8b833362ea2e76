"""Actions, caps, timed windows and rollover, from the file to the database and back."""

from decimal import Decimal

import pytest
import yaml

from quotum.base.errors import Refused
from quotum.plans.catalog.model import MAX_CAPS, MAX_POOLS
from quotum.plans.catalog.reading import parse_catalog
from quotum.plans.catalog.windows import TimedWindow, Window
from tests.plans.catalog.test_applying import versions
from tests.plans.catalog.test_diff import lines
from tests.plans.catalog.test_reading import problem
from tests.plans.catalog.test_schema import VALIDATOR
from tests.support.examples import example
from tests.support.pricing import PRICE_LIST, price_list

SAMPLE = PRICE_LIST.read_text()


def with_x(dimension):
    """The sample, whose line 5 is the dimension x."""
    return SAMPLE.replace("dimensions:\n", f"dimensions:\n  x: {dimension}\n")


def read_x(dimension):
    return parse_catalog(with_x(dimension).encode(), "c.yaml").dimensions["x"]


def assert_refused(text, path, pointing_at, fix):
    """There is one problem, and its place is where the file has those words."""
    _, line, column, message = problem(text).split(":", 3)
    assert message.startswith(f" {path}: ")
    assert text.splitlines()[int(line) - 1][int(column) - 1 :].startswith(pointing_at)
    assert fix in message


@pytest.mark.parametrize("rate", ["4", "0.1", ".5", "'2.50'", "999999999999.999999999"])
def test_a_rate_is_read_exactly(rate):
    assert read_x(f"{{costs: {{credits: {rate}}}}}").costs == {"credits": Decimal(rate.strip("'"))}


@pytest.mark.parametrize(
    "layout", ["{{costs: {{credits: {}}}}}", "\n    costs:\n      credits: {}"]
)
@pytest.mark.parametrize(
    ("rate", "fix"),
    [
        *((zero, "remove its cost") for zero in ("0", "0.000")),
        *(
            (rate, "such as 4 or 0.25")
            for rate in ("1e-3", "0,25", "1,5", "0,00025", "1,000.5", "1.000,5", "-1", "1/4", "04")
        ),
        *((rate, "twelve digits before") for rate in ("0.0000000001", str(10**12))),
    ],
)
def test_a_bad_rate_is_refused(layout, rate, fix):
    assert_refused(with_x(layout.format(rate)), "dimensions.x.costs.credits", rate, fix)


@pytest.mark.parametrize(
    ("dimension", "path", "pointing_at", "fix"),
    [
        ("{costs: {credit: 1}}", ".costs.credit", "credit", "Did you mean 'credits'?"),
        ("{costs: {images: 1}}", ".costs.images", "images", "Write its pool instead: credits."),
        ("{costs: {x: 1}}", ".costs.x", "x", "Name the pool that it spends."),
        ("{costs: {daily_credits: 1}}", ".costs.daily_credits", "daily", "Write credits instead."),
        ("{costs: {jobs: 1}}", ".costs.jobs", "jobs", "Name a flow."),
        ("{costs: 4}", ".costs", "4", "such as {credits: 4}"),
        ("{costs: {credits: 1, requests: 1}}", ".costs", "costs", "a window of its own"),
        ("{costs: {minutes: 1}, meter: {event_name: x}}", ".meter", "meter", "Remove one."),
        ("{costs: {credits: 1}, kind: stock}", "", "x", "Remove the kind"),
        ("{costs: {credits: 1}, caps: credits}", "", "x", "Remove costs, or remove caps."),
        ("{caps: credit}", ".caps", "credit", "Did you mean 'credits'?"),
        ("{caps: daily_credits}", ".caps", "daily_credits", "Write caps: credits."),
        ("{caps: x}", ".caps", "x", "Name what it limits."),
        ("{caps: [credits]}", ".caps", "caps", "Write a single value."),
        ("{caps: credits, kind: stock}", ".kind", "stock", "Remove the kind."),
        ("{caps: jobs, window: day}", ".window", "day", "Remove the window."),
        ("{caps: jobs, applies_to: allowance}", ".applies_to", "allowance", "is a stock"),
        ("{caps: minutes, applies_to: allowance}", ".applies_to", "allowance", "is metered"),
        ("{caps: credits, applies_to: grants}", ".applies_to", "grants", "'all' or 'allowance'"),
        ("{caps: credits, meter: {event_name: x}}", "", "x", "Move the meter to credits."),
        ("{kind: stock, applies_to: allowance}", "", "x", "Add caps"),
        ("{window: day}", ".kind", "x", "Add it."),
        ("{kind: flow, window: hour, meter: {event_name: x}}", ".meter", "meter", "on a cap"),
    ],
)
def test_a_bad_relation_is_refused(dimension, path, pointing_at, fix):
    assert_refused(with_x(dimension), f"dimensions.x{path}", pointing_at, fix)


def test_pools_and_caps_are_refused_just_past_their_limits():
    def pools(count):
        flows = "".join(f"\n  p{n}: {{kind: flow, window: day}}" for n in range(count))
        return with_x(f"{{costs: {{{', '.join(f'p{n}: 1' for n in range(count))}}}}}{flows}")

    def caps(count):
        return with_x("{kind: stock}" + "".join(f"\n  c{n}: {{caps: x}}" for n in range(count)))

    for text in (pools(MAX_POOLS), caps(MAX_CAPS)):
        assert "x" in parse_catalog(text.encode(), "c.yaml").dimensions
    assert_refused(pools(MAX_POOLS + 1), "dimensions.x.costs", "costs", "at most 8")
    assert_refused(caps(MAX_CAPS + 3), "dimensions.c16.caps", "x", "more than 16 caps")


@pytest.mark.parametrize(
    ("dimension", "window"),
    [
        ("{caps: images}", Window.BILLING_MONTH),
        ("{caps: jobs}", None),
        ("{costs: {credits: 1}, window: Week}", Window.WEEK),
        ("{caps: credits, window: {Rolling: 1s}}", TimedWindow("rolling", 1)),
        ("{caps: credits, window: {session: 5 H}}", TimedWindow("session", 18000)),
        ("{caps: credits, window: {rolling: 35d}}", TimedWindow("rolling", 35 * 86400)),
    ],
)
def test_a_window_is_its_own_or_that_of_what_it_refers_to(dimension, window):
    assert read_x(dimension).window == window


@pytest.mark.parametrize(
    ("window", "fix"),
    [
        *((each, "{session: 5h}") for each in ("5h", "rolling", "{sliding: 5h}", "[day]", "{}")),
        ("{rolling: 1m, session: 5h}", "{session: 5h}"),
        *(
            (f"{{rolling: {length}}}", "above 0 and s, m, h or d")
            for length in ("60", "0s", "1.5h", "1M", "1w", "1h30m", "")
        ),
        ("{session: 841h}", "35d or less"),
    ],
)
def test_a_bad_window_is_refused(window, fix):
    pointing_at = "window" if window[0] in "{[" else window
    text = with_x(f"{{caps: credits, window: {window}}}")
    assert_refused(text, "dimensions.x.window", pointing_at, fix)


@pytest.mark.parametrize(
    ("rollover", "path", "pointing_at", "fix"),
    [
        ("{credit: {}}", ".credit", "credit", "Did you mean 'credits'?"),
        ("{jobs: {}}", ".jobs", "jobs", "no window that ends"),
        ("{session_credits: {}}", ".session_credits", "session", "a day or longer"),
        ("{images: {}}", ".images", "images", "Add one under limits"),
        ("[credits]", "", "rollover", "such as {credits: {max: 500}}"),
        ("{credits: true}", ".credits", "true", "{} to carry everything"),
        ("{credits: {max: 0}}", ".credits.max", "0", "Write 1 or more."),
        ("{credits: {windows: 401}}", ".credits.windows", "401", "Write 400 or less."),
        ("{credits: {window: 1}}", ".credits.window", "window", "Did you mean 'windows'?"),
    ],
)
def test_a_bad_rollover_is_refused(rollover, path, pointing_at, fix):
    text = SAMPLE.replace("{credits: {max: 1500}}", rollover)
    assert_refused(text, f"plans.pro.rollover{path}", pointing_at, fix)


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        (
            "dimensions:\n",
            "dimensions:\n  x: {caps: credits}\n",
            ["+ dimensions.x: caps credits. It counts from now on, without the use so far."],
        ),
        (
            "0.00025",
            "0.000000001",
            [
                "~ dimensions.small_tokens.costs.credits: 0.00025 -> 0.000000001,"
                " for use from now on"
            ],
        ),
        ("5h", "90m", ['~ dimensions.session_credits.window: "session 5h" -> "session 90m"']),
        ("max: 1500", "max: 900", ["~ plans.pro.rollover.credits.max: 1500 -> 900"]),
        ("{credits: {max: 1500}}", "{}", ["- plans.pro.rollover.credits"]),
        ("0.003", "0.00300", []),
        ("5h", "300m", []),
    ],
)
def test_a_diff_tells_what_changes_and_from_when(old, new, expected):
    assert lines(SAMPLE, SAMPLE.replace(old, new)) == expected


def test_the_schema_and_the_reader_accept_the_price_lists():
    documented = (
        example("docs/guides/credits.md", "plans:"),
        example("docs/guides/recipes.md", "# ai.yaml"),
    )
    for text in (SAMPLE, *documented):
        VALIDATOR.validate(yaml.safe_load(text))
        assert parse_catalog(text.encode(), "c.yaml").plans


@pytest.mark.parametrize(
    "dimension",
    [
        "{costs: {credits: 0}}",
        "{costs: {credits: 1}, caps: credits}",
        "{caps: credits, window: {rolling: 60}}",
        "{kind: stock, applies_to: allowance}",
        "{window: day}",
    ],
)
def test_the_schema_refuses_what_it_can_see(dimension):
    assert not VALIDATOR.is_valid(yaml.safe_load(with_x(dimension)))


async def test_a_price_list_is_applied_once_and_shown_as_written(api, deployment):
    assert await deployment.apply(price_list())
    assert await deployment.apply(price_list()) == []

    catalog = await api.GetCatalog()

    shown = {each.id: each for each in catalog.dimensions}
    tokens, daily, session = shown["small_tokens"], shown["daily_credits"], shown["session_credits"]
    assert (tokens.kind, tokens.window, tokens.applies_to) == ("flow", "billing_month", "")
    assert tokens.costs == {"credits": "0.00025"}
    assert (daily.caps, daily.applies_to) == ("credits", "allowance")
    assert (session.window, session.window_length.seconds) == ("session", 18000)
    rollover = catalog.plans[1].rollover["credits"]
    assert (rollover.max, rollover.HasField("windows")) == (1500, False)


async def test_rollover_makes_a_new_version_and_a_rate_does_not(api, deployment):
    await deployment.apply(price_list())
    before = await versions(api)
    catalog = price_list(images={"costs": {"credits": 6}})
    catalog["plans"]["pro"]["rollover"]["credits"]["windows"] = 2

    await deployment.apply(catalog)

    assert await versions(api) == before | {"pro": before["pro"] + 1}
    assert await deployment.apply(catalog) == []


async def test_what_is_in_use_keeps_its_nature_but_not_its_length(api, deployment):
    await deployment.apply(price_list())
    tenant = await api.new_tenant()
    await api.consume(tenant, images=1)
    await api.grant(tenant, "requests", 5)

    for changed, saying in (
        ({"daily_credits": {"caps": "images", "window": "day"}}, "has usage.*nor what it caps"),
        ({"session_credits": {"caps": "credits", "window": {"rolling": "5h"}}}, "has usage"),
        ({"requests": {"costs": {"credits": 1}, "window": "month"}}, "an action takes none"),
    ):
        with pytest.raises(Refused, match=f"dimensions.{next(iter(changed))}: .*{saying}"):
            await deployment.apply(price_list(**changed))
    longer = {"caps": "credits", "window": {"session": "6h"}}
    assert await deployment.apply(price_list(session_credits=longer))
