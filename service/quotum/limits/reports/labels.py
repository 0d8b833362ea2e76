"""A use's labels: its entities and its properties, under the names by which queries group."""

import json
from collections.abc import Mapping
from functools import lru_cache

from quotum.base import fields
from quotum.base.errors import Invalid

MAX_PROPERTIES = 16
MAX_NAME_LENGTH = 64
MAX_VALUE_LENGTH = 255

ENTITY, PROPERTY = PREFIXES = "entity.", "property."


def as_json(entities: Mapping[str, str] | None, properties: Mapping[str, str] | None) -> str | None:
    """None if there are none. The entities have been checked already."""
    if not (entities or properties):
        return None
    if properties and len(properties) > MAX_PROPERTIES:
        raise Invalid(
            "TOO_MANY_PROPERTIES",
            f"properties has {len(properties)} entries. The limit is {MAX_PROPERTIES}.",
        )
    return _encoded(tuple((entities or {}).items()), tuple((properties or {}).items()))


@lru_cache(maxsize=1024)
def _encoded(entities: tuple[tuple[str, str], ...], properties: tuple[tuple[str, str], ...]) -> str:
    labels = {ENTITY + kind: entity for kind, entity in entities}
    for name, value in properties:
        fields.identifier("properties: a name", name, MAX_NAME_LENGTH)
        if fields.line(f"properties.{name}", value, MAX_VALUE_LENGTH):
            labels[PROPERTY + name] = value
    return json.dumps(labels)


def under(prefix: str, labels: Mapping[str, str]) -> dict[str, str]:
    return {
        key.removeprefix(prefix): text for key, text in labels.items() if key.startswith(prefix)
    }
