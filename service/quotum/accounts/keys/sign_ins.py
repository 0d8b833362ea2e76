"""Trades an API key for a browser's token, and limits failed tries. Postgres holds all of it."""

import hashlib
import secrets
from dataclasses import dataclass
from datetime import timedelta

from quotum.accounts.keys.keys import find_live_key
from quotum.accounts.keys.scopes import Scope, with_included
from quotum.base.caller import Caller
from quotum.base.db.transactions import Database, Transaction
from quotum.base.errors import Refused, Unauthenticated

LASTS = timedelta(hours=12)
BROWSER_KNOWN_FOR = timedelta(days=30)
MAX_PER_KEY = 200
MAX_FAILURES = 10
FAILURES_COUNT_MINUTES = 15
MAX_SOURCES = 10_000


@dataclass(frozen=True, slots=True)
class Operator:
    caller: Caller
    key_name: str


def new_token() -> str:
    return secrets.token_hex(32)


async def sign_in(database: Database, secret: str, address: str, old_token: str) -> str:
    """A browser that has signed in before has a count of its own, which nobody who shares its
    address can use up."""
    async with database.writing(Caller("console")) as tx:
        source = _digest(old_token).hex() if await _is_known(tx, old_token) else address
        if await _count_try(tx, source) > MAX_FAILURES:
            raise Refused(
                "TOO_MANY_SIGN_INS",
                f"Too many sign-ins have failed. Try again in {FAILURES_COUNT_MINUTES} minutes.",
            )
        key = await find_live_key(tx, secret)
        if key and not key.tenant_id and Scope.SUPPORT in with_included(key.scopes):
            await tx.execute(
                "UPDATE quotum.failed_sign_ins SET failures = failures - 1 WHERE source = :source",
                source=source,
            )
            return await _begin(tx, key.id, old_token)
    raise Unauthenticated(
        "INVALID_API_KEY",
        "That key is unknown, revoked, or lacks the scope support or admin. Use another.",
    )


async def sign_out(tx: Transaction, token: str) -> None:
    await tx.execute(
        "UPDATE quotum.sign_ins SET ends_at = least(ends_at, now()) WHERE token_sha256 = :digest",
        digest=_digest(token),
    )


async def find_operator(tx: Transaction, token: str) -> Operator | None:
    row = await tx.row(
        """
        SELECT id, name, scopes FROM quotum.sign_ins JOIN quotum.api_keys ON id = key_id
        WHERE token_sha256 = :digest AND ends_at > now() AND revoked_at IS NULL
        """,
        digest=_digest(token),
    )
    if row is None:
        return None
    return Operator(Caller(f"key:{row['id']}", scopes=with_included(row["scopes"])), row["name"])


async def _is_known(tx: Transaction, token: str) -> bool:
    known = "SELECT true FROM quotum.sign_ins WHERE token_sha256 = :digest"
    return bool(await tx.value(known, digest=_digest(token)))


async def _count_try(tx: Transaction, source: str) -> int:
    """Before the key is looked at, and under the row's lock, so that parallel tries all count."""
    tries: int = await tx.value(
        f"""
        INSERT INTO quotum.failed_sign_ins AS old
        VALUES (:source, 1, now() + interval '{FAILURES_COUNT_MINUTES} minutes')
        ON CONFLICT (source) DO UPDATE SET
            failures = CASE WHEN old.counted_until > now() THEN old.failures ELSE 0 END + 1,
            counted_until = CASE WHEN old.counted_until > now() AND old.failures > 0
                THEN old.counted_until ELSE excluded.counted_until
            END
        RETURNING failures
        """,
        source=source,
    )
    if tries == 1:
        await tx.execute(
            f"""
            DELETE FROM quotum.failed_sign_ins WHERE source IN (
                SELECT source FROM quotum.failed_sign_ins WHERE counted_until <= greatest(now(), (
                    SELECT counted_until FROM quotum.failed_sign_ins
                    ORDER BY 1 DESC OFFSET {MAX_SOURCES} LIMIT 1
                ))
                FOR UPDATE SKIP LOCKED
            )
            """
        )
    return tries


async def _begin(tx: Transaction, key_id: str, old_token: str) -> str:
    await tx.execute(
        f"""
        DELETE FROM quotum.sign_ins
        WHERE token_sha256 = :old OR ends_at < now() - CAST(:known_for AS interval)
            OR token_sha256 IN (
                SELECT token_sha256 FROM quotum.sign_ins WHERE key_id = :key_id
                ORDER BY ends_at DESC OFFSET {MAX_PER_KEY - 1}
            )
        """,
        old=_digest(old_token),
        known_for=BROWSER_KNOWN_FOR,
        key_id=key_id,
    )
    token = new_token()
    await tx.execute(
        "INSERT INTO quotum.sign_ins VALUES (:digest, :key_id, now() + CAST(:lasts AS interval))",
        digest=_digest(token),
        key_id=key_id,
        lasts=LASTS,
    )
    return token


def _digest(token: str) -> bytes:
    return hashlib.sha256(token.encode()).digest()
