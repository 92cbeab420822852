"""A batch's life: accepted whole, judged row by row in the background, and perhaps cancelled or retried."""

import asyncio
import hashlib
from collections.abc import AsyncIterator, Iterator, Sequence
from itertools import count
from typing import TypeVar
from uuid import UUID

from sqlalchemy.exc import IntegrityError
from sqlalchemy.ext.asyncio import AsyncConnection

from app.audit.schemas import Failure
from app.audit.store import Run
from app.batches import rows, store
from app.batches.rows import Given, Input
from app.batches.schemas import Batch, BatchOptions, BatchRequest, BatchResult
from app.batches.tables import batches
from app.db import subjects
from app.db.engine import through_outages
from app.errors import ConflictError, RequestError
from app.jobs.queue import Job
from app.judging.once import digest
from app.judging.verdict import JudgeInfo
from app.judgments import store as judgment_store
from app.judgments.records import Entry
from app.judgments.schemas import JudgmentRequest
from app.judgments.store import Arrival, Ending
from app.judgments.tables import judgments
from app.questions import lookup
from app.runtime import Runtime
from app.web.paging import Page, PageQuery, page_of

T = TypeVar("T")

_AT_ONCE = 200
_WATCH_SECONDS = 1
_NOBODY = JudgeInfo(kind="rule", model=None, version="none")
_CANCELLED = Failure(code="cancelled", message="Its batch was cancelled.", retryable=True)


