"""A server's HTTP routes, on the same event loop as gRPC."""

from collections.abc import Callable, Sequence
from contextlib import AbstractAsyncContextManager
from ssl import SSLContext

from starlette.applications import Starlette
from starlette.routing import Route

from quotum.backend import Backend
from quotum.base.listening import listen
from quotum.web import console, front_page, gateways, probes, scraping, widgets
from quotum.web.spans import traced
from quotum_client._hosting import hosting
from quotum_client._http1 import Load


def serving_http(
    backend: Backend,
    api: Sequence[Route],
    tls: SSLContext | None,
    load: Load,
    is_draining: Callable[[], bool],
) -> AbstractAsyncContextManager[int]:
    """Yields the port."""
    settings = backend.settings
    app = Starlette(
        routes=[
            *api,
            front_page.route(settings),
            *probes.routes(backend.watchdog, is_draining),
            *scraping.routes,
            *gateways.routes,
            *console.routes,
            *widgets.routes(settings),
        ]
    )
    app.state.backend = backend
    return hosting(traced(app), listen(settings.host, settings.http_port, "--http-port"), tls, load)
