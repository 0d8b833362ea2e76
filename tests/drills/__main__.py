"""The drills: `make drills`, or `make drills ARGS="failover --seed 7"` for one fault."""

import argparse
import asyncio
import os
import platform
import shutil
import signal
import sys
from pathlib import Path

import uvloop

from tests.drills.faults import FAULTS
from tests.drills.janitor import janitor
from tests.drills.report import report_faults, report_sabotage
from tests.drills.running import progress, run
from tests.drills.sabotage import SABOTAGES

LOG_LINES_SHOWN = 8


def main():
    options = _options()
    known = {n: each.carry_out for n, each in SABOTAGES.items()} if options.sabotage else FAULTS
    chosen = {name: each for name, each in known.items() if name in (options.names or known)}
    if options.short:
        chosen.pop("flat-out", None)
    is_full = not (options.short or options.sabotage)
    print(
        f"Seed {options.seed}, {os.cpu_count()} cores, {platform.machine()},"
        f" Python {platform.python_version()}",
        flush=True,
    )
    has_passed = False
    with janitor() as keeper:
        try:
            results = uvloop.run(_interruptible(run(keeper, chosen, options.seed, is_full)))
            has_passed = (report_sabotage if options.sabotage else report_faults)(results)
        except asyncio.CancelledError:
            sys.exit("Interrupted.")
        finally:
            _hand_out_logs(keeper.folder, options.logs, has_passed)
    progress("Passed" if has_passed else "Failed")
    sys.exit(0 if has_passed else 1)


def _options():
    parser = argparse.ArgumentParser(prog="make drills ARGS=")
    parser.add_argument("names", nargs="*", help=f"any of {', '.join(FAULTS)}; all unless given")
    parser.add_argument("--short", action="store_true", help="each kind of fault once, briefly")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument(
        "--sabotage", action="store_true", help="remove guarantees, and expect the checker to fail"
    )
    parser.add_argument("--logs", type=Path, metavar="DIR", help="keep the processes' logs here")
    options = parser.parse_args()
    known = SABOTAGES if options.sabotage else FAULTS
    if unknown := set(options.names) - set(known):
        parser.error(f"there is no {unknown.pop()!r}. Choose from {', '.join(known)}")
    if options.short and "flat-out" in options.names:
        parser.error("flat-out has no short form")
    return options


async def _interruptible(work):
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        asyncio.get_running_loop().add_signal_handler(number, asyncio.current_task().cancel)
    return await work


def _hand_out_logs(folder, keep_in, has_passed):
    for log in sorted([*folder.glob("*.log"), *folder.glob("*/*.log")]):
        name = log.name if log.parent == folder else f"{log.parent.name}.log"
        if keep_in:
            keep_in.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(log, keep_in / name)
        elif not has_passed and not isinstance(sys.exception(), SystemExit):
            tail = log.read_text(errors="replace").splitlines()[-LOG_LINES_SHOWN:]
            print(f"\nThe end of {name}:", *tail, sep="\n", file=sys.stderr)


main()
