"""What `quotum dev` prints once it is ready."""

import shlex
import sysconfig
from pathlib import Path

from quotum.base.caller import Caller
from quotum.dev.folder import LOG_NAME
from quotum.dev.seed import DEMO_TENANT, example_subject
from quotum.limits.rights.reading import read_entitlements
from quotum.replica import Replica


async def banner(directory: Path, replica: Replica, mailbox: Path | None) -> str:
    """It names no key, so that no secret lands in a captured log."""
    steps = "\n".join(f"  {step}" for step in [*_set_up(directory), *await _calls(replica)])
    shown = directory.relative_to(Path.cwd()) if directory.is_relative_to(Path.cwd()) else directory
    return (
        f"\nQuotum is ready. Ctrl-C stops it.\n\n"
        f"  API      {replica.grpc_address} (gRPC), {replica.http_url} (HTTP)\n"
        f"  Console  {replica.http_url}/console (sign in with admin_key in {shown / 'dev.json'})\n"
        f"  Widgets  {replica.http_url}/widgets/demo\n"
        f"  Mail     {mailbox or 'goes to QUOTUM_SMTP_URL'}\n"
        f"  Log      {shown / LOG_NAME}\n\n"
        f"Paste this into another terminal:\n\n{steps}\n"
    )


def _set_up(directory: Path) -> list[str]:
    activate = Path(sysconfig.get_path("scripts"), "activate")
    scripts = [activate] * activate.exists() + [directory / "dev.env"]
    return [f". {shlex.quote(str(script))}" for script in scripts]


async def _calls(replica: Replica) -> list[str]:
    """One that the tenant's plan allows, and one that it denies, as far as there are such."""
    tenant, dimension = await example_subject(replica.backend.database)
    if tenant is None:
        uses = [f"quotum consume {DEMO_TENANT} {dimension}=1"] if dimension else []
        return [f"quotum tenant create {DEMO_TENANT}", *uses]
    rights = await read_entitlements(replica.backend.retrier, Caller("dev"), tenant, {})
    limits = [each.limit for each in rights.quotas if each.dimension == dimension and each.limit]
    return [
        shlex.join(["quotum", "consume", tenant, f"{dimension}={quantity}"])
        for quantity in ([1, *limits] if dimension else [])
    ] or ["quotum tenant list"]
