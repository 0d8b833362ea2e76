"""Retention, the audit, imports and privacy, with pools and caps."""

import json
from decimal import Decimal

import pytest

from quotum.admin.audit.model import Status
from quotum.base.errors import QuotumError
from tests.admin.audit.conftest import engines, rehearsal  # noqa: F401
from tests.admin.audit.rehearsing import checked
from tests.admin.imports.conftest import run_import  # noqa: F401
from tests.support.pricing import metered_price_list
from tests.support.subscriptions import hold
from tests.support.usage import SUM_USAGE


async def use_everything(api, tenant):
    await api.grant(tenant, "credits", 10)
    await api.consume(tenant, "first", images=1, small_tokens=5001, requests=2)
    await api.refund(tenant, "first", small_tokens=2)
    await api.settle(tenant, await api.reserve(tenant, images=1), images=1)
    await api.reserve(tenant, small_tokens=7, requests=1, seconds=600)


async def assert_audit_passes(deployment):
    for outcome in await checked(deployment, "enforcement.counters", "enforcement.credit"):
        assert outcome.status is Status.PASSED, outcome


@pytest.fixture
def prune(api, owner):
    async def at_moment(moment, ledger_days=400):
        await api.set_clock(moment)
        await owner.execute(SUM_USAGE)
        for table, days in ("ledger", ledger_days), ("counters", ledger_days), ("past_rights", 45):
            await owner.execute("SELECT quotum.prune($1, $2, 0, 128)", table, days)

    return at_moment


async def stored(owner, table, column="dimension"):
    return sorted(row[0] for row in await owner.fetch(f"SELECT {column} FROM quotum.{table}"))


async def test_the_audit_finds_only_a_pool_that_was_tampered_with(api, free, pro, rehearsal):  # noqa: F811
    for tenant in free, pro:
        await use_everything(api, tenant)
    await api.set_clock("2030-03-01T00:05")
    await api.consume(free, requests=1)
    await api.consume(free, occurred_at="2030-03-01T00:01", requests=1)
    await rehearsal.passes("enforcement.counters")
    await rehearsal.passes("enforcement.credit")
    assert (await api.ListGrants(tenant_id=free)).grants[0].remaining == 5

    for breakage, words in [
        ("used = used - 0.00025", "the counter is 9.25125, and the ledger has 9.2515"),
        ("reserved = 0", "open reservations hold 0.00175"),
    ]:
        await rehearsal.execute(
            f"UPDATE quotum.counters SET {breakage} WHERE dimension = 'credits'"
        )
        await rehearsal.mend(await rehearsal.finds("enforcement.counters", "credits", words))


async def test_folding_keeps_pools_and_caps_adding_up(api, deployment, owner, free, prune):
    await use_everything(api, free)
    await api.set_clock("2030-03-01T01:00")
    await api.consume(free, requests=1)

    await prune("2030-05-01", ledger_days=35)

    assert set(await stored(owner, "ledger", "operation")) == {"carried_forward"}
    long_windows = [
        "credits",
        "daily_credits",
        "images",
        "member_credits",
        "requests",
        "small_tokens",
    ]
    assert await stored(owner, "ledger") == await stored(owner, "counters") == long_windows
    await assert_audit_passes(deployment)


async def test_an_action_is_not_folded_before_its_pool_is_settled(
    api, deployment, owner, pro, prune
):
    await deployment.apply(metered_price_list())
    await api.consume(pro, images=1)

    await prune("2030-05-01", ledger_days=35)

    assert await stored(owner, "ledger", "operation") == ["consume"]


async def test_windows_of_a_cap_that_limits_nothing_go_early(api, deployment, owner, pro, prune):
    await api.consume(pro, credits=300)

    await prune("2030-04-05")
    assert await stored(owner, "counters") == ["credits", "daily_credits", "member_credits"]
    await prune("2030-04-07")
    assert await stored(owner, "counters") == ["credits", "member_credits"]
    await assert_audit_passes(deployment)
    await prune("2030-04-07", ledger_days=35)
    assert await stored(owner, "ledger") == ["credits", "member_credits"]


async def test_past_rights_stay_while_rollover_needs_them(api, deployment, owner, prune):
    held = await hold(api)
    await api.consume(held.tenant, credits=300)
    await api.set_clock("2030-04-10")
    await api.override(held.tenant, "LIMIT", "projects", unlimited=True)

    await prune("2030-07-01", ledger_days=35)
    assert await stored(owner, "past_rights", "plan") == ["pro"]
    await api.consume(held.tenant, credits=1)
    await prune("2030-09-01", ledger_days=35)

    assert await stored(owner, "past_rights", "plan") == []
    assert await api.remaining(held.tenant, "credits") == 2500
    await assert_audit_passes(deployment)


async def test_imported_actions_spend_their_pool(api, deployment, run_import):  # noqa: F811
    await run_import("tenant_id,plan,usage_images,usage_small_tokens,usage_credits", "a,pro,2,1,30")

    assert (await api.quota("a", "credits")).exact_used == "38.00025"
    await assert_audit_passes(deployment)
    with pytest.raises(QuotumError, match=r"is a cap.* usage_credits"):
        await run_import("tenant_id,usage_daily_credits", "b,2")


async def test_postings_and_past_rights_are_exported_and_erased(api, owner, pro):
    await api.consume(pro, small_tokens=1)
    await api.set_clock("2030-03-02")
    await api.override(pro, "LIMIT", "projects", unlimited=True)
    await api.set_clock("2030-03-03")

    page = await api.ExportTenant(tenant_id=pro, page_size=1000)
    records = {each.kind: json.loads(each.json, parse_float=Decimal) for each in page.records}
    assert records["ledger"]["postings"][0]["amount"] == Decimal("0.00025")
    assert records["past_rights"]["plan"] == "pro"

    await api.EraseTenant(tenant_id=pro)
    for table in "past_rights", "postings", "counters":
        assert await stored(owner, table, "tenant_id") == []
