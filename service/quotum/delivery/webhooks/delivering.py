"""One attempt at a webhook."""

from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass
from http import HTTPStatus

from quotum.accounts.tenants.model import Tenant
from quotum.accounts.tenants.store import get_tenant
from quotum.base.caller import Caller
from quotum.base.db.transactions import Database, Transaction
from quotum.base.errors import Refused
from quotum.base.outbox.model import Job, Result, Status
from quotum.base.sealing import Sealer
from quotum.delivery.webhooks import formats
from quotum.delivery.webhooks.endpoints import Endpoint, disable, get_endpoint
from quotum.delivery.webhooks.formats import Format
from quotum.delivery.webhooks.posting import Poster

# The partner acts on what it is sent, so a test names nobody.
NOBODY = Tenant("", email="test@example.invalid")


@dataclass(frozen=True, slots=True)
class Deliverer:
    database: Database
    sealer: Sealer
    poster: Poster
    objection: Callable[[Transaction, Job], Awaitable[str]]

    async def attempt(self, job: Job) -> Result:
        tenant = NOBODY
        async with self.database.reading(Caller("worker")) as tx:
            if objection := await self.objection(tx, job):
                return Result(Status.DROPPED, objection)
            endpoint = await get_endpoint(tx, job.queue)
            if endpoint.format is Format.SHARED_TOKEN and job.tenant_id:
                tenant = await get_tenant(tx, job.tenant_id)
        if endpoint.disabled_reason:
            return Result(Status.FAILED, "The endpoint is disabled. Enable it, and replay this.")
        if not tenant.email:
            return Result(Status.FAILED, "The tenant has no e-mail address. Add it, and replay.")

        if endpoint.format is Format.SHARED_TOKEN:
            code = await self._post_with_token(job, endpoint, tenant)
        elif (code := await self._post_signed(job, endpoint)) == HTTPStatus.GONE:
            async with self.database.writing(Caller("worker")) as tx:
                is_disabled = await disable(tx, endpoint, "It answered 410 Gone.")
            if is_disabled:
                return Result(Status.FAILED, "The endpoint answered 410, and is disabled.", code)
        if 200 <= code < 300:
            return Result(Status.DELIVERED, "", code)
        return Result(Status.PENDING, f"The endpoint answered {code}.", code)

    async def _post_signed(self, job: Job, endpoint: Endpoint) -> int:
        body = formats.standard_body(job)
        headers = formats.standard_headers(job, body, self._secrets(endpoint))
        return await self.poster.post(endpoint.url, {"webhook-id": job.id, **headers}, body)

    async def _post_with_token(self, job: Job, endpoint: Endpoint, tenant: Tenant) -> int:
        """The header holds one token. While two overlap, the old one follows a refusal."""
        body = formats.shared_token_body(tenant.email, tenant.register_number)
        for token in self._secrets(endpoint):
            headers = {"webhook-id": job.id, formats.TOKEN_HEADER: token}
            code = await self.poster.post(endpoint.url, headers, body)
            if code not in (HTTPStatus.UNAUTHORIZED, HTTPStatus.FORBIDDEN):
                break
        return code

    def _secrets(self, endpoint: Endpoint) -> list[str]:
        newest, *older = endpoint.sealed_secrets
        secrets = [self.sealer.open(newest)]
        # Rotating is the cure for a lost key, so the old secret may be past opening.
        with suppress(Refused):
            secrets += map(self.sealer.open, older)
        return secrets
