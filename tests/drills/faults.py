"""Each fault strikes, lasts a while, and calls `over()` when it begins to be put right."""

import asyncio
import json
import time
from collections import Counter
from contextlib import ExitStack, suppress

import grpc
from redis.asyncio import Redis

from quotum.dev.cluster import DATABASE, RUNTIME
from tests.drills import flood, plans
from tests.drills.checker import RECALL_SECONDS, TERM_SECONDS
from tests.drills.holders import SLOW, STEADY, holding
from tests.drills.journal import Outcome
from tests.drills.recovery import until_all_answer
from tests.drills.sending import ATTEMPT_SECONDS, RETRY_SECONDS
from tests.drills.stack import POOLED
from tests.drills.switch import AFTER, BEFORE, DECISION, OTHER_WRITE
from tests.drills.waiting import until, waiting_for
from tests.support.pgbouncer import pooling

# Past the three seconds after which a frozen replica loses its gates.
SHORTEST_FREEZE_SECONDS = 3.5
CUTS_OF_EACH_KIND = 5
NOISY_READERS_EACH = 12
DECIDED_IN_A_FULL_RUN = 1_000_000

_QUEUE = "quotum:sweeps"
_HAVE_SUCCEEDED = "SELECT bool_and(status = 'succeeded') FROM quotum.sweep_runs WHERE id = ANY ($1)"
_END_SESSIONS = "SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE usename = $1"
_SENDING_RUN = "SELECT sending_run FROM quotum.settlement"
_HAS_WAITING_COMMIT = "SELECT count(*) > 0 FROM pg_stat_activity WHERE wait_event = 'SyncRep'"
_TURN = "SELECT (sending_run, sending_start) FROM quotum.settlement"


async def none(drill):
    await drill.last()


async def kill_server(drill):
    for server in drill.victims(drill.stack.servers):
        await _kill_and_restart(drill, server)


async def freeze_server(drill):
    for server in drill.victims(drill.stack.servers):
        with server.frozen():
            await drill.last(at_least=SHORTEST_FREEZE_SECONDS)


async def kill_worker(drill):
    with drill.stack.partners.holding_answers():
        sender, *others = await _workers_at_work(drill)
        await sender.kill()
    await drill.last()
    drill.over()
    await sender.start()
    for worker in others:
        await _kill_and_restart(drill, worker)


async def freeze_worker(drill):
    """Until its sweep has been taken over, so that it wakes up to leases that it has lost."""
    postgres = drill.stack.postgres
    with ExitStack() as frozen:
        with drill.stack.partners.holding_answers():
            sender, *others = await _workers_at_work(drill)
            frozen.enter_context(sender.frozen())
        turn = await postgres.value(_TURN)

        async def is_taken_over():
            return await postgres.value(_TURN) != turn

        await until("the other worker to take over", is_taken_over, 0.25)
    for worker in others:
        with worker.frozen():
            await drill.last()


async def fail_partners(drill):
    partners = drill.stack.partners
    sent = partners.stripe.meters.sent
    before = len(sent)

    def has_claimed_anew():
        """A sweep sends a batch three times before it lets go of it."""
        return max(Counter(sent[before:]).values(), default=0) > 3

    with partners.failing():
        await drill.last()
        await until("a webhook to fail", lambda: partners.turned_away)
        await until("a batch to be sent again", has_claimed_anew)


async def kill_redis(drill):
    await _kill_and_restart(drill, drill.stack.redis)


async def freeze_redis(drill):
    with drill.stack.redis.frozen():
        await drill.last(at_least=SHORTEST_FREEZE_SECONDS)


async def wipe_redis(drill):
    """Until a message has gone that no worker had fetched. Its sweep must run all the same."""
    end, lost = time.monotonic() + drill.seconds, set()
    async with Redis.from_url(drill.stack.redis_url) as redis:

        async def has_lost_some():
            at_once = redis.pipeline().lrange(_QUEUE, 0, -1).hgetall(f"{_QUEUE}.msgs").flushall()
            waiting, messages, *_ = await at_once.script_flush().execute()
            lost.update(json.loads(messages[each])["args"][0] for each in waiting)
            return lost and time.monotonic() > end

        await until("a message to be lost", has_lost_some, 0.005)
    drill.over()
    await until(
        "the lost messages' sweeps", lambda: drill.stack.postgres.value(_HAVE_SUCCEEDED, lost), 0.1
    )
    drill.note = f"the messages of {len(lost)} sweeps were lost, and each of those sweeps ran"


async def crash_postgres(drill):
    await _kill_and_restart(drill, drill.stack.postgres.primary)


async def freeze_postgres(drill):
    with drill.stack.postgres.primary.frozen():
        await drill.last()


