import asyncio
from decimal import Decimal

import pytest

from quotum.limits.reports import reading
from quotum_client import AsyncClient, QuotumError, _replicas
from tests.support.api import fails, items
from tests.support.examples import example, paste
from tests.support.metrics import scraped
from tests.support.pricing import price_list
from tests.support.stripe_events import http_client
from tests.support.usage import read_on, sums
from tests.support.waiting import eventually

ANA, BO = {"member": "ana"}, {"member": "bo"}
LARGE, SMALL = {"model": "large"}, {"model": "small"}


async def test_a_pool_is_summed_by_action_entity_and_property(api, team, settled):
    await api.consume(team, by=ANA, properties=LARGE, large_tokens=1001, images=1)
    await api.consume(team, by=BO, properties=SMALL, small_tokens=1)
    await settled()
    await api.consume(team, by=BO, credits=2)

    assert await sums(api, team, "credits") == {"": Decimal("9.00325")}
    assert await sums(api, team, "credits", "action") == {
        "images": 4,
        "large_tokens": Decimal("3.003"),
        "credits": 2,
        "small_tokens": Decimal("0.00025"),
    }
    assert await sums(api, team, "member_credits", "entity.member", "property.model") == {
        "ana large": Decimal("7.003"),
        "bo small": Decimal("0.00025"),
        "bo ": 2,
    }
    assert await sums(api, team, "large_tokens") == {"": 1001}
    assert await sums(api, team, "credits", entities=BO, properties=SMALL) == {
        "": Decimal("0.00025")
    }


async def test_a_refund_comes_off_the_time_and_group_of_its_use(api, team, settled):
    await api.consume(team, "first", by=ANA, properties=LARGE, images=5)
    await settled()
    await api.set_clock("2030-03-04T10:00")
    await api.refund(team, "first", images=2)
    await settled()

    assert await sums(api, team, "credits", "entity.member", "property.model", bucket="day") == {
        "2030-03-01T00:00 ana large": 12
    }


async def test_only_the_used_part_of_a_reservation_or_a_lease_is_usage(api, team, settled):
    await api.consume(team, by=ANA, credits=1)
    first = await api.reserve(team, by=ANA, properties=LARGE, credits=100)
    await api.reserve(team, by=ANA, properties=LARGE, credits=200)
    await api.renew(team, "lease", "credits", wanted=50, by=ANA, properties=SMALL)
    await api.renew(team, "lease", "credits", used=20, wanted=50, by=ANA, properties=SMALL)
    await api.settle(team, first, credits=30)
    await api.set_clock("2030-03-01T01:00")
    await api.renew(team, "lease", "credits", used=27, by=ANA)
    await api.SetUsage(tenant_id=team, dimension="credits", used=900, reason="a correction")
    await settled()

    assert await sums(api, team, "credits", "property.model") == {"": 1, "large": 30, "small": 27}


async def test_a_pool_with_a_short_window_keeps_what_is_counted_after_its_end(api, deployment):
    catalog = price_list(burst={"kind": "flow", "window": "minute"}, calls={"costs": {"burst": 2}})
    catalog["plans"]["free"]["limits"]["burst"] = 100
    await deployment.apply(catalog)
    tenant = await api.new_tenant()
    held = await api.reserve(tenant, seconds=600, calls=10)
    await api.consume(tenant, "undone", calls=3)
    await api.set_clock("2030-03-01T00:05")
    await api.settle(tenant, held, calls=7)
    await api.refund(tenant, "undone")
    await api.consume(tenant, occurred_at="2030-03-01T00:02", calls=1)

    assert await sums(api, tenant, "burst") == {"": 16}


@pytest.mark.parametrize(
    ("zone", "bucket", "starts"),
    [
        ("Asia/Kathmandu", "hour", ["03-09T17:15", "03-09T18:15", "03-11T03:15", "03-31T18:15"]),
        ("Asia/Kathmandu", "day", ["03-08T18:15", "03-09T18:15", "03-10T18:15", "03-31T18:15"]),
        ("Asia/Kathmandu", "month", ["02-28T18:15"] * 3 + ["03-31T18:15"]),
        ("America/New_York", "day", ["03-09T05:00"] * 2 + ["03-11T04:00", "03-31T04:00"]),
    ],
)
async def test_buckets_follow_the_tenants_calendar(api, settled, zone, bucket, starts):
    tenant = await api.new_tenant(time_zone=zone)
    for instant in ("03-09T18:14:59", "03-09T18:15", "03-11T04:00", "03-31T18:15"):
        await api.set_clock(f"2030-{instant}")
        await api.consume(tenant, requests=1)
    await settled()

    assert await sums(api, tenant, "requests", bucket=bucket) == {
        f"2030-{start}": starts.count(start) for start in starts
    }


