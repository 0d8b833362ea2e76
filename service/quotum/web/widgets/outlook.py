"""All that the widgets show of a tenant, from one transaction."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta

from quotum.accounts.keys.widget_tokens import Viewer
from quotum.base.caller import Caller
from quotum.base.db.transactions import Database
from quotum.limits.reservations.lapsing import reading_usage
from quotum.limits.rights.model import Entitlements, Quota
from quotum.limits.rights.reading import get_entitlements
from quotum.limits.usage.explaining import Limit, limits_of
from quotum.plans.catalog.model import Catalog, Interval, Plan
from quotum.plans.catalog.store import load_catalog, no_catalog
from quotum.plans.catalog.windows import is_short
from quotum.plans.subscriptions.model import Status
from quotum.plans.subscriptions.store import get_subscription, has_had_trial
from quotum.web.widgets.holdings import Unpaid, held_plan, unpaid_plan


@dataclass(frozen=True, slots=True)
class Outlook:
    rights: Entitlements
    catalog: Catalog
    plan: Plan | None
    interval: Interval | None
    """None without a subscription."""
    unpaid: Unpaid | None
    limits: Sequence[Limit]
    trial_ends_at: datetime | None
    """Only once the catalog's policy says to warn of it."""
    grace_ends_at: datetime | None
    has_had_trial: bool

    @property
    def plans_on_offer(self) -> Mapping[str, Plan]:
        plans = self.catalog.plans.items()
        return {key: plan for key, plan in plans if plan.visible and not plan.test_only}

    @property
    def changes_in(self) -> timedelta | None:
        """How soon the clock alone may change the rights or open a window."""
        ends = [self.rights.valid_until, *map(self.reset_of, self.rights.quotas)]
        return min((end - self.rights.as_of for end in ends if end), default=None)

    def reset_of(self, quota: Quota) -> datetime | None:
        """The end of an unused short window changes nothing, so no page need wait for it."""
        dimension = self.catalog.dimensions.get(quota.dimension)
        is_idle = dimension and is_short(dimension.window) and not quota.used
        return None if is_idle else quota.window_end


async def read_outlook(database: Database, viewer: Viewer) -> Outlook:
    tenant_id = viewer.tenant_id
    caller = Caller("widget", bound_tenant=tenant_id)
    async with database.readers.of(tenant_id), reading_usage(database, caller, tenant_id) as tx:
        rights = await get_entitlements(tx, tenant_id, viewer.entities)
        stored = await load_catalog(tx)
        if stored is None:
            raise no_catalog()
        catalog = stored.catalog
        held = interval = trial_ends_at = grace_ends_at = None
        if rights.subscription_id:
            held = await get_subscription(tx, tenant_id, rights.subscription_id)
            interval, grace_ends_at = held.billing_interval, held.outlook.grace_ends_at
            warning = timedelta(days=catalog.policy.trial_warning_days)
            ends_at = held.trial_ends_at if held.status is Status.TRIALING else None
            if ends_at and tx.now < ends_at <= tx.now + warning:
                trial_ends_at = ends_at
        return Outlook(
            rights=rights,
            catalog=catalog,
            plan=await held_plan(tx, rights, catalog, held),
            interval=interval,
            unpaid=await unpaid_plan(tx, tenant_id, rights),
            limits=await limits_of(tx, tenant_id, rights.quotas, viewer.entities),
            trial_ends_at=trial_ends_at,
            grace_ends_at=grace_ends_at,
            has_had_trial=await has_had_trial(tx, tenant_id),
        )
