"""From a pending judgment to its one result."""

from dataclasses import replace
from uuid import UUID

from sqlalchemy import RowMapping

from app import logs
from app.audit import store as audit
from app.audit.failures import INTERNAL_ERROR, noted_on
from app.db.engine import through_outages
from app.db.gathering import Gathered
from app.estimates.service import Estimates
from app.jobs.queue import Job
from app.judgments import store
from app.judgments.records import Entry
from app.judgments.store import Ending
from app.judgments.tables import judgments
from app.providers.trail import Trail
from app.runtime import Runtime

_FIRST_WAIT = 3


def _wait_after(job: Job) -> float:
    return float(_FIRST_WAIT ** (job.round + 1))


class JudgmentWork:
    def __init__(self, runtime: Runtime) -> None:
        self._runtime, self._db, self._pipeline = runtime, runtime.db, runtime.pipeline
        self._estimates = runtime.of(Estimates)
        self._read = Gathered(self._read_all)
        self._finish = Gathered(self._finish_all)

    def start(self, judgment_id: UUID, entry: Entry) -> list[Ending]:
        """Judge, in this process, a judgment that has been committed and held.

        The list gets the ending once it is stored, which it is not if another process was first.
        """
        stored: list[Ending] = []

        async def work() -> None:
            if ending := await self._judge(Job(judgments.name, judgment_id), entry):
                stored.append(ending)

        self._runtime.runner.start(judgment_id, work)
        return stored

    async def resume(self, job: Job) -> None:
        row = await through_outages(lambda: self._read(job.id))
        if row.status == "pending":
            await self._judge(job, Entry.of(row))

    async def _judge(self, job: Job, entry: Entry) -> Ending | None:
        trail = Trail(fresh=entry.regrade_of is not None, background=job.lane != "live")
        run, outcome = audit.Run(job.id, self._pipeline.identity(entry.submission.policy), trail), None
        with noted_on(run):
            judged = await self._pipeline.judge(entry.submission, trail)
            outcome = await self._estimates.added_to(judged, entry.submission, trail)
            run.judge = outcome.judge
        ending = Ending(run, outcome, put_off=self._is_put_off(job, run))
        try:
            stored = await through_outages(lambda: self._finish((job, ending)))
        except Exception as error:
            # Left pending, it would be judged, and paid for, again and again.
            logs.crash("result_not_stored", error, judgment_id=str(job.id))
            run = replace(run, trail=Trail(), failure=INTERNAL_ERROR)
            stored = await through_outages(lambda: self._finish((job, Ending(run, None))))
        self._runtime.metrics.note("judgment", run)
        logs.log.info("judged", judgment_id=str(job.id), failure=run.failure and run.failure.code)
        return stored

    def _is_put_off(self, job: Job, run: audit.Run) -> bool:
        """Somebody is waiting for a live answer, so its failure shows at once. A batch's row can wait."""
        if job.lane == "live" or not (run.failure and run.failure.retryable):
            return False
        waits = sum(_wait_after(replace(job, round=each)) for each in range(job.round + 1))
        return waits <= self._runtime.settings.batch_retry_seconds

    async def _read_all(self, ids: list[UUID]) -> list[RowMapping]:
        async with self._db.read() as connection:
            rows = await store.rows_of(connection, ids)
        return [rows[each] for each in ids]

    async def _finish_all(self, items: list[tuple[Job, Ending]]) -> list[Ending | None]:
        jobs, runtime = {job.id: job for job, _ in items}, self._runtime
        async with self._db.write() as connection:
            endings = await store.finish_all(connection, [ending for _, ending in items])
            stored = [(jobs[ending.run.subject_id], ending) for ending in endings]
            for job in (job for job, ending in stored if ending.put_off):
                await runtime.runner.enqueue(
                    connection, [replace(job, round=job.round + 1)], _wait_after(job)
                )
            # A batch is announced as a whole.
            live = [(job.id, ending.status) for job, ending in stored if job.lane == "live"]
            await runtime.webhooks.announce(
                connection, "judgment.completed", [i for i, s in live if s == "completed"]
            )
            await runtime.webhooks.announce(
                connection, "judgment.failed", [i for i, s in live if s == "failed"]
            )
        by_id = {ending.run.subject_id: ending for ending in endings}
        return [by_id.get(job.id) for job, _ in items]
