"""Whether everyone who paid for a pack has its grants."""

from sqlalchemy import RowMapping

from quotum.admin.audit.checks import Concern, Flaws
from quotum.admin.audit.model import P1, Flaw
from quotum.admin.audit.site import IN_PAGE, Site
from quotum.billing.gateways import inbox
from quotum.billing.gateways.apis import stripe_among
from quotum.billing.gateways.stripe import sessions
from quotum.billing.gateways.stripe.payments import order_in
from quotum.billing.gateways.tombstones import concerns_the_erased
from quotum.billing.purchases.packs import has_packs

# A dimension that leaves the catalog takes its ended grants along.
_UNGRANTED = f"""
    SELECT tenant_id, session_id, pack, format('its grant of %s is gone', key) AS fault
    FROM quotum.purchases, jsonb_each_text(grant_ids)
    WHERE {IN_PAGE} AND key IN (SELECT id FROM quotum.dimensions) AND NOT EXISTS (
        SELECT FROM quotum.grants
        WHERE (tenant_id, id, dimension) = (purchases.tenant_id, value, key) AND prepaid
    )
    UNION
    SELECT tenant_id, ordered.session_id, ordered.pack,
        coalesce('it is parked for ' || parked_for, 'its purchase is gone')
    FROM quotum.gateway_events,
        jsonb_to_record(nullif(report -> 'order', 'null'))
            AS ordered (session_id text, pack text, is_paid boolean)
    WHERE {IN_PAGE} AND is_paid AND outcome <> 'ignored'
        AND NOT EXISTS (SELECT FROM quotum.purchases WHERE session_id = ordered.session_id)
"""


@Concern(
    id="purchases.granted",
    priority=P1,
    effort="medium",
    expects="Every paid pack has its grants",
    problem="Packs were paid for and not granted",
    location="`quotum.purchases` and `quotum.grants`, and the Checkout Sessions at Stripe",
    impact="Customers have paid for units that they cannot use.",
    advice=(
        "See to the parked events, and run `quotum sweep reconcile --wait` for those that never"
        " came. Restore from a backup the rows that were deleted by hand."
    ),
)
async def granted(site: Site) -> Flaws:
    def describe(row: RowMapping) -> Flaw:
        whose = f"Tenant {row['tenant_id']!r}" if row["tenant_id"] else "An unknown tenant"
        return Flaw(f"{whose} paid for {row['pack']!r} in {row['session_id']}, and {row['fault']}.")

    async for flaw in site.by_tenant(_UNGRANTED, describe):
        yield flaw
    async for flaw in _unheard_of(site):
        yield flaw


async def _unheard_of(site: Site) -> Flaws:
    async with site.data.reading() as tx:
        since, is_selling = await sessions.look_back_to(tx), await has_packs(tx)
    stripe = stripe_among(site.apis)
    if not (stripe and is_selling):
        return
    async for page in sessions.pack_sessions(stripe, since):
        paid = [
            answers[0] for body in page if (answers := await sessions.read_payment(stripe, body))
        ]
        lost = []
        async with site.data.reading() as tx:
            for session in paid:
                stored = await inbox.history(tx, session.gateway, session.subject)
                if not (
                    any((told := order_in(each.event)) and told.is_paid for each in stored)
                    or await concerns_the_erased(tx, session.gateway, session.subject, [session])
                ):
                    lost.append(order_in(session))
        for order in filter(None, lost):
            yield Flaw(
                f"{order.session_id} paid for {order.pack!r}, and no event has told of that.",
                "quotum sweep reconcile --wait",
            )
        site.advance(len(page))


CHECKS = (granted,)
