"""Signing in and out."""

import re
from contextlib import suppress
from ipaddress import IPv6Address, ip_network

from starlette.responses import RedirectResponse, Response

from quotum.accounts.keys import sign_ins
from quotum.accounts.keys.scopes import Scope
from quotum.base.errors import Refused, Unauthenticated
from quotum.web.console.forms import Form
from quotum.web.console.rendering import url
from quotum.web.console.serving import COOKIE, route
from quotum.web.console.visit import Visit, redirect


async def sign_in(visit: Visit) -> Response:
    if visit.posted is None:
        page = visit.render("sign_in", next=visit.query("next"))
        is_new = visit.request.cookies.get(COOKIE) != visit.token
        return _with_cookie(visit, page, visit.token) if is_new else page
    secret = visit.form().text("key")
    kept = {name: text for name, text in visit.posted.items() if name.startswith("kept:")}
    try:
        token = await sign_ins.sign_in(visit.database, secret, _address(visit), visit.token)
    except (Refused, Unauthenticated) as error:
        form = Form(kept)  # A key is never sent back.
        form.errors["key"] = error.message
        response = visit.render("sign_in", form, next=visit.query("next"))
        if isinstance(error, Refused):
            response.status_code = 429
            response.headers["Retry-After"] = str(sign_ins.FAILURES_COUNT_MINUTES * 60)
        return response
    is_ours = re.fullmatch(r"/console(/[a-z/-]*)?(\?[!-~]*)?", visit.query("next"))
    if kept and is_ours:
        visit.token = token
        form = Form({name.removeprefix("kept:"): text for name, text in kept.items()})
        return _with_cookie(visit, visit.render("unsent", form, next=is_ours[0]), token)
    return _with_cookie(visit, RedirectResponse(is_ours[0] if is_ours else url(), 303), token)


async def sign_out(visit: Visit) -> Response:
    if visit.posted is None:
        return redirect("")
    async with visit.database.writing(visit.caller) as tx:
        await sign_ins.sign_out(tx, visit.token)
    return redirect("sign-in")


def _address(visit: Visit) -> str:
    """One IPv6 subscriber has a whole /64."""
    host = visit.request.client.host[:64] if visit.request.client else ""
    with suppress(ValueError):
        address = IPv6Address(host)
        return str(address.ipv4_mapped or ip_network((int(address), 64), strict=False))
    return host


def _with_cookie(visit: Visit, response: Response, token: str) -> Response:
    # The browser knows of a proxy's TLS even when the server does not.
    origin = visit.request.headers.get("origin", "")
    response.set_cookie(
        COOKIE,
        token,
        max_age=int(sign_ins.BROWSER_KNOWN_FOR.total_seconds()),
        path="/console",
        secure=visit.request.scope["scheme"] == "https" or origin.startswith("https:"),
        httponly=True,
        samesite="lax",
    )
    return response


routes = [
    route("sign-in", sign_in, to_see=None, to_post=None, posts=True),
    route("sign-out", sign_out, to_post=Scope.SUPPORT, posts=True),
]
