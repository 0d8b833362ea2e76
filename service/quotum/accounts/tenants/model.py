"""What a tenant is, and which values its fields may take."""

import re
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import cache
from zoneinfo import available_timezones

from quotum.base import fields
from quotum.base.errors import Invalid

_LOCALE = re.compile(r"([A-Za-z]{2,3})((?:[-_][A-Za-z0-9]{2,8}){0,3})")


@dataclass(frozen=True, slots=True)
class Tenant:
    id: str
    name: str = field(default="", repr=False)
    email: str = field(default="", repr=False)
    time_zone: str = "UTC"
    locale: str = "en"
    register_number: int | None = None
    stripe_customer_id: str = ""
    asaas_customer_id: str = ""
    created_at: datetime | None = None


CHANGEABLE = (
    "name",
    "email",
    "time_zone",
    "locale",
    "register_number",
    "stripe_customer_id",
    "asaas_customer_id",
)


def checked(tenant: Tenant) -> Tenant:
    """The tenant with defaults filled in and spellings made standard."""
    fields.identifier("id", tenant.id)
    fields.line("name", tenant.name, fields.MAX_TEXT_LENGTH)
    fields.line("stripe_customer_id", tenant.stripe_customer_id, fields.MAX_KEY_LENGTH)
    fields.line("asaas_customer_id", tenant.asaas_customer_id, fields.MAX_KEY_LENGTH)
    fields.email(tenant.email)
    return replace(tenant, time_zone=_time_zone(tenant.time_zone), locale=_locale(tenant.locale))


@cache
def _zones() -> dict[str, str]:
    # Postgres reads a bare name such as CET as a fixed offset, with no summer time.
    names = {name for name in available_timezones() if "/" in name} | {"UTC", "GMT"}
    return {name.lower(): name for name in names}


def _time_zone(name: str) -> str:
    zone = _zones().get(fields.line("time_zone", name).lower() or "utc")
    if zone is None:
        raise Invalid(
            "UNKNOWN_TIME_ZONE",
            f"time_zone {name!r} is not an IANA name such as America/Sao_Paulo, nor UTC.",
        )
    return zone


def _locale(tag: str) -> str:
    match = _LOCALE.fullmatch(fields.line("locale", tag) or "en")
    if match is None:
        raise Invalid("INVALID_FIELD", f"locale {tag!r} is not a language tag such as pt-BR.")
    subtags = re.split("[-_]", match[2])[1:]
    return "-".join([match[1].lower(), *(s.upper() if len(s) == 2 else s for s in subtags)])
