"""What was typed into a form, its values, and what is wrong with them."""

import re
import secrets
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from datetime import UTC, date, datetime

from quotum.base.db.idempotency import earlier_result, fingerprint
from quotum.base.db.transactions import Transaction
from quotum.base.errors import Conflict, Forbidden, Invalid, QuotumError
from quotum.base.money import minor_digits

_MAX_INTEGER = 2**63 - 1
# The field that an error is about, unless its message begins with a field's name.
_FIELDS = {
    "COUNTED_PER_ENTITY": "dimension",
    "CUSTOMER_NOT_FOUND": "customer_id",
    "DIMENSION_GUARDED": "dimension",
    "DIMENSION_TAKES_NO_GRANTS": "dimension",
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
# The API's advice, which is a message's last sentence, names calls that an operator cannot make.
_ADVICE = {
    "COUNTED_PER_ENTITY": "Those cannot be corrected here, only by the application that counts.",
    "NO_STRIPE_CUSTOMER": "Its tenant has no Stripe customer id. Have one added, and then retry.",
    "TENANT_NOT_FOUND": "Search for it under Tenants.",
    "UNKNOWN_DIMENSION": "The Catalog page lists those that it has.",
}
# What a page was loaded with, or searched for. Back loads these anew under the same typed values.
_NOT_ASKED_FOR = re.compile(r"csrf_token|(seen|was):.*|.*_query")


def in_plain_words(error: QuotumError) -> str:
    if advice := _ADVICE.get(error.reason):
        return "".join((*error.message.rpartition(". ")[:2], advice))
    return error.message


class Form:
    """Its readers note an error and go on, so that all of them are shown at once."""

    def __init__(self, typed: Mapping[str, str]) -> None:
        self.typed = dict(typed)
        self.errors: dict[str, str] = {}
        """By field. The empty name is the whole form."""
        self.token = typed.get("form_token") or secrets.token_hex(16)
        self.is_repeat = False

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
        request = (action, self._asked_for())
        earlier = await earlier_result(tx, "console", self.token, request, "", tenant_id)
        self.is_repeat = earlier is not None
        return not self.is_repeat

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
            # Not random, or reloading this answer would arm the form once more.
            self.token = fingerprint(self._asked_for()).hex()
            self.errors[""] = (
                "This form was sent before, with other values, and that still stands."
                " Send it again to do this as well."
            )
        except QuotumError as error:
            first, _, rest = in_plain_words(error).partition(" ")
            name = _FIELDS.get(error.reason, first)
            rest = re.sub(r"\w+", lambda word: _WORDS.get(word[0], word[0]), rest)
            if (name := renamed.get(name, name)) not in self.typed:
                self.errors[""] = in_plain_words(error)
            else:
                subject = first.capitalize() if first[0].isalpha() else first
                self.errors[name] = f"{subject if error.reason in _FIELDS else 'This'} {rest}"

    def _asked_for(self) -> list[tuple[str, str]]:
        return sorted(each for each in self.typed.items() if not _NOT_ASKED_FOR.fullmatch(each[0]))

    def _bounded(self, name: str, value: int) -> int | None:
        if abs(value) <= _MAX_INTEGER:
            return value
        self.errors[name] = "This is too large."
        return None


class _AlreadyNoted(Exception):
    pass
