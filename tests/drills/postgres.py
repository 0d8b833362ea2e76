"""A primary and its synchronous standby, with failover and restore."""

import asyncio
import itertools
import signal
from contextlib import asynccontextmanager

import asyncpg
import psutil

from quotum.dev.children import Child
from quotum.dev.cluster import DATABASE, SUPERUSER, Cluster
from quotum.dev.postgres import SETTINGS
from tests.drills.programs import HeldPort, Program
from tests.drills.waiting import until

# Durability keeps Postgres's defaults.
REPLICATION = {
    "wal_keep_size": "1GB",
    "wal_retrieve_retry_interval": "100ms",
    "recovery_init_sync_method": "syncfs",
}
# As docs/operating/capacity.md advises for a cluster in which long SERIALIZABLE transactions run.
TRACKED_READS = {"max_pred_locks_per_transaction": "1024", "max_pred_locks_per_relation": "32"}
STANDBY = "standby"
ARCHIVE = "archive"


class Node(Program):
    def __init__(self, name, keeper, bin_dir):
        self.cluster = Cluster(keeper.folder / name, bin_dir)
        self.cluster.folder.mkdir()
        self.port = HeldPort()
        super().__init__(name, keeper, self._serve, "database system is ready to accept")

    def configure(self, **settings):
        lines = (f"{name} = '{value}'\n" for name, value in settings.items())
        (self.cluster.data / "postgresql.auto.conf").write_text("".join(lines))

    async def destroy(self):
        await self.kill(for_good=True)
        self.cluster.data.rename(self.cluster.folder / "lost")  # Deleting would lengthen the gap.

    def _serve(self):
        self.cluster.prepare()
        (self.cluster.data / "postmaster.pid").unlink(missing_ok=True)
        port = {"port": str(self.port.number)}
        return self.cluster.serve(SETTINGS | REPLICATION | TRACKED_READS | port)


class Pair:
    """No write commits while the standby is missing, not even after a failover."""

    def __init__(self, keeper, bin_dir):
        self._keeper = keeper
        self._bin_dir = bin_dir
        self._numbers = itertools.count(1)
        self.primary, self.standby = self._new_node(), None

    async def start_primary(self):
        await self.primary.start()
        self._passwords = self.primary.cluster.passwords()

    def url(self, role=SUPERUSER, address=None):
        address = address or self.primary.port.address
        return f"postgresql://{role}:{self._passwords[role]}@{address}/{DATABASE}"

    @asynccontextmanager
    async def connected(self, node=None):
        connection = await asyncpg.connect(self.url(address=node and node.port.address))
        try:
            yield connection
        finally:
            connection.terminate()

    async def value(self, sql, *arguments):
        async with self.connected() as connection:
            return await connection.fetchval(sql, *arguments)

    async def add_standby(self):
        self.standby = await self.back_up("--wal-method=stream")
        self.standby.configure(
            primary_conninfo=f"{self.url()}?application_name={STANDBY}",
            synchronous_standby_names=STANDBY,
        )
        (self.standby.cluster.data / "standby.signal").touch()
        await self.standby.start()
        await self.commit_to(STANDBY)

    async def commit_to(self, *names):
        """Has each commit wait for these receivers of the log, and no others."""
        listed = f"FIRST {len(names)} ({', '.join(names)})" if names else ""
        self.primary.configure(synchronous_standby_names=listed)
        async with self.connected() as connection:
            await connection.execute("SELECT pg_reload_conf()")

            async def is_so():
                synchronous = await connection.fetch(
                    "SELECT application_name FROM pg_stat_replication"
                    " WHERE sync_state = 'sync' AND state = 'streaming'"
                )
                return {name for (name,) in synchronous} == set(names)

            await until(f"commits to wait for {listed or 'no standby'}", is_so)

    async def cut_off_standby(self):
        """For the rest of the primary's life."""
        sender = "SELECT pid FROM pg_stat_replication WHERE application_name = $1"
        pid = await until("the standby to be streaming", lambda: self.value(sender, STANDBY))
        psutil.Process(pid).send_signal(signal.SIGSTOP)

    async def promote_standby(self):
        self.primary, self.standby = self.standby, None
        await self.value("SELECT pg_promote(wait => false)")
        await self._until_writable()

    async def back_up(self, *options):
        """A node that has yet to be started."""
        node = self._new_node()
        copy = ("--pgdata", node.cluster.data, "--checkpoint=fast", "--no-sync", *options)
        await asyncio.to_thread(lambda: self._client("pg_basebackup", *copy).wait_for_success())
        return node

    async def start_archive(self):
        """Streams the log to the `folder` of the program returned. Commits wait for that too."""
        folder = self._keeper.folder / f"archive-{next(self._numbers)}"
        folder.mkdir()
        options = ("--directory", folder, "--synchronous", "--verbose")
        archive = Program(
            "pg_receivewal",
            self._keeper,
            lambda: self._client("pg_receivewal", *options, name=ARCHIVE),
            "starting log streaming",
        )
        archive.folder = folder
        await archive.start()
        await self.commit_to(STANDBY, ARCHIVE)
        return archive

    async def restore(self, backup, archive):
        data = backup.cluster.data
        for segment in archive.folder.iterdir():
            segment.rename(data / "pg_wal" / segment.name.removesuffix(".partial"))
        # The log is in place already, so the command has nothing to fetch.
        backup.configure(restore_command="false", synchronous_standby_names=STANDBY)
        (data / "recovery.signal").touch()
        self.primary, self.standby = backup, None
        await backup.start()
        await self._until_writable()

    async def _until_writable(self):
        await until("recovery to end", lambda: self.value("SELECT NOT pg_is_in_recovery()"))

    def _new_node(self):
        return Node(f"postgres-{next(self._numbers)}", self._keeper, self._bin_dir)

    def _client(self, program, *arguments, name="backup"):
        source = f"postgresql://{SUPERUSER}@{self.primary.port.address}"
        child = Child(
            [self._bin_dir / program, "--dbname", source, *arguments],
            variables={"PGPASSWORD": self._passwords[SUPERUSER], "PGAPPNAME": name},
            log=self._keeper.folder / f"{program}.log",
            cwd=self._keeper.folder,
        )
        self._keeper.adopt(child.pid)
        return child
