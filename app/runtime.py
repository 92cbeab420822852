"""What a running process holds, and hands to each feature's service."""

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass, field
from typing import Any, TypeVar, cast

from app.assembly import build_pipeline
from app.audit.cache import DatabaseCache
from app.db.engine import Database
from app.db.migrate import migrate
from app.db.shelf import DatabaseShelf
from app.db.traffic import SharedTraffic
from app.jobs.runner import Runner
from app.judging.pipeline import Pipeline
from app.metrics import Metrics
from app.providers.throttle import Traffic
from app.settings import Settings
from app.webhooks.service import Webhooks

Service = TypeVar("Service")

_FOLLOW_PAUSES_SECONDS = 0.5


@dataclass(frozen=True)
class Runtime:
    settings: Settings
    db: Database
    pipeline: Pipeline
    runner: Runner
    traffic: Traffic
    metrics: Metrics
    webhooks: Webhooks
    _services: dict[object, Any] = field(default_factory=dict)

    def of(self, service: Callable[["Runtime"], Service]) -> Service:
        """This process's one instance of a service."""
        if service not in self._services:
            self._services[service] = service(self)
        return cast(Service, self._services[service])


@asynccontextmanager
async def open_runtime(settings: Settings) -> AsyncIterator[Runtime]:
    """Migrate the database and set everything up. Local models load on first use, or on `pipeline.load`."""
    async with AsyncExitStack() as stack:
        db = Database(settings.database_url)
        stack.push_async_callback(db.aclose)
        traffic = Traffic() if db.is_sqlite else SharedTraffic(db)
        cache = DatabaseCache(db, settings.cache_days) if settings.cache_days else None
        pipeline = build_pipeline(settings, shelf=DatabaseShelf(db), cache=cache, traffic=traffic)
        stack.push_async_callback(pipeline.aclose)
        await asyncio.to_thread(migrate, settings.database_url)
        runner = Runner(db, settings)
        metrics = Metrics(runner.keeper)
        webhooks = Webhooks(settings, db, runner, metrics)
        stack.push_async_callback(webhooks.aclose)
        stack.push_async_callback(runner.aclose)
        await runner.open()
        if isinstance(traffic, SharedTraffic):
            runner.every(_FOLLOW_PAUSES_SECONDS, traffic.follow_pauses)
        yield Runtime(settings, db, pipeline, runner, traffic, metrics, webhooks)
