"""The design that Quotum is measured against: one SQLAlchemy transaction for each RPC.

It has the same event loop, driver and durability. It locks the counter's row rather than retry
under SERIALIZABLE, which is the faster of the two usual forms and fails no call.
"""

import asyncio
import sys
from contextlib import asynccontextmanager

import grpc
import uvloop
from sqlalchemy import BigInteger, Column, MetaData, Table, Text, insert, select, update

from quotum.base.db.connections import create_engine
from quotum_client.v1 import entitlement_service_pb2 as pb
from quotum_client.v1 import entitlement_service_pb2_grpc as rpc

KEY = "textbook"

metadata = MetaData()
limits = Table(
    "limits",
    metadata,
    Column("tenant", Text, primary_key=True),
    Column("dimension", Text, primary_key=True),
    Column("allowance", BigInteger),
)
counters = limits.to_metadata(metadata, name="counters")
counters.append_column(Column("used", BigInteger, server_default="0"))
ledger = Table(
    "ledger",
    metadata,
    Column("tenant", Text, primary_key=True),
    Column("key", Text, primary_key=True),
    Column("quantity", BigInteger),
)


class Textbook(rpc.EntitlementServiceServicer):
    def __init__(self, engine):
        self._engine = engine

    async def CheckAndConsume(self, request, context):
        assert dict(context.invocation_metadata())["authorization"] == f"Bearer {KEY}"
        tenant, key, (item,) = request.tenant_id, request.idempotency_key, request.items

        def own(table):
            return table.c.tenant == tenant, table.c.dimension == item.dimension

        async with self._engine.begin() as tx:
            seen = select(ledger.c.key).where(ledger.c.tenant == tenant, ledger.c.key == key)
            if await tx.scalar(seen):
                return pb.CheckAndConsumeResponse(allowed=True, replayed=True)
            limit = await tx.scalar(select(limits.c.allowance).where(*own(limits)))
            used = await tx.scalar(select(counters.c.used).where(*own(counters)).with_for_update())
            if used + item.quantity > limit:
                return pb.CheckAndConsumeResponse(allowed=False)
            await tx.execute(
                update(counters).where(*own(counters)).values(used=used + item.quantity)
            )
            await tx.execute(insert(ledger).values(tenant=tenant, key=key, quantity=item.quantity))
        return pb.CheckAndConsumeResponse(allowed=True)


@asynccontextmanager
async def textbook_server(url, tenants, limit):
    """Runs it in a process of its own, and yields a channel."""
    engine = create_engine(url)
    async with engine.begin() as tx:
        await tx.run_sync(metadata.create_all)
        rows = [{"tenant": each, "dimension": "api_calls", "allowance": limit} for each in tenants]
        for table in (limits, counters):
            await tx.execute(insert(table), rows)
    await engine.dispose()
    process = await asyncio.create_subprocess_exec(
        sys.executable, "-m", __name__, url, stdout=asyncio.subprocess.PIPE
    )
    try:
        port = int(await process.stdout.readline())
        async with grpc.aio.insecure_channel(f"127.0.0.1:{port}") as channel:
            yield channel
    finally:
        process.terminate()
        await process.wait()


async def _serve(url):
    server = grpc.aio.server()
    rpc.add_EntitlementServiceServicer_to_server(Textbook(create_engine(url)), server)
    port = server.add_insecure_port("127.0.0.1:0")
    await server.start()
    print(port, flush=True)
    await server.wait_for_termination()


if __name__ == "__main__":
    uvloop.run(_serve(sys.argv[1]))
