"""What the two clients share: their settings, and every rule that needs no waiting."""

import logging
import threading
import time
from collections import Counter
from collections.abc import Callable, Collection, Sequence
from typing import Any

import grpc
from google.protobuf.descriptor import FileDescriptor

from quotum_client._cache import Cache
from quotum_client._errors import QuotumError, Unavailable
from quotum_client._replicas import CHANNEL_OPTIONS, Replicas, targets
from quotum_client._wire import Method, method_for, new_key
from quotum_client.v1 import (
    catalog_service_pb2,
    entitlement_service_pb2,
    gateway_service_pb2,
    operations_service_pb2,
    order_service_pb2,
    settlement_service_pb2,
    subscription_service_pb2,
    tenant_service_pb2,
    usage_service_pb2,
    webhook_service_pb2,
)
from quotum_client.v1.entitlement_service_pb2 import CheckAndConsumeRequest, CheckAndConsumeResponse

# A caller who fails open has chosen to be fast, and one with a stale answer in hand can be.
FALLBACK_SECONDS = 1
WARN_EVERY_SECONDS = 10
MAX_TIMEOUT_SECONDS = 86_400

_log = logging.getLogger("quotum_client")


class Service:
    """Plain access: `service.GetTenant(tenant_id="acme")`, or with the request message."""

    def __init__(
        self, file: FileDescriptor, call: Callable[[Method, Any, float | None], Any]
    ) -> None:
        (self._descriptor,) = file.services_by_name.values()
        self._call = call

    def __dir__(self) -> list[str]:
        return [each.name for each in self._descriptor.methods if not each.server_streaming]

    def __getattr__(self, name: str) -> Callable[..., Any]:
        if name.startswith("_") or name not in dir(self):
            raise AttributeError(f"Quotum's service has no method {name!r}. See dir() of it.")
        method = method_for(self._descriptor.methods_by_name[name])

        def call(request: Any = None, /, *, timeout: float | None = None, **fields: Any) -> Any:
            message = method.request_type(**fields)
            if request is not None:
                message.MergeFrom(request)
            if method.takes_key and not message.idempotency_key:
                message.idempotency_key = new_key()
            return self._call(method, message, timeout)

        return call


class BaseClient:
    _grpc: Any

    def __init__(
        self,
        address: str | Sequence[str] | None = None,
        *,
        api_key: str | None = None,
        tls: bool | grpc.ChannelCredentials = False,
        timeout: float = 10,
        fail_open: Collection[str] = (),
        lease: Collection[str] = (),
        max_queued: int = 10_000,
        cache_size: int = 10_000,
        max_usage_age: float = 1,
        max_stale: float = 0,
        channel: Any = None,
    ) -> None:
        """
        Args:
            address: One or more replicas, as HOST:PORT. QUOTUM_ADDRESS unless given.
            api_key: QUOTUM_API_KEY unless given.
            tls: True trusts the system's authorities. Pass credentials for your own, or mutual TLS.
            timeout: The seconds that a call may take, retries included.
            fail_open: The dimensions whose use is allowed when Quotum does not answer.
            lease: The dimensions that busy tenants use from blocks held in this process.
            max_queued: How many calls may wait for a batch. More are refused at once.
            cache_size: How many answers are kept: one for each tenant and set of entities.
            max_usage_age: How old, in seconds, the usage in cached entitlements may be.
            max_stale: For how long after its fetch an entry is served while Quotum is away.
            channel: A channel of your own, in place of an address. You close it.
        """
        for name, dimensions in (("fail_open", fail_open), ("lease", lease)):
            if isinstance(dimensions, str | bool) or not all(
                isinstance(e, str) for e in dimensions
            ):
                raise TypeError(f'{name} takes dimensions, such as ["api_calls"].')
        if not 0 < timeout <= MAX_TIMEOUT_SECONDS:
            raise _bad_timeout(timeout)
        self.failed_open: Counter[str] = Counter()
        """How often each dimension was allowed without an answer."""
        self._timeout = timeout
        self._fail_open = frozenset(fail_open)
        self._leased = frozenset(lease)
        self._max_queued = max_queued
        self._cache = Cache(cache_size, max_usage_age, max_stale)
        self._counting = threading.Lock()
        self._warned_at = -float("inf")
        self._owns_channels = channel is None
        names = targets(address) if channel is None else []
        self._replicas = Replicas(
            api_key, lambda: [self._channel(n, tls) for n in names] or [channel]
        )

        self.entitlements = Service(entitlement_service_pb2.DESCRIPTOR, self._call)
        self.tenants = Service(tenant_service_pb2.DESCRIPTOR, self._call)
        self.subscriptions = Service(subscription_service_pb2.DESCRIPTOR, self._call)
        self.catalog = Service(catalog_service_pb2.DESCRIPTOR, self._call)
        self.gateways = Service(gateway_service_pb2.DESCRIPTOR, self._call)
        self.webhooks = Service(webhook_service_pb2.DESCRIPTOR, self._call)
        self.settlement = Service(settlement_service_pb2.DESCRIPTOR, self._call)
        self.orders = Service(order_service_pb2.DESCRIPTOR, self._call)
        self.usage = Service(usage_service_pb2.DESCRIPTOR, self._call)
        self.operations = Service(operations_service_pb2.DESCRIPTOR, self._call)
        self._set_up()

    def _set_up(self) -> None:
        raise NotImplementedError

    def _call(self, method: Method, request: Any, timeout: float | None) -> Any:
        raise NotImplementedError

    def _channel(self, target: str, tls: bool | grpc.ChannelCredentials) -> Any:
        if not tls:
            return self._grpc.insecure_channel(target, CHANNEL_OPTIONS)
        credentials = grpc.ssl_channel_credentials() if tls is True else tls
        return self._grpc.secure_channel(target, credentials, CHANNEL_OPTIONS)

    def _deadline(self, timeout: float | None, has_fallback: bool = False) -> float:
        if timeout is None:
            timeout = min(self._timeout, FALLBACK_SECONDS) if has_fallback else self._timeout
        elif not timeout <= MAX_TIMEOUT_SECONDS:  # Also NaN, which would never run out.
            raise _bad_timeout(timeout)
        return time.monotonic() + timeout

    def _may_fail_open(self, request: CheckAndConsumeRequest, chosen: bool | None) -> bool:
        if chosen is not None or not self._fail_open:
            return bool(chosen)
        return bool(request.items) and all(e.dimension in self._fail_open for e in request.items)

    def _without_answer(
        self, request: CheckAndConsumeRequest, error: QuotumError, may_fail_open: bool
    ) -> CheckAndConsumeResponse:
        if not (may_fail_open and isinstance(error, Unavailable)):
            error.idempotency_key = request.idempotency_key
            raise error
        self._replicas.owe_report(1)
        with self._counting:
            self.failed_open.update({item.dimension for item in request.items})
        if time.monotonic() > self._warned_at + WARN_EVERY_SECONDS:
            self._warned_at = time.monotonic()
            _log.warning("Failing open: %s", error)
        return CheckAndConsumeResponse(allowed=True, failed_open=True)

    def _note_call(self, method: Method, request: Any) -> None:
        """What this client changes, it sees at once."""
        if not method.only_reads:
            self._cache.expire(getattr(request, "tenant_id", ""))


def _bad_timeout(timeout: float) -> ValueError:
    return ValueError(f"The timeout is {timeout}. Give seconds, above 0 and up to a day.")
