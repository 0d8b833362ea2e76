"""The manual's commands for curl and buf curl. tests/clients/node has connect-web."""

import base64
import json

import pytest
from google.rpc.error_details_pb2 import ErrorInfo

from tests.support.examples import ROOT, example, paste


@pytest.fixture(params=["curl -sS", "buf curl --schema"])
def command(request):
    block = example("docs/guides/http.md", request.param)
    return block[block.index(request.param) :].replace("seats", "api_calls").strip()


@pytest.fixture
def send(api, tmp_path):
    async def run(script):
        stack = {"QUOTUM_URL": api.replica.http_url, "QUOTUM_API_KEY": api.key}
        return json.loads(await paste(script, ROOT, {"HOME": str(tmp_path), **stack}))

    return run


async def test_a_use_is_allowed_and_counts_once(api, send, command):
    await api.CreateTenant(tenant={"id": "demo"})

    first, again = await send(command), await send(command)

    assert (first["allowed"], first["quotas"][0]["used"], again["replayed"]) == (True, "1", True)
    assert await api.used("demo", "api_calls") == 1


async def test_an_error_tells_its_reason(send, command):
    error = await send(f"{command} 2>&1 || true")

    [detail] = error["details"]
    assert (error["code"], detail["type"]) == ("not_found", "google.rpc.ErrorInfo")
    info = ErrorInfo.FromString(base64.b64decode(detail["value"] + "=="))
    assert info.reason == "TENANT_NOT_FOUND"
