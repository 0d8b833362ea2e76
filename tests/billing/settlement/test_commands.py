import yaml

from tests.billing.settlement.scenes import batches, payer
from tests.support.examples import example
from tests.support.processes import quotum


async def test_the_docs_catalog_bills_overage_that_commands_list_void_and_retry(
    deployment, api, stripe, settle, command
):
    await deployment.apply(
        yaml.safe_load(example("docs/guides/settlement.md", "event_name: tokens_used"))
    )
    await api.consume(await payer(api, "acme"), tokens=130_000)
    await settle()
    [batch] = await batches(api)

    listed = (await command("list", "--state", "settled", "--tenant", "acme")).succeeded()
    assert f"{batch.id}\tsettled\tacme\tcus_acme\ttokens_used\t30000\t" in listed
    stripe.failures = [400]
    (await command("void", batch.id, "--reason", "our bug")).refused("The void failed")
    assert "is voided" in (await command("void", batch.id, "--reason", "our bug")).succeeded()
    assert "is pending" in (await command("retry", batch.id)).succeeded()


async def test_verify_finds_each_kind_of_difference(
    deployment, api, acme, owner, stripe, settle, command
):
    await api.consume(acme, tokens=10)
    await api.consume(await payer(api, "other"), tokens=5)
    await settle()
    await api.consume(acme, tokens=1)
    assert "agree" in (await command("verify")).succeeded()

    await owner.execute("UPDATE quotum.cost_batches SET usage = 9 WHERE tenant_id = 'acme'")
    stripe.meters.discount((await batches(api, "other"))[0].identifier, "no_meter")
    stripe.meters.define("tokens_used", event_time_window="hour")

    told = (await command("verify")).refused("Differences: 3")
    assert "'acme': the ledger has 10 for tokens_used, and its batches hold 9" in told
    assert "'cus_other', meter 'tokens_used': settled batches make 5, and Stripe has 0" in told
    assert "pre-aggregated" in told
    stripe.meters.define("tokens_used", formula="last")
    (await command("verify", "--tenant", "other")).refused("Differences: 2")
    stripe.meters.defined.clear()
    assert "Stripe has none" in (await command("verify")).refused()
    (await quotum("settlement", "verify", env=deployment.env)).refused("Stripe was not compared")
