"""What a worker's sweeps share."""

from collections.abc import Mapping
from dataclasses import dataclass

from quotum.base.db.transactions import Database
from quotum.base.settings import Settings
from quotum.billing.gateways.apis import GatewayApi
from quotum.plans.subscriptions.model import Gateway


@dataclass(frozen=True, slots=True)
class Workbench:
    settings: Settings
    database: Database
    apis: Mapping[Gateway, GatewayApi]
