"""Gathering what is held on a candidate."""

from collections.abc import Collection
from uuid import UUID

from sqlalchemy import ColumnElement, Table, select
from sqlalchemy.ext.asyncio import AsyncConnection

from app.audit.tables import attempt_contents
from app.calibration.labels.store import labels_of
from app.calibration.labels.tables import label_contents
from app.comparisons.store import parts_of
from app.db.base import now
from app.errors import NotFoundError
from app.interviews.service import Interviews
from app.interviews.tables import interview_contents
from app.judgments.service import Judgments
from app.judgments.tables import judgment_contents, result_contents
from app.privacy import erasure
from app.privacy.schemas import CandidateExport, ExportedJudgment, HeldRecord
from app.runtime import Runtime

NO_CANDIDATE = "Nothing is held on a candidate with that id."

_OF_ONE_ANSWER = {"repeats"}
"""The kinds of subject that copy a single answer. Any other copy may hold other candidates' words."""

_IN_REPORTS_AND_AUDITS = {
    attempt_contents,
    interview_contents,
    judgment_contents,
    label_contents,
    result_contents,
}


async def export_candidate(runtime: Runtime, candidate_id: str) -> CandidateExport:
    async with runtime.db.read() as connection:
        if not await erasure.subjects_of(connection, candidate_id):
            raise NotFoundError(NO_CANDIDATE)
        judged = await _theirs(connection, judgment_contents, candidate_id)
        sat = await _theirs(connection, interview_contents, candidate_id)
        labels = await labels_of(connection, judged)
        comparisons = await parts_of(connection, candidate_id)
        repeated = await _repeats_of(connection, judged)
        records = await _other_records(connection, candidate_id, [*judged, *sat, *repeated])
    judgments = [
        ExportedJudgment(**dict(await runtime.of(Judgments).audit(i)), labels=labels.get(i, []))
        for i in judged
    ]
    reports = [await runtime.of(Interviews).report(i) for i in sat]
    return CandidateExport(
        candidate_id=candidate_id,
        exported_at=now(),
        interviews=sorted(reports, key=lambda report: report.interview.created_at),
        judgments=sorted(judgments, key=lambda exported: exported.judgment.created_at),
        comparisons=comparisons,
        records=records,
    )


async def _theirs(connection: AsyncConnection, table: Table, candidate_id: str) -> list[UUID]:
    return list(await connection.scalars(select(table.c.subject_id).filter_by(candidate_id=candidate_id)))


async def _repeats_of(connection: AsyncConnection, judged: Collection[UUID]) -> list[UUID]:
    copies = await erasure.copies_of(connection, judged)
    found: list[UUID] = []
    for table in erasure.subject_tables():
        for chunk in erasure.in_chunks(copies if table.name in _OF_ONE_ANSWER else ()):
            found += await connection.scalars(select(table.c.id).where(table.c.id.in_(chunk)))
    return found


async def _other_records(
    connection: AsyncConnection, candidate_id: str, own: Collection[UUID]
) -> list[HeldRecord]:
    """The rows that name the candidate or belong to a subject that is theirs alone, in any content table."""
    records: list[HeldRecord] = []
    for table in erasure.content_tables():
        if table in _IN_REPORTS_AND_AUDITS:
            continue
        if "candidate_id" in table.c:
            records += await _rows(connection, table, table.c.candidate_id == candidate_id)
        else:
            for chunk in erasure.in_chunks(own):
                records += await _rows(connection, table, table.c.subject_id.in_(chunk))
    return records


async def _rows(connection: AsyncConnection, table: Table, which: ColumnElement[bool]) -> list[HeldRecord]:
    rows = map(dict, (await connection.execute(select(table).where(which))).mappings())
    return [HeldRecord(kind=table.name, subject_id=row.pop("subject_id"), fields=row) for row in rows]
