import re

import typer

from quotum.cli import app
from tests.support.examples import ROOT, paste

PAGE = (ROOT / "docs/operating/runbook.md").read_text()


async def test_every_block_runs_with_the_runtime_role_and_shows_what_is_wrong(
    deployment, owner, postgres_bin
):
    await owner.execute(
        """
        INSERT INTO quotum.sweep_runs (id, sweep, status, ended_at, leased_until, error)
        VALUES ('run_1', 'orders', 'failed', now(), now(), 'It broke.')
        """
    )
    script = "".join(re.findall(r"^```sh\n(.*?)^```", PAGE, re.DOTALL | re.MULTILINE))
    env = {"QUOTUM_DATABASE_URL": deployment.runtime_url}

    async with owner.transaction(isolation="repeatable_read"):
        pid = await owner.fetchval("SELECT pg_backend_pid()")
        printed = await paste(f"PATH='{postgres_bin}':$PATH\n{script}", env=env)

    assert "It broke." in printed
    assert f"{pid} | quotum_owner" in printed


def test_every_command_that_it_names_exists_with_its_options():
    named = re.findall(r"`quotum\s([^`]+)`", PAGE)

    assert named
    for words in map(str.split, named):
        command = typer.main.get_command(app)
        while hasattr(command, "commands"):
            command = command.commands[words.pop(0)]
        options = {option for parameter in command.params for option in parameter.opts}
        assert {word for word in words if word.startswith("--")} <= options, command.name
