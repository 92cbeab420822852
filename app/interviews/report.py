"""The arithmetic of a report. Every question weighs the same, and what has no score is left out."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import chain, zip_longest
from statistics import fmean
from uuid import UUID

from app.calibration.labels.schemas import Label
from app.errors import ConflictError, ForbiddenError
from app.interviews.schemas import (
    Interview,
    InterviewReport,
    Override,
    Remark,
    ReportItem,
    StatusCounts,
    TopicTotal,
    Total,
)
from app.interviews.sitting import Sitting, Slot, result_of

_REMARKS = 5
_STRONG, _WEAK = 80, 50


def report_of(sitting: Sitting, overrides: Mapping[UUID, Label]) -> InterviewReport:
    items = [_item(sitting.interview, slot, overrides) for slot in sitting.slots]
    by_topic = defaultdict(list)
    for item in items:
        by_topic[item.topic].append(item)
    total = _total(items)
    ranked = sorted((item for item in items if item.percent is not None), key=lambda item: item.percent or 0)
    return InterviewReport(
        interview=sitting.interview,
        final=sitting.interview.status == "finished" and total.counted == total.questions,
        total=total,
        counts=StatusCounts(**Counter[str](item.status for item in items)),
        topics=[TopicTotal(topic=topic, **dict(_total(group))) for topic, group in by_topic.items()],
        dimensions=_dimensions(items),
        strengths=_spread(map(_strengths, reversed(ranked))),
        gaps=_spread(map(_gaps, ranked)),
        items=items,
    )


def for_candidate(report: InterviewReport) -> InterviewReport:
    """The report as an interview's token may see it."""
    if report.interview.mode != "practice":
        raise ForbiddenError("An assessment's report is not shown to its token.")
    if report.interview.status == "open":
        raise ConflictError("Finish the interview to see its report.", code="interview_open")
    items = [
        ReportItem(
            **item.model_dump(
                exclude={
                    "judgment_id": True,
                    "judge": True,
                    "failure": True,
                    "flags": True,
                    "calibrated": True,
                }
                | {"override": {"rater", "note"}}
            )
        )
        for item in report.items
    ]
    return report.model_copy(update={"interview": report.interview.for_candidate(), "items": items})


def _item(interview: Interview, slot: Slot, overrides: Mapping[UUID, Label]) -> ReportItem:
    item = ReportItem(
        position=slot.position,
        question_id=slot.banked.id,
        question_version=slot.banked.version,
        question=slot.banked.question.text,
        topic=slot.label("topic"),
        difficulty=slot.label("difficulty"),
        status="unanswered",
        # Were it left out, finishing after one good answer would give full marks.
        percent=0 if interview.status == "finished" else None,
    )
    if not (slot.first and (judgment := slot.judgment)):
        return item
    label = overrides.get(judgment.id) or overrides.get(slot.first.id)
    return item.model_copy(
        update={
            **{
                name: getattr(judgment, name)
                for name in ("status", "judge", "failure", "flags", "calibrated")
            },
            "judgment_id": judgment.id,
            "percent": label.percent if label else judgment.percent,
            "answer": slot.first.answer,
            "follow_up": slot.follow_up and slot.follow_up.model_copy(update={"answer": slot.reply}),
            "result": result_of(judgment),
            "override": label and Override.model_validate(label, from_attributes=True),
        }
    )


def _mean(values: Iterable[float | None], digits: int) -> float | None:
    known = [value for value in values if value is not None]
    return round(fmean(known), digits) if known else None


def _total(items: Sequence[ReportItem]) -> Total:
    percents = [item.percent for item in items]
    return Total(percent=_mean(percents, 1), counted=len(items) - percents.count(None), questions=len(items))


def _dimensions(items: Sequence[ReportItem]) -> dict[str, float | None]:
    """Where a person overrode the judge, its dimensions no longer describe the score."""
    judged = [item.result.dimensions for item in items if item.result and not item.override]
    names = dict.fromkeys(chain(("coverage", "correctness", "depth"), *judged))
    return {name: _mean((dimensions.get(name) for dimensions in judged), 4) for name in names}


def _strengths(item: ReportItem) -> list[Remark]:
    if item.override or not (item.result and item.result.analysis):
        return _whole(item) if (item.percent or 0) >= _STRONG else []
    return [
        Remark(position=item.position, kind="point", text=point.point, evidence=point.evidence)
        for point in sorted(item.result.analysis, key=lambda point: -point.weight * point.credit)
        if point.weight and point.hit
    ]


def _gaps(item: ReportItem) -> list[Remark]:
    if item.override or not (item.result and item.result.analysis):
        return _whole(item) if (item.percent or 0) < _WEAK else []
    errors = [
        Remark(position=item.position, kind="error", text=error.reason, evidence=error.evidence)
        for error in item.result.error_analysis
    ]
    return errors + [
        Remark(position=item.position, kind="point", text=point.point, evidence=point.evidence)
        for point in sorted(item.result.analysis, key=lambda point: -point.weight * (1 - point.credit))
        if point.weight and point.listed and not point.hit
    ]


def _whole(item: ReportItem) -> list[Remark]:
    return [Remark(position=item.position, kind="question", text=item.question)]


def _spread(by_question: Iterable[list[Remark]]) -> list[Remark]:
    """Each question's first remark before any question's second."""
    return [remark for remark in chain(*zip_longest(*by_question)) if remark][:_REMARKS]
