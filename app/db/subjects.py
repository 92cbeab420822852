"""What judgments, comparisons and the like have in common. Each function works in its caller's transaction."""

from collections.abc import Callable, Collection
from uuid import UUID

from sqlalchemy import Column, RowMapping, Table, Uuid, insert, select, update
from sqlalchemy.ext.asyncio import AsyncConnection

from app.db.base import facts
from app.errors import ConflictError

# A subject that holds words copied from another loses its content when that other is erased.
sources = facts(
    "sources",
    Column("source_id", Uuid, primary_key=True),
    Column("subject_id", Uuid, primary_key=True),
)


async def move(connection: AsyncConnection, table: Table, subject_id: UUID, before: str, after: str) -> bool:
    """Change the status if it is `before`. Of two that race for it, one gets True."""
    moved = await connection.execute(
        update(table).filter_by(id=subject_id, status=before).values(status=after)
    )
    return moved.rowcount == 1


async def hold_unerased(connection: AsyncConnection, table: Table, ids: Collection[UUID]) -> set[UUID]:
    """Those that are not erased, and now cannot be until the transaction ends. Ask before copying their words."""
    query = select(table.c.id).where(table.c.id.in_(ids), table.c.status != "erased").order_by(table.c.id)
    return set(await connection.scalars(query.with_for_update(read=True)))


async def add_sources(connection: AsyncConnection, subject_id: UUID, ids: Collection[UUID]) -> None:
    if ids:
        await connection.execute(
            insert(sources), [{"source_id": i, "subject_id": subject_id} for i in set(ids)]
        )


async def move_all(
    connection: AsyncConnection, table: Table, ids: Collection[UUID], before: str, after: str
) -> set[UUID]:
    """Those whose status was `before`, and is now `after`."""
    change = update(table).where(table.c.id.in_(ids), table.c.status == before).values(status=after)
    return set(await connection.scalars(change.returning(table.c.id)))


def sent_again(row: RowMapping | None, is_same: Callable[[RowMapping], bool]) -> UUID | None:
    """The subject that has a request's idempotency key, if any. An erased one has nothing left to compare."""
    if row and row.status != "erased" and not is_same(row):
        raise ConflictError(
            "This Idempotency-Key was used for another request.", code="idempotency_key_reused"
        )
    return row.id if row else None
