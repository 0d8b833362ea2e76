"""Runs the notebook, a Quotum of its own and a stand-in for Stripe. Ctrl-C removes them all."""

import asyncio
import signal
import socket
import sys
from contextlib import suppress
from pathlib import Path

import asyncpg
import uvicorn
from paywall import create_app
from shop import shop
from stand_in import stand_in

from quotum_client.testing import Stack, running_stack

HERE = Path(__file__).parent


async def create_tables(stack: Stack) -> None:
    connection = await asyncpg.connect(stack.owner_database_url)
    await connection.execute((HERE / "schema.sql").read_text())
    await connection.close()
    guard = ["--table", "notes", "--tenant-column", "tenant_id", "--dimension", "notes"]
    stack.run("guard", "install", *guard)


def main() -> None:
    listener = socket.create_server(("127.0.0.1", 0))
    url = f"http://127.0.0.1:{listener.getsockname()[1]}"
    settings = {
        "QUOTUM_STRIPE_API_KEY": "sk_test_demo",
        "QUOTUM_STRIPE_API_BASE": f"{url}/stripe",
        "QUOTUM_WIDGET_ORIGINS": url,
    }
    print("Starting Quotum. The first run also fetches Postgres and Valkey.", file=sys.stderr)
    with running_stack(HERE / "catalog.yaml", settings) as stack:
        asyncio.run(create_tables(stack))
        quotum = stack.async_client(api_key=stack.admin_key)
        app = create_app(quotum, stack.owner_database_url)
        app.include_router(shop(quotum, stack.http_url))
        webhook_url = f"{stack.http_url}/gateways/stripe"
        app.mount("/stripe", stand_in(webhook_url, stack.stripe_webhook_secret))
        print(f"Open {url}", flush=True)
        uvicorn.Server(uvicorn.Config(app, log_level="warning")).run([listener])


if __name__ == "__main__":
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with suppress(KeyboardInterrupt):
        main()
