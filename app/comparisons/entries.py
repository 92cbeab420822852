"""Finding the question and the answers that a request names."""

from uuid import UUID

from sqlalchemy import RowMapping
from sqlalchemy.ext.asyncio import AsyncConnection

from app.comparisons.records import Entry
from app.comparisons.schemas import ComparisonRequest
from app.errors import ConflictError, InvalidError, NotFoundError
from app.judging.pipeline import Submission
from app.judgments.records import JUDGMENTS
from app.judgments.tables import judgments
from app.questions import lookup


async def entry_for(connection: AsyncConnection, request: ComparisonRequest) -> Entry:
    if request.judgment_ids:
        return await _of_judgments(connection, request, request.judgment_ids)
    answers = request.answers or []
    candidates = request.candidate_ids or [None] * len(answers)
    if request.question is not None:
        contest = request.contest(request.question_with(request.question), answers)
        return Entry(contest, candidates, request.metadata or {})
    banked = await lookup.current(connection, str(request.question_id))
    metadata = banked.metadata | (request.metadata or {})
    return Entry(request.contest(banked.question, answers), candidates, metadata, banked.id, banked.version)


async def _of_judgments(connection: AsyncConnection, request: ComparisonRequest, ids: list[UUID]) -> Entry:
    """Stored answers meet under the newest version of the question that any of them was judged by."""
    rows = await _unerased(connection, ids)
    submissions = [Submission.model_validate(row.submission) for row in rows]
    questions = {row.question_id or row.submission["question"]["text"] for row in rows}
    if request.question_id is not None:
        questions.add((await lookup.current(connection, str(request.question_id))).id)
    if len(questions) > 1:
        raise InvalidError(
            "judgment_ids: These do not all answer the same question.", code="different_questions"
        )
    newest = max(rows, key=lambda row: (row.question_version or 0, row.created_at))
    contest = request.contest(
        submissions[rows.index(newest)].question,
        [submission.answer for submission in submissions],
        transcript=request.transcript or any(submission.transcript for submission in submissions),
    )
    candidates = [row.candidate_id for row in rows]
    return Entry(
        contest, candidates, request.metadata or {}, newest.question_id, newest.question_version, ids
    )


async def _unerased(connection: AsyncConnection, ids: list[UUID]) -> list[RowMapping]:
    found = await connection.execute(JUDGMENTS.where(judgments.c.id.in_(ids)))
    rows = {row.id: row for row in found.mappings()}
    for judgment_id in ids:
        if judgment_id not in rows:
            raise NotFoundError(f"No judgment has the id {judgment_id}.")
        if rows[judgment_id].status == "erased":
            raise ConflictError(
                f"The judgment {judgment_id} is erased, and has no answer left.", code="erased"
            )
    return [rows[judgment_id] for judgment_id in ids]
