"""The whole stack on loopback."""

import signal
from concurrent.futures import ThreadPoolExecutor
from importlib import import_module
from pathlib import Path

import uvloop
from pydantic import SecretStr

from quotum.base.listening import listen
from quotum.base.process import STOP_SIGNALS
from quotum.base.settings import Environment, Settings
from quotum.dev import connection_details, folder
from quotum.dev.secrets import KeptSecrets
from quotum.dev.stores import running_stores
from quotum.dev.terminal import logging_to_file
from quotum.plans.catalog.model import Catalog

_LOOPBACK = "127.0.0.1"


def run_stack(data_dir: Path, catalog: Catalog | None, settings: Settings, schedule: bool) -> None:
    for number in STOP_SIGNALS:
        signal.signal(number, signal.default_int_handler)
    with folder.claim(data_dir) as directory:
        connection_details.withdraw(directory)  # What a killed run left.
        listen(_LOOPBACK, settings.grpc_port, "--grpc-port").close()
        listen(_LOOPBACK, settings.http_port, "--http-port").close()
        kept = KeptSecrets.load(directory)
        with (
            logging_to_file(directory, settings.log_level) as terminal,
            ThreadPoolExecutor() as meanwhile,
        ):
            # A first import takes seconds, and so does fetching the stores.
            loading = meanwhile.submit(import_module, "quotum.dev.serving")
            with running_stores(directory, _for_development(settings, kept), kept) as joined:
                loading.result()
                from quotum.dev.serving import serve

                uvloop.run(serve(directory, catalog, joined, kept, schedule, terminal))


def _for_development(settings: Settings, kept: KeptSecrets) -> Settings:
    defaults = {
        "environment": Environment.DEVELOPMENT,
        "stripe_webhook_secrets": SecretStr(kept.stripe_webhook_secret),
        "encryption_keys": SecretStr(kept.encryption_key),
        "asaas_webhook_token": SecretStr(kept.asaas_webhook_token),
    }
    unset = {
        name: value for name, value in defaults.items() if name not in settings.model_fields_set
    }
    plaintext = dict.fromkeys(("tls_cert", "tls_key", "tls_client_ca"))
    return settings.model_copy(update={**unset, **plaintext, "host": _LOOPBACK})
