from contextlib import nullcontext

import pytest

from quotum.admin.imports.cells import Spelling
from quotum.admin.imports.importing import import_file


@pytest.fixture
async def run_import(deployment, tmp_path):
    """Imports the lines, or the bytes, in this process. Returns the summary."""
    async with deployment.database() as database:

        async def run(*lines, dry_run=False, production=False, advance=None, **spelling):
            path = tmp_path / "in.csv"
            is_raw = isinstance(lines[0], bytes)
            path.write_bytes(lines[0] if is_raw else "\n".join([*lines, ""]).encode())

            def progress(activity, total):
                is_watched = advance and activity.startswith("Importing")
                return nullcontext(advance if is_watched else lambda count: None)

            return await import_file(
                database,
                path,
                Spelling(**spelling),
                progress,
                production=production,
                dry_run=dry_run,
            )

        yield run
