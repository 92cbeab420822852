import asyncio
import time
from collections import OrderedDict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any
from uuid import UUID

from sqlalchemy import ColumnElement, func, select

from app.calibrating.answers import Example, Judged, Wording
from app.calibrating.model import Estimate, Model
from app.db.engine import through_outages
from app.estimates import history
from app.estimates.tables import calibration_examples, calibration_results, calibrations
from app.judging.pipeline import Submission
from app.judging.verdict import Calibrated, Outcome
from app.providers.trail import Trail
from app.runtime import Runtime

if TYPE_CHECKING:
    from app.calibrating.estimating import Estimator

TRUSTED_SECONDS = 1.0
"""How long a process goes without asking which calibrations are active."""

_QUESTIONS_KEPT = 128
_EXAMPLES_KEPT = 3000

_Key = tuple[UUID, str, Wording]


@dataclass(frozen=True)
class _Active:
    id: UUID
    model: Model
    review_width: float


class Estimates:
    def __init__(self, runtime: Runtime) -> None:
        self._db = runtime.db
        self._active: dict[str, _Active] = {}
        self._trusted_until = 0.0
        self._asking, self._building = asyncio.Lock(), asyncio.Lock()
        self._estimators: OrderedDict[_Key, tuple[int, Estimator]] = OrderedDict()

    async def added_to(self, outcome: Outcome, submission: Submission, trail: Trail) -> Outcome:
        """The outcome with `verdict.calibrated`, if its judge version has an active calibration."""
        if time.monotonic() >= self._trusted_until:
            await through_outages(self._ask_if_stale)
        active, verdict = self._active.get(outcome.judge.version), outcome.verdict
        if active is None:
            return outcome
        judged = Judged.of(submission.question, submission.answer, verdict.percent, verdict.model_dump())
        estimate = await through_outages(
            lambda: self._estimate(active, Wording.of(submission.question), judged)
        )
        calibrated = Calibrated(
            calibration_id=active.id, **{name: round(value, 1) for name, value in estimate}
        )
        verdict = verdict.model_copy(update={"calibrated": calibrated})
        if calibrated.high - calibrated.low > active.review_width and not judged.by_rule:
            verdict = verdict.flagged("needs_review")
        return outcome.model_copy(update={"verdict": verdict})

    async def refresh(self) -> None:
        """Call it once a change is committed, so that this process's very next judgment sees it."""
        async with self._asking:
            self._trusted_until = 0

    async def _ask_if_stale(self) -> None:
        async with self._asking:
            if (asked := time.monotonic()) < self._trusted_until:
                return
            known = {active.id: active for active in self._active.values()}
            async with self._db.read() as connection:
                wanted = await history.active(connection)
                if new := set(wanted.values()) - known.keys():
                    query = select(
                        calibrations.c.id, calibration_results.c.model, calibrations.c.review_width
                    )
                    query = query.join_from(calibrations, calibration_results).where(
                        calibrations.c.id.in_(new)
                    )
                    for key, model, width in await connection.execute(query):
                        known[key] = _Active(key, Model.model_validate(model), width)
            self._active = {version: known[key] for version, key in wanted.items()}
            self._trusted_until = asked + TRUSTED_SECONDS

    async def _estimate(self, active: _Active, wording: Wording, judged: Judged) -> Estimate:
        """Examples are only ever taken away, so their count shows whether any has been erased."""
        own = (calibration_examples.c.calibration_id == active.id) & (
            calibration_examples.c.question == judged.question
        )
        key, count = (active.id, judged.question, wording), 0
        if active.model.mixed:
            async with self._db.read() as connection:
                count = await connection.scalar(select(func.count()).where(own)) or 0
        if (estimator := self._kept(key, count)) is None:
            async with self._building:
                estimator = self._kept(key, count) or await self._built(
                    key, active.model, own if count else None
                )
        return await asyncio.to_thread(estimator.estimate, judged)

    def _kept(self, key: _Key, count: int) -> "Estimator | None":
        kept_count, estimator = self._estimators.get(key, (None, None))
        if kept_count != count:
            return None
        self._estimators.move_to_end(key)
        return estimator

    async def _built(self, key: _Key, model: Model, own: ColumnElement[bool] | None) -> "Estimator":
        stored: Sequence[Any] = ()
        if own is not None:
            async with self._db.read() as connection:
                query = select(calibration_examples.c.example).where(own)
                stored = (await connection.scalars(query.order_by(calibration_examples.c.position))).all()
        estimator = await asyncio.to_thread(_estimator, model, key[2], stored)
        kept = self._estimators
        kept[key] = (len(stored), estimator)
        while len(kept) > _QUESTIONS_KEPT or sum(count for count, _ in kept.values()) > _EXAMPLES_KEPT:
            kept.popitem(last=False)
        return estimator


def _estimator(model: Model, wording: Wording, stored: Sequence[Any]) -> "Estimator":
    # NumPy loads with the first estimate.
    from app.calibrating.estimating import Estimator

    return Estimator(model, wording, [Example.model_validate(example) for example in stored])
