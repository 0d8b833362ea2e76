"""A span for each HTTP request. It names no more of the URL than its route."""

from starlette.types import ASGIApp, Message, Receive, Scope, Send

from quotum.base.telemetry import tracing

# An RPC has a span of its own.
_UNTRACED = ("/healthz", "/readyz", "/metrics", "/quotum.v1.")
_METHODS = ("GET", "HEAD", "OPTIONS", "POST")


def traced(app: ASGIApp) -> ASGIApp:
    async def answer(scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http" or scope["path"].startswith(_UNTRACED):
            await app(scope, receive, send)
            return
        method = scope["method"] if scope["method"] in _METHODS else "_OTHER"
        headers = {name.decode(): value.decode("latin-1") for name, value in scope["headers"]}
        with tracing.span(method, {"http.request.method": method}, headers) as span:
            assert span

            async def note(message: Message) -> None:
                if status := message.get("status"):
                    span.set_attribute("http.response.status_code", status)
                    if status >= 500:
                        tracing.fail(span, str(status))
                    if route := scope.get("route"):
                        template = scope["root_path"] + route.path
                        span.set_attribute("http.route", template)
                        span.update_name(f"{method} {template}")
                await send(message)

            await app(scope, receive, note)

    return answer if tracing.is_on() else app
