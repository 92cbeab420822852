"""Writing and reading attempts."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property
from typing import Any
from uuid import UUID, uuid4

from sqlalchemy import RowMapping, Table, bindparam, select
from sqlalchemy.ext.asyncio import AsyncConnection

from app.audit.cache import cached_replies
from app.audit.schemas import Attempt, Audit, Failure, ModelCall, Usage
from app.audit.tables import attempt_contents, attempts
from app.db.base import now
from app.db.inserts import Rows, insert_all
from app.judging.verdict import JudgeInfo
from app.providers.trail import Call, Trail

_CALL_WORDS = ("parameters", "messages", "reply", "error_message")
_CALL_FACTS = tuple(name for name in ModelCall.model_fields if name not in {*_CALL_WORDS, "attempt"})
_SUMMARY = select(
    *(column for column in attempts.c if column.name != "calls"), attempt_contents.c.failure_message
).select_from(attempts.outerjoin(attempt_contents))
_IN_ORDER = (attempts.c.finished_at, attempts.c.id)
_SUMMARIES = _SUMMARY.where(attempts.c.subject_id.in_(bindparam("ids", expanding=True))).order_by(*_IN_ORDER)


@dataclass
class Run:
    """An attempt while it is being made."""

    subject_id: UUID
    judge: JudgeInfo
    trail: Trail = field(default_factory=Trail)
    failure: Failure | None = None
    started_at: datetime = field(default_factory=now)

    @cached_property
    def finished_at(self) -> datetime:
        """It counts as finished when it is first stored."""
        return now()

    @property
    def usage(self) -> Usage:
        calls = self.trail.calls
        return Usage(
            calls=sum(not call.cached for call in calls),
            input_tokens=sum(call.input_tokens or 0 for call in calls),
            output_tokens=sum(call.output_tokens or 0 for call in calls),
            cost=_total([(call.cost, call.input_tokens) for call in calls]),
        )


@dataclass(frozen=True)
class Summary:
    """A subject's last attempt, and the usage of all."""

    last: Attempt | None = None
    usage: Usage = field(default_factory=lambda: Usage(calls=0, input_tokens=0, output_tokens=0, cost=None))

    @classmethod
    def of_only(cls, run: Run) -> "Summary":
        times = {"started_at": run.started_at, "finished_at": run.finished_at}
        return cls(Attempt(number=1, judge=run.judge, failure=run.failure, **times), run.usage)


async def append(connection: AsyncConnection, *runs: Run, beside: Mapping[Table, Rows] | None = None) -> None:
    """Store finished runs, and any rows `beside` them, in a transaction that has found their subjects not erased."""
    made = {uuid4(): run for run in runs}
    replies = {
        call.cache_key: {
            "subject_id": run.subject_id,
            "key": call.cache_key,
            "reply": call.reply,
            "created_at": now(),
        }
        for run in runs
        for call in run.trail.calls
        if call.cache_key
    }
    rows: dict[Table, Rows] = {
        attempts: [_facts(attempt_id, run) for attempt_id, run in made.items()],
        attempt_contents: [_words(attempt_id, run) for attempt_id, run in made.items()],
        # In order, so that two transactions with the same keys cannot deadlock.
        cached_replies: [replies[key] for key in sorted(replies)],
    }
    await insert_all(connection, {**rows, **(beside or {})}, unless_taken=[cached_replies])


def _facts(attempt_id: UUID, run: Run) -> dict[str, Any]:
    usage, failure = run.usage, run.failure
    return {
        "id": attempt_id,
        "subject_id": run.subject_id,
        "judge_kind": run.judge.kind,
        "judge_model": run.judge.model,
        "judge_version": run.judge.version,
        "failure_code": failure and failure.code,
        "retryable": failure and failure.retryable,
        "call_count": usage.calls,
        "input_tokens": usage.input_tokens,
        "output_tokens": usage.output_tokens,
        "cost": usage.cost,
        "calls": [_pick(call, _CALL_FACTS) for call in run.trail.calls],
        "started_at": run.started_at,
        "finished_at": run.finished_at,
    }


def _words(attempt_id: UUID, run: Run) -> dict[str, Any]:
    return {
        "subject_id": run.subject_id,
        "attempt_id": attempt_id,
        "failure_message": run.failure and run.failure.message,
        "calls": [_pick(call, _CALL_WORDS) for call in run.trail.calls],
    }


async def summaries(connection: AsyncConnection, subjects: Collection[UUID]) -> defaultdict[UUID, Summary]:
    rows = await connection.execute(_SUMMARIES, {"ids": list(subjects)})
    made = defaultdict(list)
    for row in rows.mappings():
        made[row.subject_id].append(row)
    return defaultdict(Summary, {key: Summary(_attempt(len(r), r[-1]), _usage(r)) for key, r in made.items()})


async def read(connection: AsyncConnection, subject_id: UUID) -> Audit:
    query = _SUMMARY.add_columns(attempts.c.calls, attempt_contents.c.calls.label("words"))
    rows = await connection.execute(query.where(attempts.c.subject_id == subject_id).order_by(*_IN_ORDER))
    audit = Audit(attempts=[], calls=[])
    for number, row in enumerate(rows.mappings(), 1):
        audit.attempts.append(_attempt(number, row))
        words = row.words or [dict.fromkeys(_CALL_WORDS)] * len(row.calls)
        audit.calls += (ModelCall(attempt=number, **f, **w) for f, w in zip(row.calls, words, strict=True))
    return audit


def _pick(call: Call, names: Sequence[str]) -> dict[str, Any]:
    return {name: getattr(call, name) for name in names}


def _total(costs: list[tuple[float | None, int | None]]) -> float | None:
    """The sum of (cost, tokens) pairs, unless some tokens have no price: a part would pass for the whole."""
    known = [cost for cost, _ in costs if cost is not None]
    unpriced = any(cost is None and tokens for cost, tokens in costs)
    return round(sum(known), 10) if known and not unpriced else None


def _usage(rows: list[RowMapping]) -> Usage:
    return Usage(
        calls=sum(row.call_count for row in rows),
        input_tokens=sum(row.input_tokens for row in rows),
        output_tokens=sum(row.output_tokens for row in rows),
        cost=_total([(row.cost, row.input_tokens) for row in rows]),
    )


def _attempt(number: int, row: RowMapping) -> Attempt:
    failure = None
    if row.failure_code:
        failure = Failure(code=row.failure_code, message=row.failure_message or "", retryable=row.retryable)
    return Attempt(
        number=number,
        judge=JudgeInfo(kind=row.judge_kind, model=row.judge_model, version=row.judge_version),
        failure=failure,
        started_at=row.started_at,
        finished_at=row.finished_at,
    )
