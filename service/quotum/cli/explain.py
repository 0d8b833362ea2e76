"""`quotum explain`."""

import json
from collections.abc import Iterator, Sequence
from decimal import Decimal
from typing import Annotated

import typer

from quotum.base.caller import Caller
from quotum.base.db.pages import MAX_PAGE_SIZE
from quotum.base.db.transactions import Database
from quotum.base.money import format_money
from quotum.cli import arguments
from quotum.cli.printing import instant, of, say, until
from quotum.cli.running import with_database
from quotum.limits.reservations.lapsing import reading_usage
from quotum.limits.rights.overrides import Kind, Override
from quotum.limits.usage import explaining
from quotum.limits.usage.entries import Posting
from quotum.limits.usage.explaining import Explanation, Limit
from quotum.limits.usage.sources import reason_for

_SIGNS = {"override": "=", "budget": "at most"}


def explain(
    tenant_id: arguments.Tenant,
    entries: Annotated[
        int, typer.Option(min=1, max=MAX_PAGE_SIZE, help="How many ledger entries to show.")
    ] = explaining.DEFAULT_ENTRIES,
) -> None:
    """Show how each of a tenant's limits comes about, and its latest usage."""
    tenant_id = arguments.text("TENANT_ID", tenant_id)

    async def work(database: Database, caller: Caller) -> Explanation:
        async with reading_usage(database, caller, tenant_id) as tx:
            return await explaining.explain(tx, tenant_id, entries)

    found = with_database(work)
    limits = (each for limit in found.limits for each in _limit(limit))
    for line in (*_plan(found), *limits, *_entities(found), *_leases(found)):
        say(line)
    print("\nLatest usage, newest first:" if found.entries else "\nNo usage yet.")
    for entry in found.entries:
        change = f"{entry.operation} {entry.quantity:+f} {entry.dimension}"
        change += f", now {entry.used_after:f}"
        notes = "  ".join(filter(None, (entry.idempotency_key, entry.reference)))
        say(f"  {instant(entry.recorded_at)}  {change}  {notes}".rstrip())
        if entry.postings:
            say(_postings(entry.postings))


def _plan(found: Explanation) -> Iterator[str]:
    rights, held = found.entitlements, found.subscription
    if rights.plan is None:
        yield "No plan: no subscription grants one, and the catalog has no default."
    else:
        source = "a subscription" if rights.subscription_id else "the catalog's default"
        yield f"Plan {rights.plan}, version {rights.plan_version}, from {source}."
    if held:
        run_by = f", at {held.gateway} as {held.gateway_subscription_id}" if held.gateway else ""
        yield f"Subscription {held.id} to {held.plan} is {held.status}{run_by}."
    if rights.payment_required:
        yield "A higher plan waits for a payment, or was lost for want of one."
    if spent := rights.spending:
        cost = format_money(spent.whole_minor, spent.currency)
        yield f"Overage is {cost} so far, in the period to {instant(spent.period_end)}."
        if spent.cap_minor is not None:
            yield f"The spend cap is {format_money(spent.cap_minor, spent.currency)}."
    if rights.valid_until:
        yield f"The clock next changes this at {instant(rights.valid_until)}."
    overridden = {each.name: each for each in found.overrides if each.kind is Kind.FEATURE}
    for name, value in sorted(rights.features.items()):
        own = overridden.get(name)
        why = _why(own) if own else ""
        yield f"Feature {name} is {json.dumps(value, ensure_ascii=False)}{why}"
    for each in found.overrides:
        if each.kind is Kind.OBSERVE:
            mode = f"{'on' if each.value else 'off'} for {each.name or 'every dimension'}"
            yield f"Observe mode is {mode}{_why(each)}"


def _limit(limit: Limit) -> Iterator[str]:
    quota = limit.quota
    if not quota.in_plan:
        state = "not in the plan"
    elif quota.limit is None:
        state = "unlimited"
    else:
        state = (
            f"limit {quota.limit}, {quota.exact_remaining or quota.remaining} left, {quota.level}"
        )
    observed = ", only observed" if limit.is_observed else ""
    reserved = f" ({quota.reserved} reserved)" if quota.reserved else ""
    yield ""
    yield f"{quota.dimension}: {quota.exact_used or quota.used} used{reserved}, {state}{observed}"
    if limit.caps:
        yield f"  caps {limit.caps}"
    for pool, rate in limit.costs.items():
        yield f"  each costs {rate} {pool}"
    if limit.rolling:
        yield f"  window {limit.rolling}"
    elif quota.window_start and quota.window_end:
        yield f"  window from {instant(quota.window_start)} to {instant(quota.window_end)}"
    for source in limit.sources:
        sign = _SIGNS.get(source.kind, "-" if (source.units or 0) < 0 else "+")
        units = "unlimited" if source.units is None else f"{abs(Decimal(source.units)):f}"
        what = f"{source.kind.replace('_', ' ')} {source.name}".rstrip()
        what = f"prepaid {what}" if source.prepaid else what
        yield f"  {sign} {units}  {what}: {source.detail}{until(source.expires_at)}"
    for spender, amount in limit.spent_by:
        how = {"": "before the entries summed here", quota.dimension: "directly"}
        yield f"  {amount:f} spent {how.get(spender, f'on {spender}')}"
    if cap := limit.binding_cap:
        what = "budget on" if cap.is_budget else "cap"
        yield f"  the {what} {cap.dimension} binds: {cap.usable:f} can be used now"
    for each in limit.holds:
        yield f"  {each.quantity} reserved by {each.reservation_id}{until(each.reserved_until)}"
    if limit.unreported:
        yield f"  {limit.unreported:f} in lapsed leases, never reported and not billed"


def _entities(found: Explanation) -> Iterator[str]:
    for cap in found.entity_caps:
        limit = "unlimited" if cap.limit is None else f"limit {cap.limit}"
        budget = "" if cap.budget is None else f", budget {cap.budget}"
        yield from (
            "",
            f"{cap.dimension}: {limit}{budget} for each {cap.per}",
            f"  caps {cap.caps}",
        )
    if found.adjustments:
        yield from ("", "Budgets, and overrides for one entity:")
    for each in found.adjustments:
        value = "unlimited" if each.value is None else json.dumps(each.value)
        why = "" if each.kind is Kind.BUDGET else _why(each)
        yield f"  {each.name}{of(each.entity)}: {each.kind} {value}{why}"
    if found.has_more_adjustments:
        yield "  and more. ListEntities and ListOverrides page through them."


def _leases(found: Explanation) -> Iterator[str]:
    if found.leases:
        yield from ("", "Leases:")
    for each in found.leases:
        state = "never reported by" if each.lapsed else "leased to"
        yield (
            f"  {each.held} {each.dimension} {state} {each.holder}, which reported"
            f" {each.reported} and last renewed at {instant(each.renewed_at)}"
        )
        if each.postings:
            yield _postings(each.postings)
    if found.has_more_leases:
        yield "  and more."


def _postings(postings: Sequence[Posting]) -> str:
    return "    " + ", ".join(f"{p.amount:+f} {p.dimension}{of(p.entity)}" for p in postings)


def _why(override: Override) -> str:
    return f", by override: {reason_for(override)}{until(override.expires_at)}"
