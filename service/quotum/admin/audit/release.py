"""What this release's `migrate` installs, read from its SQL, to compare a database with."""

import re
from collections.abc import Iterable, Mapping
from functools import cache
from pathlib import Path
from typing import NamedTuple

_ROUTINE = re.compile(
    r"^CREATE OR REPLACE (?:FUNCTION|PROCEDURE) quotum\.(\w+)(.*?)\bAS \$\$(.*?)\$\$", re.M | re.S
)
_TRIGGER = re.compile(
    r"^(ALWAYS )?(CREATE \D*?TRIGGER (\w+) .*? ON quotum\.(\w+).*?);", re.M | re.S
)
_TABLE = re.compile(r"^CREATE (?:UNLOGGED )?TABLE quotum\.(\w+)", re.M)
_GRANT = re.compile(r"'([A-Z][^']*) ON (quotum\.[^']+)'")


class Routine(NamedTuple):
    body: str
    runs_as_owner: bool
    settings: frozenset[str]
    """The names of those that it pins."""


class Trigger(NamedTuple):
    definition: str
    fires_always: bool


class Privilege(NamedTuple):
    table: str
    kind: str
    column: str = ""


def tables() -> list[str]:
    migrations = Path(__file__).parents[2] / "base/schema/migrations/versions"
    return _TABLE.findall(_read(sorted(migrations.rglob("*.sql"))))


@cache
def routines(scripts: tuple[Path, ...]) -> Mapping[str, Routine]:
    return {
        name: Routine(
            body,
            "SECURITY DEFINER" in head,
            frozenset(map(str.lower, re.findall(r"^SET (\w+)", head, re.M))),
        )
        for name, head, body in _ROUTINE.findall(_read(scripts))
    }


def triggers() -> dict[tuple[str, str], Trigger]:
    """By table and name."""
    listed = _TRIGGER.findall(_read([Path(__file__).with_name("triggers.sql")]))
    return {
        (table, name): Trigger(" ".join(definition.split()), bool(always))
        for always, definition, name, table in listed
    }


def write_privileges(scripts: Iterable[Path]) -> set[Privilege]:
    """The runtime role's."""
    access = _read(path for path in scripts if path.name == "access.sql")
    return {
        Privilege(table, kind, column)
        for kinds, tables in _GRANT.findall(access)
        for table in re.findall(r"quotum\.(\w+)", tables)
        for kind, columns in re.findall(r"([A-Z]+)(?: \(([^)]*)\))?", kinds)
        for column in re.findall(r"\w+", columns) or [""]
    }


def _read(scripts: Iterable[Path]) -> str:
    return "\n".join(path.read_text(encoding="utf-8") for path in scripts)
