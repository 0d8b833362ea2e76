"""OperationsService."""

from quotum.accounts.keys.scopes import Scope
from quotum.backend import Backend
from quotum.base.caller import Caller
from quotum.base.db import clock
from quotum.rpc import wire
from quotum.rpc.services import Service
from quotum_client.v1 import operations_service_pb2 as pb

service = Service(pb.DESCRIPTOR)


@service.method(Scope.ADMIN)
async def set_test_clock(
    backend: Backend, caller: Caller, request: pb.SetTestClockRequest
) -> pb.SetTestClockResponse:
    async with backend.database.writing(caller) as tx:
        now = await clock.set_test_clock(
            tx, wire.instant(request, "now"), backend.settings.is_production
        )
    return pb.SetTestClockResponse(now=wire.timestamp(now))
