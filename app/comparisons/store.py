"""The SQL behind comparisons. Each function works inside its caller's transaction."""

from collections.abc import Sequence
from uuid import UUID, uuid4

from sqlalchemy import ColumnElement, RowMapping, insert, select
from sqlalchemy.ext.asyncio import AsyncConnection

from app.audit import store as audit
from app.comparing.contest import Contest
from app.comparing.result import Result
from app.comparisons import records
from app.comparisons.records import COMPARISONS, Entry
from app.comparisons.schemas import Comparison, ComparisonPart, ComparisonQuery
from app.comparisons.tables import (
    comparison_answers,
    comparison_contents,
    comparison_result_contents,
    comparison_results,
    comparisons,
)
from app.db import subjects
from app.db.base import now
from app.errors import ConflictError, NotFoundError
from app.judgments.tables import judgments
from app.web.paging import Page, page_of


async def add(
    connection: AsyncConnection, entry: Entry, request_hash: str, idempotency_hash: str | None
) -> UUID:
    """Store a pending comparison. A key that is taken raises `IntegrityError`."""
    comparison_id, contest = uuid4(), entry.contest
    if entry.judgment_ids:
        if await subjects.hold_unerased(connection, judgments, entry.judgment_ids) != set(entry.judgment_ids):
            raise ConflictError("One of the judgments has just been erased.", code="erased")
        await subjects.add_sources(connection, comparison_id, entry.judgment_ids)
    facts = {
        "id": comparison_id,
        "status": "pending",
        "strategy": contest.applied_strategy,
        "mode": contest.mode,
        "parameters": contest.parameters(),
        "question_id": entry.question_id,
        "question_version": entry.question_version,
        "judgment_ids": entry.judgment_ids,
        "idempotency_hash": idempotency_hash,
        "created_at": now(),
    }
    words = {"contest": contest, "candidate_ids": entry.candidate_ids, "metadata": entry.metadata}
    answers = [
        {"subject_id": comparison_id, "id": uuid4(), "candidate_id": candidate_id, "answer_hash": answer_hash}
        for candidate_id, answer_hash in zip(entry.candidate_ids, records.answer_hashes(contest), strict=True)
    ]
    await connection.execute(insert(comparisons), facts)
    await connection.execute(
        insert(comparison_contents), {"subject_id": comparison_id, "request_hash": request_hash, **words}
    )
    await connection.execute(insert(comparison_answers), answers)
    return comparison_id


async def finish(connection: AsyncConnection, run: audit.Run, result: Result | None) -> None:
    """End a pending comparison. If it has ended or been erased meanwhile, nothing is written."""
    if not await subjects.move(
        connection, comparisons, run.subject_id, "pending", "completed" if result else "failed"
    ):
        return
    await audit.append(connection, run)
    if result:
        figures, words = records.halves(result)
        await connection.execute(
            insert(comparison_results), {"comparison_id": run.subject_id, "figures": figures}
        )
        await connection.execute(
            insert(comparison_result_contents), {"subject_id": run.subject_id, "words": words}
        )


async def row_of(connection: AsyncConnection, comparison_id: UUID) -> RowMapping:
    row = (await connection.execute(COMPARISONS.where(comparisons.c.id == comparison_id))).mappings().first()
    if row is None:
        raise NotFoundError("No comparison has that id.")
    return row


async def row_with_key(connection: AsyncConnection, idempotency_hash: str) -> RowMapping | None:
    rows = await connection.execute(COMPARISONS.where(comparisons.c.idempotency_hash == idempotency_hash))
    return rows.mappings().first()


async def compared_before(connection: AsyncConnection, contest: Contest) -> bool:
    """Whether any of these answers to this question is in a stored comparison."""
    known = comparison_answers.c.answer_hash.in_(records.answer_hashes(contest))
    return await connection.scalar(select(comparison_answers.c.id).where(known).limit(1)) is not None


async def present(connection: AsyncConnection, rows: Sequence[RowMapping]) -> list[Comparison]:
    """The comparisons in rows of `COMPARISONS`."""
    attempts = await audit.summaries(connection, [row.id for row in rows])
    return [records.comparison_of(row, attempts[row.id]) for row in rows]


async def page(connection: AsyncConnection, wanted: ComparisonQuery) -> Page[Comparison]:
    equal = wanted.model_dump(include={"status", "strategy", "question_id"}, exclude_none=True)
    query = COMPARISONS.where(*(comparisons.c[name] == value for name, value in equal.items()))
    if wanted.candidate_id:
        query = query.where(_involves(wanted.candidate_id))
    if wanted.created_after:
        query = query.where(comparisons.c.created_at >= wanted.created_after)
    if wanted.created_before:
        query = query.where(comparisons.c.created_at < wanted.created_before)
    rows, cursor = await page_of(connection, query, comparisons, wanted)
    return Page(items=await present(connection, rows), next=cursor)


async def parts_of(connection: AsyncConnection, candidate_id: str) -> list[ComparisonPart]:
    """What comparisons hold on one candidate, with nothing of any other, oldest first."""
    rows = await connection.execute(
        COMPARISONS.where(_involves(candidate_id)).order_by(comparisons.c.created_at)
    )
    return [
        records.part_of(row, answer)
        for row in rows.mappings()
        for answer, whose in enumerate(row.candidate_ids)
        if whose == candidate_id
    ]


def _involves(candidate_id: str) -> ColumnElement[bool]:
    return comparisons.c.id.in_(select(comparison_answers.c.subject_id).filter_by(candidate_id=candidate_id))
