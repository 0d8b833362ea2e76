"""Write the lists of methods, settings and commands in docs/reference/, from the source.

Each page keeps whatever stands outside its two markers.
"""

import ast
import inspect
import re
import sys
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby, pairwise
from pathlib import Path
from typing import Any

import typer
from generate_openapi import PACKAGE, comments
from google.protobuf.descriptor import Descriptor, FieldDescriptor
from google.protobuf.descriptor_pb2 import FieldDescriptorProto, FileDescriptorSet

from quotum.base.settings import Settings, secret_variables
from quotum.cli import app
from quotum.rpc.server import SERVICES
from quotum.rpc.services import Method, Stream
from quotum_client.sidecar import _parser as sidecar_parser

ROOT = Path(__file__).parent.parent
PAGES = ROOT / "docs/reference"
START, END = "<!-- `make stubs` writes what follows. -->", "<!-- End of what it writes. -->"

# The page that teaches a service or a command.
GUIDES = {
    "CatalogService": "reference/catalog.md",
    "EntitlementService": "guides/concepts.md",
    "GatewayService": "guides/stripe.md",
    "OrderService": "guides/orders.md",
    "SettlementService": "guides/settlement.md",
    "SubscriptionService": "guides/subscriptions.md",
    "TenantService": "guides/limits.md",
    "UsageService": "guides/usage.md",
    "WebhookService": "guides/deliveries.md",
    **dict.fromkeys(("consume", "call", "tenant", "subscribe", "grant"), "guides/shell.md"),
    **dict.fromkeys(("override", "usage"), "guides/shell.md"),
    **dict.fromkeys(("migrate", "dev", "serve", "worker"), "operating/running.md"),
    **dict.fromkeys(("tenant export", "tenant erase"), "operating/retention.md"),
    "audit": "operating/audit.md",
    "catalog": "reference/catalog.md",
    "catalog simulate": "guides/simulation.md",
    "delivery": "guides/deliveries.md",
    "encryption": "operating/security.md",
    "explain": "guides/limits.md",
    "guard": "guides/guards.md",
    "import": "guides/import.md",
    "key": "reference/api.md",
    "settlement": "guides/settlement.md",
    "sidecar": "guides/sidecar.md",
    "sweep": "operating/sweeps.md",
    "usage export": "guides/export.md",
}


