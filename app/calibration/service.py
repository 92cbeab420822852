"""A calibration's life: asked for, fitted, activated if it earns that, and perhaps rolled back."""

import asyncio
from collections import Counter
from collections.abc import Awaitable, Callable, Sequence
from functools import partial
from uuid import UUID, uuid4

from sqlalchemy import insert
from sqlalchemy.ext.asyncio import AsyncConnection

from app import logs
from app.calibrating.answers import Example, Wording
from app.calibrating.eligibility import check_enough
from app.calibration import store
from app.calibration.labelled import Labelled, labelled, under
from app.calibration.schemas import Calibration, CalibrationRequest
from app.calibration.statistics import Statistics
from app.db.base import now
from app.db.engine import through_outages
from app.errors import ConflictError, InvalidError, UnavailableError
from app.estimates import history
from app.estimates.service import Estimates
from app.estimates.tables import calibrations
from app.jobs.queue import Job
from app.judging.pipeline import DEFAULT_POLICY
from app.runtime import Runtime
from app.web.paging import Page, PageQuery, page_of

_CARRY_OVER = (
    "labelled answers were judged under another policy, prompt or model. "
    "To use those labels, first run a comparison with this policy: POST /v1/trials/comparison."
)


class Calibrations:
    def __init__(self, runtime: Runtime) -> None:
        self._db, self._pipeline, self._runner = runtime.db, runtime.pipeline, runtime.runner
        self._estimates, self._statistics = runtime.of(Estimates), runtime.of(Statistics)

    async def create(self, request: CalibrationRequest, wait: float) -> Calibration:
        if request.policy:
            self._pipeline.offer(request.policy).check_installation()
        async with self._db.read() as connection:
            every = await labelled(connection)
            policy = request.policy or self._most_labelled(every)
            version = self._pipeline.identity(policy).version
            answers = await under(connection, every, version)
        try:
            check_enough(await asyncio.to_thread(_examples, answers))
        except InvalidError as error:
            if others := sum(answer.scored.version != version for answer in every) - _carried(answers):
                raise InvalidError(f"{error} {others} {_CARRY_OVER}", code=error.code) from None
            raise
        row = {"policy": policy, "judge_version": version, "review_width": request.review_width}
        calibration_id = uuid4()
        async with self._db.write() as connection:
            await connection.execute(
                insert(calibrations), {"id": calibration_id, "status": "pending", "created_at": now(), **row}
            )
            await self._runner.hold(connection, calibrations, calibration_id)
        self._runner.start(calibration_id, partial(self._fit, calibration_id, answers))
        return await self.get(calibration_id, wait)

    async def get(self, calibration_id: UUID, wait: float = 0) -> Calibration:
        async def read() -> Calibration:
            async with self._db.read() as connection:
                return (await store.present(connection, [await store.row_of(connection, calibration_id)]))[0]

        return await self._runner.wait(calibration_id, wait, read, lambda found: found.status == "pending")

    async def page(self, query: PageQuery) -> Page[Calibration]:
        async with self._db.read() as connection:
            rows, cursor = await page_of(connection, store.CALIBRATIONS, calibrations, query)
            return Page(items=await store.present(connection, rows), next=cursor)

    async def roll_back(self, calibration_id: UUID) -> Calibration:
        if not (await self.get(calibration_id)).active:
            raise ConflictError("Only the active calibration can be rolled back.", code="not_active")
        await self._change(lambda connection: history.record(connection, calibration_id, "rolled_back"))
        return await self.get(calibration_id)

    async def activate(self, calibration_id: UUID) -> Calibration:
        calibration = await self.get(calibration_id)
        if not calibration.history:
            cause = calibration.reason or "It is still pending."
            raise ConflictError(
                f"Only one that was once active can be restored. {cause}", code="never_active"
            )
        if not calibration.active:
            await self._change(lambda connection: history.record(connection, calibration_id, "activated"))
        return await self.get(calibration_id)

    def recover(self) -> None:
        self._runner.handle(calibrations, self._resume)

    def _most_labelled(self, answers: Sequence[Labelled]) -> str:
        """A policy's labels from its present version count before those from earlier ones."""
        offers = self._pipeline.offers
        scored = [answer.scored for answer in answers if answer.scored.policy in offers]
        present = [each for each in scored if each.version == offers[each.policy].identity.version]
        counts = Counter(each.policy for each in present or scored)
        return counts.most_common(1)[0][0] if counts else DEFAULT_POLICY

    async def _change(self, change: Callable[[AsyncConnection], Awaitable[None]]) -> None:
        async with self._db.write() as connection:
            await change(connection)
        await self._estimates.refresh()

    async def _resume(self, job: Job) -> None:
        async def answers() -> list[Labelled] | None:
            async with self._db.read() as connection:
                row = await store.row_of(connection, job.id)
                if row.status != "pending":
                    return None
                return await under(connection, await labelled(connection), row.judge_version)

        if (found := await through_outages(answers)) is not None:
            await self._fit(job.id, found)

    async def _fit(self, calibration_id: UUID, answers: Sequence[Labelled]) -> None:
        try:
            examples = await asyncio.to_thread(_examples, answers)
            check_enough(examples)
            questions = {e.question: answer.question for e, answer in zip(examples, answers, strict=True)}
            fit = await self._statistics.fit(examples, {key: Wording.of(q) for key, q in questions.items()})
            owned = [(answer.id, example) for answer, example in zip(answers, examples, strict=True)]
            end = partial(store.complete, calibration_id=calibration_id, fit=fit, examples=owned)
        except Exception as error:
            end = partial(store.fail, calibration_id=calibration_id, code=_failure_code(error))
        await through_outages(lambda: self._change(end))


def _examples(answers: Sequence[Labelled]) -> list[Example]:
    return [answer.example() for answer in answers]


def _carried(answers: Sequence[Labelled]) -> int:
    return sum(answer.carried for answer in answers)


def _failure_code(error: Exception) -> str:
    if isinstance(error, InvalidError):
        return "labels_changed"
    if isinstance(error, UnavailableError):
        logs.log.error("fit_failed", cause=str(error))
        return "statistics_failed"
    logs.crash("fit_crashed", error)
    return "internal_error"
