import asyncio

import httpx
import pytest
from openapi_spec_validator import OpenAPIV31SpecValidator

from tests.rpc.generated_calls import Caller
from tests.support.api import METHODS
from tests.support.integrations import dead_address


async def fetch(api):
    async with httpx.AsyncClient(timeout=60) as http:
        return await http.get(f"{api.replica.http_url}/openapi.json")


@pytest.fixture
async def document(api):
    return (await fetch(api)).json()


def test_it_is_valid_and_has_every_unary_method(document):
    OpenAPIV31SpecValidator(document).validate()

    assert set(document["paths"]) == {
        f"/{method.containing_service.full_name}/{name}"
        for name, method in METHODS.items()
        if not method.server_streaming
    }


def test_it_has_the_comments_and_tells_requests_from_answers(document):
    schemas = document["components"]["schemas"]
    asked = schemas["ItemInput"]["properties"]["quantity"]

    assert all(each["post"]["description"] for each in document["paths"].values())
    assert schemas["GetEntitlementsRequest"]["properties"]["tenantId"] == {
        "description": "The tenant.",
        "type": "string",
    }
    assert [each["type"] for each in asked["oneOf"]] == ["string", "integer"]
    assert schemas["Quota"]["properties"]["used"]["type"] == "string"
    assert {"used", "limit"} & set(schemas["Quota"]["required"]) == {"used"}


async def test_it_is_off_with_the_http_api(deployment):
    async with deployment.server(http_api=False) as api:
        response = await fetch(api)

    assert (response.status_code, response.headers["x-quotum-reason"]) == (404, "HTTP_API_OFF")


@pytest.fixture
async def api_that_calls_nobody(template):
    """Only a worker sends webhooks and mail, and none ever runs on this database."""
    deployment = await template.copy()
    async with deployment.server(stripe_api_key=None, asaas_api_key=None, smtp_url=None) as api:
        yield api
    await deployment.drop()


async def test_generated_requests_get_no_server_error_and_answers_conform(api_that_calls_nobody):
    api = api_that_calls_nobody
    tenant = await api.new_tenant(register_number=1)

    with dead_address() as address:
        details = api.replica.http_url, api.key, tenant, f"http://{address}/hooks"
        caller = await asyncio.to_thread(Caller, *details)
        await asyncio.to_thread(caller.call_all)

    print(caller.statuses, "Never a 200:", sorted(METHODS.keys() - caller.answered))
    assert not caller.faults, "\n\n".join(caller.faults)
    # Or little but the error's schema would have been checked.
    assert len(caller.answered) >= 65
