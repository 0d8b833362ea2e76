"""Stands in for Stripe: its API for sessions, its pages, and the signed events that it sends.

An application of your own has none of this.
"""

import json
import secrets
import time
from html import escape
from pathlib import Path

import httpx
import stripe
import yaml
from fastapi import FastAPI, Request
from fastapi.responses import HTMLResponse, RedirectResponse

CATALOG = yaml.safe_load((Path(__file__).parent / "catalog.yaml").read_text())
PRICES = {
    price["stripe_price_id"]: {"name": sold["name"], **price}
    for sold in [*CATALOG["plans"].values(), *CATALOG["packs"].values()]
    for price in sold.get("prices", [])
}


def new_id(prefix: str) -> str:
    return f"{prefix}_{secrets.token_hex(8)}"


def page(title: str, button: str, back_url: str) -> HTMLResponse:
    return HTMLResponse(
        f"""<!doctype html><title>Not Stripe</title><link rel="icon" href="data:,">
        <body style="font: 1rem/1.6 system-ui; max-width: 36rem; margin: 3rem auto">
        <h1>{escape(title)}</h1><p>This page stands in for Stripe's. No money moves.</p>
        <form method="post"><button>{button}</button>
        <a href="{escape(back_url)}">Back</a></form>"""
    )


def stand_in(webhook_url: str, webhook_secret: str) -> FastAPI:
    app = FastAPI()
    sessions, subscriptions = {}, {}

    async def send(kind: str, about: dict) -> None:
        event = {"id": new_id("evt"), "type": kind, "created": int(time.time())}
        body = json.dumps(event | {"data": {"object": about}})
        signature = stripe.WebhookSignature.generate_signature_header(body, webhook_secret)
        async with httpx.AsyncClient(trust_env=False, timeout=30) as client:
            answer = await client.post(
                webhook_url, content=body, headers={"Stripe-Signature": signature}
            )
        answer.raise_for_status()

    @app.post("/v1/checkout/sessions")
    async def create_checkout(request: Request):
        form, name = await request.form(), new_id("cs")
        price = PRICES[form["line_items[0][price]"]]
        sessions[name] = {
            "id": name,
            "url": str(request.url_for("checkout_page", name=name)),
            "status": "open",
            "mode": form["mode"],
            "customer": form.get("customer") or new_id("cus"),
            "metadata": {
                key: form[f"metadata[{key}]"]
                for key in ("tenant_id", "pack", "pack_quantity")
                if f"metadata[{key}]" in form
            },
            "price": price,
            "currency": price["currency"].lower(),
            "amount_subtotal": price["amount_minor"],
            "amount_total": price["amount_minor"],
            "success_url": form["success_url"],
            "cancel_url": form["cancel_url"],
        }
        return sessions[name]

    @app.get("/v1/checkout/sessions/{name}")
    @app.get("/v1/subscriptions/{name}")
    async def retrieve(name: str):
        return sessions.get(name) or subscriptions[name]

    @app.post("/v1/checkout/sessions/{name}/expire")
    async def expire(name: str):
        sessions[name]["status"] = "expired"
        return sessions[name]

    @app.post("/v1/billing_portal/sessions")
    async def create_portal(request: Request):
        name = new_id("bps")
        sessions[name] = dict(await request.form())
        return {"id": name, "url": str(request.url_for("portal_page", name=name))}

    @app.get("/pay/{name}")
    async def checkout_page(name: str):
        session = sessions[name]
        amount = f"${session['amount_total'] / 100:.2f}"
        return page(session["price"]["name"], f"Pay {amount}", session["cancel_url"])

    @app.post("/pay/{name}")
    async def pay(name: str):
        session = sessions[name]
        if session["status"] == "open":
            session |= {"status": "complete", "payment_status": "paid"}
            if session["mode"] == "subscription":
                session["subscription"] = await subscribe(session)
            else:
                session["payment_intent"] = new_id("pi")
            await send("checkout.session.completed", session)
        return RedirectResponse(session["success_url"], 303)

    async def subscribe(session: dict) -> str:
        name, now = new_id("sub"), int(time.time())
        item = {"id": new_id("si"), "price": {"id": session["price"]["stripe_price_id"]}}
        period = {"current_period_start": now, "current_period_end": now + 30 * 86400}
        subscriptions[name] = {
            "id": name,
            "status": "active",
            "customer": session["customer"],
            "metadata": session["metadata"],
            "items": {"data": [item | period | {"quantity": 1}]},
        }
        await send("customer.subscription.created", subscriptions[name])
        return name

    @app.get("/portal/{name}")
    async def portal_page(name: str):
        return page("Your subscription", "Cancel it now", sessions[name]["return_url"])

    @app.post("/portal/{name}")
    async def cancel(name: str):
        for held in list(subscriptions.values()):
            if (held["customer"], held["status"]) == (sessions[name]["customer"], "active"):
                held["status"] = "canceled"
                await send("customer.subscription.deleted", held)
        return RedirectResponse(sessions[name]["return_url"], 303)

    return app
