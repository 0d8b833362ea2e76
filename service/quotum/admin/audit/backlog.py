"""Work that should have left the database, or been applied, and has not."""

from datetime import timedelta

from quotum.admin.audit.checks import Concern, Flaws
from quotum.admin.audit.model import P1, P2, Flaw, NotApplicable
from quotum.admin.audit.site import CALLER, Site
from quotum.admin.audit.sweeps import in_words
from quotum.base.outbox import store as outbox
from quotum.base.outbox.model import DELIVERIES
from quotum.billing.settlement import store as batches
from quotum.billing.settlement.model import State
from quotum.billing.settlement.verifying import Verification

OLD_JOB = timedelta(minutes=15)
OLD_USAGE = timedelta(hours=1)
USAGE_COMPARED = timedelta(days=31)

_PARKED = """
    SELECT gateway, parked_for, count(*), min(received_at), min(id) AS example
    FROM quotum.gateway_events WHERE outcome = 'parked' GROUP BY 1, 2 ORDER BY 1, 2
"""
_FAILED = """
    SELECT kind, queue, count(*), (array_agg(detail ORDER BY sequence DESC))[1] AS detail
    FROM quotum.outbox WHERE status = 'failed' AND (kind = ANY (:deliveries)) = :are_deliveries
    GROUP BY 1, 2 ORDER BY 1, 2
"""


@Concern(
    id="backlog.parked_events",
    priority=P1,
    effort="medium",
    expects="No gateway event is parked",
    problem="Gateway events are parked",
    location="`GatewayService/ListParkedEvents`, or the console's parked events",
    impact="Someone may have paid and not got the plan, or stopped paying and kept it.",
    advice="Create the tenant, or add the price to the catalog. A worker then applies the events."
    " Dismiss those that are not Quotum's business with `GatewayService/DismissParkedEvent`.",
)
async def parked_events(site: Site) -> Flaws:
    for row in await site.rows(_PARKED):
        yield Flaw(
            f"{row['count']} from {row['gateway'].title()} parked for {row['parked_for']} since"
            f" {row['min']:%Y-%m-%d %H:%M} UTC, such as {row['example']!r}.",
            stands_for=row["count"],
        )


@Concern(
    id="backlog.outbox",
    priority=P1,
    expects="No job has long been due",
    problem="The outbox is not being worked off",
    location="`quotum.outbox`",
    impact="Webhooks, e-mails and calls to the gateways are late.",
    advice="Start `quotum worker`, or more of them, and read their logs.",
)
async def old_jobs(site: Site) -> Flaws:
    async with site.data.reading() as tx:
        measures = await outbox.measure(tx)
    for kind, row in sorted(measures.items()):
        if (age := timedelta(seconds=row["age_seconds"])) > OLD_JOB:
            yield Flaw(f"{kind}: {row['depth']} pending, and one has been due for {in_words(age)}.")


@Concern(
    id="backlog.failed_deliveries",
    priority=P2,
    expects="No webhook or e-mail was given up",
    problem="Deliveries have failed",
    location="`quotum delivery list --status failed`",
    impact="Partners or tenants were never told of something.",
    advice="Mend the endpoint or the mail server, and replay them.",
    verify="quotum delivery list --status failed",
)
def failed_deliveries(site: Site) -> Flaws:
    return _failed(site, are_deliveries=True)


@Concern(
    id="backlog.failed_jobs",
    priority=P1,
    effort="medium",
    expects="No call to a gateway was given up",
    problem="Calls to a gateway have failed for good",
    location="`SELECT * FROM quotum.outbox WHERE status = 'failed'`",
    impact="A cancellation or a void may not have reached the gateway, which goes on charging.",
    advice="Check the gateway's key, and replay them.",
)
def failed_jobs(site: Site) -> Flaws:
    return _failed(site, are_deliveries=False)


async def _failed(site: Site, are_deliveries: bool) -> Flaws:
    for row in await site.rows(_FAILED, deliveries=DELIVERIES, are_deliveries=are_deliveries):
        yield Flaw(
            f"{row['kind']}: {row['count']} failed for {row['queue']}. {row['detail']}".strip(),
            "quotum delivery replay --failed",
            row["count"],
        )


@Concern(
    id="backlog.unsettled_usage",
    priority=P1,
    effort="medium",
    expects="Metered usage reaches Stripe within the hour",
    problem="Metered usage is not settled",
    location="`quotum settlement list`",
    impact="It misses its invoice, and Stripe takes none that is older than 35 days.",
    advice="Do what each batch's reason asks, then `quotum settlement retry ID` or `void ID`.",
)
async def unsettled_usage(site: Site) -> Flaws:
    async with site.data.reading() as tx:
        measure = await batches.measure(tx)
    for state in (State.FAILED, State.HELD, State.WAITING):
        if count := measure["batches"].get(state):
            yield Flaw(
                f"Cost batches that are {state}: {count}.",
                f"quotum settlement list --state {state}",
                count,
            )
    if (age := timedelta(seconds=measure["age_seconds"])) > OLD_USAGE:
        yield Flaw(
            f"The oldest usage that Stripe lacks is up to {in_words(age)} old.",
            "quotum sweep settlement --wait",
        )


@Concern(
    id="backlog.batches",
    priority=P1,
    effort="medium",
    expects="The last 31 days' cost batches hold what the ledger has",
    problem="Cost batches differ from the ledger",
    location="`quotum.cost_batches` and `quotum.ledger`",
    impact="Tenants are invoiced for more or less than they used.",
    advice="Run `quotum settlement verify --tenant ID` for each, and correct the invoice by hand.",
    verify="quotum settlement verify",
)
async def batched_usage(site: Site) -> Flaws:
    async for words in (await _verification(site)).ledger():
        yield Flaw(words)


@Concern(
    id="backlog.prepaid_usage",
    priority=P1,
    effort="medium",
    expects="The last 31 days' cost batches report no prepaid unit",
    problem="Cost batches do not leave out what was prepaid",
    location="`prepaid` in `quotum.cost_batches` and `quotum.postings`",
    impact="Tenants are invoiced for units that they have already paid for.",
    advice="Find the batches with `quotum settlement list --tenant ID`. Void them within a day of"
    " their sending, or else correct the invoice by hand.",
    verify="quotum settlement verify",
)
async def prepaid_usage(site: Site) -> Flaws:
    async for words in (await _verification(site)).prepaid():
        yield Flaw(words)


@Concern(
    id="backlog.uninvoiced_usage",
    priority=P1,
    effort="medium",
    expects="The last 31 days' usage went to customers with a live metered subscription",
    problem="Usage is not on its payer's invoice",
    location="`quotum.cost_batches` and `quotum.stripe_items`",
    impact="It reads as settled, but nobody is charged for it, or the wrong customer is.",
    advice="Void each batch and retry it, within a day of its sending. Later, bill it by hand and"
    " void it.",
    verify="quotum settlement verify",
)
async def uninvoiced_usage(site: Site) -> Flaws:
    async for words in (await _verification(site)).payers():
        yield Flaw(words)


async def _verification(site: Site) -> Verification:
    async with site.data.reading() as tx:
        if not await tx.value("SELECT EXISTS (TABLE quotum.meters)"):
            raise NotApplicable("No dimension is metered.")
    return Verification(site.data, CALLER, tx.now - USAGE_COMPARED, tx.now, "", site.advance)


CHECKS = (
    parked_events,
    old_jobs,
    failed_deliveries,
    failed_jobs,
    unsettled_usage,
    batched_usage,
    prepaid_usage,
    uninvoiced_usage,
)
