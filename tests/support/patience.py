"""Lengthens the times after which Quotum gives up, so that a machine that stalls fails no test.

The test's own process is patient, and so are `quotum(...)` and `dev_stack(...)`. Any other process
has the real limits, but for those in its `limits`. A test of a limit sets that one back.
"""

import re
from importlib import import_module

from quotum.base.db import transactions

PATIENT_SECONDS = 60

_GIVING_UP = (
    "quotum.base.db.connections.CONNECT_TIMEOUT_SECONDS",
    "quotum.base.db.retrying.LOCK_TIMEOUT_SECONDS",
    "quotum.base.db.revision.CONNECT_TIMEOUT_SECONDS",
    "quotum.base.db.watchdog.CHECK_TIMEOUT_SECONDS",
    "quotum.limits.rights.watching.LOOK_TIMEOUT_SECONDS",
    "quotum.limits.decisions.decider.LOCK_TIMEOUT_SECONDS",
    "quotum.limits.decisions.lanes.BATCH_TIMEOUT_SECONDS",
    "quotum.rpc.calls.MAX_CALL_SECONDS",
    "quotum_client._hosting.SENDING_SECONDS",
    "quotum_client._http1.SENDING_SECONDS",
    "quotum.rpc.streams.WRITE_TIMEOUT_SECONDS",
    "quotum.accounts.keys.keyring.TRUST_SECONDS",
    "quotum.base.telemetry.tracing.FLUSH_TIMEOUT_SECONDS",
    "quotum.web.console.serving.TIMEOUT_SECONDS",
    "quotum.web.gateways.TIMEOUT_SECONDS",
    "quotum.web.scraping.READ_TIMEOUT_SECONDS",
    "quotum.web.widgets.answers.TIMEOUT_SECONDS",
    "quotum.delivery.webhooks.posting.CONNECT_TIMEOUT_SECONDS",
    "quotum_client._base.FALLBACK_SECONDS",
    "quotum_client._base.WARN_EVERY_SECONDS",
    "quotum_client._replicas.ATTEMPT_SECONDS",
    "quotum_client.sidecar._relay.FALLBACK_SECONDS",
    "quotum_client.sidecar._relay.MAX_CALL_SECONDS",
    "quotum_client.sidecar._relay.WRITE_TIMEOUT_SECONDS",
    "quotum_jobs.broker.TIMEOUT_SECONDS",
    "quotum_jobs.runner.STOP_TIMEOUT_SECONDS",
)


def _begin_with_patient(settings):
    pattern = rf"('(?:{settings})', )'\d+s'"
    statement, found = re.subn(pattern, rf"\1'{PATIENT_SECONDS}s'", transactions._BEGIN)
    assert found == settings.count("|") + 1
    return {"quotum.base.db.transactions._BEGIN": statement}


PATIENT_BUT_ENDING_IDLERS = dict.fromkeys(_GIVING_UP, PATIENT_SECONDS) | _begin_with_patient(
    "lock_timeout"
)
PATIENT_WITH_IDLERS = _begin_with_patient("idle_in_transaction_session_timeout") | {
    "quotum.base.db.watchdog.IDLE_TIMEOUT_SECONDS": PATIENT_SECONDS
}
PATIENT = (
    PATIENT_BUT_ENDING_IDLERS
    | PATIENT_WITH_IDLERS
    | _begin_with_patient("lock_timeout|idle_in_transaction_session_timeout")
)


def places(limits):
    """Each limit's module, name and new value."""
    for path, value in limits.items():
        module, _, name = path.rpartition(".")
        assert hasattr(import_module(module), name), f"{path} has moved. Rename it in {__file__}."
        yield import_module(module), name, value