async def test_a_span_may_begin_and_end_within_a_day(api, team, settled):
    for power, instant in enumerate(("01T08:00", "01T09:00", "02T09:00", "03T09:00", "03T10:00")):
        await api.set_clock(f"2030-03-{instant}")
        await api.consume(team, requests=10**power)
    await settled()

    span = {"start": "2030-03-01T09:00", "end": "2030-03-03T10:00"}
    assert await sums(api, team, "requests", **span) == {"": 1110}


async def test_totals_by_day_outlive_the_ledger(api, team, worker, owner):
    await api.consume(team, by=ANA, properties=LARGE, images=2)
    await api.set_clock("2030-03-01T23:00")
    await api.consume(team, by=ANA, properties=LARGE, images=1)
    await api.set_clock("2031-06-01T00:00")
    await worker.sweep("retention")

    assert await owner.fetchval("SELECT count(*) FROM quotum.uses") == 0
    assert await sums(api, team, "credits", "property.model", bucket="day") == {
        "2030-03-01T00:00 large": 12
    }
    with fails("INVALID_ARGUMENT", "HOURS_NOT_KEPT"):
        await sums(api, team, "credits", bucket="hour", start="2030-03-01", end="2030-03-02")


async def test_the_kept_hours_of_a_day_that_retention_has_cut_are_exact(api, team, add_up, runtime):
    for power, hour in enumerate(("01", "10", "15")):
        await api.set_clock(f"2030-03-01T{hour}:00")
        await api.consume(team, requests=10**power)
    await add_up()
    await api.set_clock("2030-04-10T05:00")
    assert await runtime.fetchval("SELECT quotum.prune('ledger', 40, 0, 1000)") == 1

    hours = {"2030-03-01T10:00": 10, "2030-03-01T15:00": 100}
    assert await sums(api, team, "requests", bucket="hour", end="2030-03-02") == hours
    assert await sums(api, team, "requests", start="2030-03-01T12:00") == {"": 100}
    assert await sums(api, team, "requests", bucket="day") == {"2030-03-01T00:00": 111}


async def test_retention_keeps_what_has_not_been_summed(api, team, runtime):
    await api.consume(team, requests=1)
    await api.set_clock("2031-06-01T00:00")
    await runtime.execute("SELECT quotum.prune('ledger', 400, 0, 1000)")

    assert await sums(api, team, "requests") == {"": 1}


async def test_a_worker_sums_by_itself(api, team, worker, owner):
    await api.consume(team, requests=3)

    await eventually(lambda: owner.fetchval("SELECT sum(quantity) = 3 FROM quotum.usage_totals"))


async def test_groups_past_the_limit_are_summed_as_one_marked_row(api, team):
    for size in range(1, 6):
        await api.consume(team, properties={"size": str(size)}, requests=size)

    assert await sums(api, team, "requests", "property.size", max_groups=2) == {
        "5": 5,
        "4": 4,
        "(other)": 6,
    }


async def test_long_labels_get_fewer_groups_so_that_a_client_can_take_the_answer(api, deployment):
    catalog = price_list(uploads={"kind": "flow", "window": "day"})
    catalog["plans"]["free"]["limits"]["uploads"] = 1000
    await deployment.apply(catalog)
    tenant = await api.new_tenant()
    names = [letter + "😀" * 63 for letter in "abc"]
    paths = [dict.fromkeys(names, f"{number:03}{'😀' * 252}") for number in range(700)]
    for day in ("2030-03-01T12:00", "2030-03-02T12:00"):
        await api.set_clock(day)
        await asyncio.gather(*(api.consume(tenant, properties=each, uploads=1) for each in paths))

    found = await sums(
        api, tenant, "uploads", *(f"property.{name}" for name in names), bucket="day"
    )

    assert 1000 < len(found) < 1400
    assert sum(found.values()) == 1400


