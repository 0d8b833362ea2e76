"""The model's operations, carried out on real replicas and answered in the model's terms."""

import asyncio
from itertools import pairwise

import grpc

from quotum.base.caller import Caller
from quotum.base.errors import QuotumError
from quotum.limits.decisions import requests as checked
from quotum.plans.subscriptions.versions import move_outdated
from quotum.rpc.statuses import status_code
from tests.model import replies
from tests.model.answers import (
    UNLIMITED,
    Decision,
    Entry,
    Extension,
    Failure,
    Refund,
    Request,
    Settlement,
    dimension_of,
    entity_of,
)
from tests.model.catalogs import SHORT_CAPS
from tests.model.windows import NEVER
from tests.support.api import error_reason

CALLER = Caller("test")
REASON = "agreed with sales"


class Service:
    def __init__(self, deployment, database, replicas, random):
        self._deployment = deployment
        self._database = database
        self._any_replica = lambda: random.choice(replicas)
        self._reservation_ids = {}
        self.tenants = {}

    async def set_clock(self, now):
        await self._any_replica().set_clock(now)

    async def add_tenant(self, name, zone):
        await self._any_replica().new_tenant(id=name, time_zone=zone)
        self.tenants[name] = Tenant(name, self._any_replica, self._reservation_ids)

    async def apply_catalog(self, data):
        await self._deployment.apply(data)

    async def migrate(self, plan):
        return sum([moved async for moved in move_outdated(self._database, CALLER, plan)])


