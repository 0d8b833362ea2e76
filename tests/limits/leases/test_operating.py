"""What leases look like to support, monitoring, exports, retention and billing."""

from datetime import timedelta

from quotum.base.caller import Caller
from quotum.limits.usage import explaining, leases
from tests.admin.audit.rehearsing import checked
from tests.limits.leases.conftest import START
from tests.support.api import when
from tests.support.console import console_at
from tests.support.examples import example, paste
from tests.support.metrics import scraped
from tests.support.processes import quotum

LATER = START + timedelta(minutes=2)
BILLABLE = "SELECT sum(quantity - prepaid) FROM quotum.metered_entries($1, 0, 1e9::bigint)"


async def test_support_sees_open_leases_and_what_lapsed_ones_held(api, deployment, pro):
    await api.renew(pro, "dead", "calls", wanted=70)
    await api.set_clock(LATER)
    await api.reserve(pro, "lease_live", calls=3)
    for used in (0, 5):
        await api.renew(pro, "live", "images", used=used, wanted=20, by={"member": "ana"})

    found = await api.ExplainTenant(tenant_id=pro)
    printed = (await quotum("explain", pro, env=deployment.env)).succeeded()
    async with console_at(api.replica.http_url, api.key) as console:
        page = (await console.get(f"/console/tenant?tenant={pro}")).text

    assert [
        (each.id, each.holder, each.held, each.reported, when(each.renewed_at), each.lapsed)
        for each in found.leases
    ] == [("lease_live", "test", 20, 5, LATER, False), ("lease_dead", "test", 70, 0, START, True)]
    postings = {(each.dimension, each.entity, each.amount) for each in found.leases[0].postings}
    assert {("credits", "", "80"), ("member_credits", "ana", "80")} <= postings
    assert [hold.quantity for limit in found.limits for hold in limit.holds] == [3]
    assert {e.quota.dimension: e.unreported for e in found.limits if e.unreported} == {
        "calls": "70"
    }
    for words in (
        "20 images leased to test, which reported 5 and last renewed at 2030-03-10 12:02:00Z",
        "+80 member_credits of ana",
        "70 calls never reported by test",
        "70 in lapsed leases",
    ):
        assert words in printed
    assert "70 in lapsed leases" in page


async def test_an_explanation_lists_only_so_many_leases_and_none_that_ended(api, pro):
    lease = {"tenant_id": pro, "dimension": "calls", "wanted": 1}
    many = [{**lease, "id": str(n)} for n in range(explaining.MAX_LEASES + 1)]
    await api.RenewLeases(holder="test", leases=many)

    before = await api.ExplainTenant(tenant_id=pro)
    await api.renew(pro, "0", "calls")
    after = await api.ExplainTenant(tenant_id=pro)

    assert (len(before.leases), before.has_more_leases) == (explaining.MAX_LEASES, True)
    assert (len(after.leases), after.has_more_leases) == (explaining.MAX_LEASES, False)


async def test_gauges_follow_a_block_from_leased_to_unreported_to_reported(api, pro):
    async def gauges():
        found = await scraped(api)
        return found["leased_units", "calls"], found["unreported_units", "calls"]

    await api.renew(pro, "a", "calls", wanted=70)
    assert await gauges() == (70, 0)
    await api.set_clock(LATER)
    assert await gauges() == (0, 70)
    await api.renew(pro, "b", "calls", wanted=5)
    assert await gauges() == (5, 70)
    await api.renew(pro, "a", "calls", used=9)
    assert await gauges() == (5, 0)
    assert ("leased_units", "images") in await scraped(api)


async def test_the_gauges_read_no_lease_that_has_ended(api, deployment, pro):
    ended = [{"tenant_id": pro, "dimension": "calls", "id": str(n)} for n in range(50)]
    await api.RenewLeases(holder="test", leases=ended)
    await api.renew(pro, "open", "calls", wanted=5)

    async with deployment.database() as database, database.reading(Caller("test")) as tx:
        await tx.keep_to_indexes()
        await leases.totals(tx)
        rows_read = await tx.value(
            "SELECT seq_tup_read + idx_tup_fetch FROM pg_stat_xact_user_tables"
            " WHERE relname = 'reservations'"
        )

    assert rows_read == 1


async def test_an_export_has_a_tenants_leases_but_not_the_hosts_that_hold_them(api, pro):
    await api.renew(pro, "a", "calls", wanted=70)

    records = (await api.ExportTenant(tenant_id=pro, page_size=1000)).records

    (lease,) = [each.json for each in records if each.kind == "reservations"]
    assert '"held": 70' in lease
    assert "holder" not in lease


async def test_retention_lapses_a_forgotten_lease_and_keeps_its_block_counted(
    api, deployment, pro, worker, owner
):
    await api.renew(pro, "a", "images", wanted=70, by={"member": "ana"})
    await api.set_clock(START + timedelta(days=50))

    run = await worker.sweep("retention")

    assert (run.status, run.failed) == ("succeeded", 0)
    assert await owner.fetch("SELECT FROM quotum.reservations") == []
    windows = (await api.ListUsage(tenant_id=pro, dimension="credits")).windows
    assert windows[-1].used == 284
    (outcome,) = await checked(deployment, "enforcement.counters")
    assert outcome.status == "passed", outcome


async def prepaid_left(api, tenant):
    return (await api.ListGrants(tenant_id=tenant)).grants[0].remaining


async def test_prepaid_units_drawn_beside_a_dead_holders_block_are_restored(api, pro, owner):
    await api.grant(pro, "minutes", 30, prepaid=True)
    await api.renew(pro, "a", "minutes", wanted=90)
    await api.consume(pro, minutes=950)
    await api.set_clock(LATER)

    await api.consume(pro, minutes=1)

    assert await prepaid_left(api, pro) == 30
    assert await owner.fetchval(BILLABLE, pro) == 952


async def test_a_late_report_gives_back_no_prepaid_unit_that_was_needed(api, pro, owner):
    await api.grant(pro, "minutes", 30, prepaid=True)
    await api.renew(pro, "a", "minutes", wanted=90)
    await api.set_clock(LATER)
    await api.consume(pro, minutes=1029)

    await api.renew(pro, "a", "minutes", used=10)

    assert await prepaid_left(api, pro) == 0
    assert await owner.fetchval(BILLABLE, pro) == 1010


async def test_a_reservation_that_lapses_with_a_lease_gives_its_prepaid_units_back(api, pro, owner):
    await api.renew(pro, "a", "minutes", wanted=90)
    await api.consume(pro, minutes=1200)
    await api.grant(pro, "minutes", 30, prepaid=True)
    await api.reserve(pro, minutes=30)
    await api.set_clock(START + timedelta(days=1))

    await api.consume(pro, calls=1)

    assert await prepaid_left(api, pro) == 30
    assert await owner.fetchval(BILLABLE, pro) == 1201


async def test_the_manuals_example_prints_what_it_says(api, tmp_path):
    await api.override(await api.new_tenant(id="demo"), "LIMIT", "calls", limit=5000)
    script = example("docs/guides/leases.md", "Client(").replace("api_calls", "calls")
    (tmp_path / "example.py").write_text(script)
    joined = {"QUOTUM_ADDRESS": api.replica.grpc_address, "QUOTUM_API_KEY": api.key}

    assert await paste("python example.py", tmp_path, joined) == "False\nTrue\n"
