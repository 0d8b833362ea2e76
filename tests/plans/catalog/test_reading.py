import re
from collections.abc import Callable
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from quotum.base.errors import Invalid
from quotum.plans.catalog.model import (
    Dimension,
    DimensionKind,
    Interval,
    Plan,
    Policy,
    Price,
)
from quotum.plans.catalog.problems import MAX_PROBLEMS
from quotum.plans.catalog.reading import MAX_FILE_BYTES, parse_catalog, read_catalog
from quotum.plans.catalog.windows import Window

SAMPLE_PATH = Path(__file__).parents[2] / "catalog.yaml"
SAMPLE = SAMPLE_PATH.read_text(encoding="utf-8")
HEAD = "dimensions: {seats: {kind: stock}, calls: {kind: flow, window: day}}\nplans:\n"


def pro(body: str) -> str:
    """A catalog whose line 4 is the body of the plan pro."""
    return f"{HEAD}  pro:\n    {body}\n"


def plan(body: str) -> Plan:
    return parse_catalog(pro(body).encode(), "c.yaml").plans["pro"]


def problems(content: str | bytes) -> list[str]:
    with pytest.raises(Invalid) as refusal:
        parse_catalog(content.encode() if isinstance(content, str) else content, "c.yaml")
    assert refusal.value.reason == "INVALID_CATALOG"
    return refusal.value.message.splitlines()


def problem(content: str | bytes) -> str:
    [only] = problems(content)
    return only


def test_a_catalog_is_read_as_written() -> None:
    catalog = read_catalog(SAMPLE_PATH)
    assert catalog.default_plan == "free"
    assert list(catalog.plans) == ["free", "sandbox", "pro", "enterprise"]
    assert catalog.dimensions["emails"] == Dimension(kind=DimensionKind.FLOW, window=Window.DAY)
    assert catalog.plans["sandbox"] == Plan(
        name="Sandbox", visible=False, test_only=True, limits={"api_calls": None}
    )
    assert catalog.plans["pro"].prices[1] == Price(
        amount_minor=49000,
        currency="BRL",
        interval=Interval.YEAR,
        stripe_price_id="price_pro_yearly",
    )


def test_zero_unlimited_and_not_in_the_plan_stay_distinct() -> None:
    assert plan("limits: {seats: 0}").limits == {"seats": 0}
    assert plan("limits: {seats: unlimited}").limits == {"seats": None}
    assert plan("limits: {}").limits == {}


def test_what_is_left_out_takes_its_default() -> None:
    catalog = parse_catalog(b"plans: {Pro: {}}", "c.yaml")
    assert catalog.default_plan is None
    assert catalog.policy == read_catalog(SAMPLE_PATH).policy
    assert catalog.plans == {"Pro": Plan(name="Pro", visible=True, test_only=False, trial_days=0)}


def test_grace_may_end_before_the_last_dunning_day() -> None:
    catalog = parse_catalog(b"policy: {grace_days: 2}\nplans: {}", "c.yaml")
    assert catalog.policy == Policy(grace_days=2, dunning_days=(1, 3, 5))


@pytest.mark.parametrize(
    "save",
    [
        pytest.param(lambda text: text.encode("utf-8-sig"), id="bom"),
        pytest.param(lambda text: text.encode("utf-16"), id="utf-16"),
        pytest.param(lambda text: text.replace("\n", "\r\n").encode(), id="crlf"),
        pytest.param(lambda text: text.replace("\n", "  # ação\n").encode(), id="comments"),
        pytest.param(lambda text: f"---\n{text}\n  \n\n".encode(), id="marker-and-blank-lines"),
        pytest.param(lambda text: text.replace("unlimited", "Unlimited").encode(), id="Unlimited"),
        pytest.param(lambda text: text.replace("BRL", "brl").encode(), id="currency-case"),
        pytest.param(
            lambda text: re.sub("flow|: month|false", lambda m: m[0].upper(), text).encode(),
            id="word-case",
        ),
    ],
)
def test_how_a_file_was_saved_does_not_change_it(save: Callable[[str], bytes]) -> None:
    text = SAMPLE.replace("name: Free", "name: Grátis")
    catalog = parse_catalog(save(text), "c.yaml")
    assert catalog == parse_catalog(text.encode(), "c.yaml")
    assert catalog.plans["free"].name == "Grátis"


