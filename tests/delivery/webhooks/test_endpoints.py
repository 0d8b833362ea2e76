"""No worker runs here, so no URL is ever called."""

from datetime import timedelta

from quotum.accounts.events.model import EventType
from tests.delivery.webhooks.deliveries import SHARED_TOKEN, deliveries
from tests.support.api import fails

URL = "https://partner.invalid/hooks"
SECRET = "whsec_MDEyMzQ1Njc4OWFiY2RlZjAxMjM0NTY3ODlhYmNkZWY="


async def create(api, key="", **fields):
    return (await api.CreateEndpoint(endpoint={"url": URL, **fields}, idempotency_key=key)).endpoint


async def update(api, endpoint, *paths, **fields):
    values = {"id": endpoint.id, **fields}
    return (await api.UpdateEndpoint(endpoint=values, update_mask={"paths": paths})).endpoint


async def test_an_endpoint_is_listed_and_changed_but_its_secret_is_shown_only_once(api):
    made = await create(api, event_types=list(EventType), description="Ledger")
    other = await create(api, format=SHARED_TOKEN, secret="the partner's token")
    support = await api.new_key("support")

    assert made.secret.startswith("whsec_")
    assert (other.secret, other.event_types) == ("the partner's token", ["membership.expired"])
    first = await support.ListEndpoints(page_size=1)
    second = await support.ListEndpoints(page_size=1, page_token=first.next_page_token)
    listed = {each.id: each.secret for each in [*first.endpoints, *second.endpoints]}
    assert (listed, second.next_page_token) == ({made.id: "", other.id: ""}, "")

    changed = await update(api, made, "url", "event_types", url=f"{URL}/2", description="Unmasked")
    assert (changed.url, changed.event_types, changed.description) == (f"{URL}/2", [], "Ledger")
    assert (await support.GetEndpoint(endpoint_id=made.id)).endpoint == changed
    assert changed.secret == ""
    with fails("PERMISSION_DENIED"):
        await support.RotateEndpointSecret(endpoint_id=made.id)


async def test_only_an_enabled_endpoint_is_queued_for_and_only_for_its_types(api):
    everything, some = await create(api), await create(api, event_types=["subscription.created"])
    await api.new_tenant("pro", id="before")
    assert (await update(api, some, disabled=True)).disabled_reason
    await api.new_tenant("pro", id="meanwhile")
    with fails("FAILED_PRECONDITION", "ENDPOINT_DISABLED"):
        await api.SendTestWebhook(endpoint_id=some.id)
    await update(api, some, "disabled")
    await api.new_tenant("pro", id="after")

    queued = await deliveries(api, endpoint_id=some.id)
    assert [each.tenant_id for each in queued] == ["after", "before"]
    queued = await deliveries(api, endpoint_id=everything.id, tenant_id="meanwhile")
    assert [each.event_type for each in queued] == ["subscription.created", "tenant.created"]


async def test_bad_input_is_refused_with_its_cause_and_changes_nothing(api):
    for reason, fields in [
        ("MISSING_FIELD", {"url": ""}),
        ("INVALID_FIELD", {"url": f"{URL}\r\nX: y"}),
        ("FIELD_TOO_LONG", {"url": URL + "s" * 2000}),
        ("INVALID_URL", {"url": "partner.invalid"}),
        ("UNKNOWN_EVENT_TYPE", {"event_types": ["payment.faild"]}),
        ("INVALID_FIELD", {"format": SHARED_TOKEN, "event_types": ["payment.failed"]}),
        ("INVALID_FIELD", {"format": 9}),
        ("INVALID_FIELD", {"description": "\0"}),
        ("INVALID_SECRET", {"secret": "whsec_c2hvcnQ="}),
        ("INVALID_SECRET", {"format": SHARED_TOKEN, "secret": "token\r\nX: y"}),
    ]:
        with fails("INVALID_ARGUMENT", reason):
            await create(api, **fields)
    made = await create(api, format=SHARED_TOKEN)
    for reason, path, value in [
        ("INVALID_UPDATE_MASK", "secret", SECRET),
        ("INVALID_URL", "url", "ftp://partner.invalid"),
        ("INVALID_FIELD", "event_types", ["payment.failed"]),
    ]:
        with fails("INVALID_ARGUMENT", reason):
            await update(api, made, path, **{path: value})
    for days in (-1, 31):
        with fails("INVALID_ARGUMENT", saying="overlap"):
            await api.RotateEndpointSecret(endpoint_id=made.id, overlap=timedelta(days=days))
    for call, field in [
        *((name, "endpoint_id") for name in ("GetEndpoint", "RotateEndpointSecret")),
        *((name, "endpoint_id") for name in ("SendTestWebhook", "ReplayFailedDeliveries")),
        *((name, "delivery_id") for name in ("GetDelivery", "ReplayDelivery")),
        *(("ListDeliveries", field) for field in ("endpoint_id", "tenant_id")),
    ]:
        with fails("NOT_FOUND"):
            await getattr(api, call)(**{field: "misspelt"})
        with fails("INVALID_ARGUMENT"):
            await getattr(api, call)(**{field: "\0"})

    made.ClearField("secret")
    assert list((await api.ListEndpoints()).endpoints) == [made]


async def test_a_repeated_key_acts_once_and_never_swallows_a_different_request(api):
    made = await create(api, "k", secret=SECRET)
    assert await create(api, "k", secret=SECRET) == made
    for different in ({"secret": SECRET.replace("M", "N")}, {"disabled": True}, {"url": URL + "2"}):
        with fails("ALREADY_EXISTS", "IDEMPOTENCY_KEY_REUSED"):
            await create(api, "k", **{"secret": SECRET, **different})

    rotation = {"endpoint_id": made.id, "idempotency_key": "r"}
    assert await api.RotateEndpointSecret(**rotation) == await api.RotateEndpointSecret(**rotation)
    for different in ({"secret": SECRET}, {"overlap": timedelta()}):
        with fails("ALREADY_EXISTS", "IDEMPOTENCY_KEY_REUSED"):
            await api.RotateEndpointSecret(**rotation, **different)


async def test_only_enabled_endpoints_count_against_the_limit(api, monkeypatch):
    monkeypatch.setattr("quotum.delivery.webhooks.endpoints.MAX_ENABLED", 1)
    await create(api)
    spare = await create(api, disabled=True)

    with fails("INVALID_ARGUMENT", "TOO_MANY_ENDPOINTS"):
        await create(api)
    with fails("INVALID_ARGUMENT", "TOO_MANY_ENDPOINTS"):
        await update(api, spare, "disabled")


async def test_a_production_server_needs_https_a_public_address_and_a_key(deployment):
    async with deployment.server(environment="production", encryption_keys=None) as api:
        with fails("INVALID_ARGUMENT", "URL_NOT_HTTPS"):
            await create(api, url="http://partner.invalid")
        with fails("INVALID_ARGUMENT", "URL_NOT_PUBLIC"):
            await create(api, url="https://localhost")
        with fails("FAILED_PRECONDITION", "NO_ENCRYPTION_KEY", "QUOTUM_ENCRYPTION_KEYS"):
            await create(api)
