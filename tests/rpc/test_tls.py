import shutil
import time

import grpc
import pytest
from cryptography.hazmat.primitives.asymmetric import ec
from prometheus_client import REGISTRY
from structlog.testing import capture_logs

from quotum.base.errors import Invalid
from quotum.rpc.tls import Certificates
from quotum_client import AsyncClient
from tests.support.api import Api
from tests.support.certificates import Identity


@pytest.fixture
def identity(tmp_path_factory):
    return lambda **options: Identity(tmp_path_factory.mktemp("identity"), **options)


def trusting(server, showing=None):
    own = (showing.key.read_bytes(), showing.certificate.read_bytes()) if showing else ()
    return grpc.ssl_channel_credentials(server.certificate.read_bytes(), *own)


def days_left():
    expiry = REGISTRY.get_sample_value("quotum_tls_certificate_expiry_timestamp_seconds")
    return round((expiry - time.time()) / 86400)


async def is_answered(api, credentials):
    """Over a new connection, in plaintext if there are no credentials."""
    address, fresh = api.replica.grpc_address, [("grpc.use_local_subchannel_pool", 1)]
    async with (
        grpc.aio.secure_channel(address, credentials, fresh)
        if credentials
        else grpc.aio.insecure_channel(address, fresh)
    ) as channel:
        try:
            await Api(channel, api.key).ListTenants()
        except grpc.aio.AioRpcError as error:
            if error.code() is not grpc.StatusCode.UNAVAILABLE:
                raise
            return False
    return True


async def test_the_client_decides_over_tls_and_plaintext_is_not_answered(deployment, api, identity):
    own, tenant = identity(), await api.new_tenant("pro")

    async with deployment.server(tls_cert=own.certificate, tls_key=own.key) as secure:
        address = secure.replica.grpc_address
        async with AsyncClient(address, api_key=api.key, tls=trusting(own)) as client:
            assert (await client.check_and_consume(tenant, {"api_calls": 1})).allowed
        assert not await is_answered(secure, None)


async def test_mutual_tls_admits_only_clients_of_its_authority_in_files_saved_by_windows(
    deployment, identity, tmp_path
):
    root, stranger = identity(), identity()
    intermediate = identity(issuer=root)
    own, friend = identity(issuer=intermediate), identity(issuer=intermediate)
    files = {"tls_cert": own.certificate, "tls_key": own.key, "tls_client_ca": root.certificate}
    for name, path in files.items():
        (tmp_path / name).write_text(path.read_text(), "utf-8-sig", newline="\r\n")

    async with deployment.server(**{name: tmp_path / name for name in files}) as api:
        assert await is_answered(api, trusting(root, friend))
        assert not await is_answered(api, trusting(root, stranger))
        assert not await is_answered(api, trusting(root))


async def test_a_renewed_certificate_is_served_once_both_files_match(deployment, identity):
    mounted, renewed = identity(days_left=3), identity(days_left=90)
    old = trusting(mounted)

    async with deployment.server(tls_cert=mounted.certificate, tls_key=mounted.key) as api:
        shutil.copy(renewed.certificate, mounted.certificate)
        with capture_logs() as logs:
            assert await is_answered(api, old)
            assert await is_answered(api, old)
        assert [line["event"] for line in logs].count("kept the old certificate") == 1
        assert days_left() == 3

        shutil.copy(renewed.key, mounted.key)
        assert days_left() == 90
        assert await is_answered(api, trusting(renewed))
        assert not await is_answered(api, old)


@pytest.mark.parametrize("setting", ["tls_cert", "tls_key", "tls_client_ca"])
@pytest.mark.parametrize("fault", ["missing", "not PEM"])
async def test_a_bad_file_is_named(deployment, identity, tmp_path, setting, fault):
    own, bad = identity(), tmp_path / "pasted-secret"
    if fault == "not PEM":
        bad.write_text("pasted-secret")

    with pytest.raises(Invalid, match=f"QUOTUM_{setting.upper()}") as refusal:
        async with deployment.server(
            **{"tls_cert": own.certificate, "tls_key": own.key, setting: bad}
        ):
            pass
    assert "pasted-secret" not in refusal.value.message


@pytest.mark.parametrize(
    ("options", "saying"), [({"days_left": -1}, "expired on"), ({"curve": ec.SECP521R1}, "P-256")]
)
def test_a_certificate_that_would_fail_every_handshake_is_refused(identity, options, saying):
    own = identity(**options)

    with pytest.raises(Invalid, match=saying):
        Certificates(own.certificate, own.key, None).credentials()
