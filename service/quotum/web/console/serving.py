"""What every request goes through: its sign-in, CSRF, a deadline, errors and security headers."""

import asyncio
import hmac
import re
import secrets
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from urllib.parse import parse_qsl

import structlog
from starlette.datastructures import URL
from starlette.requests import ClientDisconnect, Request
from starlette.responses import RedirectResponse, Response
from starlette.routing import Route

from quotum.accounts.keys import sign_ins
from quotum.accounts.keys.scopes import Scope, require
from quotum.base.caller import new_correlation_id
from quotum.base.db.failures import database_away
from quotum.base.errors import Forbidden, Invalid, NotFound, QuotumError, Unavailable
from quotum.web.console.forms import Form, in_plain_words
from quotum.web.console.visit import Visit, redirect

COOKIE = "quotum_console"
MAX_FORM_BYTES = 64 * 1024
TIMEOUT_SECONDS = 10

Handler = Callable[[Visit], Awaitable[Response]]

_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; style-src 'self'; script-src 'self'; img-src 'self';"
        " connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
    ),
    "Cache-Control": "no-store",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}
_STATUSES = {Forbidden: 403, NotFound: 404, Unavailable: 503, QuotumError: 400}

_log = structlog.get_logger()


@dataclass(frozen=True, slots=True)
class _Page:
    handler: Handler
    to_see: Scope | None
    to_post: Scope | None
    posts: bool

    async def serve(self, request: Request) -> Response:
        cookie = request.cookies.get(COOKIE, "")
        is_ours = re.fullmatch(r"[0-9a-f]{64}", cookie)
        visit = Visit(request, cookie if is_ours else sign_ins.new_token())
        # Rolling back waits for the database, and the browser must not wait with it.
        work = asyncio.create_task(self._answer(visit))
        try:
            response = await asyncio.wait_for(asyncio.shield(work), TIMEOUT_SECONDS)
        except ClientDisconnect:
            response = Response(status_code=400)
        except TimeoutError:
            response = _failure(visit, database_away())
        except Exception as error:
            response = _failure(visit, error)
        finally:
            work.cancel()
        response.headers.update(_HEADERS)
        return response

    async def _answer(self, visit: Visit) -> Response:
        is_post = visit.request.method == "POST"
        if scope := self.to_post if is_post else self.to_see:
            async with visit.reading() as tx:
                visit.operator = await sign_ins.find_operator(tx, visit.token)
            if visit.operator is None:
                return await _ask_to_sign_in(visit)
            require(visit.caller, scope)
        if is_post:
            visit.posted = await _read_form(visit)
            if not _is_from_our_page(visit, visit.posted):
                raise Forbidden(
                    "STALE_FORM",
                    "This form was not sent. It is from an earlier sign-in, or from another site."
                    " Go back, and send it again.",
                )
        elif self.posts and visit.may_act and _needs_form_id(visit):
            named = visit.here(done=visit.query("done"), form=secrets.token_hex(8))
            return RedirectResponse(named, 303)
        response = await self.handler(visit)
        if visit.sent and visit.sent.is_repeat and "location" in response.headers:
            told = URL(response.headers["location"]).include_query_params(done="repeat")
            response.headers["location"] = str(told)
        return response


def route(
    page: str,
    handler: Handler,
    *,
    to_see: Scope | None = Scope.SUPPORT,
    to_post: Scope | None = Scope.ADMIN,
    posts: bool = False,
) -> Route:
    serve = _Page(handler, to_see, to_post, posts).serve
    return Route(
        f"/console{page and '/'}{page}", serve, methods=["GET", "POST"] if posts else ["GET"]
    )


async def unknown_page(visit: Visit) -> Response:
    if not visit.request.path_params["rest"]:
        return redirect("")
    raise NotFound("PAGE_NOT_FOUND", "The console has no such page.")


def _needs_form_id(visit: Visit) -> bool:
    """Back and reload fetch a page anew, and fill in what was typed. Only its URL stays the same,
    so the form's token has to come from there. Only a browser has a history."""
    return not visit.query("form") and "text/html" in visit.request.headers.get("accept", "")


async def _ask_to_sign_in(visit: Visit) -> Response:
    posted = await _read_form(visit) if visit.request.method == "POST" else {}
    if "form_token" not in posted:
        return redirect("sign-in", next=visit.here())
    if not _is_from_our_page(visit, posted):
        return redirect("sign-in", next=visit.here(), lost="form")
    kept = {f"kept:{name}": text for name, text in posted.items() if name != "csrf_token"}
    response = visit.render("sign_in", Form(kept), next=visit.here())
    response.status_code = 403
    return response


async def _read_form(visit: Visit) -> dict[str, str]:
    body = bytearray()
    async for chunk in visit.request.stream():
        body += chunk
        if len(body) > MAX_FORM_BYTES:
            raise Invalid("FORM_TOO_LARGE", "The form is too large. Go back and shorten it.")
    return dict(parse_qsl(body.decode(errors="replace"), keep_blank_values=True))


def _is_from_our_page(visit: Visit, posted: dict[str, str]) -> bool:
    # A neighbouring host can plant a cookie, and so know its token, but cannot forge this header.
    is_foreign = visit.request.headers.get("sec-fetch-site") in ("cross-site", "same-site")
    sent = posted.get("csrf_token", "").encode()
    return not is_foreign and hmac.compare_digest(sent, visit.csrf_token.encode())


def _failure(visit: Visit, error: Exception) -> Response:
    if isinstance(error, QuotumError):
        status = next(code for kind, code in _STATUSES.items() if isinstance(error, kind))
        message = in_plain_words(error)
    else:
        correlation_id = new_correlation_id()
        _log.error("page failed", exc_info=error, correlation_id=correlation_id)
        status, message = 500, f"Quotum failed. Its log has the cause, under {correlation_id}."
    response = visit.render("error", status=status, message=message)
    response.status_code = status
    return response
