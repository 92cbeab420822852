"""The SQL behind judgments. Each function works inside its caller's transaction."""

from collections.abc import Sequence
from uuid import UUID, uuid4

from sqlalchemy import RowMapping, func, insert, select
from sqlalchemy.ext.asyncio import AsyncConnection

from app.audit import store as audit
from app.db import subjects
from app.db.base import now
from app.errors import ConflictError, NotFoundError
from app.judging.verdict import Outcome
from app.judgments.records import JUDGMENTS, Entry, judgment_of, result_rows
from app.judgments.schemas import Judgment, JudgmentQuery
from app.judgments.tables import (
    judgment_contents,
    judgment_questions,
    judgments,
    result_contents,
    result_flags,
    results,
)
from app.web.paging import Page, page_of


async def add(connection: AsyncConnection, entry: Entry, idempotency_hash: str | None = None) -> UUID:
    """Store a pending judgment. A key that is taken raises `IntegrityError`."""
    judgment_id = uuid4()
    if first := entry.regrade_of:
        if not await subjects.hold_unerased(connection, judgments, [first]):
            raise ConflictError("An erased judgment has no answer left to judge.", code="erased")
        # Both hold one answer, so erasing either erases the other.
        await subjects.add_sources(connection, judgment_id, [first])
        await subjects.add_sources(connection, first, [judgment_id])
    await connection.execute(
        insert(judgments),
        {
            "id": judgment_id,
            "status": "pending",
            "policy": entry.submission.policy,
            "given_type": entry.submission.question.type,
            "regrade_of": entry.regrade_of,
            "idempotency_hash": idempotency_hash,
            "created_at": now(),
        },
    )
    await connection.execute(
        insert(judgment_contents),
        {
            "subject_id": judgment_id,
            "submission": entry.submission,
            "metadata": entry.metadata,
            "candidate_id": entry.candidate_id,
            "interview_id": entry.interview_id,
        },
    )
    if entry.question_id:
        banked = {"question_id": entry.question_id, "question_version": entry.question_version}
        await connection.execute(insert(judgment_questions), {"judgment_id": judgment_id, **banked})
    return judgment_id


async def finish(connection: AsyncConnection, run: audit.Run, outcome: Outcome | None) -> None:
    """End a pending judgment. If it has ended or been erased meanwhile, nothing is written."""
    if not await subjects.move(
        connection, judgments, run.subject_id, "pending", "completed" if outcome else "failed"
    ):
        return
    await audit.append(connection, run)
    if outcome:
        facts, words = result_rows(run.subject_id, outcome)
        await connection.execute(insert(results), facts)
        await connection.execute(insert(result_contents), words)
        if flags := [{"flag": flag, "judgment_id": run.subject_id} for flag in outcome.verdict.flags]:
            await connection.execute(insert(result_flags), flags)


async def row_of(connection: AsyncConnection, judgment_id: UUID) -> RowMapping:
    row = (await connection.execute(JUDGMENTS.where(judgments.c.id == judgment_id))).mappings().first()
    if row is None:
        raise NotFoundError("No judgment has that id.")
    return row


async def row_with_key(connection: AsyncConnection, idempotency_hash: str) -> RowMapping | None:
    rows = await connection.execute(JUDGMENTS.where(judgments.c.idempotency_hash == idempotency_hash))
    return rows.mappings().first()


async def present(connection: AsyncConnection, rows: Sequence[RowMapping]) -> list[Judgment]:
    """The judgments in rows of `JUDGMENTS`."""
    attempts = await audit.summaries(connection, [row.id for row in rows])
    return [judgment_of(row, attempts[row.id]) for row in rows]


async def page(connection: AsyncConnection, wanted: JudgmentQuery) -> Page[Judgment]:
    equal = (
        (judgments.c.status, wanted.status),
        (func.coalesce(results.c.type, judgments.c.given_type), wanted.type),
        (judgment_questions.c.question_id, wanted.question_id),
        (judgment_contents.c.candidate_id, wanted.candidate_id),
        (judgment_contents.c.interview_id, wanted.interview_id),
    )
    query = JUDGMENTS.where(*(column == value for column, value in equal if value))
    if wanted.flag:
        flagged = select(result_flags.c.judgment_id).filter_by(flag=wanted.flag)
        query = query.where(judgments.c.id.in_(flagged), judgments.c.status == "completed")
    if wanted.created_after:
        query = query.where(judgments.c.created_at >= wanted.created_after)
    if wanted.created_before:
        query = query.where(judgments.c.created_at < wanted.created_before)
    rows, cursor = await page_of(connection, query, judgments, wanted)
    return Page(items=await present(connection, rows), next=cursor)
