"""The widgets' script, the usage that they read, and their demonstration."""

from starlette.routing import Route

from quotum.base.settings import Environment, Settings
from quotum.web.widgets import demo, script, usage


def routes(settings: Settings) -> list[Route]:
    in_development = demo.routes if settings.environment is Environment.DEVELOPMENT else []
    return [script.route, usage.route(settings.widget_origins), *in_development]
