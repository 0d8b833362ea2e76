"""Short-lived tokens with which a browser reads one tenant's usage. Nothing is stored."""

import base64
import hmac
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from urllib.parse import parse_qsl, urlencode

from cryptography.fernet import Fernet, InvalidToken, MultiFernet

from quotum.accounts.keys.scopes import Scope
from quotum.accounts.tenants.store import get_tenant
from quotum.base.caller import Caller
from quotum.base.db.transactions import Transaction
from quotum.base.errors import Invalid, Unauthenticated
from quotum.base.sealing import no_encryption_key
from quotum.base.settings import Settings, listed

USUAL_LIFETIME = timedelta(minutes=15)
MIN_LIFETIME, MAX_LIFETIME = timedelta(seconds=1), timedelta(hours=1)

PREFIX = "qw_"
_PURPOSE = b"quotum widget token 1"


@dataclass(frozen=True, slots=True)
class WidgetToken:
    secret: str = field(repr=False)
    expires_at: datetime


@dataclass(frozen=True, slots=True)
class Viewer:
    """Whose usage a token shows."""

    tenant_id: str
    entities: Mapping[str, str] = field(default_factory=dict, repr=False)

    def as_caller(self, correlation_id: str) -> Caller:
        return Caller(
            "widget", correlation_id, self.tenant_id, frozenset([Scope.READ]), self.entities
        )


async def create_token(
    tx: Transaction, settings: Settings, viewer: Viewer, lifetime: timedelta | None = None
) -> WidgetToken:
    lifetime = USUAL_LIFETIME if lifetime is None else lifetime
    if not MIN_LIFETIME <= lifetime <= MAX_LIFETIME:
        raise Invalid("INVALID_FIELD", "lifetime must be from one second to one hour.")
    await get_tenant(tx, viewer.tenant_id)
    keys = _keys(settings)
    if not keys:
        raise no_encryption_key()
    expires_at = _real_time() + lifetime
    # Escaped, and before the tenant, so that no id can pass for another part of the claim.
    named = f"?{urlencode(viewer.entities)}" if viewer.entities else ""
    signed = keys[0].encrypt(f"{expires_at.isoformat()}{named} {viewer.tenant_id}".encode())
    return WidgetToken(PREFIX + signed.decode(), expires_at)


def viewer_of(settings: Settings, secret: str) -> Viewer:
    keys = _keys(settings)
    try:
        if not (keys and secret.startswith(PREFIX) and secret.isascii()):
            raise InvalidToken
        claim = MultiFernet(keys).decrypt(secret.removeprefix(PREFIX)).decode()
    except InvalidToken:
        raise Unauthenticated(
            "INVALID_WIDGET_TOKEN",
            "Send a token from CreateWidgetToken, as `authorization: Bearer TOKEN`.",
        ) from None
    terms, _, tenant_id = claim.partition(" ")
    expires_at, _, named = terms.partition("?")
    if datetime.fromisoformat(expires_at) <= _real_time():
        raise Unauthenticated(
            "WIDGET_TOKEN_EXPIRED", "The token has expired. Get another from CreateWidgetToken."
        )
    return Viewer(tenant_id, dict(parse_qsl(named)))


def _keys(settings: Settings) -> list[Fernet]:
    """Derived for this purpose, so that no sealed secret can pass for a token."""
    return [
        Fernet(base64.urlsafe_b64encode(hmac.digest(key.encode(), _PURPOSE, "sha256")))
        for key in listed(settings.encryption_keys)
    ]


def _real_time() -> datetime:
    return datetime.now(UTC)
