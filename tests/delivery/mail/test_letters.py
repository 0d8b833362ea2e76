"""From a sweep to the mailbox."""

from email import message_from_bytes, policy
from pathlib import Path

from tests.support.api import at
from tests.support.processes import dev_stack, quotum
from tests.support.receivers import smtp_server
from tests.support.subscriptions import hold
from tests.support.workers import working


async def subscriber(api, tenant, terms, **fields):
    await api.new_tenant(id=tenant, **{"email": f"{tenant}@example.com", **fields})
    return await hold(api, tenant=tenant, **terms)


async def sweep(api, worker, moment, name):
    await api.set_clock(moment)
    await worker.sweep(name)
    await worker.idle()


async def test_each_letter_comes_in_the_tenants_language_with_its_local_date(
    deployment, redis_url, api, tmp_path
):
    (tmp_path / "en").mkdir()
    (tmp_path / "en/dunning.txt").write_text("Pay by {{ date }}, {{ name }}\n\n{{ tenant_id }}")
    await api.set_clock("2027-01-15T01:00:00")
    brazilian = {"locale": "pt-BR", "time_zone": "America/Sao_Paulo", "name": "João"}
    for place, fields in {"en": {"name": "Ann"}, "br": brazilian}.items():
        await subscriber(api, f"{place}-trial", {"trial": True}, **fields)
        await subscriber(api, f"{place}-member", {"valid_until": "2027-01-20"}, **fields)
        await (await subscriber(api, f"{place}-late", {}, **fields)).pay(False)
    await subscriber(api, "unreachable", {"trial": True}, email="")

    async with (
        smtp_server() as mailbox,
        working(deployment, redis_url, smtp_url=mailbox.url, mail_templates=tmp_path) as worker,
    ):
        await sweep(api, worker, "2027-01-16T02:00:00", "dunning")
        await sweep(api, worker, "2027-01-28T12:00:00", "trial-warning")
        await sweep(api, worker, "2027-01-28T12:00:00", "membership-expiry")

    letters = {each["To"].partition("@")[0]: each for each in mailbox.received}
    assert {tenant: each["Subject"] for tenant, each in letters.items()} == {
        "en-trial": "Your Pro trial ends on January 29, 2027",
        "en-member": "Your Pro membership has expired",
        "en-late": "Pay by January 22, 2027, Ann",
        "br-trial": "Seu período de teste do plano Pro termina em 28 de janeiro de 2027",
        "br-member": "Sua associação ao plano Pro expirou",
        "br-late": "O pagamento do plano Pro está em atraso",
    }
    assert "Olá, João!" in letters["br-late"].get_content()
    assert "21 de janeiro de 2027" in letters["br-late"].get_content()
    assert "20 de janeiro de 2027" in letters["br-member"].get_content()
    [dropped] = (await api.ListDeliveries(status="DELIVERY_STATUS_DROPPED")).deliveries
    assert dropped.tenant_id == "unreachable"


async def test_a_letter_that_is_no_longer_true_when_retried_is_dropped(
    deployment, redis_url, api, owner
):
    await subscriber(api, "cut-short", {"trial": True})
    trials = [await subscriber(api, n, {"trial": True}) for n in ("trying", "extended", "bought")]
    await api.set_clock("2027-01-26T12:00:00")
    debtors = [await subscriber(api, name, {}) for name in ("owing", "paid", "owing-anew")]
    for held in debtors:
        await held.pay(False)

    async with smtp_server() as mailbox, working(deployment, redis_url, smtp_url=mailbox.url) as w:
        mailbox.refusal = "451 Later"
        for name in ("dunning", "trial-warning"):
            await sweep(api, w, "2027-01-28T12:00:00", name)
        await trials[1].ExtendTrial(trial_ends_at=at("2027-03-01"))
        for held in (trials[2], *debtors[1:]):
            await held.pay()
        await debtors[2].pay(False)
        await owner.execute(  # As a gateway can, and no sweep has recorded it yet.
            "UPDATE quotum.subscriptions SET cancel_at = '2027-01-28 12:00:30Z'"
            " WHERE tenant_id = 'cut-short'"
        )
        mailbox.refusal = None
        await api.set_clock("2027-01-28T12:01:00")
        await w.idle()

    assert sorted(mailbox.recipients) == ["owing@example.com", "trying@example.com"]
    assert len((await api.ListDeliveries(status="DELIVERY_STATUS_DROPPED")).deliveries) == 5


async def test_quotum_dev_catches_mail_and_says_where(tmp_path):
    async with dev_stack(tmp_path / "data", "--no-schedule") as stack:
        await stack.api.set_clock("2027-01-15T12:00:00")
        await subscriber(stack.api, "ana", {"valid_until": "2027-01-20"})
        await stack.api.set_clock("2027-01-21T08:00:00")
        (await quotum("sweep", "membership-expiry", env=stack.facts["env"])).succeeded()
        caught = Path((await stack.logged("mail caught"))["file"])
        await stack.stop()

        assert f"Mail     {caught.parent}\n" in stack.stdout
    assert stack.facts["mail_dir"] == str(caught.parent)
    assert message_from_bytes(caught.read_bytes(), policy=policy.default)["To"] == "ana@example.com"