async def test_a_rest_that_sums_to_zero_is_left_out(api, deployment):
    catalog = price_list(files={"kind": "stock"})
    catalog["plans"]["free"]["limits"]["files"] = 100
    await deployment.apply(catalog)
    tenant = await api.new_tenant()
    await api.consume(tenant, properties=LARGE, files=5)
    await api.consume(tenant, properties=SMALL, files=1)
    await api.Release(tenant_id=tenant, idempotency_key="k", items=items(files=1))

    assert await sums(api, tenant, "files", "property.model", max_groups=1) == {"large": 5}


async def test_an_empty_value_finds_the_uses_without_that_property(api, team, settled):
    await api.consume(team, properties=LARGE, requests=1)
    await api.consume(team, properties={"route": "search"}, requests=10)
    await api.consume(team, requests=100)
    await settled()

    assert await sums(api, team, "requests", properties={"model": ""}) == {"": 110}
    assert await sums(api, team, "requests", properties={"model": "", "route": "search"}) == {
        "": 10
    }


async def test_properties_never_change_an_answer(api, team):
    await api.consume(team, "once", properties=LARGE, requests=1)

    assert (await api.consume(team, "once", properties=SMALL, requests=1)).replayed
    assert await sums(api, team, "requests", "property.model") == {"large": 1}


@pytest.mark.parametrize(
    ("properties", "reason"),
    [
        ({str(each): "x" for each in range(17)}, "TOO_MANY_PROPERTIES"),
        ({"n" * 65: "x"}, "FIELD_TOO_LONG"),
        ({"name": "x" * 256}, "FIELD_TOO_LONG"),
        ({"": "x"}, "MISSING_FIELD"),
        ({"name": "a\0b"}, "INVALID_FIELD"),
    ],
)
async def test_bad_properties_are_refused(api, team, properties, reason):
    with fails("INVALID_ARGUMENT", reason):
        await api.consume(team, properties=properties, requests=1)


async def test_names_and_values_stay_text(api, team, settled):
    name, value = "a'); {x} :y %s", '"\\u0000\\ é'
    await api.RecordUsage(
        tenant_id=team, idempotency_key="k", items=items(requests=1), properties={name: value}
    )
    await settled()

    assert await sums(api, team, "requests", f"property.{name}") == {value: 1}


@pytest.mark.parametrize(
    ("dimension", "group_by", "fields", "saying"),
    [
        ("credit", [], {}, "no dimension"),
        ("daily_credits", [], {}, "'credits'"),
        ("credits", ["model"], {}, "property.NAME"),
        ("credits", ["entity.membr"], {}, "Did you mean 'member'"),
        ("credits", ["action"] * 4, {}, "The limit is 3"),
        ("credits", [], {"bucket": "hour", "start": "2030-01-01"}, "32 days"),
        ("credits", [], {"start": "2030-01-02", "end": "2030-01-01"}, "after end_time"),
        ("credits", [], {"bucket": "month", "end": "0001-01-01"}, "must lie in"),
    ],
)
async def test_a_bad_query_says_why(api, team, dimension, group_by, fields, saying):
    with fails("INVALID_ARGUMENT", saying=saying):
        await sums(api, team, dimension, *group_by, **fields)


async def test_a_widget_token_sees_only_its_tenant_and_entities(api, team):
    await api.consume(team, by=ANA, credits=1)
    await api.consume(team, by=BO, credits=2)
    whole, anas = [
        api.using((await api.CreateWidgetToken(tenant_id=team, entities=by)).token)
        for by in (None, ANA)
    ]

    assert await sums(whole, team, "credits", "entity.member") == {"ana": 1, "bo": 2}
    assert await sums(anas, team, "credits", "entity.member") == {"ana": 1}
    with fails("PERMISSION_DENIED", "OTHER_ENTITY"):
        await sums(anas, team, "credits", entities=BO)
    with fails("PERMISSION_DENIED", "OTHER_TENANT"):
        await sums(whole, await api.new_tenant(), "credits")
    with fails("UNAUTHENTICATED"):
        await whole.GetEntitlements(tenant_id=team)


