"""Takes in what a gateway answered when asked. An answer outranks all that was known before."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime
from typing import NewType

from quotum.base.caller import Caller
from quotum.base.db.transactions import Database, Transaction
from quotum.billing.gateways import inbox
from quotum.billing.gateways.recomputing import recompute
from quotum.billing.gateways.reports import Charge, GatewayEvent, Source
from quotum.billing.gateways.states import Obstacle, Recomputed
from quotum.billing.gateways.tombstones import concerns_the_erased, forget

Mark = NewType("Mark", int)
"""How far the inbox reached just before the gateway was asked."""


async def mark_inbox(database: Database, caller: Caller) -> Mark:
    async with database.reading(caller) as tx:
        return Mark(
            await tx.value(
                "SELECT CASE WHEN is_called THEN last_value ELSE 0 END"
                " FROM quotum.gateway_events_sequence_seq"
            )
        )


async def take_in(
    tx: Transaction,
    answers: Sequence[GatewayEvent],
    mark: Mark,
    reason: str,
    *,
    production: bool,
    is_import: bool = False,
) -> Recomputed | None:
    """All the answers have one subject. None if newer word of it may have come since."""
    gateway, subject = answers[0].gateway, answers[0].subject
    await inbox.take_turn(tx, gateway, subject)
    stored = await inbox.history(tx, gateway, subject)
    if any(each.sequence > mark for each in stored):
        return None
    history, news = [each.event for each in stored], dated_news(answers, stored, mark, tx.now)
    # Recomputing would blank an answer's row, but not its id, which names the subscription.
    if news and await concerns_the_erased(tx, gateway, subject, [*history, *news]):
        await forget(tx, gateway, subject)
        return Recomputed({})
    for answer in news:
        await inbox.add(tx, answer)
    return await recompute(tx, gateway, subject, reason, production=production, is_import=is_import)


def dated_news(
    answers: Sequence[GatewayEvent], stored: Sequence[inbox.StoredEvent], mark: Mark, now: datetime
) -> list[GatewayEvent]:
    """Those that add something to the history, with the ids and the time that put them last."""
    history = [each.event for each in stored]
    is_awaited = any(each.parked_for is Obstacle.NEEDS_FETCH for each in stored)
    news = [each for each in answers if is_awaited or _is_news(each, history)]
    as_of = max([now, *(each.as_of for each in history)])
    return [
        replace(answer, id=f"fetch_{mark:019}_{answers[0].subject}_{place}", as_of=as_of)
        for place, answer in enumerate(news)
    ]


def _is_news(answer: GatewayEvent, history: Sequence[GatewayEvent]) -> bool:
    """Storing what is known already would make the inbox grow with every listing."""
    alike = [each for each in history if _topic(each) == _topic(answer)]
    if not alike:
        return True
    last = max(alike, key=lambda each: (each.as_of, each.source is Source.FETCH, each.id))
    rivals = [last] if last.source is Source.FETCH else [e for e in alike if e.as_of == last.as_of]
    return any(_contents(each) != _contents(answer) for each in rivals)


def _topic(event: GatewayEvent) -> object:
    return event.report.id if isinstance(event.report, Charge) else type(event.report)


def _contents(event: GatewayEvent) -> object:
    assert event.report
    return event.named_tenant, event.report.model_dump(exclude={"overdue_since"})
