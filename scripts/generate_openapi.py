"""Describe the unary methods of proto/ in OpenAPI 3.1, as they are served over HTTP in JSON."""

import json
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from google.protobuf.descriptor import Descriptor, EnumDescriptor, FieldDescriptor, MethodDescriptor
from google.protobuf.descriptor_pb2 import FileDescriptorSet
from google.protobuf.descriptor_pool import DescriptorPool

Schema = dict[str, Any]

PACKAGE = "quotum.v1"

INTRODUCTION = """\
Every unary method of Quotum's gRPC API, by the Connect protocol, in protobuf's JSON mapping.

An answer has every field that is marked as required, even if it is false, zero or empty. It gives
64-bit integers as strings. Later releases may add fields and enum values.

A request may give a 64-bit integer as a string or as a number. Beyond what its schema shows, it may
spell a field as the descriptions do (`tenant_id` for `tenantId`), give an enum by its number, and
give null for a field that it leaves out. Any other field is refused. The schemas give types alone:
the descriptions say which fields a method needs.

A denial is not an error. It is a 200 in which `allowed` is false."""

ERRORS = {
    "400": "The request is malformed or invalid, or the present state does not allow it.",
    "401": "The API key or the client certificate is missing or not valid.",
    "403": "The key lacks the scope or is bound to another tenant, or the origin is not allowed.",
    "404": "Something that the request names does not exist.",
    "409": "It exists already, or the idempotency key was used for another request.",
    "413": "The body is over 4 MiB.",
    "415": "The content type or the encoding is not supported.",
    "500": "Quotum failed. Its log has the cause.",
    "503": "No answer for now. Try again, with the same idempotency key.",
}

INT32 = {"type": "integer", "format": "int32", "minimum": -(2**31), "maximum": 2**31 - 1}
INT64_TEXT = {"type": "string", "format": "int64", "pattern": "^-?[0-9]{1,19}$"}
INT64_NUMBER = {"type": "integer", "format": "int64", "minimum": -(2**63), "maximum": 2**63 - 1}
SCALARS = {
    FieldDescriptor.TYPE_BOOL: {"type": "boolean"},
    FieldDescriptor.TYPE_BYTES: {"type": "string", "format": "byte", "contentEncoding": "base64"},
    FieldDescriptor.TYPE_DOUBLE: {"type": "number", "format": "double"},
    FieldDescriptor.TYPE_INT32: INT32,
    FieldDescriptor.TYPE_INT64: INT64_TEXT,
    FieldDescriptor.TYPE_STRING: {"type": "string"},
}
WELL_KNOWN = {
    "Duration": {
        "description": "Seconds, followed by `s`.",
        "type": "string",
        "pattern": r"^-?[0-9]{1,11}(\.[0-9]{1,9})?s$",
        "examples": ["90s", "0.5s"],
    },
    "FieldMask": {
        "description": "The names of fields in lowerCamelCase, with commas between them.",
        "type": "string",
        "pattern": "^([a-z][A-Za-z0-9.]*(,[a-z][A-Za-z0-9.]*)*)?$",
        "examples": ["name,email"],
    },
    "Struct": {"description": "Any JSON object.", "type": "object", "additionalProperties": True},
    "Timestamp": {
        "description": "An instant in RFC 3339, in the years 1 to 9999. Answers give it in UTC.",
        "type": "string",
        "format": "date-time",
        "examples": ["2030-01-31T12:00:00Z"],
    },
    "Value": {"description": "Any JSON value."},
}


def text(description: str) -> Schema:
    return {"type": "string", "description": description}


def record(**properties: Schema) -> Schema:
    return {"type": "object", "properties": properties, "required": list(properties)}


ERROR = record(
    code=text("The gRPC status in lower case, such as `not_found`."),
    message=text("For people. It may change between releases."),
    details={
        "type": "array",
        "items": record(
            type=text("`google.rpc.ErrorInfo`."),
            value=text("That message as protobuf, in base64 without padding."),
            debug=record(
                reason=text("For programs, such as `TENANT_NOT_FOUND`."), domain=text("`quotum`.")
            ),
        ),
    },
)


def reference(name: str, section: str = "schemas") -> Schema:
    return {"$ref": f"#/components/{section}/{name}"}


def content(schema: Schema) -> Schema:
    return {"content": {"application/json": {"schema": schema}}}


def comments(files: FileDescriptorSet) -> Iterator[tuple[str, str]]:
    """By full name. A location's path alternates a field's number with an index into that field."""
    for file in files.file:
        for location in file.source_code_info.location:
            if file.package != PACKAGE or not location.leading_comments or len(location.path) % 2:
                continue
            node, names = file, [PACKAGE]
            for number, index in zip(location.path[::2], location.path[1::2], strict=True):
                node = getattr(node, node.DESCRIPTOR.fields_by_number[number].name)[index]
                names.append(getattr(node, "name", ""))
            paragraphs = location.leading_comments.strip().split("\n\n")
            yield ".".join(names), "\n\n".join(" ".join(each.split()) for each in paragraphs)


