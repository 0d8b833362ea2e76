"""UsageService."""

from quotum.accounts.keys.scopes import Scope
from quotum.backend import Backend
from quotum.base.caller import Caller
from quotum.limits.reports import feed, queries
from quotum.rpc import wire
from quotum.rpc.services import Service
from quotum_client.v1 import usage_service_pb2 as pb

service = Service(pb.DESCRIPTOR)


@service.method(Scope.READ, takes_widget_tokens=True)
async def query_usage(
    backend: Backend, caller: Caller, request: pb.QueryUsageRequest
) -> pb.QueryUsageResponse:
    query = queries.Query(
        request.tenant_id,
        request.dimension,
        wire.instant(request, "start_time"),
        wire.instant(request, "end_time"),
        wire.choice(request, "bucket", queries.Bucket),
        request.group_by,
        request.entities,
        request.properties,
        request.max_groups,
    )
    usage = await queries.query_usage(backend.reports, caller, query)
    rows = [
        pb.UsageRow(
            start_time=wire.timestamp(row.start_time),
            group=row.group,
            quantity=f"{row.quantity:f}",
            is_other=row.group is None,
        )
        for row in usage.rows
    ]
    return pb.QueryUsageResponse(
        rows=rows, time_zone=usage.time_zone, as_of=wire.timestamp(usage.as_of)
    )


@service.method(Scope.SUPPORT)
async def read_ledger(
    backend: Backend, caller: Caller, request: pb.ReadLedgerRequest
) -> pb.ReadLedgerResponse:
    page = await feed.read_ledger(backend.reports, caller, request.cursor, request.page_size)
    return pb.ReadLedgerResponse(
        entries=[entry._asdict() for entry in page.entries],
        next_cursor=page.next_cursor,
        as_of=wire.timestamp(page.as_of),
        entries_left=page.entries_left,
    )
