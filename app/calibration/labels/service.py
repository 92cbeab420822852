from uuid import UUID, uuid4

from sqlalchemy import RowMapping

from app.calibration.labels import store
from app.calibration.labels.schemas import Label, LabelRequest
from app.db import subjects
from app.db.base import now
from app.errors import ConflictError, InvalidError
from app.judgments import store as judgment_store
from app.judgments.tables import judgments
from app.runtime import Runtime
from app.web.paging import Page


class Labels:
    def __init__(self, runtime: Runtime) -> None:
        self._db = runtime.db

    async def add(self, judgment_id: UUID, request: LabelRequest, entered_by: str | None = None) -> Label:
        async with self._db.write() as connection:
            await subjects.hold_unerased(connection, judgments, [judgment_id])
            label = checked(await judgment_store.row_of(connection, judgment_id), request, entered_by)
            await store.add(connection, [label])
        return label

    async def history(self, judgment_id: UUID) -> Page[Label]:
        async with self._db.read() as connection:
            await judgment_store.row_of(connection, judgment_id)
            found = await store.labels_of(connection, [judgment_id])
        return Page(items=found.get(judgment_id, [])[::-1], next=None)


def check_completed(status: str) -> None:
    if status == "erased":
        raise ConflictError("The judgment is erased, so it has no answer to label.", code="erased")
    if status != "completed":
        raise ConflictError(
            f"Only a completed judgment can be labelled; this one is {status}.",
            code="not_completed",
        )


def checked(judged: RowMapping, request: LabelRequest, entered_by: str | None) -> Label:
    """The label that a request makes on a judgment's row, or a refusal."""
    check_completed(judged.status)
    points = sum(point["listed"] for point in judged.figures["analysis"])
    if request.point_hits and len(request.point_hits) != points:
        raise InvalidError(
            f"point_hits: The judgment has {points} key points, but {len(request.point_hits)} are marked."
        )
    return Label(
        id=uuid4(),
        judgment_id=judged.id,
        percent=_percent(judged, request),
        point_hits=request.point_hits or None,
        note=(request.note or "").strip() or None,
        current=True,
        entered_by=entered_by,
        created_at=now(),
        **request.model_dump(include={"rater", "override", "picked"}),
    )


def _percent(judged: RowMapping, request: LabelRequest) -> float:
    if request.score is None:
        assert request.percent is not None
        return request.percent
    low, high = judged.figures.get("min_score", 0), judged.max_score
    if not low <= request.score <= high:
        raise InvalidError(f"score: Must be from {low:g} to {high:g}, the judgment's scale.")
    return float(round((request.score - low) / (high - low) * 100, 2))