async def test_an_erased_entity_leaves_its_usage_under_no_name(api, team, add_up, owner):
    gone = {"member": "leaver"}
    await api.consume(team, "early", by=gone, properties=LARGE, credits=5)
    await api.renew(team, "lease", "credits", wanted=50, by=gone)
    await add_up()
    await api.consume(team, by=gone, credits=2)
    await api.EraseEntity(tenant_id=team, kind="member", entity="leaver")
    await api.refund(team, "early", credits=1)
    await api.renew(team, "lease", "credits", used=10, by=gone)
    await add_up()

    assert await sums(api, team, "credits", "entity.member", "property.model") == {
        " large": 4,
        " ": 12,
    }
    exported = await api.ExportTenant(tenant_id=team, page_size=1000)
    assert "large" in str(exported)
    assert "leaver" not in str(exported)


async def test_properties_are_erased_with_the_tenant(api, add_up, owner):
    tenant = await api.new_tenant()
    await api.consume(tenant, properties=LARGE, requests=1)
    await add_up()
    await api.consume(tenant, properties=LARGE, requests=1)
    await api.EraseTenant(tenant_id=tenant)
    await add_up()

    assert await owner.fetchval("SELECT count(*) FROM quotum.usage_totals") == 0
    assert (await read_on(api))[0] == []


async def test_a_slow_query_times_out_and_delays_no_decision(api, team, owner, monkeypatch):
    monkeypatch.setattr(reading, "TIMEOUT_SECONDS", 0.5)
    async with owner.transaction():
        await owner.execute("LOCK quotum.usage_totals")
        query = asyncio.ensure_future(sums(api, team, "requests"))
        assert (await api.consume(team, requests=1)).allowed
        with fails("FAILED_PRECONDITION", "QUERY_TOO_SLOW"):
            await query


async def test_a_client_waits_for_a_slow_query_and_learns_why(api, team, owner, monkeypatch):
    monkeypatch.setattr(reading, "TIMEOUT_SECONDS", 0.8)
    monkeypatch.setattr(_replicas, "ATTEMPT_SECONDS", 0.1)
    async with (
        AsyncClient(api.replica.grpc_address, api_key=api.key) as client,
        owner.transaction(),
    ):
        await owner.execute("LOCK quotum.usage_totals")
        with pytest.raises(QuotumError) as caught:
            await client.usage.QueryUsage(tenant_id=team, dimension="requests", timeout=3)

    assert caught.value.reason == "QUERY_TOO_SLOW"


async def test_the_metrics_tell_how_far_the_totals_lag(api, team, add_up):
    async def lag():
        return (await scraped(api))["usage_totals_lag_seconds",]

    await api.consume(team, requests=1)
    await api.set_clock("2030-03-01T00:10")
    assert await lag() == 600
    await add_up()
    assert await lag() == 0


async def test_the_manuals_example_prints_a_row_for_each_route(api, deployment, tmp_path):
    catalog = price_list(api_calls={"kind": "flow", "window": "month"})
    catalog["plans"]["free"]["limits"]["api_calls"] = 100
    await deployment.apply(catalog)
    await api.new_tenant(id="demo")
    (tmp_path / "example.py").write_text(example("docs/guides/usage.md", "with Client()"))
    env = {"QUOTUM_ADDRESS": api.replica.grpc_address, "QUOTUM_API_KEY": api.key}

    printed = await paste("python example.py", tmp_path, env)

    assert printed == "2030-03-01 search 3\n2030-03-01 upload 1\n"


async def test_one_tenants_slow_charts_leave_a_connection_for_others(api, team, owner):
    token = (await api.CreateWidgetToken(tenant_id=team)).token
    asked = {"params": {"tenant_id": team, "dimension": "credits"}}
    asked["headers"] = {"authorization": f"Bearer {token}"}
    waiting = """
        SELECT count(*) >= 3 FROM pg_locks
        WHERE relation = 'quotum.usage_totals'::regclass AND NOT granted
    """
    async with http_client(api.replica.http_url) as client:
        async with owner.transaction():
            await owner.execute("LOCK quotum.usage_totals")
            charts = asyncio.gather(*(client.get("/widgets/v1/history", **asked) for _ in range(8)))
            await eventually(lambda: owner.fetchval(waiting))
            await api.ReadLedger()

        assert {answer.status_code for answer in await charts} == {200}
