"""What a process does without being asked."""

import asyncio

from app import logs
from app.audit.cache import DatabaseCache
from app.batches.service import Batches
from app.calibration.service import Calibrations
from app.comparisons.service import Comparisons
from app.errors import JudgeError
from app.jobs.runner import through_outages
from app.judgments.service import Judgments
from app.privacy.service import Privacy
from app.runtime import Runtime


def start_background_work(runtime: Runtime) -> None:
    runtime.runner.spawn(_load_models(runtime))
    runtime.runner.spawn(_expire_cache(runtime))
    runtime.of(Judgments).recover()
    runtime.of(Comparisons).recover()
    runtime.of(Calibrations).recover()
    runtime.of(Batches).recover()
    runtime.of(Privacy).recover()


async def _expire_cache(runtime: Runtime) -> None:
    cache = DatabaseCache(runtime.db, runtime.settings.cache_days)
    while True:
        await through_outages(cache.drop_expired)
        await asyncio.sleep(3600)


async def _load_models(runtime: Runtime) -> None:
    try:
        await runtime.pipeline.load()
    except JudgeError as error:
        logs.log.error("models_not_loaded", cause=str(error))
    else:
        logs.log.info("ready")
