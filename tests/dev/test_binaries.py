import os
import socket
import stat
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from quotum.base.errors import Refused
from quotum.dev import binaries


@pytest.fixture
def cache(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> Path:
    monkeypatch.setenv("QUOTUM_CACHE_DIR", str(tmp_path / "new" / "cache"))
    return tmp_path / "new" / "cache"


@pytest.fixture
def installs(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> Path:
    """Replaces the installer with one that needs no network, and notes each run in a file."""
    runs = tmp_path / "runs"
    installer = tmp_path / "installer"
    installer.write_text(
        f'#!/bin/sh\necho "$4" >> "{runs}"\nmkdir -p "$5/bin"\nsleep 0.2\ntouch "$5/bin/tool"\n'
    )
    installer.chmod(0o755)
    monkeypatch.setattr(sys, "executable", str(installer))
    return runs


def test_fetches_at_the_same_time_install_once_and_all_wait_for_it(
    cache: Path, installs: Path
) -> None:
    with ThreadPoolExecutor() as pool:
        found = pool.map(lambda spec: (binaries.fetch(spec) / "tool").exists(), ["tool 1.*"] * 3)
    assert list(found) == [True] * 3
    assert installs.read_text() == "tool 1.*\n"


def test_a_fetch_that_was_cut_short_starts_over(cache: Path, installs: Path) -> None:
    (cache / "tool" / "bin").mkdir(parents=True)
    (cache / "tool" / "bin" / "half-written").touch()
    assert [program.name for program in binaries.fetch("tool").iterdir()] == ["tool"]


def test_what_running_does_not_need_is_not_kept(cache: Path, installs: Path) -> None:
    assert not list(binaries.fetch("tool", without=("bin/t*", "absent")).iterdir())


def test_every_user_can_reach_what_was_fetched_under_a_strict_umask(
    cache: Path, installs: Path
) -> None:
    before = os.umask(0o077)
    try:
        bin_dir = binaries.fetch("tool")
    finally:
        os.umask(before)
    for folder in (bin_dir, bin_dir.parent, cache, cache.parent):
        assert stat.S_IMODE(folder.stat().st_mode) == 0o755


def test_a_cached_program_needs_neither_an_installer_nor_rattler() -> None:
    binaries.postgres_bin()
    script = (
        "import sys; sys.modules['rattler'] = None; sys.executable = '/no/installer';"
        "from quotum.dev import binaries; binaries.postgres_bin()"
    )
    subprocess.run([sys.executable, "-c", script], check=True)


def test_a_failed_fetch_names_the_offline_settings(
    cache: Path, monkeypatch: pytest.MonkeyPatch
) -> None:
    with socket.socket() as dead_proxy:
        dead_proxy.bind(("127.0.0.1", 0))
        for name in ("https_proxy", "HTTPS_PROXY"):
            monkeypatch.setenv(name, f"http://127.0.0.1:{dead_proxy.getsockname()[1]}")
        for name in ("no_proxy", "NO_PROXY"):
            monkeypatch.delenv(name, raising=False)
        with pytest.raises(Refused, match=r"QUOTUM_POSTGRES_BIN.*QUOTUM_VALKEY_SERVER"):
            binaries.valkey_server()
    assert not list(cache.rglob(".complete"))


def test_an_unusable_cache_names_its_setting(cache: Path) -> None:
    cache.parent.touch()
    with pytest.raises(Refused, match="QUOTUM_CACHE_DIR"):
        binaries.postgres_bin()


def test_an_override_is_used_without_fetching(cache: Path, tmp_path: Path) -> None:
    for name in ("initdb", "postgres", "redis-server"):
        (tmp_path / name).touch(mode=0o755)
    assert binaries.postgres_bin(tmp_path) == tmp_path
    assert binaries.valkey_server(tmp_path / "redis-server") == tmp_path / "redis-server"
    assert not cache.exists()


def test_a_wrong_override_names_its_setting(tmp_path: Path) -> None:
    (tmp_path / "initdb").touch(mode=0o755)
    with pytest.raises(Refused, match=r"QUOTUM_POSTGRES_BIN.*no program named postgres"):
        binaries.postgres_bin(tmp_path)
    with pytest.raises(Refused, match="QUOTUM_VALKEY_SERVER"):
        binaries.valkey_server(tmp_path)
