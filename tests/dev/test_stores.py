import os
import pwd
import shutil
import socket
import stat
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from pathlib import Path
from urllib.parse import urlsplit

import psutil
import pytest

from quotum.base.errors import Refused
from quotum.dev.binaries import postgres_bin, valkey_server
from quotum.dev.children import folder_tag
from quotum.dev.folder import claim
from quotum.dev.ports import start_on_free_port
from quotum.dev.postgres import running_postgres
from quotum.dev.valkey import running_valkey

AWKWARD_NAME = 'João\'s "data" $HOME'
as_root = pytest.mark.skipif(os.geteuid() != 0, reason="needs root")

# Runs both stores until its stdin closes. It changes user only after its imports, because the
# other user may be unable to read this Python.
PARENT = """
import os, sys
from pathlib import Path
from quotum.dev import binaries, folder, postgres, valkey

bin_dir, server = binaries.postgres_bin(), binaries.valkey_server()
if sys.argv[2:]:
    os.setuid(int(sys.argv[2]))
with (
    folder.claim(Path(sys.argv[1])) as directory,
    postgres.running_postgres(directory, bin_dir) as database,
    valkey.running_valkey(directory, server) as queue,
):
    print(database.owner_url(), queue.url, flush=True)
    sys.stdin.read()
"""
# gRPC has such a handler, which crashes a child only now and then.
FATAL_FORK_HANDLER = """
import ctypes
libc = ctypes.CDLL(None)
assert libc.__register_atfork(None, None, libc.abort, None) == 0
"""


def sql(url: str, statement: str) -> str:
    command = [str(postgres_bin() / "psql"), "-XAtw", "-c", statement, url]
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout.strip()


def ask_valkey(url: str, command: str, *, authenticate: bool = True) -> str:
    address = urlsplit(url)
    login = f"AUTH {address.password}\r\n" if authenticate else ""
    with socket.create_connection((address.hostname, address.port)) as connection:
        connection.sendall(f"{login}{command}\r\nQUIT\r\n".encode())
        return connection.makefile().read().split("\n")[-3]


def is_alive(process: psutil.Process) -> bool:
    with suppress(psutil.NoSuchProcess):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False


def all_end(processes: list[psutil.Process]) -> bool:
    deadline = time.monotonic() + 60
    while any(map(is_alive, processes)) and time.monotonic() < deadline:
        time.sleep(0.02)
    return not any(map(is_alive, processes))


@contextmanager
def parent_process(*arguments: str | Path, first: str = "") -> Iterator[subprocess.Popen[str]]:
    command = [sys.executable, "-c", first + PARENT, *arguments]
    with subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
    ) as parent:
        yield parent


def store_urls(parent: subprocess.Popen[str]) -> list[str]:
    assert parent.stdout
    return parent.stdout.readline().split()


@pytest.fixture(scope="module")
def original(tmp_path_factory: pytest.TempPathFactory) -> Path:
    with (
        claim(tmp_path_factory.mktemp("original") / AWKWARD_NAME) as directory,
        running_postgres(directory, postgres_bin()) as postgres,
    ):
        sql(postgres.owner_url(), "CREATE TABLE notes AS SELECT 'ação' AS note")
    return directory


@pytest.fixture
def directory(original: Path, tmp_path: Path) -> Iterator[Path]:
    """A copy of a used folder. Made by root, its files have another owner than Postgres's."""
    yield shutil.copytree(original, tmp_path / AWKWARD_NAME)
    shutil.rmtree(tmp_path / AWKWARD_NAME)


def test_a_copy_with_loosened_modes_keeps_the_data(directory: Path) -> None:
    (directory / "postgres" / "data").chmod(0o755)
    with running_postgres(directory, postgres_bin()) as postgres:
        assert sql(postgres.owner_url(), "SELECT note, length(note) FROM notes") == "ação|4"
    assert stat.S_IMODE(directory.parent.stat().st_mode) == 0o700


