from starlette.responses import HTMLResponse, JSONResponse

from quotum.billing.gateways import reconciling
from tests.billing.gateways.mirrors import assert_pro_ends, day, logged, new_customer, status
from tests.billing.gateways.worker.observing import counts, inbox_size, skip_fetches
from tests.support.api import at
from tests.support.asaas_events import event, payment, send, subscription


async def paying(api, owner, asaas, count):
    """Tenants who have paid until 15 February, as both sides know."""
    tenants = [await new_customer(api) for _ in range(count)]
    for each in tenants:
        asaas.holds(subscription(each))
        asaas.bills(payment(each, status="RECEIVED"))
        await send(api, event("CREATED", subscription(each)), event("RECEIVED", payment(each)))
    await skip_fetches(owner)
    return tenants


async def test_each_difference_on_any_page_is_repaired_and_logged_once(api, owner, asaas, work):
    asaas.holds(*(subscription(f"cus_{n}", "another product", value=5) for n in range(100)))
    deleted, refunded, same = await paying(api, owner, asaas, 3)
    unheard = await new_customer(api)
    tenants = deleted, refunded, same, unheard
    asaas.holds(subscription(deleted, deleted=True), subscription(unheard, value=39.9))
    asaas.bills(payment(refunded, status="REFUNDED"), payment(unheard, status="CONFIRMED"))
    # Asaas does not say what it answers for the charges of a deleted one.
    asaas.broken[f"GET /v3/subscriptions/sub_of_{deleted}"] = 404
    async with work(**asaas.settings) as worker:
        run = await worker.sweep("reconcile")

        assert counts(run) == ("succeeded", 104, 3, 0)
        assert [await api.plan(each) for each in tenants] == ["pro", "free", "pro", "pro"]
        repairs = [len(await api.events(each, "subscription.reconciled")) for each in tenants]
        assert repairs == [1, 1, 0, 1]
        assert run.findings == ["Asaas charges 3990 BRL monthly for pro, and the catalog has 4900."]

        before = await inbox_size(owner), [await logged(api, each) for each in tenants]
        await api.set_clock(day(1))
        assert counts(await worker.sweep("reconcile")) == ("succeeded", 104, 0, 0)
        assert (await inbox_size(owner), [await logged(api, each) for each in tenants]) == before

    await assert_pro_ends(api, deleted, at("2027-02-15T03:00"))


async def test_beyond_the_spot_checks_charges_are_read_only_where_rights_hang_on_them(
    api, owner, asaas, work, monkeypatch
):
    monkeypatch.setattr(reconciling, "MAX_SPOT_CHECKS", 0)
    leaving, owing = await paying(api, owner, asaas, 2)
    asaas.holds(subscription(leaving, deleted=True))
    asaas.bills(payment(leaving, "2027-02-15", status="RECEIVED"))
    async with work(**asaas.settings) as worker:
        await worker.sweep("reconcile")
        asked = [each for each in asaas.requests if each.endswith("payments")]
        assert asked == [f"GET /v3/subscriptions/sub_of_{leaving}/payments"]

        await api.set_clock("2027-02-20")
        asaas.bills(payment(owing, "2027-02-15", status="OVERDUE"))
        await worker.sweep("reconcile")

    # Grace counts from the day after the due date, not from the sweep.
    await assert_pro_ends(api, owing, at("2027-02-23T03:00"))
    await assert_pro_ends(api, leaving, at("2027-03-15T03:00"))


async def test_a_failed_or_empty_listing_cancels_nobody(api, owner, asaas, work):
    [tenant] = await paying(api, owner, asaas, 1)
    before = await logged(api, tenant)
    async with work(**asaas.settings) as worker:
        for fault, saying in [
            (429, "status 429"),
            (HTMLResponse("<h1>Entrar</h1>"), "cannot be read"),
            (JSONResponse([]), "cannot be read"),
        ]:
            asaas.broken["GET"] = fault
            run = await worker.sweep("reconcile")
            assert (run.status, saying in run.error) == ("failed", True), run.error

        asaas.broken.clear()
        asaas.subscriptions.clear()
        [finding] = (await worker.sweep("reconcile")).findings

    assert finding.endswith("Its mirror was left alone.")
    assert (await status(api, tenant), await logged(api, tenant)) == ("active", before)


async def test_a_bad_item_fails_alone_but_an_outage_ends_the_run(api, asaas, work):
    tenants = [await new_customer(api) for _ in range(8)]
    asaas.holds(*map(subscription, tenants))
    asaas.bills(*(payment(each, status="RECEIVED") for each in tenants))
    asaas.broken["GET /v3/subscriptions/"] = 429
    async with work(**asaas.settings) as worker:
        run = await worker.sweep("reconcile")
        assert (counts(run), "status 429" in run.error) == (("failed", 5, 0, 5), True)
        assert not any(tenants[5] in each for each in asaas.requests)

        unanswered = tenants[:3] + tenants[4:7]
        asaas.broken = {f"GET /v3/subscriptions/sub_of_{each}": 500 for each in unanswered}
        asaas.holds(subscription("cus_1", value="a lot"))
        assert counts(await worker.sweep("reconcile")) == ("succeeded", 9, 2, 7)

    assert [await api.plan(tenants[n]) for n in (0, 3, 7)] == ["free", "pro", "pro"]
