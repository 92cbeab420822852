"""Rate limits. The count is in the database, so a limit holds across all processes."""

import math
from datetime import timedelta
from uuid import UUID

from sqlalchemy import case

from app.access.tables import request_counts
from app.db.base import now
from app.db.engine import Database
from app.errors import TooManyRequestsError

_WINDOW = timedelta(minutes=1)


async def count_request(db: Database, caller_id: UUID, per_minute: int) -> None:
    """Count one request, or refuse it. A caller's minute begins with its first request."""
    moment, counts = now(), request_counts.c
    insert = db.insert(request_counts).values(caller_id=caller_id, ends_at=moment + _WINDOW, requests=1)
    over = counts.ends_at <= moment
    upsert = insert.on_conflict_do_update(
        index_elements=[counts.caller_id],
        set_={
            "ends_at": case((over, insert.excluded.ends_at), else_=counts.ends_at),
            "requests": case((over, 1), else_=counts.requests + 1),
        },
    )
    async with db.write() as connection:
        requests, ends_at = (
            await connection.execute(upsert.returning(counts.requests, counts.ends_at))
        ).one()
    if requests > per_minute:
        raise TooManyRequestsError(
            f"The limit is {per_minute} requests a minute.",
            retry_after=math.ceil((ends_at - moment).total_seconds()),
        )
