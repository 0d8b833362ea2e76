"""The system's PgBouncer, in transaction mode, in front of a test's Postgres."""

import os
import shutil
import socket
import subprocess
import tempfile
from contextlib import asynccontextmanager
from pathlib import Path
from urllib.parse import urlsplit

from tests.support.waiting import eventually


class PgBouncer:
    def __init__(self, folder, port):
        self.port = port
        self._config, self._log = Path(folder, "pgbouncer.ini"), Path(folder, "log")

    @property
    def pid(self):
        return self._process.pid

    def url(self, direct):
        return direct.replace(f":{urlsplit(direct).port}/", f":{self.port}/")

    def project_url(self, direct, project):
        url = urlsplit(direct)
        login = f"{url.username}.{project}:{url.password}"
        return f"postgresql://{login}@127.0.0.1:{self.port}/{url.username}"

    async def start(self):
        program = shutil.which("pgbouncer", path=f"{os.environ['PATH']}:/usr/sbin")
        assert program, "Install PgBouncer, as with `apt-get install pgbouncer`."
        user = ["--user", "nobody"] if os.geteuid() == 0 else []
        with self._log.open("w") as log:
            self._process = subprocess.Popen([program, *user, self._config], stderr=log)

        async def is_up():
            assert self._process.poll() is None, self._log.read_text()
            return "process up" in self._log.read_text()

        await eventually(is_up)

    def stop(self):
        self._process.kill()
        self._process.wait()


@asynccontextmanager
async def pooling(*urls, project=""):
    """Serves the URLs' roles and databases. With a project, it takes the login ROLE.PROJECT, at
    a database named for the role."""
    urls = [urlsplit(url) for url in urls]
    suffix = project and f".{project}"
    target = f"host=127.0.0.1 port={urls[0].port}"
    databases = [
        f"{url.username} = {target} dbname={url.path[1:]} user={url.username}"
        f" password={url.password}"
        for url in urls
    ]
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    with tempfile.TemporaryDirectory() as folder:
        Path(folder).chmod(0o755)
        users = Path(folder, "users")
        users.write_text("".join(f'"{url.username}{suffix}" "{url.password}"\n' for url in urls))
        lines = [
            "[databases]",
            *(databases if project else [f"* = {target}"]),
            "[pgbouncer]",
            "listen_addr = 127.0.0.1",
            f"listen_port = {port}",
            "unix_socket_dir =",
            "auth_type = scram-sha-256",
            f"auth_file = {users}",
            "pool_mode = transaction",
            "server_login_retry = 1",
            # So that a client's next transaction seldom meets the session of its last.
            "server_round_robin = 1",
        ]
        Path(folder, "pgbouncer.ini").write_text("\n".join(lines) + "\n")
        pooler = PgBouncer(folder, port)
        await pooler.start()
        try:
            yield pooler
        finally:
            pooler.stop()
