"""Works out on which day an imported subscription renews."""

from collections.abc import Iterable
from datetime import UTC, datetime
from itertools import count
from zoneinfo import ZoneInfo

from dateutil.relativedelta import relativedelta

from quotum.plans.catalog.model import Interval


def anchor_and_start(
    start: datetime | None,
    end: datetime | None,
    origins: Iterable[datetime | None],
    interval: Interval,
    zone: ZoneInfo,
    now: datetime,
) -> tuple[datetime, datetime]:
    """For a period of which at least one bound is known.

    A bound on 28 February could stand for any day from the 28th to the 31st. The first of the
    origins, or else of the bounds, whose day leads to both bounds says which.
    """
    bounds = [each.astimezone(zone) for each in (start, end) if each]
    last, months = bounds[-1], interval.months
    if interval is Interval.WEEK:
        start = start or min((last - interval.length).astimezone(UTC), now)
        return start, start
    day = next(
        (
            origin.day
            for origin in (*(each.astimezone(zone) for each in origins if each), *bounds)
            if (origin.month - last.month) % months == 0
            and all(each + relativedelta(day=origin.day) == each for each in bounds)
        ),
        last.day,
    )
    earlier = (last - relativedelta(months=months * steps, day=day) for steps in count(1))
    if start is None:
        start = min((last - relativedelta(months=months, day=day)).astimezone(UTC), now)
    if day == last.day:
        return start, start
    # Only an anchor that lies on the day itself remembers it.
    anchor = next(each for each in earlier if each.day == day and each <= start)
    return anchor.astimezone(UTC), start
