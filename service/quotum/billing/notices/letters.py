"""Sends a notice by e-mail."""

from datetime import date, datetime
from zoneinfo import ZoneInfo

from quotum.accounts.tenants.store import get_tenant
from quotum.base.caller import Caller
from quotum.base.db.transactions import Database, Transaction
from quotum.base.outbox.model import Job, Result, Status
from quotum.billing.notices.preconditions import ALERTS, objection_to_mail
from quotum.delivery.mail.sending import Mailer
from quotum.delivery.mail.templates import Letter, Templates, Value

# Each event type's template, and the field that holds its deadline.
_LETTERS = {
    "trial.warning_sent": (Letter.TRIAL_WARNING, "trial_ends_at"),
    "dunning.notice_sent": (Letter.DUNNING, "grace_ends_at"),
    "membership.expired": (Letter.MEMBERSHIP_EXPIRED, "valid_until"),
    "quota.threshold_reached": (Letter.THRESHOLD_REACHED, "window_end"),
    "quota.low": (Letter.LOW_BALANCE, "window_end"),
    "quota.denied": (Letter.DENIED, "window_end"),
}
_NUMBERS = ("used", "limit", "percent", "remaining")
# A subscription without a plan goes by the names of its add-ons.
_NAME = """
    SELECT coalesce((SELECT name FROM quotum.plans WHERE id = :plan), (
        SELECT string_agg(name, ', ' ORDER BY position)
        FROM quotum.subscriptions AS held JOIN quotum.add_ons ON held.add_ons ? add_ons.id
        WHERE (tenant_id, held.id) = (:tenant_id, :id)
    ))
"""


async def send_letter(database: Database, templates: Templates, mailer: Mailer, job: Job) -> Result:
    data, is_alert = job.payload["data"], job.payload["type"] in ALERTS
    async with database.reading(Caller("worker")) as tx:
        if objection := await objection_to_mail(tx, job):
            return Result(Status.DROPPED, objection)
        tenant = await get_tenant(tx, job.tenant_id)
        values = _of_alert(job) if is_alert else await _of_subscription(tx, job)
    if not values:
        return Result(Status.DROPPED, "The subscription has no plan or add-on to lose.")
    if not tenant.email:
        return Result(Status.DROPPED, "The tenant has no e-mail address.")
    letter, field = _LETTERS[job.payload["type"]]
    subject, body = templates.render(
        letter,
        tenant.locale,
        tenant_id=tenant.id,
        name=tenant.name,
        day=_local_day(data[field], tenant.time_zone) if field in data else None,
        **values,
    )
    return await mailer.send(job.id, tenant.email, subject, body)


async def _of_subscription(tx: Transaction, job: Job) -> dict[str, Value]:
    plan = await tx.value(
        _NAME,
        plan=job.payload["data"]["plan"],
        tenant_id=job.tenant_id,
        id=job.payload["subscription_id"],
    )
    return {"plan": plan} if plan else {}


def _of_alert(job: Job) -> dict[str, Value]:
    data = job.payload["data"]
    numbers = {name: int(data[name]) if name in data else "" for name in _NUMBERS}
    return {"dimension": data["dimension"], "reason": job.payload["reason"], **numbers}


def _local_day(text: str, time_zone: str) -> date:
    moment = datetime.fromisoformat(text)
    return (moment.astimezone(ZoneInfo(time_zone)) if moment.tzinfo else moment).date()
