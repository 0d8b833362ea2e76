import asyncpg
import pytest

from tests.billing.gateways.mirrors import day
from tests.support.processes import quotum
from tests.support.receivers import partner_server
from tests.support.subscriptions import hold
from tests.support.usage import SUM_USAGE
from tests.support.workers import working

KEEP_EVENTS_100_DAYS = {"QUOTUM_RETAIN_BILLING_EVENTS_DAYS": "100"}


async def test_finished_deliveries_and_runs_go_but_not_what_waits_or_what_metrics_read(
    api, worker, prune, owner
):
    async with partner_server() as partner:
        await partner.subscribe(api, "tenant.created")
        await api.new_tenant(id="old")
        await api.new_tenant(id="waiting")
        await worker.idle()
        await api.set_clock(day(1))
        await api.new_tenant(id="recent")
        await worker.idle()
    await owner.execute(
        """
        UPDATE quotum.outbox SET status = 'pending', finished_at = NULL, due_at = '2030-01-01'
        WHERE tenant_id = 'waiting';
        INSERT INTO quotum.sweep_runs (id, sweep, status, ended_at, leased_until)
        SELECT sweep || age, sweep, status, now() - age * interval '1 day', now() FROM (VALUES
            ('dunning', 'succeeded', 60), ('dunning', 'succeeded', 50), ('dunning', 'failed', 40),
            ('dunning', 'failed', 29), ('dunning', 'failed', 28),
            ('reconcile', 'failed', 60), ('reconcile', 'failed', 50)
        ) AS past (sweep, status, age)
        """
    )

    await prune(worker, day(31))

    assert {d.tenant_id for d in (await api.ListDeliveries()).deliveries} == {"waiting", "recent"}
    assert await owner.fetchval("SELECT count(*) FROM quotum.attempts") == 2
    assert await owner.fetchval(
        "SELECT array_agg(id ORDER BY id) FROM quotum.sweep_runs WHERE sweep <> 'retention'"
    ) == ["dunning28", "dunning29", "dunning50", "reconcile50"]


async def test_billing_events_stay_unless_both_the_owner_and_the_worker_set_a_period(
    deployment, redis_url, api, prune
):
    held = await hold(api)
    await held.pay()
    await api.set_clock(day(1))
    await held.PauseSubscription()
    everything = await held.logged()

    async with working(deployment, redis_url, retain_billing_events_days=100) as worker:
        await api.set_clock(day(5000))
        [finding] = (await worker.sweep("retention")).findings
        assert "QUOTUM_RETAIN_BILLING_EVENTS_DAYS" in finding
        assert await held.logged() == everything

        (await quotum("migrate", env=deployment.env | KEEP_EVENTS_100_DAYS)).succeeded()
        await prune(worker, day(101))

    assert await held.logged() == ["subscription.created", "subscription.paused"]


async def test_an_import_run_again_after_retention_still_changes_nothing(
    deployment, redis_url, api, prune, owner, tmp_path
):
    file = tmp_path / "tenants.csv"
    file.write_text(
        "tenant_id,name,plan,usage_projects\nacme,Acme,pro,2\nglobex,,pro,\ninitech,,pro,\n"
    )
    await (await hold(api, tenant=await api.new_tenant(id="globex"))).DeleteSubscription()
    (await quotum("import", file, env=deployment.env)).succeeded()
    await api.UpdateTenant(tenant={"id": "acme", "name": "New"}, update_mask={"paths": ["name"]})
    [imported] = (await api.ListSubscriptions(tenant_id="acme")).subscriptions
    await api.DeleteSubscription(tenant_id="acme", subscription_id=imported.id)
    await api.EraseTenant(tenant_id="initech")
    await owner.execute("UPDATE quotum.deployment SET billing_events_days = 100")

    async with working(deployment, redis_url, retain_billing_events_days=100) as worker:
        await prune(worker, day(101))
    (await quotum("import", file, env=deployment.env)).succeeded()

    assert (await api.GetTenant(tenant_id="acme")).tenant.name == "New"
    assert [await api.plan(tenant) for tenant in ("acme", "globex")] == ["free", "free"]
    assert await api.used("acme", "projects") == 2
    assert not await owner.fetch("SELECT FROM quotum.billing_events WHERE tenant_id = 'initech'")


async def test_the_runtime_role_cannot_shorten_a_floor_or_remove_a_billing_event(api, runtime):
    tenant = await api.new_tenant()
    await api.consume(tenant, api_calls=1)
    await api.subscribe(tenant, "pro", idempotency_key="once")
    await runtime.execute(
        "INSERT INTO quotum.gateway_events (gateway, id, type, source, as_of, subject, customer_id,"
        " named_tenant, outcome, received_at)"
        " VALUES ('stripe', 'evt', 'ping', 'event', $1, '', '', '', 'ignored', $1)",
        day(0),
    )
    tables = ("decisions", "idempotent_calls", "ledger", "gateway_events", "billing_events")

    async def removed(days):
        await runtime.execute(SUM_USAGE)
        call = "SELECT quotum.prune($1, $2, 0, 1000)"
        return [await runtime.fetchval(call, table, days) for table in tables]

    await api.set_clock(day(35))
    for days in (0, -1000, None):
        assert await removed(days) == [0] * 5
    for statement in (
        "SET LOCAL quotum.is_pruning = 'on'; DELETE FROM quotum.billing_events",
        "UPDATE quotum.deployment SET billing_events_days = 35",
        "SELECT quotum.prune('tenants', 0, 0, 1000)",
        "SELECT quotum.fold_ledger('(0,0)', '(9,0)', 'infinity')",
        "SELECT quotum.drop_closed_windows('(0,0)', '(9,0)', 'infinity')",
    ):
        with pytest.raises(asyncpg.InsufficientPrivilegeError):
            await runtime.execute(statement)
    await api.set_clock(day(35, seconds=1))
    assert await removed(0) == [1, 1, 1, 1, 0]
