"""The one schedule, for `quotum dev` and for any cron."""

from datetime import UTC, datetime, timedelta
from enum import StrEnum
from functools import cache
from itertools import islice, pairwise

from cronsim import CronSim


class Sweep(StrEnum):
    TRIAL_WARNING = "trial-warning"
    TRIAL_EXPIRY = "trial-expiry"
    DUNNING = "dunning"
    DOWNGRADE = "downgrade"
    MEMBERSHIP_EXPIRY = "membership-expiry"
    RECONCILE = "reconcile"
    SETTLEMENT = "settlement"
    ORDERS = "orders"
    RETENTION = "retention"


SCHEDULE = {
    Sweep.TRIAL_WARNING: "10 * * * *",
    Sweep.TRIAL_EXPIRY: "*/15 * * * *",
    Sweep.DUNNING: "20 * * * *",
    Sweep.DOWNGRADE: "*/15 * * * *",
    Sweep.MEMBERSHIP_EXPIRY: "0 8 * * *",
    # Daily, because Stripe rations an account's reads by the month.
    Sweep.RECONCILE: "40 3 * * *",
    Sweep.SETTLEMENT: "*/15 * * * *",
    Sweep.ORDERS: "5 * * * *",
    Sweep.RETENTION: "40 4 * * *",
}


def last_due(sweep: Sweep, now: datetime) -> datetime:
    """In the zone of `now`."""
    return next(CronSim(SCHEDULE[sweep], now, reverse=True))


@cache
def period(sweep: Sweep) -> timedelta:
    """The longest wait between two of its times, in a zone whose clocks do not change."""
    times = islice(CronSim(SCHEDULE[sweep], datetime(2000, 1, 1, tzinfo=UTC)), 200)
    return max(later - earlier for earlier, later in pairwise(times))
