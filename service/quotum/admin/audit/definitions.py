"""Compares the triggers, functions and views in the database with those installed."""

from collections.abc import Callable, Collection

from quotum.admin.audit import release
from quotum.admin.audit.checks import MIGRATE, Flaws
from quotum.admin.audit.model import Flaw
from quotum.admin.audit.site import Site

_PRESET = """
    SELECT coalesce(quote_ident(rolname), 'ALL') AS role, quote_ident(datname) AS database, setting
    FROM pg_db_role_setting
    LEFT JOIN pg_roles ON pg_roles.oid = setrole
    LEFT JOIN pg_database ON pg_database.oid = setdatabase,
        unnest(setconfig) AS setting
    WHERE (setdatabase = 0 OR datname = current_database()) AND lower(setting) = :setting
"""
_FIRING = {"D": "is disabled", "R": "fires only on a replica", "O": "is skipped in replica mode"}

Choice = Callable[[str], bool]


async def definition_flaws(site: Site, names: Collection[str], switch: str) -> Flaws:
    """For a trigger and its function, which a setting that is `on` switches off."""
    async for flaw in trigger_flaws(site, names.__contains__):
        yield flaw
    async for flaw in routine_flaws(site, names.__contains__):
        yield flaw
    for row in await site.shared_rows(_PRESET, setting=f"{switch}=on"):
        database = f" IN DATABASE {row['database']}" if row["database"] else ""
        scope = f"ROLE {row['role']}{database}"
        yield Flaw(f"{switch} is on for {scope}.", f"ALTER {scope} RESET {switch};")


async def trigger_flaws(site: Site, is_chosen: Choice) -> Flaws:
    installed, found = await release.wanted_and_found(site, "trigger")
    for (name, table), wanted in installed.items():
        if not is_chosen(name):
            continue
        row, trigger = found.get((name, table)), f"The trigger {name} on quotum.{table}"
        if row is None:
            yield Flaw(f"{trigger} is missing.", MIGRATE)
        elif row["definition"] != wanted["definition"]:
            yield Flaw(f"{trigger} was changed to: {row['definition']}", MIGRATE)
        elif row["firing"] not in ("A" if wanted["fires_always"] else "AO"):
            enable = "ENABLE ALWAYS" if wanted["fires_always"] else "ENABLE"
            yield Flaw(
                f"{trigger} {_FIRING[row['firing']]}.",
                f"ALTER TABLE quotum.{table} {enable} TRIGGER {name};",
            )


async def routine_flaws(site: Site, is_chosen: Choice) -> Flaws:
    for kind, noun in (("routine", "function"), ("view", "view")):
        installed, found = await release.wanted_and_found(site, kind)
        for (name, arguments), wanted in installed.items():
            row = found.get((name, arguments))
            if is_chosen(name) and (row is None or row["definition"] != wanted["definition"]):
                state = "differs from this release's" if row else "is missing"
                yield Flaw(f"The {noun} quotum.{name} {state}.", MIGRATE)
