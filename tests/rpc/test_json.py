"""The quick paths of the JSON mapping, against protobuf's own library."""

import json

import pytest
from google.protobuf import json_format
from google.protobuf.message_factory import GetMessageClass

from quotum_client import _codecs
from tests.support.api import METHODS

KINDS = {kind for each in METHODS.values() for kind in (each.input_type, each.output_type)}
WELL_KNOWN = {
    "Timestamp": "2030-01-02T03:04:05.600Z",
    "Duration": "1.500s",
    "FieldMask": "name,billDay",
    "Struct": {"a": [1, None]},
    "Value": "é",
}


def sample(field):
    if inner := field.message_type:
        if inner.GetOptions().map_entry:
            return {"k": sample(inner.fields_by_name["value"])}
        value = WELL_KNOWN.get(inner.name) or filled(inner)
    elif field.enum_type:
        value = field.enum_type.values[-1].name
    else:
        value = {
            field.TYPE_STRING: 'Zoë "\n',
            field.TYPE_BOOL: True,
            field.TYPE_INT64: str(2**62 + 1),
            field.TYPE_BYTES: "/w==",
        }.get(field.type, 7)
    return [value, value] if field.is_repeated else value


def filled(kind):
    """Every field, and the last of each oneof."""
    fields = {each.containing_oneof or each: each for each in kind.fields}.values()
    return {field.json_name: sample(field) for field in fields}


def test_every_message_is_written_as_the_library_would():
    for kind in KINDS:
        for fields in ({}, filled(kind)):
            message = json_format.ParseDict(fields, GetMessageClass(kind)())
            expected = json_format.MessageToDict(message, always_print_fields_with_no_presence=True)

            assert json.loads(_codecs.to_json(message)) == expected, kind.name


def outcome(kind, fields):
    try:
        return _codecs.from_json(GetMessageClass(kind), json.dumps(fields))
    except _codecs.Malformed as error:
        return str(error)


@pytest.mark.parametrize(
    "value",
    [None, True, 0, 1, -1, 2**63, 1.5, "", "7", "-7", " 7", "1_0", "\u0667", "\ud800",
     [], ["a"], [{}], [None], [[]], {}, {"quantity": "3"}],
    ids=ascii,
)  # fmt: skip
def test_any_value_in_any_field_is_read_as_the_library_would(value, monkeypatch):
    cases = [
        (method.input_type, {field.name: value})
        for method in METHODS.values()
        for field in method.input_type.fields
    ]
    quickly = [outcome(*each) for each in cases]

    monkeypatch.setattr(_codecs, "_plain", lambda kind, fields: {}["nothing is plain"])

    assert quickly == [outcome(*each) for each in cases]
