"""Lists the entities of a cap, fullest first."""

import re
from decimal import Decimal

from quotum.accounts.tenants.store import get_tenant
from quotum.base import fields
from quotum.base.db.pages import Cursor, Page, bad_page_token
from quotum.base.db.transactions import Transaction
from quotum.limits.rights.entities import require_entities
from quotum.limits.rights.model import Quota
from quotum.plans.catalog.store import require_dimension

_ABOVE_ALL = "9" * 80
_DECIMAL = re.compile(r"[0-9]{1,80}(\.[0-9]{1,80})?")


async def list_entities(
    tx: Transaction, tenant_id: str, dimension: str, page_size: int, page_token: str
) -> Page[Quota]:
    """Those that have used some of their open window, or have a limit or a budget of their own."""
    await get_tenant(tx, tenant_id)
    await require_dimension(tx, fields.identifier("dimension", dimension))
    await require_entities(tx, dimension)
    cursor = Cursor(page_size, page_token, (_ABOVE_ALL, _ABOVE_ALL, ""))
    share, used, entity = cursor.after
    if not (_DECIMAL.fullmatch(share) and _DECIMAL.fullmatch(used)):
        raise bad_page_token()
    rows = await tx.rows(
        "SELECT * FROM quotum.fullest_entities(:id, :cap, :share, :used, :entity, :limit, :now)",
        id=tenant_id,
        cap=dimension,
        share=Decimal(share),
        used=Decimal(used),
        entity=entity,
        limit=cursor.limit,
        now=tx.now,
    )
    page = cursor.page(
        rows, lambda row: (f"{row['share']:f}", f"{row['used']:f}", row["quota"]["entity"])
    )
    return Page([Quota._make(row["quota"]) for row in page.items], page.next_token)
