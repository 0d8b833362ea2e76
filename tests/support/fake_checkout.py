"""The Checkout Sessions and portal sessions of a fake Stripe account.

Their events wait in `stripe.billing.events`, with those of the subscriptions.
"""

import copy
import operator
import re
from datetime import timedelta
from urllib.parse import parse_qsl

from starlette.responses import JSONResponse

from tests.support import stripe_events
from tests.support.fake_billing import Item

COMPARISONS = {"gt": operator.gt, "gte": operator.ge, "lt": operator.lt, "lte": operator.le}


def one_time_price(price_id, unit_amount, currency="usd"):
    return {
        "id": price_id,
        "object": "price",
        "unit_amount": unit_amount,
        "currency": currency,
        "recurring": None,
    }


def metered_price(price_id, unit_amount, event_name, interval="month", currency="usd"):
    item = stripe_events.metered(price_id, f"mtr_{event_name}", interval)
    return one_time_price(price_id, unit_amount, currency) | item["price"]


class Rejected(Exception):
    def __init__(self, message, param=None, code=None, kind="invalid_request_error"):
        self.error = {"type": kind, "message": message, "param": param, "code": code}


class FakeCheckout:
    def __init__(self, stripe):
        self._stripe = stripe
        self.sessions = {}
        self.parameters = {}
        """What each session was made with, by its id."""
        self.portal_sessions = []
        self.has_portal = True
        """Whether the portal's settings were saved in the Dashboard."""
        self._first_answers = {}

    def open(self, **parameters):
        """Makes a session, from parameters as the SDK takes them."""
        lines = [
            (self._price(line, f"line_items[{n}]"), int(line.get("quantity", 0)))
            for n, line in enumerate(parameters.get("line_items", []))
        ]
        self._check(parameters, [price for price, _ in lines])
        name = f"cs_test_{len(self.sessions) + 1}"
        subtotal = sum(price["unit_amount"] * quantity for price, quantity in lines)
        self.parameters[name] = parameters
        self.sessions[name] = stripe_events.checkout(
            parameters.get("customer"),
            parameters.get("client_reference_id"),
            id=name,
            url=f"https://checkout.stripe.test/c/pay/{name}",
            mode=parameters["mode"],
            status="open",
            payment_status="unpaid",
            payment_intent=None,
            subscription=None,
            metadata=parameters.get("metadata", {}),
            currency=lines[0][0]["currency"],
            amount_subtotal=subtotal,
            amount_total=subtotal,
            created=int(self._stripe.billing.now.timestamp()),
            livemode=False,
        )
        return self.sessions[name]

    def at(self, url):
        return self.sessions[url.rpartition("/")[2]]

    def pay(self, session, *, delayed=False):
        """Returns its event. A delayed method leaves it unpaid, until it is paid a second time."""
        assert session["status"] != "expired"
        assert session["payment_status"] == "unpaid"
        kind = "completed" if session["status"] == "open" else "async_payment_succeeded"
        if kind == "completed":
            self._complete(session)
        if not delayed:
            session["payment_status"] = "paid" if session["amount_total"] else "no_payment_required"
        billing = self._stripe.billing
        event = stripe_events.event(f"checkout.session.{kind}", copy.deepcopy(session), billing.now)
        billing.events.append(event)
        return event

    def matching(self, query):
        """The newest first."""
        fields = query.keys() & {"customer", "payment_intent", "status", "subscription"}
        return [
            each
            for each in reversed(self.sessions.values())
            if all(each[field] == query[field] for field in fields)
            and all(
                holds(each["created"], int(query[f"created[{name}]"]))
                for name, holds in COMPARISONS.items()
                if f"created[{name}]" in query
            )
        ]

    async def create(self, request):
        return await self._once(request, self.open)

    async def create_portal(self, request):
        return await self._once(request, self._open_portal)

    async def expire(self, request):
        return await self._once(request, lambda: self._expire(request.path_params["id"]))

    async def _once(self, request, make):
        """A key replays its first answer. What failed validation leaves the key unused."""
        asked = request.url.path, _nested(parse_qsl((await request.body()).decode()))
        key = request.headers.get("idempotency-key") or object()
        try:
            if key not in self._first_answers:
                self._first_answers[key] = asked, copy.deepcopy(make(**asked[1]))
            first_asked, answer = self._first_answers[key]
            if asked != first_asked:
                raise Rejected("The key was used with other parameters.", kind="idempotency_error")
        except Rejected as rejection:
            return JSONResponse({"error": rejection.error}, 400)
        return JSONResponse(answer)

    def _price(self, line, param):
        price = self._stripe.prices.get(line["price"])
        if price is None:
            missing = f"No such price: '{line['price']}'"
            raise Rejected(missing, f"{param}[price]", "resource_missing")
        if bool(_event_name(price)) == ("quantity" in line):
            raise Rejected("A price takes a quantity unless it is metered.", f"{param}[quantity]")
        return price

    def _check(self, parameters, prices):
        if not prices:
            raise Rejected("Give line items.", "line_items", "parameter_missing")
        recurring = [price["recurring"] for price in prices if price["recurring"]]
        if parameters.get("mode") != ("subscription" if recurring else "payment"):
            raise Rejected("Recurring prices, and only they, need subscription mode.", "mode")
        if len({(each["interval"], each["interval_count"]) for each in recurring}) > 1:
            raise Rejected("Checkout does not take prices with different billing intervals.")
        if len({price["currency"] for price in prices}) > 1:
            raise Rejected("The prices must have one currency.", "line_items")
        if "customer_creation" in parameters and (recurring or "customer" in parameters):
            raise Rejected("It is for a payment with no customer.", "customer_creation")
        if len(parameters.get("client_reference_id", "")) > 200:
            raise Rejected("It has at most 200 characters.", "client_reference_id")
        if "customer" in parameters:
            self._check_customer(parameters["customer"])
        terms = parameters.get("subscription_data", {})
        if terms and not recurring:
            raise Rejected("It is for subscription mode.", "subscription_data")
        earliest = (self._stripe.billing.now + timedelta(hours=48)).timestamp()
        if int(terms.get("trial_end", earliest)) < earliest:
            raise Rejected("It must be 2 days ahead.", "subscription_data[trial_end]")
        if int(terms.get("trial_period_days", 1)) not in range(1, 731):
            raise Rejected("It must be 1 to 730.", "subscription_data[trial_period_days]")

    def _check_customer(self, customer):
        """Tests make up their customers, so each exists unless it is marked as deleted."""
        if not customer or self._stripe.customers.get(customer, {}).get("deleted"):
            raise Rejected(f"No such customer: '{customer}'", "customer", "resource_missing")

    def _complete(self, session):
        parameters = self.parameters[session["id"]]
        session |= {"status": "complete", "url": None}
        if session["mode"] == "subscription" or parameters.get("customer_creation") == "always":
            session["customer"] = session["customer"] or f"cus_of_{session['id']}"
        if session["mode"] == "subscription":
            session["subscription"] = self._subscribe(session["customer"], parameters).id
        elif session["amount_total"]:
            session["payment_intent"] = f"pi_of_{session['id']}"

    def _subscribe(self, customer, parameters):
        terms, items = parameters.get("subscription_data", {}), []
        for line in parameters["line_items"]:
            price = self._stripe.prices[line["price"]]
            interval, quantity = price["recurring"]["interval"], int(line.get("quantity", 1))
            items.append(Item(price["id"], interval, _event_name(price), quantity))
        return self._stripe.billing.start(customer, tuple(items), terms.get("metadata", {}))

    def _expire(self, name):
        if self.sessions[name]["status"] != "open":
            raise Rejected("Only an open session can be expired.")
        self.sessions[name] |= {"status": "expired", "url": None}
        return self.sessions[name]

    def _open_portal(self, customer=None, flow_data=None, **parameters):
        self._check_customer(customer)
        if not self.has_portal:
            raise Rejected("No configuration provided, and no default one has been created.")
        if flow_data:
            self._check_change(customer, **flow_data["subscription_update_confirm"])
        name = f"bps_{len(self.portal_sessions) + 1}"
        url = f"https://billing.stripe.test/p/session/{name}"
        made = {"id": name, "url": url, "customer": customer, "flow": flow_data, "livemode": False}
        self.portal_sessions.append(parameters | made)
        return self.portal_sessions[-1]

    def _check_change(self, customer, subscription, items):
        param = "flow_data[subscription_update_confirm]"
        held = self._stripe.subscriptions.get(subscription)
        if not held or held["customer"] != customer or held["status"] == "canceled":
            raise Rejected("The customer has no such subscription.", f"{param}[subscription]")
        if len(items) > 1 or len(held["items"]["data"]) > 1:
            raise Rejected("The portal cannot update a subscription with multiple items.")
        (item,), (held_item,) = items, held["items"]["data"]
        if item["id"] != held_item["id"]:
            raise Rejected("The subscription has no such item.", f"{param}[items][0][id]")
        wanted = self._price(item, f"{param}[items][0]")["id"], int(item["quantity"])
        if wanted == (held_item["price"]["id"], held_item["quantity"]):
            raise Rejected("There are no changes to confirm.")


def _event_name(price):
    return ((price["recurring"] or {}).get("meter") or "").removeprefix("mtr_")


def _nested(pairs):
    """Turns `a[0][b]=c` into `{"a": [{"b": "c"}]}`."""
    root = {}
    for name, value in pairs:
        *parents, leaf = re.findall(r"[^\[\]]+", name)
        node = root
        for parent in parents:
            node = node.setdefault(parent, {})
        node[leaf] = value
    return _with_lists(root)


def _with_lists(node):
    if not isinstance(node, dict):
        return node
    children = {name: _with_lists(child) for name, child in node.items()}
    return list(children.values()) if "0" in children else children