@pytest.mark.parametrize(
    ("body", "field", "value"),
    [
        ("name: 2024", "name", "2024"),
        ("name: No", "name", "No"),
        ("name: 1.10", "name", "1.10"),
        ("visible: no", "visible", False),
        ("trial_days: '14'", "trial_days", 14),
        ("limits: {seats: 1_000_000}", "limits", {"seats": 1_000_000}),
        ("limits: {seats: 1,calls: 2}", "limits", {"seats": 1, "calls": 2}),
        (f"limits: {{seats: {2**63 - 1}}}", "limits", {"seats": 2**63 - 1}),
    ],
)
def test_the_field_settles_what_a_word_means(body: str, field: str, value: object) -> None:
    assert getattr(plan(body), field) == value


def test_keys_are_kept_as_written() -> None:
    catalog = parse_catalog(b"default_plan: 010\nplans: {010: {}, No: {}, 1.10: {}}", "c.yaml")
    assert (catalog.default_plan, list(catalog.plans)) == ("010", ["010", "No", "1.10"])


def test_a_feature_keeps_its_type() -> None:
    features = plan("features: {a: true, b: 1, c: '1', d: 'no', e: 24/7, f: -5}").features
    assert repr(list(features.values())) == "[True, 1, '1', 'no', '24/7', -5]"


@pytest.mark.parametrize("layout", ["limits: {{seats: {}}}", "limits:\n      seats: {}"])
@pytest.mark.parametrize(
    "word",
    [
        *("", "null", "~", "''", "-1", "true", "none", ".inf", "10k", "1 000", "1.5", "1_0"),
        *("010", "1.000", "1,000", "1,000,000", "1e3", "1:30", "0x10", "\uff11"),
    ],
)
def test_a_limit_that_is_not_plainly_a_number_or_unlimited_is_refused(
    layout: str, word: str
) -> None:
    message = problem(pro(layout.format(word)))
    assert " plans.pro.limits.seats: " in message
    assert "unlimited" in message


@pytest.mark.parametrize(
    "word",
    ["no", "Yes", "on", "OFF", "1.10", "010", "1,000", "1e3", "0x10", "1:30", "2026-01-31"],
)
def test_a_feature_with_two_readings_is_refused_until_quoted(word: str) -> None:
    message = problem(pro(f"features: {{x: {word}}}"))
    assert message.startswith(f"c.yaml:4:19: plans.pro.features.x: '{word}' could be")
    assert plan(f"features: {{x: '{word}'}}").features == {"x": word}


