"""A tenant's features as flags, by the OpenFeature Remote Evaluation Protocol."""

import hashlib
import json
from collections.abc import Callable
from typing import Any

from grpc import StatusCode
from starlette.requests import Request
from starlette.responses import JSONResponse, Response

from quotum.base import fields
from quotum_client._cache import features_in
from quotum_client._connect import Answer, Call, Refusal, Scope
from quotum_client.v1 import entitlement_service_pb2 as pb

MAX_BODY_BYTES = 64 * 1024

# Providers take any 404 for a missing flag, so no other refusal may keep that status.
_ERRORS = {
    "MALFORMED_REQUEST": (400, "PARSE_ERROR"),
    "TARGETING_KEY_MISSING": (400, "TARGETING_KEY_MISSING"),
    "INVALID_FIELD": (400, "INVALID_CONTEXT"),
    "FIELD_TOO_LONG": (400, "INVALID_CONTEXT"),
    "TENANT_NOT_FOUND": (400, "INVALID_CONTEXT"),
    "FLAG_NOT_FOUND": (404, "FLAG_NOT_FOUND"),
    "HTTP_API_OFF": (501, "GENERAL"),
}

Flags = dict[str, dict[str, Any]]


async def evaluate(
    get_entitlements: Answer, admit: Callable[[Scope, Call], None], request: Request
) -> Response:
    """The flag that the path names, or all of them."""
    call, key = Call(request.scope), request.path_params.get("key")
    if "x-api-key" in call.headers:
        call.headers.setdefault("authorization", f"Bearer {call.headers['x-api-key']}")
    try:
        admit(request.scope, call)
        if request.method != "POST":
            return Response(status_code=405, headers={"allow": "POST"})
        payload = _entitlements_request(await call.body(request.receive, MAX_BODY_BYTES))
        flags = _flags(await call.answered_by(get_entitlements, payload, is_json=False))
        return _all(flags, call) if key is None else _one(flags, key)
    except Refusal as refusal:
        status, code = _ERRORS.get(refusal.reason, (refusal.status, "GENERAL"))
        error = {"errorCode": code, "errorDetails": refusal.message}
        named = {} if key is None else {"key": key}
        return JSONResponse(named | error, status, dict(refusal.headers))


def _entitlements_request(body: bytes) -> bytes:
    """A context is shared with other providers, so its other attributes may hold anything."""
    try:
        asked = json.loads(body or "{}")
    except (ValueError, RecursionError):
        asked = None
    if not isinstance(asked, dict):
        raise _bad("MALFORMED_REQUEST", 'Send JSON like {"context": {"targetingKey": "acme"}}.')
    context = asked.get("context")
    if not isinstance(context, dict | None):
        raise _bad("INVALID_FIELD", "context must be an object.")
    tenant_id = (context or {}).get("targetingKey")
    if tenant_id in (None, ""):
        raise _bad("TARGETING_KEY_MISSING", "Set the context's targetingKey to the tenant's id.")
    try:
        return pb.GetEntitlementsRequest(tenant_id=tenant_id).SerializeToString()
    except (TypeError, ValueError):
        raise _bad("INVALID_FIELD", "targetingKey must be the tenant's id, as a string.") from None


def _flags(answer: bytes) -> Flags:
    rights = pb.GetEntitlementsResponse.FromString(answer)
    values = features_in(rights.features_not_in_plan) | features_in(rights.features)
    return {
        name: {
            "key": name,
            "value": value,
            # Even for a feature that is lacking: on DISABLED a provider may use the code's default.
            "reason": "TARGETING_MATCH",
            "variant": value if isinstance(value, str) else json.dumps(value),
            "metadata": {"plan": rights.plan},
        }
        for name, value in sorted(values.items())
    }


def _one(flags: Flags, key: str) -> Response:
    if key not in flags:
        message = f"No plan has this feature.{fields.suggestion(key[:100], flags)}"
        raise Refusal(StatusCode.NOT_FOUND, "FLAG_NOT_FOUND", message)
    return JSONResponse(flags[key])


def _all(flags: Flags, call: Call) -> Response:
    response = JSONResponse({"flags": list(flags.values())})
    tag = response.headers["etag"] = f'"{hashlib.sha256(response.body).hexdigest()[:32]}"'
    # A proxy that compresses the answer makes its tag weak.
    held = call.headers.get("if-none-match", "").split(",")
    if tag in (each.strip().removeprefix("W/") for each in held):
        return Response(status_code=304, headers={"etag": tag})
    return response


def _bad(reason: str, message: str) -> Refusal:
    return Refusal(StatusCode.INVALID_ARGUMENT, reason, message)
