import pytest
import yaml

from tests.support import asaas_events, stripe_events
from tests.support.examples import example, last_answer, paste


@pytest.fixture
async def follow(api, tmp_path):
    """Pastes a page's example beside a dev.env that leads to the test's server."""
    variables = {
        "ADDRESS": api.replica.grpc_address,
        "URL": api.replica.http_url,
        "ADMIN_KEY": api.key,
        "API_KEY": (await api.new_key("consume", "read")).key,
        "STRIPE_WEBHOOK_SECRETS": stripe_events.SECRET,
        "ASAAS_WEBHOOK_TOKEN": asaas_events.TOKEN,
    }
    (tmp_path / ".quotum").mkdir()
    (tmp_path / ".quotum/dev.env").write_text(
        "".join(f"export QUOTUM_{name}={value}\n" for name, value in variables.items())
    )
    await api.set_clock(None)

    async def run(page, containing):
        script = example(page, containing)
        assert "://" not in script
        return await paste(script, tmp_path)

    return run


async def test_the_stripe_manual_leads_to_a_mirrored_subscription(api, deployment, follow):
    await deployment.apply(yaml.safe_load(example("docs/guides/stripe.md", "plans:")))

    printed = await follow("docs/guides/stripe.md", "CreateTenant")

    assert '{"outcome":"applied","parked_for":null,"warnings":[]}' in printed
    assert last_answer(printed)["plan"] == "pro"

    await stripe_events.send(api, stripe_events.update("cus_stranger"))
    [event] = last_answer(await follow("docs/guides/stripe.md", "ListParkedEvents"))["events"]
    assert event["parkedFor"] == "unknown_tenant"


async def test_the_asaas_manual_leads_to_a_mirrored_subscription(follow):
    printed = await follow("docs/guides/asaas.md", "CreateTenant")

    assert printed.count('"outcome":"applied"') == 2
    assert last_answer(printed)["plan"] == "pro"
