"""Another policy, run over the labelled answers."""

import random
from uuid import UUID

from sqlalchemy.ext.asyncio import AsyncConnection

from app.calibration.labelled import distinct, labelled
from app.calibration.statistics import Statistics
from app.calibration.trials import store
from app.calibration.trials.schemas import PolicyComparisonReport, PolicyComparisonRequest
from app.calibration.trials.tables import repeats
from app.db.engine import Database
from app.errors import InvalidError


async def plan(connection: AsyncConnection, request: PolicyComparisonRequest) -> list[store.Planned]:
    every = await labelled(connection)
    answers = distinct([a for a in every if request.judge_version in {None, a.scored.version}], every)
    if not answers:
        raise InvalidError("There is no labelled answer to compare on.", code="nothing_to_judge")
    drawn = random.sample([answer.id for answer in answers], min(request.sample, len(answers)))
    return [store.Planned(judgment_id) for judgment_id in sorted(drawn)]


async def report(db: Database, statistics: Statistics, trial_id: UUID) -> PolicyComparisonReport:
    """Answers picked because the first judge looked wrong would flatter any second one, so they are left out."""
    async with db.read() as connection:
        done = store.completed(trial_id)
        after = {row.judgment_id: row.percent for row in await connection.execute(done)}
        answers = [answer for answer in await labelled(connection) if answer.random and answer.id in after]
        usage = await store.usage_of(connection, done.with_only_columns(repeats.c.judgment_id))
    difference = await statistics.compare(
        [answer.scored.percent for answer in answers],
        [after[answer.id] for answer in answers],
        [answer.human for answer in answers],
    )
    return PolicyComparisonReport(**dict(difference), usage_before=usage)
