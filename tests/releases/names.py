"""Gathers the public names of this tree, as sections that give each name a list of facts."""

import ast
import inspect
import os
import re
import tomllib
from collections import defaultdict
from functools import cache
from pathlib import Path
from unittest.mock import patch

import typer.main
import uvicorn
from prometheus_client.parser import text_string_to_metric_families

from quotum.accounts.events.model import EventType
from quotum.accounts.keys.scopes import Scope
from quotum.admin.audit.auditing import CHECKS
from quotum.base.errors import QuotumError
from quotum.base.settings import Settings, load_settings
from quotum.cli import app
from quotum.delivery.webhooks.formats import TEST_TYPE
from quotum.dev import binaries, cluster
from quotum.dev.folder import LOCK_NAME
from quotum.dev.secrets import KeptSecrets
from quotum_client.sidecar import _parser as sidecar_parser
from tests.releases.comparing import NEEDS
from tests.releases.python_names import python_names
from tests.support.deployment import connected
from tests.support.examples import ROOT
from tests.support.stripe_events import http_client

_IN_ALL_DATA = "event_id tenant_id subscription_id from_status to_status reason correlation_id"
_ENVELOPE = ("type", "timestamp", *(f"data.{name}" for name in _IN_ALL_DATA.split()))
_JSON_TYPES = {str: "string", int: "number", bool: "boolean", list: "array", dict: "object"}


async def public_names(deployment, story):
    with patch("uvicorn.Config", wraps=uvicorn.Config) as configured:
        async with deployment.server() as api, http_client(api.replica.http_url) as client:
            scrape = (await client.get("/metrics")).text
    async with connected(deployment.owner_url) as owner:
        functions = await _sql_functions(owner)
    return {
        "python": python_names(),
        "commands": {
            **dict(commands(typer.main.get_command(app), "quotum")),
            "quotum sidecar": list(_sidecar_flags()),
            **{program: [] for program in _client_programs()},
        },
        "settings": settings(),
        "routes": _routes(configured.call_args.args[0].routes),
        "metrics": _metrics(scrape),
        "alerts": _alerts(),
        "audit checks": {concern.id: [] for concern, _ in CHECKS},
        "scopes": {scope.value: [] for scope in Scope},
        "billing events": {kind.value: [] for kind in EventType},
        "webhooks": _webhooks(story.partner.received),
        "sql": functions,
        "dev folder": _dev_folder(),
    }


def commands(command, name):
    facts, arguments = [], 0
    for each in command.params:
        labels = [*each.opts, *each.secondary_opts]
        if each.param_type_name == "argument":
            labels = [f"argument {(arguments := arguments + 1)}"]
        is_flag = getattr(each, "is_flag", False)
        choices = each.type_descriptor.choices or ()
        repeats = each.multiple or each.nargs == -1
        facts += _parameter(labels, is_flag, each.required, each.default, choices, repeats)
    yield name, facts
    for word, subcommand in getattr(command, "commands", {}).items():
        yield from commands(subcommand, f"{name} {word}")


def _client_programs():
    return tomllib.loads((ROOT / "clients/python/pyproject.toml").read_text())["project"]["scripts"]


def _sidecar_flags():
    for each in sidecar_parser(None)._actions:
        if each.dest != "help":
            repeats = isinstance(each.default, list)
            terms = each.nargs == 0, each.required, each.default, each.choices or (), repeats
            yield from _parameter(each.option_strings, *terms)


def _parameter(labels, is_flag, is_required, default, choices, repeats):
    first = labels[0]
    yield from (f"{label} VALUE" if label[0] == "-" and not is_flag else label for label in labels)
    yield from (f"{first} takes {getattr(choice, 'value', choice)}" for choice in choices)
    if is_required:
        yield NEEDS + first
    elif not is_flag and default not in (None, "", [], ()):
        yield f"{first} defaults to {default}"
    if repeats:
        yield f"{first} repeats"


def settings():
    found = {
        name: []
        for source in _sources()
        for name in re.findall(r'environ(?:\.get\(|\[)"(QUOTUM_[A-Z_]+)"', source)
    }
    for field_name, field in Settings.model_fields.items():
        name = f"QUOTUM_{field_name.upper()}"
        found[name] = [] if field.default in (None, ()) else [f"defaults to {field.default}"]
        if "SecretStr" in str(field.annotation) and _reads_file(f"{name}_FILE"):
            found[f"{name}_FILE"] = []
    return dict(sorted(found.items()))


