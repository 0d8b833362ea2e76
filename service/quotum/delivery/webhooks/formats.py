"""What each format of webhook sends, and which secrets it takes."""

import base64
import json
import re
import secrets
from collections.abc import Sequence
from datetime import UTC, datetime
from enum import StrEnum, auto

from standardwebhooks.webhooks import Webhook

from quotum.accounts.events.model import public_id
from quotum.base.errors import Invalid
from quotum.base.outbox.model import Job

TEST_TYPE = "endpoint.test"
TOKEN_HEADER = "X-Security-Signature-Token"

_SHOWN = ("tenant_id", "subscription_id", "from_status", "to_status", "reason", "correlation_id")


class Format(StrEnum):
    STANDARD = auto()
    SHARED_TOKEN = auto()


def checked_secret(format: Format, secret: str) -> str:
    """Makes one, if none is given."""
    if format is Format.SHARED_TOKEN:
        if secret and not re.fullmatch(r"[!-~]([ -~]{0,998}[!-~])?", secret):
            raise Invalid("INVALID_SECRET", "secret must be up to 1000 printable ASCII characters.")
        return secret or secrets.token_hex(32)
    if not secret:
        return f"whsec_{base64.b64encode(secrets.token_bytes(32)).decode()}"
    if not re.fullmatch(r"(whsec_)?([A-Za-z0-9+/]{4}){8,21}([A-Za-z0-9+/]{2,3}={0,2})?", secret):
        raise Invalid(
            "INVALID_SECRET",
            "secret must be whsec_ and the base64 of 24 to 64 bytes. Leave it out to get one.",
        )
    return secret


def standard_body(job: Job) -> str:
    event = job.payload
    data = {name: event.get(name) or None for name in _SHOWN} | event["data"]
    if "id" in event:
        data["event_id"] = public_id(event["id"], datetime.fromisoformat(event["occurred_at"]))
    return json.dumps({"type": event["type"], "timestamp": event["occurred_at"], "data": data})


def standard_headers(job: Job, body: str, live_secrets: Sequence[str]) -> dict[str, str]:
    now = datetime.now(UTC)
    return {
        "webhook-timestamp": str(int(now.timestamp())),
        "webhook-signature": " ".join(Webhook(s).sign(job.id, now, body) for s in live_secrets),
    }


def shared_token_body(email: str, register_number: int | None) -> str:
    return json.dumps({"email": email.lower(), "register_number": register_number})
