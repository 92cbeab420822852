"""What a process does without being asked."""

import gc

from app import logs
from app.audit.cache import DatabaseCache
from app.batches.service import Batches
from app.calibration.service import Calibrations
from app.calibration.trials.service import Trials
from app.comparisons.service import Comparisons
from app.errors import JudgeError
from app.interviews.service import Interviews
from app.judgments.service import Judgments
from app.privacy.service import Privacy
from app.runtime import Runtime

_CHORES_AT_ONCE = 16
_EXPIRE_SECONDS = 3600


def start_background_work(runtime: Runtime, *, worker: bool = True) -> None:
    runner = runtime.runner
    runner.spawn(_load_models(runtime))
    runner.every(_EXPIRE_SECONDS, DatabaseCache(runtime.db, runtime.settings.cache_days).drop_expired)
    runtime.of(Judgments).recover()
    runtime.of(Comparisons).recover()
    runtime.of(Calibrations).recover()
    runtime.of(Trials).recover()
    runtime.of(Batches).recover()
    runtime.of(Interviews).recover()
    runtime.of(Privacy).recover()
    if worker:
        runner.work(
            {"live": 2 * rows_at_once(runtime), "batch": rows_at_once(runtime), "chores": _CHORES_AT_ONCE}
        )


def spare_the_collector() -> None:
    """For a long-running process. By default, Python looks for cycles several times in each judgment."""
    gc.collect()
    gc.freeze()
    gc.set_threshold(20_000)


def rows_at_once(runtime: Runtime) -> int:
    # The local judge is bound by the processor: more rows at once would only delay live answers.
    return runtime.settings.worker_concurrency or (32 if runtime.pipeline.llm else 2)


async def _load_models(runtime: Runtime) -> None:
    try:
        await runtime.pipeline.load()
    except JudgeError as error:
        logs.log.error("models_not_loaded", cause=str(error))
    else:
        logs.log.info("ready")
