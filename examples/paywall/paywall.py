"""A notebook with four walls: a metered route, a feature, a reservation and a guarded table."""

import os
from contextlib import asynccontextmanager
from typing import Annotated

import asyncpg
from fastapi import Body, Depends, FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.requests import HTTPConnection
from fastapi.responses import JSONResponse

from quotum_client import AsyncClient, QuotaExceeded
from quotum_client.asgi import QuotaMiddleware

MAX_SUMMARY_WORDS = 50


def tenant_of(connection: HTTPConnection) -> str:
    """Stands in for your sign-in. A real application must not take the caller's word for this."""
    return connection.headers.get("x-tenant") or connection.cookies.get("tenant", "")


Tenant = Annotated[str, Depends(tenant_of)]
Text = Annotated[str, Body(embed=True, max_length=10_000, pattern=r"^[^\x00]*$")]


def charge(scope):
    """It runs before routing, so it checks the method too. Otherwise a 405 would be charged."""
    path = scope["path"].removeprefix(scope.get("root_path", ""))
    if (scope.get("method"), path) == ("GET", "/search"):
        return tenant_of(HTTPConnection(scope)), {"searches": 1}
    return None


async def refuse_invalid(request: Request, error: RequestValidationError) -> JSONResponse:
    """FastAPI's own answer repeats the input, and fails if JSON in UTF-8 cannot hold that."""
    return JSONResponse({"detail": " ".join(each["msg"] for each in error.errors())}, 422)


def create_app(quotum: AsyncClient | None = None, database_url: str | None = None) -> FastAPI:
    quotum = quotum or AsyncClient()
    database_url = database_url or os.environ["DATABASE_URL"]

    @asynccontextmanager
    async def lifespan(app):
        async with quotum, asyncpg.create_pool(database_url, min_size=1) as database:
            yield {"database": database}

    app = FastAPI(lifespan=lifespan, exception_handlers={RequestValidationError: refuse_invalid})
    app.add_middleware(QuotaMiddleware, client=quotum, charge=charge)

    async def notes_of(request: Request, tenant: str) -> list[str]:
        rows = await request.state.database.fetch(
            "SELECT body FROM notes WHERE tenant_id = $1 ORDER BY id", tenant
        )
        return [row["body"] for row in rows]

    @app.get("/search")
    async def search(request: Request, tenant: Tenant, q: str = "") -> list[str]:
        """The middleware has charged for it already."""
        return [note for note in await notes_of(request, tenant) if q in note]

    @app.get("/export")
    async def export(request: Request, tenant: Tenant) -> list[str]:
        if not await quotum.has_feature(tenant, "export"):
            raise QuotaExceeded(
                tenant, "export", "not_in_plan", requested=1, used=0, upgrade_plan="pro"
            )
        return await notes_of(request, tenant)

    @app.post("/summaries")
    async def summarise(tenant: Tenant, text: Text) -> str:
        """Its cost is known only afterwards, so it holds the most and pays for what it used."""
        async with quotum.reserve(tenant, {"words": MAX_SUMMARY_WORDS}) as reservation:
            words = text.partition(".")[0].split()[:MAX_SUMMARY_WORDS]
            reservation.use({"words": len(words)})
        return " ".join(words)

    @app.post("/notes", status_code=201)
    async def add_note(request: Request, tenant: Tenant, text: Text) -> int:
        """Nothing here calls Quotum. The table's guard refuses the row that is one too many."""
        return await request.state.database.fetchval(
            "INSERT INTO notes (tenant_id, body) VALUES ($1, $2) RETURNING id", tenant, text
        )

    return app
