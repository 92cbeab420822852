"""The SQL behind interviews. Each function works inside its caller's transaction."""

from collections.abc import Sequence
from uuid import UUID

from sqlalchemy import insert, select
from sqlalchemy.ext.asyncio import AsyncConnection

from app.db import subjects
from app.db.engine import insert_new
from app.errors import NotFoundError
from app.interviews.schemas import FollowUp, Interview, InterviewQuery
from app.interviews.sitting import Sitting, Slot
from app.interviews.tables import (
    follow_ups,
    interview_answers,
    interview_contents,
    interview_questions,
    interviews,
)
from app.judgments import store as judgment_store
from app.judgments.records import JUDGMENTS, Entry
from app.judgments.tables import judgments
from app.questions import lookup
from app.web.paging import Page, page_of

_INTERVIEWS = select(interviews, interview_contents.c.candidate_id, interview_contents.c.metadata).outerjoin(
    interview_contents, interview_contents.c.subject_id == interviews.c.id
)


async def add(connection: AsyncConnection, interview: Interview, questions: Sequence[lookup.Banked]) -> None:
    await connection.execute(insert(interviews), interview.model_dump(include={*interviews.c.keys()}))
    await connection.execute(
        insert(interview_contents),
        {"subject_id": interview.id, "candidate_id": interview.candidate_id, "metadata": interview.metadata},
    )
    rows = [
        {
            "interview_id": interview.id,
            "position": position,
            "question_id": q.id,
            "question_version": q.version,
        }
        for position, q in enumerate(questions, 1)
    ]
    await connection.execute(insert(interview_questions), rows)


async def hold(connection: AsyncConnection, interview_id: UUID) -> None:
    """Make every other change to this interview wait until the transaction ends."""
    await connection.execute(select(interviews.c.id).filter_by(id=interview_id).with_for_update())


async def add_answer(
    connection: AsyncConnection, interview_id: UUID, slot: Slot, entry: Entry | None
) -> UUID | None:
    """Store the slot's next answer, and return its pending judgment. With no entry, a follow-up is passed over."""
    judgment_id = await judgment_store.add(connection, entry) if entry else None
    if judgment_id:
        await subjects.add_sources(connection, judgment_id, [interview_id])
    if judgment_id and slot.first:
        # Both hold the first answer, so erasing either erases the other.
        await subjects.add_sources(connection, judgment_id, [slot.first.id])
        await subjects.add_sources(connection, slot.first.id, [judgment_id])
    await connection.execute(
        insert(interview_answers).values(
            interview_id=interview_id,
            position=slot.position,
            follow_up=bool(slot.first),
            judgment_id=judgment_id,
        )
    )
    return judgment_id


async def is_being_judged(connection: AsyncConnection, interview_id: UUID) -> bool:
    answers = (
        select(judgments.c.id).join(interview_answers).where(interview_answers.c.interview_id == interview_id)
    )
    return bool(await connection.scalar(select(answers.where(judgments.c.status == "pending").exists())))


async def add_follow_up(connection: AsyncConnection, judgment_id: UUID, follow_up: FollowUp | None) -> None:
    """Keep the decision on a first answer's follow-up, unless another process has made it."""
    if await subjects.hold_unerased(connection, judgments, [judgment_id]):
        asked = {"text": follow_up.question, "source": follow_up.source} if follow_up else {}
        await connection.execute(insert_new(connection, follow_ups).values(subject_id=judgment_id, **asked))


async def interview(connection: AsyncConnection, interview_id: UUID) -> Interview:
    row = (await connection.execute(_INTERVIEWS.where(interviews.c.id == interview_id))).mappings().first()
    if row is None:
        raise NotFoundError("No interview has that id.")
    return Interview(**row)


async def page(connection: AsyncConnection, wanted: InterviewQuery) -> Page[Interview]:
    equal = ((interviews.c.status, wanted.status), (interview_contents.c.candidate_id, wanted.candidate_id))
    query = _INTERVIEWS.where(*(column == value for column, value in equal if value))
    rows, cursor = await page_of(connection, query, interviews, wanted)
    return Page(items=[Interview(**row) for row in rows], next=cursor)


async def sitting(connection: AsyncConnection, interview_id: UUID) -> Sitting:
    found = await interview(connection, interview_id)
    asked = await connection.execute(
        select(interview_questions).filter_by(interview_id=interview_id).order_by("position")
    )
    questions = await lookup.versions(connection, [(row.question_id, row.question_version) for row in asked])
    slots = [Slot(position, banked) for position, banked in enumerate(questions, 1)]
    await _fill_in_answers(connection, interview_id, slots)
    return Sitting(found, slots)


async def _fill_in_answers(connection: AsyncConnection, interview_id: UUID, slots: list[Slot]) -> None:
    query = (
        select(interview_answers, follow_ups)
        .filter_by(interview_id=interview_id)
        .outerjoin(follow_ups, follow_ups.c.subject_id == interview_answers.c.judgment_id)
    )
    answers = (await connection.execute(query)).all()
    found = await connection.execute(
        JUDGMENTS.where(judgments.c.id.in_([row.judgment_id for row in answers]))
    )
    rows = found.mappings().all()
    judged = {judgment.id: judgment for judgment in await judgment_store.present(connection, rows)}
    spoken = {row.id for row in rows if row.submission and row.submission.get("transcript")}
    for row in answers:
        slot = slots[row.position - 1]
        if row.follow_up:
            slot.replied, slot.second = True, judged.get(row.judgment_id)
        else:
            slot.first, slot.decided = judged[row.judgment_id], row.subject_id is not None
            slot.follow_up = FollowUp(question=row.text, source=row.source) if row.text else None
            slot.spoken = row.judgment_id in spoken
