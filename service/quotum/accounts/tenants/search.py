"""Finds tenants by any parts of a name or e-mail address, the start of an id, or a customer id."""

from quotum.accounts.tenants.model import CHANGEABLE, Tenant
from quotum.base import fields
from quotum.base.db.pages import Cursor, Page
from quotum.base.db.transactions import Transaction

_SELECT = f"SELECT id, {', '.join(CHANGEABLE)}, created_at FROM quotum.tenants"


async def find_tenants(tx: Transaction, query: str, most: int) -> list[Tenant]:
    """Some of the matches, found through indexes. Those that start with the query come first."""
    await tx.keep_to_indexes()
    rows = await tx.rows(
        f"""
        {_SELECT} WHERE id = ANY (ARRAY(SELECT quotum.find_tenants(:query, :most)))
        ORDER BY :query IN (id, name, email) DESC,
            starts_with(quotum.folded(name), quotum.folded(:query)) DESC, id
        LIMIT :most
        """,
        query=_checked(query),
        most=most,
    )
    return [Tenant(**row) for row in rows]


async def list_matches(
    tx: Transaction, query: str, page_size: int, page_token: str
) -> Page[Tenant]:
    """All of the matches. Together, its pages read every tenant."""
    cursor = Cursor(page_size, page_token, "")
    rows = await tx.rows(
        f"""
        {_SELECT} WHERE id > :after AND (
            starts_with(id, :query) OR :query IN (stripe_customer_id, asaas_customer_id)
            OR quotum.holds_all(
                quotum.searchable(name || ' ' || email), (SELECT quotum.sought_words(:query))
            )
        )
        ORDER BY id LIMIT :limit
        """,
        query=_checked(query),
        after=cursor.after,
        limit=cursor.limit,
    )
    return cursor.page([Tenant(**row) for row in rows], lambda tenant: tenant.id)


def _checked(query: str) -> str:
    return fields.line("query", query, fields.MAX_TEXT_LENGTH)