async def test_postgres_is_durable_and_its_owner_is_no_superuser(directory: Path) -> None:
    with running_postgres(directory, postgres_bin()) as postgres:
        for setting in ("fsync", "synchronous_commit", "full_page_writes"):
            assert sql(postgres.superuser_url(), f"SHOW {setting}") == "on"
        roles = "SELECT rolname, rolsuper, rolcreaterole FROM pg_roles WHERE rolname ~ 'quotum'"
        assert sql(postgres.owner_url(), roles) == "quotum_owner|f|t"


def test_postgres_needs_a_password_that_other_users_cannot_read(directory: Path) -> None:
    with running_postgres(directory, postgres_bin()) as postgres:
        with pytest.raises(subprocess.CalledProcessError) as refusal:
            sql(f"postgresql://postgres:wrong@127.0.0.1:{postgres.port}", "SELECT 1")
        assert "password authentication failed" in refusal.value.stderr
    assert stat.S_IMODE((directory / "postgres" / "passwords.json").stat().st_mode) == 0o600


@pytest.mark.parametrize("immediate", [False, True])
def test_postgres_comes_back_at_the_same_url_whichever_thread_starts_it(
    directory: Path, immediate: bool
) -> None:
    with running_postgres(directory, postgres_bin()) as postgres:
        url = postgres.owner_url()
        sql(url, "INSERT INTO notes VALUES ('second')")
        postgres.stop(immediate=immediate)
        assert not postgres.is_running()
        with ThreadPoolExecutor() as short_lived:
            short_lived.submit(postgres.start).result()
        assert sql(url, "SELECT count(*) FROM notes") == "2"


def test_the_last_port_is_used_again_unless_it_is_taken(tmp_path: Path) -> None:
    ports: list[int] = []
    start_on_free_port(ports.append, tmp_path / "port")
    start_on_free_port(ports.append, tmp_path / "port")
    with socket.create_server(("127.0.0.1", ports[0])):
        start_on_free_port(ports.append, tmp_path / "port")
    assert ports[0] == ports[1] != ports[2]


def test_a_port_lost_just_before_the_start_is_replaced(tmp_path: Path) -> None:
    with socket.socket() as rival:

        def start(port: int) -> None:
            if rival.getsockname()[1] == 0:
                rival.bind(("127.0.0.1", port))
                raise Refused("STORE_START_FAILED", "Address already in use")

        start_on_free_port(start, tmp_path / "port")
        assert int((tmp_path / "port").read_text()) != rival.getsockname()[1]


def test_data_of_another_major_version_is_refused(directory: Path) -> None:
    (directory / "postgres" / "data" / "PG_VERSION").write_text("12\n")
    with (
        pytest.raises(Refused, match=r"made by Postgres 12.*QUOTUM_POSTGRES_BIN"),
        running_postgres(directory, postgres_bin()),
    ):
        pass


def test_a_failed_start_quotes_the_log(directory: Path) -> None:
    (directory / "postgres" / "data" / "postgresql.auto.conf").write_text("nonsense = 1\n")
    with pytest.raises(Refused, match="nonsense"), running_postgres(directory, postgres_bin()):
        pass


def test_valkey_needs_a_password_that_is_not_on_its_command_line(tmp_path: Path) -> None:
    with running_valkey(tmp_path, valkey_server()) as valkey:
        assert ask_valkey(valkey.url, "PING") == "+PONG"
        assert "NOAUTH" in ask_valkey(valkey.url, "PING", authenticate=False)
        assert str(urlsplit(valkey.url).password) not in str(psutil.Process(valkey.pid).cmdline())
    assert not valkey.is_running()


def test_children_have_their_own_sessions_and_end_at_exit(directory: Path) -> None:
    with parent_process(directory) as parent:
        assert store_urls(parent)
        children = psutil.Process(parent.pid).children(recursive=True)
        assert os.getsid(parent.pid) not in [os.getsid(child.pid) for child in children]
    assert not any(map(is_alive, children))


@pytest.mark.skipif(not shutil.which("setpriv"), reason="needs setpriv")
def test_children_end_by_themselves_when_the_parent_is_killed(directory: Path) -> None:
    with parent_process(directory) as parent:
        assert store_urls(parent)
        children = psutil.Process(parent.pid).children(recursive=True)
        parent.kill()
    assert all_end(children)