async def crash_standby(drill):
    await _kill_and_restart(drill, drill.stack.postgres.standby)


async def read_only(drill):
    """As when a provider finds the disk full. Sessions begun meanwhile stay read-only for good."""
    async with drill.stack.postgres.connected() as connection:
        await connection.execute(
            f"ALTER DATABASE {DATABASE} SET default_transaction_read_only = on"
        )
        await connection.execute(_END_SESSIONS, RUNTIME)
        await asyncio.gather(drill.last(), until_all_answer(drill.stack, 503))
        await connection.execute(f"ALTER DATABASE {DATABASE} RESET default_transaction_read_only")


async def standby_at_address(drill):
    """Afterwards nobody closes the connections that were made to the standby."""
    stack = drill.stack
    stack.switch.port = stack.postgres.standby.port.number
    stack.switch.hang_up()
    await asyncio.gather(drill.last(), until_all_answer(stack, 503))
    stack.point_at_primary()


async def restart_pooler(drill):
    """One server and one worker move behind PgBouncer, and must recover while they are there."""
    stack, switch = drill.stack, drill.stack.switch
    async with pooling(stack.postgres.url(RUNTIME)) as pooler:
        stack.keeper.adopt(pooler.pid)
        switch.detour = pooler.port
        switch.hang_up()
        await drill.until_recovered()
        pooler.stop()
        await asyncio.gather(drill.last(), until_all_answer(stack, 503, POOLED))
        drill.over()
        await pooler.start()
        stack.keeper.adopt(pooler.pid)
        await drill.until_back()
        switch.detour = None


async def failover(drill, *, is_silent=False, while_cut_off=None):
    """The standby is cut off first, so that the primary dies with commits that only it has."""
    stack, postgres = drill.stack, drill.stack.postgres
    await postgres.cut_off_standby()
    if while_cut_off:
        await while_cut_off()
    else:
        await until("a commit to wait for the standby", lambda: postgres.value(_HAS_WAITING_COMMIT))
    if is_silent:
        stack.switch.fall_silent()
    await postgres.primary.destroy()
    drill.over()
    await postgres.promote_standby()
    stack.point_at_primary()
    await postgres.add_standby()


async def silent_failover(drill):
    await failover(drill, is_silent=True)


async def restore_backup(drill):
    stack, postgres = drill.stack, drill.stack.postgres
    archive = await postgres.start_archive()
    backup = await postgres.back_up("--wal-method=none")
    await drill.last()
    await drill.acknowledged(50)  # Only the archived log will have these.
    await postgres.primary.destroy()
    await asyncio.gather(postgres.standby.destroy(), archive.kill())
    drill.over()
    await postgres.restore(backup, archive)
    stack.point_at_primary()
    await postgres.add_standby()


async def cut_before_commit(drill):
    await _cut_commits(drill, BEFORE)


async def cut_after_commit(drill):
    await _cut_commits(drill, AFTER)


async def long_transaction(drill):
    async with (
        drill.stack.postgres.connected() as connection,
        connection.transaction(isolation="serializable"),
    ):
        await connection.execute("SELECT pg_current_xact_id()")
        for table in ("tenants", "counters", "ledger", "decisions", "outbox", "cost_batches"):
            await connection.execute(f"SELECT count(*) FROM quotum.{table}")
        await drill.last(times=2)
        await drill.acknowledged(200)


async def noisy_neighbour(drill):
    """Its rows are locked by hand, while its batches and reads pile up."""
    noisy, is_over = await drill.new_flood("noisy", tenants=1), False
    tenant, servers = f"{drill.name}-noisy0", drill.load.sender.servers

    async def keep_reading(api):
        while not is_over:
            with suppress(grpc.aio.AioRpcError):
                await api.GetEntitlements(ATTEMPT_SECONDS, tenant_id=tenant)
            await asyncio.sleep(RETRY_SECONDS)

    async with asyncio.TaskGroup() as tasks, drill.stack.postgres.connected() as connection:
        tasks.create_task(noisy.keep_busy(lambda: is_over))
        for api in servers * NOISY_READERS_EACH:
            tasks.create_task(keep_reading(api))
        await until("the neighbour to be answered", lambda: noisy.answered)
        async with connection.transaction():
            for rows in ("tenants WHERE id", "counters WHERE tenant_id"):
                await connection.execute(f"SELECT FROM quotum.{rows} = $1 FOR UPDATE", tenant)
            await asyncio.gather(drill.last(), drill.acknowledged(200))
        drill.over()
        before = noisy.answered
        await until("the neighbour to be answered again", lambda: noisy.answered > before)
        is_over = True


