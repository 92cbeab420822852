"""Deciding whether an answer gets a follow-up, and which."""

import asyncio
from uuid import UUID

from app.audit import store as audit
from app.audit.failures import noted_on
from app.db import subjects
from app.db.base import now
from app.errors import JudgeError
from app.interviews import probing, store
from app.interviews.schemas import FollowUp, Interview
from app.interviews.tables import interviews
from app.judging.pipeline import DEFAULT_POLICY
from app.judgments.schemas import Judgment, JudgmentAudit
from app.judgments.service import Judgments
from app.runtime import Runtime

PATIENCE_SECONDS = 30
"""How long a candidate waits for the judgment, and then for the model, before the general question is asked."""


class FollowUps:
    def __init__(self, runtime: Runtime) -> None:
        self._db, self._pipeline, self._runner = runtime.db, runtime.pipeline, runtime.runner
        self._judgments = runtime.of(Judgments)

    def start(self, interview: Interview, first: Judgment) -> None:
        """Whoever finds a decision missing starts it, so one that a crash cut short needs no recovery."""
        if interview.id not in self._runner.running:
            self._runner.start(interview.id, lambda: self._decide(interview, first))

    async def _decide(self, interview: Interview, first: Judgment) -> None:
        waited = (now() - first.created_at).total_seconds()
        judgment = await self._judgments.get(first.id, max(0, PATIENCE_SECONDS - waited))
        run = audit.Run(interview.id, self._pipeline.identity(interview.policy or DEFAULT_POLICY))
        follow_up = None
        # In an assessment every answer gets one: to be asked none would tell the candidate their score.
        if judgment.question and (interview.mode == "assessment" or judgment.percent != 100):
            written = await self._written(judgment.question, first.id, run)
            follow_up = FollowUp(
                question=written or probing.general_question(judgment.question),
                source="model" if written else "general",
            )
        async with self._db.write() as connection:
            if await subjects.hold_unerased(connection, interviews, [interview.id]):
                await store.add_follow_up(connection, first.id, follow_up)
                if run.trail.calls:
                    await audit.append(connection, run)

    async def _written(self, question: str, judgment_id: UUID, run: audit.Run) -> str | None:
        """The model's question on the weakest point, if there is a model, a point and a usable reply."""
        llm = self._pipeline.llm
        if llm and (point := _weakest_point(await self._judgments.audit(judgment_id))):
            with noted_on(run):
                try:
                    async with asyncio.timeout(PATIENCE_SECONDS):
                        return await probing.probe(llm, self._pipeline.once, question, point, run.trail)
                except TimeoutError:
                    raise JudgeError("timeout", "The follow-up came too late.", retryable=True) from None
        return None


def _weakest_point(judged: JudgmentAudit) -> str | None:
    """Only a point of the rubric will do: any other is the candidate's words, which question work never holds."""
    if "no_answer" in judged.judgment.flags:
        return None
    weights = {point.text: point.weight for point in judged.rubric.key_points} if judged.rubric else {}
    credits = {point.point: point.credit for point in judged.judgment.analysis if point.point in weights}
    return max(credits, key=lambda text: (weights[text] * (1 - credits[text]), weights[text]), default=None)
