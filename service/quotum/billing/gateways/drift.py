"""Tells where the mirrors differ from a gateway, as reconciling would find, and changes nothing."""

from collections.abc import AsyncIterator, Callable, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from typing import Any

from quotum.base.caller import Caller
from quotum.base.db.transactions import Database, Transaction
from quotum.base.errors import Invalid
from quotum.billing.gateways import inbox
from quotum.billing.gateways.answers import Mark, dated_news, mark_inbox
from quotum.billing.gateways.apis import GatewayApi
from quotum.billing.gateways.mirror import as_reported
from quotum.billing.gateways.plans import PriceList
from quotum.billing.gateways.recomputing import as_imported, read_history
from quotum.billing.gateways.reconciling import MAX_UNLISTED_FETCHES
from quotum.billing.gateways.reports import GatewayEvent
from quotum.billing.gateways.tombstones import concerns_the_erased
from quotum.plans.subscriptions import store
from quotum.plans.subscriptions.changes import Change
from quotum.plans.subscriptions.model import Gateway, Subscription

# Their charges are read even if they are paid up, since a listing does not show a refund.
SPOT_CHECKS = 50

_COMPARED = (
    "status",
    "plan",
    "quantity",
    "add_ons",
    "billing_interval",
    "trial_ends_at",
    "cancel_at",
)


class Mismatch(Enum):
    MIRROR = auto()
    PRICE = auto()


Found = tuple[Mismatch, str]


@dataclass(frozen=True, slots=True)
class Drift:
    database: Database
    caller: Caller
    gateway: Gateway
    api: GatewayApi
    production: bool
    advance: Callable[[int], None]

    async def mismatches(self) -> AsyncIterator[Found]:
        async with self.database.reading(self.caller) as tx:
            price_list = await PriceList.load(tx, self.production)
            live = await tx.values(
                "SELECT gateway_subscription_id FROM quotum.subscriptions"
                " WHERE gateway = :gateway AND ended_at IS NULL ORDER BY random()",
                gateway=self.gateway,
            )
        unlisted, spot_checks = set(live), frozenset(live[:SPOT_CHECKS])
        mark = await mark_inbox(self.database, self.caller)
        async for page in self.api.subscriptions():
            unlisted -= {str(body.get("id")) for body in page if isinstance(body, dict)}
            for found in await self._compare(page, mark, price_list, spot_checks):
                yield found
            self.advance(len(page))
            mark = await mark_inbox(self.database, self.caller)
        for place, subject in enumerate(sorted(unlisted)):
            # A listing can skip one that moves between its pages.
            body = await self.api.subscription(subject) if place < MAX_UNLISTED_FETCHES else None
            if body is None:
                yield Mismatch.MIRROR, f"{subject!r} is live in Quotum, and {self._name} lacks it."
            else:
                for found in await self._compare([body], mark, price_list, spot_checks):
                    yield found

    @property
    def _name(self) -> str:
        return self.gateway.title()

    async def _compare(
        self, bodies: Sequence[Any], mark: Mark, price_list: PriceList, spot_checks: frozenset[str]
    ) -> list[Found]:
        found: list[Found] = []
        answers: dict[str, list[GatewayEvent]] = {}
        for body in bodies:
            try:
                answer = self.api.read(body)
                is_live = self.api.is_worth_mirroring(answer, price_list)
                prices = self.api.price_differences(body, price_list) if is_live else []
            except Invalid as error:
                found.append((Mismatch.MIRROR, f"One of {self._name}'s cannot be read. {error}"))
            else:
                answers[answer.subject] = [answer]
                found += [(Mismatch.PRICE, f"{answer.subject!r}: {words}") for words in prices]

        # The charges are read between two transactions, since none may wait for the network.
        async with self.database.reading(self.caller) as tx:
            held = {each: await store.stored_mirror(tx, self.gateway, each) for each in answers}
        for subject, mirror in held.items():
            answer = answers[subject][0]
            if (mirror and not mirror.status.is_final) and (
                subject in spot_checks or self.api.needs_charges(answer, mirror, tx.now)
            ):
                answers[subject] += await self.api.charges(answer)

        async with self.database.reading(self.caller) as tx:
            for subject, told in answers.items():
                if words := await self._difference(tx, told, held[subject], mark, price_list):
                    found.append((Mismatch.MIRROR, f"{subject!r} {words}."))
        return found

    async def _difference(
        self,
        tx: Transaction,
        answers: Sequence[GatewayEvent],
        held: Subscription | None,
        mark: Mark,
        price_list: PriceList,
    ) -> str | None:
        subject = answers[0].subject
        is_mirrored = held and not held.status.is_final
        if not (is_mirrored or self.api.is_worth_mirroring(answers[0], price_list)):
            return None
        stored = await inbox.history(tx, self.gateway, subject)
        if any(each.sequence > mark for each in stored):
            return None  # An event overtook the listing.
        history = [each.event for each in stored]
        if held is None:
            if await concerns_the_erased(tx, self.gateway, subject, [*history, *answers]):
                return None
            return f"is live at {self._name}, and no tenant has it"
        if not is_mirrored:
            return (
                f"of tenant {held.tenant_id!r} has ended in Quotum, but {self._name} still runs it"
            )

        news = dated_news(answers, stored, mark, tx.now)
        if held.gateway_status is None:
            news.append(as_imported(held, self.gateway, subject, tx.now))
        undecided = [each.id for each in news]
        reading = await read_history(
            tx, self.gateway, held.tenant_id, history + news, undecided, held, price_list
        )
        if reading.state is None:
            return f"of tenant {held.tenant_id!r} stands for no plan or status that Quotum knows"
        ours = Change.caught_up(held, tx.now).after
        theirs = await as_reported(tx, ours, reading.state, price_list)
        if ours.status.is_final and theirs.status.is_final:
            return None
        differences = [
            f"{name} is {getattr(ours, name)}, not {getattr(theirs, name)}"
            for name in _COMPARED
            if getattr(ours, name) != getattr(theirs, name)
        ]
        return f"of tenant {held.tenant_id!r}: {'; '.join(differences)}" if differences else None
