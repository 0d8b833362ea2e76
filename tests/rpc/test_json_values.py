import json

import pytest
from google.protobuf.message_factory import GetMessageClass

from quotum_client._codecs import Malformed, from_json
from tests.support.api import METHODS


def read(method, **fields):
    return from_json(GetMessageClass(METHODS[method].input_type), json.dumps(fields))


@pytest.mark.parametrize(
    ("method", "field", "value"),
    [
        ("ListOrders", "status", True),
        ("ListOrders", "status", 1.5),
        ("ListOrders", "pageSize", "1_0"),
        ("CreateGrant", "quantity", "9007199254740993.0"),
        ("CreateGrant", "quantity", "1.00000000000000000001"),
        ("CreateGrant", "expiresAt", "2030-01-31T12:00:00+99:99"),
        ("CreateGrant", "expiresAt", "2030-01-31T12:00:00.5e1Z"),
        ("ChangeQuantities", "addOns", {"seats": "1.00000000000000000001"}),
        ("ChangeQuantities", "addOns", [{"key": "seats"}]),
        ("ExtendReservation", "reserveFor", "1.5e1s"),
        ("ApplyGatewayEvent", "payload", '{"id": "evt_12"}'),
    ],
)
def test_a_value_is_refused_rather_than_read_as_another(method, field, value):
    with pytest.raises(Malformed, match=field):
        read(method, **{field: value})


def test_every_spelling_that_the_document_promises_is_read():
    assert read("ListOrders", status=1) == read("ListOrders", status="1", page_size=None)
    assert read("ListOrders", pageSize=5.0) == read("ListOrders", page_size="5")
    assert read("ChangeQuantities", addOns={"a": "2", "b": 3}).add_ons == {"a": 2, "b": 3}
    assert read("ApplyGatewayEvent", payload="+/8=") == read("ApplyGatewayEvent", payload="-_8")
    assert read("CreateGrant", expiresAt="2030-01-31T09:00:00.5-03:00") == read(
        "CreateGrant", expiresAt="2030-01-31T12:00:00.500Z"
    )
