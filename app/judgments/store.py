"""The SQL behind judgments. Each function works inside its caller's transaction."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property
from typing import Any
from uuid import UUID, uuid4

from sqlalchemy import RowMapping, bindparam, select
from sqlalchemy.ext.asyncio import AsyncConnection

from app.audit import store as audit
from app.db import subjects
from app.db.base import now
from app.db.inserts import insert_all
from app.errors import ConflictError, NotFoundError
from app.judging.verdict import Outcome
from app.judgments.records import JUDGMENTS, Entry, judgment_of, result_rows
from app.judgments.schemas import Judgment, JudgmentQuery, Status
from app.judgments.tables import (
    judgment_contents,
    judgment_questions,
    judgments,
    result_contents,
    result_flags,
    results,
)
from app.web.paging import Page, page_of

NO_SUCH_JUDGMENT = "No judgment has that id."

_CONTENTS = ("submission", "metadata", "candidate_id", "interview_id")
_BY_IDS = JUDGMENTS.where(judgments.c.id.in_(bindparam("ids", expanding=True)))


@dataclass(frozen=True)
class Arrival:
    entry: Entry
    idempotency_hash: str | None = None
    id: UUID = field(default_factory=uuid4)
    created_at: datetime = field(default_factory=now)


@dataclass(frozen=True)
class Ending:
    run: audit.Run
    outcome: Outcome | None
    put_off: bool = False
    """It failed, and stays pending for a later try."""

    @property
    def status(self) -> Status:
        return "completed" if self.outcome else "pending" if self.put_off else "failed"

    @cached_property
    def rows(self) -> tuple[dict[str, Any], dict[str, Any]]:
        return result_rows(self.run.subject_id, self.outcome) if self.outcome else ({}, {})


async def add(connection: AsyncConnection, entry: Entry, idempotency_hash: str | None = None) -> UUID:
    await add_all(connection, [arrival := Arrival(entry, idempotency_hash)])
    return arrival.id


async def add_all(connection: AsyncConnection, arrivals: Sequence[Arrival]) -> None:
    """Store pending judgments. A key that is taken raises `IntegrityError`."""
    for arrival in arrivals:
        if arrival.entry.regrade_of:
            await _link(connection, arrival.id, arrival.entry.regrade_of)
    rows = {
        judgments: [_facts(each) for each in arrivals],
        judgment_contents: [_contents(each) for each in arrivals],
        judgment_questions: [_in_bank(each) for each in arrivals if each.entry.question_id],
    }
    await insert_all(connection, rows)


def _facts(arrival: Arrival) -> dict[str, Any]:
    return {
        "id": arrival.id,
        "status": "pending",
        "policy": arrival.entry.submission.policy,
        "given_type": arrival.entry.submission.question.type,
        "regrade_of": arrival.entry.regrade_of,
        "idempotency_hash": arrival.idempotency_hash,
        "created_at": arrival.created_at,
    }


def _contents(arrival: Arrival) -> dict[str, Any]:
    return {"subject_id": arrival.id} | {name: getattr(arrival.entry, name) for name in _CONTENTS}


def _in_bank(arrival: Arrival) -> dict[str, Any]:
    return {
        "judgment_id": arrival.id,
        "question_id": arrival.entry.question_id,
        "question_version": arrival.entry.question_version,
    }


def as_stored(arrival: Arrival, ending: Ending) -> Judgment:
    """What reading a judgment would give, just after its first attempt has been stored."""
    facts, words = ending.rows
    row = _facts(arrival) | _contents(arrival) | _in_bank(arrival) | facts | words
    row |= {"status": ending.status, "submission": arrival.entry.submission.model_dump()}
    return judgment_of(row, audit.Summary.of_only(ending.run))


async def _link(connection: AsyncConnection, regrade: UUID, first: UUID) -> None:
    """Both hold one answer, so erasing either erases the other."""
    if not await subjects.hold_unerased(connection, judgments, [first]):
        raise ConflictError("An erased judgment has no answer left to judge.", code="erased")
    await subjects.add_sources(connection, regrade, [first])
    await subjects.add_sources(connection, first, [regrade])


async def finish_all(connection: AsyncConnection, endings: Sequence[Ending]) -> list[Ending]:
    """End pending judgments, and return the endings that were stored.

    Nothing is written for one that has ended or been erased meanwhile.
    """
    stored: list[Ending] = []
    for status in ("completed", "failed", "pending"):
        if wanted := {ending.run.subject_id: ending for ending in endings if ending.status == status}:
            stored += map(
                wanted.__getitem__, await subjects.move_all(connection, judgments, wanted, "pending", status)
            )
    rows = [ending.rows for ending in stored if ending.outcome]
    flags = [
        {"flag": flag, "judgment_id": facts["judgment_id"]}
        for facts, _ in rows
        for flag in facts["figures"]["flags"]
    ]
    beside = {
        results: [facts for facts, _ in rows],
        result_contents: [words for _, words in rows],
        result_flags: flags,
    }
    await audit.append(connection, *(ending.run for ending in stored), beside=beside)
    return stored


async def rows_of(connection: AsyncConnection, ids: Collection[UUID]) -> dict[UUID, RowMapping]:
    return {row.id: row for row in (await connection.execute(_BY_IDS, {"ids": list(ids)})).mappings()}


async def row_of(connection: AsyncConnection, judgment_id: UUID) -> RowMapping:
    row = (await connection.execute(JUDGMENTS.where(judgments.c.id == judgment_id))).mappings().first()
    if row is None:
        raise NotFoundError(NO_SUCH_JUDGMENT)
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
        (judgment_questions.c.question_id, wanted.question_id),
        (judgment_contents.c.candidate_id, wanted.candidate_id),
        (judgment_contents.c.interview_id, wanted.interview_id),
    )
    query = JUDGMENTS.where(*(column == value for column, value in equal if value))
    if wanted.type:
        # Written with coalesce, Postgres takes any type for a rare one, and sorts the whole table.
        unjudged = results.c.type.is_(None) & (judgments.c.given_type == wanted.type)
        query = query.where((results.c.type == wanted.type) | unjudged)
    if wanted.flag:
        flagged = select(result_flags.c.judgment_id).filter_by(flag=wanted.flag)
        query = query.where(judgments.c.id.in_(flagged), judgments.c.status == "completed")
    if wanted.created_after:
        query = query.where(judgments.c.created_at >= wanted.created_after)
    if wanted.created_before:
        query = query.where(judgments.c.created_at < wanted.created_before)
    rows, cursor = await page_of(connection, query, judgments, wanted)
    return Page(items=await present(connection, rows), next=cursor)
