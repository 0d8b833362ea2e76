"""Whether subscriptions have kept up with the clock and with the gateways."""

from sqlalchemy import RowMapping

from quotum.admin.audit.checks import Check, Concern, Flaws
from quotum.admin.audit.model import P1, Flaw, Tally
from quotum.admin.audit.site import CALLER, IN_PAGE, Site
from quotum.billing.gateways.drift import Drift, Mismatch
from quotum.plans.subscriptions.model import Gateway

# The sweeps that record deadlines have had four turns by then.
_STUCK = f"""
    SELECT tenant_id, id, status, cause, due_at FROM quotum.subscriptions AS held, LATERAL (
        SELECT cause, due_at FROM quotum.deadlines(held)
        WHERE due_at < CAST(:now AS timestamptz) - interval '1 hour'
        ORDER BY due_at, precedence LIMIT 1
    ) AS passed
    WHERE {IN_PAGE} AND ended_at IS NULL
"""


async def mismatches(site: Site, gateway: Gateway, kind: Mismatch) -> Flaws:
    """Gateways ration reads, so two checks share one listing, and any failure that ended it."""

    async def compare() -> tuple[dict[Mismatch, Tally], Exception | None]:
        found = {each: Tally() for each in Mismatch}
        drift = Drift(site.data, CALLER, gateway, api, site.settings.is_production, site.advance)
        try:
            async for mismatch, words in drift.mismatches():
                found[mismatch].add(Flaw(words))
        except Exception as failure:
            return found, failure
        return found, None

    api = await site.gateway(gateway)
    found, failure = await site.once(gateway, compare)
    for flaw in found[kind].flaws:
        yield flaw
    if failure:
        raise failure


@Concern(
    id="subscriptions.stuck",
    priority=P1,
    expects="No subscription is stuck past a deadline",
    problem="Subscriptions are stuck past a deadline",
    location="`quotum.subscriptions`",
    impact="Their rights ended on time, but no billing event or webhook has told anyone.",
    advice="Run the sweep that records deadlines. If items fail, its findings name the cause.",
)
def stuck(site: Site) -> Flaws:
    def describe(row: RowMapping) -> Flaw:
        return Flaw(
            f"Tenant {row['tenant_id']!r}: {row['id']} is still {row['status']}, though"
            f" {row['cause']} fell at {row['due_at']:%Y-%m-%d %H:%M} UTC.",
            f"quotum sweep {'trial-expiry' if row['status'] == 'trialing' else 'downgrade'} --wait",
        )

    return site.by_tenant(_STUCK, describe)


def _mirrors(gateway: Gateway) -> Check:
    name = gateway.title()

    @Concern(
        id=f"subscriptions.{gateway}",
        priority=P1,
        confidence="medium",
        expects=f"Subscriptions are as {name} has them",
        problem=f"Subscriptions differ from {name}'s",
        location=f"`quotum.subscriptions`, and the subscriptions in the {name} account",
        impact="Tenants have a plan that they do not pay for, or lack one that they do.",
        advice=(
            "Run `quotum sweep reconcile --wait`, and see why events are not arriving. A change of"
            " the last few seconds may only be on its way."
        ),
    )
    def search(site: Site) -> Flaws:
        return mismatches(site, gateway, Mismatch.MIRROR)

    return search


CHECKS = (stuck, *map(_mirrors, Gateway))
