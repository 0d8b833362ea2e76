"""What production refuses to start with."""

from quotum.base.db.connections import connect
from quotum.base.db.failures import translated_failures
from quotum.base.db.powers import bypasses
from quotum.base.db.revision import require_schema
from quotum.base.errors import Refused
from quotum.base.settings import Settings, listed


async def require_safe(settings: Settings, *, serves_grpc: bool) -> None:
    """Names every problem at once, since each try costs a deployment."""
    if not settings.is_production:
        return
    await require_schema(settings.runtime_url())
    problems = await _role_problems(settings.runtime_url())
    if not listed(settings.encryption_keys):
        problems.append(
            "There is no encryption key. Set QUOTUM_ENCRYPTION_KEYS on servers and workers, for"
            " example to the output of `openssl rand -hex 32`."
        )
    if serves_grpc and not (settings.tls_cert or settings.allow_plaintext):
        ports = "gRPC and HTTP" if settings.serves_http_api else "gRPC"
        problems.append(
            f"{ports} would carry API keys in plaintext. Set QUOTUM_TLS_CERT and QUOTUM_TLS_KEY or,"
            " if a mesh or proxy adds TLS, QUOTUM_ALLOW_PLAINTEXT=true."
        )
    if problems:
        raise Refused(
            "UNSAFE_FOR_PRODUCTION",
            "\n- ".join(["Quotum will not start in production with these settings:", *problems]),
        )


async def _role_problems(url: str) -> list[str]:
    connection = await connect(url)
    try:
        with translated_failures():
            found = await bypasses(connection, await connection.fetchval("SELECT session_user"))
    finally:
        connection.terminate()
    return [
        f"The role in QUOTUM_DATABASE_URL could bypass Quotum's limits: {each.power}. {each.fix}"
        for each in found
    ]