@pytest.mark.parametrize(
    ("body", "start", "fix"),
    [
        ("limits: {seats: 1, seats: 2}", "4:24: plans.pro.limits.seats: repeats", "Keep one"),
        ("limts: {}", "4:5: plans.pro.limts: is not a known key", "mean 'limits'?"),
        ("zzz: 1", "4:5: plans.pro.zzz: is not a known key", "name, visible"),
        ("limits: {seat: 1}", "4:14: plans.pro.limits.seat: is not a dim", "mean 'seats'?"),
        ("limits: {gpus: 1}", "4:14: plans.pro.limits.gpus: is not a dim", "Add it"),
        (f"limits: {{seats: {2**63}}}", "4:21: plans.pro.limits.seats: is too large", "or less"),
        ("limits: {seats: [1]}", "4:14: plans.pro.limits.seats: cannot be", "single value"),
        ("limits:", "4:12: plans.pro.limits: must be a mapping", "{}"),
        (f"features: {{x: -{2**53 + 1}}}", "4:19: plans.pro.features.x: is too large", "quote"),
        ("features: {x: null}", "4:19: plans.pro.features.x: has no value", "true, false"),
        ("features: {x: 1, X: 1}", "4:22: plans.pro.features.X: differs", "Rename"),
        ("features: {a b: 1}", "4:16: plans.pro.features.'a b': is not a valid key", "64"),
        (f"features: {{{'k' * 65}: 1}}", "4:16: plans.pro.features.'kkk", "64"),
        ("trial_days: -1", "4:17: plans.pro.trial_days: is too small", "0 or more"),
        ("trial_days: true", "4:17: plans.pro.trial_days: 'true' is not", "digits"),
        ("visible: 1", "4:14: plans.pro.visible: '1' is neither", "true or false"),
        ("name: null", "4:11: plans.pro.name: 'null' could be", "Quote it"),
        ('name: "a\\0"', "4:11: plans.pro.name: holds the control", "plain text"),
        ("name: !!str a", "4:11: plans.pro.name: the YAML tag", "Remove it"),
        ("name: !<%c0%80> a", "1:1: catalog: holds a malformed YAML tag", "Remove it"),
        ("\tname: a", "4:5: catalog: is not valid YAML", "Replace tabs"),
        ("name: *nowhere", "4:11: plans.pro.name: the anchor", "Define it"),
        ("features: {a: &x 1, b: &x 2}", "4:28: plans.pro.features.b: the anchor", "Rename"),
        ("limits: {<<: 1}", "4:14: plans.pro.limits: only mappings", "*anchor"),
        ("name: a: b", "4:12: catalog: is not valid YAML", "quote text"),
        (
            "prices: [{amount_minor: 49.00, currency: USD, interval: month}]",
            "4:29: plans.pro.prices[0].amount_minor: '49.00'",
            "4900",
        ),
        (
            "prices: [{amount_minor: 1, currency: R$, interval: month}]",
            "4:42: plans.pro.prices[0].currency: is not a currency",
            "USD",
        ),
        (
            "prices: [{amount_minor: 1, currency: USD, interval: monthly}]",
            "4:57: plans.pro.prices[0].interval: 'monthly'",
            "'quarter' or 'year'",
        ),
        (
            "prices: [{amount_minor: 1, currency: USD}]",
            "4:14: plans.pro.prices[0].interval: is missing",
            "Add it",
        ),
    ],
)
def test_a_fault_in_a_plan_is_refused_with_its_place_and_fix(
    body: str, start: str, fix: str
) -> None:
    message = problem(pro(body))
    assert message.startswith(f"c.yaml:{start}")
    assert fix in message


@pytest.mark.parametrize(
    ("right", "wrong", "expected"),
    [
        ("default_plan: free", "default_plan: fre", "'fre' is not a plan. Did you mean 'free'?"),
        ("default_plan: free", "default_plan: sandbox", "'sandbox' is test-only"),
        ("price_enterprise", "price_pro_yearly", "already used by plans.pro.prices[1]"),
        ("    window: day\n", "", "dimensions.emails: a flow needs a window"),
        ("flow\n    window: day", "stock\n    window: day", "emails: a stock has no window"),
        ("  enterprise:", "  pro:", "plans.pro: repeats the key on line"),
        ("  enterprise:", "  Pro:", "plans.Pro: differs from 'pro' only by letter case"),
        ("policy:", "plans:", ": plans: repeats the key on line"),
        ("policy:", "Policy:", "Did you mean 'policy'?"),
        ("policy:", "---\npolicy:", "a second YAML document"),
        ("grace_days", "grace_day", "Did you mean 'grace_days'?"),
        ("[1, 3, 5]", "[1, 3, 3]", "policy.dunning_days: the days do not ascend"),
        ("percent: 80", "percent: 101", "Write 100 or less"),
    ],
)
def test_a_catalog_that_contradicts_itself_or_the_format_is_refused(
    right: str, wrong: str, expected: str
) -> None:
    assert expected in problem(SAMPLE.replace(right, wrong))


def test_a_plan_may_have_several_prices_for_one_interval() -> None:
    price = "{amount_minor: 1, currency: USD, interval: month, stripe_price_id: null}"
    assert len(plan(f"prices: [{price}, {price}]").prices) == 2


