"""The outbox's work for gateways: fetching after an event, replaying, and cancelling."""

from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass

from quotum.base.caller import Caller
from quotum.base.db.transactions import Database
from quotum.base.outbox.model import DONE, MAX_ATTEMPTS, Job, Result, Status
from quotum.base.repeating import surviving
from quotum.billing.gateways import inbox
from quotum.billing.gateways.answers import mark_inbox, take_in
from quotum.billing.gateways.apis import GatewayApi
from quotum.billing.gateways.recomputing import recompute
from quotum.billing.gateways.states import Obstacle
from quotum.billing.gateways.stripe.payments import is_payment
from quotum.billing.gateways.tombstones import is_buried
from quotum.plans.subscriptions import store
from quotum.plans.subscriptions.model import Gateway
from quotum.plans.subscriptions.model import Status as SubscriptionStatus

_NOT_OWED = Result(Status.DROPPED, "It has been paid or has ended, or the policy changed.")


@dataclass(frozen=True, slots=True)
class GatewayJobs:
    database: Database
    apis: Mapping[Gateway, GatewayApi]
    production: bool
    settle_now: Callable[[Caller, str], Awaitable[bool]]
    """Sends a tenant's metered usage to Stripe, and says whether all of it went."""

    async def refresh(self, job: Job) -> Result:
        gateway, subject, caller = Gateway(job.queue), job.payload["subject"], _caller(job)
        # Its tenant or price may have come just while it was being parked.
        await self._recompute_parked(caller, gateway, subject)
        if gateway in self.apis and await self._is_fetchable(caller, gateway, subject):
            return await self._fetch(caller, gateway, subject)
        return DONE

    async def replay(self, job: Job) -> Result:
        caller = _caller(job)
        async with self.database.writing(caller) as tx:
            # This pass does the work of those that wait behind it.
            await tx.execute(
                "DELETE FROM quotum.outbox WHERE id = ANY (ARRAY("
                "SELECT id FROM quotum.outbox WHERE status = 'pending' AND queue = :queue"
                " AND leased_by IS NULL AND (:plans OR payload -> 'plans' = 'false')"
                " FOR UPDATE SKIP LOCKED))",
                queue=job.queue,
                plans=job.payload["plans"],
            )
        async with self.database.reading(caller) as tx:
            subjects = await inbox.worth_replaying(tx, job.payload["plans"])
        result = DONE
        for gateway, subject in subjects:
            with surviving("replay parked events", gateway=gateway, subject=subject) as trouble:
                await self._recompute_parked(caller, gateway, subject, is_replay=True)
            if trouble:
                result = Result(Status.PENDING, trouble[0])
        return result

    async def cancel(self, job: Job) -> Result:
        gateway, subject = Gateway(job.payload["gateway"]), job.payload["subject"]
        caller = _caller(job)
        if not await self._is_to_be_cancelled(caller, gateway, subject):
            return _NOT_OWED
        if gateway not in self.apis:
            return Result(Status.PENDING, f"QUOTUM_{gateway.upper()}_API_KEY is not set.")
        # What is sent afterwards is on no invoice. The last attempt cancels even so.
        is_settled = gateway is not Gateway.STRIPE or await self.settle_now(caller, job.tenant_id)
        if not is_settled and job.failures + 1 < MAX_ATTEMPTS:
            return Result(Status.PENDING, "The tenant's usage has yet to reach Stripe.")
        # A payment whose event is late must not be answered with a cancellation.
        if (fetched := await self._fetch(caller, gateway, subject)) != DONE:
            return fetched
        if not await self._is_to_be_cancelled(caller, gateway, subject):
            return _NOT_OWED
        async with self.database.reading(caller) as tx:
            if Obstacle.UNKNOWN_STATUS in await inbox.obstacles(tx, gateway, subject):
                detail = f"{gateway.title()} reports a status that Quotum does not know."
                return Result(Status.PENDING, detail)
        await self.apis[gateway].cancel(subject)
        async with self.database.writing(caller) as tx:
            await inbox.ask_for_refresh(tx, gateway, subject)
        return DONE

    async def _is_to_be_cancelled(self, caller: Caller, gateway: Gateway, subject: str) -> bool:
        async with self.database.reading(caller) as tx:
            held = await store.stored_mirror(tx, gateway, subject)
            is_wanted = await tx.value("SELECT cancel_at_gateway FROM quotum.catalog")
        return bool(is_wanted and held and held.status is SubscriptionStatus.UNPAID)

    async def _is_fetchable(self, caller: Caller, gateway: Gateway, subject: str) -> bool:
        async with self.database.reading(caller) as tx:
            return not (is_payment(gateway, subject) or await is_buried(tx, gateway, subject))

    async def _recompute_parked(
        self, caller: Caller, gateway: Gateway, subject: str, *, is_replay: bool = False
    ) -> None:
        async with self.database.writing(caller) as tx:
            await inbox.take_turn(tx, gateway, subject)
            # A refund's snapshot may have missed a session that the sweep was just storing.
            is_due = is_replay or is_payment(gateway, subject)
            if is_due or await inbox.obstacles(tx, gateway, subject):
                recomputed = await recompute(
                    tx, gateway, subject, "replayed", production=self.production
                )
                if is_replay and recomputed.changed:
                    await inbox.ask_for_refresh(tx, gateway, subject)

    async def _fetch(self, caller: Caller, gateway: Gateway, subject: str) -> Result:
        api = self.apis[gateway]
        mark = await mark_inbox(self.database, caller)
        body = await api.subscription(subject)
        if body is None:
            return await self._missing(caller, gateway, subject)
        answer = api.read(body)
        answers = [answer, *await api.charges(answer)]
        async with self.database.writing(caller) as tx:
            if await take_in(tx, answers, mark, "fetched", production=self.production):
                return DONE
        return Result(Status.PENDING, "Newer word came while it was being fetched.")

    async def _missing(self, caller: Caller, gateway: Gateway, subject: str) -> Result:
        """A failure stays in view, and can be replayed once the key is the right account's."""
        async with self.database.reading(caller) as tx:
            held = await store.stored_mirror(tx, gateway, subject)
        is_over = held and (held.status.is_final or (held.cancel_at and held.cancel_is_final))
        detail = f"{gateway.title()} has no subscription {subject}. Check the key's account."
        return Result(Status.DROPPED if is_over else Status.FAILED, detail)


def _caller(job: Job) -> Caller:
    return Caller("worker", job.id)
