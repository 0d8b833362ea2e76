"""Compares the triggers and functions in the database with this release's."""

from collections.abc import Callable, Collection

from quotum.admin.audit import release
from quotum.admin.audit.checks import MIGRATE, Flaws
from quotum.admin.audit.model import Flaw
from quotum.admin.audit.site import Site

TRIGGERS = """
    SELECT relname, tgname, CAST(tgenabled AS text),
        pg_get_triggerdef(pg_trigger.oid) AS definition,
        format('%I ON %s', tgname, CAST(tgrelid AS regclass)) AS target
    FROM pg_trigger JOIN pg_class ON pg_class.oid = tgrelid
    WHERE relnamespace = to_regnamespace('quotum') AND NOT tgisinternal ORDER BY 1, 2
"""
ROUTINES = """
    SELECT proname, prosrc, prosecdef, coalesce(proconfig, '{}') AS proconfig,
        CAST(CAST(oid AS regprocedure) AS text) AS signature
    FROM pg_proc WHERE pronamespace = to_regnamespace('quotum') ORDER BY 1
"""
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
    found = {(row["relname"], row["tgname"]): row for row in await site.shared_rows(TRIGGERS)}
    for (table, name), wanted in release.triggers().items():
        if not is_chosen(name):
            continue
        row, trigger = found.get((table, name)), f"The trigger {name} on quotum.{table}"
        if row is None:
            yield Flaw(f"{trigger} is missing.", MIGRATE)
        elif row["definition"] != wanted.definition:
            yield Flaw(f"{trigger} was changed to: {row['definition']}", MIGRATE)
        elif row["tgenabled"] not in ("A" if wanted.fires_always else "AO"):
            enable = "ENABLE ALWAYS" if wanted.fires_always else "ENABLE"
            yield Flaw(
                f"{trigger} {_FIRING[row['tgenabled']]}.",
                f"ALTER TABLE quotum.{table} {enable} TRIGGER {name};",
            )


async def routine_flaws(site: Site, is_chosen: Choice) -> Flaws:
    rows = await site.shared_rows(ROUTINES)
    for name, wanted in release.routines(site.scripts).items():
        if not is_chosen(name):
            continue
        found = [
            release.Routine(
                row["prosrc"],
                row["prosecdef"],
                frozenset(each.partition("=")[0].lower() for each in row["proconfig"]),
            )
            for row in rows
            if row["proname"] == name
        ]
        if wanted not in found:
            state = "differs from this release's" if found else "is missing"
            yield Flaw(f"The function quotum.{name} {state}.", MIGRATE)
