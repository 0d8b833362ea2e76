"""A Stripe account that keeps state, for the real SDK to call."""

import copy
import inspect
import time
from contextlib import asynccontextmanager

from starlette.applications import Starlette
from starlette.responses import JSONResponse
from starlette.routing import Route

from tests.support.fake_billing import FakeBilling
from tests.support.fake_checkout import FakeCheckout
from tests.support.fake_meters import FakeMeters
from tests.support.http_server import serving_app

KEY = "sk_test_Wc4Hn8Tq2Lv6Yb9Kd3Xs"


def price(price_id, unit_amount, interval="month", currency="brl", interval_count=1):
    return {
        "id": price_id,
        "object": "price",
        "unit_amount": unit_amount,
        "currency": currency,
        "recurring": {"interval": interval, "interval_count": interval_count},
    }


class FakeGateway:
    """What the fakes share: a key to check, a record of requests, and faults on demand."""

    def __init__(self):
        self.subscriptions = {}
        self.requests = []
        self.requested_at = []
        self.failures = []
        """Statuses with which to answer the next requests. None lets one through."""
        self.broken = {}
        """By the start of a request, such as "GET /v1/prices": its status, or a whole response."""
        self.before_answering = None
        """Awaited once the answer is worked out, as if it were slow to arrive."""

    def holds(self, *subscriptions):
        self.subscriptions |= {each["id"]: each for each in subscriptions}

    @property
    def cancellations(self):
        return [each.rpartition("/")[2] for each in self.requests if each.startswith("DELETE")]

    def endpoint(self, answer):
        async def endpoint(request):
            self.requests.append(asked := f"{request.method} {request.url.path}")
            self.requested_at.append(time.monotonic())
            if refusal := self.refusal(request):
                return refusal
            fault = next((v for start, v in self.broken.items() if asked.startswith(start)), None)
            if fault := fault or (self.failures and self.failures.pop(0)):
                return self.error(fault, "Not now.") if isinstance(fault, int) else fault
            response = answer(request)
            if inspect.isawaitable(response):
                response = await response
            if self.before_answering:
                await self.before_answering()
            return response

        return endpoint


