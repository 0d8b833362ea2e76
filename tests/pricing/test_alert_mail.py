"""Alerts by e-mail, and what retention does with the notes of them."""

import pytest

from tests.support.pricing import price_list
from tests.support.receivers import smtp_server
from tests.support.workers import working

ON = {"policy": {"email_alerts": True}}


@pytest.fixture
async def post(deployment, redis_url, priced):
    await deployment.apply(price_list() | ON)
    async with (
        smtp_server() as mailbox,
        working(deployment, redis_url, smtp_url=mailbox.url) as worker,
    ):

        async def collect():
            await worker.idle()
            mails = {str(each["Subject"]): each for each in mailbox.received}
            assert len(mails) == len(mailbox.received)
            mailbox.received.clear()
            return {subject: mail.get_body().get_content() for subject, mail in mails.items()}

        yield collect


async def customer(api, **details):
    tenant = await api.new_tenant("pro", email="ana@example.com", **details)
    await api.override(tenant, "LIMIT", "session_credits", unlimited=True)
    return tenant


async def letters(owner):
    return await owner.fetchval("SELECT count(*) FROM quotum.outbox WHERE kind = 'mail'")


async def test_each_alert_is_mailed_once_in_a_window(api, post):
    tenant = await customer(api, name="{{ 7 * 7 }} <b>")

    async def run_out(key):
        await api.consume(tenant, key, credits=await api.remaining(tenant, "credits"))
        assert not (await api.consume(tenant, credits=1)).allowed
        return await post()

    mails = await run_out("first")
    assert set(mails) == {
        *(f"You have used {percent}% of your credits limit" for percent in (50, 80, 100)),
        "Your credits balance is low",
        "Your use of credits was stopped by a limit",
    }
    body = mails["Your use of credits was stopped by a limit"]
    assert all(each in body for each in ("{{ 7 * 7 }} <b>", "of 1,000", "April 1, 2030"))
    assert len((await api.ListDeliveries(tenant_id=tenant)).deliveries) == 5

    await api.refund(tenant, "first")
    await api.grant(tenant, "credits", 500, prepaid=True)
    assert await run_out("again") == {}
    assert len(await api.events(tenant, "quota.low", "quota.denied")) == 4

    await api.set_clock("2030-04-01")
    assert (await run_out("april")).keys() == mails.keys()


async def test_alerts_are_in_the_tenants_language_and_name_a_budget(api, post):
    tenant = await customer(api, locale="pt-BR")
    await api.SetSpendCap(tenant_id=tenant, amount_minor=0)

    await api.consume(tenant, credits=990)
    await api.consume(tenant, minutes=101)
    await api.consume(tenant, jobs=4)

    mails = await post()
    assert "990 do seu limite de 1.000" in mails["Você usou 80% do seu limite de credits"]
    assert "1 de abril de 2030" in mails["Seu saldo de credits está baixo"]
    assert "teto de gastos" in mails["Seu uso de minutes foi bloqueado por um orçamento"]
    assert "recomeça" not in mails["Seu uso de jobs foi bloqueado por um limite"]


async def test_late_usage_mails_nothing_about_a_window_that_has_ended(api, post):
    tenant = await customer(api)
    await api.set_clock("2030-04-02")

    await api.consume(tenant, credits=600, occurred_at="2030-03-30")

    assert await post() == {}
    [delivery] = (await api.ListDeliveries(tenant_id=tenant)).deliveries
    assert "The window has ended." in str(delivery)


@pytest.mark.parametrize("policy", [{}, {"email_alerts": True, "send_emails": False}])
async def test_alerts_are_mailed_only_if_the_policy_says_so(api, deployment, owner, policy):
    await deployment.apply(price_list() | {"policy": policy})
    tenant = await customer(api)

    await api.consume(tenant, credits=1000)

    assert await api.events(tenant, "quota.low")
    assert await letters(owner) == 0


async def test_some_alerts_are_only_events(api, deployment, owner, free):
    await deployment.apply(price_list() | ON)
    team, observed = await api.new_tenant(), await customer(api)
    await api.subscribe(team, "team", quantity=9)
    await api.override(observed, "OBSERVE", "", observe=True)

    await api.consume(free, requests=11)
    await api.consume(free, large_tokens=1)
    await api.consume(team, by={"member": "ana"}, credits=1501)
    await api.consume(observed, credits=990)

    told = [await api.events(each, "quota.denied", "quota.low") for each in (free, team, observed)]
    assert (list(map(len, told)), await letters(owner)) == ([2, 1, 1], 0)


async def test_retention_forgets_only_the_windows_that_are_long_over(
    api, deployment, redis_url, owner, pro
):
    await deployment.apply(price_list() | ON)
    await api.consume(pro, minutes=501)
    await api.consume(pro, jobs=4)

    async with working(deployment, redis_url) as worker:
        for moment, kept in (("2030-05-15", ["jobs", "minutes"]), ("2030-05-17", ["jobs"])):
            await api.set_clock(moment)
            assert (await worker.sweep("retention")).failed == 0
            for table in ("denials", "alert_notices"):
                rows = await owner.fetch(f"SELECT dimension FROM quotum.{table} ORDER BY 1")
                assert [row["dimension"] for row in rows] == kept
