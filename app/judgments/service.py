"""A judgment's life: accepted, judged, and perhaps retried or regraded."""

from dataclasses import replace
from uuid import UUID

from sqlalchemy import select
from sqlalchemy.exc import IntegrityError

from app.audit import store as audit
from app.db import subjects
from app.db.engine import OUTAGES
from app.db.gathering import Gathered
from app.errors import ConflictError, NotFoundError, UnavailableError
from app.jobs.queue import Job
from app.judging.once import digest
from app.judgments import store
from app.judgments.records import Entry
from app.judgments.schemas import Judgment, JudgmentAudit, JudgmentQuery, JudgmentRequest
from app.judgments.store import Arrival
from app.judgments.tables import judgments, result_contents
from app.judgments.work import JudgmentWork
from app.questions import lookup
from app.runtime import Runtime
from app.web.paging import Page


class Judgments:
    def __init__(self, runtime: Runtime) -> None:
        self._db, self._pipeline, self._runner = runtime.db, runtime.pipeline, runtime.runner
        self._work = runtime.of(JudgmentWork)
        self._add = Gathered(self._add_all)
        self._read = Gathered(self._read_all)

    async def create(
        self, request: JudgmentRequest, wait: float, idempotency_key: str | None = None
    ) -> Judgment:
        banked = None
        if request.question_id is not None:
            async with self._db.read() as connection:
                banked = await lookup.current(connection, str(request.question_id))
        return await self._submit(Entry.asked(request, banked), wait, idempotency_key)

    def start(self, judgment_id: UUID, entry: Entry) -> None:
        self._work.start(judgment_id, entry)

    async def get(self, judgment_id: UUID, wait: float = 0) -> Judgment:
        return await self._runner.wait(judgment_id, wait, lambda: self._one(judgment_id), _is_pending)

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
        self._runner.admit("live")
        async with self._db.write() as connection:
            moved = await subjects.move(connection, judgments, judgment_id, "failed", "pending")
            row = await store.row_of(connection, judgment_id)
            if not moved:
                raise ConflictError(
                    f"Only a failed judgment can be retried; this one is {row.status}.", code="not_failed"
                )
            await self._runner.hold(connection, judgments, judgment_id)
        self._work.start(judgment_id, Entry.of(row))
        return await self.get(judgment_id, wait)

    async def regrade(
        self, judgment_id: UUID, policy: str | None, wait: float, idempotency_key: str | None = None
    ) -> Judgment:
        async with self._db.read() as connection:
            row = await store.row_of(connection, judgment_id)
        if row.status == "erased":
            raise ConflictError("An erased judgment has no answer left to judge.", code="erased")
        first = Entry.of(row)
        submission = first.submission.model_copy(update={"policy": policy or row.policy})
        return await self._submit(
            replace(first, submission=submission, regrade_of=judgment_id), wait, idempotency_key
        )

    def recover(self) -> None:
        self._runner.handle(judgments, self._work.resume)

    async def _submit(self, entry: Entry, wait: float, idempotency_key: str | None) -> Judgment:
        """Commit the answer, and only then start on it: here if the caller waits, else on any worker."""
        self._pipeline.check(entry.submission)
        arrival = Arrival(entry, digest(idempotency_key) if idempotency_key else None)
        try:
            await self._add((arrival, wait > 0))
        except (IntegrityError, UnavailableError):
            if first := await self._accepted_before(arrival):
                return await self.get(first, wait)
            raise
        stored = self._work.start(arrival.id, entry) if wait else []

        async def read() -> Judgment:
            return store.as_stored(arrival, stored[0]) if stored else await self._one(arrival.id)

        try:
            return await self._runner.wait(arrival.id, wait, read, _is_pending)
        except OUTAGES:
            # A 503 would say that the answer was not taken, and it was.
            return Judgment.accepted(arrival.id, entry.submission.policy)

    async def _accepted_before(self, arrival: Arrival) -> UUID | None:
        if arrival.idempotency_hash is None:
            return None
        async with self._db.read() as connection:
            row = await store.row_with_key(connection, arrival.idempotency_hash)
        return subjects.sent_again(row, lambda first: arrival.entry.repeats(Entry.of(first)))

    async def _add_all(self, items: list[tuple[Arrival, bool]]) -> list[None]:
        self._runner.admit("live", len(items))
        async with self._db.write() as connection:
            await store.add_all(connection, [arrival for arrival, _ in items])
            await self._runner.hold(connection, judgments, *(each.id for each, in_place in items if in_place))
            await self._runner.enqueue(
                connection, [Job(judgments.name, each.id) for each, in_place in items if not in_place]
            )
        return [None] * len(items)

    async def _one(self, judgment_id: UUID) -> Judgment:
        if (judgment := await self._read(judgment_id)) is None:
            raise NotFoundError(store.NO_SUCH_JUDGMENT)
        return judgment

    async def _read_all(self, ids: list[UUID]) -> list[Judgment | None]:
        async with self._db.read() as connection:
            rows = await store.rows_of(connection, ids)
            found = dict(zip(rows, await store.present(connection, list(rows.values())), strict=True))
        return [found.get(each) for each in ids]


def _is_pending(judgment: Judgment) -> bool:
    return judgment.status == "pending"
