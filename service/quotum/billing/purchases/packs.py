"""The packs that a payment can be for."""

from quotum.base.db.transactions import Transaction
from quotum.plans.catalog.model import Pack


async def find_pack(tx: Transaction, pack_id: str) -> Pack | None:
    """A retired one too, unless one of its dimensions no longer takes grants."""
    row = await tx.row(
        """
        SELECT * FROM quotum.packs WHERE id = :id AND grants - ARRAY(
            SELECT id FROM quotum.dimensions WHERE costs = '{}' AND caps IS NULL
        ) = '{}'
        """,
        id=pack_id,
    )
    return Pack(**{name: row[name] for name in Pack.model_fields}) if row else None


async def has_packs(tx: Transaction) -> bool:
    """Whether the catalog has ever had one."""
    return bool(await tx.value("SELECT EXISTS (SELECT FROM quotum.packs)"))
