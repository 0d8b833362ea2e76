"""Works out what importing a batch of tenants would do. The check and the write both ask here."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from quotum.accounts.tenants.model import CHANGEABLE, Tenant
from quotum.accounts.tenants.store import erased_among
from quotum.admin.imports.columns import USAGE_PREFIX
from quotum.admin.imports.entries import Entry
from quotum.admin.imports.holdings import Holding, as_subscription, faults_of_time
from quotum.admin.imports.problems import Problems
from quotum.admin.imports.records import Known, Record, load_owners, load_records
from quotum.admin.imports.summary import Fate, Kind, Summary
from quotum.base.db.transactions import Transaction
from quotum.base.errors import Invalid, Refused
from quotum.plans.catalog.scalars import quote
from quotum.plans.catalog.store import Offer
from quotum.plans.subscriptions.model import Subscription
from quotum.plans.subscriptions.starting import open_offer

# For a subscription that holds only add-ons or metered prices.
_NO_PLAN = Offer("", version=0, test_only=False, trial_days=0, intervals=frozenset())


@dataclass(slots=True)
class Work:
    new_tenants: list[Tenant] = field(default_factory=list)
    changed_tenants: list[tuple[Tenant, Tenant]] = field(default_factory=list)
    """Before and after."""
    subscriptions: list[Subscription] = field(default_factory=list)
    usage: list[tuple[str, str, int]] = field(default_factory=list)
    """Tenant, dimension and quantity."""
    existing: frozenset[str] = frozenset()
    summary: Summary = field(default_factory=Summary)


async def plan_work(
    tx: Transaction, entries: Sequence[Entry], problems: Problems, production: bool
) -> Work:
    records = await load_records(tx, [entry.tenant_id for entry in entries])
    offers: dict[str, Offer | str] = {"": _NO_PLAN}
    for plan in {held.plan for entry in entries for held in entry.holdings if held.plan}:
        try:
            offers[plan] = await open_offer(tx, plan, production)
        except Refused as error:
            offers[plan] = f"{error.message} Name another plan."
        except Invalid:
            offers[plan] = f"the plan {plan!r} has left the catalog. Name another plan."
    planner = _Planner(tx, offers, await load_owners(tx, entries), problems, await _uncountable(tx))
    erased = await erased_among(tx, [entry.tenant_id for entry in entries])
    for entry in entries:
        if entry.tenant_id in erased:
            place = problems.place(entry.row_of("tenant_id"), "tenant_id")
            planner.work.summary.note(f"{place}: the tenant was erased.")
            planner.work.summary.count(Kind.TENANTS, Fate.LEFT_ALONE)
            continue
        planner.add(entry, records.get(entry.tenant_id))
    planner.work.existing = frozenset(records)
    return planner.work


async def _uncountable(tx: Transaction) -> dict[str, str]:
    """The dimensions whose usage cannot be imported, and why."""
    rows = await tx.rows(
        "SELECT id, caps FROM quotum.dimensions WHERE is_guarded OR caps IS NOT NULL"
    )
    return {
        row["id"]: f"this is a cap, which counts the use of {row['caps']}. Remove the column, and"
        f" give that use in {USAGE_PREFIX}{row['caps']}."
        if row["caps"]
        else "a guard counts this dimension from its table's rows. Remove the column."
        for row in rows
    }


@dataclass(slots=True)
class _Planner:
    tx: Transaction
    offers: dict[str, Offer | str]
    """Each plan, or why it cannot be had."""
    owners: dict[tuple[str, str], str]
    problems: Problems
    uncountable: Mapping[str, str]
    work: Work = field(default_factory=Work)

    def add(self, entry: Entry, record: Record | None) -> None:
        tenant = self._add_tenant(entry, record)
        record = record or Record(tenant)
        for held in sorted(entry.holdings, key=_oldest_first):
            self._add_holding(entry, held.in_zone(tenant.time_zone), record)
        for dimension, quantity in entry.usage.items():
            earlier = record.imported_usage.get(dimension)
            self.work.summary.count(Kind.USAGE, Fate.MADE if earlier is None else Fate.LEFT_ALONE)
            column = USAGE_PREFIX + dimension
            if earlier is None and dimension in self.uncountable:
                self.problems.add(entry.row_of(column), column, self.uncountable[dimension])
            elif earlier is None:
                self.work.usage.append((tenant.id, dimension, quantity))
            elif earlier != quantity:
                self._note(entry.row_of(column), column, f"{earlier} was imported before.")

    def _add_tenant(self, entry: Entry, record: Record | None) -> Tenant:
        before = record.tenant if record else Tenant(entry.tenant_id)
        changes = {}
        for name in CHANGEABLE:
            if name not in entry.values or entry.values[name] == getattr(before, name):
                continue
            if record and name in record.changed_since_import:
                self._note(entry.row_of(name), name, "it was changed in Quotum after an import.")
            else:
                changes[name] = entry.values[name]
                self._check_owner(entry, entry.row_of(name), name, changes[name])
        after = replace(before, **changes)
        if record is None:
            self.work.new_tenants.append(after)
        elif changes:
            self.work.changed_tenants.append((before, after))
        fate = Fate.MADE if record is None else Fate.CHANGED if changes else Fate.LEFT_ALONE
        self.work.summary.count(Kind.TENANTS, fate)
        return after

    def _add_holding(self, entry: Entry, held: Holding, record: Record) -> None:
        kind = Kind.MEMBERSHIPS if held.valid_until else Kind.SUBSCRIPTIONS
        if matches := [each for each in record.subscriptions.values() if _covers(each, held)]:
            self.work.summary.count(kind, Fate.LEFT_ALONE)
            if not any(_agrees(each, held) for each in matches):
                known = matches[-1]
                message = f"the tenant's {known.id} is {known.status}, on {known.plan}."
                self._note(held.row, "plan", message)
            return
        self.work.summary.count(kind, Fate.MADE)
        if held.gateway:
            self._check_gateway_id(entry, held, record)
        for column, message in faults_of_time(held, self.tx.now):
            self.problems.add(held.row, column, message)
        offer = self.offers[held.plan]
        if isinstance(offer, str):
            self.problems.add(held.row, "plan", offer)
            return
        try:
            self.work.subscriptions.append(
                as_subscription(held, entry.tenant_id, offer, self.tx.now)
            )
        except Invalid as error:
            self.problems.add(held.row, "interval", f"{error.message} Correct it, or empty it.")

    def _check_gateway_id(self, entry: Entry, held: Holding, record: Record) -> None:
        column = f"{held.gateway}_subscription_id"
        self._check_owner(entry, held.row, column, getattr(held, column))
        if any(not (each.gateway or each.valid_until) for each in entry.holdings):
            return
        # Left beside the gateway's, it would go on granting the plan after a cancellation there.
        for known in record.subscriptions.values():
            if known.is_unlinked_import and known.plan == held.plan:
                self.problems.add(
                    held.row,
                    column,
                    f"an earlier import made this as {known.id}, with no gateway's id. Remove that"
                    " one with DeleteSubscription first.",
                )

    def _check_owner(self, entry: Entry, row: int, column: str, value: str) -> None:
        owner = self.owners.get((column, value), entry.tenant_id)
        if owner != entry.tenant_id:
            message = (
                f"{quote(value)} belongs to the tenant {quote(owner)}. Correct one of the ids."
            )
            self.problems.add(row, column, message)

    def _note(self, row: int, column: str, message: str) -> None:
        self.work.summary.note(f"{self.problems.place(row, column)}: {message}")


def _covers(known: Known, held: Holding) -> bool:
    """Plan and status play no part, since life changes them."""
    if held.gateway:
        return known.gateway_id == held.gateway_id
    return known.valid_until == held.valid_until


def _agrees(known: Known, held: Holding) -> bool:
    has_run_out = held.valid_until is not None and known.status == "expired"
    return known.plan == held.plan and (has_run_out or known.status == (held.status or "active"))


def _oldest_first(held: Holding) -> tuple[bool, str]:
    """Rights and arrears are judged by the order in which subscriptions were made."""
    end = held.ended_at or held.valid_until
    return end is None, str(end)
