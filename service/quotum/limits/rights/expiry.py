"""The optional end of a grant or an override."""

from datetime import datetime

from quotum.base.db.clock import LATEST
from quotum.base.errors import Invalid


def check_expiry(expires_at: datetime | None, now: datetime) -> None:
    if expires_at is not None and not now < expires_at < LATEST:
        raise Invalid(
            "INVALID_EXPIRY",
            f"expires_at must lie in the future, before the year {LATEST.year}. Leave it out for"
            " no end.",
        )
