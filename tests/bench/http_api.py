"""CheckAndConsume over HTTP against gRPC, on one server, with a bare caller for each."""

import asyncio
import json
import resource
from contextlib import asynccontextmanager, closing
from functools import partial
from statistics import median

from google.protobuf.json_format import MessageToJson

from quotum_client.v1 import entitlement_service_pb2 as pb
from tests.bench.decisions import TENANTS
from tests.bench.http_flood import HttpFlood
from tests.bench.load import CALLERS
from tests.bench.overload import SHAPES, Crowd, flood_rounds
from tests.bench.population import audit, populated
from tests.support.processes import serving
from tests.support.waiting import eventually

PATH = "/quotum.v1.EntitlementService/CheckAndConsume"


class ProtobufCrowd(Crowd):
    kind = "proto"

    def __init__(self, server, key, tenants):
        super().__init__(server, key, tenants, size=1)
        self.pool = HttpFlood(server.http_url, PATH, key, self.kind)

    @asynccontextmanager
    async def _connected(self, connections, on_end):
        self.answered, self.refused, self.pool.on_end = [], [], on_end
        yield [self.pool]
        await eventually(lambda: asyncio.sleep(0, not self.pool.open), 60)


class JsonCrowd(ProtobufCrowd):
    kind = "json"

    def _template(self, tenants):
        request = pb.CheckAndConsumeRequest.FromString(super()._template(tenants))
        return MessageToJson(request, indent=None).encode()

    def _allowed_in(self, answer):
        return [json.loads(answer)["allowed"]]


async def http(postgres, report):
    _, most_files = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (most_files, most_files))
    async with (
        populated(postgres, TENANTS) as deployment,
        serving(deployment.env | {"QUOTUM_HTTP_API": "true"}, deployment.admin_key) as server,
    ):
        calling = server, deployment.admin_key, deployment.tenants
        crowds = {
            "gRPC": Crowd(*calling, size=1),
            "JSON": JsonCrowd(*calling),
            "protobuf": ProtobufCrowd(*calling),
        }
        with closing(crowds["JSON"].pool), closing(crowds["protobuf"].pool):
            await crowds["gRPC"].closed_loop(CALLERS, seconds=2)  # Opens every tenant's window.
            for measure, run, unit, target in (
                ("Throughput", _calls_per_second, "calls/s", {"at_least": 0.8}),
                ("One caller's median latency", _median_microseconds, "µs", {"at_most": 1.2}),
            ):
                runs = {name: partial(run, each, report.seconds) for name, each in crowds.items()}
                figures = await report.interleave(runs, unit)
                for name in ("JSON", "protobuf"):
                    words = f"{measure} against gRPC, {name} over HTTP"
                    report.ratio(words, figures[name], figures["gRPC"], **target)
            await flood_rounds(report, crowds["JSON"], "JSON over HTTP", SHAPES["unary calls"][1])
        await audit(deployment, crowds.values())


async def _calls_per_second(crowd, seconds):
    return await crowd.closed_loop(CALLERS, seconds)


async def _median_microseconds(crowd, seconds):
    await crowd.closed_loop(1, seconds)
    return median(crowd.answered) * 1e6
