"""Compares what callers, the receiver and Stripe saw with the database's tables.

It imports nothing of Quotum and calls none of its functions, so it cannot share their mistakes.
"""

from collections import Counter, defaultdict
from dataclasses import dataclass
from enum import StrEnum

from tests.drills import plans
from tests.drills.journal import Kind, Outcome

TERM_SECONDS = 5
# The promised second, and two for a machine that stalls.
RECALL_SECONDS = 1 + 2


class Claim(StrEnum):
    KEPT = "nothing acknowledged is lost"
    ONCE = "nothing is counted twice"
    LIMITED = "no limit is passed"
    DELIVERED = "every delivery arrives"
    SETTLED = "every unit is settled once"
    TIMELY = "no lease outlasts its term or its rights"
    SERVING = "the service recovers, and gives no error that a retry cannot cure"


@dataclass(frozen=True)
class Violation:
    claim: Claim
    tenant: str
    evidence: str


@dataclass(frozen=True)
class Totals:
    """Of one race, in tokens."""

    limit: int
    allowed: int
    leased: int
    unknown: int
    counted: int
    unreported: int
    billed: int


_EVENT_OF = {
    Kind.CREATE_TENANT: "tenant.created",
    Kind.SUBSCRIBE: "subscription.created",
    Kind.FAIL_PAYMENT: "payment.failed",
    Kind.PAY: "payment.recovered",
    Kind.UPGRADE: "plan.changed",
}
_BILLED = ("consume", "settle", "refund")


async def check(connection, calls, races, webhooks, meter_events):
    """Returns the violations, and each race's totals by its tenant.

    `webhooks` are pairs of an id and a body, and `meter_events` are Stripe's, by identifier.
    """

    async def rows(columns, table):
        return await connection.fetch(f"SELECT {columns} FROM quotum.{table}")

    async with connection.transaction(isolation="repeatable_read", readonly=True):
        ledger = await rows(
            "tenant_id, idempotency_key, operation, dimension, entity, amount",
            "postings ORDER BY id",
        )
        counters = await rows("tenant_id, dimension, entity, used, unreported", "counters")
        keys = await rows("tenant_id, idempotency_key", "decisions")
        events = await rows("tenant_id, id, type, correlation_id", "billing_events")
        subscriptions = await rows("tenant_id, plan, status", "subscriptions")
        batches = await rows("tenant_id, identifier, value, state", "cost_batches")
    usage = [call for call in calls if call.dimension]
    changes = [call for call in calls if not call.dimension]
    totals = {race.tenant: _totals(race, counters, meter_events) for race in races}
    keyed = [row for row in ledger if row["tenant_id"] not in totals]
    violations = [
        *_entries(usage, keyed, set(map(tuple, keys))),
        *(each for race in races for each in _leases(race, totals[race.tenant])),
        *_balances(usage, changes, ledger, counters),
        *_changes(changes, events, subscriptions),
        *_deliveries(events, webhooks),
        *_settlement(ledger, batches, meter_events),
        *(
            Violation(Claim.SERVING, call.tenant, f"{_named(call)} got {call.error}")
            for call in calls
            if call.error
        ),
    ]
    return violations, totals


