"""Erasing on request and on schedule."""

import asyncio
from collections import Counter
from collections.abc import Collection
from datetime import timedelta
from functools import partial
from pathlib import Path
from uuid import UUID

from sqlalchemy import Table, select

from app import logs
from app.db.base import now
from app.db.engine import through_outages
from app.errors import NotFoundError, UnavailableError
from app.privacy import erasure
from app.privacy.export import NO_CANDIDATE, export_candidate
from app.privacy.schemas import CandidateExport, Erasure
from app.privacy.scrub import Scrubber
from app.runtime import Runtime

_RETENTION_SECONDS = 3600
_WATCH_SECONDS = 1
_SCRUB_SECONDS = 60
_TIMELESS = {"calibrations", "repeats", "trials"}
"""Subjects that bring in no answer of their own, and so do not expire. What they copied goes with its source."""


class Privacy:
    def __init__(self, runtime: Runtime) -> None:
        self._runtime, self._db, self._runner = runtime, runtime.db, runtime.runner
        self._scrubber = Scrubber(Path(str(self._db.url.database))) if self._db.is_sqlite else None

    async def export(self, candidate_id: str) -> CandidateExport:
        return await export_candidate(self._runtime, candidate_id)

    async def erase_candidate(self, candidate_id: str) -> Erasure:
        async with self._db.read() as connection:
            ids = await erasure.subjects_of(connection, candidate_id)
        # Scrubbed even so, since this may be the repeat of an erasure that was cut short.
        erased = await self._erase_and_scrub(ids)
        if not ids:
            raise NotFoundError(NO_CANDIDATE)
        return erased

    async def erase_subject(self, table: Table, subject_id: UUID) -> Erasure:
        async with self._db.read() as connection:
            if not await connection.scalar(select(table.c.id).filter_by(id=subject_id)):
                raise NotFoundError("Nothing has that id.")
        return await self._erase_and_scrub([subject_id])

    async def erase_expired(self, days: float) -> Erasure:
        """Erase whatever came in more than so many days ago."""
        moment, erased = now() - timedelta(days=days), Counter[str]()
        for table in erasure.subject_tables():
            while table.name not in _TIMELESS:
                async with self._db.read() as connection:
                    ids = await erasure.older_than(connection, table, moment)
                if not ids:
                    break
                erased += await self._erase(ids)
        if erased and self._scrubber:
            self._runner.spawn(self._scrubber.scrub())
        return Erasure(erased=erased)

    def recover(self) -> None:
        """Start the work that goes on without a request."""
        self._runner.spawn(self._stop_erased_work())
        if days := self._runtime.settings.retention_days:
            self._runner.spawn(self._keep_retention(days))

    async def _erase(self, ids: Collection[UUID]) -> Counter[str]:
        async with self._db.write() as connection:
            reached, erased = await erasure.erase(connection, ids)
        for subject_id in reached:
            self._runner.cancel(subject_id)
        logs.log.info("erased", **erased)
        return erased

    async def _erase_and_scrub(self, ids: Collection[UUID]) -> Erasure:
        erased = await self._erase(ids)
        if self._scrubber:
            scrub = self._runner.spawn(self._scrubber.scrub())
            await asyncio.wait([scrub], timeout=_SCRUB_SECONDS)
            if not scrub.done() or scrub.exception():
                raise UnavailableError(
                    "The text is erased from every table, but the database file was busy or its disk full, "
                    "so old copies may remain in it. Send the request again.",
                    code="erased_not_scrubbed",
                )
        return Erasure(erased=erased)

    async def _keep_retention(self, days: float) -> None:
        while True:
            await through_outages(partial(self.erase_expired, days))
            await asyncio.sleep(min(_RETENTION_SECONDS, max(_WATCH_SECONDS, days * 86_400 / 10)))

    async def _stop_erased_work(self) -> None:
        """What another process erases must not go on being sent to a provider from this one."""

        async def erased() -> set[UUID]:
            async with self._db.read() as connection:
                return await erasure.erased_among(connection, self._runner.running)

        while True:
            await asyncio.sleep(_WATCH_SECONDS)
            if self._runner.running:
                for subject_id in await through_outages(erased):
                    self._runner.cancel(subject_id)