class Tenant:
    def __init__(self, name, any_replica, reservation_ids):
        self._name = name
        self._any_replica = any_replica
        self._reservation_ids = reservation_ids
        self._ids = []
        self._grant_ids = []

    async def move(self, zone):
        await self._any_replica().UpdateTenant(tenant={"id": self._name, "time_zone": zone})

    async def subscribe(self, plan, interval, seats=1, add_ons=()):
        held = await self._any_replica().subscribe(
            self._name, plan, interval=interval, quantity=seats, add_ons=dict(add_ons)
        )
        self._ids.append(held.id)
        return replies.held(held, self._ids)

    async def change_quantities(self, number, seats, add_ons):
        return await self._on_subscription(
            "ChangeQuantities", number, quantity=seats, add_ons=add_ons
        )

    async def change_plan(self, number, plan):
        return await self._on_subscription("ChangePlan", number, plan=plan)

    async def cancel(self, number, at_period_end):
        return await self._on_subscription(
            "CancelSubscription", number, at_period_end=at_period_end
        )

    async def subscription(self, number):
        return await self._on_subscription("GetSubscription", number)

    async def grant(self, dimension, quantity, expires_at, is_prepaid=False):
        fields = {"dimension": dimension, "quantity": quantity, "expires_at": _expiry(expires_at)}
        answer = await self._call("CreateGrant", reason=REASON, prepaid=is_prepaid, **fields)
        if isinstance(answer, Failure):
            return answer
        self._grant_ids.append(answer.grant.id)
        return replies.grant(answer.grant, self._grant_ids)

    async def revoke(self, number):
        answer = await self._call("RevokeGrant", grant_id=self._grant_ids[number], reason=REASON)
        return replies.grant(answer.grant, self._grant_ids)

    async def grants(self):
        listed = await self._list("ListGrants", "grants")
        return [replies.grant(each, self._grant_ids) for each in listed]

    async def set_override(self, override):
        kind, name, value, expires_at, subscription = override
        fields = _naming(kind, name) | {"expires_at": _expiry(expires_at)}
        if subscription is not None:
            fields["subscription_id"] = self._ids[subscription]
        if kind == "feature":
            field = {bool: "bool_value", int: "number_value", str: "string_value"}[type(value)]
            fields["value"] = {field: value}
        else:
            fields |= {"unlimited": True} if value == UNLIMITED else {kind: value}
        answer = await self._call("SetOverride", override={"reason": REASON, **fields})
        if isinstance(answer, Failure):
            return answer
        return replies.override(answer.override, self._ids)

    async def delete_override(self, kind, name):
        answer = await self._call("DeleteOverride", reason=REASON, **_naming(kind, name))
        return answer if isinstance(answer, Failure) else None

    async def overrides(self):
        listed = await self._list("ListOverrides", "overrides")
        return sorted(replies.override(each, self._ids) for each in listed)

    async def set_budget(self, name, limit):
        fields = {"dimension": dimension_of(name), "entity": entity_of(name), "limit": limit}
        answer = await self._call("SetBudget", **fields)
        return answer if isinstance(answer, Failure) else None

    async def set_spend_cap(self, amount_minor):
        answer = await self._call("SetSpendCap", amount_minor=amount_minor)
        return answer if isinstance(answer, Failure) else None

    async def overage(self):
        return replies.overage(await self._call("GetEntitlements"))

    async def entitlements(self, entities=None):
        return replies.rights(await self._call("GetEntitlements", entities=entities), self._ids)

    async def batch(self, requests):
        """Goes around gRPC, which would not keep the order."""
        decider = self._any_replica().replica.backend.decider
        return await asyncio.gather(*(self._enqueue(decider, request) for request in requests))

    async def race(self, requests):
        return sorted(await asyncio.gather(*map(self.decide, requests)), key=repr)

    async def decide(self, request):
        method, fields = self._as_call(request)
        answer = await self._call(method, **fields)
        if isinstance(answer, Failure):
            return answer
        if method == "ExtendReservation":
            return Decision("allowed", [], reserved_until=replies.instant(answer, "reserved_until"))
        if method != "CheckAndConsume":
            return replies.counted(answer)
        self._remember(request, answer.reservation_id)
        return replies.decision(answer)

    async def set_usage(self, dimension, used, expected):
        answer = await self._call(
            "SetUsage", dimension=dimension, used=used, expected_used=expected, reason=REASON
        )
        return answer if isinstance(answer, Failure) else replies.quota(answer.quota)

    async def usage(self):
        listed = await self._list("ListUsage", "windows")
        listed = [each for each in listed if each.dimension not in SHORT_CAPS]
        for newer, older in pairwise(listed):
            if newer.dimension == older.dimension:
                end, start = replies.bounds(older)[1], replies.bounds(newer)[0]
                assert end <= start, f"{older} overlaps {newer}"
        return {(each.dimension, *replies.bounds(each)): each.used for each in listed}

    async def ledger(self):
        entries = (await self._call("ExplainTenant", entry_count=1000)).entries
        return sorted(Entry(each.dimension, each.operation, each.quantity) for each in entries)

    async def announcements(self):
        """In order within a dimension. One request's dimensions have no promised order."""
        listed = await self._list("ListBillingEvents", "events")
        events = [replies.event(each) for each in listed if each.type.startswith("quota.")]
        return sorted(events, key=lambda event: event.sequence)

    def _as_call(self, request):
        if isinstance(request, Extension):
            fields = {"reservation_id": self._id_of(request), "reserve_for": request.reserve_for}
            return "ExtendReservation", fields
        fields = {"items": [{"dimension": name, "quantity": n} for name, n in request.items]}
        if isinstance(request, Settlement):
            return "SettleReservation", fields | {"reservation_id": self._id_of(request)}
        fields["idempotency_key"] = request.key
        if isinstance(request, Refund):
            return "Refund", fields | {"consumption_key": request.subject}
        fields |= {"reference": request.reference, "entities": request.entities}
        if request.operation == "release":
            return "Release", fields
        fields["occurred_at"] = request.occurred_at
        if request.operation == "record":
            return "RecordUsage", fields
        fields |= {"dry_run": request.operation == "dry_run", "reserve_for": request.reserve_for}
        return "CheckAndConsume", fields

    def _checked(self, request):
        match request:
            case Settlement(_, items):
                key, contents = "", checked.settlement(CALLER, self._id_of(request), items)
            case Extension(_, length):
                key, contents = "", checked.extension(CALLER, self._id_of(request), length)
            case Refund(subject, key, items):
                contents = checked.refund(CALLER, subject, items, "")
            case Request(operation, key):
                contents = checked.use(CALLER, checked.Operation(operation), *request[2:])
        return checked.request(self._name, key, contents)

    async def _enqueue(self, decider, request):
        try:
            decided = await decider.decide(self._checked(request))
        except QuotumError as error:
            return Failure(status_code(error).name, error.reason)
        answer = replies.decided(decided)
        if not isinstance(request, Request) or request.operation == "release":
            return answer._replace(related=())  # Their replies have no such field.
        self._remember(request, decided.reservation_id)
        # RecordUsage's reply has no such field.
        return answer._replace(would_deny=None) if request.operation == "record" else answer

    def _remember(self, request, reservation_id):
        if reservation_id:
            by_tenant = self._reservation_ids.setdefault(request.key, {})
            assert by_tenant.setdefault(self._name, reservation_id) == reservation_id

    def _id_of(self, request):
        """Without a reservation under that key, a neighbour's id or one that nobody has."""
        by_tenant = self._reservation_ids.get(request.subject, {})
        return by_tenant.get(self._name) or next(iter(by_tenant.values()), "unknown")

    async def _call(self, method, **fields):
        try:
            return await getattr(self._any_replica(), method)(tenant_id=self._name, **fields)
        except grpc.aio.AioRpcError as error:
            return Failure(error.code().name, error_reason(error))

    async def _list(self, method, field):
        listed, token = [], ""
        while True:
            page = await self._call(method, page_size=25, page_token=token)
            listed += getattr(page, field)
            if not (token := page.next_page_token):
                return listed

    async def _on_subscription(self, method, number, **fields):
        answer = await self._call(method, subscription_id=self._ids[number], **fields)
        if isinstance(answer, Failure):
            return answer
        return replies.held(answer.subscription, self._ids)


def _expiry(moment):
    return None if moment == NEVER else moment


def _naming(kind, name):
    return {
        "kind": f"OVERRIDE_KIND_{kind.upper()}",
        "name": dimension_of(name),
        "entity": entity_of(name),
    }