@pytest.mark.parametrize("victims", ["parent", "everything"])
def test_the_start_after_a_kill_ends_leftovers_and_keeps_the_data(
    directory: Path, tmp_path: Path, monkeypatch: pytest.MonkeyPatch, victims: str
) -> None:
    # As on a system with no parent-death signal.
    (tmp_path / "setpriv").write_text("#!/bin/sh\nexit 1\n")
    (tmp_path / "setpriv").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path), prepend=os.pathsep)
    with parent_process(directory) as parent:
        database_url, valkey_url = store_urls(parent)
        sql(database_url, "INSERT INTO notes VALUES ('second')")
        ask_valkey(valkey_url, "SET note kept")
        children = psutil.Process(parent.pid).children(recursive=True)
        parent.kill()
    for child in children if victims == "everything" else []:
        with suppress(psutil.NoSuchProcess):
            child.kill()

    with parent_process(directory) as parent:
        database_url, valkey_url = store_urls(parent)
        assert all_end(children)
        assert sql(database_url, "SELECT count(*) FROM notes") == "2"
        assert ask_valkey(valkey_url, "GET note") == "kept"


def test_a_kill_during_initdb_leaves_nothing_broken(tmp_path: Path) -> None:
    with parent_process(tmp_path) as parent:
        while not list(tmp_path.glob("postgres/*/PG_VERSION")):
            assert parent.poll() is None
            time.sleep(0.01)
        parent.kill()
    with running_postgres(tmp_path, postgres_bin()) as postgres:
        assert sql(postgres.owner_url(), "SELECT current_database()") == "quotum"


def test_a_stranger_with_the_old_pid_is_left_alone(directory: Path) -> None:
    command = ["grep", "-F", folder_tag(directory / "postgres")]
    with subprocess.Popen(command, stdin=subprocess.PIPE) as stranger:
        (directory / "postgres" / "data" / "postmaster.pid").write_text(f"{stranger.pid}\nready\n")
        with running_postgres(directory, postgres_bin()) as postgres:
            assert sql(postgres.owner_url(), "SELECT 1") == "1"
        assert stranger.poll() is None


def test_starting_a_copy_leaves_the_running_original_alone(directory: Path, tmp_path: Path) -> None:
    with running_postgres(directory, postgres_bin()) as postgres:
        shutil.copytree(directory, tmp_path / "copy")
        with running_postgres(tmp_path / "copy", postgres_bin()) as copy:
            assert copy.port != postgres.port
        assert sql(postgres.owner_url(), "SELECT 1") == "1"


@as_root
def test_an_ordinary_user_can_run_the_stores() -> None:
    user_id = pwd.getpwnam("daemon").pw_uid
    with tempfile.TemporaryDirectory(dir="/tmp") as home:
        os.chown(home, user_id, -1)
        with parent_process(Path(home) / AWKWARD_NAME, str(user_id)) as parent:
            database_url, valkey_url = store_urls(parent)
            assert sql(database_url, "SELECT 1") == "1"
            assert ask_valkey(valkey_url, "PING") == "+PONG"
            children = psutil.Process(parent.pid).children()
            assert {child.uids().real for child in children} == {user_id}


@as_root
def test_programs_that_only_root_can_reach_are_explained(tmp_path: Path) -> None:
    (tmp_path / "bin").symlink_to(postgres_bin())
    with (
        pytest.raises(Refused, match=r"user nobody.*QUOTUM_CACHE_DIR"),
        running_postgres(tmp_path, tmp_path / "bin"),
    ):
        pass


@pytest.mark.skipif(sys.platform != "linux", reason="needs glibc")
def test_starting_the_stores_runs_no_fork_handler_of_a_library(tmp_path: Path) -> None:
    with parent_process(tmp_path, first=FATAL_FORK_HANDLER) as parent:
        database_url, _ = store_urls(parent)
        assert sql(database_url, "SELECT 1") == "1"
