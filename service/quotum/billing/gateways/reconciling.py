"""Compares mirrors and purchases with what a gateway lists. Only its own word ends anything."""

from collections.abc import Awaitable, Sequence
from dataclasses import dataclass, field
from typing import Any

from quotum.accounts.events import log
from quotum.accounts.events.model import Event, EventType
from quotum.base.repeating import surviving
from quotum.base.sweeps.progress import Progress
from quotum.billing.gateways import inbox
from quotum.billing.gateways.answers import Mark, mark_inbox, take_in
from quotum.billing.gateways.apis import GatewayApi
from quotum.billing.gateways.owners import find_tenant
from quotum.billing.gateways.plans import PriceList
from quotum.billing.gateways.reports import GatewayEvent
from quotum.billing.gateways.requests import GatewayFailure
from quotum.billing.gateways.states import Obstacle, Recomputed
from quotum.billing.gateways.stripe import sessions
from quotum.billing.gateways.stripe.api import StripeApi
from quotum.billing.gateways.stripe.unit_prices import load_unit_prices, unit_price_differences
from quotum.billing.purchases.packs import has_packs
from quotum.plans.subscriptions import store
from quotum.plans.subscriptions.changes import differences
from quotum.plans.subscriptions.model import Gateway, Subscription

# With the key of another account every mirror is missing, and Stripe rations reads.
MAX_UNLISTED_FETCHES = 100
# Their charges are read even if they are paid up, since a listing does not show a refund.
MAX_SPOT_CHECKS = 2000
# After that many items in a row the gateway is away or its quota spent, and asking on does harm.
MAX_UNANSWERED = 5


@dataclass(slots=True)
class _Tally:
    selected: int = 0
    changed: int = 0
    failed: int = 0


