"""Says what the HTTP port serves, to whoever opens it."""

from starlette.responses import PlainTextResponse
from starlette.routing import Route

from quotum.base.settings import Settings

_API = """\
POST /quotum.v1.SERVICE/METHOD       Every unary RPC, as JSON or protobuf, by the Connect protocol
GET  /openapi.json                   The description of those
POST /ofrep/v1/evaluate/flags[/KEY]  A tenant's features, for OpenFeature
"""
_REST = """\
GET  /console                        The console, for support staff
GET  /widgets/v1/...                 The script and the data of the usage widgets
POST /gateways/stripe                Stripe's events
POST /gateways/asaas                 Asaas's events
GET  /healthz, /readyz, /metrics     Probes and Prometheus metrics
"""
_NO_API = "\nThe API is on the gRPC port alone. QUOTUM_HTTP_API=true serves it here too.\n"


def route(settings: Settings) -> Route:
    served = _API + _REST if settings.serves_http_api else _REST + _NO_API
    return Route(
        "/", PlainTextResponse(f"This is Quotum's HTTP port.\n\n{served}"), methods=["GET"]
    )
