"""What was typed into a form, its values, and what is wrong with them."""

import re
import secrets
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from datetime import UTC, date, datetime

from quotum.base.db.idempotency import earlier_result
from quotum.base.db.transactions import Transaction
from quotum.base.errors import Conflict, Forbidden, Invalid, QuotumError
from quotum.base.money import minor_digits

_MAX_INTEGER = 2**63 - 1
# The field that an error is about, unless its message begins with a field's name.
_FIELDS = {
    "CUSTOMER_NOT_FOUND": "customer_id",
    "DIMENSION_GUARDED": "dimension",
    "PRODUCT_NOT_FOUND": "product_id",
    "TOTAL_OVERFLOW": "quantity",
    "UNKNOWN_DIMENSION": "dimension",
    "USAGE_BELOW_RESERVED": "used",
    "USAGE_CHANGED": "used",
}
# Messages name the API's fields, which an operator never sees.
_WORDS = {
    "bill_past_months": "billing past months",
    "expected_used": "what this page showed",
    "starts_on": "the start",
    "unit_price_minor": "the unit price",
}


class Form:
    """Its readers note an error and go on, so that all of them are shown at once."""

    def __init__(self, typed: Mapping[str, str]) -> None:
        self.typed = dict(typed)
        self.errors: dict[str, str] = {}
        """By field. The empty name is the whole form."""
        self.token = typed.get("form_token") or secrets.token_hex(16)

    def text(self, name: str) -> str:
        return self.typed.get(name, "").strip()

    def integer(self, name: str) -> int | None:
        text = self.text(name)
        if re.fullmatch(r"-?([0-9]{1,30}|[0-9]{1,3}(,[0-9]{3}){1,10})", text):
            return self._bounded(name, int(text.replace(",", "")))
        if text:
            self.errors[name] = "Write a whole number, such as 25."
        return None

    def required_integer(self, name: str) -> int:
        if (value := self.integer(name)) is None:
            self.errors.setdefault(name, "Write a whole number, such as 25.")
        return value or 0

    def money(self, name: str, currency: str) -> int | None:
        """In minor units. A comma is refused, since 1,500 has two readings."""
        text, places = self.text(name), minor_digits(currency)
        match = re.fullmatch(r"([0-9]{1,30})(?:\.([0-9]+))?", text)
        if match and len(fraction := (match[2] or "")) <= places:
            return self._bounded(name, int(match[1] + fraction.ljust(places, "0")))
        if text:
            self.errors[name] = f"Write an amount of {currency}, such as {1250:.{places}f}."
        return None

    def day(self, name: str) -> date | None:
        with suppress(ValueError):
            return date.fromisoformat(self.text(name)) if self.text(name) else None
        self.errors[name] = "Write a date, such as 2027-01-31."
        return None

    def moment(self, name: str) -> datetime | None:
        if not self.text(name):
            return None
        with suppress(ValueError):
            value = datetime.fromisoformat(self.text(name))
            return value if value.tzinfo else value.replace(tzinfo=UTC)
        self.errors[name] = "Write a date and a time, such as 2027-01-31 18:00."
        return None

    async def is_first(self, tx: Transaction, action: str, tenant_id: str = "") -> bool:
        """Uses up the form's token with the transaction, once its fields have been read."""
        if self.errors:
            raise _AlreadyNoted
        if not self.text("form_token"):
            raise Invalid("MISSING_FIELD", "The form was incomplete. Send it again.")
        request = (action, sorted(each for each in self.typed.items() if each[0] != "csrf_token"))
        return await earlier_result(tx, "console", self.token, request, "", tenant_id) is None

    @contextmanager
    def noting_errors(self, **renamed: str) -> Iterator[None]:
        """`renamed` gives the form's names for fields that the API calls otherwise."""
        try:
            yield
        except _AlreadyNoted:
            pass
        except Forbidden:
            raise
        except Conflict:
            self.token = secrets.token_hex(16)
            self.errors[""] = "This form was sent before, with other values. Send it again to act."
        except QuotumError as error:
            first, _, rest = error.message.partition(" ")
            name = _FIELDS.get(error.reason, first)
            rest = re.sub(r"\w+", lambda word: _WORDS.get(word[0], word[0]), rest)
            if (name := renamed.get(name, name)) not in self.typed:
                self.errors[""] = error.message
            else:
                self.errors[name] = (
                    f"{first.capitalize() if error.reason in _FIELDS else 'This'} {rest}"
                )

    def _bounded(self, name: str, value: int) -> int | None:
        if abs(value) <= _MAX_INTEGER:
            return value
        self.errors[name] = "This is too large."
        return None


class _AlreadyNoted(Exception):
    pass