async def flat_out(drill):
    """Until a million requests have been decided since the run began."""
    water = await drill.new_flood("flood")
    while drill.answered() < DECIDED_IN_A_FULL_RUN:
        step = water.answered + 40 * flood.BATCH
        async with waiting_for("batches to be decided"):
            await water.keep_busy(lambda step=step: water.answered >= step)


async def overload(drill):
    water = await drill.new_flood("flood")
    # A stall while the peak is measured makes the flood too small.
    async with waiting_for("a server to be full"):
        while not water.has_been_refused():
            offered = await water.offer(flood.TIMES * await water.measure_peak(), drill.seconds)
    drill.note = f"{offered * flood.BATCH:,.0f} requests a second were offered"


async def racing_holders(drill):
    async with holding(drill):
        drill.over()


async def kill_holders(drill):
    async with holding(drill) as holders:
        drill.race.were_killed = True
        await asyncio.gather(*(each.kill() for each in holders.programs))
        await drill.last()
        await holders.age_leases()
        drill.over()
        await holders.start()
        await holders.until_leasing()


async def freeze_holders(drill):
    """They wake up to leases that have lapsed, with uses that they have yet to report."""
    async with holding(drill) as holders:
        with ExitStack() as frozen:
            for program in holders.programs:
                frozen.enter_context(program.frozen())
            await drill.last(at_least=TERM_SECONDS)
            await holders.age_leases()
        drill.over()
        await holders.until_leasing()


async def cut_off_holders(drill):
    async with holding(drill) as holders:
        holders.set_pace(SLOW)
        holders.cut_off()
        since = time.monotonic()
        await drill.last(at_least=TERM_SECONDS + 3 * SLOW)
        drill.race.cut_off = since, time.monotonic()
        holders.reconnect()
        drill.over()
        holders.set_pace(STEADY)
        await holders.until_leasing()


async def lower_limit(drill):
    """To what has been allowed already, so that every block is past it."""
    async with holding(drill) as holders, drill.stack.admin() as api:
        race, used = drill.race, sum(e.outcome is Outcome.ACKNOWLEDGED for e in holders.uses())
        holders.set_pace(SLOW)
        await api.override(race.tenant, "LIMIT", plans.TOKENS, limit=used)
        race.lowered_at = time.monotonic()
        drill.over()
        await asyncio.sleep(RECALL_SECONDS)
    late = max(use.asked_at for use in race.allowed()) - race.lowered_at
    drill.note = f"the last call to be allowed came {max(late, 0):.2f} s after the lowering"


async def _kill_and_restart(drill, program):
    await program.kill()
    await drill.last()
    drill.over()
    await program.start()


async def _cut_commits(drill, moment):
    switch = drill.stack.switch

    def has_cut_enough():
        return min(switch.cuts[DECISION], switch.cuts[OTHER_WRITE]) >= CUTS_OF_EACH_KIND

    with switch.cutting(moment, drill.random):
        await drill.last()
        await until("commits of both kinds to be cut", has_cut_enough)
    drill.note = (
        f"{switch.cuts[DECISION]} batches of decisions and {switch.cuts[OTHER_WRITE]} other writes"
        " were cut"
    )


async def _workers_at_work(drill):
    """The victims, once calls are in flight. The first is waiting for Stripe's answer."""
    stack, partners = drill.stack, drill.stack.partners
    await until("calls in flight", lambda: partners.held_meter_events and partners.held_webhooks)
    run = await until("a run to be sending", lambda: stack.postgres.value(_SENDING_RUN))
    # A run that was taken over is in both logs.
    ordered = sorted(stack.workers, key=lambda worker: _last_start(worker, run), reverse=True)
    return ordered if drill.is_full else ordered[:1]


def _last_start(worker, run):
    lines = (line for line in worker.output().splitlines() if run in line and "started" in line)
    return max((json.loads(line)["timestamp"] for line in lines), default="")


# Those that leave a lease to run out come just before those that need no sweep.
FAULTS = {
    fault.__name__.replace("_", "-"): fault
    for fault in (
        none,
        fail_partners,
        freeze_worker,
        kill_worker,
        kill_server,
        freeze_server,
        wipe_redis,
        kill_redis,
        freeze_redis,
        cut_before_commit,
        cut_after_commit,
        crash_postgres,
        freeze_postgres,
        crash_standby,
        read_only,
        standby_at_address,
        restart_pooler,
        failover,
        silent_failover,
        restore_backup,
        long_transaction,
        noisy_neighbour,
        racing_holders,
        kill_holders,
        freeze_holders,
        cut_off_holders,
        lower_limit,
        overload,
        flat_out,
    )
}
