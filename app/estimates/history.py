"""Which calibration is active for each judge version. Each function works inside its caller's transaction."""

from typing import Literal
from uuid import UUID

from sqlalchemy import insert, select
from sqlalchemy.ext.asyncio import AsyncConnection

from app.db.base import now
from app.estimates.tables import calibration_events, calibrations

Event = Literal["activated", "rolled_back"]


async def record(connection: AsyncConnection, calibration_id: UUID, event: Event) -> None:
    row = {"calibration_id": calibration_id, "event": event, "created_at": now()}
    await connection.execute(insert(calibration_events), row)


async def active(connection: AsyncConnection) -> dict[str, UUID]:
    """By judge version, the last to be activated of those that have not been rolled back since."""
    query = select(calibrations.c.id, calibrations.c.judge_version, calibration_events.c.event)
    rows = await connection.execute(
        query.join_from(calibration_events, calibrations).order_by(calibration_events.c.number)
    )
    standing: dict[UUID, str] = {}
    for calibration_id, version, event in rows:
        standing.pop(calibration_id, None)
        if event == "activated":
            standing[calibration_id] = version
    return {version: calibration_id for calibration_id, version in standing.items()}
