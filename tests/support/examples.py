"""Runs what the docs and the commands tell a reader to type."""

import asyncio
import json
import os
import re
import subprocess
from pathlib import Path

from quotum.dev import binaries
from tests.support.processes import QUOTUM

ROOT = Path(__file__).parent.parent.parent


def blocks_of(page):
    return re.findall(r"^```\w*\n(.*?)^```", (ROOT / page).read_text(), re.DOTALL | re.MULTILINE)


def example(page, containing):
    """The page's one fenced block that contains those words."""
    [block] = [each for each in blocks_of(page) if containing in each]
    return block


async def paste(script, cwd=None, env=None):
    """Runs it in a shell that has grpcurl, quotum and its Python. Returns what it printed."""
    grpcurl = await asyncio.to_thread(binaries.fetch, "grpcurl")
    path = os.pathsep.join([str(grpcurl), str(QUOTUM.parent), os.environ["PATH"]])
    pasted = await asyncio.to_thread(
        subprocess.run,
        ["bash", "-e"],
        input=script,
        cwd=cwd,
        env={"PATH": path, **(env or {})},
        capture_output=True,
        text=True,
    )
    assert pasted.returncode == 0, pasted.stderr
    return pasted.stdout


def pretend_installed(folder):
    """Gives it a .venv to activate. That need do nothing, since `paste` sets the PATH."""
    (folder / ".venv/bin").mkdir(parents=True)
    (folder / ".venv/bin/activate").touch()


def last_answer(printed):
    return json.loads(printed[f"\n{printed}".rindex("\n{") :])


async def assert_shows(script, shown, cwd):
    """A terminal shows just that, whatever the exit codes. Instants and tab stops may differ."""

    def steady(text):
        return re.sub(r"\d{4}-\d\d-\d\d [\d:]+Z", "INSTANT", re.sub(r"[ \t]+", " ", text))

    printed = await paste(f"set +e; exec 2>&1\n{script}\ntrue", cwd)
    assert steady(printed) == steady(shown), printed
