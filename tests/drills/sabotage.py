"""Takes each guarantee out of the running system, to show that the checker then fails."""

from collections.abc import Callable
from contextlib import asynccontextmanager
from typing import NamedTuple

from tests.drills import faults, plans
from tests.drills.checker import Claim
from tests.drills.load import TENANTS_AT_ONCE
from tests.drills.waiting import until


class Sabotage(NamedTuple):
    carry_out: Callable
    breaks: Claim | None


async def intact(drill):
    """Nothing"""
    await _serve_new_tenants(drill)


async def async_standby(drill):
    """Commits do not wait for the standby, which is then promoted"""
    await drill.stack.postgres.commit_to()
    await faults.failover(drill, while_cut_off=lambda: drill.acknowledged(100))


async def forgotten_keys(drill):
    """Idempotency keys are not stored"""
    condition = f"(NEW.quotas[1]).dimension = '{plans.EVENTS}'"
    await _add_trigger(drill, "INSERT ON quotum.decisions", condition, "RETURN NULL")
    await _serve_new_tenants(drill)


async def no_limit_check(drill):
    """The decision function finds no reason to deny"""
    await _never_deny(drill, "true")


async def no_member_check(drill):
    """The decision function denies for every limit but a member's"""
    await _never_deny(drill, "counter.entity <> ''")


async def drifting_members(drill):
    """A member's counter gains a credit with each use"""
    condition = "NEW.entity <> '' AND NEW.used > OLD.used"
    body = "NEW.used := NEW.used + 1; RETURN NEW"
    await _add_trigger(drill, "UPDATE ON quotum.counters", condition, body)
    await _serve_new_tenants(drill)


async def dropped_outbox(drill):
    """The outbox drops the webhooks of failed payments"""
    condition = "NEW.payload ->> 'type' = 'payment.failed'"
    await _add_trigger(drill, "INSERT ON quotum.outbox", condition, "RETURN NULL")
    await _serve_new_tenants(drill)


async def changing_identifier(drill):
    """A batch gets a new identifier for each sweep, and Stripe's replies are lost"""
    await _add_trigger(
        drill,
        "UPDATE ON quotum.cost_batches",
        "OLD.state = 'unknown' AND NEW.last_sent_at > OLD.last_sent_at",
        "NEW.identifier := md5(OLD.identifier); RETURN NEW",
    )
    events = drill.stack.partners.stripe.meters.events
    with drill.stack.partners.failing():
        await until("a batch to be sent again", lambda: any(len(each) == 32 for each in events))


async def returned_block(drill):
    """A dead holder's block is given back"""
    async with _rewritten(drill, "lapse_entries", "(overdue).holder <> ''", "false"):
        await faults.kill_holders(drill)


async def billed_block(drill):
    """A dead holder's block is billed"""
    async with _rewritten(drill, "lapse_entries", "('forfeit', 1)", "('settle', 1)"):
        await faults.kill_holders(drill)


async def long_term(drill):
    """A lease's term is a minute"""
    async with _rewritten(drill, "longest_term", "5 seconds", "1 minute"):
        await faults.cut_off_holders(drill)


async def no_recall(drill):
    """A lease that should be recalled gets another term"""
    recall = "quotum.lease_answer(lease);"
    term = "quotum.lease_answer(lease, '5 seconds')"
    renewal = f"quotum.with_quotas({term}, steps[first:last], counters, moment);"
    async with _rewritten(drill, "renew_leases", recall, renewal):
        await faults.lower_limit(drill)


async def _never_deny(drill, condition):
    lenient = f"BEGIN IF {condition} THEN RETURN NULL; END IF;"
    async with _rewritten(drill, "denial", "BEGIN", lenient):
        await _serve_new_tenants(drill)


@asynccontextmanager
async def _rewritten(drill, function, old, new):
    async with drill.stack.postgres.connected() as connection:
        definition = f"SELECT pg_get_functiondef('quotum.{function}'::regproc)"
        original = await connection.fetchval(definition)
        assert old in original, f"quotum.{function} has changed, so this sabotage must too"
        await connection.execute(original.replace(old, new, 1))
        yield
        await connection.execute(original)


async def _add_trigger(drill, event, condition, body):
    """It stays, and touches only this drill's tenants."""
    name = drill.name.replace("-", "_")
    async with drill.stack.postgres.connected() as connection:
        await connection.execute(f"""
            CREATE FUNCTION public.{name}() RETURNS trigger
            LANGUAGE plpgsql AS $$ BEGIN {body}; END $$;
            CREATE TRIGGER {name} BEFORE {event} FOR EACH ROW
            WHEN (starts_with(NEW.tenant_id, '{drill.name}-') AND {condition})
            EXECUTE FUNCTION public.{name}()
        """)


async def _serve_new_tenants(drill):
    """Until one that began after now has been through all its errands."""
    enough = drill.load.tenants_done + TENANTS_AT_ONCE + 1
    await until("tenants to be served", lambda: drill.load.tenants_done >= enough)


# Loss comes first, since it could take earlier tenants' work with it.
SABOTAGES = {
    carry_out.__name__.replace("_", "-"): Sabotage(carry_out, breaks)
    for carry_out, breaks in (
        (async_standby, Claim.KEPT),
        (forgotten_keys, Claim.ONCE),
        (no_limit_check, Claim.LIMITED),
        (no_member_check, Claim.LIMITED),
        (drifting_members, Claim.ONCE),
        (dropped_outbox, Claim.DELIVERED),
        (changing_identifier, Claim.SETTLED),
        (returned_block, Claim.LIMITED),
        (billed_block, Claim.SETTLED),
        (long_term, Claim.TIMELY),
        (no_recall, Claim.TIMELY),
        (intact, None),
    )
}
