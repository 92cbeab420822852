"""The SQL behind calibrations. Each function works inside its caller's transaction."""

from collections.abc import Sequence
from uuid import UUID

from sqlalchemy import RowMapping, func, insert, select
from sqlalchemy.ext.asyncio import AsyncConnection

from app.audit.schemas import Failure
from app.calibrating.answers import Example
from app.calibrating.model import Fit, Validation
from app.calibration.labelled import in_chunks
from app.calibration.schemas import Calibration, Change
from app.db import subjects
from app.db.base import now
from app.errors import NotFoundError
from app.estimates import history
from app.estimates.tables import calibration_events, calibration_examples, calibration_results, calibrations
from app.judgments.tables import judgments

_earlier = calibrations.alias()
_VERSION = select(func.count()).where(
    _earlier.c.judge_version == calibrations.c.judge_version,
    _earlier.c.created_at <= calibrations.c.created_at,
)
_KEPT = select(func.count()).where(calibration_examples.c.calibration_id == calibrations.c.id)

CALIBRATIONS = select(
    calibrations,
    *(column for column in calibration_results.c if column.name != "model"),
    _VERSION.scalar_subquery().label("version"),
    _KEPT.scalar_subquery().label("kept"),
).select_from(calibrations.outerjoin(calibration_results))

_FAILURES = {
    "labels_changed": "Labels were erased or changed after the request, and those left cannot be fitted.",
    "statistics_failed": "The process that fits it ended early, perhaps for want of memory.",
    "internal_error": "The service failed; see its log.",
}


async def row_of(connection: AsyncConnection, calibration_id: UUID) -> RowMapping:
    row = (
        (await connection.execute(CALIBRATIONS.where(calibrations.c.id == calibration_id))).mappings().first()
    )
    if row is None:
        raise NotFoundError("No calibration has that id.")
    return row


async def fail(connection: AsyncConnection, calibration_id: UUID, code: str) -> None:
    if await subjects.move(connection, calibrations, calibration_id, "pending", "failed"):
        row = {"calibration_id": calibration_id, "failure_code": code, "finished_at": now()}
        await connection.execute(insert(calibration_results), row)


async def complete(
    connection: AsyncConnection, calibration_id: UUID, fit: Fit, examples: Sequence[tuple[UUID, Example]]
) -> None:
    """Store a fit, less any example that was erased while it ran, and activate it if it has earned that."""
    if not await subjects.move(connection, calibrations, calibration_id, "pending", "completed"):
        return
    result = {"labels": len(examples), "method": fit.method, "model": fit.model, "validation": fit.validation}
    await connection.execute(
        insert(calibration_results), {"calibration_id": calibration_id, "finished_at": now(), **result}
    )
    read = set(fit.neighbours if fit.validation.beats_raw else ())
    # In the order of the ids, as erasure takes its locks.
    for chunk in in_chunks(sorted(enumerate(examples), key=lambda placed: placed[1][0])):
        unerased = await subjects.hold_unerased(connection, judgments, [key for _, (key, _) in chunk])
        rows = [
            {
                "subject_id": key,
                "calibration_id": calibration_id,
                "position": at,
                "question": example.question if at in read else None,
                "example": example if at in read else None,
            }
            for at, (key, example) in chunk
            if key in unerased
        ]
        if rows:
            await connection.execute(insert(calibration_examples), rows)
    if fit.validation.beats_raw:
        await history.record(connection, calibration_id, "activated")


async def present(connection: AsyncConnection, rows: Sequence[RowMapping]) -> list[Calibration]:
    """The calibrations in rows of `CALIBRATIONS`."""
    active = set((await history.active(connection)).values())
    query = select(calibration_events).where(
        calibration_events.c.calibration_id.in_([row.id for row in rows])
    )
    changes: dict[UUID, list[Change]] = {row.id: [] for row in rows}
    for event in await connection.execute(query.order_by(calibration_events.c.number)):
        changes[event.calibration_id].append(Change(event=event.event, created_at=event.created_at))
    return [_calibration(row, row.id in active, changes[row.id]) for row in rows]


def _calibration(row: RowMapping, active: bool, changes: list[Change]) -> Calibration:
    validation = row.validation and Validation.model_validate(row.validation)
    code = row.failure_code
    return Calibration(
        **{name: row[name] for name in Calibration.model_fields if name in row},
        active=active,
        reason=_reason(validation, active, changes) if validation else code and _FAILURES[code],
        erased_labels=row.labels and row.labels - row.kept,
        history=changes,
        failure=code and Failure(code=code, message=_FAILURES[code], retryable=code != "labels_changed"),
        completed_at=row.finished_at,
    )


def _reason(validation: Validation, active: bool, changes: list[Change]) -> str:
    if changes and not active:
        return "It was rolled back." if changes[-1].event == "rolled_back" else "Another has taken its place."
    errors = (
        f"Cross-validated on {validation.labels} labels, its mean error is {validation.calibrated.mean_error:.1f} "
        f"points, and the raw score's is {validation.raw.mean_error:.1f}."
    )
    if active:
        return errors
    if validation.gain > 0:
        return (
            f"It does not beat the raw score by more than chance would. {errors} More labels may settle it."
        )
    return f"It does not beat the raw score. {errors}"
