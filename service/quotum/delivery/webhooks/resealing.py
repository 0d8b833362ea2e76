"""Moves endpoints' secrets to the first encryption key, so that the others can be dropped."""

from typing import NamedTuple

from quotum.base.db.transactions import Transaction
from quotum.base.errors import Refused
from quotum.base.sealing import Sealer

_SECRETS = """
    SELECT id, sealed_secret,
        CASE WHEN old_secret_until > clock_timestamp() THEN sealed_old_secret END AS overlapping
    FROM quotum.webhook_endpoints WHERE sealed_secret <> '' ORDER BY id FOR NO KEY UPDATE
"""
_REPLACE = """
    UPDATE quotum.webhook_endpoints SET sealed_secret = :secret, sealed_old_secret = :overlapping
    WHERE id = :id
"""


class Resealed(NamedTuple):
    endpoints: int
    unopened: list[str]
    """Endpoints whose secret none of the keys opens. They are left as they were."""


async def reseal(tx: Transaction, sealer: Sealer) -> Resealed:
    sealer.require_key()
    replacements, unopened = [], []
    for row in await tx.rows(_SECRETS):
        try:
            secret, overlapping = (
                sealed and sealer.seal(sealer.open(sealed))
                for sealed in (row["sealed_secret"], row["overlapping"])
            )
        except Refused:
            unopened.append(row["id"])
        else:
            replacements.append({"id": row["id"], "secret": secret, "overlapping": overlapping})
    await tx.execute_many(_REPLACE, replacements)
    return Resealed(len(replacements), unopened)
