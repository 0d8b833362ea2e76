"""The catalog file's JSON Schema, for editors."""

from typing import Any

from pydantic.json_schema import GenerateJsonSchema, JsonSchemaValue
from pydantic_core import core_schema

from quotum.plans.catalog.model import MAX_FEATURE_NUMBER, MAX_QUANTITY, Catalog, DimensionKind

_LIMIT = {
    "anyOf": [{"type": "integer", "minimum": 0, "maximum": MAX_QUANTITY}, {"const": "unlimited"}]
}
_FEATURE = {
    "type": ["boolean", "integer", "string"],
    "minimum": -MAX_FEATURE_NUMBER,
    "maximum": MAX_FEATURE_NUMBER,
}
_ONLY_FLOWS_HAVE_WINDOWS = {
    "if": {"properties": {"kind": {"const": DimensionKind.FLOW.value}}},
    "then": {"required": ["window"], "properties": {"window": {"type": "string"}}},
    "else": {"properties": {"window": {"type": "null"}, "meter": {"type": "null"}}},
}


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
    definitions["Policy"]["properties"]["dunning_days"]["uniqueItems"] = True
    definitions["Dimension"] |= _ONLY_FLOWS_HAVE_WINDOWS
    return {"$schema": _Generator.schema_dialect, **schema}
