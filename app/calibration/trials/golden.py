"""The bank against itself: each reference, judged as an answer to its own question."""

from statistics import fmean
from typing import Any
from uuid import UUID

from sqlalchemy import Row, select
from sqlalchemy.ext.asyncio import AsyncConnection

from app.calibration.trials import store
from app.calibration.trials.schemas import MAX_ANSWERS, GoldenQuestion, GoldenReport, GoldenRequest, Mean
from app.calibration.trials.tables import repeat_submissions, repeat_verdicts, repeats
from app.errors import InvalidError
from app.judging.pipeline import Submission
from app.judging.question import Signal
from app.judging.verdict import Verdict
from app.questions import lookup
from app.questions import store as bank
from app.questions.schemas import QuestionFilter
from app.questions.tables import questions

_SIGNALS: tuple[Signal, ...] = ("context_recall", "faithfulness")
_NO_CONTEXTS = "No contexts were given."


async def plan(connection: AsyncConnection, request: GoldenRequest) -> tuple[list[store.Planned], list[UUID]]:
    """What to judge, and the questions that have no reference."""
    chosen = await _chosen(connection, request)
    retrieved = await lookup.all_current(connection, request.contexts)
    contexts = {b.id: tuple(texts) for b, texts in zip(retrieved, request.contexts.values(), strict=True)}
    planned = [
        store.Planned(
            question_id=banked.id,
            submission=Submission(
                question=banked.question,
                answer=banked.question.reference,
                policy=request.policy,
                contexts=contexts.get(banked.id, ()),
                signals=_SIGNALS if banked.id in contexts else (),
            ),
        )
        for banked in chosen
        if banked.question.reference
    ]
    if not planned:
        raise InvalidError("None of these bank questions has a reference answer.", code="nothing_to_judge")
    return planned, [banked.id for banked in chosen if not banked.question.reference]


async def report(connection: AsyncConnection, trial: Row[Any]) -> GoldenReport:
    query = store.completed(trial.id).add_columns(repeat_submissions.c.submission, repeat_verdicts.c.verdict)
    for table in (repeat_submissions, repeat_verdicts):
        query = query.join(table, table.c.subject_id == repeats.c.id)
    judged = sorted(map(_question, await connection.execute(query)), key=lambda question: question.percent)
    return GoldenReport(
        full_marks=sum(question.full_marks for question in judged),
        percent=_mean([question.percent for question in judged], "No reference was judged."),
        context_recall=_mean([question.context_recall for question in judged], "No question has a value."),
        faithfulness=_mean([question.faithfulness for question in judged], "No question has a value."),
        skipped=trial.skipped,
        questions=judged,
    )


async def _chosen(connection: AsyncConnection, request: GoldenRequest) -> list[lookup.Banked]:
    query = select(questions.c.id, questions.c.version).where(
        bank.ACTIVE, bank.matching(QuestionFilter(topic=request.topic))
    )
    if request.question_ids:
        named = await lookup.all_current(connection, request.question_ids)
        query = query.where(questions.c.id.in_([banked.id for banked in named]))
    rows = (await connection.execute(query.order_by(questions.c.created_at).limit(MAX_ANSWERS + 1))).all()
    if len(rows) > MAX_ANSWERS:
        raise InvalidError(
            f"A trial judges at most {MAX_ANSWERS:,} questions. Choose a `topic` or `question_ids`."
        )
    return await lookup.versions(connection, [(row.id, row.version) for row in rows])


def _question(row: Row[Any]) -> GoldenQuestion:
    verdict = Verdict.model_validate(row.verdict)
    full_marks = verdict.percent >= 100
    return GoldenQuestion(
        question_id=row.question_id,
        repeat_id=row.id,
        question=row.submission["question"]["text"],
        percent=verdict.percent,
        full_marks=full_marks,
        missed=[p.point for p in verdict.analysis if p.listed and p.credit < 1 and not full_marks],
        errors=[error.evidence for error in verdict.error_analysis],
        context_recall=verdict.signals.get("context_recall"),
        faithfulness=verdict.signals.get("faithfulness"),
        notes={
            n: verdict.signal_notes.get(n, _NO_CONTEXTS) for n in _SIGNALS if verdict.signals.get(n) is None
        },
    )


def _mean(values: list[float | None], otherwise: str) -> Mean:
    known = [value for value in values if value is not None]
    return Mean(
        value=round(fmean(known), 4) if known else None,
        questions=len(known),
        reason=None if known else otherwise,
    )
