"""Signing up and paying. This is all the billing code that the notebook has."""

import secrets
from pathlib import Path
from typing import Annotated

from fastapi import APIRouter, HTTPException, Request
from fastapi.responses import FileResponse, RedirectResponse
from grpc import StatusCode
from paywall import Tenant
from pydantic import BaseModel, Field

from quotum_client import AsyncClient, QuotumError

Name = Annotated[str, Field(max_length=64)]


class Choice(BaseModel):
    """What the widgets send when a plan or a pack is chosen."""

    plan: Name = ""
    pack: Name = ""


def shop(quotum: AsyncClient, quotum_url: str) -> APIRouter:
    """The client's key needs the scopes provision and read. Browsers load widgets from the url."""
    router = APIRouter()

    @router.get("/")
    async def home():
        return FileResponse(Path(__file__).parent / "index.html")

    @router.post("/sign-up")
    async def sign_up():
        tenant = f"user-{secrets.token_hex(8)}"
        await quotum.tenants.CreateTenant(tenant={"id": tenant})
        response = RedirectResponse("/", 303)
        response.set_cookie("tenant", tenant, httponly=True)
        return response

    @router.get("/account")
    async def account(tenant: Tenant):
        rights = await quotum.get_entitlements(tenant)
        return {"tenant": tenant, "plan": rights.plan, "quotum_url": quotum_url}

    @router.get("/widget-token")
    async def widget_token(tenant: Tenant) -> str:
        return (await quotum.tenants.CreateWidgetToken(tenant_id=tenant)).token

    @router.post("/checkout")
    async def checkout(request: Request, tenant: Tenant, choice: Choice):
        """Coming back proves nothing. Stripe tells Quotum of the payment, and Quotum grants."""
        home = str(request.base_url)
        try:
            made = await quotum.subscriptions.CreateCheckout(
                tenant_id=tenant, success_url=home, cancel_url=home, **choice.model_dump()
            )
        except QuotumError as error:
            if error.code not in (StatusCode.INVALID_ARGUMENT, StatusCode.FAILED_PRECONDITION):
                raise
            raise HTTPException(400, str(error)) from None
        return {"url": made.url}

    @router.post("/billing")
    async def billing(request: Request, tenant: Tenant):
        portal = await quotum.subscriptions.CreatePortal(
            tenant_id=tenant, return_url=str(request.base_url)
        )
        return RedirectResponse(portal.url, 303)

    return router
