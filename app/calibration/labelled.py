"""The labelled answers, each with a verdict to hold its labels against."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from statistics import fmean
from typing import Any, TypeVar
from uuid import UUID

from sqlalchemy import func, select
from sqlalchemy.ext.asyncio import AsyncConnection

from app.audit.tables import attempts
from app.calibrating.answers import Example, Judged, question_key, tokens
from app.calibrating.report import Pair
from app.calibration.labels.schemas import Label
from app.calibration.labels.store import labels_of, rater_key
from app.calibration.labels.tables import labels
from app.calibration.trials.tables import repeat_results, repeats, trials
from app.judging.question import Question
from app.judgments.tables import judgment_contents, judgment_questions, judgments, results

T = TypeVar("T")

# Few enough that reading them holds up other requests for milliseconds.
_AT_ONCE = 100


@dataclass(frozen=True)
class Scored:
    """The figures of one verdict."""

    version: str
    policy: str
    type: str
    language: str
    percent: float
    figures: dict[str, Any]


@dataclass(frozen=True)
class Labelled:
    id: UUID
    """The judgment that carries the labels."""
    regrade_of: UUID | None
    question: Question
    question_id: UUID | None
    answer: str
    labels: list[Label]
    """Each rater's current one."""
    random: bool
    """The first label says how the answer came to be labelled at all."""
    scored: Scored
    carried: bool = False
    """The verdict is a regrade's or a comparison's, whose points need not be those that were marked."""

    @property
    def human(self) -> float:
        return fmean(label.percent for label in self.labels)

    def example(self) -> Example:
        judged = Judged.of(self.question, self.answer, self.scored.percent, self.scored.figures)
        return Example(**dict(judged), human=self.human, random=self.random)

    def pair(self) -> Pair:
        scored = self.scored
        hits = [point["hit"] for point in scored.figures["analysis"] if point["listed"]]
        marked = [] if self.carried else [label.point_hits for label in self.labels if label.point_hits]
        return Pair(
            judge=scored.percent,
            human=self.human,
            raters={rater_key(label.rater): label.percent for label in self.labels},
            length=len(tokens(self.answer)),
            marks=[
                (h, mark) for marks in marked for h, mark in zip(hits, marks, strict=True) if mark is not None
            ],
            groups={
                "judge_version": scored.version,
                "policy": scored.policy,
                "question": question_key(self.question),
                "type": scored.type,
                "language": scored.language,
            },
        )


_FIGURES = ("type", "language", "percent", "figures")
_COMPLETED = (
    select(judgments.c.id, judgments.c.regrade_of, attempts.c.judge_version, judgments.c.policy)
    .add_columns(*(results.c[name] for name in _FIGURES))
    .join_from(judgments, results)
    .join(attempts, (attempts.c.subject_id == judgments.c.id) & attempts.c.failure_code.is_(None))
    .where(judgments.c.status == "completed")
)
_WITH_ANSWERS = (
    _COMPLETED.add_columns(judgment_contents.c.submission, judgment_questions.c.question_id)
    .join(judgment_contents, judgment_contents.c.subject_id == judgments.c.id)
    .outerjoin(judgment_questions, judgment_questions.c.judgment_id == judgments.c.id)
)
_COMPARED = (
    select(repeats.c.judgment_id, repeat_results.c.judge_version, trials.c.policy)
    .add_columns(*(repeat_results.c[name] for name in _FIGURES))
    .select_from(repeats.join(repeat_results).join(trials))
    .where(repeats.c.status == "completed", trials.c.kind == "comparison")
)


def in_chunks(items: Sequence[T]) -> Iterator[Sequence[T]]:
    return (items[start : start + _AT_ONCE] for start in range(0, len(items), _AT_ONCE))


async def labelled(connection: AsyncConnection) -> list[Labelled]:
    """All that are not erased, with the verdicts that were labelled, in the order of their first labels."""
    ordered = (
        select(labels.c.judgment_id).group_by(labels.c.judgment_id).order_by(func.min(labels.c.created_at))
    )
    found = []
    for ids in in_chunks((await connection.scalars(ordered)).all()):
        histories = await labels_of(connection, ids)
        rows = {row.id: row for row in await connection.execute(_WITH_ANSWERS.where(judgments.c.id.in_(ids)))}
        found += [_labelled(rows[key], histories[key]) for key in ids if key in rows and key in histories]
    return found


async def under(connection: AsyncConnection, answers: Sequence[Labelled], version: str) -> list[Labelled]:
    """Those that this judge version has scored. A label is of the answer, so a regrade or a comparison serves."""
    others: dict[UUID, Scored] = {}
    for ids in in_chunks([answer.id for answer in answers if answer.scored.version != version]):
        compared = _COMPARED.where(repeats.c.judgment_id.in_(ids), repeat_results.c.judge_version == version)
        regraded = _COMPLETED.where(judgments.c.regrade_of.in_(ids), attempts.c.judge_version == version)
        for row in await connection.execute(compared.order_by(repeats.c.created_at)):
            others[row.judgment_id] = _scored(row)
        for row in await connection.execute(regraded.order_by(judgments.c.created_at)):
            others[row.regrade_of] = _scored(row)
    carried = (replace(a, scored=others[a.id], carried=True) if a.id in others else a for a in answers)
    return distinct([answer for answer in carried if answer.scored.version == version], answers)


def distinct(answers: Sequence[Labelled], among: Collection[Labelled] = ()) -> list[Labelled]:
    """An answer counts once, though both it and its regrade are labelled: as the one labelled last."""
    parents = {answer.id: answer.regrade_of for answer in among or answers}

    def first_of(judgment_id: UUID) -> UUID:
        while parent := parents.get(judgment_id):
            judgment_id = parent
        return judgment_id

    return list({first_of(answer.id): answer for answer in answers}.values())


def _scored(row: Any) -> Scored:
    return Scored(row.judge_version, row.policy, row.type, row.language, row.percent, row.figures)


def _labelled(row: Any, history: list[Label]) -> Labelled:
    return Labelled(
        id=row.id,
        regrade_of=row.regrade_of,
        question=Question.model_validate(row.submission["question"]),
        question_id=row.question_id,
        answer=row.submission["answer"],
        labels=[label for label in history if label.current],
        random=history[0].picked == "random",
        scored=_scored(row),
    )
