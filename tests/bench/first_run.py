"""From a fresh clone with empty caches to a first denial, as a newcomer would get there."""

import os
import signal
import subprocess
import tempfile
import time
from pathlib import Path

from tests.support.examples import ROOT

TIMEOUT_SECONDS = 300
# What `make dev` prints as each step ends.
STEPS = {
    "Fetching": "Install into .venv, and start the command",
    "Starting Postgres": "Fetch the stores, and import the server",
    "Preparing the database": "Create and start the stores",
    "Quotum is ready": "Migrate, add the demo data and serve",
}


async def first(postgres, report):
    """It clones the last commit. Downloads are part of the time, so the network matters."""
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        scratch.chmod(0o755)  # Under root, Postgres runs as another user.
        clone = scratch / "quotum"
        subprocess.run(["git", "clone", "--quiet", ROOT, clone], check=True)
        seconds = _time_to_a_denial(clone, scratch / "output", _empty_caches(scratch))
        sizes = {".venv": _megabytes(clone / ".venv")} | {
            each.name: _megabytes(each) for each in (scratch / "stores").iterdir() if each.is_dir()
        }
    report.print_medians({step: [each] for step, each in seconds.items()}, "s")
    report.print_medians({part: [files] for part, (files, _) in sizes.items()}, "MB")
    total = sum(seconds.values())
    files, disk = map(sum, zip(*sizes.values(), strict=True))
    report.figure("From a fresh clone to a denial", total, f"{total:.1f} s", at_most=45)
    report.figure("Files in .venv and the fetched stores", files, f"{files:.0f} MB", at_most=450)
    report.figure("The same, in whole blocks, as `du -m` counts", disk, f"{disk:.0f} MiB")


def _empty_caches(scratch):
    own = ("QUOTUM_", "MAKE", "VIRTUAL_ENV", "PYTHONDONTWRITEBYTECODE")
    return {name: value for name, value in os.environ.items() if not name.startswith(own)} | {
        "PIP_CACHE_DIR": str(scratch / "pip"),
        "UV_CACHE_DIR": str(scratch / "uv"),
        "QUOTUM_CACHE_DIR": str(scratch / "stores"),
    }


def _time_to_a_denial(clone, output, env):
    seconds, started = {}, time.monotonic()

    def ended(step):
        seconds[step] = time.monotonic() - started - sum(seconds.values())

    with output.open("w") as file:
        make = subprocess.Popen(
            ["make", "dev", "ARGS=--grpc-port 0 --http-port 0"],
            cwd=clone,
            env=env,
            stdout=file,
            stderr=file,
            start_new_session=True,
        )
    try:
        for words, step in STEPS.items():
            while words not in output.read_text():
                is_late = time.monotonic() - started > TIMEOUT_SECONDS
                assert make.poll() is None, output.read_text()
                assert not is_late, output.read_text()
                time.sleep(0.05)
            ended(step)
        script = output.read_text().partition("another terminal:")[2]
        pasted = subprocess.run(["bash"], input=script, env=env, capture_output=True, text=True)
        assert "Denied" in pasted.stdout, pasted
        ended("Paste the banner: one allowed, one denied")
    finally:
        if make.poll() is None:
            os.killpg(make.pid, signal.SIGINT)
        make.wait()
    return seconds


def _megabytes(folder):
    """The sum of the files' sizes, and the room that they take."""
    found = [path.lstat() for path in folder.rglob("*")]
    return sum(each.st_size for each in found) / 1e6, sum(each.st_blocks for each in found) / 2048
