"""An interview's life: made, answered and finished."""

from collections.abc import Callable
from typing import TypeVar
from uuid import UUID, uuid4

from sqlalchemy.ext.asyncio import AsyncConnection

from app.access import tokens
from app.audit import store as audit
from app.audit.schemas import Audit
from app.calibration.labels.store import overrides_of
from app.db import subjects
from app.db.base import now
from app.errors import ConflictError, InvalidError
from app.interviews import store
from app.interviews.answers import already_given, entry_for
from app.interviews.follow_ups import FollowUps
from app.interviews.report import report_of
from app.interviews.schemas import (
    AnswerReceipt,
    AnswerRequest,
    Interview,
    InterviewQuery,
    InterviewReport,
    InterviewRequest,
    InterviewWithToken,
    Turn,
)
from app.interviews.sitting import Sitting
from app.interviews.tables import interviews
from app.judging.pipeline import DEFAULT_POLICY, Submission
from app.judgments.service import Judgments
from app.judgments.tables import judgments
from app.questions import lookup
from app.runtime import Runtime
from app.web.paging import Page

T = TypeVar("T")


class Interviews:
    def __init__(self, runtime: Runtime) -> None:
        self._db, self._pipeline, self._runner = runtime.db, runtime.pipeline, runtime.runner
        self._judgments, self._follow_ups = runtime.of(Judgments), runtime.of(FollowUps)
        self._webhooks = runtime.webhooks

    async def create(self, request: InterviewRequest) -> InterviewWithToken:
        async with self._db.read() as connection:
            questions = await _questions_for(connection, request)
        policy = request.policy or DEFAULT_POLICY
        # Refused now, and not once the candidate has answered.
        for banked in questions:
            self._pipeline.check(Submission(question=banked.question, answer="", policy=policy))
        interview = Interview(
            id=uuid4(),
            status="open",
            created_at=now(),
            question_count=len(questions),
            policy=policy,
            metadata=request.metadata or {},
            **request.model_dump(include={"mode", "follow_ups", "language", "candidate_id"}),
        )
        async with self._db.write() as connection:
            await store.add(connection, interview, questions)
            return await _with_token(connection, interview, request.expires_in)

    async def renew_token(self, interview_id: UUID, seconds: int) -> InterviewWithToken:
        async with self._db.write() as connection:
            await store.hold(connection, interview_id)
            sitting = await store.sitting(connection, interview_id)
            return await _with_token(connection, sitting.unerased().interview, seconds)

    async def get(self, interview_id: UUID) -> Interview:
        async with self._db.read() as connection:
            return await store.interview(connection, interview_id)

    async def page(self, query: InterviewQuery) -> Page[Interview]:
        async with self._db.read() as connection:
            return await store.page(connection, query)

    async def next_turn(self, interview_id: UUID, wait: float) -> Turn:
        return await self._watch(interview_id, wait, Sitting.turn, lambda turn: turn.state == "waiting")

    async def answer(self, interview_id: UUID, request: AnswerRequest, wait: float) -> AnswerReceipt:
        """Commit the answer, and only then start on it. The same answer sent again changes nothing."""
        entry = judgment_id = None
        async with self._db.write() as connection:
            await store.hold(connection, interview_id)
            sitting = (await store.sitting(connection, interview_id)).unerased()
            slot = sitting.slot(request.position)
            if not already_given(slot, request):
                entry = entry_for(sitting, slot, request)
                self._runner.admit("live")
                if slot.first and not await subjects.hold_unerased(connection, judgments, [slot.first.id]):
                    raise ConflictError("The first answer has been erased.", code="erased")
                judgment_id = await store.add_answer(connection, interview_id, slot, entry)
                await self._runner.hold(connection, judgments, *filter(None, [judgment_id]))
        if entry and judgment_id:
            self._judgments.start(judgment_id, entry)
            if sitting.interview.mode == "practice":
                waiting_since = now()
                await self._judgments.get(judgment_id, wait)
                wait = max(0, wait - (now() - waiting_since).total_seconds())
        return await self.receipt(interview_id, request.position, wait)

    async def receipt(self, interview_id: UUID, position: int, wait: float) -> AnswerReceipt:
        return await self._watch(
            interview_id,
            wait,
            lambda sitting: sitting.receipt(position),
            lambda told: told.status == "pending",
        )

    async def finish(self, interview_id: UUID) -> None:
        async with self._db.write() as connection:
            if await subjects.move(connection, interviews, interview_id, "open", "finished"):
                await self._webhooks.announce(connection, "interview.finished", [interview_id])

    def recover(self) -> None:
        self._webhooks.hold_back("interview.finished", store.is_being_judged)

    async def report(self, interview_id: UUID) -> InterviewReport:
        async with self._db.read() as connection:
            sitting = await store.sitting(connection, interview_id)
            judged = [j.id for slot in sitting.slots for j in (slot.first, slot.second) if j]
            return report_of(sitting, await overrides_of(connection, judged))

    async def audit(self, interview_id: UUID) -> Audit:
        async with self._db.read() as connection:
            await store.interview(connection, interview_id)
            return await audit.read(connection, interview_id)

    async def _watch(
        self, interview_id: UUID, wait: float, view: Callable[[Sitting], T], pending: Callable[[T], bool]
    ) -> T:
        async def read() -> T:
            async with self._db.read() as connection:
                sitting = (await store.sitting(connection, interview_id)).unerased()
            for slot in sitting.slots:
                if slot.first and sitting.undecided(slot):
                    self._follow_ups.start(sitting.interview, slot.first)
            return view(sitting)

        # What needs no waiting is told at once: in an assessment, the time that a judgment took is not.
        first = await read()
        return (
            await self._runner.wait(interview_id, wait, read, pending) if wait and pending(first) else first
        )


async def _questions_for(connection: AsyncConnection, request: InterviewRequest) -> list[lookup.Banked]:
    questions = await lookup.all_current(connection, map(str, request.question_ids or ()))
    if len({banked.id for banked in questions}) < len(questions):
        raise InvalidError("question_ids: Names one question twice.")
    for draw in request.draw or ():
        questions += await lookup.draw(
            connection,
            draw.count,
            topic=draw.topic,
            difficulty=None if draw.difficulty is None else str(draw.difficulty),
            tag=draw.tag,
            exclude=[banked.id for banked in questions],
        )
    return questions


async def _with_token(connection: AsyncConnection, interview: Interview, seconds: int) -> InterviewWithToken:
    token, expires_at = await tokens.issue(connection, interview.id, seconds)
    return InterviewWithToken(**dict(interview), token=token, token_expires_at=expires_at)
