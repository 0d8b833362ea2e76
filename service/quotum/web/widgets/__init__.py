"""The widgets' script, the usage that they read, and their demonstration."""

from starlette.middleware import Middleware
from starlette.middleware.cors import CORSMiddleware
from starlette.routing import Route

from quotum.base.settings import Environment, Settings, origin_pattern
from quotum.web.widgets import demo, script
from quotum.web.widgets.answers import as_json
from quotum.web.widgets.history import read_history
from quotum.web.widgets.usage import read_usage


def routes(settings: Settings) -> list[Route]:
    cors = Middleware(
        CORSMiddleware,
        allow_origin_regex=origin_pattern(settings.widget_origins) or None,
        allow_headers=["authorization"],
    )
    readings = [
        Route(f"/widgets/v1/{name}", as_json(read), methods=["GET", "OPTIONS"], middleware=[cors])
        for name, read in {"usage": read_usage, "history": read_history}.items()
    ]
    in_development = demo.routes if settings.environment is Environment.DEVELOPMENT else []
    return [script.route, *readings, *in_development]