class Batches:
    """`lane` says whose workers judge the rows."""

    def __init__(self, runtime: Runtime, lane: str = "batch") -> None:
        self._db, self._pipeline, self._runner = runtime.db, runtime.pipeline, runtime.runner
        self._webhooks, self._lane = runtime.webhooks, lane

    async def create(self, request: BatchRequest, idempotency_key: str | None) -> UUID:
        given = await asyncio.to_thread(rows.of_items, request.items, request.policy)
        return await self._accept(given, request.policy, digest(request), idempotency_key)

    async def upload(
        self, data: bytes, name: str, options: BatchOptions, idempotency_key: str | None
    ) -> UUID:
        given = await asyncio.to_thread(rows.of_file, data, name, options)
        return await self._accept(
            given, options.policy, digest(hashlib.sha256(data).hexdigest(), options), idempotency_key
        )

    async def get(self, batch_id: UUID, wait: float = 0) -> Batch:
        await self._runner.wait(
            batch_id, wait, lambda: self._settle(batch_id), lambda status: status == "pending"
        )
        async with self._db.read() as connection:
            row = await store.row_with(connection, id=batch_id)
            assert row
            return await store.present(connection, row)

    async def page(self, query: PageQuery) -> Page[Batch]:
        async with self._db.read() as connection:
            found, cursor = await page_of(connection, store.BATCHES, batches, query)
            return Page(items=[await store.present(connection, row) for row in found], next=cursor)

    async def results(self, batch_id: UUID) -> AsyncIterator[list[BatchResult]]:
        """A page at a time, each read by itself: a slow reader holds no connection."""
        for first in count(0, _AT_ONCE):
            async with self._db.read() as connection:
                page = await store.results(connection, batch_id, first, _AT_ONCE)
            if not page:
                return
            yield page

    async def cancel(self, batch_id: UUID) -> Batch:
        """Rows that are still pending end as failed, so a retry takes them up again."""
        async with self._db.write() as connection:
            status = await store.status_of(connection, batch_id, lock=True)
            pending = (
                await store.judgments_that_are(connection, batch_id, "pending") if status == "pending" else []
            )
            for some in _chunks(pending):
                endings = [Ending(Run(each, _NOBODY, failure=_CANCELLED), None) for each in some]
                await judgment_store.finish_all(connection, endings)
            if pending:
                await self._end(connection, batch_id, "cancelled")
                await self._runner.drop_ended(connection, judgments)
        for judgment_id in pending:
            self._runner.cancel(judgment_id)
        return await self.get(batch_id)

    async def retry(self, batch_id: UUID, *, pending_too: bool = False) -> None:
        """Put the failed rows back in the queue."""
        async with self._db.write() as connection:
            status = await store.status_of(connection, batch_id, lock=True)
            if status == "erased":
                raise ConflictError("The batch has been erased.", code="erased")
            again = await store.judgments_that_are(connection, batch_id, "pending") if pending_too else []
            failed = await store.judgments_that_are(connection, batch_id, "failed")
            self._runner.admit("batch", len(failed))
            for some in _chunks(failed):
                moved = await subjects.move_all(connection, judgments, some, "failed", "pending")
                again += [each for each in some if each in moved]
            await self._enqueue(connection, again)
            if again and status != "pending":
                await subjects.move(connection, batches, batch_id, status, "pending")
                await self._watch_later(connection, batch_id)

    def recover(self) -> None:
        self._runner.handle(batches, self._watch)

    async def _accept(
        self, given: Input, policy: str | None, request_hash: str, idempotency_key: str | None
    ) -> UUID:
        """All of it or none, so that a client which saw no reply can send it again."""
        key = digest(idempotency_key) if idempotency_key else None
        if first := await self._accepted_before(key, request_hash):
            return first
        if policy:
            self._pipeline.offer(policy).check_installation()
        banked: dict[str, lookup.Banked | RequestError] = {}
        accepted: list[store.Accepted] = []
        for some in _chunks(given.rows):
            accepted += [(row, await self._arrival(row, banked)) for row in some]
            await asyncio.sleep(0)
        self._runner.admit("batch", len(accepted))
        try:
            async with self._db.write() as connection:
                batch_id = await store.add(connection, given.notes, request_hash, key)
                for number, chunk in enumerate(_chunks(accepted)):
                    await self._enqueue(
                        connection, await store.add_rows(connection, batch_id, number * _AT_ONCE, chunk)
                    )
                await self._watch_later(connection, batch_id)
        except IntegrityError:
            if first := await self._accepted_before(key, request_hash):
                return first
            raise
        return batch_id

    async def _arrival(
        self, row: Given, banked: dict[str, lookup.Banked | RequestError]
    ) -> Arrival | RequestError:
        request = row.request
        if not isinstance(request, JudgmentRequest):
            return request
        question = None
        if request.question_id is not None:
            if (name := str(request.question_id)) not in banked:
                banked[name] = await self._look_up(name)
            if isinstance(found := banked[name], RequestError):
                return found
            question = found
        try:
            entry = Entry.asked(request, question)
            self._pipeline.check(entry.submission)
        except RequestError as error:
            return error.with_traceback(None)
        return Arrival(entry)

    async def _look_up(self, question_id: str) -> lookup.Banked | RequestError:
        try:
            async with self._db.read() as connection:
                return await lookup.current(connection, question_id)
        except RequestError as error:
            return error.with_traceback(None)

    async def _accepted_before(self, key: str | None, request_hash: str) -> UUID | None:
        if key is None:
            return None
        async with self._db.read() as connection:
            row = await store.row_with(connection, idempotency_hash=key)
        return subjects.sent_again(row, lambda first: first.request_hash == request_hash)

    async def _enqueue(self, connection: AsyncConnection, ids: Sequence[UUID]) -> None:
        await self._runner.enqueue(connection, [Job(judgments.name, each, self._lane) for each in ids])

    async def _watch_later(self, connection: AsyncConnection, batch_id: UUID) -> None:
        await self._runner.enqueue(connection, [Job(batches.name, batch_id, "chores")], _WATCH_SECONDS)

    async def _watch(self, job: Job) -> None:
        """Rows end in many processes and in many ways, erasure among them, so one job looks for the end."""

        async def look() -> None:
            if await self._settle(job.id) == "pending":
                async with self._db.write() as connection:
                    await self._watch_later(connection, job.id)

        await through_outages(look)

    async def _settle(self, batch_id: UUID) -> str:
        """The batch's status, moved on first if its last row has ended."""
        async with self._db.read() as connection:
            status = await store.status_of(connection, batch_id)
            if status != "pending" or await store.has_pending(connection, batch_id):
                return status
        async with self._db.write() as connection:
            await store.status_of(connection, batch_id, lock=True)
            if not await store.has_pending(connection, batch_id):
                await self._end(connection, batch_id, "completed")
            return await store.status_of(connection, batch_id)

    async def _end(self, connection: AsyncConnection, batch_id: UUID, status: str) -> None:
        if await subjects.move(connection, batches, batch_id, "pending", status):
            await self._webhooks.announce(connection, "batch.finished", [batch_id])


def _chunks(items: Sequence[T]) -> Iterator[Sequence[T]]:
    return (items[at : at + _AT_ONCE] for at in range(0, len(items), _AT_ONCE))
