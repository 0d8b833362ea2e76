"""`quotum override`."""

import json
import re
from collections.abc import Iterator
from typing import Annotated, Any, Literal

import typer

from quotum.cli import api, arguments
from quotum.cli.arguments import Expires, Format, Reason, Tenant
from quotum.cli.printing import of, until

app = typer.Typer(no_args_is_help=True, help="Set or end one tenant's exceptions to its plan.")

Kind = Annotated[
    Literal["limit", "feature", "observe"],
    typer.Option(case_sensitive=False, help="A dimension's limit or observe mode, or a feature."),
]
Entity = Annotated[str, typer.Option(metavar="ID", help="For a cap with `per`: only this entity.")]

_TRUTHS = {"true": True, "false": False}


@app.command("set")
def set_one(
    tenant_id: Tenant,
    setting: Annotated[
        str,
        typer.Argument(
            metavar="NAME=VALUE",
            help="Such as seats=50, seats=unlimited or, for a feature, sso=true.",
        ),
    ],
    reason: Reason,
    kind: Kind = "limit",
    entity: Entity = "",
    expires: Expires = None,
    format: Format = "text",
) -> None:
    """Give a tenant its own limit, feature or observe mode, whatever its plan."""
    name, _, value = setting.partition("=")
    if not value:
        raise typer.BadParameter(
            f"Write {setting!r} in the form seats=50.", param_hint="NAME=VALUE"
        )
    override = {"name": name, "entity": entity, "expires_at": expires, "reason": reason}
    override |= {"kind": _enum(kind)}
    answer = api.call("SetOverride", tenant_id=tenant_id, override=override | _field(kind, value))
    made = answer.override
    ends = until(api.moment(made, "expires_at"))
    api.show(answer, format, f"Set {_what(kind, name, entity)} to {_value(made)}{ends}.")


@app.command("list")
def list_all(tenant_id: Tenant, format: Format = "text") -> None:
    """List a tenant's overrides that are in force."""

    def rows(page: Any) -> Iterator[tuple[object, ...]]:
        for each in page.overrides:
            what = api.word(each, "kind"), each.name, each.entity
            yield *what, _value(each), api.time_cell(each, "expires_at"), each.reason

    heading = "kind", "name", "entity", "value", "expires", "reason"
    api.show_list("ListOverrides", format, heading, rows, tenant_id=tenant_id)


@app.command()
def end(
    tenant_id: Tenant,
    name: Annotated[str, typer.Argument(metavar="NAME", help="The dimension or feature.")],
    reason: Reason,
    kind: Kind = "limit",
    entity: Entity = "",
    format: Format = "text",
) -> None:
    """End an override, so that the plan decides again."""
    which = {"kind": _enum(kind), "name": name, "entity": entity}
    answer = api.call("DeleteOverride", tenant_id=tenant_id, reason=reason, **which)
    api.show(answer, format, f"Ended the override of {_what(kind, name, entity)}.")


def _enum(kind: str) -> str:
    return f"OVERRIDE_KIND_{kind.upper()}"


def _field(kind: str, value: str) -> dict[str, Any]:
    if kind == "feature":
        return {"value": _feature(value)}
    if kind == "observe":
        if value not in _TRUTHS:
            raise typer.BadParameter("Observe mode is true or false.", param_hint="NAME=VALUE")
        return {"observe": _TRUTHS[value]}
    if value == "unlimited":
        return {"unlimited": True}
    otherwise = ", or unlimited. For a feature, add --kind feature"
    return {"limit": arguments.number("NAME=VALUE", value, otherwise)}


def _feature(value: str) -> bool | int | str:
    if re.fullmatch("-?[0-9]{1,30}", value):
        return int(value)
    if quoted := re.fullmatch('"(.*)"', value):
        return quoted[1]
    # Or `sso=False` would be a text, which counts as having the feature.
    return _TRUTHS.get(value.lower(), value)


def _what(kind: str, name: str, entity: str) -> str:
    subject = f"{name or 'every dimension'}{of(entity)}"
    lead = {"limit": "the limit on", "feature": "the feature", "observe": "observe mode for"}
    return f"{lead[kind]} {subject}"


def _value(override: Any) -> str:
    field = override.WhichOneof("setting")
    if field == "unlimited":
        return "unlimited"
    value = getattr(override, field)
    if field == "value":
        value = getattr(value, value.WhichOneof("kind"))
    return json.dumps(int(value) if isinstance(value, float) else value, ensure_ascii=False)
