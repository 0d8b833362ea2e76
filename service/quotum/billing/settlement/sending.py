"""Sends batches to Stripe: a few at a time, and one at a time for each customer and meter."""

import asyncio
import random
import time
from functools import partial

from quotum.base.settings import Settings
from quotum.base.sweeps.progress import Progress
from quotum.billing.gateways.requests import GatewayFailure
from quotum.billing.gateways.stripe.meters import Meters, Reply, Verdict
from quotum.billing.settlement import claims
from quotum.billing.settlement.claims import Claim
from quotum.billing.settlement.model import State

WAITS_AFTER_NO_ANSWER_SECONDS = (0.25, 1)
WAITS_AFTER_RATE_LIMIT_SECONDS = (0.25, 0.5, 1, 2, 4)
# So many customers in a row is an outage, not something about them.
MAX_FAILURES_IN_A_ROW = 10
# A process that was frozen must not send what has since been held or voided.
CLAIM_LASTS_SECONDS = 600


class Sender:
    """Batches are claimed ahead and recorded behind, so that no send waits for the database."""

    def __init__(self, progress: Progress, meters: Meters, settings: Settings) -> None:
        self._progress = progress
        self._meters = meters
        self._settings = settings
        self._buffer: list[Claim] = []
        self._under_way: dict[tuple[str, str], asyncio.Task[None]] = {}
        self._ended: list[Claim] = []
        self._has_ended = asyncio.Event()
        self._troubled: set[tuple[str, str]] = set()
        self._failures_in_a_row = 0
        self._paused_until = 0.0
        self._error: BaseException | None = None

    async def run(self) -> None:
        """New batches go first, so that one that always fails cannot stand in their way."""
        try:
            for state in (State.PENDING, State.UNKNOWN):
                await self._send_all(state)
        finally:
            self._buffer.clear()
            for task in self._under_way.values():
                task.cancel()
        if self._error:
            raise self._error

    @property
    def _has_given_up(self) -> bool:
        return self._error is not None or self._failures_in_a_row >= MAX_FAILURES_IN_A_ROW

    async def _send_all(self, state: State) -> None:
        after, has_more, progress = 0, True, self._progress
        while has_more or self._buffer or self._under_way or self._ended:
            has_more &= not self._has_given_up
            room = self._settings.settlement_buffer - len(self._buffer) - len(self._under_way)
            if not (self._ended or (has_more and room)):
                if self._under_way:
                    self._has_ended.clear()
                    await self._has_ended.wait()
                continue
            ended, self._ended, claimed = self._ended, [], []
            async with progress.database.writing(progress.caller) as tx:
                await tx.keep_to_indexes()
                if has_more and room:
                    claimed = await claims.claim(tx, progress.run, state, after, room)
                    has_more = len(claimed) == room
                await claims.record(tx, progress, ended, self._settings.invoice_grace)
            after = claimed[-1].batch.sequence if claimed else after
            self._buffer += claimed
            self._start_sends()

    def _start_sends(self) -> None:
        for claim in list(self._buffer):
            if self._has_given_up or claim.lane in self._troubled:
                self._ended.append(claim)
            elif len(self._under_way) >= self._settings.settlement_senders:
                return
            elif claim.lane in self._under_way:
                continue
            else:
                self._under_way[claim.lane] = task = asyncio.create_task(self._send(claim))
                task.add_done_callback(partial(self._finish, claim))
            self._buffer.remove(claim)

    def _finish(self, claim: Claim, task: asyncio.Task[None]) -> None:
        del self._under_way[claim.lane]
        self._error = self._error or (None if task.cancelled() else task.exception())
        if claim.reply and claim.reply.verdict in (Verdict.ACCEPTED, Verdict.REJECTED):
            self._failures_in_a_row = 0
        else:
            self._troubled.add(claim.lane)
            self._failures_in_a_row += 1
        self._ended.append(claim)
        self._start_sends()
        self._has_ended.set()

    async def _send(self, claim: Claim) -> None:
        waits = {
            Verdict.UNKNOWN: iter(WAITS_AFTER_NO_ANSWER_SECONDS),
            Verdict.RATE_LIMITED: iter(WAITS_AFTER_RATE_LIMIT_SECONDS),
        }
        while True:
            while (pause := self._paused_until - time.monotonic()) > 0:
                await asyncio.sleep(pause)
            if self._has_given_up or time.monotonic() > claim.made_at + CLAIM_LASTS_SECONDS:
                return
            claim.reply = await self._attempt(claim)
            if (wait := next(waits.get(claim.reply.verdict, iter(())), None)) is None:
                return
            if claim.reply.verdict is Verdict.RATE_LIMITED:
                self._paused_until = max(self._paused_until, time.monotonic() + wait)
            await asyncio.sleep(wait * random.uniform(1, 1.25))

    async def _attempt(self, claim: Claim) -> Reply:
        batch, was_in_doubt, claim.is_in_doubt = claim.batch, claim.is_in_doubt, True
        try:
            reply = await self._meters.send(
                batch.event_name, batch.customer_id, batch.value, batch.stamped_at, batch.identifier
            )
        except GatewayFailure:
            claim.is_in_doubt = was_in_doubt
            raise
        claim.is_in_doubt = was_in_doubt or reply.verdict is Verdict.UNKNOWN
        return reply
