"""The readers, each followed by what its caller does with the result before it is stored."""

import json
import tempfile
from datetime import UTC, datetime
from pathlib import Path

from quotum.admin.imports.cells import Spelling, Vocabulary
from quotum.admin.imports.dates import DateOrder
from quotum.admin.imports.entries import read_entries
from quotum.admin.imports.holdings import faults_of_time
from quotum.admin.imports.problems import Problems
from quotum.admin.imports.sheet import Sheet
from quotum.billing.gateways.asaas import events as asaas_events
from quotum.billing.gateways.reports import REPORTS
from quotum.billing.gateways.stripe import events as stripe_events
from quotum.plans.catalog.reading import parse_catalog

VOCABULARY = Vocabulary(["free", "pro"], ["api_calls", "projects"], {"UTC", "America/Sao_Paulo"})
NOW = datetime(2027, 1, 15, tzinfo=UTC)
SPELLINGS = [
    Spelling(),
    Spelling("cp1252", DateOrder.DMY, "."),
    Spelling("utf-16", DateOrder.MDY, ","),
    Spelling("utf-7"),
]


def catalog(content):
    _require_storable(parse_catalog(content, "catalog.yaml").model_dump())


def csv(content):
    """The first byte chooses the flags, and the rest is the file."""
    spelling, problems = SPELLINGS[content[0] % len(SPELLINGS)], Problems("in.csv")
    with tempfile.NamedTemporaryFile() as file:
        file.write(content[1:])
        file.flush()
        sheet = Sheet(Path(file.name), spelling.encoding, problems)
    entries = read_entries(sheet, VOCABULARY, spelling, problems, lambda rows: None)
    problems.raise_any()
    for entry in entries:
        _require_storable([entry.tenant_id, entry.values])
        for held in entry.holdings:
            _require_storable([held.gateway_id, held.quantity])
            list(faults_of_time(held.in_zone(entry.values.get("time_zone", "UTC")), NOW))


def stripe(content):
    _require_kept(stripe_events.read(content, production=False))


def asaas(content):
    _require_kept(asaas_events.read(content))


def _require_kept(event):
    event.as_of.astimezone(UTC)
    _require_storable([event.id, event.type, event.subject, event.customer_id, event.named_tenant])
    if event.report:
        stored = event.report.model_dump_json()
        _require_storable(json.loads(stored))
        assert REPORTS.validate_json(stored) == event.report, "it would be read back changed"


def _require_storable(value):
    """Postgres takes no NUL, no half of a surrogate pair, and no integer past 64 bits."""
    match value:
        case str():
            assert b"\0" not in value.encode()
        case int():
            assert -(2**63) <= value < 2**63
        case dict():
            _require_storable(list(value.items()))
        case list() | tuple():
            for each in value:
                _require_storable(each)