def test_problems_of_every_kind_are_listed_together_in_file_order() -> None:
    found = problems(pro("limits: {gpus: 1, seats: 010}\n    name: a\n    name: b\n    nam: c"))
    places = [message.split(": ")[0] for message in found]
    assert places == ["c.yaml:4:14", "c.yaml:4:30", "c.yaml:6:5", "c.yaml:7:5"]


def test_a_long_list_of_problems_is_cut_short() -> None:
    found = problems(pro(f"limits: {{{', '.join(f'd{n}: x' for n in range(500))}}}"))
    assert len(found) == MAX_PROBLEMS + 1
    assert "more problems" in found[-1]


def test_plans_share_limits_through_anchors_and_merges() -> None:
    text = f"""{HEAD}
      a: {{limits: &a {{seats: 1, calls: 2}}}}
      b: {{limits: *a}}
      c: {{limits: &c {{seats: 3, <<: *a}}}}
      d: {{limits: {{<<: *a, calls: unlimited}}}}
      e: {{limits: {{<<: [*c, *a]}}}}
    """
    plans = parse_catalog(text.encode(), "c.yaml").plans.values()
    limits = [(each.limits["seats"], each.limits["calls"]) for each in plans]
    assert limits == [(1, 2), (1, 2), (3, 2), (1, None), (3, 2)]


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        pytest.param("#" * (MAX_FILE_BYTES + 1), "larger than 1 MiB", id="size"),
        pytest.param("[" * 20 + "]" * 20, "nested more than", id="nesting"),
        pytest.param("- " * 500_000, "nested more than", id="endless-nesting"),
        pytest.param("? " * 500_000, "where a key should", id="nested-keys"),
        pytest.param("plans: &p {a: *p}", "anchor 'p' is unknown", id="cycle"),
        pytest.param(pro(f"trial_days: {'9' * 5000}"), "longer than", id="digits"),
        pytest.param(
            "a0: &a0 x\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(60)),
            "aliases expanded",
            id="aliases",
        ),
        pytest.param(
            "plans:\n" + "".join(f"  p{n}: {{}}\n" for n in range(1001)), "at most 1000", id="plans"
        ),
    ],
)
def test_a_catalog_past_a_stated_limit_is_refused(content: str, expected: str) -> None:
    assert expected in problem(content)


@pytest.mark.parametrize("content", [pro("name: Grátis").encode("cp1252"), pro("name: Gr\0tis")])
def test_bytes_that_are_not_utf8_text_are_refused_with_their_line(content: str | bytes) -> None:
    assert re.match(r"c\.yaml:4:\d+: .*save as UTF-8", problem(content))


@pytest.mark.parametrize("content", ["", "# Nothing yet.\n", "---\n", "words", "[]", "{}"])
def test_a_file_without_plans_is_refused(content: str) -> None:
    assert problem(content).startswith("c.yaml:")


@pytest.mark.parametrize("name", ["missing.yaml", "."])
def test_a_missing_file_or_a_folder_is_refused(tmp_path: Path, name: str) -> None:
    with pytest.raises(Invalid, match="cannot be read"):
        read_catalog(tmp_path / name)


DAMAGE = st.binary(max_size=4) | st.sampled_from(
    [each.encode() for each in (*"[]{},:#'\"!?|>%\t\n", "- ", "&a ", "*a", "<<: ", "[]", "{}")]
)


@settings(derandomize=True, deadline=None, max_examples=400, database=None)
@given(st.lists(st.tuples(st.integers(0, len(SAMPLE)), st.integers(0, 30), DAMAGE), max_size=4))
def test_a_damaged_file_is_read_or_refused_with_places(edits: list[tuple[int, int, bytes]]) -> None:
    content = bytearray(SAMPLE.encode())
    for start, length, replacement in edits:
        content[start : start + length] = replacement
    lines = []
    try:
        parse_catalog(bytes(content), "c.yaml")
    except Invalid as refusal:
        lines = refusal.message.splitlines()[:MAX_PROBLEMS]
    assert all(re.fullmatch(r"c\.yaml:\d+:\d+: .+: .+[.?]", line) for line in lines)
