"""Commands that set up and run Quotum.

Each imports what it runs, or every other command would take twice as long to start.
"""

from contextlib import AsyncExitStack
from pathlib import Path
from typing import Annotated

import typer
import uvloop

from quotum.base.db.revision import wait_while_served
from quotum.base.process import spare_the_collector, stop_signal
from quotum.base.settings import Settings, load_settings
from quotum.base.telemetry.logs import configure_logs
from quotum.base.telemetry.tracing import exporting_traces, hidden_from_imports
from quotum.cli.production import require_safe
from quotum.plans.catalog.reading import read_catalog
from quotum_client.sidecar import main as run_sidecar

GrpcPort = Annotated[
    int | None, typer.Option(min=0, max=65535, help="50051 unless set. 0 picks a free port.")
]
HttpPort = Annotated[
    int | None, typer.Option(min=0, max=65535, help="8080 unless set. 0 picks a free port.")
]
Host = Annotated[str | None, typer.Option(help="The address to listen on: 127.0.0.1 unless set.")]


def dev(
    data_dir: Annotated[Path, typer.Option(help="Where the stack keeps its data.")] = Path(
        ".quotum"
    ),
    catalog: Annotated[
        Path | None, typer.Option(help="A catalog to apply. A new folder gets a demo otherwise.")
    ] = None,
    grpc_port: GrpcPort = None,
    http_port: HttpPort = None,
    no_schedule: Annotated[
        bool, typer.Option("--no-schedule", help="Run no sweep unasked.")
    ] = False,
) -> None:
    """Run the whole stack on loopback, with its own Postgres and Valkey."""
    from quotum.dev.stack import run_stack

    settings = _settings(grpc_port=grpc_port, http_port=http_port)
    plans = None if catalog is None else read_catalog(catalog)
    with exporting_traces():
        run_stack(data_dir, plans, settings, not no_schedule)


def serve(grpc_port: GrpcPort = None, http_port: HttpPort = None, host: Host = None) -> None:
    """Run one server replica."""
    from quotum.replica import running_replica

    settings = _settings(grpc_port=grpc_port, http_port=http_port, host=host)

    async def run() -> None:
        stop = stop_signal()
        await require_safe(settings, serves_grpc=True)
        async with running_replica(settings):
            spare_the_collector()
            await wait_while_served(settings.runtime_url(), stop)

    with exporting_traces():
        uvloop.run(run())


def worker(
    schedule: Annotated[
        bool, typer.Option("--schedule", help="Also start each sweep on time, in place of cron.")
    ] = False,
    http_port: Annotated[
        int | None, typer.Option(min=0, max=65535, help="Serve probes and metrics on this port.")
    ] = None,
    host: Host = None,
) -> None:
    """Run sweeps, and deliver webhooks and e-mail."""
    from quotum.web.probes import serving_probes

    with hidden_from_imports():
        from quotum_jobs.worker import running_worker

    settings = _settings(host=host)

    async def run() -> None:
        stop = stop_signal()
        await require_safe(settings, serves_grpc=False)
        # The probes start after the worker, and also stop after it.
        async with (
            AsyncExitStack() as probes,
            running_worker(settings, schedule=schedule) as watchdog,
        ):
            if http_port is not None:
                await probes.enter_async_context(
                    serving_probes(watchdog, settings.host, http_port, stop.is_set)
                )
            spare_the_collector()
            await wait_while_served(settings.runtime_url(), stop)

    with exporting_traces():
        uvloop.run(run())


def sidecar(context: typer.Context) -> None:
    """Serve a pod's own callers, with batching, retries and a cache."""
    run_sidecar(context.args, prog="quotum sidecar")


def migrate() -> None:
    """Create or upgrade the schema, and give the runtime role its rights."""
    from quotum.base.schema import migrate as schema

    settings = _settings()
    uvloop.run(
        schema.migrate(
            settings.owner_url(),
            settings.runtime_url(),
            settings.environment,
            settings.retain_billing_events_days,
        )
    )
    print(f"The database is up to date, for {settings.environment}.")


def _settings(**flags: object) -> Settings:
    given = {name: value for name, value in flags.items() if value is not None}
    settings = load_settings().model_copy(update=given)
    configure_logs(settings.log_level)
    return settings
