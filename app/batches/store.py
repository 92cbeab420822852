"""The SQL behind batches. Each function works inside its caller's transaction."""

from collections.abc import Sequence
from uuid import UUID, uuid4

from sqlalchemy import RowMapping, Select, func, insert, select
from sqlalchemy.ext.asyncio import AsyncConnection

from app.audit import store as audit
from app.audit.schemas import Failure
from app.batches.rows import Given
from app.batches.schemas import Batch, BatchResult, Progress
from app.batches.tables import batch_contents, batch_row_contents, batch_rows, batches
from app.db.base import now
from app.db.inserts import insert_all
from app.errors import NotFoundError, RequestError
from app.judgments import store as judgment_store
from app.judgments.records import judgment_of
from app.judgments.store import Arrival
from app.judgments.tables import judgments

BATCHES = select(batches, batch_contents.c.request_hash, batch_contents.c.notes).select_from(
    batches.outerjoin(batch_contents, batch_contents.c.subject_id == batches.c.id)
)

Accepted = tuple[Given, Arrival | RequestError]


async def add(connection: AsyncConnection, notes: list[str], request_hash: str, key: str | None) -> UUID:
    """A key that is taken raises `IntegrityError`."""
    batch_id = uuid4()
    await connection.execute(
        insert(batches), {"id": batch_id, "status": "pending", "created_at": now(), "idempotency_hash": key}
    )
    await connection.execute(
        insert(batch_contents), {"subject_id": batch_id, "request_hash": request_hash, "notes": notes}
    )
    return batch_id


async def add_rows(
    connection: AsyncConnection, batch_id: UUID, first: int, rows: Sequence[Accepted]
) -> list[UUID]:
    """Store rows from position `first` on. Returns their judgments' ids."""
    arrivals = [each for _, each in rows if isinstance(each, Arrival)]
    await judgment_store.add_all(connection, arrivals)
    facts, words = [], []
    for position, (given, each) in enumerate(rows, first):
        error = each if isinstance(each, RequestError) else None
        judgment_id = each.id if isinstance(each, Arrival) else None
        facts.append(
            {
                "batch_id": batch_id,
                "position": position,
                "row": given.row,
                "judgment_id": judgment_id,
                "error_code": error and error.code,
            }
        )
        if error or given.sheet:
            words.append(
                {
                    "subject_id": batch_id,
                    "position": position,
                    "sheet": given.sheet,
                    "error_message": error and str(error),
                }
            )
    await insert_all(connection, {batch_rows: facts, batch_row_contents: words})
    return [arrival.id for arrival in arrivals]


async def status_of(connection: AsyncConnection, batch_id: UUID, *, lock: bool = False) -> str:
    query = select(batches.c.status).filter_by(id=batch_id)
    status: str | None = await connection.scalar(query.with_for_update(key_share=True) if lock else query)
    if status is None:
        raise NotFoundError("No batch has that id.")
    return status


async def row_with(connection: AsyncConnection, **equal: object) -> RowMapping | None:
    query = BATCHES.where(*(batches.c[name] == value for name, value in equal.items()))
    return (await connection.execute(query)).mappings().first()


async def present(connection: AsyncConnection, row: RowMapping) -> Batch:
    query = select(judgments.c.status, func.count()).select_from(batch_rows.outerjoin(judgments))
    counted = await connection.execute(
        query.where(batch_rows.c.batch_id == row.id).group_by(judgments.c.status)
    )
    counts = {status or "invalid": count for status, count in counted}
    return Batch(
        id=row.id,
        status=row.status,
        total=sum(counts.values()),
        progress=Progress(**counts),
        notes=row.notes or [],
        created_at=row.created_at,
    )


def _rows_that_are(batch_id: UUID, status: str) -> Select[UUID]:
    return (
        select(judgments.c.id)
        .join(batch_rows)
        .where(batch_rows.c.batch_id == batch_id, judgments.c.status == status)
    )


async def has_pending(connection: AsyncConnection, batch_id: UUID) -> bool:
    return bool(await connection.scalar(select(_rows_that_are(batch_id, "pending").exists())))


async def judgments_that_are(connection: AsyncConnection, batch_id: UUID, status: str) -> list[UUID]:
    return list(await connection.scalars(_rows_that_are(batch_id, status).order_by(batch_rows.c.position)))


async def results(connection: AsyncConnection, batch_id: UUID, first: int, count: int) -> list[BatchResult]:
    words = batch_row_contents
    query = select(batch_rows, words.c.sheet, words.c.error_message).select_from(
        batch_rows.outerjoin(
            words, (words.c.subject_id == batch_id) & (words.c.position == batch_rows.c.position)
        )
    )
    chosen = query.where(
        batch_rows.c.batch_id == batch_id, batch_rows.c.position.between(first, first + count - 1)
    )
    rows = (await connection.execute(chosen.order_by(batch_rows.c.position))).mappings().all()
    stored = await judgment_store.rows_of(connection, [row.judgment_id for row in rows if row.judgment_id])
    attempts = await audit.summaries(connection, stored)
    return [_result(row, stored.get(row.judgment_id), attempts[row.judgment_id]) for row in rows]


def _result(row: RowMapping, stored: RowMapping | None, attempts: audit.Summary) -> BatchResult:
    place = {"index": row.position, "sheet": row.sheet, "row": row.row}
    if stored is None:
        error = Failure(code=row.error_code, message=row.error_message or "", retryable=False)
        return BatchResult(**place, status="invalid", error=error, judgment=None)
    failure = attempts.last.failure if attempts.last and stored.status in {"pending", "failed"} else None
    return BatchResult(**place, status=stored.status, error=failure, judgment=judgment_of(stored, attempts))
