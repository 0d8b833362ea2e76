"""The members, workspaces or keys that a call names, each by its kind."""

from collections.abc import Collection, Iterable, Mapping

from quotum.base import fields
from quotum.base.db.transactions import Transaction
from quotum.base.errors import Invalid

MAX_KINDS = 16
MAX_ID_LENGTH = 255


def checked(entities: Mapping[str, str]) -> dict[str, str] | None:
    """None if there are none, which is what SQL takes for that."""
    if len(entities) > MAX_KINDS:
        raise Invalid(
            "TOO_MANY_ENTITIES", f"entities has {len(entities)} kinds. The limit is {MAX_KINDS}."
        )
    return {
        fields.identifier("entities: a kind", kind): entity_id(f"entities.{kind}", entities[kind])
        for kind in sorted(entities)
    } or None


def entity_id(field: str, entity: str) -> str:
    return fields.identifier(field, entity, MAX_ID_LENGTH)


def require_kinds(named: Iterable[str], known: Collection[str]) -> None:
    for kind in named:
        if kind not in known:
            raise Invalid(
                "UNKNOWN_ENTITY_KIND",
                f"No cap of the catalog counts per {kind!r}.{fields.suggestion(kind, known)}",
            )


async def require_stored_kinds(tx: Transaction, named: Collection[str]) -> None:
    if named:
        require_kinds(named, set((await kinds_by_cap(tx)).values()))


async def counted_per(tx: Transaction, dimension: str) -> str | None:
    kind: str | None = await tx.value(
        "SELECT per FROM quotum.dimensions WHERE id = :id",
        id=fields.identifier("dimension", dimension),
    )
    return kind


async def kinds_by_cap(tx: Transaction) -> dict[str, str]:
    rows = await tx.rows(
        "SELECT id, per FROM quotum.dimensions WHERE per IS NOT NULL ORDER BY position"
    )
    return {row["id"]: row["per"] for row in rows}


async def capped_per(tx: Transaction, kind: str) -> list[str]:
    """The dimensions that have a cap for each entity of that kind."""
    return await tx.values("SELECT caps FROM quotum.dimensions WHERE per = :kind", kind=kind)


async def require_entities(tx: Transaction, dimension: str) -> None:
    if not await counted_per(tx, dimension):
        raise Invalid(
            "NOT_COUNTED_PER_ENTITY",
            f"{dimension!r} is not a cap with `per`, so it has no entities. Name such a cap.",
        )
