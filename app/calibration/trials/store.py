"""The SQL behind trials. Each function works inside its caller's transaction."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any
from uuid import UUID, uuid4

from sqlalchemy import Row, Select, Table, case, func, insert, select
from sqlalchemy.ext.asyncio import AsyncConnection

from app.audit import store as audit
from app.audit.schemas import Usage
from app.audit.tables import attempts
from app.calibration.labelled import in_chunks
from app.calibration.trials.schemas import FailedRepeat, TrialSummary
from app.calibration.trials.tables import repeat_results, repeat_submissions, repeat_verdicts, repeats, trials
from app.db import subjects
from app.db.base import now
from app.errors import NotFoundError
from app.judging.pipeline import Submission
from app.judging.verdict import Outcome
from app.judgments.records import result_rows
from app.judgments.tables import judgment_contents, judgments


@dataclass(frozen=True)
class Planned:
    """A stored answer to judge again, or a bank question with what to submit for it."""

    judgment_id: UUID | None = None
    question_id: UUID | None = None
    submission: Submission | None = None


async def add(
    connection: AsyncConnection, trial: TrialSummary, planned: Sequence[Planned], skipped: Sequence[UUID]
) -> None:
    await connection.execute(insert(trials), trial.model_dump() | {"skipped": list(skipped)})
    for chunk in in_chunks(list(enumerate(planned))):
        stored = [plan.judgment_id for _, plan in chunk if plan.judgment_id]
        unerased = await subjects.hold_unerased(connection, judgments, stored)
        new = {uuid4(): (at, plan) for at, plan in chunk if plan.submission or plan.judgment_id in unerased}
        common = {"trial_id": trial.id, "status": "pending", "created_at": now()}
        rows: dict[Table, list[dict[str, Any]]] = {
            repeats: [
                {
                    "id": key,
                    "position": at,
                    "judgment_id": p.judgment_id,
                    "question_id": p.question_id,
                    **common,
                }
                for key, (at, p) in new.items()
            ],
            subjects.sources: [
                {"source_id": p.judgment_id or trial.id, "subject_id": key} for key, (_, p) in new.items()
            ],
            repeat_submissions: [
                {"subject_id": key, "submission": p.submission} for key, (_, p) in new.items() if p.submission
            ],
        }
        for table, some in rows.items():
            if some:
                await connection.execute(insert(table), some)


async def row_of(connection: AsyncConnection, trial_id: UUID) -> Row[Any]:
    row = (await connection.execute(select(trials).filter_by(id=trial_id))).first()
    if row is None:
        raise NotFoundError("No trial has that id.")
    return row


async def pending(connection: AsyncConnection, trial_id: UUID) -> Sequence[UUID]:
    query = select(repeats.c.id).filter_by(trial_id=trial_id, status="pending").order_by(repeats.c.position)
    return (await connection.scalars(query)).all()


async def to_judge(connection: AsyncConnection, repeat_id: UUID) -> Submission | None:
    """None once the repeat or its trial has ended, or the answer is erased."""
    query = (
        select(repeat_submissions.c.submission, judgment_contents.c.submission, trials.c.policy)
        .join_from(repeats, trials)
        .outerjoin(repeat_submissions, repeat_submissions.c.subject_id == repeats.c.id)
        .outerjoin(judgment_contents, judgment_contents.c.subject_id == repeats.c.judgment_id)
        .where(repeats.c.id == repeat_id, repeats.c.status == "pending", trials.c.status == "pending")
    )
    own, stored, policy = (await connection.execute(query)).first() or (None, None, None)
    submission = own or stored
    return Submission.model_validate(submission | {"policy": policy}) if submission else None


async def finish(connection: AsyncConnection, run: audit.Run, outcome: Outcome | None) -> None:
    if not await subjects.move(
        connection, repeats, run.subject_id, "pending", "completed" if outcome else "failed"
    ):
        return
    await audit.append(connection, run)
    if outcome:
        facts, _ = result_rows(run.subject_id, outcome)
        figures = {name: value for name, value in facts.items() if name in repeat_results.c}
        await connection.execute(
            insert(repeat_results),
            {"repeat_id": run.subject_id, "judge_version": run.judge.version, **figures},
        )
        await connection.execute(
            insert(repeat_verdicts), {"subject_id": run.subject_id, "verdict": outcome.verdict}
        )


async def counts(connection: AsyncConnection, trial_id: UUID) -> dict[str, int]:
    query = select(repeats.c.status, func.count()).where(repeats.c.trial_id == trial_id)
    found = dict((await connection.execute(query.group_by(repeats.c.status))).all())
    return dict.fromkeys(("pending", "completed", "failed", "cancelled", "erased"), 0) | found


async def failures(connection: AsyncConnection, trial_id: UUID) -> list[FailedRepeat]:
    query = (
        select(repeats.c.id.label("repeat_id"), repeats.c.judgment_id, repeats.c.question_id)
        .add_columns(attempts.c.failure_code.label("code"))
        .join_from(repeats, attempts, attempts.c.subject_id == repeats.c.id)
        .where(repeats.c.trial_id == trial_id, repeats.c.status == "failed")
    )
    rows = await connection.execute(query.order_by(repeats.c.position))
    return [FailedRepeat(**row) for row in rows.mappings()]


def completed(trial_id: UUID) -> Select[Any]:
    return (
        select(repeats, repeat_results.c.score, repeat_results.c.percent)
        .join_from(repeats, repeat_results)
        .where(repeats.c.trial_id == trial_id, repeats.c.status == "completed")
        .order_by(repeats.c.position)
    )


async def usage_of(connection: AsyncConnection, subject_ids: Select[Any]) -> Usage:
    """A cost is given only if all tokens have a price."""
    unpriced = case((attempts.c.cost.is_(None), attempts.c.input_tokens), else_=0)
    summed = (
        attempts.c.call_count,
        attempts.c.input_tokens,
        attempts.c.output_tokens,
        attempts.c.cost,
        unpriced,
    )
    query = select(*map(func.sum, summed)).where(attempts.c.subject_id.in_(subject_ids))
    calls, sent, received, cost, without_price = (await connection.execute(query)).one()
    return Usage(
        calls=calls or 0,
        input_tokens=sent or 0,
        output_tokens=received or 0,
        cost=None if without_price or cost is None else round(cost, 10),
    )
