"""Reads a gateway's JSON. Errors name a field, and never quote its value."""

import json
import re
from decimal import Decimal
from typing import Annotated, Any, TypeVar

from pydantic import BaseModel, BeforeValidator, Field, ValidationError

from quotum.base import fields
from quotum.base.errors import Invalid

MAX_PAYLOAD_BYTES = 2**20
# More than a double has, which is what gateways write from.
MAX_NUMBER_DIGITS = 400

_LABEL = re.compile(rf"[^\x00-\x1f\x7f\ud800-\udfff]{{1,{fields.MAX_ID_LENGTH}}}")

Model = TypeVar("Model", bound=BaseModel)


def _label(value: object) -> str:
    text = str(value) if isinstance(value, str | int) else ""
    return text if _LABEL.fullmatch(text) else ""


Id = Annotated[str, Field(pattern=r"^[!-~]{1,255}$")]
Label = Annotated[str, BeforeValidator(_label)]
"""Free text that may name a tenant or a plan. Empty if it could not."""


class PayloadTooLarge(Invalid):
    def __init__(self) -> None:
        super().__init__(
            "PAYLOAD_TOO_LARGE", f"A gateway event may have at most {MAX_PAYLOAD_BYTES} bytes."
        )


def load(payload: bytes) -> Any:
    try:
        return json.loads(payload, parse_float=_decimal)
    except (ValueError, ArithmeticError, RecursionError):
        raise Invalid("MALFORMED_EVENT", "The payload is not JSON. Send it as received.") from None


def _decimal(text: str) -> Decimal:
    """Working out the digits of 1e999999999, to see if it is whole, would freeze the server."""
    number = Decimal(text)
    if len(text) > MAX_NUMBER_DIGITS or abs(number.adjusted()) > MAX_NUMBER_DIGITS:
        raise Invalid(
            "MALFORMED_EVENT",
            f"The payload holds a number of over {MAX_NUMBER_DIGITS} digits. Send it as received.",
        )
    return number


def checked(model: type[Model], value: Any, *place: str) -> Model:
    try:
        return model.model_validate(value)
    except ValidationError as error:
        problem = error.errors()[0]
        field = ".".join(map(str, (*place, *problem["loc"]))) or "top level"
        fault = "is missing" if problem["type"] == "missing" else "is not as the gateway sends it"
        raise Invalid("MALFORMED_EVENT", f"The event's {field} {fault}.") from None
