"""One request, and who makes it."""

import hmac
from contextlib import AbstractAsyncContextManager
from dataclasses import dataclass
from enum import StrEnum
from typing import TypeVar

from starlette.requests import Request
from starlette.responses import HTMLResponse, RedirectResponse, Response

from quotum.accounts.keys.scopes import Scope
from quotum.accounts.keys.sign_ins import Operator
from quotum.base.caller import Caller
from quotum.base.db.idempotency import fingerprint
from quotum.base.db.transactions import Database, Transaction
from quotum.base.errors import Invalid
from quotum.billing.orders.records import Records, reading_records
from quotum.web.console.forms import Form
from quotum.web.console.rendering import templates, url

Choice = TypeVar("Choice", bound=StrEnum)

# A URL names one of these, so that no link can put words of its own on a page. Each tells of the
# past, so it is still true however late it is read.
_NOTICES = {
    "grant": "The grant was given.",
    "override": "The override was set.",
    "correction": "The usage was corrected.",
    "grant/revoke": "The grant was revoked.",
    "override/end": "The override was ended.",
    "replay": "The replay was recorded.",
    "retry": "The retry was recorded.",
    "dismiss": "The event was dismissed.",
    "sale/delete": "The sale was deleted.",
    "repeat": "That form had been sent before, so nothing was done again.",
    "void": "The void was recorded.",
    "sale": "The sale was saved.",
    "order": "The order was updated.",
}


@dataclass(slots=True)
class Visit:
    request: Request
    token: str
    """From the browser's cookie."""
    operator: Operator | None = None
    posted: dict[str, str] | None = None
    sent: Form | None = None

    @property
    def database(self) -> Database:
        database: Database = self.request.app.state.backend.database
        return database

    @property
    def caller(self) -> Caller:
        return self.operator.caller if self.operator else Caller("console")

    @property
    def may_act(self) -> bool:
        return Scope.ADMIN in self.caller.scopes

    @property
    def csrf_token(self) -> str:
        return hmac.new(self.token.encode(), b"csrf", "sha256").hexdigest()

    @property
    def tenant_id(self) -> str:
        return self.query("tenant")

    @property
    def notice(self) -> str:
        return "" if self.posted else _NOTICES.get(self.query("done"), "")

    def query(self, name: str) -> str:
        return self.request.query_params.get(name, "")

    def choice(self, name: str, among: type[Choice]) -> Choice | None:
        try:
            return among(self.query(name)) if self.query(name) else None
        except ValueError:
            raise Invalid("INVALID_FIELD", f"{name} must be one of: {', '.join(among)}.") from None

    def here(self, **changes: object) -> str:
        """This page's URL, with those parameters changed."""
        page = self.request.scope["path"].removeprefix("/console").lstrip("/")
        return url(page, **{**self.request.query_params, "done": "", **changes})

    def form(self, **initial: str) -> Form:
        if self.posted is not None:
            self.sent = Form(self.posted)
            return self.sent
        if self.query("form"):
            # With the key, so that a colleague who is sent the URL has a form of their own.
            initial["form_token"] = fingerprint((self.caller.actor, self.here())).hex()
        return Form(initial)

    def reading(self) -> AbstractAsyncContextManager[Transaction]:
        return self.database.reading(self.caller)

    def reading_records(self) -> AbstractAsyncContextManager[Records]:
        return reading_records(self.database, self.caller, self.tenant_id)

    def render(self, template: str, form: Form | None = None, **values: object) -> Response:
        form = form or Form({})
        page = templates.get_template(f"{template}.html").render(visit=self, form=form, **values)
        return HTMLResponse(page, 422 if form.errors else 200)


def redirect(page: str, /, **query: object) -> Response:
    return RedirectResponse(url(page, **query), 303)
