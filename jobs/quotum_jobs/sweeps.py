"""What each sweep does."""

from collections.abc import Awaitable, Callable

from quotum.admin.retention.pruning import prune
from quotum.base.errors import Unavailable
from quotum.base.repeating import surviving
from quotum.base.sweeps.progress import Progress
from quotum.base.sweeps.schedule import Sweep
from quotum.billing.gateways.apis import stripe_among
from quotum.billing.gateways.reconciling import Reconciliation
from quotum.billing.notices import duties
from quotum.billing.orders.generating import sweep_orders
from quotum.billing.settlement.dispatching import dispatch
from quotum.billing.settlement.payers import name_meters
from quotum.billing.settlement.processing import process
from quotum.plans.subscriptions.sweeping import Duty, carry_out, passed_deadlines
from quotum_jobs.cost_windows import take_in_windows
from quotum_jobs.workbench import Workbench

Work = Callable[[Workbench, Progress], Awaitable[None]]


def _in_turn(*in_order: Duty) -> Work:
    async def work(bench: Workbench, progress: Progress) -> None:
        for duty in in_order:
            await carry_out(progress, duty)

    return work


async def _reconcile(bench: Workbench, progress: Progress) -> None:
    """One gateway's outage does not keep the other from being compared."""
    failures = []
    for gateway, api in bench.apis.items():
        with surviving("reconcile", gateway=gateway) as trouble:
            await Reconciliation(progress, gateway, api, bench.settings.is_production).run()
        failures += trouble
    if failures:
        raise Unavailable("GATEWAY_FAILED", " ".join(failures))


async def _settle(bench: Workbench, progress: Progress) -> None:
    """Trouble with one source of usage does not keep the other's from being sent."""
    stripe = stripe_among(bench.apis)
    await name_meters(progress, stripe)
    with surviving("dispatch usage") as failures:
        await dispatch(progress)
    if bench.settings.cost_window_redis_url:
        with surviving("take in windows") as trouble:
            await take_in_windows(progress, bench.settings)
        failures += trouble
    await process(progress, stripe, bench.settings)
    if failures:
        raise Unavailable("DISPATCH_FAILED", " ".join(failures))


WORK: dict[Sweep, Work] = {
    Sweep.TRIAL_WARNING: _in_turn(duties.TRIAL_WARNINGS),
    Sweep.TRIAL_EXPIRY: _in_turn(passed_deadlines("held.status = 'trialing'")),
    Sweep.DUNNING: _in_turn(duties.DUNNING),
    Sweep.DOWNGRADE: _in_turn(
        passed_deadlines("held.status <> 'trialing'"), duties.GATEWAY_CANCELLATIONS
    ),
    Sweep.MEMBERSHIP_EXPIRY: _in_turn(
        passed_deadlines("held.valid_until IS NOT NULL"), duties.MEMBERSHIP_EXPIRIES
    ),
    Sweep.RECONCILE: _reconcile,
    Sweep.SETTLEMENT: _settle,
    Sweep.ORDERS: lambda bench, progress: sweep_orders(progress),
    Sweep.RETENTION: lambda bench, progress: prune(progress, bench.settings),
}
