"""What a process does without being asked."""

from app import logs
from app.batches.service import Batches
from app.calibration.service import Calibrations
from app.comparisons.service import Comparisons
from app.errors import JudgeError
from app.judgments.service import Judgments
from app.privacy.service import Privacy
from app.runtime import Runtime


def start_background_work(runtime: Runtime) -> None:
    runtime.runner.spawn(_load_models(runtime))
    runtime.of(Judgments).recover()
    runtime.of(Comparisons).recover()
    runtime.of(Calibrations).recover()
    runtime.of(Batches).recover()
    runtime.of(Privacy).recover()


async def _load_models(runtime: Runtime) -> None:
    try:
        await runtime.pipeline.load()
    except JudgeError as error:
        logs.log.error("models_not_loaded", cause=str(error))
    else:
        logs.log.info("ready")
