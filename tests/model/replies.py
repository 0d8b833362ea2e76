"""Puts the service's replies in the model's terms."""

import re
from fractions import Fraction

from tests.model.answers import (
    UNLIMITED,
    Decision,
    Event,
    Granted,
    Held,
    Override,
    Quota,
    Rights,
    counter_name,
)
from tests.model.windows import DAWN, NEVER
from tests.support.api import when


def instant(message, field, unset=None):
    return when(getattr(message, field)) if message.HasField(field) else unset


def bounds(message):
    return instant(message, "window_start", DAWN), instant(message, "window_end", NEVER)


def quota(message):
    assert message.HasField("limit") == message.HasField("remaining")
    if message.HasField("limit"):
        assert not message.unlimited
        room = message.limit, message.remaining
    else:
        room = UNLIMITED if message.unlimited else None, None
    level = _word(message, "level")
    counts = message.used, message.reserved, *room
    return Quota(
        counter_name(message.dimension, message.entity),
        *counts,
        level,
        *bounds(message),
        *_exact(message),
    )


def counted(message):
    return Decision(
        "replayed" if message.replayed else "allowed",
        list(map(quota, message.quotas)),
        related=tuple(sorted(map(quota, getattr(message, "related_quotas", ())))),
    )


def decision(message):
    assert message.allowed != bool(message.denial_reason)
    assert message.would_deny == bool(message.would_deny_reason)
    assert message.HasField("reserved_until") == bool(message.reservation_id)
    answer = counted(message)
    if message.denial_reason:
        assert not message.replayed
        answer = answer._replace(outcome=_word(message, "denial_reason"))
    if message.would_deny:
        reason = _word(message, "would_deny_reason")
        answer = answer._replace(would_deny=(reason, message.would_deny_dimension))
    return answer._replace(
        denied_dimension=message.denied_dimension,
        upgrade_plan=message.upgrade_plan,
        reserved_until=instant(message, "reserved_until"),
        retry_at=instant(message, "retry_at"),
        packs=tuple(message.packs),
    )


def decided(answer):
    """From the decider, with no gRPC between."""
    return Decision(
        answer.outcome.value,
        list(map(_decided_quota, answer.quotas)),
        "" if answer.would_deny else answer.dimension or "",
        answer.upgrade_plan or "",
        answer.would_deny and (answer.would_deny, answer.dimension),
        answer.reserved_until,
        tuple(sorted(map(_decided_quota, answer.related_quotas or ()))),
        answer.retry_at,
        tuple(answer.packs or ()),
    )


def rights(message, subscription_ids):
    return Rights(
        message.plan,
        message.plan_version,
        _number(message.subscription_id, subscription_ids),
        _word(message, "status"),
        dict(message.features),
        instant(message, "valid_until", NEVER),
        list(map(quota, message.quotas)),
        list(map(quota, message.not_in_plan)),
    )


def overage(message):
    if not message.HasField("overage"):
        return None
    cap = message.overage.cap_minor if message.overage.HasField("cap_minor") else None
    return message.overage.amount_minor, cap


def held(message, ids):
    period = when(message.current_period_start), when(message.current_period_end)
    return Held(
        ids.index(message.id),
        message.plan,
        message.plan_version,
        _word(message, "status"),
        period if message.HasField("current_period_end") else None,
        message.quantity,
        dict(message.add_ons),
    )


def grant(message, ids):
    return Granted(
        ids.index(message.id),
        message.dimension,
        message.quantity,
        message.remaining,
        _word(message, "status"),
        instant(message, "expires_at", NEVER),
    )


def override(message, subscription_ids):
    setting = message.WhichOneof("setting")
    value = UNLIMITED if setting == "unlimited" else getattr(message, setting)
    if setting == "value":
        value = getattr(value, value.WhichOneof("kind"))
    expires_at = instant(message, "expires_at", NEVER)
    name = counter_name(message.name, message.entity)
    tied_to = _number(message.subscription_id, subscription_ids)
    return Override(_word(message, "kind"), name, value, expires_at, tied_to)


def event(message):
    data = dict(message.data)
    name = counter_name(data["dimension"], data.get("entity"))
    return Event(
        message.type,
        name,
        int(data["used"]),
        when(message.occurred_at),
        int(data.get("percent", 0)),
    )


def _number(subscription_id, ids):
    return ids.index(subscription_id) if subscription_id else None


def _word(message, field):
    """An enum's value without its two-word prefix: USAGE_LEVEL_OK is "ok"."""
    values = message.DESCRIPTOR.fields_by_name[field].enum_type.values_by_number
    return values[getattr(message, field)].name.split("_", 2)[2].lower()


def _decided_quota(row):
    limit = UNLIMITED if row.in_plan and row.limit is None else row.limit
    window = row.window_start or DAWN, row.window_end or NEVER
    counts = row.used, row.reserved or 0, limit, row.remaining
    return Quota(counter_name(row.dimension, row.entity), *counts, row.level, *window, *_exact(row))


def _exact(quota):
    for text in (quota.exact_used, quota.exact_remaining):
        assert not text or re.fullmatch(r"\d+(\.\d*[1-9])?", text), text
        yield Fraction(text) if text else None