def _entries(calls, ledger, keys):
    """A call is in the ledger once if acknowledged, never if turned down, and else at most once."""
    entered = defaultdict(list)
    for tenant, key, operation, dimension, entity, amount in ledger:
        entered[tenant, key, operation].append((dimension, entity, amount))
    for call in calls:
        asked = _asked(call)
        found = {name: sorted(entered.pop((call.tenant, call.key, name), [])) for name in asked}
        if not any(found.values()):
            if call.outcome is Outcome.ACKNOWLEDGED:
                yield _about(call, Claim.KEPT, "was acknowledged, and is not in the ledger")
        elif call.outcome in (Outcome.DENIED, Outcome.REFUSED):
            yield _about(call, Claim.ONCE, f"was {call.outcome}, and is in the ledger")
        elif (most := max(len(found[name]) // len(asked[name]) for name in asked)) > 1:
            yield _about(call, Claim.ONCE, f"is in the ledger {most} times")
        elif found != asked:
            yield _about(call, Claim.KEPT, f"asked for {asked}, and the ledger has {found}")
        elif call.first_answers > 1:
            yield _about(call, Claim.KEPT, "was acknowledged, forgotten and acknowledged anew")
        elif (call.tenant, call.key) not in keys:
            yield _about(call, Claim.KEPT, "has no stored answer, so a retry would count again")
    for tenant, key, operation in entered:
        yield Violation(Claim.ONCE, tenant, f"nobody asked for the entry {operation} {key}")


def _asked(call):
    """The postings of each entry that the call should make."""
    if call.kind is Kind.SETTLE:
        return {"unreserve": _postings(call, -call.held), "settle": _postings(call, call.quantity)}
    sign = -1 if call.kind in (Kind.RELEASE, Kind.REFUND) else 1
    return {str(call.kind): _postings(call, sign * call.quantity)}


def _postings(call, quantity):
    postings = [(call.dimension, "", quantity)]
    if call.dimension == plans.IMAGES:
        cost = quantity * plans.CREDITS_AN_IMAGE
        postings += [(plans.CREDITS, "", cost), (plans.MEMBER_CREDITS, call.member, cost)]
    return sorted(postings)


def _balances(usage, changes, ledger, counters):
    """Replays the ledger. Each balance is within the limit, and is what its caller was told."""
    told = {(c.tenant, c.key, str(c.kind)): c for c in usage if c.acknowledged_at}
    plans_asked = defaultdict(list)
    for change in changes:
        if change.plan:
            plans_asked[change.tenant].append(change)
    balances, differing = Counter(), set()
    for tenant, key, operation, dimension, entity, amount in ledger:
        counter = tenant, dimension, entity
        balances[counter] += amount
        balance, call = balances[counter], told.get((tenant, key, operation))
        # An upgrade excuses nothing that was acknowledged before it was asked for.
        limit = max(
            (
                plans.LIMITS[change.plan].get(dimension, 0)
                for change in plans_asked[tenant]
                if not call or change.sent_at < call.acknowledged_at
            ),
            default=0,
        )
        name = _counter_named(dimension, entity)
        if amount > 0 and balance > limit and dimension != plans.IMAGES:
            evidence = f"{operation} {key} took {name} to {balance}, past {limit}"
            yield Violation(Claim.LIMITED, tenant, evidence)
        used = _told(call, dimension, entity) if call else None
        if used not in (None, balance) and counter not in differing:
            differing.add(counter)
            claim = Claim.KEPT if balance < used else Claim.ONCE
            yield _about(call, claim, f"was told {used} {name}, and the ledger makes {balance}")

    counted = Counter()
    for tenant, dimension, entity, used, _ in counters:
        counted[tenant, dimension, entity] += used
    for counter in sorted(counted.keys() | balances.keys()):
        used, balance = counted[counter], balances[counter]
        if used != balance:
            tenant, name = counter[0], _counter_named(*counter[1:])
            evidence = f"the counter of {name} is {used}, and the ledger makes {balance}"
            yield Violation(Claim.KEPT if used < balance else Claim.ONCE, tenant, evidence)


def _told(call, dimension, entity):
    """An answer that leaves out its pool or its member's cap is taken to have told 0."""
    if dimension == call.dimension or call.told_related is None:
        return call.told_used
    return call.told_related.get((dimension, entity), 0)


def _changes(calls, events, subscriptions):
    """These callers never give up, so each subscription must be as they last left it."""
    logged = Counter((tenant, kind, correlation) for tenant, _, kind, correlation in events)
    wanted, held = {}, defaultdict(list)
    for call in calls:
        count = logged[call.tenant, _EVENT_OF[call.kind], call.key]
        if count > 1:
            yield _about(call, Claim.ONCE, f"has {count} billing events")
        elif not count and call.acknowledged_at:
            yield _about(call, Claim.KEPT, "was acknowledged, and has no billing event")
        if call.kind is not Kind.CREATE_TENANT and (count or call.acknowledged_at):
            status = "past_due" if call.kind is Kind.FAIL_PAYMENT else "active"
            wanted[call.tenant] = call.plan or wanted[call.tenant][0], status
    for tenant, plan, status in subscriptions:
        held[tenant].append((plan, status))
    for tenant, terms in wanted.items():
        if held[tenant] != [terms]:
            claim = Claim.ONCE if len(held[tenant]) > 1 else Claim.KEPT
            yield Violation(claim, tenant, f"it should hold {terms}, and holds {held[tenant]}")


def _deliveries(events, webhooks):
    """A repeat is allowed, under the id by which the receiver can know it."""
    arrived = defaultdict(set)
    for webhook_id, body in webhooks:
        numbered = body["data"]["event_id"].rpartition("_")[0]
        arrived[body["data"]["tenant_id"], numbered, body["type"]].add(webhook_id)
    for tenant, number, kind, _ in events:
        ids = arrived.pop((tenant or None, f"evt_{number}", kind), ())
        if tenant and not ids:
            yield Violation(Claim.DELIVERED, tenant, f"{kind} evt_{number} never arrived")
        elif len(ids) > 1:
            yield Violation(Claim.ONCE, tenant, f"{kind} evt_{number} came under {len(ids)} ids")
    for tenant, event_id, kind in arrived:
        evidence = f"{kind} {event_id} was delivered, and is not in the event log"
        yield Violation(Claim.KEPT, tenant or "", evidence)


def _settlement(ledger, batches, meter_events):
    owed, billed = Counter(), Counter()
    tenants = {plans.customer_of(row["tenant_id"]): row["tenant_id"] for row in ledger}
    for tenant, _, operation, dimension, _, quantity in ledger:
        if dimension == plans.TOKENS and operation in _BILLED:
            owed[tenant] += quantity
    for event in meter_events.values():
        billed[tenants.get(event.customer, event.customer)] += event.value * event.is_counted
    for tenant in sorted(owed.keys() | billed.keys()):
        if owed[tenant] != billed[tenant]:
            evidence = f"it used {owed[tenant]} tokens, and Stripe counts {billed[tenant]}"
            yield Violation(Claim.SETTLED, tenant, evidence)
    for tenant, identifier, value, state in batches:
        theirs = meter_events[identifier].value if identifier in meter_events else 0
        if state != ("settled" if value else "unbilled") or theirs != value:
            evidence = f"a batch of {value} is {state}, and Stripe has {theirs} of it"
            yield Violation(Claim.SETTLED, tenant, evidence)


def _totals(race, counters, meter_events):
    own = [row for row in counters if (row[0], row[1]) == (race.tenant, plans.TOKENS)]
    customer, allowed = plans.customer_of(race.tenant), race.allowed()
    return Totals(
        limit=race.limit,
        allowed=sum(use.quantity for use in allowed),
        leased=sum(use.quantity for use in allowed if use.is_leased),
        unknown=sum(use.quantity for use in race.uses if use.outcome is Outcome.UNKNOWN),
        counted=int(sum(row["used"] for row in own)),
        unreported=int(sum(row["unreported"] or 0 for row in own)),
        billed=sum(
            e.value for e in meter_events.values() if e.customer == customer and e.is_counted
        ),
    )


def _leases(race, totals):
    """A call that got no answer may have been allowed, and so may be billed."""
    allowed, counted, billed = totals.allowed, totals.counted, totals.billed
    rules = [
        (Claim.LIMITED, allowed <= race.limit, "more was allowed than the limit"),
        (Claim.KEPT, allowed <= counted, "more was allowed than is counted"),
        (Claim.SETTLED, billed <= allowed + totals.unknown, "more is billed than was allowed"),
        (Claim.SETTLED, billed == counted - totals.unreported, "what was reported is not billed"),
        (Claim.ONCE, race.were_killed or not totals.unreported, "living holders forfeited a block"),
        (Claim.SERVING, race.lowered_at or counted >= race.limit, "the limit was not reached"),
        (Claim.SERVING, race.were_killed or not totals.unknown, "a call got no answer"),
    ]
    for claim, holds, otherwise in rules:
        if not holds:
            figures = ", ".join(f"{name} {value}" for name, value in vars(totals).items())
            yield Violation(claim, race.tenant, f"{otherwise}: {figures}")
    for error in race.errors:
        yield Violation(Claim.SERVING, race.tenant, f"the sidecar's caller got {error}")
    for use in race.allowed():
        if lateness := _lateness(race, use):
            yield Violation(Claim.TIMELY, race.tenant, f"a call was allowed {lateness}")


def _lateness(race, use):
    """Timed from when it was asked, so that a stall afterwards is not held against it."""
    if race.cut_off:
        since, until = race.cut_off
        if use.asked_at > since + TERM_SECONDS and use.answered_at < until:
            return f"{use.asked_at - since:.2f} s after its holder was cut off"
    if race.lowered_at and use.asked_at > race.lowered_at + RECALL_SECONDS * use.is_leased:
        return f"{use.asked_at - race.lowered_at:.2f} s after the limit was lowered"
    return None


def _counter_named(dimension, entity):
    return f"{dimension} of {entity}" if entity else dimension


def _named(call):
    return f"{call.kind} {call.key}"


def _about(call, claim, evidence):
    return Violation(claim, call.tenant, f"{_named(call)} {evidence}")
