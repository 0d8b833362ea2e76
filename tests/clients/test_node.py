"""The TypeScript client, installed from its tarball. The rules are in node/*.test.js."""

import asyncio
import base64
import json
import os
import shutil
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from google.rpc import error_details_pb2

from quotum.rpc.server import SERVICES
from tests.support.examples import ROOT, example
from tests.support.node import locked, npm_ci, run
from tests.support.pricing import price_list

PACKAGE = ROOT / "clients" / "node"
TSC = PACKAGE / "node_modules/.bin/tsc"
PAGE = "docs/guides/languages.md"
TRACING = [f"@opentelemetry/{each}" for each in ("api@1", "core@2", "context-async-hooks@2")]
OTHERS = ["@connectrpc/connect@2", "@connectrpc/connect-web@2", "esbuild@0.28", "workerd@1"]


@pytest.fixture(scope="session")
def project(tmp_path_factory):
    """A user's project with the package in it, made once for all of a session's processes."""
    base = tmp_path_factory.getbasetemp()
    folder = (base.parent if "PYTEST_XDIST_WORKER" in os.environ else base) / "node-project"
    npm_ci(PACKAGE)
    with locked(PACKAGE):
        if not (folder / "package-lock.json").exists():
            shutil.copytree(Path(__file__).parent / "node", folder, dirs_exist_ok=True)
            (folder / "package.json").write_text('{"type": "module"}')
            (folder / "localhost.pem").write_bytes(key_and_certificate())
            run(PACKAGE, "npm", "pack", "--pack-destination", folder)
            packages = [*folder.glob("*.tgz"), *TRACING, *OTHERS]
            run(folder, "npm", "install", "--prefer-offline", "--ignore-scripts", *packages)
    return folder


@pytest.fixture
def node(project, api):
    stack = {
        "QUOTUM_ADDRESS": api.replica.grpc_address,
        "HTTP_URL": api.replica.http_url,
        "QUOTUM_API_KEY": api.key,
    }
    return lambda *arguments, **variables: asyncio.to_thread(
        run, project, "node", *arguments, **stack, **variables
    )


@pytest.fixture
def passes(node):
    async def check(rules, **variables):
        assert "\n# fail 0\n" in await node("--test-reporter=tap", f"{rules}.test.js", **variables)

    return check


def key_and_certificate():
    key, now = ec.generate_private_key(ec.SECP256R1()), datetime.now(UTC)
    subject, day = x509.Name.from_rfc4514_string("CN=localhost"), timedelta(days=1)
    certificate = (
        x509.CertificateBuilder(subject, subject, key.public_key(), 1, now - day, now + day)
        .add_extension(x509.SubjectAlternativeName([x509.DNSName("localhost")]), critical=False)
        .sign(key, hashes.SHA256())
    )
    pem = serialization.Encoding.PEM
    return certificate.public_bytes(pem) + key.private_bytes(
        pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
    )


@pytest.mark.parametrize("transport", ["grpc", "fetch"])
@pytest.mark.parametrize("rules", ["calls", "faults"])
async def test_the_client_keeps_its_rules(passes, rules, transport):
    await passes(rules, TRANSPORT=transport)


@pytest.mark.parametrize("transport", ["grpc", "fetch"])
async def test_the_client_keeps_the_rules_of_pricing(passes, api, deployment, transport):
    await api.set_clock("2030-03-01T00:00")
    await deployment.apply(price_list())

    await passes("pricing", TRANSPORT=transport)


async def test_calls_carry_their_traces(passes):
    await passes("traces")


async def test_the_fetch_client_tells_a_wrong_address_from_an_outage(passes):
    await passes("fetch", TRANSPORT="fetch")


async def test_the_fetch_client_and_its_example_need_nothing_of_node(project, passes):
    (project / "manual-worker.ts").write_text(example(PAGE, "export default"))
    options = ["--strict", "--module", "nodenext", "--target", "es2022", "--types", ""]
    await asyncio.to_thread(run, project, TSC, *options, "--noEmit", "manual-worker.ts")

    await passes("workers")


async def test_connect_web_is_served(passes):
    errors = base64.b64encode(error_details_pb2.DESCRIPTOR.serialized_pb).decode()
    await passes("connect-web", ERROR_DETAILS_PROTO=errors)


async def test_consumers_type_check_and_the_manuals_example_runs(project, node, api):
    (project / "manual.ts").write_text(example(PAGE, "new Client()"))
    options = ["--strict", "--module", "nodenext", "--target", "es2022", "--types", "node"]
    options += ["--typeRoots", PACKAGE / "node_modules/@types"]
    await asyncio.to_thread(run, project, TSC, *options, "manual.ts", "consumer.cts")

    assert await node("manual.js") == "999n\n"
    assert await api.used("acme", "tokens") == 420


async def test_commonjs_reaches_every_unary_method_of_every_service(node):
    script = """
        const client = new (require("@quotum/client").Client)();
        console.log(JSON.stringify(Object.values(client).flatMap(Object.keys)));
    """
    reached = json.loads(await node("--input-type=commonjs", "--eval", script))

    methods = [method for each in SERVICES for method in each.descriptor.methods]
    unary = {m.name[0].lower() + m.name[1:] for m in methods if not m.server_streaming}
    assert set(reached) == unary, "Add the service to clients/node/src/client.ts."