def _reads_file(variable):
    with patch.dict(os.environ, {variable: str(ROOT / "no such file")}):
        try:
            load_settings()
        except QuotumError:
            return True
    return False


def _routes(routes):
    """The console's pages and the widgets' demonstration are for people, and may change."""
    return {
        route.path: sorted((route.methods or {"POST"}) - {"HEAD"})
        for route in routes
        if not route.path.startswith(("/console/", "/console{", "/widgets/demo"))
    }


def _metrics(scrape):
    """A scrape has those of the database. The source has those of other processes too."""
    found = defaultdict(set)
    for source in _sources():
        for node in ast.walk(ast.parse(source)) if "prometheus_client" in source else ():
            match node:
                case ast.Call(
                    ast.Name("Counter" | "Gauge" | "Histogram" as kind),
                    [ast.Constant(name), _, *labels],
                ):
                    found[name] |= {kind.lower()}
                    found[name] |= {f"by {e.value}" for one in labels for e in one.elts}
    for family in text_string_to_metric_families(scrape):
        if family.name.startswith("quotum_") and not family.name.endswith("_created"):
            labels = {label for sample in family.samples for label in sample.labels} - {"le"}
            found[family.name] |= {family.type, *(f"by {label}" for label in labels)}
    return {
        name + "_total" * ("counter" in facts): sorted(facts)
        for name, facts in sorted(found.items())
    }


def _alerts():
    """Users route and silence them by name."""
    rules = (ROOT / "deploy/prometheus/rules.yaml").read_text()
    return {name: [] for name in re.findall(r"- alert: (\w+)", rules)}


def _webhooks(received):
    found, in_every_event = defaultdict(set), set(_ENVELOPE)
    for posted in received:
        found["headers"] |= {h for h in posted.headers if h.startswith(("webhook-", "x-"))}
        body = posted.json
        if "type" not in body:
            found["shared token"] |= {_typed(*each) for each in body.items()}
            continue
        fields = {f"data.{key}": value for key, value in body.pop("data").items()} | body
        if body["type"] != TEST_TYPE:  # It tells of no event, so it has no event's id.
            in_every_event &= fields.keys()
        found[body["type"]] |= {_typed(k, v) for k, v in fields.items() if k not in _ENVELOPE}
        found["every type"] |= {_typed(k, fields[k]) for k in _ENVELOPE if fields.get(k)}
    found["always present"] = in_every_event
    return {name: sorted(facts) for name, facts in sorted(found.items())}


def types_not_in(webhooks):
    """An import's events are never sent."""
    return sorted({*map(str, EventType), TEST_TYPE} - {EventType.QUOTA_USAGE_IMPORTED, *webhooks})


def _typed(field, value):
    return f"{field} ({_JSON_TYPES.get(type(value), 'null')})"


async def _sql_functions(owner):
    """Those that users call from their own migrations."""
    rows = await owner.fetch(
        "SELECT proname, proargnames, pronargs - pronargdefaults FROM pg_proc"
        " WHERE pronamespace = 'quotum'::regnamespace"
        " AND proname IN ('install_guard', 'remove_guard') ORDER BY 1"
    )
    return {
        f"quotum.{name}": [
            *(f"argument {place} is {each}" for place, each in enumerate(arguments, 1)),
            *(NEEDS + each for each in arguments[:required]),
        ]
        for name, arguments, required in rows
    }


def _dev_folder():
    """Beside the database, whose contents the dump stands for."""
    kept = cluster.Cluster(Path("postgres"), Path())
    major = inspect.signature(binaries.postgres_bin).parameters["major"].default
    return {
        LOCK_NAME: [],
        "secrets.json": list(KeptSecrets.model_fields),
        str(kept._passwords_file): [cluster.SUPERUSER, cluster.OWNER, cluster.RUNTIME],
        str(kept.data): [f"Postgres {major}", f"database {cluster.DATABASE}"],
    }


@cache
def _sources():
    folders = (ROOT / "service", ROOT / "jobs", ROOT / "clients/python/quotum_client")
    return [path.read_text() for folder in folders for path in sorted(folder.rglob("*.py"))]
