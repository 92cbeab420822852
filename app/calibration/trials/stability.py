"""A sample of stored answers, judged three times."""

from collections import defaultdict
from statistics import fmean
from uuid import UUID

from sqlalchemy import func, select
from sqlalchemy.ext.asyncio import AsyncConnection

from app.calibrating.stability import is_unstable, variance
from app.calibration.trials import store
from app.calibration.trials.schemas import StabilityReport, StabilityRequest, UnstableAnswer
from app.errors import InvalidError
from app.judgments.tables import judgments, result_flags

_TIMES = 3


async def plan(connection: AsyncConnection, request: StabilityRequest) -> list[store.Planned]:
    """An empty answer is scored by a rule, which cannot waver."""
    by_rule = select(result_flags.c.judgment_id).where(result_flags.c.flag.in_(("no_answer", "off_topic")))
    query = select(judgments.c.id).filter_by(status="completed", policy=request.policy)
    drawn = await connection.scalars(
        query.where(judgments.c.id.not_in(by_rule)).order_by(func.random()).limit(request.sample)
    )
    if planned := [store.Planned(judgment_id) for judgment_id in sorted(drawn) for _ in range(_TIMES)]:
        return planned
    raise InvalidError(f"No answer has been judged under `{request.policy}` yet.", code="nothing_to_judge")


async def report(connection: AsyncConnection, trial_id: UUID) -> StabilityReport:
    judged: defaultdict[UUID, dict[UUID, float]] = defaultdict(dict)
    for row in await connection.execute(store.completed(trial_id)):
        judged[row.judgment_id][row.id] = row.score
    answers = [
        UnstableAnswer(
            judgment_id=key,
            scores=[*scores.values()],
            variance=variance([*scores.values()]),
            repeat_ids=[*scores],
        )
        for key, scores in judged.items()
        if len(scores) == _TIMES
    ]
    return StabilityReport(
        answers=len(answers),
        mean_variance=round(fmean(answer.variance for answer in answers), 4) if answers else None,
        unstable=sorted((a for a in answers if is_unstable(a.scores)), key=lambda answer: -answer.variance),
    )
