import pytest

from quotum.admin.audit.model import P0, Status
from quotum.admin.audit.rendering import Format, render
from quotum.base.sealing import Sealer
from tests.support.deployment import ENCRYPTION_KEY

TOKEN = "k3Vb8Nq1Zx6Hd0Rt5Wy9Lm2P"
STRIPE_KEY = "sk_live_Pz5Tk8Wm2Qx7Vn4Rb9Hc"


@pytest.fixture
def add_endpoint(deployment, rehearsal):
    async def add(secret, url="https://example.com/", description=""):
        await rehearsal.execute(
            """
            INSERT INTO quotum.webhook_endpoints (
                id, url, event_types, format, description, sealed_secret, created_at
            ) VALUES ('whe_1', $1, '{}', 'shared_token', $2, $3, now())
            """,
            url,
            description,
            Sealer(deployment.settings()).seal(secret),
        )

    return add


async def test_a_pasted_api_key_is_exposed_until_it_is_revoked(api, rehearsal):
    key = await api.CreateApiKey(scopes=["read"])
    await api.grant(await api.new_tenant(id="acme"), "emails", 5, reason=f"asked by {key.key}")

    found = await rehearsal.finds("secrets.exposed", "in billing event", "'acme'", has_owner=False)

    assert (found.priority, key.key in str(found)) == (P0, False)
    [command] = found.commands
    await api.RevokeApiKey(key_id=command.removeprefix("quotum key revoke "))
    await rehearsal.passes("secrets.exposed")


async def test_other_secrets_in_the_clear_are_exposed(api, rehearsal, add_endpoint):
    await api.CreateApiKey(scopes=["read"], name=f"for {STRIPE_KEY}")
    await rehearsal.passes("secrets.exposed", stripe_api_key="sk_live_Its7Replacement4Zq")
    await rehearsal.finds(
        "secrets.exposed", "QUOTUM_STRIPE_API_KEY is in the name of", stripe_api_key=STRIPE_KEY
    )

    await add_endpoint(TOKEN, description=f"token: {TOKEN}")
    await rehearsal.finds("secrets.exposed", "whe_1: Its own secret is in its URL or description")

    await rehearsal.execute("UPDATE quotum.webhook_endpoints SET sealed_secret = $1", TOKEN)
    await rehearsal.finds("secrets.exposed", "whe_1 is not encrypted")


async def test_weak_secrets_are_found_by_name(rehearsal, add_endpoint):
    await rehearsal.passes("secrets.weak", asaas_webhook_token=TOKEN)
    await add_endpoint("hunter2")

    found = await rehearsal.finds(
        "secrets.weak",
        redis_url="redis://:password@127.0.0.1/0",
        stripe_webhook_secrets=f"whsec_{TOKEN},whsec_please_change_me_soon",
        asaas_webhook_token=ENCRYPTION_KEY,
        encryption_keys=f"{ENCRYPTION_KEY},{'k3Vb8Nq1' * 4}",
    )

    assert found.evidence == [
        "QUOTUM_ENCRYPTION_KEYS repeats a few characters.",
        "The password in QUOTUM_REDIS_URL has fewer than 16 characters.",
        "QUOTUM_STRIPE_WEBHOOK_SECRETS looks like a placeholder.",
        "QUOTUM_ASAAS_WEBHOOK_TOKEN is also in QUOTUM_ENCRYPTION_KEYS.",
        "The secret of the endpoint whe_1 has fewer than 16 characters.",
    ]


async def test_a_secret_that_no_key_opens_is_found(rehearsal, add_endpoint):
    await add_endpoint(TOKEN)
    await rehearsal.passes("secrets.encryption")

    await rehearsal.finds("secrets.encryption", "whe_1", encryption_keys=ENCRYPTION_KEY[::-1])
    keyless = await rehearsal.check("secrets.encryption", encryption_keys=None)
    assert keyless.status is Status.NOT_RUN


async def test_tokens_that_leave_the_host_in_the_clear_are_found(rehearsal, add_endpoint):
    await rehearsal.passes("secrets.in_transit", stripe_api_base="http://127.0.0.1:12111")
    await add_endpoint(TOKEN, url="http://example.com/")

    await rehearsal.finds(
        "secrets.in_transit", "whe_1", "QUOTUM_ASAAS_API_BASE", asaas_api_base="http://example.com"
    )


async def test_the_http_api_is_found_without_tls_and_when_open_to_pages(rehearsal):
    tls = {"http_api": True, "tls_cert": "tls.crt", "tls_key": "tls.key"}
    await rehearsal.passes("secrets.http_api", environment="production", allow_plaintext=True)
    await rehearsal.passes("secrets.http_api", **tls)
    await rehearsal.finds("secrets.http_api", "no TLS", http_api=True)
    await rehearsal.finds("secrets.http_api", "no TLS", allow_plaintext=True, **tls)

    pages = {"http_api_origins": "https://*.example.com"}
    await rehearsal.passes("secrets.browser_origins", http_api=True)
    await rehearsal.passes("secrets.browser_origins", http_api=False, **pages)
    await rehearsal.finds("secrets.browser_origins", "*.example.com", http_api=True, **pages)


async def test_a_test_key_is_found_in_production_only(rehearsal):
    test_key = STRIPE_KEY.replace("live", "test")
    await rehearsal.passes("secrets.test_mode", stripe_api_key=test_key)
    await rehearsal.passes("secrets.test_mode", stripe_api_key=STRIPE_KEY, environment="production")

    await rehearsal.finds("secrets.test_mode", stripe_api_key=test_key, environment="production")


async def test_no_format_prints_a_secret_that_turns_up_in_the_evidence(api, deployment, rehearsal):
    password = deployment.runtime_url.split(":")[2].partition("@")[0]
    secrets = [deployment.admin_key, STRIPE_KEY, ENCRYPTION_KEY, TOKEN, password, "hunter2"]
    for name in (*secrets[:-1], "redis://:hunter2@cache"):
        await api.consume(await api.new_tenant("sandbox", id=name), api_calls=1)
    await rehearsal.execute("UPDATE quotum.counters SET used = 0")

    report = await rehearsal.audit(asaas_webhook_token=TOKEN)

    counts = {each.id: each.count for each in report.findings}
    assert counts["catalog.test_plans"] == counts["enforcement.counters"] == len(secrets)
    for format in Format:
        assert [each for each in secrets if each in render(report, format)] == []
