"""A Postgres cluster on disk: creates it, and runs Postgres's programs on it."""

import json
import os
import pwd
import re
import secrets
import shutil
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

from quotum.base.errors import Refused
from quotum.dev.children import Child, as_user, folder_tag
from quotum.dev.folder import write_private

SUPERUSER = "postgres"
OWNER = "quotum_owner"
RUNTIME = "quotum_runtime"
DATABASE = "quotum"


@dataclass(frozen=True)
class Cluster:
    folder: Path
    bin_dir: Path

    @property
    def data(self) -> Path:
        return self.folder / "data"

    @property
    def _passwords_file(self) -> Path:
        return self.folder / "passwords.json"

    def prepare(self) -> None:
        """Creates the cluster, or makes an existing one fit to start."""
        major = self._program_major()
        if not self.data.exists():
            self._create()
        _hand_over(self.data)
        self._require_major(major)

    def passwords(self) -> dict[str, str]:
        try:
            stored = json.loads(self._passwords_file.read_text())
            return {role: stored[role] for role in (SUPERUSER, OWNER, RUNTIME)}
        except (OSError, ValueError, KeyError, TypeError):
            raise _damaged(self._passwords_file) from None

    def serve(self, settings: dict[str, str]) -> Child:
        return self._run("postgres", self.data, *self._options(settings))

    def _create(self) -> None:
        """Builds the cluster aside and renames it, so a kill leaves no half-made one."""
        for abandoned in self.folder.glob("draft-*"):
            shutil.rmtree(abandoned, ignore_errors=True)
        draft = Path(tempfile.mkdtemp(prefix="draft-", dir=self.folder))
        _hand_over(draft)
        self._run(
            "initdb",
            draft,
            f"--username={SUPERUSER}",
            "--encoding=UTF8",
            "--locale=C",
            "--auth-host=scram-sha-256",
            "--auth-local=reject",
        ).wait_for_success()
        passwords = {role: secrets.token_hex(16) for role in (SUPERUSER, OWNER, RUNTIME)}
        self._run(
            "postgres",
            draft,
            "--single",
            # A failed statement must not be logged: it holds a password.
            *self._options({"exit_on_error": "on", "log_min_error_statement": "panic"}),
            "template1",
            stdin=f"ALTER ROLE {SUPERUSER} PASSWORD '{passwords[SUPERUSER]}'\n"
            f"CREATE ROLE {OWNER} LOGIN CREATEROLE PASSWORD '{passwords[OWNER]}'\n"
            f"CREATE DATABASE {DATABASE} OWNER {OWNER}\n",
        ).wait_for_success()
        write_private(self._passwords_file, json.dumps(passwords))
        draft.rename(self.data)

    def _options(self, settings: dict[str, str]) -> list[str]:
        # Postgres puts the cluster's name in the title of every one of its processes.
        tagged = settings | {"cluster_name": folder_tag(self.folder)}
        return [f"--{name}={value}" for name, value in tagged.items()]

    def _run(self, program: str, data: Path, *arguments: str, stdin: str = "") -> Child:
        user = _unprivileged_user()
        descriptor = os.open(data, os.O_RDONLY | os.O_DIRECTORY)
        # That user may be barred from the folders above the data, such as /root. A path through
        # an open descriptor skips them, so nobody's permissions need loosening.
        path = f"/proc/self/fd/{descriptor}" if user and sys.platform == "linux" else data
        try:
            return Child(
                [self.bin_dir / program, *arguments],
                variables={"PGDATA": str(path)},
                log=self.folder / "postgres.log",
                cwd=Path("/"),
                user=user,
                pass_fds=[descriptor],
                stdin=stdin,
            )
        finally:
            os.close(descriptor)

    def _program_major(self) -> str:
        user = _unprivileged_user()
        try:
            answer = subprocess.run(
                [*as_user(user), self.bin_dir / "postgres", "--version"],
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                text=True,
                cwd="/",
            ).stdout.strip()
        except OSError as error:
            answer = error.strerror or str(error)
        if version := re.search(r"\(PostgreSQL\) (\d+)", answer):
            return version[1]
        who = f" as the user {user.pw_name}, since Postgres refuses root" if user else ""
        raise Refused(
            "BINARY_UNUSABLE",
            f"Cannot run {self.bin_dir / 'postgres'}{who}: {answer or 'it gave no version'}. "
            "Set QUOTUM_CACHE_DIR to a folder that every user can reach, or QUOTUM_POSTGRES_BIN "
            "to such a folder with a working initdb and postgres.",
        )

    def _require_major(self, major: str) -> None:
        version_file = self.data / "PG_VERSION"
        try:
            made_by = version_file.read_text().strip()
        except OSError:
            raise _damaged(version_file) from None
        if made_by != major:
            raise Refused(
                "POSTGRES_VERSION_MISMATCH",
                f"The data in {self.folder} was made by Postgres {made_by}, but {self.bin_dir} "
                f"holds Postgres {major}. Set QUOTUM_POSTGRES_BIN to the programs of Postgres "
                f"{made_by}, or start afresh with another --data-dir.",
            )


def _unprivileged_user() -> pwd.struct_passwd | None:
    """Who runs Postgres in place of root, which it refuses."""
    if os.geteuid() != 0:
        return None
    try:
        return pwd.getpwnam("nobody")
    except KeyError:
        raise Refused(
            "NO_UNPRIVILEGED_USER",
            "Postgres refuses to run as root, and this system has no user named nobody. "
            "Add that user, or run Quotum as an ordinary one.",
        ) from None


def _hand_over(data: Path) -> None:
    """Gives the data the owner and mode that Postgres insists on, which a copy may have lost."""
    try:
        if user := _unprivileged_user():
            for path in (data, *data.rglob("*")):
                os.lchown(path, user.pw_uid, user.pw_gid)
        data.chmod(0o700)
    except OSError as error:
        raise Refused(
            "DATA_DIR_UNUSABLE",
            f"Cannot set the owner and mode of {data}: {error.strerror}. "
            "Make it yours with `chown -R`, or choose another folder with --data-dir.",
        ) from error


def _damaged(path: Path) -> Refused:
    return Refused(
        "DATA_DIR_DAMAGED",
        f"{path} is missing or unreadable. Restore it, or start afresh with another --data-dir.",
    )
