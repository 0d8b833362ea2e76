"""What a running sweep works with, and where it reports."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, field
from typing import TypeVar

import structlog

from quotum.base.caller import Caller
from quotum.base.db.transactions import Database
from quotum.base.repeating import surviving
from quotum.base.sweeps import runs
from quotum.base.sweeps.runs import Run

MAX_FINDINGS = 100

Item = TypeVar("Item")

_log = structlog.get_logger()


@dataclass(slots=True)
class Progress:
    database: Database
    run: Run
    findings: list[str] = field(default_factory=list)

    @property
    def caller(self) -> Caller:
        return Caller(f"sweep:{self.run.sweep}", self.run.id)

    async def count(self, selected: int, changed: int, failed: int = 0) -> None:
        async with self.database.writing(self.caller) as tx:
            await runs.count(tx, self.run, selected, changed, failed)

    async def work_through(
        self,
        group: Sequence[Item],
        step: Callable[[Sequence[Item]], Awaitable[None]],
        failure_of: Callable[[Item], str],
    ) -> bool:
        """Whether all went well. A group that fails is halved until the cause fails alone."""
        with surviving("sweep a group", run_id=self.run.id, size=len(group)) as trouble:
            await step(group)
        if trouble and (half := len(group) // 2):
            halves = group[:half], group[half:]
            return all([await self.work_through(each, step, failure_of) for each in halves])
        if trouble:
            self.report(f"{failure_of(group[0])} {trouble[0]}")
            await self.count(selected=1, changed=0, failed=1)
        return not trouble

    def report(self, finding: str) -> None:
        """Something that a person should look at. The log has them all, and the run the first."""
        finding = finding.replace("\0", "")  # Postgres would refuse it, and the run never end.
        if finding not in self.findings:
            _log.warning("sweep found something", finding=finding)
            if len(self.findings) < MAX_FINDINGS:
                self.findings.append(finding)
