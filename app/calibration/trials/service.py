"""A trial's life: planned, committed, judged in the background, and reported on whenever it is read."""

import asyncio
from collections.abc import Sequence
from functools import partial
from uuid import UUID, uuid4

from sqlalchemy import select, update

from app.audit import store as audit
from app.audit.failures import noted_on
from app.calibration.statistics import Statistics
from app.calibration.trials import comparison, golden, stability, store
from app.calibration.trials.schemas import (
    GoldenRequest,
    Kind,
    PolicyComparisonRequest,
    RepeatAudit,
    StabilityRequest,
    Trial,
    TrialSummary,
)
from app.calibration.trials.tables import repeat_verdicts, repeats, trials
from app.db import subjects
from app.db.base import now
from app.db.engine import through_outages
from app.errors import ConflictError, InvalidError, NotFoundError
from app.judging.pipeline import Submission
from app.providers.trail import Trail
from app.runtime import Runtime
from app.web.paging import Page, PageQuery, page_of

_AT_ONCE = 8


class Trials:
    def __init__(self, runtime: Runtime) -> None:
        self._db, self._pipeline, self._runner = runtime.db, runtime.pipeline, runtime.runner
        self._statistics, self._metrics = runtime.of(Statistics), runtime.metrics

    async def stability(self, request: StabilityRequest, wait: float) -> Trial:
        self._pipeline.offer(request.policy).check_installation()
        async with self._db.read() as connection:
            planned = await stability.plan(connection, request)
        return await self._begin("stability", request.policy, planned, wait)

    async def comparison(self, request: PolicyComparisonRequest, wait: float) -> Trial:
        self._pipeline.offer(request.policy).check_installation()
        async with self._db.read() as connection:
            planned = await comparison.plan(connection, request)
        return await self._begin("comparison", request.policy, planned, wait)

    async def golden(self, request: GoldenRequest, wait: float) -> Trial:
        self._pipeline.offer(request.policy).check_installation()
        if request.contexts and self._pipeline.identity(request.policy).kind == "local":
            raise InvalidError(
                "Context recall and faithfulness need a language model; set JUDGE_LLM_MODEL, or give no contexts.",
                code="policy_unavailable",
            )
        async with self._db.read() as connection:
            planned, skipped = await golden.plan(connection, request)
        return await self._begin("golden", request.policy, planned, wait, skipped)

    async def get(self, trial_id: UUID, wait: float = 0) -> Trial:
        read = partial(self._read, trial_id)
        trial = await self._runner.wait(trial_id, wait, read, lambda found: found.status == "pending")
        if trial.kind == "comparison" and trial.status != "pending":
            trial.comparison = await comparison.report(self._db, self._statistics, trial_id)
        return trial

    async def page(self, query: PageQuery) -> Page[TrialSummary]:
        async with self._db.read() as connection:
            rows, cursor = await page_of(connection, select(trials), trials, query)
        return Page(items=[TrialSummary(**row) for row in rows], next=cursor)

    async def cancel(self, trial_id: UUID) -> Trial:
        async with self._db.write() as connection:
            if not await subjects.move(connection, trials, trial_id, "pending", "cancelled"):
                status = (await store.row_of(connection, trial_id)).status
                raise ConflictError(f"Only a pending trial can be cancelled; this one is {status}.")
            waiting = update(repeats).filter_by(trial_id=trial_id, status="pending")
            await connection.execute(waiting.values(status="cancelled"))
        self._runner.cancel(trial_id)
        return await self.get(trial_id)

    async def audit(self, trial_id: UUID, repeat_id: UUID) -> RepeatAudit:
        async with self._db.read() as connection:
            if not await connection.scalar(select(repeats.c.id).filter_by(id=repeat_id, trial_id=trial_id)):
                raise NotFoundError("The trial has no repeat with that id.")
            verdict = await connection.scalar(
                select(repeat_verdicts.c.verdict).filter_by(subject_id=repeat_id)
            )
            return RepeatAudit(verdict=verdict, **dict(await audit.read(connection, repeat_id)))

    def recover(self) -> None:
        self._runner.handle(trials, lambda job: self._run(job.id))

    async def _begin(
        self, kind: Kind, policy: str, planned: list[store.Planned], wait: float, skipped: Sequence[UUID] = ()
    ) -> Trial:
        version = self._pipeline.identity(policy).version
        trial = TrialSummary(
            id=uuid4(), kind=kind, status="pending", policy=policy, judge_version=version, created_at=now()
        )
        async with self._db.write() as connection:
            await store.add(connection, trial, planned, skipped)
            await self._runner.hold(connection, trials, trial.id)
        self._runner.start(trial.id, partial(self._run, trial.id))
        return await self.get(trial.id, wait)

    async def _read(self, trial_id: UUID) -> Trial:
        async with self._db.read() as connection:
            row = await store.row_of(connection, trial_id)
            trial = Trial(
                **row._asdict(),
                repeats=await store.counts(connection, trial_id),
                failures=await store.failures(connection, trial_id),
                usage=await store.usage_of(connection, select(repeats.c.id).filter_by(trial_id=trial_id)),
            )
            if trial.kind == "stability" and trial.status != "pending":
                trial.stability = await stability.report(connection, trial_id)
            if trial.kind == "golden" and trial.status != "pending":
                trial.golden = await golden.report(connection, row)
        return trial

    async def _run(self, trial_id: UUID) -> None:
        async def pending() -> Sequence[UUID]:
            async with self._db.read() as connection:
                return await store.pending(connection, trial_id)

        async def work() -> None:
            for repeat_id in waiting:
                # A job under the repeat's own id, so that erasing its answer stops it and not the trial.
                await asyncio.gather(
                    self._runner.start(repeat_id, partial(self._repeat, repeat_id)), return_exceptions=True
                )

        async def end() -> None:
            async with self._db.write() as connection:
                if not await store.pending(connection, trial_id):
                    await subjects.move(connection, trials, trial_id, "pending", "completed")

        waiting = iter(await through_outages(pending))
        await asyncio.gather(*(work() for _ in range(_AT_ONCE)))
        await through_outages(end)

    async def _repeat(self, repeat_id: UUID) -> None:
        async def read() -> Submission | None:
            async with self._db.read() as connection:
                return await store.to_judge(connection, repeat_id)

        async def finish() -> None:
            async with self._db.write() as connection:
                await store.finish(connection, run, outcome)

        if (submission := await through_outages(read)) is None:
            return
        trail, outcome = Trail(fresh=True, background=True), None
        run = audit.Run(repeat_id, self._pipeline.identity(submission.policy), trail)
        with noted_on(run):
            outcome = await self._pipeline.judge(submission, trail)
            run.judge = outcome.judge
        await through_outages(finish)
        self._metrics.note("repeat", run)
