"""The catalog file's JSON Schema, for editors."""

from typing import Any

from pydantic.json_schema import GenerateJsonSchema, JsonSchemaValue
from pydantic_core import core_schema

from quotum.plans.catalog.model import MAX_FEATURE_NUMBER, MAX_QUANTITY, Catalog, DimensionKind
from quotum.plans.catalog.windows import LENGTH_PATTERN, TIMED_KINDS, Window

_LIMIT = {
    "anyOf": [{"type": "integer", "minimum": 0, "maximum": MAX_QUANTITY}, {"const": "unlimited"}]
}
_FEATURE = {
    "type": ["boolean", "integer", "string"],
    "minimum": -MAX_FEATURE_NUMBER,
    "maximum": MAX_FEATURE_NUMBER,
}
_RATE = {"type": "number", "exclusiveMinimum": 0, "exclusiveMaximum": 10**12}
_WINDOW = {
    "anyOf": [
        {"enum": [*map(str, Window), None]},
        {
            "type": "object",
            "propertyNames": {"enum": list(TIMED_KINDS)},
            "additionalProperties": {"type": "string", "pattern": LENGTH_PATTERN},
            "minProperties": 1,
            "maxProperties": 1,
        },
    ]
}
_NULL = {"type": "null"}
_IS_ACTION = {"required": ["costs"], "properties": {"costs": {"minProperties": 1}}}
_IS_CAP = {"required": ["caps"], "properties": {"caps": {"type": "string"}}}
_IS_STOCK = {"required": ["kind"], "properties": {"kind": {"const": DimensionKind.STOCK.value}}}
_KEYS_GO_TOGETHER = [
    {
        "if": _IS_STOCK,
        "then": {"properties": {"window": _NULL, "meter": _NULL}, "not": _IS_ACTION},
        "else": {
            "anyOf": [
                _IS_ACTION,
                _IS_CAP,
                {"required": ["kind", "window"], "properties": {"window": {"not": _NULL}}},
            ]
        },
    },
    {
        "if": _IS_CAP,
        "then": {"properties": {"meter": _NULL}, "not": _IS_ACTION},
        "else": {"properties": {"applies_to": {"const": "all"}, "per": _NULL}},
    },
]


class _Generator(GenerateJsonSchema):
    def field_title_should_be_set(self, schema: object) -> bool:
        return False

    def dict_schema(self, schema: core_schema.DictSchema) -> JsonSchemaValue:
        """Pydantic's patternProperties would let a key that misses the pattern through."""
        generated = super().dict_schema(schema)
        [(pattern, values)] = generated.pop("patternProperties").items()
        return generated | {"propertyNames": {"pattern": pattern}, "additionalProperties": values}


def json_schema() -> dict[str, Any]:
    schema = Catalog.model_json_schema(schema_generator=_Generator)
    definitions = schema["$defs"]
    # Where a file differs from the model, or a rule of the model is code.
    for sold in (definitions["Plan"]["properties"], definitions["AddOn"]["properties"]):
        del sold["name"]["default"]
        sold["limits"]["additionalProperties"] = _LIMIT
        sold["features"]["additionalProperties"] = _FEATURE
    del definitions["Pack"]["properties"]["name"]["default"]
    definitions["Policy"]["properties"]["dunning_days"]["uniqueItems"] = True
    dimension = definitions["Dimension"]["properties"]
    dimension["window"] = {"description": dimension["window"]["description"], **_WINDOW}
    dimension["costs"]["additionalProperties"] = _RATE
    dimension["kind"] = {
        "description": dimension["kind"]["description"],
        **dimension["kind"]["anyOf"][0],
    }
    definitions["Dimension"]["allOf"] = _KEYS_GO_TOGETHER
    return {"$schema": _Generator.schema_dialect, **schema}
