from datetime import timedelta

import pytest
from standardwebhooks import Webhook, WebhookVerificationError
from starlette.responses import Response
from structlog.testing import capture_logs

from quotum.base.telemetry.logs import configure_logs
from tests.delivery.webhooks.deliveries import (
    SHARED_TOKEN,
    deliveries,
    expire_memberships,
    member,
    state,
    tried,
)
from tests.support.deployment import ENCRYPTION_KEY
from tests.support.workers import working

TOKEN_HEADER = "x-security-signature-token"


def verifies(secret, posted):
    try:
        return Webhook(secret).verify(posted.body, posted.headers)
    except WebhookVerificationError:
        return False


@pytest.fixture
def logged():
    configure_logs("debug")
    with capture_logs() as lines:
        yield lines
    configure_logs("info")


async def test_an_expiry_reaches_each_format_in_its_exact_shape(api, worker, partner):
    signed = await partner.subscribe(api, "membership.expired")
    path = "/v2/citrg/memberships/expired"
    legacy = await partner.subscribe(api, path=path, format=SHARED_TOKEN, secret="s3cret")
    ana = await member(api, "ana", email="Ana@Example.COM", register_number=9007199254740993)
    await member(api, "bia")
    await member(api, "caio", email="")

    await expire_memberships(api, worker)

    plain = [each for each in partner.received if each.path == path]
    assert sorted(each.body for each in plain) == [
        b'{"email": "ana@example.com", "register_number": 9007199254740993}',
        b'{"email": "bia@example.com", "register_number": null}',
    ]
    headers = {(each.headers[TOKEN_HEADER], each.headers["content-type"]) for each in plain}
    assert headers == {("s3cret", "application/json")}

    [delivery] = await deliveries(api, endpoint_id=signed.id, tenant_id="ana")
    [event] = await api.events("ana", "membership.expired")
    assert verifies(signed.secret, partner.received[partner.ids.index(delivery.id)]) == {
        "type": "membership.expired",
        "timestamp": "2027-02-01T08:00:00Z",
        "data": {
            "event_id": event.id,
            "tenant_id": "ana",
            "subscription_id": ana.id,
            "from_status": "expired",
            "to_status": "expired",
            "reason": event.reason,
            "correlation_id": event.correlation_id,
            "plan": "pro",
            "valid_until": "2027-01-31",
        },
    }

    [failed] = await deliveries(api, endpoint_id=legacy.id, status="DELIVERY_STATUS_FAILED")
    assert (failed.tenant_id, "no e-mail address" in failed.detail) == ("caio", True)
    await api.UpdateTenant(tenant={"id": "caio", "email": "caio@example.com"})
    await api.ReplayDelivery(delivery_id=failed.id)
    await worker.idle()
    assert partner.received[-1].json["email"] == "caio@example.com"


async def test_both_secrets_sign_until_the_overlap_ends(api, worker, partner, owner):
    endpoint = await partner.subscribe(api)
    secrets = [endpoint.secret]

    async def rotate(**fields):
        rotated = await api.RotateEndpointSecret(endpoint_id=endpoint.id, **fields)
        secrets.append(rotated.endpoint.secret)

    async def accepted():
        await tried(api, worker, endpoint)
        return [bool(verifies(secret, partner.received[-1])) for secret in secrets]

    await rotate()
    age = "UPDATE quotum.webhook_endpoints SET old_secret_until = old_secret_until - $1::interval"
    await owner.execute(age, timedelta(hours=23, minutes=55))
    assert await accepted() == [True, True]
    await owner.execute(age, timedelta(minutes=5))
    assert await accepted() == [False, True]
    await rotate(overlap=timedelta())
    assert await accepted() == [False, False, True]


async def test_tokens_overlap_and_no_secret_is_stored_or_logged_in_the_clear(
    logged, api, worker, partner, owner
):
    endpoint = await partner.subscribe(api, format=SHARED_TOKEN, secret="old-token")
    signed = await partner.subscribe(api, path="/hooks?key=in-the-url")
    await api.RotateEndpointSecret(endpoint_id=endpoint.id, secret="new-token", idempotency_key="k")

    async def know_only_the_old(posted):
        is_known = posted.headers.get(TOKEN_HEADER) == "old-token"
        return Response(str(posted.headers), 200 if is_known else 401)

    partner.answer = know_only_the_old
    assert state(await tried(api, worker, endpoint)) == "delivered"
    assert [each.headers[TOKEN_HEADER] for each in partner.received] == ["new-token", "old-token"]
    assert state(await tried(api, worker, signed)) == "pending"

    stored = await owner.fetchval("SELECT schema_to_xml('quotum', true, false, '')::text")
    assert signed.id in stored
    assert signed.id in str(logged)
    assert "in-the-url" not in str(logged)
    for secret in ("old-token", "new-token", signed.secret.removeprefix("whsec_")):
        assert secret not in stored + str(logged)


async def test_any_listed_key_opens_a_secret_and_rotating_cures_a_lost_one(
    deployment, redis_url, api, partner
):
    endpoint, new_key = await partner.subscribe(api), "n" * 32

    async with working(
        deployment, redis_url, encryption_keys=f"{new_key},{ENCRYPTION_KEY}"
    ) as both:
        assert state(await tried(api, both, endpoint)) == "delivered"
    async with (
        working(deployment, redis_url, encryption_keys=new_key) as worker,
        deployment.server(encryption_keys=new_key) as renewed,
    ):
        assert "QUOTUM_ENCRYPTION_KEYS" in (await tried(api, worker, endpoint)).detail
        await renewed.RotateEndpointSecret(endpoint_id=endpoint.id)
        assert state(await tried(api, worker, endpoint)) == "delivered"
