"""The queue, and the page of one judgment."""

from uuid import UUID

from fastapi import APIRouter, Request, Response
from pydantic import ValidationError

from app.calibrating.report import MIN_LABELS
from app.calibration.labels.schemas import LabelRequest
from app.calibration.labels.service import Labels, check_completed
from app.calibration.labels.store import rater_key
from app.errors import InvalidError
from app.judgments.schemas import JudgmentAudit
from app.judgments.service import Judgments
from app.questions.cells import number_of
from app.questions.columns import cause_of
from app.review import queue
from app.review.guards import Form, PageRoute, SignedIn, to
from app.review.highlights import highlighted
from app.review.rendering import page
from app.review.sessions import Reviewer
from app.runtime import Runtime
from app.web.context import CurrentRuntime

router = APIRouter(prefix="/review", route_class=PageRoute)

_MARKS = {"yes": True, "no": False}


@router.get("")
async def show_queue(
    request: Request, runtime: CurrentRuntime, reviewer: SignedIn, second: bool = False
) -> Response:
    done, waiting = await _queue(runtime, reviewer, second)
    return page(request, "queue", done=done, waiting=waiting, second=second, needed=MIN_LABELS)


@router.get("/next")
async def open_next(
    runtime: CurrentRuntime, reviewer: SignedIn, second: bool = False, skip: UUID | None = None
) -> Response:
    _, waiting = await _queue(runtime, reviewer, second)
    after = next((at + 1 for at, item in enumerate(waiting) if item.id == skip), 0)
    if after >= len(waiting):
        return to("/review", second=second)
    return to(f"/review/judgments/{waiting[after].id}", ticket=waiting[after].ticket, second=second)


@router.get("/judgments/{id}")
async def show_judgment(
    id: UUID,
    request: Request,
    runtime: CurrentRuntime,
    reviewer: SignedIn,
    ticket: str = "",
    second: bool = False,
    verdict: bool = False,
) -> Response:
    """`verdict` is for links from the agreement page, which has shown the score of this labelled answer."""
    audit = await runtime.of(Judgments).audit(id)
    judgment = audit.judgment
    check_completed(judgment.status)
    labels = (await runtime.of(Labels).history(id)).items
    own = next((label for label in labels if rater_key(label.rater) == rater_key(reviewer.rater)), None)
    blind = {
        "id": id,
        "submission": audit.submission,
        "points": _points(audit),
        "ticket": ticket,
        "second": second,
    }
    if own is None and not (verdict and labels):
        # The template is given nothing of the judge's, so it cannot show it.
        return page(request, "label", own=None, **blind)
    seen = {"judgment": judgment, "audit": audit, "stretches": highlighted(judgment), "labels": labels}
    return page(request, "verdict", own=own, **blind, **seen)


@router.post("/judgments/{id}")
async def label_judgment(id: UUID, runtime: CurrentRuntime, reviewer: SignedIn, form: Form) -> Response:
    judgment = await runtime.of(Judgments).get(id)
    marks = [
        _MARKS.get(form.get(f"point-{at}", "")) for at in range(sum(p.listed for p in judgment.analysis))
    ]
    fields = {
        "rater": reviewer.rater,
        "percent": number_of(form.get("percent", "")),
        "point_hits": marks if any(mark is not None for mark in marks) else None,
        "note": form.get("note"),
        "override": "override" in form,
        "picked": queue.picked_by(id, form.get("ticket", "")),
    }
    try:
        label = LabelRequest.model_validate(fields)
    except ValidationError as error:
        raise InvalidError(cause_of(error)) from None
    await runtime.of(Labels).add(id, label, reviewer.key_name)
    return to(f"/review/judgments/{id}", ticket=form.get("ticket"), second="second" in form)


async def _queue(
    runtime: Runtime, reviewer: Reviewer, second: bool
) -> tuple[queue.Progress, list[queue.Waiting]]:
    async with runtime.db.read() as connection:
        done = await queue.progress(connection)
        if second:
            return done, await queue.for_second_opinion(connection, reviewer.rater)
        return done, await queue.unlabelled(connection, done)


def _points(audit: JudgmentAudit) -> list[tuple[str, float]]:
    """The points to mark. Weights come from the rubric, since a verdict's show which items it counted."""
    weights = {point.text: point.weight for point in audit.rubric.key_points} if audit.rubric else {}
    return [(point.point, weights.get(point.point, 1)) for point in audit.judgment.analysis if point.listed]
