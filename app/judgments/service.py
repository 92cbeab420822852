"""A judgment's life: accepted, judged, and perhaps retried or regraded."""

from dataclasses import replace
from uuid import UUID

from sqlalchemy import RowMapping, select
from sqlalchemy.exc import IntegrityError

from app import logs
from app.audit import store as audit
from app.audit.failures import noted_on
from app.db import subjects
from app.errors import ConflictError
from app.estimates.service import Estimates
from app.jobs.runner import through_outages
from app.judging.once import digest
from app.judgments import store
from app.judgments.records import Entry
from app.judgments.schemas import Judgment, JudgmentAudit, JudgmentQuery, JudgmentRequest
from app.judgments.tables import judgments, result_contents
from app.providers.trail import Trail
from app.questions import lookup
from app.runtime import Runtime
from app.web.paging import Page


class Judgments:
    def __init__(self, runtime: Runtime) -> None:
        self._db, self._pipeline, self._runner = runtime.db, runtime.pipeline, runtime.runner
        self._estimates = runtime.of(Estimates)

    async def create(
        self, request: JudgmentRequest, wait: float, idempotency_key: str | None = None
    ) -> Judgment:
        return await self.get(await self.accept(await self.entry_for(request), idempotency_key), wait)

    async def entry_for(self, request: JudgmentRequest) -> Entry:
        who = (request.candidate_id, request.interview_id)
        if request.question is not None:
            return Entry(
                request.submission(request.question_with(request.question)), *who, request.all_metadata()
            )
        async with self._db.read() as connection:
            banked = await lookup.current(connection, str(request.question_id))
        metadata = banked.metadata | request.all_metadata()
        return Entry(request.submission(banked.question), *who, metadata, None, banked.id, banked.version)

    async def accept(self, entry: Entry, idempotency_key: str | None = None) -> UUID:
        """Commit the answer, and only then start on it."""
        self._pipeline.check(entry.submission)
        key = digest(idempotency_key) if idempotency_key else None
        try:
            async with self._db.write() as connection:
                judgment_id = await store.add(connection, entry, key)
        except IntegrityError:
            if key is None:
                raise
            return await self._accepted_before(entry, key)
        self.start(judgment_id, entry)
        return judgment_id

    def start(self, judgment_id: UUID, entry: Entry) -> None:
        """Judge a pending judgment that has been committed."""
        self._runner.start(judgment_id, lambda: self._judge(judgment_id, entry))

    async def get(self, judgment_id: UUID, wait: float = 0) -> Judgment:
        async def read() -> Judgment:
            async with self._db.read() as connection:
                return (await store.present(connection, [await store.row_of(connection, judgment_id)]))[0]

        return await self._runner.wait(judgment_id, wait, read, lambda judgment: judgment.status == "pending")

    async def page(self, query: JudgmentQuery) -> Page[Judgment]:
        async with self._db.read() as connection:
            return await store.page(connection, query)

    async def audit(self, judgment_id: UUID) -> JudgmentAudit:
        async with self._db.read() as connection:
            row = await store.row_of(connection, judgment_id)
            return JudgmentAudit(
                judgment=(await store.present(connection, [row]))[0],
                submission=row.submission,
                rubric=await connection.scalar(
                    select(result_contents.c.rubric).filter_by(subject_id=judgment_id)
                ),
                **dict(await audit.read(connection, judgment_id)),
            )

    async def retry(self, judgment_id: UUID, wait: float) -> Judgment:
        async with self._db.write() as connection:
            moved = await subjects.move(connection, judgments, judgment_id, "failed", "pending")
            row = await store.row_of(connection, judgment_id)
        if not moved:
            raise ConflictError(
                f"Only a failed judgment can be retried; this one is {row.status}.", code="not_failed"
            )
        self.start(judgment_id, Entry.of(row))
        return await self.get(judgment_id, wait)

    async def regrade(
        self, judgment_id: UUID, policy: str | None, wait: float, idempotency_key: str | None = None
    ) -> Judgment:
        row = await self._row(judgment_id)
        if row.status == "erased":
            raise ConflictError("An erased judgment has no answer left to judge.", code="erased")
        first = Entry.of(row)
        submission = first.submission.model_copy(update={"policy": policy or row.policy})
        entry = replace(first, submission=submission, regrade_of=judgment_id)
        return await self.get(await self.accept(entry, idempotency_key), wait)

    def recover(self) -> None:
        self._runner.recover(judgments, self._resume)

    async def _row(self, judgment_id: UUID) -> RowMapping:
        async with self._db.read() as connection:
            return await store.row_of(connection, judgment_id)

    async def _accepted_before(self, entry: Entry, key: str) -> UUID:
        async with self._db.read() as connection:
            row = await store.row_with_key(connection, key)
        if row is None or (row.status != "erased" and not entry.repeats(Entry.of(row))):
            raise ConflictError(
                "This Idempotency-Key was used for another request.", code="idempotency_key_reused"
            )
        judgment_id: UUID = row.id
        return judgment_id

    async def _resume(self, judgment_id: UUID) -> None:
        row = await through_outages(lambda: self._row(judgment_id))
        if row.status == "pending":
            await self._judge(judgment_id, Entry.of(row))

    async def _judge(self, judgment_id: UUID, entry: Entry) -> None:
        trail = Trail(fresh=entry.regrade_of is not None)
        run, outcome = audit.Run(judgment_id, self._pipeline.identity(entry.submission.policy), trail), None
        with noted_on(run):
            judged = await self._pipeline.judge(entry.submission, trail)
            outcome = await self._estimates.added_to(judged, entry.submission, trail)
            run.judge = outcome.judge

        async def finish() -> None:
            async with self._db.write() as connection:
                await store.finish(connection, run, outcome)

        await through_outages(finish)
        logs.log.info("judged", judgment_id=str(judgment_id), failure=run.failure and run.failure.code)
