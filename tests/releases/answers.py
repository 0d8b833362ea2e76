"""Calls that a later release must answer, from this one's data, as this one did."""

import json
from datetime import timedelta
from functools import partial

import grpc
from google.protobuf.json_format import MessageToDict, ParseDict
from google.protobuf.message_factory import GetMessageClass

from tests.releases.story import ACME
from tests.releases.studio import ANA, BO, LARGE, LEASE
from tests.support import asaas_events, stripe_events
from tests.support.api import METHODS, error_reason, items
from tests.support.deployment import START

FLAGS = "/ofrep/v1/evaluate/flags"
# The parts of an error by HTTP that may change.
_WORDING = ("message", "details", "errorDetails")


async def asked(story):
    """Each question, with today's answer."""
    tenants = [tenant.id for tenant in (await story.api.ListTenants()).tenants]
    return [
        {"call": question, "answer": await ask(story.api, story.keys, *question)}
        for question in _questions(story, tenants)
    ]


def _questions(story, tenants):
    """Each is a key's name, a method or path, and a request. Asked in order: some write."""

    def of_acme(method, key="admin", **fields):
        return key, method, {"tenant_id": "acme", **fields}

    def use(idempotency_key, **quantities):
        fields = {"idempotency_key": idempotency_key, "items": items(**quantities)}
        return of_acme("CheckAndConsume", "bound", **fields)

    def gateway_event(gateway, event):
        return "admin", "ApplyGatewayEvent", {"gateway": gateway, "payload": event}

    lists = ("Tenants", "ApiKeys", "Endpoints", "CostBatches", "ParkedEvents")
    lists_of_acme = ("Grants", "Overrides", "Usage", "BillingEvents", "Orders", "RecurringSales")
    late = stripe_events.update("cus_stripe", "past_due", at=START - timedelta(days=1))
    refunded = asaas_events.event(
        "REFUNDED", asaas_events.payment("cus_asaas"), START + timedelta(days=1)
    )
    return [
        ("admin", "GetCatalog", {}),
        *(("admin", f"List{name}", {}) for name in lists),
        *(of_acme(f"List{name}") for name in lists_of_acme),
        *(
            ("admin", method, {"tenant_id": tenant})
            for tenant in tenants
            for method in ("GetEntitlements", "ListSubscriptions")
        ),
        of_acme("GetEntitlements", "revoked"),
        ("bound", "GetEntitlements", {"tenant_id": "club"}),
        use("granted", exports=13),
        use("granted", exports=1),
        use("one too many", exports=4),
        use("the last", exports=3),
        of_acme("Refund", idempotency_key="again", consumption_key="granted"),
        of_acme("SettleReservation", reservation_id=story.reservation_id, items=items(api_calls=9)),
        ("admin", "CreateTenant", {"tenant": ACME, "idempotency_key": "sign-up"}),
        *(gateway_event(*each) for each in story.gateway_events),
        gateway_event("stripe", late),
        gateway_event("asaas", refunded),
        ("admin", "GetEntitlements", {"tenant_id": "at-asaas"}),
        *_of_the_studio(story),
        *_by_http(),
    ]