def table(headings: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = [headings, ["---"] * len(headings), *rows]
    return "\n".join(
        "| " + " | ".join(" ".join(cell.split()).replace("|", r"\|") for cell in line) + " |"
        for line in lines
    )


def link(heading: str) -> str:
    return f"[{heading}](#{heading.lower().replace('.', '').replace(' ', '-')})"


def guide(name: str) -> str:
    return f" See [the guide](../{GUIDES[name]})." if name in GUIDES else ""


class Rpcs:
    """A method's request and response stand with it. Other types are listed once, at the end."""

    def __init__(self, files: FileDescriptorSet) -> None:
        self.comments = defaultdict(str, comments(files))
        self.handlers = {
            each.descriptor: each for one in SERVICES for each in (*one.methods, *one.streams)
        }
        self.method_of = {
            kind: method.name
            for method in self.handlers
            for kind in (method.input_type, method.output_type)
        }
        self.unlisted: list[Any] = []

    def blocks(self) -> Iterator[str]:
        services = [service.descriptor for service in SERVICES]
        yield table(
            ("Service", "What it is for"),
            ((link(each.name), self.comments[each.full_name]) for each in services),
        )
        for service in services:
            yield f"## {service.name}"
            yield self.comments[service.full_name] + guide(service.name)
            handlers = [self.handlers[method] for method in service.methods]
            yield table(
                ("Method", "Scope"), ((link(e.descriptor.name), scopes(e)) for e in handlers)
            )
            for handler in handlers:
                yield from self.method(handler)
        types = {}
        while self.unlisted:
            if (kind := self.unlisted.pop()) not in types:
                types[kind] = self.members(kind)
        yield "## Types"
        for kind in sorted(types, key=short_name):
            yield from (f"### {short_name(kind)}", self.comments[kind.full_name], types[kind])

    def method(self, handler: Method | Stream) -> Iterator[str]:
        method = handler.descriptor
        comment = self.comments[method.full_name]
        if stated := re.search(r" Scope: ([\w.]+(?: or [\w.]+)*)\.(?= |$)", comment):
            if set(stated[1].split(" or ")) != set(re.findall("`(.+?)`", scopes(handler))):
                sys.exit(f"The comment on {method.name} names other scopes than its handler.")
            comment = comment.replace(stated[0], "")
        yield f"### {method.name}"
        yield comment if "Scope:" in comment else f"{comment} Scope: {scopes(handler)}."
        answer = "Each response of the stream" if method.server_streaming else "Response"
        for label, kind in (("Request", method.input_type), (answer, method.output_type)):
            yield f"**{label}.** {self.comments[kind.full_name]}"
            yield self.members(kind)

    def members(self, kind: Any) -> str:
        if not isinstance(kind, Descriptor):
            values = (
                (f"`{e.name}`", self.comments[f"{kind.full_name}.{e.name}"]) for e in kind.values
            )
            return table(("Value", "Meaning"), values)
        if not kind.fields:
            return "It has no fields."
        fields = ((f"`{e.name}`", self.type_of(e), self.comments[e.full_name]) for e in kind.fields)
        return table(("Field", "Type", "Meaning"), fields) + "".join(
            f"\n\nAt most one of {', '.join(f'`{e.name}`' for e in oneof.fields)} is set."
            for oneof in kind.oneofs
            if len(oneof.fields) > 1
        )

    def type_of(self, field: FieldDescriptor) -> str:
        kind = field.message_type or field.enum_type
        if field.message_type and kind.GetOptions().map_entry:
            return "map of {} to {}".format(*map(self.type_of, kind.fields))
        if kind is None:
            name = FieldDescriptorProto.Type.Name(field.type).removeprefix("TYPE_").lower()
        elif kind.file.package != PACKAGE:
            name = kind.name
        elif kind in self.method_of:
            name = f"[{kind.name}](#{self.method_of[kind].lower()})"
        else:
            self.unlisted.append(kind)
            name = link(short_name(kind))
        if field.is_repeated:
            return f"list of {name}"
        oneof = field.containing_oneof
        return f"optional {name}" if oneof and len(oneof.fields) == 1 else name


def short_name(kind: Any) -> str:
    return kind.full_name.removeprefix(f"{PACKAGE}.")


def scopes(handler: Method | Stream) -> str:
    if isinstance(handler, Stream):
        return f"`{handler.scope}`"
    names = " or ".join(f"`{scope}`" for scope in handler.scopes)
    return names + ", or a widget token" * handler.takes_widget_tokens


def settings() -> Iterator[str]:
    """In Settings, a comment heads a group, and the string under a field describes it."""
    source, schemas = inspect.getsource(Settings), Settings.model_json_schema()["properties"]
    lines, groups, heading = source.splitlines(), defaultdict(list), ""
    for field, below in pairwise(ast.parse(source).body[0].body):
        if not isinstance(field, ast.AnnAssign):
            continue
        name, above = field.target.id, lines[field.lineno - 2].strip()
        heading = above.removeprefix("# ") if above.startswith("# ") else heading
        if not isinstance(below, ast.Expr):
            sys.exit(f"Describe Settings.{name} in a string on the line below it.")
        meaning = below.value.value.replace("](docs/", "](../") + bounds(schemas[name])
        variable = f"`QUOTUM_{name.upper()}`" + " (secret)" * (name in secret_variables())
        groups[heading].append((variable, default(Settings.model_fields[name].default), meaning))
    for heading, rows in groups.items():
        yield from (f"## {heading}", table(("Variable", "Default", "Meaning"), rows))


def default(value: object) -> str:
    if value is None or value in ("", (), []):
        return ""
    return f"`{str(value).lower() if isinstance(value, bool) else value}`"


def bounds(schema: dict[str, Any]) -> str:
    schema = schema.get("anyOf", [schema])[0]
    return " From {minimum} to {maximum}.".format(**schema) if "maximum" in schema else ""


def require_every_variable(page: Path) -> None:
    """Those that are read without Settings are described on the page itself."""
    read = {
        name
        for folder in ("service", "jobs", "clients/python/quotum_client")
        for source in (ROOT / folder).rglob("*.py")
        for name in re.findall(r'environ(?:\.get\(|\[)"(QUOTUM_\w+)"', source.read_text("utf-8"))
    }
    if missing := read - set(re.findall(r"QUOTUM_\w+", page.read_text("utf-8"))):
        sys.exit(f"Describe {', '.join(sorted(missing))} in {page.relative_to(ROOT)}.")


def commands() -> Iterator[str]:
    top = typer.main.get_group(app).commands.items()
    for heading, group in groupby(top, lambda pair: pair[1].rich_help_panel):
        leaves = [leaf for name, command in group for leaf in runnable(name, command)]
        yield f"## {heading}"
        yield table(
            ("Command", "What it does"),
            ((link(f"quotum {name}"), each.help.split("\n\n")[0]) for name, each in leaves),
        )
        for name, each in leaves:
            yield from (f"### quotum {name}", each.help + (guide(name) or guide(name.split()[0])))
            usage = " ".join(["quotum", name, *filter(None, map(usage_piece, each.params))])
            rows = list(sidecar_flags() if name == "sidecar" else map(parameter, each.params))
            has_options = name == "sidecar" or not all(map(usage_piece, each.params))
            yield f"```text\n{usage}{' [OPTIONS]' * has_options}\n```"
            if rows:
                yield table(("Argument", "Default", "Meaning"), rows)


def runnable(name: str, command: Any) -> Iterator[tuple[str, Any]]:
    if not hasattr(command, "commands"):
        yield name, command
    for word, subcommand in getattr(command, "commands", {}).items():
        yield from runnable(f"{name} {word}", subcommand)


def spelling(each: Any) -> str:
    value = each.metavar or each.name.rstrip("_").upper()
    if each.param_type_name == "argument":
        return value
    return ", ".join([*each.opts, *each.secondary_opts]) + f" {value}" * (not each.is_flag)


def usage_piece(each: Any) -> str:
    if each.required:
        return spelling(each) + "..." * (each.nargs == -1)
    return f"[{spelling(each)}]" * (each.param_type_name == "argument")


def parameter(each: Any) -> tuple[str, str, str]:
    meaning = each.help or ""
    if choices := [str(getattr(e, "value", e)) for e in each.type_descriptor.choices or ()]:
        listed = "One of " + ", ".join(f"`{choice}`" for choice in choices) + "."
        meaning = listed if meaning == ", ".join(choices) else f"{meaning} {listed}"
    if each.max is not None:
        meaning += f" From {each.min} to {each.max}."
    given = None if getattr(each, "is_flag", False) else each.default
    return f"`{spelling(each)}`", "Required" if each.required else default(given), meaning


def sidecar_flags() -> Iterator[tuple[str, str, str]]:
    for each in sidecar_parser(None)._actions[1:]:
        value = "" if each.nargs == 0 else f" {each.metavar or each.dest.upper()}"
        # The default of --upstream is whatever this shell's QUOTUM_ADDRESS holds.
        given = None if each.nargs == 0 or each.dest == "upstream" else each.default
        meaning = f"{each.help[0].upper()}{each.help[1:]}."
        yield f"`{each.option_strings[0]}{value}`", default(given), meaning


def fill(name: str, blocks: Iterable[str]) -> None:
    page = PAGES / name
    before, rest = page.read_text("utf-8").split(START)
    page.write_text("\n\n".join([before + START, *blocks, END + rest.split(END)[1]]), "utf-8")


def write_reference(descriptor_set: bytes) -> None:
    fill("rpcs.md", Rpcs(FileDescriptorSet.FromString(descriptor_set)).blocks())
    fill("settings.md", settings())
    fill("commands.md", commands())
    require_every_variable(PAGES / "settings.md")
