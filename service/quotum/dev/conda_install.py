"""A program that installs a conda-forge package: `python -m ... SPEC PREFIX SCRATCH`.

It has a process to itself because rattler's threads can crash an interpreter as it exits.
"""

import asyncio
import os
import signal
import sys
from pathlib import Path

STALL_TIMEOUT_SECONDS = 300


async def install(spec: str, prefix: Path, scratch: Path) -> None:
    import rattler  # The production image has none, which must read as any other failure.

    client = rattler.Client.default_client(timeout=STALL_TIMEOUT_SECONDS)
    records = await rattler.solve(
        ["conda-forge"],
        [spec],
        gateway=rattler.Gateway(cache_dir=scratch / "index", client=client),
        virtual_packages=rattler.VirtualPackage.detect(),
    )
    await rattler.install(
        records,
        prefix,
        cache_dir=scratch / "packages",
        client=client,
        execute_link_scripts=False,
        show_progress=False,
    )


if __name__ == "__main__":
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # Ctrl-C needs no traceback.
    try:
        asyncio.run(install(sys.argv[1], Path(sys.argv[2]), Path(sys.argv[3])))
    except Exception as error:
        print(error, flush=True)
        os._exit(1)
    os._exit(0)
