"""Finds when a denied request would pass, by moving the clock of a copy of the tenant."""

from collections import Counter
from dataclasses import dataclass
from datetime import datetime

from tests.model.postings import Postings
from tests.model.windows import NEVER

MOST_TIMES_CARRIED = 3


@dataclass(eq=False)
class NotBefore:
    """Equals any retry_at that is not too early, where the service may not know the earliest."""

    moment: datetime | None

    def __eq__(self, other):
        return other is None or (self.moment is not None and other >= self.moment)

    __hash__ = None


def retry_at(tenant, request):
    model = tenant.alone_in_a_copy()
    (tenant,) = model.tenants.values()
    seen = Counter()
    while denying := (postings := Postings(tenant, request, model.now)).denying():
        scheduled = tenant.scheduled()
        renewals = []
        for name in denying:
            window = postings.windows[name]
            # Once window after window looks the same, one more will not help.
            look = name, tenant.meters.cover(name, window), len(scheduled)
            seen[look] += not tenant.meters.counted(name, window).used
            rolls_over = name in tenant.terms.contents()["rollover"]
            may_help = seen[look] <= 1 + MOST_TIMES_CARRIED * rolls_over
            renewals.append(tenant.meters.next_renewal(name, window) if may_help else NEVER)
        if (moment := min([max(renewals), *scheduled])) == NEVER:
            return None
        model.set_clock(moment)
    return model.now
