"""A program that uses tokens through a client with leases, until none is left.

It writes to its record before and after each call, with no buffer, so that SIGKILL loses nothing.
"""

import asyncio
import itertools
import sys
import time
from pathlib import Path

from quotum_client import AsyncClient, Client, Unavailable

READY = "holding"
ASKED, LEASED, ALLOWED, DENIED = "asked", "leased", "allowed", "denied"
# With no pause of its own, a holder still rests after so many calls.
BURST, REST_SECONDS = 20, 0.01
# What it then asks for until it is denied, so that the server decides fewer calls near the limit.
HANDFUL = 13
TIMEOUT_SECONDS = 30


async def use_up(ask, record, pace):
    """`ask` returns a response, or None for no answer. The file `pace` has the seconds to pause."""
    with record.open("ab", buffering=0) as file:

        def note(what):
            file.write(f"{what} {quantity} {time.monotonic()}\n".encode())

        most = HANDFUL
        for number in itertools.count():
            seconds = float(pace.read_text())
            quantity = 1 if seconds else most
            note(ASKED)
            if (response := await ask(quantity)) is None:
                pause = REST_SECONDS
            elif response.allowed:
                note(LEASED if response.leased else ALLOWED)
                pause = 0 if number % BURST else REST_SECONDS
            else:
                note(DENIED)
                if quantity == 1 and not response.quotas[0].reserved:
                    return
                pause, most = REST_SECONDS, 1
            if pause := max(pause, seconds):
                await asyncio.sleep(pause)


async def _main(kind, tenant, dimension, record, pace):
    is_async = kind == "async"
    client = (AsyncClient if is_async else Client)(lease={dimension}, timeout=TIMEOUT_SECONDS)

    async def ask(quantity):
        try:
            decision = client.check_and_consume(tenant, {dimension: quantity})
            return (await decision if is_async else decision).response
        except Unavailable:
            return None

    print(READY, flush=True)
    await use_up(ask, Path(record), Path(pace))
    closing = client.close()
    if is_async:
        await closing


if __name__ == "__main__":
    asyncio.run(_main(*sys.argv[1:]))
