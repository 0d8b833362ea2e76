"""Finds tenants by the start of an id, name, second word or e-mail address, or by a customer id."""

from quotum.accounts.tenants.model import CHANGEABLE, Tenant
from quotum.base import fields
from quotum.base.db.pages import Cursor, Page
from quotum.base.db.transactions import Transaction

_SELECT = f"SELECT id, {', '.join(CHANGEABLE)}, created_at FROM quotum.tenants"


async def find_tenants(tx: Transaction, query: str, most: int) -> list[Tenant]:
    """Some of the matches, in a time that does not depend on how many there are."""
    rows = await tx.rows(
        f"""
        {_SELECT} WHERE id = ANY (ARRAY(SELECT quotum.find_tenants(:query, :most)))
        ORDER BY :query IN (id, name, email) DESC, id LIMIT :most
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
            OR starts_with(quotum.folded(name), quotum.folded(:query))
            OR starts_with(quotum.folded(quotum.after_first_word(name)), quotum.folded(:query))
            OR starts_with(quotum.folded(email), quotum.folded(:query))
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
