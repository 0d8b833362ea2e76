"""The members, workspaces or keys that a call names, each by its kind."""

from collections.abc import Collection, Iterable, Mapping

from quotum.base import fields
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