class FakeStripe(FakeGateway):
    def __init__(self):
        super().__init__()
        self.customers = {}
        self.prices = {}
        self.charges = {}
        self.disputes = {}
        self.meters = FakeMeters()
        self.billing = FakeBilling(self)
        self.checkout = FakeCheckout(self)
        self.sells(
            price("price_pro_monthly", 4900),
            price("price_pro_yearly", 49000, "year"),
            price("price_enterprise", 99900),
        )

    @property
    def env(self):
        return {"QUOTUM_STRIPE_API_KEY": KEY, "QUOTUM_STRIPE_API_BASE": self.url}

    @property
    def settings(self):
        return {"stripe_api_key": KEY, "stripe_api_base": self.url}

    def sells(self, *prices):
        self.prices |= {each["id"]: each for each in prices}

    def routes(self):
        return [
            Route("/v1/subscriptions", self.endpoint(self._list_subscriptions)),
            Route("/v1/subscriptions/{id}", self.endpoint(self._get_subscription)),
            Route("/v1/subscriptions/{id}", self.endpoint(self._cancel), methods=["DELETE"]),
            Route("/v1/prices/{id}", self.endpoint(self._get_price)),
            Route("/v1/charges/{id}", self.endpoint(self._get_charge)),
            Route("/v1/disputes", self.endpoint(self._list_disputes)),
            Route("/v1/disputes/{id}", self.endpoint(self._get_dispute)),
            *(
                Route(path, self.endpoint(answer), methods=[method])
                for method, path, answer in (
                    ("POST", "/v1/billing/meter_events", lambda r: self.meters.record(r)),
                    (
                        "POST",
                        "/v1/billing/meter_event_adjustments",
                        lambda r: self.meters.cancel(r),
                    ),
                    ("GET", "/v1/billing/meters", self._list_meters),
                    ("GET", "/v1/billing/meters/{id}/event_summaries", self._summarize),
                    ("GET", "/v2/core/events/{id}", self._get_event),
                    ("POST", "/v1/checkout/sessions", self.checkout.create),
                    ("GET", "/v1/checkout/sessions", self._list_sessions),
                    ("GET", "/v1/checkout/sessions/{id}", self._get_session),
                    ("POST", "/v1/checkout/sessions/{id}/expire", self.checkout.expire),
                    ("POST", "/v1/billing_portal/sessions", self.checkout.create_portal),
                )
            ),
        ]

    @staticmethod
    def error(status, message):
        error = {"type": "invalid_request_error", "message": message}
        return JSONResponse({"error": error}, status)

    def refusal(self, request):
        key = request.headers["authorization"].removeprefix("Bearer ")
        return None if key == KEY else self.error(401, f"Invalid API Key provided: {key}")

    def _get_subscription(self, request):
        return self._found(self.subscriptions.get(request.path_params["id"]))

    def _get_charge(self, request):
        return self._found(self.charges.get(request.path_params["id"]))

    def _get_dispute(self, request):
        return self._found(self.disputes.get(request.path_params["id"]))

    def _get_price(self, request):
        return self._found(self.prices.get(request.path_params["id"]))

    def _get_session(self, request):
        return self._found(self.checkout.sessions.get(request.path_params["id"]))

    def _list_sessions(self, request):
        query = request.query_params
        listed = self.checkout.matching(query)
        if "data.payment_intent.latest_charge" in query.values():
            listed = [self._with_charge(each) for each in listed]
        return _page(listed, query)

    def _with_charge(self, session):
        payment = session["payment_intent"]
        charge = next(iter(_of_payment(self.charges, payment)), None)
        return session | {"payment_intent": payment and {"id": payment, "latest_charge": charge}}

    def _list_disputes(self, request):
        query = request.query_params
        return _page(_of_payment(self.disputes, query["payment_intent"]), query)

    def _list_meters(self, request):
        return _page(list(self.meters.defined.values()), request.query_params)

    def _summarize(self, request):
        return self.meters.summarize(request)

    def _get_event(self, request):
        return self._found(self.meters.reports.get(request.path_params["id"]))

    def _cancel(self, request):
        held = self.subscriptions.get(request.path_params["id"])
        if held is None or held["status"] == "canceled":
            return self._found(None)
        if running := self.billing.running.get(held["id"]):
            wants_invoice = request.query_params.get("invoice_now", "").lower() == "true"
            self.billing.cancel(running, invoice_now=wants_invoice)
        else:
            self.holds(held | {"status": "canceled"})
        return self._get_subscription(request)

    def _found(self, body):
        return JSONResponse(body) if body else self.error(404, "No such object.")

    def _list_subscriptions(self, request):
        query = request.query_params
        listed = [
            copy.copy(each)
            for each in reversed(self.subscriptions.values())
            if each["status"] != "canceled" or query.get("status") == "all"
        ]
        if customer := query.get("customer"):
            listed = [each for each in listed if each["customer"] == customer]
        if "data.customer" in query.values():
            for each in listed:
                each["customer"] = {
                    "id": each["customer"],
                    **self.customers.get(each["customer"], {}),
                }
        return _page(listed, query)


def _of_payment(objects, payment):
    return [each for each in objects.values() if each.get("payment_intent") == payment]


def _page(listed, query):
    limit, start = int(query.get("limit", 10)), 0
    if not 1 <= limit <= 100:
        return FakeStripe.error(400, "Invalid limit.")
    if after := query.get("starting_after"):
        start = [each["id"] for each in listed].index(after) + 1
    data = listed[start : start + limit]
    return JSONResponse({"object": "list", "data": data, "has_more": start + limit < len(listed)})


@asynccontextmanager
async def fake_stripe():
    stripe = FakeStripe()
    async with serving_app(Starlette(routes=stripe.routes())) as stripe.url:
        yield stripe
