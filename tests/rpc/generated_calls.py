"""Sends what Schemathesis generates from the OpenAPI document, and checks each answer against it.

Few generated requests name a tenant that exists. So each is also sent a second time, as a usual
request with one generated field, which gets as far as the method's own rules.
Set OPENAPI_SEED to try other requests.
"""

import os
import random
from collections import Counter

import hypothesis
import requests
import schemathesis
from hypothesis import HealthCheck, Phase
from schemathesis import GenerationMode, checks

SEED = int(os.environ.get("OPENAPI_SEED", 1))
EXAMPLES = {GenerationMode.POSITIVE: 12, GenerationMode.NEGATIVE: 3}
CHECKS = [
    checks.not_a_server_error,
    checks.status_code_conformance,
    checks.content_type_conformance,
    checks.response_headers_conformance,
    checks.response_schema_conformance,
]
# What others need comes first, and what takes it away comes last.
FIRST = ("CreateCustomer", "CreateProduct", "Create", "SendTest", "ListOrders", "CheckAndConsume")
FIRST += ("Extend", "Pause", "Resume", "Reprocess", "GetOrder")
LAST = ("Cancel", "Revoke", "DeleteRecurring", "Delete", "SetTestClock", "EraseEntity", "Erase")

_USUAL = {
    "amountMinor": "100",
    "currency": "BRL",
    "dimension": "api_calls",
    "email": "ana@example.com",
    "eventTypes": [],
    "gateway": "stripe",
    "kind": "OVERRIDE_KIND_LIMIT",
    "limit": "5",
    "trialEndsAt": "2027-02-20T00:00:00Z",
    "reserveFor": "60s",
    "holder": "holder",
    "name": "api_calls",
    "now": "2027-03-01T00:00:00Z",
    "plan": "pro",
    "quantity": "1",
    "reason": "A test.",
    "scopes": ["read"],
    "startsOn": "2027-01-01",
    "billDay": 1,
    "billPastMonths": True,
    "paymentMethod": "pix",
    "priceMinor": "100",
}


def rank(name):
    for place, verb in [*enumerate(FIRST, -len(FIRST)), *enumerate(LAST, 1)]:
        if name.startswith(verb):
            return place
    return 0


class Caller:
    def __init__(self, url, key, tenant, dead_url):
        self.schema = schemathesis.openapi.from_url(f"{url}/openapi.json")
        self.session = requests.Session()
        self.session.trust_env = False
        self.headers = {"authorization": f"Bearer {key}"}
        self.usual = _USUAL | {"tenantId": tenant, "url": dead_url}
        self.random = random.Random(SEED)
        self.statuses, self.answered, self.faults = Counter(), set(), []

    def call_all(self):
        operations = [each.ok() for each in self.schema.get_all_operations()]
        with self.session:
            for operation in sorted(operations, key=lambda each: rank(each.path.split("/")[-1])):
                self.call(operation)

    def call(self, operation):
        kind = operation.definition.raw["requestBody"]["content"]["application/json"]["schema"]
        self.send(operation.Case(body=self.usual_for(kind), media_type="application/json"))
        for case in generated(operation, GenerationMode.NEGATIVE, self.headers):
            self.send(case)
        for case in generated(operation, GenerationMode.POSITIVE, self.headers):
            self.send(case, is_well_formed=True)
            body = self.blend(self.usual_for(kind), case.body)
            self.send(operation.Case(body=body, media_type="application/json"))

    def send(self, case, is_well_formed=False):
        name = case.path.split("/")[-1]
        case.body = self.on_loopback(case.body)
        response = case.call(session=self.session, headers=dict(self.headers), timeout=60)
        self.statuses[response.status_code] += 1
        try:
            case.validate_response(response, checks=CHECKS)
            if is_well_formed and response.headers.get("x-quotum-reason") == ["MALFORMED_REQUEST"]:
                # The two rules that the schemas leave to their descriptions.
                assert "out of range" in response.text or "oneof" in response.text
        except (AssertionError, BaseExceptionGroup) as failure:
            self.faults.append(f"{name} {case.body!a}\n{response.text}\n{failure!r}")
        if response.status_code == 200:
            self.answered.add(name)
            self.note_ids(name, response.json())

    def note_ids(self, method, answer):
        """Only of what was made here, so that the caller's own key is never revoked."""
        for name in ("keyId", "reservationId"):
            if answer.get(name):
                self.usual.setdefault(name, answer[name])
        if method.startswith(("Create", "SendTest", "ListOrders")):
            for name, made in answer.items():
                name, made = ("order", made[0]) if name == "orders" and made else (name, made)
                if isinstance(made, dict) and "id" in made:
                    self.usual.setdefault(f"{name}Id", made["id"])

    def usual_for(self, kind, own_id=None):
        name, body = kind["$ref"].split("/")[-1], {}
        described = self.schema.raw_schema["components"]["schemas"][name]
        for field, schema in described["properties"].items():
            inner = schema.get("items", schema)
            if field == "idempotencyKey":
                body[field] = self.random.randbytes(8).hex()
            elif field == "id" and own_id:
                body[field] = own_id
            elif field in self.usual:
                body[field] = self.usual[field]
            elif inner.get("$ref", "").endswith(("Input", "Request")) and field != "fixedAmount":
                part = self.usual_for(
                    inner, name.startswith("Update") and self.usual.get(f"{field}Id")
                )
                body[field] = [part] if "items" in schema else part
        return body

    def blend(self, usual, other):
        if isinstance(usual, list) and other and isinstance(other, list):
            return [self.blend(each, other[0]) for each in usual] or other
        if not (isinstance(usual, dict) and other and isinstance(other, dict)):
            return other
        name = self.random.choice(sorted(other.keys() - {"tenantId"} or other))
        return usual | {name: self.blend(usual.get(name), other[name])}

    def on_loopback(self, body):
        """No generated text becomes a webhook's address."""
        if not isinstance(body, dict):
            return body
        return {
            name: self.usual["url"] if name == "url" else self.on_loopback(value)
            for name, value in body.items()
        }


def generated(operation, mode, headers):
    cases = []

    @hypothesis.seed(SEED)
    @hypothesis.settings(
        max_examples=EXAMPLES[mode],
        phases=[Phase.generate],
        database=None,
        deadline=None,
        suppress_health_check=list(HealthCheck),
    )
    @hypothesis.given(operation.as_strategy(mode, headers=headers))
    def collect(case):
        cases.append(case)

    collect()
    return cases