def _of_the_studio(story):
    def call(method, **fields):
        return "admin", method, {"tenant_id": "studio", **fields}

    def use(idempotency_key, entities=None, properties=None, **quantities):
        labels = {"entities": entities or {}, "properties": properties or {}}
        fields = {"idempotency_key": idempotency_key, "items": items(**quantities), **labels}
        return call("CheckAndConsume", **fields)

    def totals(**fields):
        span = {"start_time": "2027-01-01T00:00:00Z", "end_time": "2027-02-01T00:00:00Z"}
        return call("QueryUsage", dimension="credits", **span, **fields)

    reports = [
        call("GetEntitlements", entities=ANA | {"workspace": "design"}),
        call("ListGrants"),
        call("ListEntities", dimension="member_credits"),
        totals(group_by=["action", "entity.member", "property.model"]),
    ]
    refund = stripe_events.refunded(story.purchase, 600)
    return [
        *reports,
        call("ListOverrides"),
        call("ListUsage"),
        call("ListEntities", dimension="workspace_boards"),
        totals(bucket="USAGE_BUCKET_HOUR", entities=ANA),
        totals(bucket="USAGE_BUCKET_DAY", properties=LARGE),
        ("admin", "ReadLedger", {"page_size": 5}),
        ("admin", "ReadLedger", {"cursor": story.cursor, "page_size": 10}),
        use("drawn", ANA, LARGE, images=10, words=1001),
        use("from carried units", ANA, {"model": "small"}, words=9001),
        use("by nobody", images=1),
        use("a cap", BO, daily_credits=1),
        use("past her budget", ANA, images=4),
        use("into the pack", BO, images=30),
        use("past the session", {"member": "dee"}, images=45),
        use("past the rolling window", searches=4),
        use("past the spend cap", minutes=6),
        call("Refund", idempotency_key="again", consumption_key="drawn", items=items(images=2)),
        call(
            "SettleReservation", reservation_id=story.credit_reservation_id, items=items(images=3)
        ),
        # Its last report. One that wants more may rightly be refused after an upgrade.
        ("admin", "RenewLeases", {"holder": "web-1", "leases": [LEASE | {"used": 45}]}),
        ("admin", "ApplyGatewayEvent", {"gateway": "stripe", "payload": refund}),
        *reports,
    ]


def _by_http():
    consume = "/quotum.v1.EntitlementService/CheckAndConsume"
    use = {"tenantId": "acme", "idempotencyKey": "by HTTP", "items": items(exports=1)}
    acme = {"context": {"targetingKey": "acme"}}
    return [
        ("bound", consume, use),
        ("bound", consume, use | {"idempotencyKey": "too much", "items": items(exports=99)}),
        ("bound", consume, use | {"tenantId": "club"}),
        ("revoked", consume, use),
        ("admin", "/quotum.v1.TenantService/GetTenant", {"tenant_id": "nobody"}),
        ("bound", FLAGS, acme),
        ("bound", f"{FLAGS}/sso", acme),
        ("bound", f"{FLAGS}/unknown", acme),
        ("bound", f"{FLAGS}/sso", {"context": {}}),
        ("admin", "/widgets/v1/usage", {"tenant_id": "studio", "entities": ANA}),
    ]


async def ask(api, keys, key, method, request):
    """Fields at their default are shown, so that a `false` that turns `true` is noticed."""
    if method.startswith("/"):
        return await _ask_by_http(api, keys[key], method, request)
    if method == "ApplyGatewayEvent":
        gateway = {"stripe": stripe_events, "asaas": asaas_events}[request["gateway"]]
        call = gateway.apply(api, json.dumps(request["payload"]).encode())
    else:
        message = ParseDict(request, GetMessageClass(METHODS[method].input_type)())
        fields = {field.name: value for field, value in message.ListFields()}
        call = getattr(api.using(keys[key]), method)(**fields)
    try:
        return MessageToDict(
            await call, always_print_fields_with_no_presence=True, preserving_proto_field_name=True
        )
    except grpc.aio.AioRpcError as error:
        return {"code": error.code().name, "error": error_reason(error)}


async def _ask_by_http(api, key, path, request):
    async with stripe_events.http_client(api.replica.http_url) as client:
        if path.startswith("/widgets/"):
            key = (await api.using(key).CreateWidgetToken(**request)).token
            send = partial(client.get, params={"tenant_id": request["tenant_id"]})
        else:
            send = partial(client.post, json=request)
        answer = await send(path, headers={"authorization": f"Bearer {key}"})
    body = {name: value for name, value in answer.json().items() if name not in _WORDING}
    reason = answer.headers.get("x-quotum-reason", "")
    return {"status": answer.status_code, "error": reason, "body": body}
