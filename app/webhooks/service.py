"""A delivery is stored with the event that it tells of, and tried until it is taken or the tries run out."""

import asyncio
from collections.abc import Awaitable, Callable, Collection
from dataclasses import replace
from uuid import UUID, uuid4

import httpx
from pydantic_core import to_json
from sqlalchemy import RowMapping, insert, select
from sqlalchemy.ext.asyncio import AsyncConnection

from app import logs
from app.db import subjects
from app.db.base import now
from app.db.engine import Database, through_outages
from app.jobs.queue import Job
from app.jobs.runner import Runner
from app.metrics import Metrics
from app.settings import Settings, WebhookEvent
from app.webhooks import signing
from app.webhooks.tables import deliveries

TooEarly = Callable[[AsyncConnection, UUID], Awaitable[bool]]

_TIMEOUT_SECONDS = 15
_WAITS = (1, 5, 30, 120, 600, 1800, 7200, 18_000, 36_000, 36_000)


class Webhooks:
    def __init__(self, settings: Settings, db: Database, runner: Runner, metrics: Metrics) -> None:
        self._db, self._runner, self._metrics = db, runner, metrics
        self._url = str(settings.webhook_url or "")
        self._events = settings.webhook_events if self._url else []
        secret = settings.webhook_secret.get_secret_value() if settings.webhook_secret else ""
        self._keys = signing.keys_in(secret) if self._url else []
        self._http = httpx.AsyncClient(timeout=None) if self._url else None
        self._too_early: dict[str, TooEarly] = {}
        runner.handle(deliveries, self._deliver)

    async def aclose(self) -> None:
        if self._http:
            await self._http.aclose()

    def hold_back(self, event: WebhookEvent, too_early: TooEarly) -> None:
        """Tell of this event only once the receiver would find its subject complete."""
        self._too_early[event] = too_early

    async def announce(self, connection: AsyncConnection, event: WebhookEvent, ids: Collection[UUID]) -> None:
        """Call it in the transaction that makes the event happen."""
        if event not in self._events or not ids:
            return
        about = {uuid4(): each for each in ids}
        rows = [
            {"id": own, "status": "pending", "event": event, "about_id": each, "created_at": now()}
            for own, each in about.items()
        ]
        await connection.execute(insert(deliveries), rows)
        await self._runner.enqueue(connection, [Job(deliveries.name, own, "chores") for own in about])

    async def _deliver(self, job: Job) -> None:
        job = replace(job, lane="chores")
        if row := await through_outages(lambda: self._due(job)):
            fault = await self._send(row)
            self._metrics.deliveries.labels("failed" if fault else "delivered").inc()
            if fault:
                logs.log.warning("webhook_failed", delivery_id=str(job.id), cause=fault, tries=job.round + 1)
            await through_outages(lambda: self._settle(job, "failed" if fault else "delivered"))

    async def _due(self, job: Job) -> RowMapping | None:
        async with self._db.read() as connection:
            rows = await connection.execute(select(deliveries).filter_by(id=job.id, status="pending"))
            row = rows.mappings().first()
            too_early = row and self._too_early.get(row.event)
            if not (row and too_early and await too_early(connection, row.about_id)):
                return row
        async with self._db.write() as connection:
            await self._runner.enqueue(connection, [job], _WAITS[0])
        return None

    async def _settle(self, job: Job, status: str) -> None:
        async with self._db.write() as connection:
            if status == "failed" and job.round < len(_WAITS):
                await self._runner.enqueue(connection, [replace(job, round=job.round + 1)], _WAITS[job.round])
            else:
                await subjects.move(connection, deliveries, job.id, "pending", status)

    async def _send(self, row: RowMapping) -> str | None:
        """What went wrong, if anything. No redirect is followed, and the reply's body is never read."""
        if self._http is None:
            return "JUDGE_WEBHOOK_URL is not set in this process"
        body = to_json({"type": row.event, "timestamp": row.created_at, "data": {"id": row.about_id}})
        headers = signing.headers(self._keys, str(row.id), body)
        try:
            async with (
                asyncio.timeout(_TIMEOUT_SECONDS),
                self._http.stream("POST", self._url, content=body, headers=headers) as response,
            ):
                return None if response.is_success else f"HTTP {response.status_code}"
        except (TimeoutError, httpx.HTTPError) as error:
            return type(error).__name__
