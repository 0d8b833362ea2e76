"""Signing up and paying. This is all the billing code that the notebook has."""

import secrets
from pathlib import Path
from typing import Annotated

from fastapi import APIRouter, Form, Request
from fastapi.responses import FileResponse, RedirectResponse
from paywall import Tenant

from quotum_client import AsyncClient


def shop(quotum: AsyncClient) -> APIRouter:
    """The client's key needs the scopes provision and read."""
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
        left = {q.dimension: "unlimited" if q.unlimited else q.remaining for q in rights.quotas}
        return {"plan": rights.plan, "left": left}

    @router.post("/buy")
    async def buy(
        request: Request,
        tenant: Tenant,
        plan: Annotated[str, Form()] = "",
        pack: Annotated[str, Form()] = "",
    ):
        """Coming back proves nothing. Stripe tells Quotum of the payment, and Quotum grants."""
        checkout = await quotum.subscriptions.CreateCheckout(
            tenant_id=tenant,
            plan=plan,
            pack=pack,
            success_url=str(request.base_url),
            cancel_url=str(request.base_url),
        )
        return RedirectResponse(checkout.url, 303)

    @router.post("/billing")
    async def billing(request: Request, tenant: Tenant):
        portal = await quotum.subscriptions.CreatePortal(
            tenant_id=tenant, return_url=str(request.base_url)
        )
        return RedirectResponse(portal.url, 303)

    return router
