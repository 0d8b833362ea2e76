"""Finds the stores' programs: the user's own, or conda-forge's, fetched once into a cache."""

import fcntl
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import platformdirs

from quotum.base.errors import Refused

# Postgres refuses to run as root, and the user that it runs as cannot read root's home.
ROOT_CACHE = Path("/var/cache/quotum")
# A third of what comes with the stores: headers, manuals, and other programs and their libraries.
_NOT_FOR_RUNNING = (
    *("conda-meta", "include", "lib/*.a", "man"),
    *(f"share/{name}" for name in ("doc", "gtk-doc", "info", "locale", "man", "terminfo")),
    *("bin/*-benchmark", "bin/*-cli", "bin/ecpg", "bin/ldap*", "bin/openssl", "sbin"),
    *("lib/libgomp.*", "lib/libitm.*", "lib/libquadmath.*"),
)


def postgres_bin(override: Path | None = None, *, major: int = 18) -> Path:
    """The folder that holds initdb and postgres."""
    if override is None:
        return fetch(f"postgresql {major}.*", without=_NOT_FOR_RUNNING)
    for program in ("initdb", "postgres"):
        if not shutil.which(override.absolute() / program):
            raise Refused(
                "BINARY_NOT_FOUND",
                f"QUOTUM_POSTGRES_BIN is {override}, which holds no program named {program}. "
                "Set it to the folder with initdb and postgres, or unset it to fetch them.",
            )
    return override.absolute()


def valkey_server(override: Path | None = None) -> Path:
    """The server program. An override that is a bare name is also looked up on the PATH."""
    if override is None:
        return fetch("valkey-server 9.*", without=_NOT_FOR_RUNNING) / "valkey-server"
    program = shutil.which(override.absolute()) or shutil.which(override)
    if program is None:
        raise Refused(
            "BINARY_NOT_FOUND",
            f"QUOTUM_VALKEY_SERVER is {override}, which is not a program. "
            "Set it to a valkey-server or redis-server program, or unset it to fetch one.",
        )
    return Path(program)


def fetch(spec: str, without: tuple[str, ...] = ()) -> Path:
    """The bin folder of a conda-forge package, such as `postgresql 18.*`."""
    cache = _cache_folder()
    name = re.sub(r"[^\w.<>=]+", "-", spec.removesuffix(".*"))
    prefix = cache / name
    # Packages have their prefix written into them, so they cannot be built aside and renamed.
    complete = prefix / ".complete"
    try:
        if not complete.exists():
            _make_public_folder(cache)
            with (cache / f"{name}.lock").open("a") as lock:
                fcntl.flock(lock, fcntl.LOCK_EX)
                if not complete.exists():
                    _install(spec, prefix, lock.fileno())
                    _prune(prefix, without)
                    complete.touch()
    except OSError as error:
        raise Refused(
            "CACHE_UNUSABLE",
            f"Cannot keep {spec} in {cache}: {error.strerror}. "
            "Set QUOTUM_CACHE_DIR to a folder that you can write to.",
        ) from error
    return prefix / "bin"


def _prune(prefix: Path, patterns: tuple[str, ...]) -> None:
    for path in [path for pattern in patterns for path in prefix.glob(pattern)]:
        if path.is_dir() and not path.is_symlink():
            shutil.rmtree(path)
        else:
            path.unlink()


def _cache_folder() -> Path:
    if chosen := os.environ.get("QUOTUM_CACHE_DIR"):
        return Path(chosen).expanduser().absolute()
    return ROOT_CACHE if os.geteuid() == 0 else platformdirs.user_cache_path("quotum")


def _make_public_folder(folder: Path) -> None:
    if not folder.is_dir():
        _make_public_folder(folder.parent)
        folder.mkdir(exist_ok=True)
        folder.chmod(0o755)


def _install(spec: str, prefix: Path, lock_descriptor: int) -> None:
    # One write, since two threads may be here.
    sys.stderr.write(f"Fetching {spec.removesuffix('.*')} from conda-forge into {prefix} (once)\n")
    if prefix.exists():
        shutil.rmtree(prefix)
    downloads = prefix / ".downloads"
    installer = subprocess.run(
        [sys.executable, "-P", "-m", "quotum.dev.conda_install", spec, prefix, downloads],
        stdout=subprocess.PIPE,
        text=True,
        umask=0o022,
        # An installer that outlives this process keeps the next one out until it has ended.
        pass_fds=[lock_descriptor],
    )
    shutil.rmtree(downloads, ignore_errors=True)
    if installer.returncode != 0:
        cause = installer.stdout.strip() or f"the installer ended with {installer.returncode}"
        raise Refused(
            "FETCH_FAILED",
            f"Could not fetch {spec} from conda-forge: {cause}\n"
            "Check the network and try again. To work offline, set QUOTUM_POSTGRES_BIN to a "
            "folder with initdb and postgres, and QUOTUM_VALKEY_SERVER to a valkey-server or "
            "redis-server program.",
        )
