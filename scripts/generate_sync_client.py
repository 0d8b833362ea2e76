"""Write the client for threads from the client for asyncio."""

import subprocess
import sys
from pathlib import Path

import unasync

PACKAGE = Path(__file__).resolve().parent.parent / "clients/python/quotum_client"
# Tasks and threads wait for each other in different ways, so each side has its own of these.
HANDWRITTEN = {"__init__.py", "runtime.py", "batcher.py", "reader.py"}
RENAMED = {"_async": "_sync", "AsyncClient": "Client", "aclosing": "closing"}


def modules(side: str) -> list[Path]:
    return [path for path in (PACKAGE / side).glob("*.py") if path.name not in HANDWRITTEN]


if __name__ == "__main__":
    for outdated in modules("_sync"):
        outdated.unlink()
    rule = unasync.Rule(str(PACKAGE / "_async"), str(PACKAGE / "_sync"), RENAMED)
    unasync.unasync_files(map(str, modules("_async")), [rule])
    for path in modules("_sync"):
        notice = f"# Generated from _async/{path.name} by `make stubs`. Edit that file.\n"
        path.write_text(notice + path.read_text(encoding="utf-8"), encoding="utf-8")
    for command in (["check", "--fix-only"], ["format"]):
        subprocess.run(
            [sys.executable, "-m", "ruff", *command, "-q", *modules("_sync")], check=True
        )
