"""Renders a tenant's rights, for the services that return them."""

from datetime import datetime
from functools import lru_cache

from quotum.limits.decisions.answers import Decision, Outcome
from quotum.limits.rights.model import Entitlements, Quota, Spending
from quotum.plans.catalog.model import MAX_QUANTITY
from quotum.rpc import wire
from quotum_client.v1 import entitlement_service_pb2 as pb

_LEVELS = {
    "ok": pb.USAGE_LEVEL_OK,
    "warning": pb.USAGE_LEVEL_WARNING,
    "exhausted": pb.USAGE_LEVEL_EXHAUSTED,
}
_DENIALS = {
    Outcome.LIMIT_EXCEEDED: pb.DENIAL_REASON_LIMIT_EXCEEDED,
    Outcome.BUDGET_EXCEEDED: pb.DENIAL_REASON_BUDGET_EXCEEDED,
    Outcome.NOT_IN_PLAN: pb.DENIAL_REASON_NOT_IN_PLAN,
    Outcome.NO_SUBSCRIPTION: pb.DENIAL_REASON_NO_SUBSCRIPTION,
}


def quota_message(quota: Quota) -> pb.Quota:
    message = pb.Quota()
    _render_quota(quota, message)
    return message


def render_decision(decision: Decision, response: pb.CheckAndConsumeResponse) -> None:
    """In place, and only what is set: in a batch, this is much of a decision's cost."""
    _render_quotas(decision, response)
    if denial := _DENIALS.get(decision.outcome):
        response.denial_reason, response.denied_dimension = denial, decision.dimension or ""
        response.upgrade_plan = decision.upgrade_plan or ""
        response.payment_required = bool(decision.payment_required)
        response.packs.extend(decision.packs or ())
        if decision.retry_at:
            response.retry_at.FromDatetime(decision.retry_at)
        else:
            response.waiting_cannot_help = True
        return
    response.allowed = True
    if decision.outcome is Outcome.REPLAYED:
        response.replayed = True
    if decision.would_deny:
        response.would_deny, response.would_deny_dimension = True, decision.dimension or ""
        response.would_deny_reason = _DENIALS[Outcome(decision.would_deny)]
    if decision.reservation_id and decision.reserved_until:
        response.reservation_id = decision.reservation_id
        response.reserved_until.FromDatetime(decision.reserved_until)


def render_lease(decision: Decision, term: pb.LeaseTerm) -> None:
    term.ceiling, term.seconds = decision.lease or (0, 0)
    _render_quotas(decision, term)


def _render_quotas(decision: Decision, message: pb.CheckAndConsumeResponse | pb.LeaseTerm) -> None:
    for quota in decision.quotas:
        _render_quota(quota, message.quotas.add())
    for quota in decision.related_quotas or ():
        _render_quota(quota, message.related_quotas.add())


def _render_quota(quota: Quota, message: pb.Quota) -> None:
    dimension, used, in_plan, limit, level, start, end, remaining, reserved, exact, left, entity = (
        quota
    )
    message.MergeFromString(_shared_part(dimension, in_plan, limit, level, start, end))
    message.used = used
    if remaining is not None:
        message.remaining = remaining
    if reserved:
        message.reserved = reserved
    if entity:
        message.entity = entity
    if exact:
        message.exact_used, message.exact_remaining = exact, left or ""


@lru_cache(maxsize=4096)
def _shared_part(
    dimension: str,
    in_plan: bool,
    limit: int | None,
    level: str,
    start: datetime | None,
    end: datetime | None,
) -> bytes:
    """Most tenants share the same few limits and windows."""
    return pb.Quota(
        dimension=dimension,
        limit=limit,
        unlimited=in_plan and limit is None,
        level=_LEVELS[level],
        window_start=wire.timestamp(start),
        window_end=wire.timestamp(end),
    ).SerializeToString()


def entitlements_message(rights: Entitlements) -> pb.GetEntitlementsResponse:
    return pb.GetEntitlementsResponse(
        plan=rights.plan,
        plan_version=rights.plan_version,
        subscription_id=rights.subscription_id,
        status=wire.subscription_status(rights.status),
        features=wire.struct(rights.features),
        features_not_in_plan=wire.struct(rights.features_not_in_plan),
        quotas=[quota_message(quota) for quota in rights.quotas if quota.in_plan],
        not_in_plan=[quota_message(quota) for quota in rights.quotas if not quota.in_plan],
        valid_until=wire.timestamp(rights.valid_until),
        payment_required=rights.payment_required,
        as_of=wire.timestamp(rights.as_of),
        overage=rights.spending and _spending(rights.spending),
    )


def _spending(spending: Spending) -> pb.Overage:
    return pb.Overage(
        currency=spending.currency,
        amount_minor=min(spending.whole_minor, MAX_QUANTITY),
        cap_minor=spending.cap_minor,
        period_start=wire.timestamp(spending.period_start),
        period_end=wire.timestamp(spending.period_end),
    )
