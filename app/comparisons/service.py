"""A comparison's life: priced, accepted, judged, and perhaps retried."""

import json
from uuid import UUID

from sqlalchemy import RowMapping
from sqlalchemy.exc import IntegrityError

from app import logs
from app.audit import store as audit
from app.audit.failures import noted_on
from app.comparing.comparer import Comparer
from app.comparing.contest import Contest
from app.comparing.cost import calls_for
from app.comparisons import store
from app.comparisons.entries import entry_for
from app.comparisons.schemas import (
    CallEstimate,
    Comparison,
    ComparisonAudit,
    ComparisonQuery,
    ComparisonRequest,
)
from app.comparisons.tables import comparisons
from app.db import subjects
from app.db.engine import through_outages
from app.errors import ConflictError, InvalidError
from app.jobs.queue import Job
from app.judging.once import digest
from app.providers.trail import Trail
from app.runtime import Runtime
from app.web.paging import Page


class Comparisons:
    def __init__(self, runtime: Runtime) -> None:
        self._db, self._runner, self._settings = runtime.db, runtime.runner, runtime.settings
        self._metrics = runtime.metrics
        self._comparer = Comparer(runtime.pipeline.llm, runtime.pipeline.llms, runtime.pipeline.once)

    async def estimate(self, request: ComparisonRequest) -> CallEstimate:
        async with self._db.read() as connection:
            contest = (await entry_for(connection, request)).contest
            maybe_cached = bool(self._settings.cache_days) and await store.compared_before(
                connection, contest
            )
        least, most = await self._comparer.calls(contest, maybe_cached=maybe_cached)
        budget = self._settings.comparison_max_calls
        return CallEstimate(least_calls=least, most_calls=most, budget=budget, within_budget=most <= budget)

    async def create(
        self, request: ComparisonRequest, wait: float, idempotency_key: str | None = None
    ) -> Comparison:
        key = digest(idempotency_key) if idempotency_key else None
        return await self.get(
            await self._accepted_before(request, key) or await self._accept(request, key), wait
        )

    async def get(self, comparison_id: UUID, wait: float = 0) -> Comparison:
        async def read() -> Comparison:
            async with self._db.read() as connection:
                return (await store.present(connection, [await store.row_of(connection, comparison_id)]))[0]

        return await self._runner.wait(comparison_id, wait, read, lambda found: found.status == "pending")

    async def page(self, query: ComparisonQuery) -> Page[Comparison]:
        async with self._db.read() as connection:
            return await store.page(connection, query)

    async def audit(self, comparison_id: UUID) -> ComparisonAudit:
        async with self._db.read() as connection:
            row = await store.row_of(connection, comparison_id)
            (comparison,) = await store.present(connection, [row])
            calls = await audit.read(connection, comparison_id)
        return ComparisonAudit(comparison=comparison, contest=row.contest, **dict(calls))

    async def retry(self, comparison_id: UUID, wait: float) -> Comparison:
        async with self._db.write() as connection:
            if not await subjects.move(connection, comparisons, comparison_id, "failed", "pending"):
                status = (await store.row_of(connection, comparison_id)).status
                raise ConflictError(
                    f"Only a failed comparison can be retried; this one is {status}.", code="not_failed"
                )
            await self._runner.hold(connection, comparisons, comparison_id)
        self._runner.start(comparison_id, lambda: self._resume(Job(comparisons.name, comparison_id)))
        return await self.get(comparison_id, wait)

    def recover(self) -> None:
        self._runner.handle(comparisons, self._resume)

    async def _accept(self, request: ComparisonRequest, key: str | None) -> UUID:
        """Commit the answers, and only then start on them."""
        async with self._db.read() as connection:
            entry = await entry_for(connection, request)
            unseen = not await store.compared_before(connection, entry.contest)
        await self._check_budget(entry.contest)
        self._runner.admit("live")
        try:
            async with self._db.write() as connection:
                comparison_id = await store.add(connection, entry, _hash_of(request), key)
                await self._runner.hold(connection, comparisons, comparison_id)
        except IntegrityError:
            if first := await self._accepted_before(request, key):
                return first
            raise
        self._runner.start(comparison_id, lambda: self._compare(comparison_id, entry.contest, unseen=unseen))
        return comparison_id

    async def _check_budget(self, contest: Contest) -> None:
        self._comparer.check(contest)
        budget = self._settings.comparison_max_calls
        # What has been written for the question is looked up only if it could make the difference.
        if calls_for(contest).most > budget and (most := (await self._comparer.calls(contest)).most) > budget:
            raise InvalidError(
                f"This comparison could take {most} model calls, and the budget is {budget} "
                "(JUDGE_COMPARISON_MAX_CALLS). Lower `n` or `k`, send fewer answers, or set `mode` to `knockout`.",
                code="over_budget",
            )

    async def _accepted_before(self, request: ComparisonRequest, key: str | None) -> UUID | None:
        if key is None:
            return None
        async with self._db.read() as connection:
            row = await store.row_with_key(connection, key)
        return subjects.sent_again(row, lambda first: first.request_hash == _hash_of(request))

    async def _resume(self, job: Job) -> None:
        async def read() -> RowMapping:
            async with self._db.read() as connection:
                return await store.row_of(connection, job.id)

        row = await through_outages(read)
        if row.status == "pending":
            await self._compare(job.id, Contest.model_validate(row.contest))

    async def _compare(self, comparison_id: UUID, contest: Contest, *, unseen: bool = False) -> None:
        trail = Trail(unseen=unseen, background=True)
        run, result = audit.Run(comparison_id, self._comparer.identity(contest), trail), None
        with noted_on(run):
            result = await self._comparer.compare(contest, trail)

        async def finish() -> None:
            async with self._db.write() as connection:
                await store.finish(connection, run, result)

        await through_outages(finish)
        self._metrics.note("comparison", run)
        logs.log.info("compared", comparison_id=str(comparison_id), failure=run.failure and run.failure.code)


def _hash_of(request: ComparisonRequest) -> str:
    """Without the defaults, so that a field that a later release adds does not make it another request."""
    return digest(json.dumps(request.model_dump(mode="json", exclude_defaults=True), sort_keys=True))