@dataclass(slots=True)
class Reconciliation:
    progress: Progress
    gateway: Gateway
    api: GatewayApi
    production: bool
    _unlisted: dict[str, None] = field(default_factory=dict)
    """The live mirrors not yet seen, in random order."""
    _spot_checks: frozenset[str] = frozenset()
    _unanswered: list[GatewayFailure] = field(default_factory=list)

    async def run(self) -> None:
        database, caller = self.progress.database, self.progress.caller
        async with database.reading(caller) as tx:
            price_list = await PriceList.load(tx, self.production)
            live = await tx.values(
                "SELECT gateway_subscription_id FROM quotum.subscriptions"
                " WHERE gateway = :gateway AND ended_at IS NULL ORDER BY random()",
                gateway=self.gateway,
            )
        self._unlisted, self._spot_checks = dict.fromkeys(live), frozenset(live[:MAX_SPOT_CHECKS])
        mark = await mark_inbox(database, caller)
        async for page in self.api.subscriptions():
            await self._compare_page(page, mark, price_list)
            mark = await mark_inbox(database, caller)
        await self._look_for_the_unlisted(price_list)
        with surviving("compare prices", gateway=self.gateway) as trouble:
            self._report(await self.api.catalog_differences(price_list))
            if isinstance(self.api, StripeApi):
                async with database.reading(caller) as tx:
                    unit_prices = await load_unit_prices(tx, self.production)
                self._report(await unit_price_differences(self.api, unit_prices))
        self._report([f"The prices could not be compared. {cause}" for cause in trouble])
        if isinstance(self.api, StripeApi):
            await self._look_for_packs(self.api)

    async def _look_for_packs(self, stripe: StripeApi) -> None:
        database, caller = self.progress.database, self.progress.caller
        async with database.reading(caller) as tx:
            if not await has_packs(tx):
                return
            since = await sessions.look_back_to(tx)
        mark = await mark_inbox(database, caller)
        async for page in sessions.pack_sessions(stripe, since):
            tally = _Tally()
            try:
                for body in page:
                    work = self._compare_payment(stripe, body, mark, tally)
                    await self._attempt(str(body.get("id")), work, tally)
            finally:
                await self.progress.count(tally.selected, tally.changed, tally.failed)
            mark = await mark_inbox(database, caller)

    async def _compare_payment(
        self, stripe: StripeApi, body: Any, mark: Mark, tally: _Tally
    ) -> None:
        if not (answers := await sessions.read_payment(stripe, body)):
            return
        self._unanswered.clear()
        async with self.progress.database.writing(self.progress.caller) as tx:
            recomputed = await take_in(tx, answers, mark, "reconciled", production=self.production)
        if recomputed:
            tally.changed += bool(recomputed.changed)
            self._report_obstacles(body["id"], recomputed)

    async def _compare_page(self, bodies: Sequence[Any], mark: Mark, price_list: PriceList) -> None:
        tally = _Tally()
        try:
            for body in bodies:
                subject = str(body.get("id") if isinstance(body, dict) else None)
                self._unlisted.pop(subject, None)
                await self._attempt(subject, self._compare(body, mark, price_list, tally), tally)
        finally:
            await self.progress.count(tally.selected, tally.changed, tally.failed)

    async def _look_for_the_unlisted(self, price_list: PriceList) -> None:
        unlisted, tally = list(self._unlisted), _Tally()
        if len(unlisted) > MAX_UNLISTED_FETCHES:
            self.progress.report(
                f"{self.gateway.title()} does not list {len(unlisted)} mirrored subscriptions."
                " Check the key's account."
            )
        try:
            for subject in unlisted[:MAX_UNLISTED_FETCHES]:
                await self._attempt(subject, self._fetch(subject, price_list, tally), tally)
        finally:
            await self.progress.count(tally.selected, tally.changed, tally.failed)

    async def _attempt(self, subject: str, work: Awaitable[None], tally: _Tally) -> None:
        with surviving("reconcile a subscription", subject=subject) as trouble:
            try:
                await work
            except GatewayFailure as failure:
                if failure.may_pass or failure.is_refusal:
                    self._unanswered.append(failure)
                raise
        tally.selected += 1
        tally.failed += len(trouble)
        # An id that could not be read may hold what Postgres cannot store.
        self._report([f"{subject!a}: {cause}" for cause in trouble])
        if len(self._unanswered) >= MAX_UNANSWERED:
            raise self._unanswered[-1]

    async def _fetch(self, subject: str, price_list: PriceList, tally: _Tally) -> None:
        mark = await mark_inbox(self.progress.database, self.progress.caller)
        body = await self.api.subscription(subject)
        self._unanswered.clear()
        if body is None:
            self.progress.report(
                f"{self.gateway.title()} has no subscription {subject}. Its mirror was left alone."
            )
        else:
            await self._compare(body, mark, price_list, tally)

    async def _compare(self, body: Any, mark: Mark, price_list: PriceList, tally: _Tally) -> None:
        answer = self.api.read(body)
        subject, answers = answer.subject, [answer]
        is_live = self.api.is_worth_mirroring(answer, price_list)
        async with self.progress.database.reading(self.progress.caller) as tx:
            held = await store.stored_mirror(tx, self.gateway, subject)
            # A parked event would otherwise grant, one day, what has ended since.
            if not (held or is_live or await inbox.obstacles(tx, self.gateway, subject)):
                return
            has_tenant = held or await find_tenant(tx, self.gateway, subject, answers)
        if held and held.status.is_final:
            if is_live:
                name = self.gateway.title()
                self.progress.report(f"{subject} has ended in Quotum, but {name} still runs it.")
            return
        if has_tenant and (
            subject in self._spot_checks or self.api.needs_charges(answer, held, tx.now)
        ):
            answers += await self.api.charges(answer)
            self._unanswered.clear()
        tally.changed += await self._repair(answers, mark, held)
        self._report(self.api.price_differences(body, price_list))

    async def _repair(
        self, answers: Sequence[GatewayEvent], mark: Mark, before: Subscription | None
    ) -> bool:
        subject = answers[0].subject
        async with self.progress.database.writing(self.progress.caller) as tx:
            recomputed = await take_in(tx, answers, mark, "reconciled", production=self.production)
            if recomputed is None:
                return False  # An event overtook the listing, and has a fetch of its own.
            after = recomputed.changed and await store.stored_mirror(tx, self.gateway, subject)
            if after:
                await log.append(tx, _reconciled(before, after, recomputed.changed))
        self._report([f"{subject}: {words}" for _, words in recomputed.oddities])
        self._report_obstacles(subject, recomputed)
        return bool(after)

    def _report_obstacles(self, subject: str, recomputed: Recomputed) -> None:
        for obstacle in {v for v in recomputed.verdicts.values() if isinstance(v, Obstacle)}:
            self._report([f"{subject} is parked for {obstacle}."])

    def _report(self, findings: Sequence[str]) -> None:
        for finding in findings:
            self.progress.report(finding)


def _reconciled(before: Subscription | None, after: Subscription, fields: list[str]) -> Event:
    values = differences(before, after)["changes"] if before else {}
    return Event(
        EventType.SUBSCRIPTION_RECONCILED,
        after.tenant_id,
        after.id,
        before.status if before else None,
        after.status,
        "the gateway's listing differed" if before else "the gateway's listing had it",
        {"plan": after.plan, "fields": fields, "changes": values},
    )