class Describer:
    """A message has one schema for requests and one for answers, since their rules differ."""

    def __init__(self, files: FileDescriptorSet) -> None:
        self.comments = defaultdict(str, comments(files))
        self.schemas: dict[str, Schema] = {"Error": ERROR}

    def operation(self, method: MethodDescriptor) -> Schema:
        answer = self.message(method.output_type, is_input=False)
        return {
            "operationId": method.name,
            "tags": [method.containing_service.name],
            "description": self.comments[method.full_name],
            "requestBody": {
                "required": True,
                **content(self.message(method.input_type, is_input=True)),
            },
            "responses": {
                "200": {
                    "description": self.comments[method.output_type.full_name],
                    **content(answer),
                },
                "4XX": reference("Refused", "responses"),
                "5XX": reference("Failed", "responses"),
            },
        }

    def message(self, kind: Descriptor, *, is_input: bool) -> Schema:
        if kind.file.package != PACKAGE:
            self.schemas[kind.name] = WELL_KNOWN[kind.name]
            return reference(kind.name)
        name = kind.full_name.removeprefix(f"{PACKAGE}.")
        if is_input and not name.endswith("Request"):
            name += "Input"
        if name not in self.schemas:
            # Entered first, since a message may contain itself.
            schema = self.schemas[name] = {
                "description": self.comments[kind.full_name] + choices(kind),
                "type": "object",
            }
            schema["properties"] = {
                field.json_name: self.field(field, is_input=is_input) for field in kind.fields
            }
            if is_input:
                schema["additionalProperties"] = False
            elif always := [field.json_name for field in kind.fields if not field.has_presence]:
                schema["required"] = always
        return reference(name)

    def field(self, field: FieldDescriptor, *, is_input: bool) -> Schema:
        if field.message_type and field.message_type.GetOptions().map_entry:
            value = self.value(field.message_type.fields_by_name["value"], is_input=is_input)
            schema = {"type": "object", "additionalProperties": value}
        elif field.is_repeated:
            schema = {"type": "array", "items": self.value(field, is_input=is_input)}
        else:
            schema = self.value(field, is_input=is_input)
        return {"description": self.comments[field.full_name], **schema}

    def value(self, field: FieldDescriptor, *, is_input: bool) -> Schema:
        if field.message_type:
            return self.message(field.message_type, is_input=is_input)
        if field.enum_type:
            return self.enum(field.enum_type)
        if is_input and field.type == FieldDescriptor.TYPE_INT64:
            return {"oneOf": [INT64_TEXT, INT64_NUMBER]}
        return SCALARS[field.type]

    def enum(self, kind: EnumDescriptor) -> Schema:
        name = kind.full_name.removeprefix(f"{PACKAGE}.")
        meanings = "".join(
            f"\n- `{each.name}`: {self.comments[f'{kind.full_name}.{each.name}']}"
            for each in kind.values
        )
        self.schemas[name] = {
            "description": f"{self.comments[kind.full_name]}\n{meanings}",
            "type": "string",
            "enum": [each.name for each in kind.values],
        }
        return reference(name)


def choices(kind: Descriptor) -> str:
    """An optional field is a oneof of one."""
    groups = ([f"`{field.json_name}`" for field in oneof.fields] for oneof in kind.oneofs)
    return "".join(f" At most one of {', '.join(each)} is set." for each in groups if len(each) > 1)


def errors(first_digit: str) -> Schema:
    meanings = (f"- {status}: {why}" for status, why in ERRORS.items() if status[0] == first_digit)
    reason = {"description": "The error's reason.", "required": True, "schema": {"type": "string"}}
    return {
        "description": "\n".join(meanings),
        "headers": {"x-quotum-reason": reason},
        **content(reference("Error")),
    }


def openapi_json(descriptor_set: bytes) -> str:
    """The set must have the imports and the source info."""
    files, pool = FileDescriptorSet.FromString(descriptor_set), DescriptorPool()
    services = [
        service
        for file in files.file
        for service in pool.AddSerializedFile(file.SerializeToString()).services_by_name.values()
    ]
    services.sort(key=lambda service: service.name)
    describer = Describer(files)
    paths = {
        f"/{service.full_name}/{method.name}": {"post": describer.operation(method)}
        for service in services
        for method in service.methods
        if not (method.client_streaming or method.server_streaming)
    }
    bearer = {"type": "http", "scheme": "bearer", "description": "A Quotum API key."}
    document = {
        "openapi": "3.1.0",
        "info": {"title": "Quotum", "version": "v1", "description": INTRODUCTION},
        "servers": [{"url": "/"}],
        "security": [{"apiKey": []}],
        "tags": [
            {"name": service.name, "description": describer.comments[service.full_name]}
            for service in services
        ],
        "paths": paths,
        "components": {
            "securitySchemes": {"apiKey": bearer},
            "responses": {"Refused": errors("4"), "Failed": errors("5")},
            "schemas": dict(sorted(describer.schemas.items())),
        },
    }
    return json.dumps(document, indent=1) + "\n"
